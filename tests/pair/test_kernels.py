"""The compiled loops of `pair` against slow references."""

import itertools
import math

import numpy as np
import pytest
from scipy import sparse

from multivec.data.io.documents import Document
from multivec.jobs.pair import anchors
from multivec.jobs.pair import crf as fine
from multivec.jobs.pair import first_pass as rough
from multivec.jobs.pair.band import Band, Steps
from multivec.jobs.pair.kernels import END_REACH, GAPS, SHAPES
from multivec.jobs.pair.length_model import Habits
from multivec.jobs.pair.lexical_model import WordOdds
from multivec.jobs.pair.tokenized import Side

BAND = Band.of(np.array([0, 0, 0, 1, 2, 2]), np.array([3, 4, 4, 5, 6, 6]))
CELLS = {cut: cell for cell, cut in enumerate(zip(*BAND.cuts.tolist(), strict=True))}


def paths(cut=(0, 0)):
    if cut == max(CELLS):
        yield []
    for shape, (a, b) in enumerate(SHAPES.tolist()):
        if (end := (cut[0] + a, cut[1] + b)) in CELLS:
            yield from ([(CELLS[cut], shape), *rest] for rest in paths(end))


@pytest.mark.parametrize("seed", range(3))
def test_probabilities_are_sums_over_all_paths(seed):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(BAND.size, len(SHAPES))).astype(np.float32)
    scores[:, GAPS:][random.random((BAND.size, len(SHAPES) - GAPS)) < 0.3] = -np.inf
    expected, total = np.zeros(scores.shape), 0
    for path in paths():
        runs = sum(is_gap for is_gap, _ in itertools.groupby(shape < GAPS for _, shape in path))
        total += (weight := math.exp(sum(float(scores[step]) for step in path) - 2 * runs))
        expected[tuple(zip(*path, strict=True))] += weight
    assert BAND.weigh(scores, -2.0) == pytest.approx(math.log(total))
    assert scores == pytest.approx(expected / total, abs=1e-5)


def test_the_best_path_has_the_highest_gain():
    gains = np.random.default_rng(0).random((BAND.size, len(SHAPES)), np.float32) ** 4 / 2
    found = BAND.best(gains)  # turns the chances into gains
    shapes = [SHAPES.tolist().index(counts) for counts in found.counts.T.tolist()]
    best = max(sum(gains[step] for step in path) for path in paths())
    assert gains[BAND.cells(*found.starts), shapes].sum() == pytest.approx(best)
    assert (found.starts == found.counts.cumsum(axis=1) - found.counts).all() and (found.counts.sum(axis=1) == 5).all()


def test_words_weigh_as_in_models_one_and_two():
    random = np.random.default_rng(1)
    texts = [
        [" ".join(random.choice(list(own), random.integers(1, 9))) for _ in range(5)] for own in ("abcdef", "uvwxyz")
    ]
    sides = [Side([Document.from_lines("", lines)], "unicode") for lines in texts]
    odds = WordOdds.of(sparse.csr_array(30 * random.random((6, 6)) * (random.random((6, 6)) < 0.3)), sides)
    task = rough.Task(sides[0].parts[0], sides[1].parts[0], BAND, odds, Habits(0), Steps.none())
    unordered = rough._by_words(task)
    for (cut, cell), (shape, counts) in itertools.product(CELLS.items(), list(enumerate(SHAPES))[GAPS:]):
        if max(cut + counts) > 5:
            continue
        spans = [side.lines.take(np.arange(at, at + n)) for side, at, n in zip(sides, cut, counts, strict=True)]
        flat, ordered = 0, np.zeros(3)
        for own, given, word in zip(spans, spans[::-1], odds.by_own, strict=True):
            lifts = sparse.csr_array((word.lifts, word.columns, word.starts), (6, 6)).toarray()
            lifts, base = lifts[own.tokens][:, given.tokens] / (len(given.tokens) + 1), word.base[own.tokens]
            flat += np.log(base + lifts.sum(axis=1)).sum()
            x, y = ((np.arange(len(side.tokens)) + 0.5) / len(side.tokens) for side in (own, given))
            scale = fine._DECAY / (2 - np.exp(-fine._DECAY * x) - np.exp(-fine._DECAY * (1 - x)))
            near = (lifts * np.exp(-fine._DECAY * np.abs(x[:, None] - y))).sum(axis=1) * scale
            ends = np.exp(-np.minimum(np.arange(len(x)), np.arange(len(x))[::-1]) / END_REACH)
            bare = np.exp(-own.sums(near / (base + near))).sum() * (own.line_count > 1)
            ordered += np.log(base + near).sum(), np.log(base + near) @ ends, bare
        assert unordered[cell, shape] == pytest.approx(flat, abs=1e-3)
        assert fine._by_ordered_words(task, np.array(cut)[:, None], counts[:, None])[0] == pytest.approx(
            ordered, abs=1e-3
        )


@pytest.mark.parametrize("seed", range(3))
def test_the_chain_is_the_heaviest(seed):
    random = np.random.default_rng(seed)
    (rows, columns), weights = random.integers(12, size=(2, 60)), random.random(60)
    totals = np.zeros(60)
    for point in np.argsort(rows):
        totals[point] = weights[point] + totals[(rows < rows[point]) & (columns < columns[point])].max(initial=0)
    chain, weight = anchors._chain(rows, columns, weights)
    assert weight == pytest.approx(totals.max()) == weights[chain].sum()
    assert (np.diff(rows[chain]) > 0).all() and (np.diff(columns[chain]) > 0).all()
