"""A small language for writing vector instructions. Python runs once, at compile time, so its loops unroll."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba.core import cgutils, codegen, config

LINE = 16  # floats in a cache line; rows are padded to whole lines
FLOAT, INT32, INT64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)


def _register_file() -> tuple[int, int]:
    """Floats in a vector register, and the number of registers, on the processor that Numba compiles for."""
    named = getattr(config, "CPU_FEATURES", None)
    features = (codegen.get_host_cpu_features() if named is None else named).split(",")
    if "+avx512f" in features:
        return 16, 32
    if "+avx" in features:
        return 8, 16
    return 4, 32 if "+neon" in features else 16


WIDTH, REGISTERS = _register_file()
VECTOR = ir.VectorType(FLOAT, WIDTH)
_BYTES, _INTEGERS = ir.VectorType(ir.IntType(8), WIDTH), ir.VectorType(INT32, WIDTH)


@dataclass(frozen=True)
class Lanes:
    """One register of floats."""

    code: "Code"
    value: ir.Value

    def _apply(self, instruction: str, other: "Lanes | float") -> "Lanes":
        return Lanes(self.code, getattr(self.code.builder, instruction)(self.value, self.code.splat(other).value))

    def __add__(self, other: "Lanes | float") -> "Lanes":
        return self._apply("fadd", other)

    def __sub__(self, other: "Lanes | float") -> "Lanes":
        return self._apply("fsub", other)

    def __mul__(self, other: "Lanes | float") -> "Lanes":
        return self._apply("fmul", other)

    def __truediv__(self, other: "Lanes | float") -> "Lanes":
        return self._apply("fdiv", other)

    def fma(self, factor: "Lanes | float", addend: "Lanes | float") -> "Lanes":
        operands = [self.code.splat(operand).value for operand in (self, factor, addend)]
        return Lanes(self.code, self.code.call(f"llvm.fmuladd.v{WIDTH}f32", VECTOR, operands))

    def _unless(self, comparison: str, bound: "Lanes | float") -> "Lanes":
        builder, limit = self.code.builder, self.code.splat(bound).value
        return Lanes(self.code, builder.select(builder.fcmp_ordered(comparison, self.value, limit), limit, self.value))

    def at_least(self, bound: "Lanes | float") -> "Lanes":
        return self._unless("<", bound)

    def at_most(self, bound: "Lanes | float") -> "Lanes":
        return self._unless(">", bound)

    def sqrt(self) -> "Lanes":
        return Lanes(self.code, self.code.call(f"llvm.sqrt.v{WIDTH}f32", VECTOR, [self.value]))

    def first(self) -> ir.Value:
        return self.code.builder.extract_element(self.value, INT32(0))

    def greatest(self) -> ir.Value:
        result = self
        for level in range(WIDTH.bit_length() - 1):
            result = result.at_least(self.code.shuffle(result, None, [lane ^ 1 << level for lane in range(WIDTH)]))
        return result.first()

    def total(self) -> ir.Value:
        return self.code.totals([self]).first()


class Variable:
    """A value that a loop changes. LLVM keeps it in a register."""

    def __init__(self, code: "Code", first: Any) -> None:
        self._code, self._holds_lanes = code, isinstance(first, Lanes)
        self._place = cgutils.alloca_once(code.builder, VECTOR if self._holds_lanes else first.type)
        self.set(first)

    def get(self) -> Any:
        value = self._code.builder.load(self._place)
        return Lanes(self._code, value) if self._holds_lanes else value

    def set(self, value: Any) -> None:
        self._code.builder.store(value.value if self._holds_lanes else value, self._place)


class Code:
    """Writes instructions. Memory is reached by int64 address and item index, with no bounds check."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    def call(self, name: str, result: ir.Type, arguments: Sequence[ir.Value]) -> ir.Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)

    def plus(self, first: Any, second: Any) -> ir.Value:
        return self.builder.add(_integer(first), _integer(second))

    def times(self, first: Any, second: Any) -> ir.Value:
        return self.builder.mul(_integer(first), _integer(second))

    def _pointer(self, item: ir.Type, address: Any, index: Any, kind: ir.Type) -> ir.Value:
        items = self.builder.inttoptr(address, item.as_pointer())
        return self.builder.bitcast(self.builder.gep(items, [_integer(index)]), kind.as_pointer())

    def item(self, kind: ir.Type, address: Any, index: Any) -> ir.Value:
        return self.builder.load(self._pointer(kind, address, index, kind))

    def set_item(self, address: Any, index: Any, value: ir.Value) -> None:
        self.builder.store(value, self._pointer(value.type, address, index, value.type))

    def load(self, address: Any, index: Any, size: int = WIDTH) -> Lanes:
        return Lanes(self, self.builder.load(self._pointer(FLOAT, address, index, ir.VectorType(FLOAT, size)), align=4))

    def store(self, address: Any, index: Any, lanes: Lanes) -> None:
        self.builder.store(lanes.value, self._pointer(FLOAT, address, index, VECTOR), align=4)

    def load_bytes(self, address: Any, index: Any) -> Lanes:
        numbers = self.builder.load(self._pointer(_BYTES.element, address, index, _BYTES), align=1)
        return Lanes(self, self.builder.sitofp(numbers, VECTOR))

    def store_bytes(self, address: Any, index: Any, lanes: Lanes) -> None:
        """Rounded. They must lie within ±127."""
        shifted = self.builder.bitcast((lanes + 1.5 * 2**23).value, _INTEGERS)  # the integer is now in the lowest bits
        self.builder.store(
            self.builder.trunc(shifted, _BYTES), self._pointer(_BYTES.element, address, index, _BYTES), align=1
        )

    def prefetch(self, address: Any, index: Any, *, write: bool = True) -> None:
        pointer = self._pointer(FLOAT, address, index, ir.IntType(8))
        self.call("llvm.prefetch.p0", ir.VoidType(), [pointer, INT32(int(write)), INT32(3), INT32(1)])

    def splat(self, number: Any) -> Lanes:
        if isinstance(number, Lanes):
            return number
        if isinstance(number, int | float):
            return Lanes(self, ir.Constant(VECTOR, [float(number)] * WIDTH))
        first = Lanes(self, self.builder.insert_element(ir.Constant(VECTOR, ir.Undefined), number, INT32(0)))
        return self.shuffle(first, first, [0] * WIDTH)

    def counting(self) -> Lanes:
        """Each lane's own number."""
        return Lanes(self, ir.Constant(VECTOR, list(map(float, range(WIDTH)))))

    def shuffle(self, first: Lanes, second: Lanes | None, order: Sequence[int]) -> Lanes:
        """Pick lanes of the two, laid end to end. None stands for zeros."""
        other = ir.Constant(first.value.type, None) if second is None else second.value
        mask = ir.Constant(ir.VectorType(INT32, WIDTH), list(order))
        return Lanes(self, self.builder.shuffle_vector(first.value, other, mask))

    def totals(self, registers: Sequence[Lanes]) -> Lanes:
        """Lane i holds the sum of register i. The first two rounds stay within 128 bits, where shuffles are cheap."""
        within = [start + offset for start in range(0, WIDTH, 4) for offset in (0, 2, WIDTH, WIDTH + 2)]
        across = [start + offset for start in range(0, 2 * WIDTH, 8) for offset in range(4)]
        for level in range(WIDTH.bit_length() - 1):
            order, apart = (within, 1) if level < 2 else (across, 4)
            pairs = zip(registers[::2], [*registers[1::2], None], strict=False)
            registers = [self.shuffle(*two, order) + self.shuffle(*two, [i + apart for i in order]) for two in pairs]
        return registers[0]

    @contextmanager
    def loop(self, stop: Any, step: Any = 1) -> Iterator[ir.Value]:
        with cgutils.for_range_slice(self.builder, INT64(0), _integer(stop), _integer(step)) as (index, _):
            yield index

    def cases(self, number: ir.Value, most: int) -> Iterator[int]:
        """Write the caller's loop body once for each number from 1 to `most`."""
        blocks = [self.builder.append_basic_block() for _ in range(most + 1)]
        switch = self.builder.switch(number, blocks[most - 1])
        for case, block in enumerate(blocks[:most], 1):
            switch.add_case(case, block)
            self.builder.position_at_end(block)
            yield case
            self.builder.branch(blocks[most])
        self.builder.position_at_end(blocks[most])


def _integer(number: Any) -> ir.Value:
    return INT64(number) if isinstance(number, int) else number
