"""The word pieces of a pretrained static model, which give a vector to a word that the vocabulary lacks.

A word's vector is the sum of its pieces' vectors. A static model finds the pieces with its own tokenizer. A model that
was adapted from one has no such tokenizer, and takes the longest piece that matches, again and again, as WordPiece does
(Wu et al., 2016).
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.pretrained_tokenizer import PretrainedTokenizer
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.stored import Arrays, Stored, pack_names

_LONGEST_WORD = 100  # A word with more characters has no pieces, as in BERT.
_BLOCK_WORDS = 4096  # The vectors of this many words are summed at a time.


@dataclass(frozen=True, eq=False)
class WordPieces:
    """The pieces and their vectors. All of a model's languages share them."""

    spellings: list[str]  # A piece that starts a word begins with a space. One that is no text is empty.
    vectors: Storage
    tokenizer: PretrainedTokenizer | None = None  # Only a static model has one. Its ids are the rows.
    normalize: bool = False  # whether a static model scales a text's vector to length 1

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached properties out of a pickle."""
        return WordPieces, (self.spellings, self.vectors, self.tokenizer, self.normalize)

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each spelling. Where two pieces share one, the first is kept."""
        rows: dict[str, int] = {}
        for row, spelling in enumerate(self.spellings):
            rows.setdefault(spelling, row)
        rows.pop("", None)
        return rows

    def whole_words(self) -> dict[str, int]:
        """Return the row of each piece that can be a word by itself."""
        starts = ((spelling[1:], row) for spelling, row in self.rows.items() if spelling[0] == " ")
        return {word: row for word, row in starts if word and word == word.strip() and word.isprintable()}

    def split(self, words: Sequence[str]) -> Lines:
        """Return a line for each word, with the rows of its pieces."""
        if self.tokenizer:
            return self.tokenizer.encode(words)
        rows = [self._longest_matches(word) or self._longest_matches(_without_accents(word)) for word in words]
        return Lines.of_lengths(np.fromiter(chain.from_iterable(rows), np.int32), list(map(len, rows)))

    def compose(self, words: Sequence[str]) -> np.ndarray:
        """Return the sum of each word's pieces, or zeros if it has none.

        This does not use `pool`, because asking about words must not import Numba.
        """
        sums = np.zeros((len(words), self.vectors.dim), np.float32)
        for first in range(0, len(words), _BLOCK_WORDS):
            pieces = self.split(words[first : first + _BLOCK_WORDS])
            for position in range(pieces.lengths.max()):
                [long_enough] = (pieces.lengths > position).nonzero()
                sums[first + long_enough] += self.vectors[pieces.tokens[pieces.starts[long_enough] + position]]
        return sums

    def _longest_matches(self, word: str) -> list[int]:
        """Split a word from the left into the longest pieces. Return none if some character is in no piece."""
        rest, found = f" {word}" if 0 < len(word) <= _LONGEST_WORD else "", []
        while rest:
            length = next((length for length in range(len(rest), 0, -1) if rest[:length] in self.rows), 0)
            if not length:
                return []
            found.append(self.rows[rest[:length]])
            rest = rest[length:]
        return found

    def facts(self) -> dict[str, Any]:
        """Return the values that `restore` needs besides the arrays, for the file's metadata."""
        rules = asdict(self.tokenizer) if self.tokenizer else {}
        return {"normalize": self.normalize} | {name: value for name, value in rules.items() if name != "definition"}

    def arrays(self) -> Arrays:
        definition = np.frombuffer(self.tokenizer.definition.encode(), np.uint8) if self.tokenizer else None
        return {"spellings": pack_names(self.spellings), **self.vectors.arrays("vectors"), "tokenizer": definition}

    @classmethod
    def restore(cls, stored: Stored, dim: int, normalize: bool, **rules: int | None) -> "WordPieces":
        spellings = list(map(str, stored.names("spellings")))
        vectors = Storage.restore(stored, "vectors", len(spellings), dim)
        if (definition := stored.optional("tokenizer", np.uint8, None)) is None:
            return cls(spellings, vectors)
        return cls(spellings, vectors, PretrainedTokenizer(str(definition.data, "utf-8"), **rules), bool(normalize))


def _without_accents(word: str) -> str:
    """Remove accents, as the tokenizers of uncased models do."""
    return "".join(char for char in unicodedata.normalize("NFD", word) if unicodedata.category(char) != "Mn")
