"""Draw the batches of pairs that the text-level objective trains on. A batch is one piece for a `Trainer`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from multivec.base.text.lines import Lines, ranges
from multivec.engines.corpus.encoded import Side
from multivec.engines.training.kernels.contrast import BATCH_SIZE
from multivec.engines.training.schedule import Piece
from multivec.engines.training.text_level import constants

# Spans come from at most this many random lines of a source, which is more than a run's steps can use.
_MAX_LINES = 1 << 20


@dataclass(frozen=True, eq=False)
class SpanSource:
    """The documents of one source. Each gives a random span, paired with the rest of the document."""

    side: Side
    begins: np.ndarray  # each document's first token
    ends: np.ndarray

    @classmethod
    def of(cls, side: Side, random: np.random.Generator) -> "SpanSource":
        """Cut each line into the fewest documents of equal length that are short enough."""
        line_count = side.lines.line_count
        lines = np.sort(random.choice(line_count, min(line_count, _MAX_LINES), replace=False))
        begins = side.lines.starts[lines]
        lengths = side.lines.starts[lines + 1] - begins
        counts = np.where(lengths < constants.MIN_DOCUMENT_TOKENS, 0, -(-lengths // constants.MAX_DOCUMENT_TOKENS))
        ranks = ranges(np.zeros_like(counts), counts)  # each document's place within its line
        begins, lengths, counts = (np.repeat(values, counts) for values in (begins, lengths, counts))
        return cls(side, begins + lengths * ranks // counts, begins + lengths * (ranks + 1) // counts)

    def __len__(self) -> int:
        return len(self.begins)

    def documents(self, numbers: np.ndarray) -> Lines:
        return self.side.lines.cut(self.begins[numbers], self.ends[numbers])

    def pairs(self, numbers: np.ndarray, random: np.random.Generator) -> tuple[Side, ...]:
        documents = self.documents(numbers)
        longest = np.minimum(documents.lengths // 2, constants.MAX_SPAN_TOKENS)
        span_lengths = random.integers(np.minimum(longest // 2, constants.MIN_SPAN_TOKENS), longest, endpoint=True)
        span_begins = documents.starts[:-1] + random.integers(documents.lengths - span_lengths, endpoint=True)
        in_span = ranges(span_begins, span_lengths)
        stays = np.ones(len(documents.tokens), bool)
        p_stays = np.maximum(1 - documents.lengths / constants.SHORT_DOCUMENT_TOKENS, constants.SPAN_KEPT)
        stays[in_span] = random.random(len(in_span)) < np.repeat(p_stays, span_lengths)
        spans = Lines.of_lengths(documents.tokens[in_span], span_lengths)
        return Side(self.side.lang, spans), Side(self.side.lang, documents.where(stays))


@dataclass(frozen=True, eq=False)
class PairSource:
    """Some lines of two sides that belong together: related texts, or translations."""

    sides: tuple[Side, ...]
    lines: np.ndarray

    @classmethod
    def of(cls, sides: tuple[Side, ...]) -> "PairSource":
        """Take the pairs that have no empty side."""
        return cls(sides, np.flatnonzero(np.minimum(*(side.lines.lengths for side in sides))))

    def __len__(self) -> int:
        return len(self.lines)

    def pairs(self, numbers: np.ndarray, _random: np.random.Generator) -> tuple[Side, ...]:
        """Return these pairs, with the start of a long text standing for all of it."""
        lines, sides = self.lines[numbers], []
        for side in self.sides:
            begins = side.lines.starts[lines]
            ends = np.minimum(side.lines.starts[lines + 1], begins + constants.MAX_PAIRED_TOKENS)
            sides.append(Side(side.lang, side.lines.cut(begins, ends)))
        return tuple(sides)


class Batches:
    """A `PieceStore` of random batches. Each batch comes from one source, and follows from the seed and its index."""

    def __init__(self, steps: int, spans: Sequence[SpanSource], pairs: Sequence[PairSource], seed: int) -> None:
        """`spans` and `pairs` must not both be empty. Sources of one kind share its steps by their sizes."""
        pair_share = constants.PAIR_SHARE if spans and pairs else float(bool(pairs))
        self._sources = [*spans, *pairs]
        shares = np.append(_size_shares(spans) * (1 - pair_share), _size_shares(pairs) * pair_share)
        self._source_numbers = np.random.default_rng(seed).choice(len(shares), steps, p=shares)
        self.seed = seed

    def __len__(self) -> int:
        return len(self._source_numbers)

    def __getitem__(self, index: int) -> Piece:
        source, random = self._sources[self._source_numbers[index]], np.random.default_rng([self.seed, index])
        numbers = random.choice(len(source), min(len(source), BATCH_SIZE), replace=False)
        return Piece(source.pairs(numbers, random), first_document=0)


def most_steps_with(pairs: Sequence[PairSource]) -> int:
    """Return the number of steps, on pairs and spans together, after which the pairs would be learned by heart."""
    batches_per_pass = max(sum(map(len, pairs)) / BATCH_SIZE, 1)
    return round(constants.MAX_PAIR_USES * batches_per_pass / constants.PAIR_SHARE)


def _size_shares(sources: Sequence[SpanSource | PairSource]) -> np.ndarray:
    sizes = np.array(list(map(len, sources)), float)
    return sizes / max(sizes.sum(), 1)
