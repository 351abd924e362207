"""Fits a linear support vector machine for each label against the rest. `svm.py` has the solver.

A text is a vector of length 1 over the features that it has; repeats do not count. Before that normalisation, a
feature's value is the weight of its kind times one of these:

- `sqrt(idf)`, where `idf = 1 + log((N + 1) / (document_frequency + 1))` among `N` texts;
- its log-count ratio, as in NB-SVM (Wang and Manning, 2012).

The labels are learned in blocks, which share each pass over the texts. Each block has a thread.
"""

import math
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
from multivec.jobs.classify import constants, kernels
from multivec.jobs.classify.calibration import Targets
from multivec.jobs.classify.constants import Hyperparameters
from multivec.jobs.classify.feature_weights import FeatureWeights
from multivec.jobs.classify.features import FeatureKind, kinds_of
from multivec.jobs.classify.metrics import with_no_label
from multivec.jobs.classify.svm import MAX_CACHE_LINES, run_epoch
from multivec.jobs.classify.training_set import FeatureMatrix

# Texts are shuffled only within windows of this size, so that a training set on disk is read in long stretches.
_SHUFFLE_WINDOW = 1 << 16


class TextLabels(NamedTuple):
    """The labels of the training texts, as ids."""

    of_texts: Lines  # for each text, the ids of its labels
    label_count: int
    weights: np.ndarray  # float32: how much each text counts, with a mean of 1

    def matrix(self, rows: range) -> sparse.csr_array:
        """Give the labels of some texts as a texts × labels matrix of 0 and 1."""
        return self.of_texts.take(np.arange(rows.start, rows.stop)).matrix(self.label_count)

    def targets(self, rows: range) -> Targets:
        return Targets(self.matrix(rows).astype(bool).toarray(), self.weights[rows])

    def blocks(self) -> list[slice]:
        """Divide the labels evenly into the blocks that are learned together.

        A block's size is a multiple of `LINE`, the number of weights in a cache line.
        """
        block_count = math.ceil(self.label_count / (MAX_CACHE_LINES * LINE))
        lines_per_block = math.ceil(self.label_count / (block_count * LINE))
        return slices(self.label_count, lines_per_block * LINE)


@dataclass(frozen=True, eq=False)
class Fold:
    """The first `text_count` texts of a training set, of which a range is held out."""

    features: FeatureMatrix
    labels: TextLabels
    text_count: int
    held_out: range = range(0)

    @cached_property
    def training_rows(self) -> np.ndarray:
        return np.delete(np.arange(self.text_count), self.held_out)

    @cached_property
    def log_count_ratio(self) -> np.ndarray:
        """Give each feature the highest log-count ratio that it has with any label.

        The ratio says how much more frequent the feature is with the label than without. For a label that has the
        share `p` of all features' occurrences, it is
        `(count_with_label / p + smoothing) / (count_without_label / (1 - p) + smoothing)`.
        """
        counts = self._counts_by_label()
        feature_totals = counts.sum(axis=0)
        label_shares = (counts.sum(axis=1) + 1) / (feature_totals.sum() + counts.shape[0])

        entries = counts.tocoo()
        shares = label_shares[entries.row]
        with_label = entries.data / shares + constants.LOG_COUNT_RATIO_SMOOTHING
        without_label = (feature_totals[entries.col] - entries.data) / (1 - shares)
        without_label += constants.LOG_COUNT_RATIO_SMOOTHING
        highest = np.zeros(len(feature_totals))
        np.maximum.at(highest, entries.col, np.log(with_label / without_label, dtype=np.float64))
        return highest + constants.LOG_COUNT_RATIO_OFFSET

    def _counts_by_label(self) -> sparse.csr_array:
        """Count the training texts that have each label and each feature, as a labels × features matrix.

        A last row is for the texts that have no label.
        """
        counts = sparse.csr_array((self.labels.label_count + 1, len(self.features.keys)), dtype=np.float32)
        for rows in (range(self.held_out.start), range(self.held_out.stop, self.text_count)):
            start = rows.start
            for has_feature in self.features.batches(rows):
                stop = start + has_feature.shape[0]
                counts += with_no_label(self.labels.matrix(range(start, stop))).T.tocsr() @ has_feature
                start = stop
        return counts


class BlockSolution(NamedTuple):
    """The weights that were learned for one block of labels, with a column for each label."""

    weights: np.ndarray  # a row for each feature; its columns are padded to whole cache lines
    intercepts: np.ndarray
    epochs: int  # the number that were run


