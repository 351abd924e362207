"""Which worker trains on which piece of the corpus, when, and at what rate. It all follows from the seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from multivec.base.text.lines import Lines
from multivec.engines.corpus.encoded import Corpus, Part, Side


class Piece(NamedTuple):
    """Some lines of the corpus, complete enough to be sent to another machine."""

    sides: tuple[Side, ...]
    first_document: int

    @property
    def words(self) -> int:
        return sum(side.size for side in self.sides)


class PieceStore(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Piece: ...


class Turn(NamedTuple):
    """One worker's work in one round."""

    piece: int
    seed: tuple[int, ...]
    first_share: float  # of the starting rate
    last_share: float


Round = list[Turn]  # one for each worker


def stretches(rounds: list[Round], length: float) -> list[list[Round]]:
    """The rounds from one merge to the next: `length` on average, and fewer while the rate is high."""
    found, done = [], 0
    while done < len(rounds):
        found.append(rounds[done : done + max(round(length / (0.2 + 1.6 * rounds[done][0].first_share)), 1)])
        done += len(found[-1])
    return found


@dataclass(frozen=True)
class Schedule:
    workers: int
    rounds: int  # in an epoch
    words: int  # in an epoch
    epochs: int
    seed: int

    def of_epoch(self, epoch: int) -> list[Round]:
        """A worker keeps its pieces, and meets them in a new order each epoch."""
        pieces = np.arange(self.rounds * self.workers).reshape(self.rounds, self.workers)
        order = np.random.default_rng([self.seed, epoch]).permuted(pieces, axis=0).tolist()
        return [
            [Turn(piece, (self.seed, epoch, piece), self._share(done), self._share(done + 1)) for piece in row]
            for done, row in enumerate(order, epoch * self.rounds)
        ]

    def _share(self, done: int) -> float:
        return max(1 - done / (self.epochs * self.rounds), 1e-4)


def words_in_epoch(corpus: Corpus, repeats: Sequence[int]) -> int:
    return sum(part.size * times for part, times in zip(corpus.parts, repeats, strict=True))


class Pieces:
    """The corpus, cut into pieces of about `words` words. Their number is a multiple of `workers`."""

    def __init__(self, corpus: Corpus, words: int, workers: int, repeats: Sequence[int]) -> None:
        """Each part stands in an epoch as often as `repeats` says."""
        self._cuts: list[tuple[Part, int, int, int, int, int]] = []
        first_document = 0
        for part, times in zip(corpus.parts, repeats, strict=True):
            count = workers * -(-part.size // (words * workers))
            self._cuts += [(part, first_document, *cut) for cut in _cut(part, count)] * times
            first_document += part.line_count

    def __len__(self) -> int:
        return len(self._cuts)

    def __getitem__(self, index: int) -> Piece:
        part, first_document, first_line, last_line, low, high = self._cuts[index]
        sides = []
        for side in part.sides:
            starts = np.asarray(side.lines.starts)[first_line : last_line + 1]
            if len(part.sides) == 1:
                starts = np.minimum(np.maximum(starts, low), high)
            tokens = slice(starts[0], starts[-1])
            links = None if side.links is None else np.asarray(side.links)[tokens]
            sides.append(Side(side.lang, Lines(np.asarray(side.lines.tokens)[tokens], starts - starts[0]), links))
        return Piece(tuple(sides), first_document + first_line)


def _cut(part: Part, count: int) -> list[tuple[int, int, int, int]]:
    """Line and token ranges. Cuts fall between lines, but also inside a text's line that is longer than a piece."""
    side = max(part.sides, key=lambda side: side.size)
    if not count:
        return []
    starts, total = np.asarray(side.lines.starts), side.size
    cuts = (np.arange(count) * (total / count)).astype(np.int64)
    lines = np.searchsorted(starts, cuts, "right") - 1
    inside = (starts[lines + 1] - starts[lines] > max(total // count, 10_000)) & (len(part.sides) == 1)
    lines[0] = 0
    cuts = np.where(inside, cuts, starts[lines])
    last_lines = np.append((lines + (cuts > starts[lines]))[1:], part.line_count)
    return list(zip(lines.tolist(), last_lines.tolist(), cuts.tolist(), [*cuts[1:].tolist(), total], strict=True))
