"""The compiled loops of pairing. A cell (i, j) is a cut after i sentences of one side and j of the other."""

import math
from typing import NamedTuple

import numpy as np

from multivec.base.system.compiler import light_kernel, routine

LONGEST = 4  # sentences of a side in one link
GAPS = 2  # the first shapes leave a sentence of either side without a partner
SHAPES = np.array([(1, 0), (0, 1), *((a, b) for a in range(1, LONGEST + 1) for b in range(1, LONGEST + 1))])
END_REACH = 5.0  # tokens that count as a link's end

_NEVER = -np.inf
_NEGLIGIBLE = 16.0  # a difference of logs


class Rows(NamedTuple):
    """Row i has the cells from column `lows[i]` up to `highs[i]`, numbered from `starts[i]`."""

    lows: np.ndarray
    highs: np.ndarray
    starts: np.ndarray


class Odds(NamedTuple):
    """How much likelier a word is beside a text: its `base`, plus its mean lift from that text's words."""

    base: np.ndarray
    starts: np.ndarray
    columns: np.ndarray
    lifts: np.ndarray


@routine
def _plus(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high + math.log1p(math.exp(low - high)) if low > high - _NEGLIGIBLE else high


@routine
def _cell(rows: Rows, i: int, j: int) -> int:
    return rows.starts[i] + j - rows.lows[i] if i < len(rows.lows) and rows.lows[i] <= j < rows.highs[i] else -1


@light_kernel
def posteriors(rows: Rows, scores: np.ndarray, opening: float, ahead: np.ndarray, behind: np.ndarray) -> float:
    """Turn each step's score into its probability, and give the log of the sum over all paths.

    A run of gaps pays `opening` once, so each cell has two sums: after a link, and after a gap.
    """
    ahead[0, 0] = 0
    for i in range(len(rows.lows)):
        for j in range(rows.lows[i], rows.highs[i]):
            cell = _cell(rows, i, j)
            leaving = _plus(ahead[cell, 0], ahead[cell, 1]), _plus(ahead[cell, 0] + opening, ahead[cell, 1])
            ahead[cell, 0], ahead[cell, 1] = leaving  # from here on, the sums before a link and before a gap
            for shape in range(len(SHAPES)):
                end = _cell(rows, i + SHAPES[shape, 0], j + SHAPES[shape, 1]) if scores[cell, shape] > _NEVER else -1
                if end > 0:
                    state = 1 if shape < GAPS else 0
                    ahead[end, state] = _plus(ahead[end, state], ahead[cell, state] + scores[cell, shape])
    total = ahead[-1, 0]
    behind[-1, 0] = 0
    for i in range(len(rows.lows) - 1, -1, -1):
        for j in range(rows.highs[i] - 1, rows.lows[i] - 1, -1):
            cell = _cell(rows, i, j)
            for shape in range(len(SHAPES)):
                end = _cell(rows, i + SHAPES[shape, 0], j + SHAPES[shape, 1]) if scores[cell, shape] > _NEVER else -1
                state = 1 if shape < GAPS else 0
                rest = scores[cell, shape] + behind[end, state] if end > 0 else _NEVER
                behind[cell, state] = _plus(behind[cell, state], rest)
                share = ahead[cell, state] + rest - total
                scores[cell, shape] = math.exp(share) if share > -2 * _NEGLIGIBLE else 0
            links, gaps = behind[cell, 0], behind[cell, 1]
            behind[cell, 0], behind[cell, 1] = _plus(links, gaps + opening), _plus(links, gaps)
    return total


@light_kernel
def best_path(rows: Rows, gains: np.ndarray, totals: np.ndarray, last_shapes: np.ndarray, path: np.ndarray) -> int:
    """Write the steps (i, j, shape) with the highest sum of gains, the last one first, and give their number."""
    totals[0] = 0
    for i in range(len(rows.lows)):
        for j in range(rows.lows[i], rows.highs[i]):
            cell = _cell(rows, i, j)
            for shape in range(len(SHAPES)):
                end = _cell(rows, i + SHAPES[shape, 0], j + SHAPES[shape, 1])
                if end > 0 and totals[cell] + gains[cell, shape] > totals[end]:
                    totals[end], last_shapes[end] = totals[cell] + gains[cell, shape], shape
    i, j, count = len(rows.lows) - 1, rows.highs[-1] - 1, 0
    while i > 0 or j > 0:
        shape = last_shapes[_cell(rows, i, j)]
        i, j = i - SHAPES[shape, 0], j - SHAPES[shape, 1]
        path[count, 0], path[count, 1], path[count, 2] = i, j, shape
        count += 1
    return count


@light_kernel
def add_word_scores(
    rows: Rows,
    cells: np.ndarray,
    shapes: np.ndarray,
    given: np.ndarray,
    given_starts: np.ndarray,
    tokens: np.ndarray,
    starts: np.ndarray,
    odds: Odds,
    dense: np.ndarray,
    sums: np.ndarray,
    scores: np.ndarray,
) -> None:
    """For every link, the log odds of one side's tokens beside the `given` side, in any order (IBM model 1).

    The band's rows and those of the odds belong to the given side. `cells` and `shapes` lead to the scores' places.
    """
    for i in range(len(given_starts) - 1):
        low, high = rows.lows[i], min(rows.highs[i] + LONGEST - 1, len(starts) - 1)
        most = min(LONGEST, len(given_starts) - 1 - i)
        for count in range(1, most + 1):
            for place in range(given_starts[i + count - 1], given_starts[i + count]):
                for entry in range(odds.starts[given[place]], odds.starts[given[place] + 1]):
                    dense[odds.columns[entry]] += odds.lifts[entry]
            share, total = 1 / (given_starts[i + count] - given_starts[i] + 1), 0.0
            sums[low] = 0
            for j in range(low, high):
                product = 1.0
                for place in range(starts[j], starts[j + 1]):
                    product *= odds.base[tokens[place]] + dense[tokens[place]] * share
                    if not 1e-200 < product < 1e200:
                        total, product = total + math.log(product), 1.0
                total += math.log(product)
                sums[j + 1] = total
            for j in range(low, rows.highs[i]):
                for own in range(1, min(LONGEST, high - j) + 1):
                    scores[cells[rows.starts[i] + j - low], shapes[count - 1, own - 1]] += sums[j + own] - sums[j]
        for place in range(given_starts[i], given_starts[i + most]):
            for entry in range(odds.starts[given[place]], odds.starts[given[place] + 1]):
                dense[odds.columns[entry]] = 0


@light_kernel
def add_ordered_words(
    links: np.ndarray,
    given: np.ndarray,
    given_starts: np.ndarray,
    tokens: np.ndarray,
    starts: np.ndarray,
    odds: Odds,
    decay: float,
    latest: np.ndarray,
    earlier: np.ndarray,
    found: np.ndarray,
) -> None:
    """Like `add_word_scores`, but a word counts more the nearer it stands to its partner's place (IBM model 2).

    A link is (own start, own count, given start, given count), and the odds' rows are the own side's. Each gets its
    log odds, those of its two ends, and the chance that one of several sentences has no word with a partner.
    """
    for link in range(len(links)):
        first, count = links[link, 0], links[link, 1]
        begin, end = starts[first], starts[first + count]
        other = given_starts[links[link, 2]]
        size = given_starts[links[link, 2] + links[link, 3]] - other
        for place in range(size):
            earlier[place], latest[given[other + place]] = latest[given[other + place]], place
        for sentence in range(first, first + count):
            partners = 0.0
            for at in range(starts[sentence], starts[sentence + 1]):
                word, here, near = tokens[at], (at - begin + 0.5) / (end - begin), 0.0
                for entry in range(odds.starts[word], odds.starts[word + 1]):
                    place = latest[odds.columns[entry]]
                    while place >= 0:
                        near += odds.lifts[entry] * math.exp(-decay * abs((place + 0.5) / size - here))
                        place = earlier[place]
                if near:
                    near *= decay / (2 - math.exp(-decay * here) - math.exp(-decay * (1 - here))) / (size + 1)
                evidence = math.log(odds.base[word] + near)
                partners += near / (odds.base[word] + near)
                found[link, 0] += evidence
                found[link, 1] += evidence * math.exp(-min(at - begin, end - 1 - at) / END_REACH)
            found[link, 2] += math.exp(-partners) if count > 1 else 0
        for place in range(size):
            latest[given[other + place]] = -1


@light_kernel
def heaviest_chain(columns: np.ndarray, weights: np.ndarray, tree: np.ndarray, before: np.ndarray) -> None:
    """Each point's predecessor and total weight in its heaviest chain of rising columns. `weights` become the totals.

    Points come row by row, and within a row from right to left. `tree` is a Fenwick tree of the best points, or -1.
    """
    for point in range(len(columns)):
        best, at = -1, columns[point]
        while at > 0:
            if tree[at] >= 0 and (best < 0 or weights[tree[at]] > weights[best]):
                best = tree[at]
            at -= at & -at
        before[point], at = best, columns[point] + 1
        weights[point] += weights[best] if best >= 0 else 0
        while at < len(tree):
            if tree[at] < 0 or weights[point] > weights[tree[at]]:
                tree[at] = point
            at += at & -at
