"""Reads texts as bags of words, which is how both search and the detection of duplicates see them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from multivec.base.text.block import Block
from multivec.base.text.lines import Lines
from multivec.base.text.patterns import HAN
from multivec.base.text.scan import Scanned, expanded, scan
from multivec.base.text.tokenizers import Rules, has_letter_or_digit, rules_for
from multivec.data.space import Space

_HAN_CHARACTER = re.compile(f"[{HAN}]")


class BagsOfWords(NamedTuple):
    """A sparse document-term matrix, with a row for each text."""

    words: list[str]  # numbered about in the order of their first appearance
    texts: Lines  # the numbers of each text's distinct words
    term_frequencies: np.ndarray  # uint8: for each entry of `texts`, how often the text has the word, up to 255
    text_lengths: np.ndarray  # the number of words in each text, repeats included

    @classmethod
    def of(cls, blocks: Iterable[Scanned]) -> "BagsOfWords":
        """Join blocks of texts, each of which numbers its words in its own way."""
        word_numbers: dict[str, int] = {}
        texts = []
        term_frequencies = [np.empty(0, np.uint8)]
        text_lengths = [np.empty(0, np.int32)]
        for words, lines in blocks:
            counts = lines.count_matrix(len(words), np.int32)
            numbers = np.array([word_numbers.setdefault(word, len(word_numbers)) for word in words], np.int32)
            texts.append(Lines(numbers[counts.indices], counts.indptr))
            term_frequencies.append(counts.data.clip(max=255).astype(np.uint8))
            text_lengths.append(lines.lengths.astype(np.int32))
        return cls(
            list(word_numbers), Lines.joined(texts), np.concatenate(term_frequencies), np.concatenate(text_lengths)
        )


def word_rules(space: Space, lang: str) -> Rules:
    """Choose how to split raw text. Splitting at spaces alone would leave punctuation attached to the words."""
    return rules_for("words" if space.tokenizer == "words" else "unicode", lang)


def words_without_punctuation(block: Block, rules: Rules) -> Scanned:
    """Tokenize a block of texts, and keep the tokens that have a letter or a digit."""
    words, lines = _with_han_characters(scan(block, rules))
    is_word = np.array([has_letter_or_digit(word) for word in words], bool)
    return Scanned(words, lines.where(is_word[lines.tokens]))


def _with_han_characters(texts: Scanned) -> Scanned:
    """Follow each word by its Han characters as words of their own, so that 茶 is found in 喝茶."""
    characters = [_HAN_CHARACTER.findall(word) if len(word) > 1 and not word.isascii() else [] for word in texts.words]
    if not any(characters):
        return texts
    word_numbers = {word: number for number, word in enumerate(texts.words)}
    replacements = [
        [number, *(word_numbers.setdefault(character, len(word_numbers)) for character in word_characters)]
        for number, word_characters in enumerate(characters)
    ]
    by_word = Lines.of_lengths(np.concatenate(replacements, dtype=np.int32), list(map(len, replacements)))
    return Scanned(list(word_numbers), expanded(texts.lines, by_word.starts, by_word.lengths, by_word.tokens))
