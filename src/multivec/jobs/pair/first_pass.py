"""The probability of every link in a band, by its words in any order and by its form."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import grey_opening

from multivec.base.text.lines import slices
from multivec.jobs.pair import kernels
from multivec.jobs.pair.band import Band, Steps
from multivec.jobs.pair.kernels import GAPS, LONGEST, SHAPES
from multivec.jobs.pair.length_model import Habits, by_times
from multivec.jobs.pair.lexical_model import WordOdds
from multivec.jobs.pair.tokenized import Part

_WORDS = 0.5  # the two directions tell the same story
# For a sentence without a partner, and for a run of them. In unrelated text, gaps must beat chance links.
_GAP, _OPENING = -0.55, -4.5
# By the sentences of the shorter side: log odds that chance stays below.
_DOUBT = (1, 2, 4, 6, 10, 40, 1e9), (-1, 1, 2.7, 4, 8, 20, 1e8)
_CANDIDATE = 1e-6
_PASSAGE, _UNPAIRED = 8, 0.9  # so many sentences in a row, each so likely without a partner, get no candidates
_CELLS = 1 << 15  # at a time


@dataclass(frozen=True, eq=False)
class Task:
    """Two documents, and what is known so far."""

    first: Part
    second: Part
    band: Band
    odds: WordOdds
    habits: Habits
    earlier: Steps  # the sure links of the last pass

    def by_layout(self, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return self.habits.by_paragraphs(self.first, self.second, starts, counts)

    def by_times(self, starts: np.ndarray) -> np.ndarray:
        return by_times(self.first, self.second, starts, self.earlier)


class Rough(NamedTuple):
    links: Steps  # of the best path
    candidates: Steps  # all links that are not out of the question
    evidence: float  # the log odds that the documents translate each other, at least in part


def rough(task: Task) -> Rough:
    band, scores = task.band, _by_words(task)
    scores *= _WORDS
    scores += task.by_times(band.cuts)[:, None]
    for run in slices(band.size, _CELLS):
        starts = band.cuts[:, run].astype(np.intp)
        for shape, counts in enumerate(SHAPES[GAPS:], GAPS):
            by_lengths = task.habits.by_lengths(task.first, task.second, starts, counts)
            scores[run, shape] += by_lengths + task.by_layout(starts, counts) + task.habits.by_shapes(counts)
    scores[:, :GAPS] = _GAP
    total = band.weigh(scores, _OPENING)
    cells, shapes = np.nonzero(scores[:, GAPS:] > _CANDIDATE)
    candidates = Steps(band.cuts[:, cells].astype(np.int64), SHAPES[GAPS + shapes].T, scores[cells, GAPS + shapes])
    unpaired, path = band.unpaired(scores), band.best(scores)
    lost = [grey_opening(side, _PASSAGE)[starts] for side, starts in zip(unpaired, candidates.starts, strict=True)]
    in_passage = np.minimum(*lost) > _UNPAIRED
    scores[:, :GAPS], scores[:, GAPS:] = _GAP, -np.inf
    doubt = np.interp(min(task.first.count, task.second.count), *_DOUBT)
    return Rough(path.where(path.are_links), candidates.where(~in_passage), total - band.weigh(scores, 0.0) - doubt)


def _by_words(task: Task) -> np.ndarray:
    scores = np.zeros((task.band.size, len(SHAPES)), np.float32)
    shapes = GAPS + np.arange(LONGEST**2).reshape(LONGEST, LONGEST)
    views = (
        (*task.band.turned(), shapes.T.copy(), task.second, task.first),
        (task.band, np.arange(task.band.size), shapes, task.first, task.second),
    )
    for (band, cells, places, given, own), odds in zip(views, task.odds.by_given, strict=True):
        work = np.zeros(len(odds.base), np.float32), np.empty(own.count + 1)
        kernels.add_word_scores(band.rows, cells, places, *given.lines, *own.lines, odds, *work, scores)
    return scores
