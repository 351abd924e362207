"""The words of one language, in row order."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from multivec.base.checks import is_integer
from multivec.data.vectors.storage import Rows
from multivec.data.vectors.stored import Arrays, Stored, pack_names

_MOST_DOUBT, _TRUSTED_COUNT = 0.3, 20
_RAREST_IN_A_FILE = 100  # about the count of the last word in published vector files
_TYPICAL = 3000


def underscored(phrase: str) -> str:
    """As exports write it, after word2phrase and gensim."""
    return phrase.replace(" ", "_")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Rows need not go by frequency, since a continued model's words keep theirs. Ask `frequent` for that order."""

    words: list[str]
    counts: np.ndarray | None = None  # int64 occurrences; vector files have none
    line_counts: np.ndarray | None = None  # int64 number of lines that hold the word
    lines: int = 0  # in the training text
    integers: bool = False  # whether the words were given as integers
    phrases: np.ndarray | None = None  # bool: whether an entry is a learned phrase, with a space between its words

    def __len__(self) -> int:
        return len(self.words)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.words, self.counts, self.line_counts, self.lines, self.integers, self.phrases)

    @cached_property
    def given(self) -> list[Any]:
        """The words as the user knows them."""
        return list(map(int, self.words)) if self.integers else self.words

    def spelt(self, query: Any) -> Any:
        """A user's word, or list of them, as `words` would hold it."""
        if self.integers and isinstance(query, list | tuple | np.ndarray):
            return list(map(self.spelt, query))
        return str(query) if self.integers and is_integer(query) else query

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def other_cases(self) -> dict[str, str]:
        """The words that have capitals, by their lower case. Of two, the commoner."""
        return {low: word for word in reversed(self.frequent_words(None)) if (low := word.lower()) != word}

    @cached_property
    def has_spaces(self) -> bool:
        joined = "".join(self.words)
        return joined.split(maxsplit=1) != [joined]

    @property
    def phrase_rows(self) -> np.ndarray:
        return np.flatnonzero([] if self.phrases is None else self.phrases).astype(np.int32)

    @cached_property
    def frequencies(self) -> np.ndarray:
        """The counts. A vector file lists its words by frequency, so Zipf's law stands in for them."""
        if self.counts is not None:
            return self.counts
        return _RAREST_IN_A_FILE * (len(self) + 10) / np.arange(10, len(self) + 10)

    @cached_property
    def trust(self) -> np.ndarray:
        """How much of a cosine with each word to believe. Of many rare words, some are near any word by chance."""
        return (1 - _MOST_DOUBT * np.maximum(1 - self.frequencies / _TRUSTED_COUNT, 0)).astype(np.float32)

    @cached_property
    def _order(self) -> np.ndarray | None:
        """The rows by falling count, unless that is their own order."""
        if self.counts is None or (self.counts[1:] <= self.counts[:-1]).all():
            return None
        return np.argsort(-self.counts, kind="stable")

    def frequent(self, size: int | None) -> Rows:
        """The rows of that many words, the most frequent first."""
        return slice(size) if self._order is None else self._order[:size]

    def ranks(self, rows: np.ndarray) -> np.ndarray:
        """Each row's place by frequency; -1 stays."""
        return rows if self._order is None else np.append(self._order.argsort(), -1)[rows]

    @cached_property
    def typical(self) -> frozenset[str]:
        """The words that show the language. The rare ones include many foreign words."""
        return frozenset(self.frequent_words(_TYPICAL))

    def frequent_words(self, size: int | None) -> list[str]:
        return self.take(self.frequent(size)).words

    def take(self, rows: Rows) -> "Vocabulary":
        words = self.words[rows] if isinstance(rows, slice) else [self.words[row] for row in rows.tolist()]
        arrays = self.counts, self.line_counts, self.phrases
        counts, line_counts, phrases = (None if array is None else array[rows] for array in arrays)
        return Vocabulary(words, counts, line_counts, self.lines, self.integers, phrases)

    def continued(self, new: "Vocabulary") -> "Vocabulary":
        """Of both texts, where `new` begins with these words. What either did not count stays unknown."""
        counts, line_counts = (
            None if before is None or now is None else now + np.pad(before, (0, len(new) - len(self)))
            for before, now in ((self.counts, new.counts), (self.line_counts, new.line_counts))
        )
        integers = self.integers and (new.integers or len(new) == len(self))
        return Vocabulary(new.words, counts, line_counts, self.lines + new.lines, integers, new.phrases)

    def arrays(self) -> Arrays:
        words, phrases = pack_names(self.given), None if self.phrases is None else self.phrases.view(np.uint8)
        return {"words": words, "counts": self.counts, "line_counts": self.line_counts, "phrases": phrases}

    @classmethod
    def restore(cls, stored: Stored, lines: int) -> "Vocabulary":
        words = stored.names("words")
        if len(kinds := set(map(type, words))) > 1:
            raise ValueError("a list of words holds something else")
        counts, line_counts = (stored.optional(name, np.int64, len(words)) for name in ("counts", "line_counts"))
        phrases = stored.take("phrases", np.uint8, len(words)) != 0 if "phrases" in stored else None
        return cls(list(map(str, words)) if int in kinds else words, counts, line_counts, lines, int in kinds, phrases)
