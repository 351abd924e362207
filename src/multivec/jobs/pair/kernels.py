"""These compiled loops run the dynamic programs of sentence alignment over a band, and score its links' words.

A cell (i, j) is a cut after i sentences of the first document and j of the second. A bead of shape (a, b) leads from
cell (i, j) to cell (i + a, j + b). Kernels cannot allocate, so their callers pass the work arrays.
tests/pair/test_kernels.py has a slow reference for each.
"""

import math
from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import light_kernel, routine
from multivec.jobs.pair.constants import DIAGONAL_TENSION, END_REACH, MAX_BEAD_SIZE

_SIZES = range(1, MAX_BEAD_SIZE + 1)
SHAPES = np.array([(1, 0), (0, 1), *((a, b) for a in _SIZES for b in _SIZES)])
GAP_SHAPES = 2  # the first two shapes are gaps, and the rest are links

_LINK = 0  # the two states of a cell, by the kind of bead that enters or leaves it
_GAP = 1
_IMPOSSIBLE = -np.inf
_NEGLIGIBLE = 16.0  # a term whose log is this much smaller than another's is not added to it


class BandRows(NamedTuple):
    """Row i has the cells from column `lows[i]` up to `highs[i]`. Their indices begin at `starts[i]`."""

    lows: np.ndarray
    highs: np.ndarray
    starts: np.ndarray


class WordAssociations(NamedTuple):
    """The terms of p(word | context) / p(word) = baseline[word] + the mean of exp_pmi(word, c) over the context.

    `starts`, `columns` and `exp_pmi` are a sparse matrix in CSR form. Each kernel says whose words are its rows.
    """

    baseline: np.ndarray
    starts: np.ndarray
    columns: np.ndarray
    exp_pmi: np.ndarray


@routine
def _log_add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high + math.log1p(math.exp(low - high)) if low > high - _NEGLIGIBLE else high


@routine
def _cell(rows: BandRows, i: int, j: int) -> int:
    """Return the index of a cell, or -1 if it lies outside the band."""
    return rows.starts[i] + j - rows.lows[i] if i < len(rows.lows) and rows.lows[i] <= j < rows.highs[i] else -1


@light_kernel
def forward_backward(
    rows: BandRows, scores: np.ndarray, gap_opening: float, alpha: np.ndarray, beta: np.ndarray
) -> float:
    """Replace `scores[cell, shape]` by that bead's posterior probability, and return the log partition function.

    A path's score is the sum of its beads' scores, plus `gap_opening` for each run of gaps. So each cell has two
    states, as in Gotoh's (1982) affine gaps. `alpha` and `beta` have the shape (cells, 2) and are filled with -inf.
    """
    alpha[0, _LINK] = 0
    for i in range(len(rows.lows)):
        for j in range(rows.lows[i], rows.highs[i]):
            cell = _cell(rows, i, j)
            # So far the state was the kind of bead that entered the cell. From here on it is the kind that leaves it.
            after_link, after_gap = alpha[cell, _LINK], alpha[cell, _GAP]
            alpha[cell, _LINK] = _log_add(after_link, after_gap)
            alpha[cell, _GAP] = _log_add(after_link + gap_opening, after_gap)
            for shape in range(len(SHAPES)):
                score = scores[cell, shape]
                end = _cell(rows, i + SHAPES[shape, 0], j + SHAPES[shape, 1]) if score > _IMPOSSIBLE else -1
                if end > 0:
                    state = _GAP if shape < GAP_SHAPES else _LINK
                    alpha[end, state] = _log_add(alpha[end, state], alpha[cell, state] + score)
    log_partition = alpha[-1, _LINK]

    beta[-1, _LINK] = 0
    for i in range(len(rows.lows) - 1, -1, -1):
        for j in range(rows.highs[i] - 1, rows.lows[i] - 1, -1):
            cell = _cell(rows, i, j)
            for shape in range(len(SHAPES)):
                score = scores[cell, shape]
                end = _cell(rows, i + SHAPES[shape, 0], j + SHAPES[shape, 1]) if score > _IMPOSSIBLE else -1
                state = _GAP if shape < GAP_SHAPES else _LINK
                onward = score + beta[end, state] if end > 0 else _IMPOSSIBLE
                beta[cell, state] = _log_add(beta[cell, state], onward)
                log_posterior = alpha[cell, state] + onward - log_partition
                scores[cell, shape] = math.exp(log_posterior) if log_posterior > -2 * _NEGLIGIBLE else 0
            # The state turns back from the kind of bead that leaves the cell to the kind that enters it.
            before_link, before_gap = beta[cell, _LINK], beta[cell, _GAP]
            beta[cell, _LINK] = _log_add(before_link, before_gap + gap_opening)
            beta[cell, _GAP] = _log_add(before_link, before_gap)
    return log_partition


