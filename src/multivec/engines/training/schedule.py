"""Decide which worker trains on which piece of the corpus, when, and at what learning rate.

All of it follows from the seed, so a checkpoint needs to record only how far a run has come. As in word2vec, the
learning rate falls linearly over the run: it is the initial one times `decay = max(1 - rounds done / rounds, 1e-4)`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from multivec.base.text.lines import Lines
from multivec.engines.corpus.encoded import Corpus, Part, Side

# The learning rate never falls below this share of the initial one.
_MIN_DECAY = 1e-4
# A line with up to this many tokens is never cut between two pieces.
_MAX_WHOLE_LINE = 10_000


class Piece(NamedTuple):
    """Consecutive lines of one part of the corpus. It is complete enough to be sent to another machine."""

    sides: tuple[Side, ...]
    first_document: int  # the number of its first line, counted over the whole corpus

    @property
    def words(self) -> int:
        return sum(side.size for side in self.sides)


class PieceStore(Protocol):
    """Gives pieces by their index. `Pieces` cuts them from the corpus, and a cluster's host reads them from disk."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Piece: ...


class Assignment(NamedTuple):
    """One worker's task in one round."""

    piece: int  # an index into the `PieceStore`
    seed: tuple[int, ...]  # the run's seed, the epoch and the piece, which together seed the piece's random numbers
    first_decay: float  # the factor on the initial learning rate at the piece's start
    last_decay: float  # the same factor at the piece's end


# A round has one assignment for each worker.
Round = list[Assignment]


def merge_intervals(rounds: list[Round], mean_length: float) -> list[list[Round]]:
    """Group the rounds into the intervals between two merges of the workers' changes.

    Workers drift apart faster at a high learning rate, so the intervals grow from about 0.5 times `mean_length` at
    the start of a run to 5 times at its end.
    """
    intervals, done = [], 0
    while done < len(rounds):
        merge_frequency = 0.2 + 1.6 * rounds[done][0].first_decay  # Its mean over a run is 1.
        length = max(round(mean_length / merge_frequency), 1)
        intervals.append(rounds[done : done + length])
        done += length
    return intervals


@dataclass(frozen=True)
class Schedule:
    """The rounds of every epoch."""

    workers: int
    rounds: int  # in each epoch
    words: int  # in each epoch
    epochs: int
    seed: int

    def of_epoch(self, epoch: int) -> list[Round]:
        """Return an epoch's rounds. A worker has the same pieces in every epoch, but in a new random order."""
        pieces = np.arange(self.rounds * self.workers).reshape(self.rounds, self.workers)
        shuffled = np.random.default_rng([self.seed, epoch]).permuted(pieces, axis=0).tolist()
        rounds = []
        for done, round_pieces in enumerate(shuffled, start=epoch * self.rounds):
            decays = self._decay(done), self._decay(done + 1)
            rounds.append([Assignment(piece, (self.seed, epoch, piece), *decays) for piece in round_pieces])
        return rounds

    def _decay(self, rounds_done: int) -> float:
        return max(1 - rounds_done / (self.epochs * self.rounds), _MIN_DECAY)


def words_in_epoch(corpus: Corpus, repeats: Sequence[int]) -> int:
    return sum(part.size * times for part, times in zip(corpus.parts, repeats, strict=True))


class _PieceBounds(NamedTuple):
    """A piece's range of lines within its part, and its range of tokens on the part's longer side."""

    first_line: int
    end_line: int
    first_token: int
    end_token: int


class Pieces:
    """The corpus, cut into pieces of about `words` words. Their number is a multiple of `workers`."""

    def __init__(self, corpus: Corpus, words: int, workers: int, repeats: Sequence[int]) -> None:
        """The pieces of part i are listed `repeats[i]` times, so that an epoch reads the part that many times."""
        # An entry holds the piece's part, the number of that part's first document, and the piece's bounds.
        self._entries: list[tuple[Part, int, _PieceBounds]] = []
        first_document = 0
        for part, times in zip(corpus.parts, repeats, strict=True):
            count = workers * math.ceil(part.size / (words * workers))
            self._entries += [(part, first_document, bounds) for bounds in _cut(part, count)] * times
            first_document += part.line_count

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: int) -> Piece:
        part, first_document, bounds = self._entries[index]
        sides = []
        for side in part.sides:
            starts = np.asarray(side.lines.starts)[bounds.first_line : bounds.end_line + 1]
            if not part.is_parallel:  # The first and the last line may reach into other pieces.
                starts = np.minimum(np.maximum(starts, bounds.first_token), bounds.end_token)
            tokens = slice(starts[0], starts[-1])
            links = None if side.links is None else np.asarray(side.links)[tokens]
            sides.append(Side(side.lang, Lines(np.asarray(side.lines.tokens)[tokens], starts - starts[0]), links))
        return Piece(tuple(sides), first_document + bounds.first_line)


def _cut(part: Part, count: int) -> list[_PieceBounds]:
    """Cut a part into `count` pieces, between lines. Only a very long monolingual line is cut inside."""
    if not count:
        return []
    side = max(part.sides, key=lambda side: side.size)
    starts, tokens = np.asarray(side.lines.starts), side.size

    even_cuts = (np.arange(count) * (tokens / count)).astype(np.int64)
    first_lines = np.searchsorted(starts, even_cuts, "right") - 1
    line_lengths = starts[first_lines + 1] - starts[first_lines]
    max_whole_line = math.inf if part.is_parallel else max(tokens // count, _MAX_WHOLE_LINE)
    first_lines[0] = 0  # Empty lines at the very start belong to the first piece.
    first_tokens = np.where(line_lengths > max_whole_line, even_cuts, starts[first_lines])

    # A piece ends where the next one starts, so a line that is cut inside belongs to both.
    starts_inside_line = first_tokens > starts[first_lines]
    end_lines = np.append(np.where(starts_inside_line, first_lines + 1, first_lines)[1:], part.line_count)
    end_tokens = np.append(first_tokens[1:], tokens)
    return [_PieceBounds(*row) for row in np.column_stack([first_lines, end_lines, first_tokens, end_tokens]).tolist()]
