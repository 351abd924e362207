"""Cut UTF-8 text into pieces with vector instructions. This is the first step of `scan`.

A cut is made only where there is certain to be a token boundary, so a piece is never part of a token:

- Every tokenizer cuts at ASCII white space.
- `unicode` and `words` cut before ASCII punctuation. They cut after it only if an ASCII letter or digit follows,
  because a combining mark might join it.
- `unicode` does not cut at the *inner signs* # ' - / : between letters, since those can be part of a word or code.
- `words` also cuts before most Han and kana characters.

An ASCII piece without an inner sign is therefore exactly one token.

The kernel classifies 64 bytes at a time into 64-bit masks, where bit i describes byte i. `mask << 1` thus describes
the byte before each byte, and `mask >> 1` the byte after. No branch depends on a single byte.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from multivec.base.system.compiler import inlined, intrinsic, kernel
from multivec.base.text.interning import LINE_FEED, Words
from multivec.base.text.tokenizers import Rules

_STEP = 64  # This many bytes are classified at a time.
_u = np.uint64  # Masks and indices are unsigned, so that Numba neither converts them nor tests for a negative.


def cut(block: str, rules: Rules) -> tuple[Words, np.ndarray]:
    """Return the pieces, and the index of each line's first piece. ASCII is lower-cased, except for `spaces`."""
    raw = np.frombuffer(block.encode(errors="surrogatepass"), np.uint8)
    data = np.empty(len(raw) + 2 * _STEP, np.uint8)
    data[len(raw) :] = ord(" ")
    line_count = _copy_and_count_lines(raw, rules != "spaces", data)
    starts = np.zeros(line_count + 1, np.int64)
    begins, ends = np.empty(len(raw), np.int64), np.empty(len(raw), np.int64)  # Only written pages take memory.
    _cut(data, rules != "spaces", rules == "words", begins, ends, starts)
    return Words(data, begins[: starts[-1]], ends[: starts[-1]]), starts


@intrinsic
def _between(_context: Any, data: Any, offset: Any, low: Any, high: Any) -> Any:
    """Return the mask whose bit i tells whether `low <= data[offset + i] <= high`. The bounds must be literals."""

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
    """Return the index of the lowest bit that is set."""
    return types.int64(bits), lambda _context, builder, _signature, args: builder.cttz(args[0], ir.IntType(1)(1))


@kernel
def _copy_and_count_lines(raw: np.ndarray, lower: bool, data: np.ndarray) -> int:
    """Copy `raw` into `data`, with ASCII capitals in lower case if `lower` is true."""
    lines, shift = 0, 32 if lower else 0
    for i in range(len(raw)):
        byte = raw[i]
        data[i] = byte + shift * ((byte >= 0x41) & (byte <= 0x5A))  # These bytes are A to Z.
        lines += byte == LINE_FEED
    return lines


@inlined
def _cjk_starts(data: np.ndarray, at: int) -> np.uint64:
    """Mark the first bytes of U+4000 to U+9FFF, and of the kana U+3040 to U+30FA except the marks U+3097 to U+30A0."""
    han = _between(data, at, 0xE4, 0xE9)
    kana = _between(data, at, 0xE3, 0xE3) & (
        _between(data, at + 1, 0x81, 0x81)
        | _between(data, at + 1, 0x82, 0x82) & ~_between(data, at + 2, 0x97, 0xA0)
        | _between(data, at + 1, 0x83, 0x83) & _between(data, at + 2, 0x80, 0xBA)
    )
    return han | kana


@inlined
def _inner_signs(data: np.ndarray, at: int, ascii_letters: np.uint64) -> np.uint64:
    """Mark the inner signs that may have a letter on both sides."""
    signs = _between(data, at, 0x23, 0x23) | _between(data, at, 0x27, 0x27) | _between(data, at, 0x2D, 0x2D)
    signs |= _between(data, at, 0x2F, 0x2F) | _between(data, at, 0x3A, 0x3A)
    letters = ascii_letters | _between(data, at, 0x80, 0xFF)
    # The bytes just outside the step are taken for letters. A cut that is left out only costs time.
    after_letter, before_letter = letters << _u(1) | _u(1), letters >> _u(1) | _u(1) << _u(63)
    return signs & after_letter & before_letter


@kernel
def _cut(
    data: np.ndarray, at_punctuation: bool, at_cjk: bool, begins: np.ndarray, ends: np.ndarray, starts: np.ndarray
) -> None:
    """Fill in where each piece begins and ends, and the index of each line's first piece."""
    begun = ended = lines = 0  # the counts of pieces begun, pieces ended and line feeds so far
    previous_spaces, previous_punctuation = ~_u(0), _u(0)
    for at in range(0, len(data) - 2 * _STEP + 1, _STEP):
        spaces = _between(data, at, 0x09, 0x0D) | _between(data, at, 0x1C, 0x20)
        # `>> 63` carries the previous step's last bit into this step's first.
        after_space, previous_spaces = spaces << _u(1) | previous_spaces >> _u(63), spaces

        cuts = _u(0)  # This marks the bytes before which there is a cut without a space.
        if at_punctuation:
            # These are a to z, 0 to 9, and the underscore.
            letters = _between(data, at, 0x61, 0x7A) | _between(data, at, 0x30, 0x39) | _between(data, at, 0x5F, 0x5F)
            punctuation = _between(data, at, 0, 0x7F) & ~(spaces | letters)
            if at_cjk:
                cuts = _cjk_starts(data, at)
            else:
                punctuation &= ~_inner_signs(data, at, letters)
            after_punctuation = punctuation << _u(1) | previous_punctuation >> _u(63)
            cuts |= punctuation | after_punctuation & letters
            previous_punctuation = punctuation

        # Visit each piece's first byte and each line feed. `bits & bits - 1` clears the lowest bit.
        bits = ~spaces & (after_space | cuts) | _between(data, at, LINE_FEED, LINE_FEED)
        while bits:
            place, bits = at + _lowest_bit(bits), bits & bits - _u(1)
            if data[_u(place)] == LINE_FEED:
                lines += 1
                starts[lines] = begun
            else:
                begins[_u(begun)] = place
                begun += 1

        # Visit the byte after each piece.
        bits = ~after_space & (spaces | cuts)
        while bits:
            ends[_u(ended)], bits = at + _lowest_bit(bits), bits & bits - _u(1)
            ended += 1
