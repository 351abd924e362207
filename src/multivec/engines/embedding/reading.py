"""Turn a block of texts into the words and phrases that a model knows."""

import numpy as np

from multivec.base.text.block import Block, TokenBlock
from multivec.base.text.lines import Lines
from multivec.base.text.scan import Scanned, expanded, scan
from multivec.base.text.tokenizers import not_punctuation
from multivec.data.vectors.lookup import Lookup
from multivec.data.vectors.phrases import phrases_of


def read_words(lookup: Lookup, block: Block) -> Scanned:
    """Tokenise texts as the model does, and replace each out-of-vocabulary token by the known words in it.

    For example, a vector file may lack "(Berlin)," but have "Berlin". Token lists are taken as they are.
    """
    if block.is_tokenized:
        return scan(block, lookup.rules)
    if has_spaced_keys(lookup):
        # A text that is itself a word of the vocabulary, as "New York" is in some vector files, stays whole.
        vocabulary = lookup.language.vocabulary.rows
        block = TokenBlock([[line] if line in vocabulary else line.split() for line in block.lines()])
    scanned = scan(block, lookup.rules)
    replacements = {}
    for index in np.flatnonzero(lookup.token_rows(scanned.words) < 0).tolist():
        token = scanned.words[index]
        if (parts := lookup.parts(token)) != [token]:
            replacements[index] = parts
    return _replace_words(scanned, replacements) if replacements else scanned


def _replace_words(scanned: Scanned, replacements: dict[int, list[str]]) -> Scanned:
    """Replace some of the distinct words, given by their index, each by a list of words."""
    # The new words are appended. Old word i then stands for `sizes[i]` words in a row, from `firsts[i]` on.
    old_count, replaced = len(scanned.words), list(replacements)
    words = scanned.words + [part for parts in replacements.values() for part in parts]
    sizes = np.ones(old_count, np.int64)
    sizes[replaced] = list(map(len, replacements.values()))
    firsts = np.arange(old_count)
    firsts[replaced] = old_count + np.cumsum(sizes[replaced]) - sizes[replaced]
    return Scanned(words, expanded(scanned.lines, firsts, sizes, np.arange(len(words), dtype=np.int32)))


def join_phrases(lookup: Lookup, scanned: Scanned) -> Scanned:
    """Replace the words of each phrase that the model learned, such as "new york", by one token."""
    vocabulary = lookup.language.vocabulary
    if not (phrases := phrases_of(vocabulary)):
        return scanned
    rows = scanned.lines.renumbered(lookup.token_rows(scanned.words))
    # Joining puts a phrase's row in place of its first word, and -1 in place of its other words.
    joined_rows = phrases.joined(rows).tokens
    is_in_phrase = joined_rows != rows.tokens
    starts_phrase = is_in_phrase & (joined_rows >= 0)
    phrase_rows, phrase_indices = np.unique(joined_rows[starts_phrase], return_inverse=True)
    words = scanned.words + [vocabulary.words[row] for row in phrase_rows.tolist()]
    tokens = scanned.lines.tokens.copy()
    tokens[starts_phrase] = len(scanned.words) + phrase_indices
    return Scanned(words, Lines(tokens, rows.starts).where(starts_phrase | ~is_in_phrase))


def have_words(scanned: Scanned, known: np.ndarray) -> np.ndarray:
    """Return whether each text has a word that `known` marks. Punctuation does not count, since all texts have it."""
    return scanned.lines.any((known & not_punctuation(scanned.words))[scanned.lines.tokens])


def has_spaced_keys(lookup: Lookup) -> bool:
    """Tell whether texts are split at spaces although some words of the vocabulary contain a space."""
    return lookup.rules == "spaces" and lookup.language.vocabulary.has_spaces
