"""The compiled loops of `pair` against slow references."""

import itertools
import math

import numpy as np
import pytest
from scipy import sparse

from multivec.data.io.documents import Document
from multivec.jobs.pair.anchors import heaviest_chain
from multivec.jobs.pair.band import Band, Beads
from multivec.jobs.pair.constants import DIAGONAL_TENSION, END_REACH
from multivec.jobs.pair.crf import model2_scores
from multivec.jobs.pair.first_pass import AlignmentProblem, model1_scores
from multivec.jobs.pair.kernels import GAP_SHAPES, SHAPES
from multivec.jobs.pair.length_model import LengthModel
from multivec.jobs.pair.lexical_model import DocumentLexicon
from multivec.jobs.pair.tokenized import DocumentCollection

BAND = Band.between(np.array([0, 0, 0, 1, 2, 2]), np.array([3, 4, 4, 5, 6, 6]))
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
    scores[:, GAP_SHAPES:][random.random((BAND.size, len(SHAPES) - GAP_SHAPES)) < 0.3] = -np.inf
    expected, total = np.zeros(scores.shape), 0
    for path in paths():
        runs = sum(is_gap for is_gap, _ in itertools.groupby(shape < GAP_SHAPES for _, shape in path))
        total += (weight := math.exp(sum(float(scores[step]) for step in path) - 2 * runs))
        expected[tuple(zip(*path, strict=True))] += weight
    assert BAND.forward_backward(scores, -2.0) == pytest.approx(math.log(total))
    assert scores == pytest.approx(expected / total, abs=1e-5)


def test_the_best_path_has_the_highest_gain():
    gains = np.random.default_rng(0).random((BAND.size, len(SHAPES)), np.float32) ** 4 / 2
    found = BAND.decode(gains)  # turns the probabilities into gains
    shapes = [SHAPES.tolist().index(counts) for counts in found.sizes.T.tolist()]
    best = max(sum(gains[step] for step in path) for path in paths())
    assert gains[BAND.cells(*found.starts), shapes].sum() == pytest.approx(best)
    assert (found.starts == found.sizes.cumsum(axis=1) - found.sizes).all() and (found.sizes.sum(axis=1) == 5).all()


def test_words_weigh_as_in_models_one_and_two():
    random = np.random.default_rng(1)
    texts = [
        [" ".join(random.choice(list(own), random.integers(1, 9))) for _ in range(5)] for own in ("abcdef", "uvwxyz")
    ]
    sides = [DocumentCollection([Document.from_lines("", lines)], "unicode") for lines in texts]
    lexicon = DocumentLexicon.from_exp_pmi(
        sparse.csr_array(30 * random.random((6, 6)) * (random.random((6, 6)) < 0.3)), sides
    )
    problem = AlignmentProblem(
        sides[0].documents[0], sides[1].documents[0], BAND, lexicon, LengthModel(0), Beads.empty()
    )
    unordered = model1_scores(problem)
    for (cut, cell), (shape, counts) in itertools.product(CELLS.items(), list(enumerate(SHAPES))[GAP_SHAPES:]):
        if max(cut + counts) > 5:
            continue
        spans = [side.lines.take(np.arange(at, at + n)) for side, at, n in zip(sides, cut, counts, strict=True)]
        flat, ordered = 0, np.zeros(3)
        for scored, context, word in zip(spans, spans[::-1], lexicon.by_scored_word, strict=True):
            exp_pmi = sparse.csr_array((word.exp_pmi, word.columns, word.starts), (6, 6)).toarray()
            exp_pmi, base = (
                exp_pmi[scored.tokens][:, context.tokens] / (len(context.tokens) + 1),
                word.baseline[scored.tokens],
            )
            flat += np.log(base + exp_pmi.sum(axis=1)).sum()
            x, y = ((np.arange(len(side.tokens)) + 0.5) / len(side.tokens) for side in (scored, context))
            scale = DIAGONAL_TENSION / (2 - np.exp(-DIAGONAL_TENSION * x) - np.exp(-DIAGONAL_TENSION * (1 - x)))
            near = (exp_pmi * np.exp(-DIAGONAL_TENSION * np.abs(x[:, None] - y))).sum(axis=1) * scale
            ends = np.exp(-np.minimum(np.arange(len(x)), np.arange(len(x))[::-1]) / END_REACH)
            bare = np.exp(-scored.sums(near / (base + near))).sum() * (scored.line_count > 1)
            ordered += np.log(base + near).sum(), np.log(base + near) @ ends, bare
        assert unordered[cell, shape] == pytest.approx(flat, abs=1e-3)
        assert model2_scores(problem, np.array(cut)[:, None], counts[:, None])[0] == pytest.approx(ordered, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_chain_is_the_heaviest(seed):
    random = np.random.default_rng(seed)
    (rows, columns), weights = random.integers(12, size=(2, 60)), random.random(60)
    totals = np.zeros(60)
    for point in np.argsort(rows):
        totals[point] = weights[point] + totals[(rows < rows[point]) & (columns < columns[point])].max(initial=0)
    chain, weight = heaviest_chain(rows, columns, weights)
    assert weight == pytest.approx(totals.max()) == weights[chain].sum()
    assert (np.diff(rows[chain]) > 0).all() and (np.diff(columns[chain]) > 0).all()