@light_kernel
def viterbi(rows: BandRows, gains: np.ndarray, totals: np.ndarray, backpointers: np.ndarray, path: np.ndarray) -> int:
    """Find the path with the highest sum of `gains[cell, shape]`, and return its number of beads.

    Its beads are written to `path` as rows of (i, j, shape), the last bead first. `totals` is filled with -inf.
    """
    totals[0] = 0
    for i in range(len(rows.lows)):
        for j in range(rows.lows[i], rows.highs[i]):
            cell = _cell(rows, i, j)
            for shape in range(len(SHAPES)):
                end = _cell(rows, i + SHAPES[shape, 0], j + SHAPES[shape, 1])
                if end > 0 and totals[cell] + gains[cell, shape] > totals[end]:
                    totals[end], backpointers[end] = totals[cell] + gains[cell, shape], shape
    i, j, count = len(rows.lows) - 1, rows.highs[-1] - 1, 0
    while i > 0 or j > 0:
        shape = backpointers[_cell(rows, i, j)]
        i, j = i - SHAPES[shape, 0], j - SHAPES[shape, 1]
        path[count, 0], path[count, 1], path[count, 2] = i, j, shape
        count += 1
    return count


@light_kernel
def add_model1_scores(
    rows: BandRows,
    cells: np.ndarray,
    shapes: np.ndarray,
    context: np.ndarray,
    context_starts: np.ndarray,
    tokens: np.ndarray,
    token_starts: np.ndarray,
    associations: WordAssociations,
    exp_pmi_sums: np.ndarray,
    prefix_sums: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add to every link's score the log odds of one side's `tokens`, given the other side as `context`.

    This is IBM Model 1 (Brown et al., 1993) over a unigram model, for a context of n tokens c:

        score = sum over tokens w of log(baseline[w] + sum over c of exp_pmi(c, w) / (n + 1))

    The rows of the band and of `associations` belong to the context's side. A link's place in `scores` is
    `cells[cell], shapes[context sentences - 1, scored sentences - 1]`, so that one kernel serves both directions.
    """
    for i in range(len(context_starts) - 1):
        low, high = rows.lows[i], min(rows.highs[i] + MAX_BEAD_SIZE - 1, len(token_starts) - 1)
        max_context_size = min(MAX_BEAD_SIZE, len(context_starts) - 1 - i)
        for context_size in range(1, max_context_size + 1):
            # The context grows by one sentence, whose associations are added to the dense vector.
            for place in range(context_starts[i + context_size - 1], context_starts[i + context_size]):
                for entry in range(associations.starts[context[place]], associations.starts[context[place] + 1]):
                    exp_pmi_sums[associations.columns[entry]] += associations.exp_pmi[entry]
            # Model 1 chooses uniformly among the context's tokens and the null word.
            uniform = 1 / (context_starts[i + context_size] - context_starts[i] + 1)
            # Each sentence of the row is scored once. A link's score is then a difference of prefix sums.
            total = 0.0
            prefix_sums[low] = 0
            for j in range(low, high):
                product = 1.0  # logs are slow, so one is taken only when the product nears the limits of a float
                for place in range(token_starts[j], token_starts[j + 1]):
                    product *= associations.baseline[tokens[place]] + exp_pmi_sums[tokens[place]] * uniform
                    if not 1e-200 < product < 1e200:
                        total, product = total + math.log(product), 1.0
                total += math.log(product)
                prefix_sums[j + 1] = total
            for j in range(low, rows.highs[i]):
                cell = cells[rows.starts[i] + j - low]
                for size in range(1, min(MAX_BEAD_SIZE, high - j) + 1):
                    scores[cell, shapes[context_size - 1, size - 1]] += prefix_sums[j + size] - prefix_sums[j]
        for place in range(context_starts[i], context_starts[i + max_context_size]):
            for entry in range(associations.starts[context[place]], associations.starts[context[place] + 1]):
                exp_pmi_sums[associations.columns[entry]] = 0


@light_kernel
def add_model2_scores(
    links: np.ndarray,
    context: np.ndarray,
    context_starts: np.ndarray,
    tokens: np.ndarray,
    token_starts: np.ndarray,
    associations: WordAssociations,
    last_position: np.ndarray,
    previous_position: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Score links as `add_model1_scores` does, but favour counterparts that stand at the same relative position.

    This is IBM Model 2 with the diagonal prior of fast_align (Dyer et al., 2013). A context word at relative position
    y weighs exp(-DIAGONAL_TENSION * |x - y|) for a token at x, normalised over y.

    A row of `links` is the start and size of the scored side, then those of the context, in sentences. The rows of
    `associations` are the scored side's words. Three values are added to each link's row of `scores`: its log odds,
    the log odds of the tokens near its two ends, and the expected number of its sentences in which no word has a
    counterpart. The last is 0 for a single sentence.
    """
    for link in range(len(links)):
        first_sentence, size = links[link, 0], links[link, 1]
        begin, end = token_starts[first_sentence], token_starts[first_sentence + size]
        context_begin = context_starts[links[link, 2]]
        context_length = context_starts[links[link, 2] + links[link, 3]] - context_begin
        # Each word's positions in the context form a linked list, which ends in -1.
        for position in range(context_length):
            word = context[context_begin + position]
            previous_position[position], last_position[word] = last_position[word], position
        for sentence in range(first_sentence, first_sentence + size):
            expected_counterparts = 0.0
            for place in range(token_starts[sentence], token_starts[sentence + 1]):
                word, x = tokens[place], (place - begin + 0.5) / (end - begin)
                support = 0.0
                for entry in range(associations.starts[word], associations.starts[word + 1]):
                    position = last_position[associations.columns[entry]]
                    while position >= 0:
                        y = (position + 0.5) / context_length
                        support += associations.exp_pmi[entry] * math.exp(-DIAGONAL_TENSION * abs(y - x))
                        position = previous_position[position]
                if support:  # normalise the position weights by their integral over y
                    integral = 2 - math.exp(-DIAGONAL_TENSION * x) - math.exp(-DIAGONAL_TENSION * (1 - x))
                    support *= DIAGONAL_TENSION / integral / (context_length + 1)
                odds = associations.baseline[word] + support
                log_odds = math.log(odds)
                expected_counterparts += support / odds
                scores[link, 0] += log_odds
                scores[link, 1] += log_odds * math.exp(-min(place - begin, end - 1 - place) / END_REACH)
            if size > 1:
                scores[link, 2] += math.exp(-expected_counterparts)
        for position in range(context_length):
            last_position[context[context_begin + position]] = -1


@light_kernel
def heaviest_chains(columns: np.ndarray, weights: np.ndarray, tree: np.ndarray, predecessors: np.ndarray) -> None:
    """Find, for each point, the heaviest chain of points with rising rows and columns that ends in it.

    `weights` become the chains' totals, and `predecessors` get each chain's previous point, or -1. The points come row
    by row, and within a row from right to left, so that no chain takes two of one row. `tree`, filled with -1, becomes
    a Fenwick tree of the best point in each range of columns.
    """
    for point in range(len(columns)):
        best, node = -1, columns[point]
        while node > 0:
            if tree[node] >= 0 and (best < 0 or weights[tree[node]] > weights[best]):
                best = tree[node]
            node -= node & -node
        predecessors[point] = best
        if best >= 0:
            weights[point] += weights[best]
        node = columns[point] + 1
        while node < len(tree):
            if tree[node] < 0 or weights[point] > weights[tree[node]]:
                tree[node] = point
            node += node & -node
