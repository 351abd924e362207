"""Passages that stand elsewhere in the translation, as the entries of a list in alphabetical order do."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from multivec.base.text.lines import ranges
from multivec.jobs.pair.anchors import band_for, shared_words
from multivec.jobs.pair.band import Steps
from multivec.jobs.pair.crf import Choice, support
from multivec.jobs.pair.first_pass import Task, rough

_SHORTEST = 3  # sentences
_OVERLAP = 4  # sentences beside a passage, which links may have taken only because they were in reach
_OUTWEIGHED = 2  # times the weight of the rare words that a sentence shares with its partner
_MOST_ROUNDS, _MARGIN = 12, 12
_DOUBT = 3.0  # log odds more than for two documents, which the user has put side by side

Span = tuple[int, int]


def with_moved(task: Task, path: Steps) -> Steps:
    """Passages that the path left out are paired as documents of their own, and so on with what they leave.

    The result is in the first side's order.
    """
    claims, tried = _Claims(task, path), set[tuple[Span, Span]]()
    if not all(map(len, claims.passages(None))):
        return path
    points = shared_words(task.first, task.second, task.odds.partners)
    # Once the order is known to differ, a link may also join two passages that only look alike, as tables do.
    for doubting in (None, points):
        for _ in range(_MOST_ROUNDS):
            if not all(map(len, passages := claims.passages(doubting))):
                break
            likeliest, doubt = list(_likeliest(points, passages, tried)), _DOUBT + np.log(max(map(len, passages)))
            tried.update(likeliest)
            if not sum(claims.add(_links(task, claims.widened(spans), doubt)) for spans in likeliest):
                break
        if not claims.have_moved:
            break
    return claims.steps()


class _Claims:
    """Which link has each sentence. Of two that want one, that wins whose own words and lengths speak more for it."""

    def __init__(self, task: Task, path: Steps) -> None:
        self._task, self._path, self._found = task, path, [path.where(path.are_links)]
        self._owners = [np.full(part.count, -1) for part in (task.first, task.second)]
        self._spans = _slices(first := self._found[0])
        self._support: list[float] = []
        for owners, starts, counts in zip(self._owners, first.starts, first.counts, strict=True):
            owners[ranges(starts, counts)] = np.repeat(np.arange(len(counts)), counts)

    def passages(self, points: sparse.coo_array | None) -> list[np.ndarray]:
        """For each side, the start and end of each that has no links, or whose `points` lie mostly outside them."""
        found = []
        for side, owners in enumerate(self._owners):
            is_open = is_doubted = owners < 0
            if points is not None:
                is_inside = self._owners[0][points.row] == self._owners[1][points.col]
                best = np.zeros((2, len(owners)))
                np.maximum.at(best, (is_inside.astype(int), points.coords[side]), points.data)
                is_doubted = is_doubted | (best[0] > _OUTWEIGHED * best[1])
                is_open = is_doubted | (best[1] == 0)
            spans = np.flatnonzero(np.diff(is_open, prepend=False, append=False)).reshape(-1, 2)
            doubted = np.diff(np.append(0, is_doubted.cumsum())[spans])[:, 0]
            found.append(spans[doubted >= _SHORTEST])
        return found

    def widened(self, spans: tuple[Span, Span]) -> np.ndarray:
        """Unless they follow the same link: the edges of passages that stand in their place are well judged."""
        before = {side[start - 1] if start else -1 for side, (start, _) in zip(self._owners, spans, strict=True)}
        reach = _OVERLAP * (len(before) > 1)
        return np.clip(np.add(spans, [-reach, reach]), 0, [[len(side)] for side in self._owners])

    @property
    def have_moved(self) -> bool:
        owners = [side[side >= 0] for side in self._owners]
        return not np.array_equal(*(side[np.diff(side, prepend=-1) != 0] for side in owners))

    def add(self, links: Steps) -> int:
        """How many of them won."""
        if not len(links.chances):
            return 0
        self._support = self._support or support(self._task, self._found[0]).tolist()
        self._found.append(links)
        won = 0
        for spans, own in zip(_slices(links), support(self._task, links).tolist(), strict=True):
            rivals = {*self._owners[0][spans[0]].tolist(), *self._owners[1][spans[1]].tolist()} - {-1}
            if all(self._support[rival] < own for rival in rivals):
                won += 1
                for rival in rivals:
                    self._give(self._spans[rival], -1)
                self._give(spans, len(self._spans))
            self._spans.append(spans)
            self._support.append(own)
        return won

    def _give(self, spans: tuple[slice, ...], owner: int) -> None:
        self._owners[0][spans[0]] = self._owners[1][spans[1]] = owner

    def steps(self) -> Steps:
        if len(self._found) == 1:
            return self._path
        links, path = Steps.joined(self._found), self._path
        parts = [links.where(np.unique(self._owners[0][self._owners[0] >= 0]))]
        for side, owners in enumerate(self._owners):
            alone, chances = np.flatnonzero(owners < 0), np.zeros(len(owners))
            gaps = path.where(path.counts[1 - side] == 0)
            chances[gaps.starts[side]] = gaps.chances
            # A gap stands on the other side where the link before it ends.
            before = owners[np.maximum.accumulate(np.arange(len(owners)) * (owners >= 0))[alone]]
            ends = np.append(links.starts[1 - side] + links.counts[1 - side], 0)[before]
            counts = np.outer([1 - side, side], np.ones(len(alone), int))
            parts.append(Steps(np.where(counts, alone, ends), counts, chances[alone]))
        steps = Steps.joined(parts)
        return steps.where(np.lexsort([steps.starts[1], steps.counts[0] > 0, steps.starts[0]]))


def _slices(links: Steps) -> list[tuple[slice, ...]]:
    edges = zip(links.starts.T.tolist(), (links.starts + links.counts).T.tolist(), strict=True)
    return [tuple(map(slice, starts, ends)) for starts, ends in edges]


def _likeliest(
    points: sparse.coo_array, passages: list[np.ndarray], tried: set[tuple[Span, Span]]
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


def _links(task: Task, spans: np.ndarray, doubt: float) -> Steps:
    first, second = task.first.cut(*spans[0]), task.second.cut(*spans[1])
    band = band_for(first, second, task.odds.partners, _MARGIN)
    found = rough(task := replace(task, first=first, second=second, band=band, earlier=Steps.none()))
    if found.evidence <= doubt:
        return Steps.none()
    path = Choice.of(task, found._replace(evidence=found.evidence - doubt)).best()
    return path._replace(starts=path.starts + spans[:, :1]).where(path.are_links)
