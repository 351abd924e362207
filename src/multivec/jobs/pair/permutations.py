"""Recognise a short translation by a permutation test: do its links fit better than their sides would in another order?

The first pass allows for a translation that covers only a part of the documents, and so needs more evidence than twenty
plain sentences give. If nearly all sentences are linked, the aligner had little choice, and a simpler test is valid.

Let S[i, j] be the score of the first side of link i with the second side of link j, less the means of its row and its
column. Over all permutations of k links, the sum of their scores is nearly normal (Hoeffding, 1951), with

    z = trace(S) / sqrt(sum(S ** 2) / (k - 1))
"""

import numpy as np

from multivec.jobs.pair import constants
from multivec.jobs.pair.band import Beads
from multivec.jobs.pair.crf import standalone_scores
from multivec.jobs.pair.first_pass import AlignmentProblem


def is_short(problem: AlignmentProblem) -> bool:
    return problem.first.sentence_count <= constants.MAX_TESTED_SENTENCES


def permutation_evidence(problem: AlignmentProblem, links: Beads) -> float:
    """Give the log odds that the documents translate each other, or minus infinity if the test does not apply.

    The `problem` must have learned nothing from the links, or they would be evidence for themselves.
    """
    sentence_count = problem.first.sentence_count + problem.second.sentence_count
    linked_share = (links.sizes * links.probabilities).sum() / sentence_count
    if links.bead_count < 2 or linked_share < constants.MIN_LINKED_SHARE:
        return -np.inf
    z = max(z_score(_crossed_scores(problem, links)), 0)
    return (z**2 - constants.CHANCE_Z_SCORE**2) / 2  # the log of a ratio of two normal densities


def z_score(scores: np.ndarray) -> float:
    """Tell by how many standard deviations a square matrix's trace exceeds its mean over all orders of the columns."""
    centred = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    variance = np.square(centred).sum() / (len(scores) - 1)
    return float(np.trace(centred) / np.sqrt(variance + 1e-6))


def _crossed_scores(problem: AlignmentProblem, links: Beads) -> np.ndarray:
    """Score the first side of each link with the second side of each link."""
    count = links.bead_count
    indices = np.indices((count, count)).reshape(2, -1)
    starts, sizes = (np.take_along_axis(values, indices, axis=1) for values in (links.starts, links.sizes))
    return standalone_scores(problem, Beads(starts, sizes, np.ones(count**2))).reshape(count, count)
