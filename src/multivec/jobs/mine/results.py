"""Defines the result of `Model.mine`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from multivec.data.io.parallel_output import FoundPairs, Row


class Match(NamedTuple):
    """Two lines that translate each other.

    Attributes:
        score: The ratio margin: the lines' cosine, divided by the mean cosine of both to their nearest neighbours.
            At 1, the pair is no closer than those neighbours.
        first_line: The line's number in the first text, from 1. A repeated line has that of its first occurrence.
        second_line: The same for the second text.
        first_text: The line of the first text.
        second_text: The line of the second text.
    """

    score: float
    first_line: int
    second_line: int
    first_text: str
    second_text: str


class Mined(FoundPairs[Match]):
    """The result of `Model.mine`: a list of `Match`, the highest score first.

    No line is in two matches. `pandas.DataFrame(mined)` has a column for each field of a match.

    Attributes:
        langs: The languages of the two texts.

    Example:
        >>> from multivec import sample
        >>> corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
        >>> model = multivec.train(corpus, seed=1, threads=1, progress=False)
        >>> english, german = ["The dog sleeps.", "I drink water."], ["Ich trinke Wasser.", "Der Hund schläft."]
        >>> mined = model.mine(english, german, "en", "de")
        >>> sorted((match.first_line, match.second_line) for match in mined)
        [(1, 2), (2, 1)]
    """

    def __repr__(self) -> str:
        scores = f", scores from {self[0].score:.2f} to {self[-1].score:.2f}" if self else ""
        return f"<multivec.Mined, {' to '.join(self.langs)}: {len(self):,} pairs{scores}>"

    def _rows(self) -> Iterator[Row]:
        return (
            Row(match.first_text, match.second_text, match.score, f"{match.first_line}:{match.second_line}")
            for match in self
        )

    def _table(self, format: str) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
        return Match._fields, (match._replace(score=round(match.score, 4)) for match in self)
