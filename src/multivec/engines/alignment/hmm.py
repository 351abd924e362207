"""From emission odds and a batch of pairs to the probabilities of their links."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from multivec.base.text.lines import Lines, ranges, runs
from multivec.data.vectors.translation_table import REACH, TAPS
from multivec.engines.alignment import kernels
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.kernels import LANES

_LONGEST = 512  # a longer pair is cut into pieces, so that time grows with its length and not the square
_CELLS = 1 << 21  # in one call of the kernels
_LEAST = 0.003
_FIRM, _NEARBY, _ENOUGH_NEARBY = 0.5, 15, 6  # a cut needs so many firm links within so many tokens

NO_ORDER = np.tile(np.array([0] * TAPS + [1], np.float32), (2, 1))
_NEAR = 0.24 * 0.45 ** np.abs(np.arange(-REACH, REACH + 1) - 1.0)  # falling away from the next word
_NEAR[REACH : REACH + 2] += 0.055
USUAL_ORDER = np.tile(np.append(_NEAR, 1 - _NEAR.sum()).astype(np.float32), (2, 1))


class Emissions(Protocol):
    """What the words of one batch say about their links."""

    jumps: np.ndarray
    nulls: tuple[np.ndarray, np.ndarray]  # float32, for each token of each side: the odds that it has no link
    rarities: tuple[np.ndarray, np.ndarray]  # for each token: 1 if nothing is known of it, falling to 0

    def lifts(self, pieces: np.ndarray) -> np.ndarray:
        """p(a, b) / p(a) p(b) in float32 for the pieces' cells, one piece after the other, row by row."""


class LexicalModel(Protocol):
    """What is known of the words of two languages."""

    def emissions(self, first: Batch, second: Batch) -> Emissions: ...


@dataclass(frozen=True, eq=False)
class Candidates:
    """The possible links of a batch."""

    places: np.ndarray  # (2, links): the token on each side, counted through the batch
    agreement: np.ndarray  # the product of the two directions' posteriors
    lifts: np.ndarray
    forward: np.ndarray  # the posterior that the first side's token chooses the second's

    def partners(self, side: int, tokens: int, least: float) -> np.ndarray:
        """For each token of a side, its likeliest partner among those agreed on above `least`, or -1."""
        chosen = np.flatnonzero(self.agreement > least)
        own, agreement = self.places[side, chosen], self.agreement[chosen]
        best = np.zeros(tokens, np.float32)
        np.maximum.at(best, own, agreement)
        wins = agreement == best[own]
        partners = np.full(tokens, -1)
        np.maximum.at(partners, own[wins], self.places[1 - side, chosen[wins]])
        return partners


def _pieces(first: Lines, second: Lines, longest: int) -> np.ndarray:
    m, n = first.lengths, second.lengths
    cuts = np.where(m * n > 0, -(-np.maximum(m, n) // longest), 0)
    line, rank = np.repeat(np.arange(len(cuts)), cuts), ranges(np.zeros_like(cuts), cuts)
    columns = []
    for side in (first, second):
        begin, end = (side.lengths[line] * edge // cuts[line] for edge in (rank, rank + 1))
        columns += [side.starts[line] + begin, end - begin]
    pieces = np.column_stack(columns).astype(np.int64)
    return pieces[pieces[:, 1] * pieces[:, 3] > 0]


def decode(
    emissions: Emissions, first: Lines, second: Lines, least: float = _LEAST, longest: int = _LONGEST
) -> Candidates:
    """The links whose posteriors in the two directions multiply to more than `least`."""
    return _decode_pieces(emissions, _pieces(first, second, longest), least)


def decode_drifting(emissions: Emissions, first: Lines, second: Lines) -> Candidates:
    """A long pair is cut where its links lead, not along its diagonal. That reads it about three times."""
    whole = np.column_stack([first.starts[:-1], first.lengths, second.starts[:-1], second.lengths]).astype(np.int64)
    is_long = whole[:, 1::2].max(axis=1) > _LONGEST
    cut = [piece for pair in whole[is_long] for piece in _followed(emissions, pair[::2], pair[1::2])]
    pieces = np.vstack([whole[~is_long], *cut])
    return _decode_pieces(emissions, pieces[pieces[:, 1] * pieces[:, 3] > 0], _LEAST)


def _followed(emissions: Emissions, starts: np.ndarray, left: np.ndarray) -> Iterator[np.ndarray]:
    """Each piece ends where links are densest in the far half of the next tokens; failing that, on the diagonal."""
    while left.max() > _LONGEST and left.min():
        window = np.column_stack([starts, left.clip(max=_LONGEST)]).reshape(1, 4)
        links = _decode_pieces(emissions, window, _FIRM).places.T - starts
        far = links[links.max(axis=1) >= _LONGEST // 2]
        nearby = (np.abs(far[:, None] - links).max(axis=2) <= _NEARBY).sum(axis=1)
        step = far[nearby.argmax()] if nearby.max(initial=0) >= _ENOUGH_NEARBY else left * (_LONGEST // 2) // left.max()
        yield np.column_stack([starts, step]).ravel()
        starts, left = starts + step, left - step
    yield np.column_stack([starts, left]).ravel()


def _decode_pieces(emissions: Emissions, pieces: np.ndarray, least: float) -> Candidates:
    """A piece is a row of its start and length on one side, then on the other."""
    side = int(pieces[:, 1::2].max(initial=0)) + LANES
    grids, work = np.empty((4, side * side), np.float32), np.empty((5, side + 2 * REACH), np.float32)
    jumps = np.stack([emissions.jumps, emissions.jumps[:, [*range(TAPS - 1, -1, -1), TAPS]]], axis=1).copy()
    all_places, all_values = [np.empty((2, 0), np.int64)], [np.empty((3, 0), np.float32)]
    for run in runs(pieces[:, 1] * pieces[:, 3], _CELLS):
        lifts = emissions.lifts(pieces[run])
        places, values = np.empty((2, len(lifts)), np.int64), np.empty((3, len(lifts)), np.float32)
        found = kernels.agree(
            pieces[run], lifts, *emissions.nulls, jumps, np.float32(least), grids, work, places, values
        )
        all_places.append(places[:, :found].copy())
        all_values.append(values[:, :found].copy())
    return Candidates(np.hstack(all_places), *np.hstack(all_values))


def count_jumps(partners: np.ndarray, lines: Lines) -> np.ndarray:
    """How far the links of successive linked tokens lie apart, laid out like a row of the jumps' weights."""
    linked = np.flatnonzero(partners >= 0)
    jumps = np.diff(partners[linked])[np.diff(lines.owners[linked]) == 0]
    return np.bincount(np.where(np.abs(jumps) <= REACH, jumps + REACH, TAPS), minlength=TAPS + 1)
