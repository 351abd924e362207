"""From words, as people type them or as running text has them, to rows and vectors. An exact key always wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.patterns import CLOSING, OPENING
from multivec.base.text.tokenizers import Rules, is_punctuation, locate, respelt, rules_for, tokenize
from multivec.data.vectors.language import Language
from multivec.data.vectors.subwords import Subwords

_LONGEST_SPLIT = 10_000  # characters of an unknown token that is still searched for known words


class Found(NamedTuple):
    rows: np.ndarray  # -1 for a word that the vocabulary lacks
    vectors: np.ndarray  # float32: the word's own, else that of its character n-grams, else zeros
    known: np.ndarray  # whether it has either


@dataclass(frozen=True)
class Lookup:
    lang: str
    language: Language
    rules: Rules
    subwords: Subwords | None

    def token_rows(self, tokens: Sequence[str | None]) -> np.ndarray:
        """Tokens are taken as they are."""
        rows: dict[Any, int] = self.language.vocabulary.rows
        return np.fromiter(map(rows.get, tokens, repeat(-1)), np.int32, len(tokens))

    def find_tokens(self, tokens: Sequence[str | None]) -> Found:
        rows = self.token_rows(tokens)
        vectors, known = np.ascontiguousarray(self.language.vectors[rows]), rows >= 0
        if np.count_nonzero(known) == len(known):
            return Found(rows, vectors, known)
        if self.subwords:
            [unseen] = (~known).nonzero()
            composed = self.subwords.compose([tokens[index] or "" for index in unseen.tolist()])
            vectors[unseen], known[unseen] = composed, composed.any(axis=1)
        else:
            vectors[~known] = 0
        return Found(rows, vectors, known)

    def rows(self, words: Sequence[str]) -> np.ndarray:
        return self.token_rows(list(map(self._as_token, words)))

    def find(self, words: Sequence[str]) -> Found:
        return self.find_tokens(list(map(self._as_token, words)))

    def parts(self, token: str) -> list[str]:
        """What stands in running text for a token that is no key: the model's words in it, or else the token."""
        is_plain = token.isalnum() and (token.isascii() or self.subwords is not None)
        if len(token) > _LONGEST_SPLIT or (is_plain and self.rules != "spaces"):
            return [token]
        before, key, after = self._within_signs(token)
        if key is None and "_" in token and self.language.vocabulary.phrases is not None:
            before, key, after = "", self._phrase(token), ""
        if key is not None:
            return [*before, key, *after]
        pieces = [token]
        if self.rules == "spaces":
            pieces = [respelt(piece.spelling) for piece in locate(token, rules_for("unicode", self.lang))]
        found = [part for piece in pieces for part in self._key_or_finest(piece)]
        return found if self._has_word(found) or (self.subwords and len(pieces) > 1) else [token]

    def _key_or_finest(self, piece: str) -> list[str]:
        """Text that was tokenised beforehand often has "covid - 19", and Chinese by its characters."""
        if (key := self._key(piece)) is not None:
            return [key]
        finest = [self._key(part.spelling) or part.spelling for part in locate(respelt(piece), "words")]
        return finest if self._has_word(finest) else [piece]

    def _has_word(self, tokens: list[str]) -> bool:
        return any(token in self.language.vocabulary.rows and not is_punctuation(token) for token in tokens)

    def _as_token(self, word: str) -> str | None:
        """The key for a typed word. Without one, its spelling as one token, if it is one."""
        if not isinstance(word, str):
            raise InputError(f"a word must be a string, not {word!r}")
        if word in self.language.vocabulary.rows:
            return word
        if (key := self._within_signs(word.strip())[1]) is not None:
            return key
        if self.language.vocabulary.phrases is not None and (phrase := self._phrase(word)):
            return phrase
        return tokens[0] if len(tokens := tokenize(word, self.rules)) == 1 else None

    def _phrase(self, text: str) -> str | None:
        """Typed with spaces, or with underscores as the exports have it."""
        words = (self._within_signs(word)[1] or word for word in tokenize(text.replace("_", " "), self.rules))
        return phrase if (phrase := " ".join(words)) in self.language.vocabulary.rows and " " in phrase else None

    def _within_signs(self, text: str) -> tuple[str, str | None, str]:
        """The key of a word between quotes, brackets and stops, and those."""
        start, end = len(text) - len(text.lstrip(OPENING)), len(text.rstrip(CLOSING))
        for first, last in dict.fromkeys([(0, len(text)), (start, end), (start, end + text.startswith(".", end))]):
            if first < last and (key := self._key(text[first:last])) is not None:
                return text[:first], key, text[last:]
        return "", None, ""

    def _key(self, word: str) -> str | None:
        """Nothing says how a vector file's or token lists' words were spelt, so there any letter case will do."""
        vocabulary = self.language.vocabulary
        if word in vocabulary.rows:
            return word
        if self.rules != "spaces":
            tokens = tokenize(word, self.rules)
            return tokens[0] if len(tokens) == 1 and tokens[0] in vocabulary.rows else None
        lowered = tokenize(word, rules_for("unicode", self.lang))
        for form in (plain := respelt(word), *lowered * (len(lowered) == 1), plain.lower()):
            if form in vocabulary.rows:
                return form
        return vocabulary.other_cases.get(plain.lower())


def known_pairs(source: Lookup, target: Lookup, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """The two rows of each of a dictionary's pairs whose words are both known."""
    rows = np.column_stack(
        [lookup.rows([pair[side] for pair in pairs]) for side, lookup in enumerate((source, target))]
    )
    return rows[(rows >= 0).all(axis=1)]
