"""Corrupt one side of some pairs, to make negative examples for the classifiers of noise."""

import numpy as np

from multivec.base.text.lines import Lines
from multivec.engines.alignment.batch import Batch, BatchVocabulary

_OUT_OF_VOCABULARY = "n?ne"  # has letters, but is a word of no language
_KEPT_SHARE = 0.2  # the share of its words that the most closely related language has in common with a side


def swapped_by_length(first: Batch, second: Batch) -> Batch:
    """Give each pair the second side of another pair of about its length, so that only the words give it away."""
    by_length = np.argsort(first.lines.lengths, kind="stable")
    next_shorter = np.roll(by_length, 1)[np.argsort(by_length)]  # for each pair, the one before it in that order
    return Batch(second.vocabulary, second.lines.take(next_shorter))


def partly_replaced(batch: Batch, random: np.random.Generator) -> Batch:
    """Replace 30% to 70% of each line by other words, as when a web page fills one template differently."""
    lines = batch.lines
    lengths = np.ceil(lines.lengths * random.uniform(0.3, 0.7, lines.line_count))
    begins = np.floor(random.random(lines.line_count) * (lines.lengths - lengths + 1))
    tokens = np.where(_in_stretch(lines, begins, lengths), random.permutation(lines.tokens), lines.tokens)
    return Batch(batch.vocabulary, Lines(tokens, lines.starts))


def truncated(batch: Batch, random: np.random.Generator) -> Batch:
    """Remove 25% to 75% of each line: at its end, just before its last token, or at its start."""
    lines = batch.lines
    lengths = np.minimum(np.ceil(lines.lengths * random.uniform(0.25, 0.75, lines.line_count)), lines.lengths - 1)
    at_end = lines.lengths - lengths
    begins = np.choose(random.choice(3, lines.line_count, p=[0.5, 0.3, 0.2]), [at_end, at_end - 1, 0])
    return Batch(batch.vocabulary, lines.where(~_in_stretch(lines, begins, lengths)))


def in_third_language(batch: Batch, random: np.random.Generator) -> Batch:
    """Imitate another language, in which most words are out of the vocabulary and the rest are known by chance.

    Each line gets a random relatedness of that language, up to 1. A share of 0.2 times that of its words stay, like the
    short words that related languages share. As many become a random known word, and the rest become unknown.
    """
    words, lines = batch.vocabulary.words, batch.lines
    draws = random.random(len(lines.tokens))
    relatedness = random.uniform(0.01, 1, lines.line_count)
    draws /= relatedness[lines.line_ids]
    unknown_word = len(words)
    replacements = np.where(draws < 2 * _KEPT_SHARE, random.integers(len(words), size=len(draws)), unknown_word)
    is_replaced = batch.vocabulary.has_letter[lines.tokens] & (draws > _KEPT_SHARE)
    tokens = np.where(is_replaced, replacements, lines.tokens)
    return Batch(BatchVocabulary([*words, _OUT_OF_VOCABULARY]), Lines(tokens, lines.starts))


def _in_stretch(lines: Lines, begins: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Mark `lengths[i]` tokens of each line i, from its position `begins[i]` on."""
    offsets = lines.positions - begins[lines.line_ids]
    return (offsets >= 0) & (offsets < lengths[lines.line_ids])
