"""Defines the result of `multivec.pair`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from multivec.data.io.parallel_output import FoundPairs, Row


class SentenceLink(NamedTuple):
    """Up to four sentences and their translation, or one sentence that has no partner.

    Attributes:
        document: The name of the first side's file.
        first: The numbers of the sentences in the first document, from 1. With `lines=True` they are line numbers.
            The list is empty for a sentence that only the second document has.
        second: The same for the second document.
        score: The probability that exactly these sentences belong together, or that the sentence has no partner.
            It is 0 for the sentences of a link that fell below the threshold.
        first_text: The text of the first document's sentences.
        second_text: The text of the second document's sentences.
    """

    document: str
    first: list[int]
    second: list[int]
    score: float
    first_text: str
    second_text: str


class Paired(FoundPairs[SentenceLink]):
    """The result of `multivec.pair`: a list of `SentenceLink`, in the order of the first side.

    Every sentence is in exactly one link. `pairs()` and `save()` leave out the sentences that have no partner, except
    that JSON keeps them. `pandas.DataFrame(paired)` has a column for each field of a link.

    Attributes:
        langs: The languages of the two sides.
        files: The paths of each document and its translation. Those that were left out are not listed.

    Example:
        >>> english, german = ["I have 25 dogs. They sleep."], ["Ich habe 25 Hunde. Sie schlafen."]
        >>> paired = multivec.pair(english, german, langs=("en", "de"), progress=False)
        >>> paired
        <multivec.Paired, en to de: 2 pairs, 0 sentences without a partner>
        >>> paired[1].first_text, paired[1].second_text
        ('They sleep.', 'Sie schlafen.')
    """

    def __init__(
        self, links: Iterable[SentenceLink], langs: Sequence[str], files: Iterable[tuple[str, str]] = ()
    ) -> None:
        super().__init__(links, langs)
        self.files = list(files)

    def __repr__(self) -> str:
        pairs = sum(1 for link in self if link.first and link.second)
        unpaired = len(self) - pairs
        langs = " to ".join(self.langs)
        return f"<multivec.Paired, {langs}: {pairs:,} pairs, {unpaired:,} sentences without a partner>"

    def _rows(self) -> Iterator[Row]:
        return (
            Row(link.first_text, link.second_text, link.score, f"{link.document}:{link.first[0]}")
            for link in self
            if link.first and link.second
        )
