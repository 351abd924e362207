"""The words of one language, in the order of their rows, with their counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from multivec.base.checks import is_integer
from multivec.data.vectors.storage import Rows
from multivec.data.vectors.stored import Arrays, Stored, pack_names

_MOST_DISCOUNT = 0.3  # The cosine with a very rare word is lowered by up to this share.
_UNDISCOUNTED_COUNT = 20  # From this count on, a word's cosines are not lowered.
_LAST_COUNT_IN_A_FILE = 100  # The last word of a published vector file has about this count.
_ZIPF_OFFSET = 10  # A word's count is taken to be inversely proportional to its rank plus this.
_TYPICAL_WORDS = 3000  # A language is recognised by this many of its most frequent words.


def underscored(phrase: str) -> str:
    """Spell a phrase as word2phrase and gensim do."""
    return phrase.replace(" ", "_")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A language's words and their counts.

    The rows need not be in order of frequency, since words keep their rows when a model is trained further. Use
    `frequent` for that order.
    """

    words: list[str]
    counts: np.ndarray | None = None  # int64: each word's occurrences. Most vector files have none.
    document_frequency: np.ndarray | None = None  # int64: the number of training lines that contain each word
    lines: int = 0  # the number of training lines
    integers: bool = False  # whether the user gave the words as integers
    phrases: np.ndarray | None = None  # bool: whether each entry is a learned phrase, with spaces between its words

    def __len__(self) -> int:
        return len(self.words)

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached properties out of a pickle."""
        return Vocabulary, (self.words, self.counts, self.document_frequency, self.lines, self.integers, self.phrases)

    @cached_property
    def user_words(self) -> list[Any]:
        """The words as the user gave them, which may be as integers."""
        return list(map(int, self.words)) if self.integers else self.words

    def as_stored(self, query: Any) -> Any:
        """Turn a user's integer word, or a list of them, into the strings that `words` holds."""
        if self.integers and isinstance(query, list | tuple | np.ndarray):
            return list(map(self.as_stored, query))
        return str(query) if self.integers and is_integer(query) else query

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def capitalised(self) -> dict[str, str]:
        """The words that have capitals, by their lower case. Where two share it, the more frequent one is kept."""
        return {lower: word for word in reversed(self.frequent_words(None)) if (lower := word.lower()) != word}

    @cached_property
    def has_spaces(self) -> bool:
        """Whether any word contains white space."""
        all_words = "".join(self.words)
        return all_words.split(maxsplit=1) != [all_words]

    @property
    def phrase_rows(self) -> np.ndarray:
        return np.flatnonzero([] if self.phrases is None else self.phrases).astype(np.int32)

    @cached_property
    def frequencies(self) -> np.ndarray:
        """The counts. If there are none, Zipf's law estimates them, since vector files list words by frequency."""
        if self.counts is not None:
            return self.counts
        ranks = np.arange(len(self)) + _ZIPF_OFFSET
        return _LAST_COUNT_IN_A_FILE * (len(self) + _ZIPF_OFFSET) / ranks

    @cached_property
    def rare_word_factors(self) -> np.ndarray:
        """A factor that lowers the cosine with each rare word, because some of those are near any query by chance."""
        rarity = np.maximum(1 - self.frequencies / _UNDISCOUNTED_COUNT, 0)
        return (1 - _MOST_DISCOUNT * rarity).astype(np.float32)

    @cached_property
    def _frequency_order(self) -> np.ndarray | None:
        """The rows by falling count, or None if they are in that order already."""
        if self.counts is None or (self.counts[1:] <= self.counts[:-1]).all():
            return None
        return np.argsort(-self.counts, kind="stable")

    def frequent(self, size: int | None) -> Rows:
        """Return the rows of the `size` most frequent words, in that order. None means all words."""
        return slice(size) if self._frequency_order is None else self._frequency_order[:size]

    def frequent_words(self, size: int | None) -> list[str]:
        return self.take(self.frequent(size)).words

    def ranks(self, rows: np.ndarray) -> np.ndarray:
        """Return each row's rank by frequency, counted from 0. Row -1 gets the rank -1."""
        return rows if self._frequency_order is None else np.append(self._frequency_order.argsort(), -1)[rows]

    @cached_property
    def typical(self) -> frozenset[str]:
        """The frequent words, by which the language is recognised. The rare ones include many foreign words."""
        return frozenset(self.frequent_words(_TYPICAL_WORDS))

    def take(self, rows: Rows) -> "Vocabulary":
        words = self.words[rows] if isinstance(rows, slice) else [self.words[row] for row in rows.tolist()]
        arrays = self.counts, self.document_frequency, self.phrases
        counts, document_frequency, phrases = (None if array is None else array[rows] for array in arrays)
        return Vocabulary(words, counts, document_frequency, self.lines, self.integers, phrases)

    def continued(self, new: "Vocabulary") -> "Vocabulary":
        """Add the counts of further text. The words of `new` must begin with these words."""
        counts = _add_counts(self.counts, new.counts)
        document_frequency = _add_counts(self.document_frequency, new.document_frequency)
        integers = self.integers and (new.integers or len(new) == len(self))
        return Vocabulary(new.words, counts, document_frequency, self.lines + new.lines, integers, new.phrases)

    def arrays(self) -> Arrays:
        words, phrases = pack_names(self.user_words), None if self.phrases is None else self.phrases.view(np.uint8)
        return {"words": words, "counts": self.counts, "line_counts": self.document_frequency, "phrases": phrases}

    @classmethod
    def restore(cls, stored: Stored, lines: int) -> "Vocabulary":
        words = stored.names("words")
        types = set(map(type, words))
        if len(types) > 1:
            raise ValueError("a list of words mixes strings and integers")
        integers = int in types
        counts = stored.optional("counts", np.int64, len(words))
        document_frequency = stored.optional("line_counts", np.int64, len(words))
        phrases = stored.take("phrases", np.uint8, len(words)) != 0 if "phrases" in stored else None
        return cls(list(map(str, words)) if integers else words, counts, document_frequency, lines, integers, phrases)


def _add_counts(old: np.ndarray | None, new: np.ndarray | None) -> np.ndarray | None:
    """Add the counts of two texts. If either text was not counted, the total is unknown."""
    return None if old is None or new is None else new + np.pad(old, (0, len(new) - len(old)))
