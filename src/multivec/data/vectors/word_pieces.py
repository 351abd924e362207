"""The word pieces of a pretrained static model, which give a vector to a word that the vocabulary lacks.

A word's vector is the sum of its pieces' vectors. A static model finds the pieces with its own tokenizer. A model that
was adapted from one has no such tokenizer, and divides the sum by the square root of its length. It merges characters
into pieces if the static model used byte pair encoding (Sennrich et al., 2016). Otherwise it takes the longest piece
that matches, again and again, as WordPiece does (Wu et al., 2016).

For texts, an adapted model appends a *spelling vector*, which holds the word's character n-grams by feature hashing
(Weinberger et al., 2009). So the cosine of two spelling vectors is about that of the words' sets of n-grams.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from multivec.base.text.lines import Lines, slices
from multivec.base.text.pretrained_tokenizer import PretrainedTokenizer
from multivec.data.vectors.storage import Storage, inverse_lengths, unit
from multivec.data.vectors.stored import Arrays, Stored, pack_names
from multivec.data.vectors.subwords import hash_ngrams

_LONGEST_WORD = 100  # A word with more characters has no pieces, as in BERT.
_BLOCK_WORDS = 4096  # The vectors of this many words are summed at a time.

# Stored models depend on the next two.
_NGRAM_LENGTHS = 3, 5  # A spelling vector holds the n-grams from the first length to the second.
_HASH_FACTORS = np.array([0x9E3779B1, 0x85EBCA6B], np.uint32)  # Each gives an n-gram one dimension and a sign.


@dataclass(frozen=True, eq=False)
class WordPieces:
    """The pieces and their vectors. All of a model's languages share them."""

    spellings: list[str]  # A piece that starts a word begins with a space. One that is no text is empty.
    vectors: Storage
    tokenizer: PretrainedTokenizer | None = None  # Only a static model has one. Its ids are the rows.
    normalize: bool = False  # whether a static model scales a text's vector to length 1
    spelling_dim: int = 0  # the dimensions that an adapted model has beyond those of `vectors`
    spelling_weight: float = 0.0  # a spelling vector's length, as a share of that of the word's vector
    merges: bool = False  # whether an adapted model splits words by byte pair encoding

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached properties out of a pickle."""
        return WordPieces, tuple(getattr(self, field.name) for field in fields(self))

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
        rows = [self._rows_of(word) or self._rows_of(_without_accents(word)) for word in words]
        return Lines.of_lengths(np.fromiter(chain.from_iterable(rows), np.int32), list(map(len, rows)))

    def compose(self, words: Sequence[str], with_spelling: bool = False) -> np.ndarray:
        """Return a vector for each word. It is zeros if the word has neither pieces nor a spelling vector.

        This does not use `pool`, because asking about words must not import Numba.
        """
        sums = np.zeros((len(words), self.vectors.dim), np.float32)
        for first in range(0, len(words), _BLOCK_WORDS):
            pieces = self.split(words[first : first + _BLOCK_WORDS])
            for position in range(pieces.lengths.max()):
                [long_enough] = (pieces.lengths > position).nonzero()
                sums[first + long_enough] += self.vectors[pieces.tokens[pieces.starts[long_enough] + position]]
        if self.tokenizer:
            return sums
        vectors = damped(sums)
        if with_spelling:
            return np.hstack([vectors, self.spelling_vectors(words, vectors)])
        return np.pad(vectors, ((0, 0), (0, self.spelling_dim)))

    def spelling_vectors(self, words: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """Return the words' spelling vectors, whose lengths follow from the words' `vectors`."""
        hashed = np.zeros((len(words), self.spelling_dim), np.float32)
        for block in slices(len(words) if self.spelling_dim else 0, _BLOCK_WORDS):
            word_ids, hashes = hash_ngrams(words[block], *_NGRAM_LENGTHS, han=True)
            bits = hashes[:, None] * _HASH_FACTORS >> 16  # The high bits of a product are the well-mixed ones.
            signs = np.where(bits & 1, np.float32(-1), np.float32(1))
            np.add.at(hashed[block], (word_ids[:, None], (bits >> 1) % self.spelling_dim), signs)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        lengths[lengths == 0] = 1  # A word without pieces gets the usual length.
        return unit(hashed) * (self.spelling_weight * lengths)

    def _rows_of(self, word: str) -> list[int]:
        """Split a word without a tokenizer. It has no pieces if some character is in none."""
        if not 0 < len(word) <= _LONGEST_WORD:
            return []
        text = f" {word}"
        return self._merged(text) if self.merges and text not in self.rows else self._longest_matches(text)

    def _merged(self, text: str) -> list[int]:
        """Keep joining the two neighbours that make the earliest piece, since pieces are listed as they were merged."""
        parts, rows = list(text), self.rows
        while joins := [(rows[a + b], index) for index, (a, b) in enumerate(pairwise(parts)) if a + b in rows]:
            _, index = min(joins)
            parts[index : index + 2] = [parts[index] + parts[index + 1]]
        return [rows[part] for part in parts] if all(part in rows for part in parts) else []

    def _longest_matches(self, text: str) -> list[int]:
        rest, found = text, []
        while rest:
            length = next((length for length in range(len(rest), 0, -1) if rest[:length] in self.rows), 0)
            if not length:
                return []
            found.append(self.rows[rest[:length]])
            rest = rest[length:]
        return found

    def facts(self) -> dict[str, Any]:
        """Return the values that `restore` needs besides the arrays, for the file's metadata."""
        if not self.tokenizer:
            return {"spelling_dim": self.spelling_dim, "spelling_weight": self.spelling_weight, "merges": self.merges}
        rules = {name: value for name, value in asdict(self.tokenizer).items() if name != "definition"}
        return {"normalize": self.normalize, **rules}

    def arrays(self) -> Arrays:
        definition = np.frombuffer(self.tokenizer.definition.encode(), np.uint8) if self.tokenizer else None
        return {"spellings": pack_names(self.spellings), **self.vectors.arrays("vectors"), "tokenizer": definition}

    @classmethod
    def restore(cls, stored: Stored, dim: int, **facts: Any) -> "WordPieces":
        spellings = list(map(str, stored.names("spellings")))
        if (definition := stored.optional("tokenizer", np.uint8, None)) is None:
            spelling_dim, weight = int(facts["spelling_dim"]), float(facts["spelling_weight"])
            if not 0 <= spelling_dim < dim:
                raise ValueError("its spelling vectors do not fit its dimension")
            vectors = Storage.restore(stored, "vectors", len(spellings), dim - spelling_dim)
            return cls(
                spellings, vectors, spelling_dim=spelling_dim, spelling_weight=weight, merges=bool(facts["merges"])
            )
        normalize = bool(facts.pop("normalize"))
        tokenizer = PretrainedTokenizer(str(definition.data, "utf-8"), **facts)
        return cls(spellings, Storage.restore(stored, "vectors", len(spellings), dim), tokenizer, normalize)


def damped(sums: np.ndarray) -> np.ndarray:
    """Divide each row by the square root of its length."""
    return sums * np.sqrt(inverse_lengths(sums))[:, None]


def _without_accents(word: str) -> str:
    """Remove accents, as the tokenizers of uncased models do."""
    return "".join(char for char in unicodedata.normalize("NFD", word) if unicodedata.category(char) != "Mn")
