"""The aligner's compiled loops. A piece is a row of (first start, first length, second start, second length)."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from multivec.base.system.compiler import kernel, routine
from multivec.data.vectors.translation_table import REACH, TAPS

LANES = 16  # rows are padded to a multiple, so that vector loops leave no remainder

_ZERO, _ONE, _TINY = np.float32(0), np.float32(1), np.float32(1e-18)
_FLOOR = np.float32(0.02)  # the lift of two frequent words that were never linked
_BOTH_RARE = np.float32(30)  # and of two unseen words: what is new tends to be translated by something new


def _loose_sum(_context: Any, first: Any, second: Any) -> Any:
    """An addition that may be reordered and fused, which lets a sum be vectorised."""
    return first(first, second), lambda _c, builder, _s, terms: builder.fadd(*terms, flags=["reassoc", "contract"])


_add: Any = intrinsic(_loose_sum)


@kernel
def accumulate(keys: np.ndarray, amounts: np.ndarray, slots: np.ndarray, sums: np.ndarray, shift: np.uint64) -> int:
    """Add to an open-addressed table in which key 0 marks a free slot. Returns the number of new keys."""
    new, mask = 0, np.uint64(len(slots) - 1)
    for event in range(len(keys)):
        key = keys[event]
        slot = key >> shift
        while slots[slot] != key and slots[slot] != 0:
            slot = (slot + np.uint64(1)) & mask
        new += slots[slot] != key
        slots[slot] = key
        sums[slot] += amounts[event]
    return new


@kernel
def table_lifts(
    rows: np.ndarray,
    first_ids: np.ndarray,
    first_weights: np.ndarray,
    second_ids: np.ndarray,
    second_weights: np.ndarray,
    starts: np.ndarray,
    partners: np.ndarray,
    counts: np.ndarray,
    dense: np.ndarray,
    lifts: np.ndarray,
) -> None:
    """For every cell, p(a, b) / p(a) p(b): from the words' count, backed off to their stems' and their spelling.

    `rows` holds (token, first cell, second start, second length) and is sorted by word, so each word's counts are
    laid out in `dense` once; a hash table would miss the cache at every cell. Equal stems count as one more link.
    """
    for row in range(len(rows)):
        i, cell, begin = rows[row, 0], rows[row, 1], rows[row, 2]
        for level in range(2):
            unit = first_ids[i, level]
            previous = first_ids[rows[row - 1, 0], level] if row else unit
            if row == 0 or unit != previous:
                for entry in range(starts[previous], starts[previous + 1]):
                    dense[partners[entry]] = 0
                for entry in range(starts[unit], starts[unit + 1]):
                    dense[partners[entry]] = counts[entry]
        word_scale, stem_scale = first_weights[i, 0], first_weights[i, 1]
        trust, rarity, spelling = first_weights[i, 2], first_weights[i, 3], first_ids[i, 2]
        base, slope = _FLOOR + rarity, _ONE + _BOTH_RARE * rarity
        for j in range(begin, begin + rows[row, 3]):
            words = dense[second_ids[j, 0]] * word_scale * second_weights[j, 0]
            stems = dense[second_ids[j, 1]] + np.float32(spelling == second_ids[j, 2])
            stems *= stem_scale * second_weights[j, 1] * (_ONE - trust * second_weights[j, 2])
            lifts[cell] = words + stems + base + slope * second_weights[j, 3]
            cell += np.uint64(1)


@routine
def _spread(padded: np.ndarray, jumps: np.ndarray, far: np.float32, out: np.ndarray, width: int) -> None:
    """out[i] = far * sum(padded) + the sum over k of jumps[k] * padded[i + k]."""
    total = _ZERO
    for i in range(width):
        total = _add(total, padded[i + REACH])
    total *= far
    for i in range(width):
        value = total
        for k in range(TAPS):
            value = _add(value, jumps[k] * padded[i + k])
        out[i] = value


@routine
def _forward_backward(
    lifts: np.ndarray,
    nulls: np.ndarray,
    states: int,
    width: int,
    jumps: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """Posteriors of one direction, in rows like those of `lifts`: column 0 is the start, then come the states.

    A word that links to nothing leaves the position as it is. `jumps` holds the weights of -REACH to REACH and
    the weight shared by all positions; its second row has the first part reversed.
    """
    padded, mass, norms, moved, scales = work[0], work[1], work[2], work[3], work[4]
    ahead, behind = jumps[0], jumps[1]
    far = ahead[TAPS] / np.float32(states)
    for i in range(width + 2 * REACH):
        padded[i] = np.float32(REACH < i <= REACH + states)
    _spread(padded, ahead, far, norms, width)
    for i in range(width):
        norms[i] = _ONE / norms[i]
        mass[i] = np.float32(i == 0)
    scale = _ONE
    for step in range(len(nulls)):
        row, null = np.uint64(step * width), nulls[step] * scale
        for i in range(width):
            padded[i + REACH] = mass[i] * norms[i] * scale
        _spread(padded, behind, far, moved, width)
        total = _ZERO
        for i in range(width):
            linked = moved[i] * lifts[row + np.uint64(i)]
            out[row + np.uint64(i)] = linked
            mass[i] = linked + null * mass[i] + _TINY  # denormal numbers are slow
            total = _add(total, mass[i])
        scale = _ONE / total
        scales[step] = scale
    total = _ZERO
    for i in range(width):
        jump = states + 1 - i  # to the end of the sentence
        ending = far + (ahead[REACH + jump] if 0 < jump <= REACH else _ZERO)
        total += ending * mass[i] * scale
        mass[i] = ending
    rescale = _ONE / total
    for step in range(len(nulls) - 1, -1, -1):
        row, null, scale = np.uint64(step * width), nulls[step], scales[step] * rescale
        rescale = _ONE
        for i in range(width):
            future = mass[i] * scale
            out[row + np.uint64(i)] *= future
            padded[i + REACH] = lifts[row + np.uint64(i)] * future
            mass[i] = null * future
        _spread(padded, ahead, far, moved, width)
        for i in range(width):
            mass[i] += moved[i] * norms[i]


@kernel
def agree(
    pieces: np.ndarray,
    lifts: np.ndarray,
    first_nulls: np.ndarray,
    second_nulls: np.ndarray,
    jumps: np.ndarray,
    least: np.float32,
    grids: np.ndarray,
    work: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
) -> int:
    """List the cells whose two posteriors multiply to more than `least`.

    Each has its place (i, j) and its values: that product, the lift, and the first side's posterior.
    """
    found, cell = 0, 0
    by_first, by_second, of_first, of_second = grids[0], grids[1], grids[2], grids[3]
    for piece in range(len(pieces)):
        first, m, second, n = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2], pieces[piece, 3]
        wide, high = (n + LANES) & -LANES, (m + LANES) & -LANES
        for at in range(m * wide):
            by_first[at] = 0
        for at in range(n * high):
            by_second[at] = 0
        for i in range(m):
            for j in range(n):
                lift = lifts[np.uint64(cell + j)]
                by_first[np.uint64(i * wide + j + 1)] = lift
                by_second[np.uint64(j * high + i + 1)] = lift
            cell += n
        _forward_backward(by_first, first_nulls[first : first + m], n, wide, jumps[0], work, of_first)
        _forward_backward(by_second, second_nulls[second : second + n], m, high, jumps[1], work, of_second)
        for i in range(m):
            for j in range(n):
                at = i * wide + j + 1
                product = of_first[np.uint64(at)] * of_second[np.uint64(j * high + i + 1)]
                if product > least:
                    places[0, found], places[1, found] = first + i, second + j
                    values[0, found], values[1, found] = product, by_first[np.uint64(at)]
                    values[2, found] = of_first[np.uint64(at)]
                    found += 1
    return found
