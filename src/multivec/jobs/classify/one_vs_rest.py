"""A linear support vector machine for each label against the rest, some labels at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from multivec.base.simd.arithmetic import padded_zeros
from multivec.base.simd.lanes import LINE
from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines, read_only, slices
from multivec.jobs.classify import kernels
from multivec.jobs.classify.feature_weights import Linear
from multivec.jobs.classify.features import Kind, kinds_of
from multivec.jobs.classify.svm import MOST_LINES, descend
from multivec.jobs.classify.training_set import Examples

_MOST_EPOCHS = 30
_SETTLED, _ROUGHLY = 0.003, 0.03  # an epoch's steps against the first one's: for the result; for a trial
_NEARBY = 1 << 16  # texts that are read together, so that a corpus on disk is read in long stretches
_SMOOTHING = 2.0  # texts that a feature is taken to have with the labels' usual shares
_LEAST_EFFECT, _MOST_WEIGHTS = 0.3, 8_000_000  # on a usual text's score, if all its weights were so small


class Recipe(NamedTuple):
    """What is chosen on held-out texts. The first four weigh the kinds of features."""

    words: float = 1.0
    pairs: float = 1.0
    triples: float = 0.0
    characters: float = 0.5
    by_labels: bool = False  # whether a feature counts by how well it tells the labels apart, or by its rarity
    cost: float = 1.0  # of an error, against the size of the weights


class Labels(NamedTuple):
    of_texts: Lines
    size: int

    def blocks(self) -> list[slice]:
        blocks = -(-self.size // (MOST_LINES * LINE))
        return slices(self.size, -(-self.size // (blocks * LINE)) * LINE if blocks > 1 else self.size)


@dataclass(frozen=True, eq=False)
class Split:
    """The first `count` examples, of which some are held out."""

    examples: Examples
    labels: Labels
    count: int
    held: range = range(0)

    @cached_property
    def rows(self) -> np.ndarray:
        return np.delete(np.arange(self.count), self.held)

    @cached_property
    def telling(self) -> np.ndarray:
        """For each feature, the most that it raises a label's log odds, as in NB-SVM (Wang and Manning, 2012)."""
        counts = sparse.csr_array((self.labels.size, len(self.examples.keys)), dtype=np.float32)
        for rows in (range(self.held.start), range(self.held.stop, self.count)):
            done = rows.start
            for texts in self.examples.matrices(rows):
                taught = self.labels.of_texts.take(np.arange(done, done := done + texts.shape[0]))
                counts += taught.matrix(self.labels.size).T.tocsr() @ texts
        found, totals = counts.tocoo(), counts.sum(axis=0)
        shares = ((counts.sum(axis=1) + 1) / (totals.sum() + self.labels.size))[found.row]
        odds = (found.data / shares + _SMOOTHING) / ((totals[found.col] - found.data) / (1 - shares) + _SMOOTHING)
        most = np.zeros(len(totals))
        np.maximum.at(most, found.col, np.log(odds, dtype=np.float64))
        return most + 0.02


class Learned(NamedTuple):
    """Of some labels."""

    weights: np.ndarray
    dense_weights: np.ndarray
    epochs: int


class Problem:
    def __init__(self, split: Split, recipe: Recipe) -> None:
        self.split, self._softness, examples = split, 0.5 / recipe.cost, split.examples
        rarities = 1 + np.log((examples.texts.line_count + 1) / (examples.holders + 1))
        values = np.array(recipe[: len(Kind)])[kinds_of(examples.keys)]
        self.squares = (values**2 * (split.telling**2 if recipe.by_labels else rarities)).astype(np.float32)
        self.scales = np.empty(split.count, np.float32)
        kernels.inverse_norms(examples.texts, read_only(self.squares), self.scales)

    def learn(self, labels: slice, settled: float) -> Learned:
        examples, count, rows = self.split.examples, labels.stop - labels.start, self.split.rows
        weights, dense_weights = padded_zeros(len(self.squares), count), padded_zeros(examples.dense.shape[1], count)
        given = examples.texts, self.scales, self.squares, examples.dense, self.split.labels.of_texts.for_kernels()
        state = np.zeros((self.split.count, count), np.float32), weights, dense_weights, padded_zeros(2, count)
        columns, random, steps = np.arange(len(dense_weights), dtype=np.int32), np.random.default_rng(0), list[float]()
        while len(steps) < _MOST_EPOCHS and not (steps and steps[-1] <= settled * steps[0]):
            order = np.concatenate([random.permutation(rows[run]) for run in slices(len(rows), _NEARBY)])
            steps.append(descend(order, *given, labels.start, self._softness, *state, columns))
        return Learned(weights, dense_weights[:, :count], len(steps))

    def held_out_scores(self, labels: slice) -> np.ndarray:
        learned, held, examples = self.learn(labels, _ROUGHLY), self.split.held, self.split.examples
        sums = np.vstack([texts @ learned.weights for texts in examples.matrices(held)])[
            :, : labels.stop - labels.start
        ]
        return sums * self.scales[held, None] + examples.dense[held] @ learned.dense_weights


def held_out_scores(splits: Sequence[Split], recipe: Recipe) -> np.ndarray:
    """For the held-out texts of one split after the other."""
    blocks = splits[0].labels.blocks()
    jobs = ((problem, block) for problem in (Problem(split, recipe) for split in splits) for block in blocks)
    found: Iterator[np.ndarray] = in_order(lambda job: job[0].held_out_scores(job[1]), jobs, None)
    return np.block([[next(found) for _ in blocks] for _ in splits])


def fit(examples: Examples, labels: Labels, recipe: Recipe) -> tuple[Linear, np.ndarray, int]:
    """On all examples. Gives the weights of their features, those of the dense ones, and the number of epochs."""
    problem = Problem(Split(examples, labels, examples.texts.line_count), recipe)
    used, least = problem.squares > 0, _LEAST_EFFECT / max(float(np.mean(problem.scales * examples.texts.lengths)), 1)

    def learn(block: slice) -> tuple[sparse.csr_array, np.ndarray, int]:
        """Most weights are next to nothing, which keeps a classifier of thousands of labels small."""
        weights, dense_weights, epochs = problem.learn(block, _SETTLED)
        places = np.flatnonzero((weights > least) | (weights < -least))
        values, room = weights.ravel()[places], _MOST_WEIGHTS * (block.stop - block.start) // labels.size
        kept = np.sort(np.argpartition(-np.abs(values), room)[:room]) if len(values) > room else slice(None)
        shape = len(weights), block.stop - block.start
        return sparse.csr_array((values[kept], divmod(places[kept], weights.shape[1])), shape), dense_weights, epochs

    parts, dense, epochs = zip(*in_order(learn, labels.blocks(), None), strict=True)
    weights, dense_weights = sparse.hstack(parts, "csr")[np.flatnonzero(used)], np.hstack(dense)
    rows, bias = Lines(weights.indices, weights.indptr).for_kernels(), examples.dense[0, -1] * dense_weights[-1]
    return Linear(examples.keys[used], problem.squares[used], rows, weights.data, bias), dense_weights[:-1], max(epochs)
