"""Find words in a model, as people type them or as they stand in running text.

A *key* is a word exactly as the vocabulary holds it. The lookup tries these steps in turn, and the first match wins:

1. The word as it is written.
2. The word in its normal form, and for the `spaces` tokenizer in any letter case.
3. The word without the punctuation around it.
4. In a text, the known words within it: `covid-19` may become `covid`, `-` and `19`.
5. With subwords, its character n-grams. With a pretrained model's word pieces, also those.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.patterns import CLOSING, OPENING
from multivec.base.text.tokenizers import Rules, is_punctuation, locate, normalize_spelling, rules_for, tokenize
from multivec.data.vectors.language import Language
from multivec.data.vectors.subwords import Subwords
from multivec.data.vectors.word_pieces import WordPieces

_LONGEST_SPLIT = 10_000  # An unknown token with more characters is not searched for known words.


class LookupResult(NamedTuple):
    """The result of looking up some words, with an entry for each."""

    rows: np.ndarray  # the word's row, or -1 if the vocabulary lacks it
    vectors: np.ndarray  # float32: the word's vector, or else that of its n-grams and pieces, or else zeros
    known: np.ndarray  # whether the word has a vector of either kind


@dataclass(frozen=True)
class Lookup:
    """One language of a model, with the tokenizer and the subwords that its words are looked up with."""

    lang: str
    language: Language
    rules: Rules
    subwords: Subwords | None
    pieces: WordPieces | None = None
    with_spelling: bool = False  # whether the vectors are text-level ones, to which `pieces` add spelling vectors

    def token_rows(self, tokens: Sequence[str | None]) -> np.ndarray:
        """Return each token's row, or -1. Tokens must match exactly."""
        rows: dict[Any, int] = self.language.vocabulary.rows
        return np.fromiter(map(rows.get, tokens, repeat(-1)), np.int32, len(tokens))

    def find_tokens(self, tokens: Sequence[str | None]) -> LookupResult:
        """Look up tokens exactly, and build the vectors of unseen ones from their n-grams and pieces."""
        rows = self.token_rows(tokens)
        vectors, known = np.ascontiguousarray(self.language.vectors[rows]), rows >= 0
        if np.count_nonzero(known) == len(known):
            return LookupResult(rows, vectors, known)
        [unseen] = (~known).nonzero()
        composed = self.compose([tokens[index] or "" for index in unseen.tolist()])
        vectors[unseen], known[unseen] = composed, composed.any(axis=1)
        return LookupResult(rows, vectors, known)

    def compose(self, words: Sequence[str]) -> np.ndarray:
        """Build a vector for each word from its character n-grams and its pieces. Without any, it is zeros."""
        vectors = np.zeros((len(words), self.language.vectors.dim), np.float32)
        if self.subwords:
            vectors += self.subwords.compose(words)
        if self.pieces:
            vectors += self.pieces.compose(words, self.with_spelling)
        return vectors

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """Return the row of each word that a user typed, or -1."""
        return self.token_rows(list(map(self._as_token, words)))

    def find(self, words: Sequence[str]) -> LookupResult:
        """Look up words that a user typed."""
        return self.find_tokens(list(map(self._as_token, words)))

    def parts(self, token: str) -> list[str]:
        """Replace a text's token that is not a key with the keys within it. If there are none, keep the token."""
        # A token of only letters and digits stays whole, unless it may be Chinese and there are no subwords.
        is_unsplittable = token.isalnum() and (token.isascii() or self.subwords is not None)
        if len(token) > _LONGEST_SPLIT or (is_unsplittable and self.rules != "spaces"):
            return [token]
        before, key, after = self._strip_punctuation(token)
        if key is None and "_" in token and self.language.vocabulary.phrases is not None:
            before, key, after = "", self._phrase_key(token), ""
        if key is not None:
            return [*before, key, *after]
        pieces = [token]
        if self.rules == "spaces":
            pieces = [normalize_spelling(piece.spelling) for piece in locate(token, rules_for("unicode", self.lang))]
        parts = [part for piece in pieces for part in self._key_or_finest_split(piece)]
        if self._has_known_word(parts) or (self.subwords and len(pieces) > 1):
            return parts
        return [token]

    def _key_or_finest_split(self, piece: str) -> list[str]:
        """Return a piece's key, or else its smallest tokens if one of them is known, or else the piece itself.

        A model of text that was tokenised beforehand often has "covid - 19", and Chinese as single characters.
        """
        if (key := self._key(piece)) is not None:
            return [key]
        finest = [self._key(part.spelling) or part.spelling for part in locate(normalize_spelling(piece), "words")]
        return finest if self._has_known_word(finest) else [piece]

    def _has_known_word(self, tokens: list[str]) -> bool:
        return any(token in self.language.vocabulary.rows and not is_punctuation(token) for token in tokens)

    def _as_token(self, word: str) -> str | None:
        """Return a typed word's key. Without one, return its normal form, or None if it is several tokens."""
        if not isinstance(word, str):
            raise InputError(f"a word must be a string, not {word!r}")
        if word in self.language.vocabulary.rows:
            return word
        _, key, _ = self._strip_punctuation(word.strip())
        if key is not None:
            return key
        if self.language.vocabulary.phrases is not None and (phrase := self._phrase_key(word)):
            return phrase
        tokens = tokenize(word, self.rules)
        return tokens[0] if len(tokens) == 1 else None

    def _phrase_key(self, text: str) -> str | None:
        """Find a phrase that is written with spaces, or with underscores as in an export."""
        tokens = tokenize(text.replace("_", " "), self.rules)
        phrase = " ".join(self._strip_punctuation(token)[1] or token for token in tokens)
        return phrase if " " in phrase and phrase in self.language.vocabulary.rows else None

    def _strip_punctuation(self, text: str) -> tuple[str, str | None, str]:
        """Split a text into opening punctuation, a key, and closing punctuation. The key is None if there is none."""
        start, end = len(text) - len(text.lstrip(OPENING)), len(text.rstrip(CLOSING))
        end_of_abbreviation = end + 1 if text.startswith(".", end) else end  # "etc." keeps its full stop.
        spans = (0, len(text)), (start, end), (start, end_of_abbreviation)
        for first, last in dict.fromkeys(spans):  # Equal spans are tried only once.
            if first < last and (key := self._key(text[first:last])) is not None:
                return text[:first], key, text[last:]
        return "", None, ""

    def _key(self, word: str) -> str | None:
        """Find a word's key as it is written or in its normal form, which are steps 1 and 2 of the lookup."""
        vocabulary = self.language.vocabulary
        if word in vocabulary.rows:
            return word
        if self.rules != "spaces":
            tokens = tokenize(word, self.rules)
            return tokens[0] if len(tokens) == 1 and tokens[0] in vocabulary.rows else None
        # Nothing records how the words of a vector file or of token lists were normalised, so several forms are tried.
        normalized, tokens = normalize_spelling(word), tokenize(word, rules_for("unicode", self.lang))
        as_one_token = tokens if len(tokens) == 1 else []
        for form in (normalized, *as_one_token, normalized.lower()):
            if form in vocabulary.rows:
                return form
        return vocabulary.capitalised.get(normalized.lower())


def known_pairs(source: Lookup, target: Lookup, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """Return the source and target row of each dictionary entry whose two words are both known."""
    source_rows = source.rows([pair[0] for pair in pairs])
    target_rows = target.rows([pair[1] for pair in pairs])
    rows = np.column_stack([source_rows, target_rows])
    return rows[(rows >= 0).all(axis=1)]
