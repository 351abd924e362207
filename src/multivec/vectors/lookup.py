"""From words to rows and vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np

from multivec.errors import InputError
from multivec.text.tokenizers import Tokenizer, tokenize
from multivec.vectors.language import Language
from multivec.vectors.subwords import Subwords

# A token is taken as it is. A typed word that is no key passes through the tokenizer. A word of a dictionary or a test
# set, whose letter case seldom matches a model's, may also be the commonest key that differs only in case.
Spelling = Literal["token", "typed", "any case"]


class Found(NamedTuple):
    rows: np.ndarray  # -1 for a word that the vocabulary lacks
    vectors: np.ndarray  # float32: the word's own, else that of its character n-grams, else zeros
    known: np.ndarray  # whether it has either


@dataclass(frozen=True)
class Lookup:
    language: Language
    tokenizer: Tokenizer
    subwords: Subwords | None

    def rows(self, words: Sequence[str], spelling: Spelling = "typed") -> np.ndarray:
        return self._match(words, spelling)[0]

    def find(self, words: Sequence[str], spelling: Spelling = "typed") -> Found:
        rows, unseen = self._match(words, spelling)
        vectors, known = np.ascontiguousarray(self.language.vectors[rows]), rows >= 0
        if unseen:
            composed = self.subwords.compose(unseen) if self.subwords else np.zeros((len(unseen), 1))
            vectors[rows < 0], known[rows < 0] = composed, composed.any(axis=1)
        return Found(rows, vectors, known)

    def _match(self, words: Sequence[str], spelling: Spelling) -> tuple[np.ndarray, list[str]]:
        """The rows, and each word that has none as one token, or "" if it is not one."""
        vocabulary = self.language.vocabulary
        for word in words if spelling != "token" else ():
            if not isinstance(word, str):
                raise InputError(f"a word must be a string, not {word!r}")
        rows = np.fromiter(map(vocabulary.rows.get, words, repeat(-1)), np.int32, len(words))
        missing = np.flatnonzero(rows < 0)
        tokens = [words[index] for index in missing.tolist()]
        if spelling == "token" or not tokens:
            return rows, tokens
        lowered = [word.lower() for word in tokens]
        tokens = [split[0] if len(split := tokenize(word, self.tokenizer)) == 1 else "" for word in tokens]
        found = [vocabulary.rows.get(token, -1) if token else -1 for token in tokens]
        if spelling == "any case":
            cases = {word.lower(): vocabulary.rows[word] for word in reversed(vocabulary.frequent_words(None))}
            found = [cases.get(word, -1) if row < 0 else row for word, row in zip(lowered, found, strict=True)]
        rows[missing] = found
        return rows, [token for token, row in zip(tokens, found, strict=True) if row < 0]


def known_pairs(source: Lookup, target: Lookup, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """The two rows of each of a dictionary's pairs whose words are both known."""
    rows = np.column_stack(
        [lookup.rows([pair[side] for pair in pairs], "any case") for side, lookup in enumerate((source, target))]
    )
    return rows[(rows >= 0).all(axis=1)]
