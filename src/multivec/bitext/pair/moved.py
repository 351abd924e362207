"""Passages that stand elsewhere in the translation, as the entries of a list in alphabetical order do."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from multivec.bitext.pair.anchors import band_for, shared_words
from multivec.bitext.pair.band import Steps
from multivec.bitext.pair.fine import Choice
from multivec.bitext.pair.rough import Task, rough
from multivec.text.lines import ranges

_SHORTEST = 3  # sentences
_MOST_ROUNDS, _MARGIN = 12, 12
_DOUBT = 3.0  # log odds more than for two documents, which the user has put side by side

Span = tuple[int, int]


def with_moved(task: Task, path: Steps) -> Steps:
    """The path with their links in place of their gaps, in the first side's order."""
    linked = [np.zeros(part.count + 1, bool) for part in (task.first, task.second)]
    _mark(linked, path.where(path.are_links))
    if not (found := list(_moved(task, linked))):
        return path
    is_filled = ~path.are_links & np.where(path.counts[0], linked[0][path.starts[0]], linked[1][path.starts[1]])
    steps = Steps(*map(np.hstack, zip(path.where(~is_filled), *found, strict=True)))
    return steps.where(np.lexsort([steps.starts[1], steps.counts[0] > 0, steps.starts[0]]))


def _moved(task: Task, linked: list[np.ndarray]) -> Iterator[Steps]:
    """Passages that are not `linked` are paired as documents of their own, and so on with what they leave."""
    tried, points = set[tuple[Span, Span]](), None
    for _ in range(_MOST_ROUNDS):
        passages, is_stuck = [_unlinked(side[:-1]) for side in linked], True
        if not all(map(len, passages)):
            return
        points = shared_words(task.first, task.second, task.odds.partners).tocsr() if points is None else points
        for spans in list(_likeliest(points, passages, tried)):
            tried.add(spans)
            if len((links := _links(task, spans, _DOUBT + np.log(max(map(len, passages))))).chances):
                _mark(linked, links)
                is_stuck = False
                yield links
        if is_stuck:
            return


def _mark(linked: list[np.ndarray], links: Steps) -> None:
    for side, starts, counts in zip(linked, links.starts, links.counts, strict=True):
        side[ranges(starts, counts)] = True


def _unlinked(linked: np.ndarray) -> np.ndarray:
    """A row for each passage: its start and end."""
    spans = np.flatnonzero(np.diff(linked, prepend=True, append=True)).reshape(-1, 2)
    return spans[spans[:, 1] - spans[:, 0] >= _SHORTEST]


def _likeliest(
    points: sparse.csr_array, passages: list[np.ndarray], tried: set[tuple[Span, Span]]
) -> Iterator[tuple[Span, Span]]:
    """Each passage at most once, with the one that shares most rare words with it."""
    members = []
    for (starts, ends), count in zip((side.T for side in passages), points.shape, strict=True):
        sizes = ends - starts
        weights, edges = np.repeat(sizes**-0.5, sizes), np.append(0, sizes.cumsum())
        members.append(sparse.csr_array((weights, ranges(starts, sizes), edges), (len(sizes), count)))
    shared, taken = (members[0] @ points @ members[1].T).tocoo(), (set[int](), set[int]())
    for i, j in np.array(shared.coords).T[np.argsort(-shared.data, kind="stable")].tolist():
        spans = tuple(passages[0][i].tolist()), tuple(passages[1][j].tolist())
        if i not in taken[0] and j not in taken[1] and spans not in tried:
            taken[0].add(i)
            taken[1].add(j)
            yield spans


def _links(task: Task, spans: tuple[Span, Span], doubt: float) -> Steps:
    first, second = task.first.cut(*spans[0]), task.second.cut(*spans[1])
    band = band_for(first, second, task.odds.partners, _MARGIN)
    found = rough(task := replace(task, first=first, second=second, band=band, earlier=Steps.none()))
    if found.evidence <= doubt:
        return Steps.none()
    path = Choice.of(task, found._replace(evidence=found.evidence - doubt)).best()
    return path._replace(starts=path.starts + np.array(spans)[:, :1]).where(path.are_links)
