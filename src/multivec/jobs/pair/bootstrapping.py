"""Find links, learn from the sure ones, and find them again."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from multivec.base.system import progress
from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines
from multivec.engines.bitext.aligner import WordAligner
from multivec.jobs.pair.anchors import band_for
from multivec.jobs.pair.band import Band, Steps
from multivec.jobs.pair.crf import Choice
from multivec.jobs.pair.first_pass import Rough, Task, rough
from multivec.jobs.pair.length_model import Habits
from multivec.jobs.pair.lexical_model import WordOdds, known_lifts, learned_lifts
from multivec.jobs.pair.moved import with_moved
from multivec.jobs.pair.tokenized import Part, Side

_SURE = 0.5
_SETTLED, _MOST_PASSES = 0.95, 6  # the share of the sure links that the pass before had too
_SPARE_CELLS, _LEAST_MARGIN, _MOST_MARGIN = 300_000, 8, 60  # a short text can afford to trust its anchors less


def choices(sides: Sequence[Side], pairing: WordAligner | None) -> Iterator[Choice | None]:
    """For each two documents, or None if they do not translate each other."""
    documents = list(zip(sides[0].parts, sides[1].parts, strict=True))
    margin = int(np.clip(_SPARE_CELLS / len(sides[0].lengths), _LEAST_MARGIN, _MOST_MARGIN))
    lifts = known = known_lifts(sides, pairing)
    guesses = Habits.guesses(sides)
    sure = ordered = [Steps.none()] * len(documents)  # the first has the links of moved passages too
    for number in count(1):
        odds = WordOdds.of(lifts, sides)
        bands = [band_for(*parts, odds.partners, margin) for parts in documents]
        tasks, found = max(
            (_search(documents, bands, odds, habits, ordered, number) for habits in guesses),
            key=lambda result: sum(one.evidence for one in result[1]),
        )
        before, ordered = sure, [_sure(one.links) for one in found]
        sure = [_sure(with_moved(task, one.links)) for task, one in zip(tasks, found, strict=True)]
        links = [(a, b, steps) for (a, b), steps in zip(documents, sure, strict=True) if len(steps.chances)]
        if not links or number == _MOST_PASSES or _share_kept(before, sure) >= _SETTLED:
            break
        guesses = [tasks[0].habits.adapted(links)]
        texts = [Lines.joined(_texts((a, b)[side], steps, side) for a, b, steps in links) for side in (0, 1)]
        lifts = known + learned_lifts(sides, texts)
    return (Choice.of(task, one) if one.evidence > 0 else None for task, one in zip(tasks, found, strict=True))


def _sure(links: Steps) -> Steps:
    return links.where(links.chances > _SURE)


def _search(
    documents: Sequence[tuple[Part, Part]],
    bands: list[Band],
    odds: WordOdds,
    habits: Habits,
    sure: list[Steps],
    number: int,
) -> tuple[list[Task], list[Rough]]:
    tasks = [Task(*parts, band, odds, habits, steps) for parts, band, steps in zip(documents, bands, sure, strict=True)]
    found = []
    with progress.task(f"WordAligner, pass {number}", sum(task.first.count for task in tasks), "sentences") as shown:
        for task, one in zip(tasks, in_order(rough, tasks, None), strict=True):
            found.append(one)
            shown.advance(task.first.count)
    return tasks, found


def _texts(part: Part, links: Steps, side: int) -> Lines:
    starts = links.starts[side]
    return part.lines.cut(part.lines.starts[starts], part.lines.starts[starts + links.counts[side]])


def _share_kept(before: Sequence[Steps], now: Sequence[Steps]) -> float:
    old, new = (
        {(number, *link) for number, steps in enumerate(found) for link in np.vstack(steps[:2]).T.tolist()}
        for found in (before, now)
    )
    return len(old & new) / len(new)
