"""Choose among the first pass's candidates with a conditional random field (Lafferty et al., 2001).

    p(path) is proportional to exp(sum over its beads of weights . features(bead) + opening * its runs of gaps)

With few candidates left, the features can afford word order and punctuation. The weights in weights.json were fitted
once, for all languages, and are keyed by the features' names.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit

from multivec.jobs.pair import constants, kernels
from multivec.jobs.pair.band import Beads
from multivec.jobs.pair.first_pass import LINK_SHAPES, AlignmentProblem, FirstPass
from multivec.jobs.pair.kernels import SHAPES
from multivec.jobs.pair.tokenized import ENDINGS, TokenizedDocument

WEIGHTS = Path(__file__).with_name("weights.json")  # written by benchmarks/pairing.py --refit

Features = dict[str, np.ndarray]


class Lattice(NamedTuple):
    """The beads among which the CRF chooses for two documents, with their features."""

    problem: AlignmentProblem
    candidates: Beads  # the links that the first pass left possible
    link_features: Features  # a value for each candidate
    fixed_scores: np.ndarray  # each candidate's score by paragraph breaks and subtitle times; no weight scales it
    gap_features: list[Features]  # for each side, a value for each sentence
    evidence: float  # the log odds that the documents translate each other at all

    @classmethod
    def build(cls, problem: AlignmentProblem, first_pass: FirstPass) -> "Lattice":
        candidates, log_ratio = first_pass.candidates, problem.length_model.log_ratio
        starts, sizes = candidates.starts, candidates.sizes
        fixed_scores = problem.paragraph_scores(starts, sizes) + problem.time_scores(starts)
        gap_features = [_gap_features(problem.first, log_ratio), _gap_features(problem.second, -log_ratio)]
        link_features = _link_features(problem, candidates)
        return cls(problem, candidates, link_features, fixed_scores, gap_features, first_pass.evidence)

    @property
    def candidate_indices(self) -> tuple[np.ndarray, np.ndarray]:
        """The cell and the shape of each candidate, as an index into the scores."""
        first_sizes, second_sizes = self.candidates.sizes
        return self.problem.band.cells(*self.candidates.starts), LINK_SHAPES[first_sizes - 1, second_sizes - 1]

    def scores(self, weights: dict[str, float]) -> np.ndarray:
        """Score each cell and shape. A link that is no candidate is impossible."""

        def weighted_sum(features: Features) -> np.ndarray:
            return np.sum([weights[name] * values for name, values in features.items()], axis=0)

        band = self.problem.band
        scores = np.full((band.size, len(SHAPES)), -np.inf, np.float32)
        scores[self.candidate_indices] = weighted_sum(self.link_features) + self.fixed_scores
        for side, features in enumerate(self.gap_features):
            scores[:, side] = weighted_sum(features)[band.cuts[side]]
        return scores

    def decode(self) -> Beads:
        """Find the best path. A link's probability includes that of the documents being translations."""
        weights, band = _weights(), self.problem.band
        posteriors = self.scores(weights)
        band.forward_backward(posteriors, weights["opening"])
        path = band.decode(posteriors)
        return path._replace(probabilities=path.probabilities * np.where(path.is_link, expit(self.evidence), 1))


def standalone_scores(problem: AlignmentProblem, links: Beads) -> np.ndarray:
    """Compute the log odds of each link by its words, lengths and shape, whatever stands around it."""
    word_log_odds, _, _ = model2_scores(problem, links.starts, links.sizes).T
    by_words = constants.WORD_SCORE_WEIGHT * word_log_odds
    return by_words + problem.length_scores(links.starts, links.sizes) + problem.length_model.shape_scores(links.sizes)


