"""Run the word aligner's inner loops. Kernels cannot allocate, so their callers pass the work arrays.

A piece is a sentence pair, or a part of a long one, as a row of (first start, first length, second start, second
length). A cell is one token of a piece's first side with one of its second. The casts to uint64 spare Numba its check
for negative indices. tests/alignment has slow references.
"""

import numpy as np

from multivec.base.simd.arithmetic import address_of
from multivec.base.simd.lanes import WIDTH
from multivec.base.system.compiler import inlined, light_kernel, routine
from multivec.engines.alignment.forward_backward import compute_posteriors
from multivec.engines.alignment.keys import STEM, WORD

# A token's ids have 3 columns: its word's index in the table (WORD), its stem's (STEM), and the stem's key.
STEM_KEY = 2
# A token's weights have 4 columns: the factors for its word's and its stem's counts, and its trust and novelty.
# table_lexicon.py defines those.
WORD_TRUST = 2
NOVELTY = 3

_ONE = np.float32(1)
_FLOOR = np.float32(0.02)  # the exp_pmi of two frequent words that were never linked
_BOTH_NOVEL = np.float32(30)  # that of two unseen words: what is new tends to be translated by something new


@inlined
def row_width(states: int) -> int:
    """Give a row a column for each token of the other side, for the start and for the end, in whole registers."""
    return (states + 1 + WIDTH) & -WIDTH


@light_kernel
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


@light_kernel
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
def _forward_backward(
    emissions: np.ndarray,
    null_odds: np.ndarray,
    states: int,
    jumps: np.ndarray,
    work: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    inputs = address_of(emissions), address_of(null_odds), address_of(jumps)
    compute_posteriors(
        (len(null_odds), states, row_width(states), work.strides[0], *inputs, address_of(work), address_of(posteriors))
    )


@light_kernel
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
        first_width, second_width = row_width(n), row_width(m)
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
        _forward_backward(first_emissions, first_nulls, n, jumps[0], work, first_posteriors)
        _forward_backward(second_emissions, second_nulls, m, jumps[1], work, second_posteriors)
        for i in range(m):
            for j in range(n):
                place = np.uint64(i * first_width + j + 1)
                agreement = first_posteriors[place] * second_posteriors[np.uint64(j * second_width + i + 1)]
                if agreement > min_agreement:
                    places[0, count], places[1, count] = first + i, second + j
                    values[0, count], values[1, count] = agreement, first_emissions[place]
                    count += 1
    return count