class SvmProblem:
    """A fold with its features' values under some hyperparameters, ready to be solved for any block of labels."""

    def __init__(self, fold: Fold, hyperparameters: Hyperparameters) -> None:
        features = fold.features
        if hyperparameters.use_log_count_ratio:
            squared_importance = fold.log_count_ratio**2
        else:
            squared_importance = 1 + np.log((features.texts.line_count + 1) / (features.document_frequencies + 1))
        # The first hyperparameters are the weights of the kinds of features.
        kind_weights = np.array(hyperparameters[: len(FeatureKind)])[kinds_of(features.keys)]

        self._fold = fold
        self._diagonals = 0.5 / (
            hyperparameters.cost * fold.labels.weights.astype(np.float64)
        )  # see the formula in svm.py
        self.squared_values = (kind_weights**2 * squared_importance).astype(np.float32)
        self.inverse_norms = np.empty(fold.text_count, np.float32)
        kernels.fill_inverse_norms(features.texts, read_only(self.squared_values), self.inverse_norms)

    def solve(self, block: slice, tolerance: float) -> BlockSolution:
        """Run epochs until the steps have shrunk to the share `tolerance` of the first epoch's."""
        features, rows = self._fold.features, self._fold.training_rows
        label_count = block.stop - block.start
        labels = self._fold.labels.of_texts.for_kernels()
        duals = np.zeros((self._fold.text_count, label_count), np.float32)
        weights = padded_zeros(len(self.squared_values), label_count)
        intercepts = np.zeros(label_count, np.float32)
        scratch = padded_zeros(2, label_count)

        random = np.random.default_rng(0)
        squared_steps = []  # their sum in each epoch
        for _ in range(constants.MAX_EPOCHS):
            order = np.concatenate([random.permutation(rows[window]) for window in slices(len(rows), _SHUFFLE_WINDOW)])
            squared_steps.append(
                run_epoch(
                    order,
                    features.texts,
                    self.inverse_norms,
                    self.squared_values,
                    labels,
                    block.start,
                    self._diagonals,
                    duals,
                    weights,
                    intercepts,
                    scratch,
                )
            )
            if squared_steps[-1] <= tolerance * squared_steps[0]:
                break
        return BlockSolution(weights, intercepts, len(squared_steps))

    def held_out_scores(self, block: slice) -> np.ndarray:
        """Solve roughly for a block of labels, and score the fold's held-out texts."""
        features, held_out = self._fold.features, self._fold.held_out
        solution = self.solve(block, constants.TRIAL_TOLERANCE)
        sums = np.vstack([has_feature @ solution.weights for has_feature in features.batches(held_out)])
        return sums[:, : block.stop - block.start] * self.inverse_norms[held_out, None] + solution.intercepts


def held_out_scores(folds: Sequence[Fold], hyperparameters: Hyperparameters) -> np.ndarray:
    """Score the held-out texts of one fold after the other, as a texts × labels matrix."""
    blocks = folds[0].labels.blocks()
    problems = (SvmProblem(fold, hyperparameters) for fold in folds)
    tasks = ((problem, block) for problem in problems for block in blocks)
    scores: Iterator[np.ndarray] = in_order(lambda task: task[0].held_out_scores(task[1]), tasks, None)
    return np.block([[next(scores) for _ in blocks] for _ in folds])


def fit(features: FeatureMatrix, labels: TextLabels, hyperparameters: Hyperparameters) -> tuple[FeatureWeights, int]:
    """Train on all the texts. Tiny weights are dropped, which keeps a classifier of thousands of labels small.

    Returns:
        The weights, and the most epochs that any block of labels took.
    """
    problem = SvmProblem(Fold(features, labels, features.texts.line_count), hyperparameters)
    score_per_unit_weight = float(np.mean(problem.inverse_norms * features.texts.lengths))  # of a typical text
    min_weight = constants.MIN_SCORE_EFFECT / max(score_per_unit_weight, 1)

    def solve(block: slice) -> tuple[sparse.csr_array, np.ndarray, int]:
        solution = problem.solve(block, constants.TOLERANCE)
        block_size = block.stop - block.start
        max_count = constants.MAX_WEIGHTS * block_size // labels.label_count
        weights = _largest_weights(solution.weights, block_size, min_weight, max_count)
        return weights, solution.intercepts, solution.epochs

    weight_blocks, intercepts, epochs = zip(*in_order(solve, labels.blocks(), None), strict=True)
    feature_weights = FeatureWeights.of(
        features.keys,
        features.document_frequencies,
        problem.squared_values,
        weights=sparse.hstack(weight_blocks, "csr"),
        bias=np.concatenate(intercepts),
    )
    return feature_weights, max(epochs)


def _largest_weights(padded: np.ndarray, label_count: int, min_weight: float, max_count: int) -> sparse.csr_array:
    """Keep at most `max_count` of the weights whose magnitude exceeds `min_weight`, without the padding columns."""
    positions = np.flatnonzero((padded > min_weight) | (padded < -min_weight))  # np.abs would copy the matrix
    values = padded.ravel()[positions]
    if len(values) > max_count:
        largest = np.sort(np.argpartition(-np.abs(values), max_count)[:max_count])
        positions, values = positions[largest], values[largest]
    rows, columns = divmod(positions, padded.shape[1])
    return sparse.csr_array((values, (rows, columns)), (len(padded), label_count))
