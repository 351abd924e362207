"""The first pass: give every bead in the band a probability, with features that are cheap to compute.

A link scores the mean of IBM Model 1's log odds in both directions, plus the scores of `length_model`. A gap scores a
constant. The forward-backward algorithm turns the scores into posterior probabilities. The pass yields the links to
learn from, the candidates for the CRF, and the evidence that the documents are translations at all.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import grey_opening

from multivec.base.text.lines import slices
from multivec.jobs.pair import constants, kernels
from multivec.jobs.pair.band import Band, Beads
from multivec.jobs.pair.kernels import GAP_SHAPES, SHAPES
from multivec.jobs.pair.length_model import LengthModel, time_scores
from multivec.jobs.pair.lexical_model import DocumentLexicon
from multivec.jobs.pair.tokenized import TokenizedDocument

_CELLS_PER_BLOCK = 1 << 15
# LINK_SHAPES[a - 1, b - 1] is the index in SHAPES of a link of a and b sentences.
LINK_SHAPES = np.arange(GAP_SHAPES, len(SHAPES)).reshape(constants.MAX_BEAD_SIZE, constants.MAX_BEAD_SIZE)


@dataclass(frozen=True, eq=False)
class AlignmentProblem:
    """Two documents to align, where to search, and the models of this round."""

    first: TokenizedDocument
    second: TokenizedDocument
    band: Band
    lexicon: DocumentLexicon
    length_model: LengthModel
    previous_links: Beads  # the sure links of the round before, which show the delay between subtitles

    @property
    def documents(self) -> tuple[TokenizedDocument, TokenizedDocument]:
        return self.first, self.second

    def length_scores(self, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return self.length_model.length_scores(self.first, self.second, starts, sizes)

    def paragraph_scores(self, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return self.length_model.paragraph_scores(self.first, self.second, starts, sizes)

    def time_scores(self, starts: np.ndarray) -> np.ndarray:
        return time_scores(self.first, self.second, starts, self.previous_links)


class FirstPass(NamedTuple):
    """What the first pass found."""

    links: Beads  # those of the best path
    candidates: Beads  # all links whose posterior probability is not negligible
    evidence: float  # the log odds that the documents translate each other, at least in part


def run_first_pass(problem: AlignmentProblem) -> FirstPass:
    band = problem.band
    # One array holds the scores and then the posteriors, since it is the largest of the job.
    posteriors = _bead_scores(problem)
    log_partition = band.forward_backward(posteriors, constants.GAP_OPENING_SCORE)
    candidates = _candidates(band, posteriors)
    links = band.decode(posteriors).without_gaps()
    return FirstPass(links, candidates, _evidence(problem, log_partition, scratch=posteriors))


def model1_scores(problem: AlignmentProblem) -> np.ndarray:
    """Sum IBM Model 1's log odds over both directions, for each cell and shape."""
    scores = np.zeros((problem.band.size, len(SHAPES)), np.float32)
    for side in (0, 1):
        scored, context = problem.documents[side], problem.documents[1 - side]
        if side == 0:  # the kernel needs a band whose rows are the context's sentences
            (band, cells), shapes = problem.band.transposed(), LINK_SHAPES.T.copy()
        else:
            band, cells, shapes = problem.band, np.arange(problem.band.size), LINK_SHAPES
        associations = problem.lexicon.by_context_word[side]
        # These are the kernel's `exp_pmi_sums` and `prefix_sums`.
        work = np.zeros(len(associations.baseline), np.float32), np.empty(scored.sentence_count + 1)
        kernels.add_model1_scores(band.rows, cells, shapes, *context.lines, *scored.lines, associations, *work, scores)
    return scores


def _bead_scores(problem: AlignmentProblem) -> np.ndarray:
    band = problem.band
    scores = model1_scores(problem)
    scores *= constants.WORD_SCORE_WEIGHT
    scores += problem.time_scores(band.cuts)[:, None]
    for block in slices(band.size, _CELLS_PER_BLOCK):
        starts = band.cuts[:, block].astype(np.intp)
        for shape, sizes in enumerate(SHAPES[GAP_SHAPES:], GAP_SHAPES):
            scores[block, shape] += (
                problem.length_scores(starts, sizes)
                + problem.paragraph_scores(starts, sizes)
                + problem.length_model.shape_scores(sizes)
            )
    scores[:, :GAP_SHAPES] = constants.GAP_SCORE
    return scores


def _candidates(band: Band, posteriors: np.ndarray) -> Beads:
    """List the links that are possible, except those between two passages that almost surely have no partner."""
    cells, shapes = np.nonzero(posteriors[:, GAP_SHAPES:] > constants.MIN_CANDIDATE_PROBABILITY)
    shapes += GAP_SHAPES
    candidates = Beads(band.cuts[:, cells].astype(np.int64), SHAPES[shapes].T, posteriors[cells, shapes])
    # After a morphological opening, a sentence's probability of being unpaired is high only within a whole passage of
    # sentences whose probabilities are high.
    first_is_unpaired, second_is_unpaired = (
        grey_opening(unpaired, constants.UNPAIRED_PASSAGE)[starts] > constants.UNPAIRED_PROBABILITY
        for unpaired, starts in zip(band.unpaired_probabilities(posteriors), candidates.starts, strict=True)
    )
    return candidates.select(~(first_is_unpaired & second_is_unpaired))


def _evidence(problem: AlignmentProblem, log_partition: float, scratch: np.ndarray) -> float:
    """Give the log odds that the documents translate each other. This overwrites `scratch`.

    They are the log partition function of all paths, less that of the paths with only gaps, less the value that
    unrelated documents reach by chance.
    """
    scratch[:, :GAP_SHAPES] = constants.GAP_SCORE
    scratch[:, GAP_SHAPES:] = -np.inf
    log_partition_of_gaps = problem.band.forward_backward(scratch, 0.0)
    sentences = min(problem.first.sentence_count, problem.second.sentence_count)
    by_chance = np.interp(sentences, list(constants.CHANCE_EVIDENCE), list(constants.CHANCE_EVIDENCE.values()))
    return log_partition - log_partition_of_gaps - by_chance
