"""Use word alignment to find the tokens of a sentence pair that have no translation on the other side.

A token's *support* runs from 0, without a link, to 1, with a sure link between two words of high PMI.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import has_letter_or_digit
from multivec.engines.alignment.features import ScoringAlignment, count_among
from multivec.engines.bitext.aligner import TokenizedBlock

# These were set on the development memories of benchmarks/cleaning.py.
_MIN_LINKED_SUPPORT = 0.1  # A token with less support from its links is unlinked.
_MIN_TRANSLATED_SUPPORT = 0.4  # A token with this much is translated.
_MIN_AGREEMENT = 0.1  # A link needs this product of the two directions' posteriors.
_NEIGHBOUR_DISTANCE = 2  # A token this many positions from another, or fewer, is its neighbour.
_TYPICAL_NULL_ODDS = 0.28  # A word with these odds of the aligner's null link is linked half of the time.
_SENTENCE_ENDS = (".", "!", "?", ":")


@dataclass(frozen=True, eq=False)
class TokenEvidence:
    """What the alignment says about one side of a block of pairs. Each array has a value for each token."""

    read: TokenizedBlock  # this side's lines
    aligned: ScoringAlignment  # the links between the two sides
    side: int  # 0 or 1, in the aligner's order of the languages

    @property
    def lines(self) -> Lines:
        return self.read.batch.lines

    @property
    def words(self) -> list[str]:
        """The distinct tokens, which `lines` index."""
        return self.read.batch.vocabulary.words

    def word_at(self, token: int) -> str:
        return self.words[self.lines.tokens[token]]

    def tokens_of(self, line: int, among: np.ndarray) -> list[int]:
        """List the tokens of a line for which `among` is true."""
        start, end = self.lines.starts[line : line + 2]
        return (start + np.flatnonzero(among[start:end])).tolist()

    @property
    def is_word(self) -> np.ndarray:
        return self.read.batch.traits["has_letter"]

    @cached_property
    def is_unlinked(self) -> np.ndarray:
        return self.is_word & (self.aligned.support[self.side] < _MIN_LINKED_SUPPORT)

    @cached_property
    def is_translated(self) -> np.ndarray:
        """Whether the token is linked to a known translation. A link that rests on position alone does not count."""
        return self.aligned.support[self.side] >= _MIN_TRANSLATED_SUPPORT

    def is_replaced_by(self, token: int, other_side: "TokenEvidence", other_token: int) -> bool:
        """Tell whether `other_token` takes the place of `token` in the translation.

        It does if the two are linked, or if neither is translated and they fill the same slot. Even a strong link
        counts, because a mistake that a translation memory repeats teaches the aligner to link the two.
        """
        if self.partners[token] == other_token:
            return True
        is_either_translated = self.is_translated[token] or other_side.is_translated[other_token]
        return not is_either_translated and self._stands_in_place_of(token, other_side, other_token)

    def _stands_in_place_of(self, token: int, other_side: "TokenEvidence", other_token: int) -> bool:
        """Tell whether two tokens fill the same slot: both begin their lines, or their neighbours are linked."""
        if self.lines.positions[token] == other_side.lines.positions[other_token] == 0:
            return True
        line = self.lines.line_ids[token]
        around = slice(
            max(token - _NEIGHBOUR_DISTANCE, self.lines.starts[line]),
            min(token + _NEIGHBOUR_DISTANCE + 1, self.lines.starts[line + 1]),
        )
        partners = self.partners[around]
        return bool((np.abs(partners[partners >= 0] - other_token) <= _NEIGHBOUR_DISTANCE).any())

    @cached_property
    def miss_rate(self) -> np.ndarray:
        """The probability that the token is unlinked in a correct translation. It is 1 for an unknown word."""
        emissions = self.aligned.emissions
        link_rate = 1 / (1 + emissions.null_odds[self.side] / _TYPICAL_NULL_ODDS)
        return 1 - link_rate * (1 - emissions.novelty[self.side])

    @cached_property
    def partners(self) -> np.ndarray:
        """Each token's partner is the index of the other side's token that it most probably links to, or -1."""
        return self.aligned.links.partners(self.side, len(self.lines.tokens), _MIN_AGREEMENT)

    @cached_property
    def is_capitalised(self) -> np.ndarray:
        return capitalised_within_sentences(self.read)


def capitalised_within_sentences(read: TokenizedBlock) -> np.ndarray:
    """Tell for each token whether it is written with a capital that does not merely begin a sentence."""
    tokens, word_lines = read.batch.vocabulary.words, read.word_lines
    token_ids, starts = read.word_tokens.tokens.tolist(), read.word_tokens.starts.tolist()
    # Tokens may be lower-cased, so look for each one's capital in the word as it was written.
    has_capital = np.zeros(len(token_ids), bool)
    for number, word in enumerate(read.words):
        if word != word.lower():
            for entry in range(starts[number], starts[number + 1]):
                token = tokens[token_ids[entry]]
                capital = token[0].upper()
                has_capital[entry] = len(token) > 1 and capital != token[0].lower() and capital in word
    ends_sentence = [
        not word.isalnum() and (word.endswith(_SENTENCE_ENDS) or not has_letter_or_digit(word)) for word in read.words
    ]
    begins_sentence = np.empty(len(word_lines.tokens) + 1, bool)  # for each word in the lines, and one past the last
    begins_sentence[1:] = np.array(ends_sentence, bool).take(word_lines.tokens)
    begins_sentence[word_lines.starts] = True
    return has_capital.take(read.entries) & ~begins_sentence[:-1].repeat(read.token_counts)


def count_changed_names(first: TokenEvidence, second: TokenEvidence) -> np.ndarray:
    """Count the capitalised words that each pair seems to have exchanged for others.

    The count is the smaller of the two sides' numbers of untranslated capitalised words. It is taken for each script
    apart, because the aligner cannot link a rare name with its transliteration.
    """
    names = _untranslated_names(first)
    if not len(names):
        return np.zeros(first.lines.line_count)
    # The nth name of a line and script is exchanged if the other side has n such names.
    earlier_names = np.arange(len(names)) - names.searchsorted(names)
    is_exchanged = earlier_names < count_among(names, _untranslated_names(second))
    return np.bincount(names >> 32, is_exchanged, first.lines.line_count)


def _untranslated_names(side: TokenEvidence) -> np.ndarray:
    """List them in ascending order, each as an integer with its line in the high bits and its script in the low."""
    names = (side.lines.line_ids << 32 | side.read.batch.traits["script"])[side.is_capitalised & ~side.is_translated]
    names.sort()
    return names
