"""Run the word aligner's inner loops. Kernels cannot allocate, so their callers pass the work arrays.

A piece is a sentence pair, or a part of a long one, as a row of (first start, first length, second start, second
length). A cell is one token of a piece's first side with one of its second. The casts to uint64 spare Numba its check
for negative indices, which would keep the loops from being vectorised. tests/alignment has slow references.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from multivec.base.system.compiler import kernel, routine
from multivec.data.vectors.translation_table import JUMP_COUNT, MAX_JUMP
from multivec.engines.alignment.keys import STEM, WORD

LANES = 16  # rows are padded to a multiple of this, so that vector loops leave no remainder

# A token's ids have 3 columns: its word's index in the table (WORD), its stem's (STEM), and the stem's key.
STEM_KEY = 2
# A token's weights have 4 columns: the factors for its word's and its stem's counts, and its trust and novelty.
# table_lexicon.py defines those.
WORD_TRUST = 2
NOVELTY = 3

_ZERO = np.float32(0)
_ONE = np.float32(1)
_TINY = np.float32(1e-18)  # keeps probabilities from becoming denormal numbers, which are slow
_FLOOR = np.float32(0.02)  # the exp_pmi of two frequent words that were never linked
_BOTH_NOVEL = np.float32(30)  # that of two unseen words: what is new tends to be translated by something new


def _reassociable_add(_context: Any, first: Any, second: Any) -> Any:
    """Define an addition that LLVM may reorder and fuse, which lets it vectorise a sum."""
    # A Numba intrinsic gets its arguments' types, and returns its signature and a function that generates its code.
    return first(first, second), lambda _c, builder, _s, terms: builder.fadd(*terms, flags=["reassoc", "contract"])


_add: Any = intrinsic(_reassociable_add)


@kernel
def accumulate(keys: np.ndarray, amounts: np.ndarray, slots: np.ndarray, sums: np.ndarray, shift: np.uint64) -> int:
    """Add amounts to a hash table with linear probing, and return the number of new keys.

    `slots` holds the keys, with 0 in a free slot. `key >> shift` is the first slot to try.
    """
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
def table_exp_pmi(
    rows: np.ndarray,
    first_ids: np.ndarray,
    first_weights: np.ndarray,
    second_ids: np.ndarray,
    second_weights: np.ndarray,
    starts: np.ndarray,
    partners: np.ndarray,
    counts: np.ndarray,
    dense_counts: np.ndarray,
    exp_pmi: np.ndarray,
) -> None:
    """Compute every cell's exp_pmi from a translation table, by the formula in table_lexicon.py.

    `starts`, `partners` and `counts` are the table in CSR form. `rows` has (token, first cell, second start, second
    length) for each token of the first side. It is sorted by stem and word, so that a row of the table is scattered
    into `dense_counts` only once. A hash table would miss the cache at every cell. `dense_counts` is all zeros, before
    and after. It has a row for words and one for stems, since a short word's key may be that of another word's stem.
    """
    for row in range(len(rows)):
        i, cell, begin = rows[row, 0], rows[row, 1], rows[row, 2]
        for level in range(2):
            unit = first_ids[i, level]
            if row == 0 or unit != first_ids[rows[row - 1, 0], level]:
                for entry in range(starts[unit], starts[unit + 1]):
                    dense_counts[level, partners[entry]] = counts[entry]
        word_scale, stem_scale = first_weights[i, WORD], first_weights[i, STEM]
        trust, novelty, stem_key = first_weights[i, WORD_TRUST], first_weights[i, NOVELTY], first_ids[i, STEM_KEY]
        base, slope = _FLOOR + novelty, _ONE + _BOTH_NOVEL * novelty
        for j in range(begin, begin + rows[row, 3]):
            from_words = dense_counts[WORD, second_ids[j, WORD]] * word_scale * second_weights[j, WORD]
            from_stems = dense_counts[STEM, second_ids[j, STEM]] + np.float32(stem_key == second_ids[j, STEM_KEY])
            from_stems *= stem_scale * second_weights[j, STEM] * (_ONE - trust * second_weights[j, WORD_TRUST])
            exp_pmi[cell] = from_words + from_stems + base + slope * second_weights[j, NOVELTY]
            cell += np.uint64(1)
        for level in range(2):
            unit = first_ids[i, level]
            if row == len(rows) - 1 or unit != first_ids[rows[row + 1, 0], level]:
                for entry in range(starts[unit], starts[unit + 1]):
                    dense_counts[level, partners[entry]] = 0


@routine
def _transition(padded: np.ndarray, jumps: np.ndarray, uniform: np.float32, out: np.ndarray, width: int) -> None:
    """Multiply by the transition matrix, which is a convolution plus a constant.

    out[i] = uniform * sum(padded) + the sum over k of jumps[k] * padded[i + k]

    `padded` has MAX_JUMP zeros at each end.
    """
    total = _ZERO
    for i in range(width):
        total = _add(total, padded[i + MAX_JUMP])
    total *= uniform
    for i in range(width):
        value = total
        for k in range(JUMP_COUNT):
            value = _add(value, jumps[k] * padded[i + k])
        out[i] = value


@routine
def _forward_backward(
    emissions: np.ndarray,
    null_odds: np.ndarray,
    states: int,
    width: int,
    jumps: np.ndarray,
    work: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    """Compute one direction's posteriors, with the scaled forward-backward algorithm (Rabiner, 1989).

    `emissions` and `posteriors` have a row of `width` for each token that chooses a link. Column 0 is the start of the
    sentence, and the next `states` columns are the other side's tokens. A token without a link leaves the position as
    it is, so the null states of Och and Ney (2003) are folded into the others.

    `jumps[0]` has the weights of the jumps from -MAX_JUMP to MAX_JUMP, and then the weight that all positions share.
    `jumps[1]` is the same with the jumps reversed.
    """
    padded, mass, inverse_norms, moved, scales = work[0], work[1], work[2], work[3], work[4]
    forward_jumps, reversed_jumps = jumps[0], jumps[1]
    uniform = forward_jumps[JUMP_COUNT] / np.float32(states)

    # Some jumps would leave the sentence, so the transitions from each position have their own normaliser.
    for i in range(width + 2 * MAX_JUMP):
        padded[i] = np.float32(MAX_JUMP < i <= MAX_JUMP + states)
    _transition(padded, forward_jumps, uniform, inverse_norms, width)
    for i in range(width):
        inverse_norms[i] = _ONE / inverse_norms[i]
        mass[i] = np.float32(i == 0)

    # The forward pass. `mass` is alpha, and `posteriors` gets the part of it in which the token has a link.
    scale = _ONE
    for step in range(len(null_odds)):
        row, null = np.uint64(step * width), null_odds[step] * scale
        for i in range(width):
            padded[i + MAX_JUMP] = mass[i] * inverse_norms[i] * scale
        _transition(padded, reversed_jumps, uniform, moved, width)
        total = _ZERO
        for i in range(width):
            linked = moved[i] * emissions[row + np.uint64(i)]
            posteriors[row + np.uint64(i)] = linked
            mass[i] = linked + null * mass[i] + _TINY
            total = _add(total, mass[i])
        scale = _ONE / total
        scales[step] = scale

    # A last jump leads to the end of the sentence. From here on, `mass` is beta.
    total = _ZERO
    for i in range(width):
        jump = states + 1 - i
        to_end = uniform + (forward_jumps[MAX_JUMP + jump] if 0 < jump <= MAX_JUMP else _ZERO)
        total += to_end * mass[i] * scale
        mass[i] = to_end
    rescale = _ONE / total

    # The backward pass multiplies each row of `posteriors` by beta.
    for step in range(len(null_odds) - 1, -1, -1):
        row, null, scale = np.uint64(step * width), null_odds[step], scales[step] * rescale
        rescale = _ONE
        for i in range(width):
            beta = mass[i] * scale
            posteriors[row + np.uint64(i)] *= beta
            padded[i + MAX_JUMP] = emissions[row + np.uint64(i)] * beta
            mass[i] = null * beta
        _transition(padded, forward_jumps, uniform, moved, width)
        for i in range(width):
            mass[i] += moved[i] * inverse_norms[i]


@kernel
def agreed_links(
    pieces: np.ndarray,
    exp_pmi: np.ndarray,
    first_null_odds: np.ndarray,
    second_null_odds: np.ndarray,
    jumps: np.ndarray,
    min_agreement: np.float32,
    grids: np.ndarray,
    work: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
) -> int:
    """Run both directions, list the cells whose posteriors multiply to more than `min_agreement`, and count them.

    Each such cell gets a column in `places`, with its two tokens. Its column in `values` has the product and its
    exp_pmi.
    """
    count, cell = 0, 0
    first_emissions, second_emissions, first_posteriors, second_posteriors = grids[0], grids[1], grids[2], grids[3]
    for piece in range(len(pieces)):
        first, m, second, n = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2], pieces[piece, 3]
        if m * n == 0:
            continue
        # A row has a column for the start and one for each token of the other side, rounded up to whole vectors.
        first_width, second_width = (n + LANES) & -LANES, (m + LANES) & -LANES
        for index in range(m * first_width):
            first_emissions[index] = 0
        for index in range(n * second_width):
            second_emissions[index] = 0
        for i in range(m):
            for j in range(n):
                emission = exp_pmi[np.uint64(cell + j)]
                first_emissions[np.uint64(i * first_width + j + 1)] = emission
                second_emissions[np.uint64(j * second_width + i + 1)] = emission
            cell += n
        first_nulls, second_nulls = first_null_odds[first : first + m], second_null_odds[second : second + n]
        _forward_backward(first_emissions, first_nulls, n, first_width, jumps[0], work, first_posteriors)
        _forward_backward(second_emissions, second_nulls, m, second_width, jumps[1], work, second_posteriors)
        for i in range(m):
            for j in range(n):
                place = np.uint64(i * first_width + j + 1)
                agreement = first_posteriors[place] * second_posteriors[np.uint64(j * second_width + i + 1)]
                if agreement > min_agreement:
                    places[0, count], places[1, count] = first + i, second + j
                    values[0, count], values[1, count] = agreement, first_emissions[place]
                    count += 1
    return count
