"""Tokenise a translation memory, and keep each side as flat arrays with an item for each token.

A word is a token as the tokenizer normalises it, such as "files". A spelling is how the text wrote it, such as "Files".
A lemma is a word's base form, such as "file".
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from multivec.base.system.threads import in_order
from multivec.base.text.block import TextBlock
from multivec.base.text.inline import masked
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import Rules
from multivec.engines.bitext.aligner import TokenizedBlock

_CODE_REPLACEMENT = " \ufffc "  # replaces a tag or a placeholder; it is not a word, so no term spans it

_Spelling = tuple[str, str]  # a spelling, and its word


@dataclass(frozen=True, eq=False)
class TokenizedSide:
    """One side of the memory. A token's index counts through the side, and a position from the start of its line."""

    words: list[str]  # they include the lemmas that never occur
    word_lemmas: np.ndarray  # for each word, the index of its lemma among the words
    spellings: list[str]
    spelling_words: np.ndarray  # for each spelling, the index of its word
    lines: Lines  # their tokens are indices into `spellings`
    follows_space: np.ndarray  # for each token, whether white space comes before it
    has_separable_endings: bool  # whether its words are still words without their endings, as in Korean

    @cached_property
    def tokens(self) -> np.ndarray:
        """Each token's index into `words`."""
        return self.spelling_words[self.lines.tokens]

    @cached_property
    def lemmas(self) -> np.ndarray:
        """The index into `words` of each token's lemma."""
        return self.word_lemmas[self.tokens]

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def counts(self) -> np.ndarray:
        """Each word's number of occurrences."""
        return np.bincount(self.tokens, minlength=len(self.words))

    @cached_property
    def starts_line(self) -> np.ndarray:
        """Whether each token is the first of its line. One more item stands for the end of the side."""
        starts_line = np.zeros(len(self.tokens) + 1, bool)
        starts_line[self.lines.starts] = True
        return starts_line

    def matching(self, pattern: str) -> np.ndarray:
        """Mark the tokens whose whole word matches a regular expression."""
        return np.array(list(map(re.compile(pattern).fullmatch, self.words)), bool)[self.tokens]

    def previous_is(self, marks: np.ndarray) -> np.ndarray:
        """Tell, for each token, whether the one before it in its line is marked."""
        return np.append(False, marks)[:-1] & ~self.starts_line[:-1]

    def next_is(self, marks: np.ndarray) -> np.ndarray:
        """Tell, for each token, whether the one after it in its line is marked."""
        return np.append(marks, False)[1:] & ~self.starts_line[1:]

    def sum_by_word(self, values: np.ndarray) -> np.ndarray:
        """Add up, for each word, the values of its tokens."""
        return np.bincount(self.tokens, values, len(self.words))

    def line_of(self, tokens: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.lines.starts, tokens, "right") - 1

    def with_lemmas(self, lemmas: dict[str, str]) -> Self:
        """Give some words a lemma. The other words keep theirs."""
        ids = dict(self.word_ids)
        lemma_ids = [ids.setdefault(lemma, len(ids)) for lemma in lemmas.values()]
        word_lemmas = np.append(self.word_lemmas, np.arange(len(self.words), len(ids))).astype(np.int32)
        word_lemmas[[ids[word] for word in lemmas]] = lemma_ids
        return replace(self, words=list(ids), word_lemmas=word_lemmas)


class _SpeltLines(NamedTuple):
    """One side of one block of pairs."""

    spellings: list[_Spelling]
    lines: Lines  # their tokens are indices into `spellings`
    follows_space: np.ndarray


def tokenize_sides(blocks: Iterable[list[tuple[str, str]]], rules: Sequence[Rules]) -> list[TokenizedSide]:
    """Return the source side and the target side of some blocks of pairs. Each word is its own lemma."""

    def tokenize_block(pairs: list[tuple[str, str]]) -> list[_SpeltLines]:
        # A line without a translation is emptied, because it would count against the terms in it.
        pairs = [(one, other) if one.strip() and other.strip() else ("", "") for one, other in pairs]
        return [_tokenized([pair[side] for pair in pairs], rules[side]) for side in (0, 1)]

    spelling_ids: list[dict[_Spelling, int]] = [{}, {}]
    lines: list[list[Lines]] = [[], []]
    spaces: list[list[np.ndarray]] = [[], []]
    for both_sides in in_order(tokenize_block, blocks, None):
        for side, block in enumerate(both_sides):
            ids = spelling_ids[side]
            new_ids = np.array([ids.setdefault(spelling, len(ids)) for spelling in block.spellings], np.int32)
            lines[side].append(block.lines.renumbered(new_ids))
            spaces[side].append(block.follows_space)
    return [_side(list(spelling_ids[side]), Lines.joined(lines[side]), np.concatenate(spaces[side])) for side in (0, 1)]


def _tokenized(lines: list[str], rules: Rules) -> _SpeltLines:
    text = masked(TextBlock.of(lines).text(), _CODE_REPLACEMENT)
    read = TokenizedBlock.of(TextBlock(text), rules)
    starts, ends = read.spans(text)
    written = map(text.__getitem__, map(slice, starts.tolist(), ends.tolist()))
    ids: dict[tuple[str, int], int] = {}
    tokens = [ids.setdefault(key, len(ids)) for key in zip(written, read.batch.lines.tokens.tolist(), strict=True)]
    spellings = [(spelling, read.batch.vocabulary.words[word]) for spelling, word in ids]
    previous_ends = np.append(-1, ends)[:-1]
    return _SpeltLines(spellings, Lines(np.array(tokens, np.int32), read.batch.lines.starts), starts > previous_ends)


def _side(spellings: list[_Spelling], lines: Lines, follows_space: np.ndarray) -> TokenizedSide:
    word_ids: dict[str, int] = {}
    spelling_words = np.array([word_ids.setdefault(word, len(word_ids)) for _, word in spellings], np.int32)
    written = [spelling for spelling, _ in spellings]
    own_lemmas = np.arange(len(word_ids), dtype=np.int32)
    return TokenizedSide(list(word_ids), own_lemmas, written, spelling_words, lines, follows_space, False)