def model2_scores(problem: AlignmentProblem, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Sum the three values of `kernels.add_model2_scores` over both directions, in a row for each link."""
    scores = np.zeros((starts.shape[1], 3))
    for side, associations in enumerate(problem.lexicon.by_scored_word):
        scored, context = problem.documents[side], problem.documents[1 - side]
        links = np.column_stack([starts[side], sizes[side], starts[1 - side], sizes[1 - side]]).astype(np.int64)
        longest_context = constants.MAX_BEAD_SIZE * context.lines.lengths.max()
        # These are the kernel's `last_position` and `previous_position`.
        work = np.full(len(context.collection.words), -1), np.empty(longest_context, np.int64)
        kernels.add_model2_scores(links, *context.lines, *scored.lines, associations, *work, scores)
    return scores


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())


def _link_features(problem: AlignmentProblem, links: Beads) -> Features:
    """Compute each link's features. Their constant divisors give them similar scales, for the fit's regularisation."""
    return (
        _shape_features(problem, links)
        | _length_features(problem, links)
        | _word_features(problem, links)
        | _punctuation_features(problem, links)
    )


def _shape_features(problem: AlignmentProblem, links: Beads) -> Features:
    extra_sentences = links.sizes.sum(axis=0) - 2
    # A free translation has few 1-1 links. `freedom` is 0 if about 70% of the links are 1-1, and higher if fewer are.
    freedom = np.log((1.02 - problem.length_model.shapes[1, 1]) / 0.3)
    return {
        "link": np.ones(links.bead_count),
        "more_sentences": extra_sentences,
        "more_on_both_sides": links.sizes.min(axis=0) - 1,
        "shapes": problem.length_model.shape_scores(links.sizes),
        "link_if_free": np.full(links.bead_count, freedom),
        "more_sentences_if_free": freedom * extra_sentences,
    }


def _length_features(problem: AlignmentProblem, links: Beads) -> Features:
    starts, sizes, log_ratio = links.starts, links.sizes, problem.length_model.log_ratio
    first_short = _has_short_outer_sentence(problem.first, starts[0], sizes[0], log_ratio)
    second_short = _has_short_outer_sentence(problem.second, starts[1], sizes[1], -log_ratio)
    residuals, widths = problem.length_model.residuals(problem.first, problem.second, starts, sizes)
    return {
        "short_outer_sentences": first_short + second_short,
        "lengths": problem.length_scores(starts, sizes),
        "unlike_lengths": np.square(residuals / widths).clip(max=30) / 4,
    }


def _word_features(problem: AlignmentProblem, links: Beads) -> Features:
    log_odds, log_odds_at_ends, unsupported_sentences = model2_scores(problem, links.starts, links.sizes).T
    tokens = sum(
        document.lines.starts[ends] - document.lines.starts[starts]
        for document, starts, ends in zip(problem.documents, links.starts, links.ends, strict=True)
    )
    return {
        "words": log_odds / 5,
        "words_for_length": log_odds / np.sqrt(tokens + 20),
        "words_at_ends": log_odds_at_ends / 5,
        "unsupported_sentences": unsupported_sentences,
    }


def _punctuation_features(problem: AlignmentProblem, links: Beads) -> Features:
    """Describe how a link's sentences end, with two features for each kind of ending in `ENDINGS`.

    "inner" counts the sentences with that ending, apart from each side's last. "unlike" marks a link in which only one
    side's last sentence has it.
    """
    last_sentences = links.ends - 1
    inner = np.zeros((links.bead_count, len(ENDINGS)))
    for document, first, last in zip(problem.documents, links.starts, last_sentences, strict=True):
        endings_before = np.vstack([np.zeros(len(ENDINGS)), document.endings.cumsum(axis=0)])
        inner += endings_before[last] - endings_before[first]
    unlike = np.abs(problem.first.endings[last_sentences[0]] - problem.second.endings[last_sentences[1]])
    return {
        **{f"inner_{name}": inner[:, column] for column, name in enumerate(ENDINGS)},
        **{f"unlike_{name}": unlike[:, column] for column, name in enumerate(ENDINGS)},
    }


def _has_short_outer_sentence(
    document: TokenizedDocument, starts: np.ndarray, sizes: np.ndarray, log_ratio: float
) -> np.ndarray:
    """Give a value from 0 to 1 that is high if a link's side has several sentences, and its first or last is short.

    Such a sentence hardly changes the link's length, so any neighbouring link could absorb it.
    """
    shorter = np.minimum(document.lengths[starts], document.lengths[starts + sizes - 1])
    characters = shorter * np.exp(max(log_ratio, 0))  # those of the wordier language
    return np.where(sizes > 1, np.exp(-characters / 30), 0)


def _gap_features(document: TokenizedDocument, log_ratio: float) -> Features:
    """Describe how each sentence differs from those around it.

    A caption among sentences often has no partner, whereas the cells of a table, which look the same, do have one.
    `log_ratio` is the usual log of the other side's characters over this side's.
    """

    def above_local_mean(values: np.ndarray) -> np.ndarray:
        return values - uniform_filter1d(values, constants.GAP_CONTEXT)

    log_lengths = document.log_lengths[:, 1]  # of single sentences
    lacks_stop = document.endings[:, list(ENDINGS).index("no_stop")]
    return {
        "gap": np.ones(document.sentence_count + 1),
        "gap_long": np.maximum(log_lengths + max(log_ratio, 0) - 3.5, 0),  # beyond 33 characters of the wordier side
        "gap_short": np.maximum(-above_local_mean(log_lengths), 0),
        "gap_no_stop": np.maximum(above_local_mean(lacks_stop), 0),
        "gap_letters": above_local_mean(document.letter_shares),
    }
