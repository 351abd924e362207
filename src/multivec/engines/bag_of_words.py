"""Read texts as bags of words, which is how both search and the detection of duplicates see them."""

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

    words: list[str]  # the vocabulary; a word's id is its index here
    texts: Lines  # the ids of each text's distinct words, laid out as the indices of a CSR matrix
    term_frequencies: np.ndarray  # uint8: for each entry of `texts`, how often the text has the word, up to 255
    text_lengths: np.ndarray  # the number of words in each text, repeats included

    @classmethod
    def of(cls, blocks: Iterable[Scanned]) -> "BagsOfWords":
        """Join blocks of texts, each with a vocabulary of its own, into one matrix with one vocabulary."""
        word_ids: dict[str, int] = {}
        texts = []
        term_frequencies = [np.empty(0, np.uint8)]
        text_lengths = [np.empty(0, np.int32)]
        for words, lines in blocks:
            counts = lines.count_matrix(len(words), np.int32)
            joint_ids = np.array(_ids_adding_new(word_ids, words), np.int32)
            texts.append(Lines(joint_ids[counts.indices], counts.indptr))
            term_frequencies.append(counts.data.clip(max=255).astype(np.uint8))
            text_lengths.append(lines.lengths.astype(np.int32))
        return cls(list(word_ids), Lines.joined(texts), np.concatenate(term_frequencies), np.concatenate(text_lengths))


def word_rules(space: Space, lang: str) -> Rules:
    """Choose how to split raw text: with the model's own tokenizer, unless that is `spaces`.

    Splitting only at spaces would leave punctuation attached to the words, so such a model uses `unicode` here.
    """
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
    word_ids = {word: word_id for word_id, word in enumerate(texts.words)}
    replacements = []  # for each word, its own id and then the ids of its characters
    for word_id, word_characters in enumerate(characters):
        replacements.append([word_id, *_ids_adding_new(word_ids, word_characters)] if word_characters else [word_id])
    by_word = Lines.of_lengths(np.concatenate(replacements, dtype=np.int32), list(map(len, replacements)))
    # Every token of the texts is replaced by all the ids in its word's line of `by_word`.
    lines = expanded(texts.lines, by_word.starts, by_word.lengths, by_word.tokens)
    return Scanned(list(word_ids), lines)


def _ids_adding_new(word_ids: dict[str, int], words: list[str]) -> list[int]:
    """Return the words' ids. A word that `word_ids` lacks is added to it, with the next free id."""
    return [word_ids.setdefault(word, len(word_ids)) for word in words]
