"""The kernels that match rows give what a comparison of all pairs in plain Python gives."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from multivec.base.text.lines import Lines
from multivec.engines.near_duplicates import constants
from multivec.engines.near_duplicates.features import NUMERIC, WORD_END, WORD_START, column_features
from multivec.engines.near_duplicates.join import find_matches
from multivec.engines.near_duplicates.weights import weigh
from multivec.engines.near_duplicates.word_sets import near_duplicates


def cells_of(rows, row):
    """Give each of a row's cells as a dict from features to weights."""
    cells = [{} for _ in rows.holds_names]
    for at in range(*rows.features.starts[row : row + 2]):
        feature = int(rows.features.tokens[at])
        cells[rows.column_of_feature[feature]][feature] = float(rows.weights[at])
    return cells


def cell_similarity(first, second, kinds, replacement_factor):
    def conflict(kind):
        sides = (first, second), (second, first)
        return min(sum(own[key] for key in own if key not in other and kinds[key] == kind) for own, other in sides)

    shared = sum(min(first[key], second[key]) for key in first.keys() & second.keys())
    if not shared:
        return 0
    union = sum(first.values()) + sum(second.values()) - shared
    factor = replacement_factor if conflict(WORD_START) and conflict(WORD_END) else 1
    return factor * shared / (union + constants.NUMBER_CONFLICT * conflict(NUMERIC))


def row_similarity(rows, cells, first, second):
    weights, logs = [], []
    for column, holds_names in enumerate(rows.holds_names):
        rarity = float(max(rows.rarities[first, column], rows.rarities[second, column]))
        factor = constants.REPLACED_NAME_FACTOR if holds_names else constants.REPLACED_WORD_FACTOR
        pair = cells[first][column], cells[second][column]
        if all(pair):
            similarity = cell_similarity(*pair, rows.kinds, factor if len(rows.holds_names) > 1 else 1)
            weights.append(rarity * similarity + 1 - similarity)
        else:
            similarity = constants.EMPTY_CELL_SIMILARITY
            weights.append(constants.EMPTY_CELL_WEIGHT * rarity)
        logs.append(weights[-1] * math.log(max(similarity, constants.MIN_CELL_SIMILARITY)))
    divisor = min(sum(weights) * max(sum(weights) / constants.FORGIVING_WEIGHT, 1), constants.MAX_DIVISOR)
    return math.exp(sum(logs) / divisor)


def random_columns(words_per_cell):
    """Make 100 rows, most of which are an earlier row with a few changes."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghik", k=5)) for _ in range(200)] + list(map(str, range(20)))

    def changed(cell):
        cell = [chance.choice([chance.choice(words), word[1:], ""]) if chance.random() < 0.1 else word for word in cell]
        return cell if len(words_per_cell) == 1 or chance.random() < 0.9 else []

    rows = [[chance.choices(words, k=count) for count in words_per_cell] for _ in range(30)]
    for _ in range(70):
        rows.append(list(map(changed, chance.choice(rows))))
    return [list(map(" ".join, column)) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize(
    ("words_per_cell", "threshold", "other_count"),
    [([20], 0.7, 0), ([20], 0.4, 30), ([4], 0.6, 0), ([2, 14, 1, 5], 0.7, 0), ([2, 5], 0.5, 30)],
)
def test_each_row_gets_its_most_similar_original(words_per_cell, threshold, other_count):
    rows, _ = weigh([column_features(column) for column in random_columns(words_per_cell)])
    row_count = len(rows.rarities)
    matches = find_matches(rows, np.arange(row_count), threshold, other_count)

    cells = [cells_of(rows, row) for row in range(row_count)]
    originals, expected = list(range(other_count)), [0] * other_count
    for row in range(other_count, row_count):
        best = max((row_similarity(rows, cells, row, original) for original in originals), default=0)
        expected.append(best if best >= threshold else 0)
        if best < threshold and not other_count:
            originals.append(row)
    assert matches.similarities == pytest.approx(expected, abs=1e-5)
    assert 10 < np.count_nonzero(expected) < row_count - 30
    assert set(matches.originals) - {-1} <= set(originals)


def test_passages_are_discounted_by_how_often_they_occur():
    [texts] = random_columns([20])
    texts = [text.split() for text in dict.fromkeys(texts)]
    size = constants.PASSAGE_WORDS
    passages = [[tuple(words[at : at + size]) for at in range(len(words) - size + 1)] for words in texts]
    counts = Counter(passage for own in passages for passage in own)
    expected = []
    for words, own in zip(texts, passages, strict=True):
        discounts = Counter()
        for at, word in enumerate(words):
            count = max(counts[passage] for passage in own[max(at - size + 1, 0) : at + 1])
            discounts[word] += max(max(count - 1, 1) ** -constants.PASSAGE_EXPONENT, constants.MIN_PASSAGE_DISCOUNT)
        expected.append(sum(min(discount, 1) for discount in discounts.values()))
    sums = column_features(list(map(" ".join, texts))).cells.sum(axis=1)
    assert sums == pytest.approx(expected, abs=1e-4) and min(expected) < 10


def test_small_steps_do_not_join_unlike_sets():
    windows = np.concatenate([np.arange(start, start + 12) for start in [*range(9), 2]])
    word_sets = Lines.of_lengths(windows, [12] * 9 + [0, 12, 0])
    assert near_duplicates(word_sets, 10 / 14) == [[0, 1, 2, 10], [3, 4, 5], [6, 7, 8]]
