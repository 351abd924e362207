"""The choice among candidate links: a conditional random field."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit

from multivec.jobs.pair import kernels
from multivec.jobs.pair.band import Steps
from multivec.jobs.pair.first_pass import Rough, Task
from multivec.jobs.pair.kernels import GAPS, LONGEST, SHAPES
from multivec.jobs.pair.tokenized import ENDINGS, Part

WEIGHTS = Path(__file__).with_name("weights.json")  # written by benchmarks/pairing.py --refit
_DECAY = 4.0  # the log odds that a word loses for standing at the other end from its partner
_NEARBY = 15  # sentences

Features = dict[str, np.ndarray]


class Choice(NamedTuple):
    task: Task
    candidates: Steps
    links: Features  # of each candidate
    layout: np.ndarray  # its log odds by paragraphs and times, which need no weight
    gaps: list[Features]  # of each side's sentences
    evidence: float  # the log odds that the documents translate each other at all

    @classmethod
    def of(cls, task: Task, found: Rough) -> "Choice":
        starts, counts, _ = found.candidates
        gaps = [_gap_features(task.first, task.habits.ratio), _gap_features(task.second, -task.habits.ratio)]
        layout = task.by_layout(starts, counts) + task.by_times(starts)
        return cls(task, found.candidates, _link_features(task, starts, counts), layout, gaps, found.evidence)

    @property
    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the candidates among the scores."""
        (first, second), cells = self.candidates.counts - 1, self.task.band.cells(*self.candidates.starts)
        return cells, GAPS + LONGEST * first + second

    def scores(self, weights: dict[str, float]) -> np.ndarray:
        def weighed(features: Features) -> np.ndarray:
            return np.sum([weights[name] * values for name, values in features.items()], axis=0)

        scores = np.full((self.task.band.size, len(SHAPES)), -np.inf, np.float32)
        scores[self.places] = weighed(self.links) + self.layout
        for side, features in enumerate(self.gaps):
            scores[:, side] = weighed(features)[self.task.band.cuts[side]]
        return scores

    def best(self) -> Steps:
        self.task.band.weigh(scores := self.scores(_weights()), _weights()["opening"])
        path = self.task.band.best(scores)
        return path._replace(chances=path.chances * np.where(path.are_links, expit(self.evidence), 1))


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())


def _link_features(task: Task, starts: np.ndarray, counts: np.ndarray) -> Features:
    parts, ends = (task.first, task.second), starts + counts
    words, at_ends, unsupported = _by_ordered_words(task, starts, counts).T
    ratio, freedom = task.habits.ratio, np.log((1.02 - task.habits.shapes[1, 1]) / 0.3)
    tokens = sum(part.lines.starts[ends[n]] - part.lines.starts[starts[n]] for n, part in enumerate(parts))
    totals = [np.vstack([np.zeros(len(ENDINGS)), part.ends.cumsum(axis=0)]) for part in parts]
    inner = np.sum([totals[n][ends[n] - 1] - totals[n][starts[n]] for n in (0, 1)], axis=0)
    unlike = np.abs(task.first.ends[ends[0] - 1] - task.second.ends[ends[1] - 1])
    return {
        "link": np.ones(len(words)),
        "more_sentences": counts.sum(axis=0) - 2,
        "more_on_both_sides": counts.min(axis=0) - 1,
        "shapes": task.habits.by_shapes(counts),
        "link_if_free": np.full(len(words), freedom),
        "more_sentences_if_free": freedom * (counts.sum(axis=0) - 2),
        "short_outer_sentences": _short_outer(task.first, starts[0], counts[0], ratio)
        + _short_outer(task.second, starts[1], counts[1], -ratio),
        "lengths": task.habits.by_lengths(*parts, starts, counts),
        "unlike_lengths": np.square(np.divide(*task.habits.deviations(*parts, starts, counts))).clip(max=30) / 4,
        "words": words / 5,
        "words_for_length": words / np.sqrt(tokens + 20),
        "words_at_ends": at_ends / 5,
        "unsupported_sentences": unsupported,
        **{f"inner_{name}": inner[:, n] for n, name in enumerate(ENDINGS)},
        **{f"unlike_{name}": unlike[:, n] for n, name in enumerate(ENDINGS)},
    }


def support(task: Task, links: Steps) -> np.ndarray:
    """The log odds of each link by itself, whatever stands around it."""
    by_lengths = task.habits.by_lengths(task.first, task.second, links.starts, links.counts)
    return (
        _by_ordered_words(task, links.starts, links.counts)[:, 0] / 2 + by_lengths + task.habits.by_shapes(links.counts)
    )


def _by_ordered_words(task: Task, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    found, parts = np.zeros((starts.shape[1], 3)), (task.first, task.second)
    for side, odds in enumerate(task.odds.by_own):
        own, given = parts[side], parts[1 - side]
        links = np.column_stack([starts[side], counts[side], starts[1 - side], counts[1 - side]]).astype(np.int64)
        work = np.full(len(given.side.words), -1), np.empty(LONGEST * given.lines.lengths.max(), np.int64)
        kernels.add_ordered_words(links, *given.lines, *own.lines, odds, _DECAY, *work, found)
    return found


def _short_outer(part: Part, starts: np.ndarray, counts: np.ndarray, ratio: float) -> np.ndarray:
    """Near 1 if the first or last of several sentences is a few characters, which any link could take in."""
    characters = np.minimum(part.lengths[starts], part.lengths[starts + counts - 1]) * np.exp(max(ratio, 0))
    return np.exp(-characters / 30) * (counts > 1)


def _gap_features(part: Part, ratio: float) -> Features:
    """A caption among sentences often has no partner, but the cells of a table do: what is unusual nearby counts."""

    def unusual(values: np.ndarray) -> np.ndarray:
        return values - uniform_filter1d(values, _NEARBY)

    lengths = part.log_lengths[:, 1]
    return {
        "gap": np.ones(part.count + 1),
        "gap_long": np.maximum(lengths + max(ratio, 0) - 3.5, 0),  # in the characters of the wordier language
        "gap_short": np.maximum(-unusual(lengths), 0),
        "gap_no_stop": np.maximum(unusual(part.ends[:, list(ENDINGS).index("no_stop")]), 0),
        "gap_letters": unusual(part.lettered),
    }
