"""Texts as the words of a model."""

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.scan import Scanned, expanded, scan
from multivec.base.text.tokenizers import Block, not_punctuation
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.phrases import phrases_of


def read_words(lookup: Lookup, block: Block) -> Scanned:
    """The model's tokens, with the words that it knows in place of those that it lacks. Token lists stay as given."""
    vocabulary, is_text = lookup.language.vocabulary, isinstance(block, str)
    if isinstance(block, str) and has_spaced_keys(lookup):
        # A text that is itself a key, as "New York" is in some vector files, stays whole.
        block = [[line] if line in vocabulary.rows else line.split() for line in block.split("\n")[:-1]]
    tokens, lines = scanned = scan(block, lookup.rules)
    unknown = np.flatnonzero(lookup.token_rows(tokens) < 0).tolist() if is_text else []
    parts = {number: found for number in unknown if (found := lookup.parts(tokens[number])) != [tokens[number]]}
    if not parts:
        return scanned
    sizes = np.ones(len(tokens), np.int64)
    sizes[list(parts)] = list(map(len, parts.values()))
    firsts = np.arange(len(tokens))
    firsts[list(parts)] = len(tokens) + np.cumsum(sizes[list(parts)]) - sizes[list(parts)]
    words = tokens + [part for found in parts.values() for part in found]
    return Scanned(words, expanded(lines, firsts, sizes, np.arange(len(words), dtype=np.int32)))


def join_phrases(lookup: Lookup, scanned: Scanned) -> Scanned:
    """With each of the model's phrases in place of its words."""
    vocabulary = lookup.language.vocabulary
    if not (phrases := phrases_of(vocabulary)):
        return scanned
    rows = scanned.lines.renumbered(lookup.token_rows(scanned.words))
    joined, tokens = phrases.joined(rows).tokens, scanned.lines.tokens.copy()
    changed = joined != rows.tokens
    found, numbers = np.unique(joined[begins := changed & (joined >= 0)], return_inverse=True)
    tokens[begins] = len(scanned.words) + numbers
    words = scanned.words + [vocabulary.words[row] for row in found.tolist()]
    return Scanned(words, Lines(tokens, rows.starts).where(begins | ~changed))


def have_words(scanned: Scanned, known: np.ndarray) -> np.ndarray:
    """Whether each text has a known word. Punctuation alone would make any two texts alike."""
    return scanned.lines.any((known & not_punctuation(scanned.words))[scanned.lines.tokens])


def has_spaced_keys(lookup: Lookup) -> bool:
    return lookup.rules == "spaces" and lookup.language.vocabulary.has_spaces
