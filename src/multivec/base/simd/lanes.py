"""A small language for generating vector instructions, on top of llvmlite's IR builder.

Code that uses it does not compute anything. It runs once, at compile time, and each call writes an instruction. So a
Python loop is unrolled, and only `Code.loop` makes a loop in the generated code. This doubles a row of floats:

    with code.loop(length, WIDTH) as column:
        code.store(row, column, code.load(row, column) * 2)

A *lane* is one of the `WIDTH` floats in a vector register. `tests/training/test_update.py` runs generated code for
three widths of register.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba.core import cgutils, codegen, config

# The floats in a cache line. Rows are padded to whole lines.
LINE = 16
# These are LLVM's scalar types. Calling one makes a constant, as in INT64(2).
FLOAT = ir.FloatType()
INT32 = ir.IntType(32)
INT64 = ir.IntType(64)


def _register_file() -> tuple[int, int]:
    """Return the floats in a vector register and the number of registers, for the processor that Numba targets."""
    configured = getattr(config, "CPU_FEATURES", None)
    features = (codegen.get_host_cpu_features() if configured is None else configured).split(",")
    if "+avx512f" in features:
        return 16, 32
    if "+avx" in features:
        return 8, 16
    if "+neon" in features:
        return 4, 32
    return 4, 16


WIDTH, REGISTERS = _register_file()
# These are LLVM's types for WIDTH floats, bytes and 32-bit integers.
VECTOR = ir.VectorType(FLOAT, WIDTH)
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)
_INTEGERS = ir.VectorType(INT32, WIDTH)


@dataclass(frozen=True)
class Lanes:
    """One register of floats. Operations work lane by lane, and a plain number is repeated in every lane."""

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
        """Return `self * factor + addend`, as a fused multiply-add if the processor has one."""
        operands = [self.code.splat(operand).value for operand in (self, factor, addend)]
        return Lanes(self.code, self.code.call(f"llvm.fmuladd.v{WIDTH}f32", VECTOR, operands))

    def _clamp(self, comparison: str, bound: "Lanes | float") -> "Lanes":
        """Set each lane to `bound` where `lane < bound` or `lane > bound` holds, as chosen. A NaN stays a NaN."""
        builder, limit = self.code.builder, self.code.splat(bound).value
        is_beyond = builder.fcmp_ordered(comparison, self.value, limit)
        return Lanes(self.code, builder.select(is_beyond, limit, self.value))

    def at_least(self, bound: "Lanes | float") -> "Lanes":
        return self._clamp("<", bound)

    def at_most(self, bound: "Lanes | float") -> "Lanes":
        return self._clamp(">", bound)

    def sqrt(self) -> "Lanes":
        return Lanes(self.code, self.code.call(f"llvm.sqrt.v{WIDTH}f32", VECTOR, [self.value]))

    def first(self) -> ir.Value:
        """Return lane 0 as a scalar."""
        return self.code.builder.extract_element(self.value, INT32(0))

    def maximum(self) -> ir.Value:
        """Return the largest lane as a scalar. In each round, every lane takes the larger of itself and a partner."""
        result = self
        for level in range(WIDTH.bit_length() - 1):
            partners = [lane ^ (1 << level) for lane in range(WIDTH)]
            result = result.at_least(self.code.shuffle(result, None, partners))
        return result.first()

    def total(self) -> ir.Value:
        """Return the sum of the lanes as a scalar."""
        return self.code.totals([self]).first()


class Variable:
    """A scalar or a `Lanes` that a generated loop can change. LLVM keeps it in a register."""

    def __init__(self, code: "Code", initial: Any) -> None:
        self._code, self._holds_lanes = code, isinstance(initial, Lanes)
        self._slot = cgutils.alloca_once(code.builder, VECTOR if self._holds_lanes else initial.type)
        self.set(initial)

    def get(self) -> Any:
        value = self._code.builder.load(self._slot)
        return Lanes(self._code, value) if self._holds_lanes else value

    def set(self, value: Any) -> None:
        self._code.builder.store(value.value if self._holds_lanes else value, self._slot)


class Code:
    """Writes instructions. Memory is reached by an int64 address and an index of items, with no bounds check."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    def call(self, name: str, result: ir.Type, arguments: Sequence[ir.Value]) -> ir.Value:
        """Call a function by its name, such as an LLVM intrinsic. `result` is its return type."""
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, signature, name), arguments)

    def plus(self, first: Any, second: Any) -> ir.Value:
        """Add two integers. Each is an int64 value or a Python int."""
        return self.builder.add(_integer(first), _integer(second))

    def times(self, first: Any, second: Any) -> ir.Value:
        """Multiply two integers. Each is an int64 value or a Python int."""
        return self.builder.mul(_integer(first), _integer(second))

    def _pointer(self, item: ir.Type, address: Any, index: Any, kind: ir.Type) -> ir.Value:
        """Return a pointer of type `kind` to entry `index` of an array of `item`."""
        items = self.builder.inttoptr(address, item.as_pointer())
        return self.builder.bitcast(self.builder.gep(items, [_integer(index)]), kind.as_pointer())

    def item(self, kind: ir.Type, address: Any, index: Any) -> ir.Value:
        """Load one scalar of type `kind`."""
        return self.builder.load(self._pointer(kind, address, index, kind))

    def set_item(self, address: Any, index: Any, value: ir.Value) -> None:
        """Store one scalar."""
        self.builder.store(value, self._pointer(value.type, address, index, value.type))

    def load(self, address: Any, index: Any, size: int = WIDTH) -> Lanes:
        """Load `size` consecutive floats, starting at float `index`."""
        return Lanes(self, self.builder.load(self._pointer(FLOAT, address, index, ir.VectorType(FLOAT, size)), align=4))

    def store(self, address: Any, index: Any, lanes: Lanes) -> None:
        self.builder.store(lanes.value, self._pointer(FLOAT, address, index, VECTOR), align=4)

    def load_bytes(self, address: Any, index: Any) -> Lanes:
        """Load `WIDTH` signed bytes as floats."""
        numbers = self.builder.load(self._pointer(_BYTES.element, address, index, _BYTES), align=1)
        return Lanes(self, self.builder.sitofp(numbers, VECTOR))

    def store_bytes(self, address: Any, index: Any, lanes: Lanes) -> None:
        """Round the lanes, which must lie within ±127, and store them as signed bytes."""
        # Adding 1.5 * 2**23 leaves the rounded integer in the float's lowest bits.
        shifted = self.builder.bitcast((lanes + 1.5 * 2**23).value, _INTEGERS)
        self.builder.store(
            self.builder.trunc(shifted, _BYTES), self._pointer(_BYTES.element, address, index, _BYTES), align=1
        )

    def prefetch(self, address: Any, index: Any, *, write: bool = True) -> None:
        """Ask the processor to load the cache line of float `index`."""
        pointer = self._pointer(FLOAT, address, index, ir.IntType(8))
        all_cache_levels, data_cache = INT32(3), INT32(1)
        self.call("llvm.prefetch.p0", ir.VoidType(), [pointer, INT32(int(write)), all_cache_levels, data_cache])

    def splat(self, number: Any) -> Lanes:
        """Repeat a Python number or a scalar in every lane. A `Lanes` is returned as it is."""
        if isinstance(number, Lanes):
            return number
        if isinstance(number, int | float):
            return Lanes(self, ir.Constant(VECTOR, [float(number)] * WIDTH))
        first = Lanes(self, self.builder.insert_element(ir.Constant(VECTOR, ir.Undefined), number, INT32(0)))
        return self.shuffle(first, first, [0] * WIDTH)

    def lane_numbers(self) -> Lanes:
        """Return a register whose lane i holds the number i."""
        return Lanes(self, ir.Constant(VECTOR, list(map(float, range(WIDTH)))))

    def shuffle(self, first: Lanes, second: Lanes | None, order: Sequence[int]) -> Lanes:
        """Return the lanes that `order` picks from the two registers, laid end to end. None stands for zeros."""
        other = ir.Constant(first.value.type, None) if second is None else second.value
        mask = ir.Constant(ir.VectorType(INT32, WIDTH), list(order))
        return Lanes(self, self.builder.shuffle_vector(first.value, other, mask))

    def totals(self, registers: Sequence[Lanes]) -> Lanes:
        """Sum up to `WIDTH` registers at once. Lane i of the result holds the sum of register i's lanes.

        Each round merges two registers into one by adding neighbouring lanes. The first two rounds stay within groups
        of four lanes, where shuffles are cheap, and the later ones add whole groups.
        """
        within = [start + offset for start in range(0, WIDTH, 4) for offset in (0, 2, WIDTH, WIDTH + 2)]
        across = [start + offset for start in range(0, 2 * WIDTH, 8) for offset in range(4)]
        for level in range(WIDTH.bit_length() - 1):
            order, distance = (within, 1) if level < 2 else (across, 4)
            neighbours = [lane + distance for lane in order]
            pairs = zip(registers[::2], [*registers[1::2], None], strict=False)
            registers = [self.shuffle(*pair, order) + self.shuffle(*pair, neighbours) for pair in pairs]
        return registers[0]

    @contextmanager
    def loop(self, stop: Any, step: Any = 1) -> Iterator[ir.Value]:
        """Generate `for index in range(0, stop, step)` around the instructions of the `with` block."""
        with cgutils.for_range_slice(self.builder, INT64(0), _integer(stop), _integer(step)) as (index, _):
            yield index

    def cases(self, number: ir.Value, most: int) -> Iterator[int]:
        """Generate a switch on `number`. The caller's loop body writes the code for each case from 1 to `most`.

        Any other number runs the last case.
        """
        *case_blocks, after_switch = (self.builder.append_basic_block() for _ in range(most + 1))
        switch = self.builder.switch(number, case_blocks[-1])
        for case, block in enumerate(case_blocks, 1):
            switch.add_case(case, block)
            self.builder.position_at_end(block)
            yield case
            self.builder.branch(after_switch)
        self.builder.position_at_end(after_switch)


def _integer(number: Any) -> ir.Value:
    return INT64(number) if isinstance(number, int) else number
