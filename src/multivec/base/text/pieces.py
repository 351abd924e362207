"""Cut UTF-8 text into pieces, only at places that are token boundaries whatever surrounds them.

Those are ASCII white space and, except for `spaces`, the start of ASCII punctuation, and its end if an ASCII letter
follows (a combining mark might join it). `words` also cuts before a CJK character. `unicode` does not cut at the signs
that can lie within a word or code. So an ASCII piece without such a sign is exactly one token.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from multivec.base.system.compiler import intrinsic, kernel
from multivec.base.text.interning import LINE_FEED, Words
from multivec.base.text.tokenizers import Rules

INNER_SIGNS = b"#'-/:"
_STEP = 64  # bytes are classified 64 at a time, a bit for each, so that no branch depends on a single byte
_u = np.uint64


def cut(block: str, rules: Rules) -> tuple[Words, np.ndarray]:
    """The pieces, with ASCII lower-cased except for `spaces`, and where each line's begin."""
    raw = np.frombuffer(block.encode(errors="surrogatepass"), np.uint8)
    data = np.empty(len(raw) + 2 * _STEP, np.uint8)
    data[len(raw) :] = ord(" ")
    starts = np.zeros(_copy(raw, rules != "spaces", data) + 1, np.int64)
    begins, ends = np.empty(len(raw), np.int64), np.empty(len(raw), np.int64)  # only written pages take memory
    _cut(data, rules != "spaces", rules == "words", begins, ends, starts)
    return Words(data, begins[: starts[-1]], ends[: starts[-1]]), starts


@intrinsic
def _between(_context: Any, data: Any, offset: Any, low: Any, high: Any) -> Any:
    """Bit i says whether low <= data[offset + i] <= high."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), _STEP)
        address = builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])
        values = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
        above, below = (
            builder.icmp_unsigned(comparison, values, vector([bound.literal_value] * _STEP))
            for comparison, bound in ((">=", low), ("<=", high))
        )
        return builder.bitcast(builder.and_(above, below), ir.IntType(_STEP))

    return (types.uint64(data, types.int64, low, high), generate) if isinstance(low, types.Literal) else None


@intrinsic
def _lowest_bit(_context: Any, bits: Any) -> Any:
    return types.int64(bits), lambda _context, builder, _signature, args: builder.cttz(args[0], ir.IntType(1)(1))


@kernel
def _copy(raw: np.ndarray, lower: bool, data: np.ndarray) -> int:
    """Returns the number of lines."""
    lines, shift = 0, 32 if lower else 0
    for i in range(len(raw)):
        byte = raw[i]
        data[i] = byte + shift * ((byte >= 0x41) & (byte <= 0x5A))
        lines += byte == LINE_FEED
    return lines


@kernel
def _cut(
    data: np.ndarray, signs: bool, characters: bool, begins: np.ndarray, ends: np.ndarray, starts: np.ndarray
) -> None:
    begun = ended = lines = 0
    last_spaces, last_punctuation = ~_u(0), _u(0)
    for at in range(0, len(data) - 2 * _STEP + 1, _STEP):
        spaces = _between(data, at, 0x09, 0x0D) | _between(data, at, 0x1C, 0x20)
        after_space, last_spaces = spaces << _u(1) | last_spaces >> _u(63), spaces
        cuts = _u(0)
        if signs:
            letters = _between(data, at, 0x61, 0x7A) | _between(data, at, 0x30, 0x39) | _between(data, at, 0x5F, 0x5F)
            punctuation = _between(data, at, 0, 0x7F) & ~(spaces | letters)
            if characters:
                cuts = _between(data, at, 0xE4, 0xE9) | _between(data, at, 0xE3, 0xE3) & (  # U+4000 to U+9FFF, and kana
                    _between(data, at + 1, 0x81, 0x81)  # U+3040 to U+30FA, but for the marks of U+3097 to U+30A0
                    | _between(data, at + 1, 0x82, 0x82) & ~_between(data, at + 2, 0x97, 0xA0)
                    | _between(data, at + 1, 0x83, 0x83) & _between(data, at + 2, 0x80, 0xBA)
                )
            else:
                inner = _between(data, at, 0x2D, 0x2D) | _between(data, at, 0x2F, 0x2F) | _between(data, at, 0x3A, 0x3A)
                inner |= _between(data, at, 0x23, 0x23) | _between(data, at, 0x27, 0x27)
                # A step's ends are taken to touch letters: a cut that is left out only costs time.
                any_letters = letters | _between(data, at, 0x80, 0xFF)
                punctuation &= ~(inner & (any_letters << _u(1) | _u(1)) & (any_letters >> _u(1) | _u(1) << _u(63)))
            cuts |= punctuation | (punctuation << _u(1) | last_punctuation >> _u(63)) & letters
            last_punctuation = punctuation
        bits = ~spaces & (after_space | cuts) | _between(data, at, LINE_FEED, LINE_FEED)
        while bits:
            place, bits = at + _lowest_bit(bits), bits & bits - _u(1)
            if data[_u(place)] == LINE_FEED:
                lines += 1
                starts[lines] = begun
            else:
                begins[_u(begun)] = place
                begun += 1
        bits = ~after_space & (spaces | cuts)
        while bits:
            ends[_u(ended)], bits = at + _lowest_bit(bits), bits & bits - _u(1)
            ended += 1
