"""Groups texts of which only the sets of words are known, as in a search index."""

import numpy as np
from scipy import sparse

from multivec.base.text.lines import Lines
from multivec.engines.near_duplicates.constants import (
    MIN_EXCLUSIVE_WORDS,
    MIN_TEXTS_FOR_EXCLUSIVE,
    PASSAGE_WORDS,
    SHARED_BY_ALL,
)
from multivec.engines.near_duplicates.features import PLAIN, ColumnFeatures, normalised_words, word_kinds
from multivec.engines.near_duplicates.join import Matches, check_similarity_threshold, find_matches
from multivec.engines.near_duplicates.passages import discount_for
from multivec.engines.near_duplicates.weights import weigh


def near_duplicates(word_sets: Lines, threshold: float) -> list[list[int]]:
    """Group the sets of word ids whose plain Jaccard similarity with their group's first reaches `threshold`."""
    word_count = word_sets.tokens.max() + 1
    column = ColumnFeatures(
        word_sets.matrix(word_count), np.arange(word_sets.line_count), np.full(word_count, PLAIN, np.uint8)
    )
    return find_matches(*weigh([column], by_idf=False), threshold).groups()


def group_indexed_texts(words: list[str], word_sets: Lines, threshold: float) -> list[list[int]]:
    """Group the texts of an index by their weighted Jaccard similarity, and return the rows of each group."""
    check_similarity_threshold(threshold)
    words, word_sets = normalised_words(words, word_sets)
    texts = word_sets.count_matrix(len(words))
    document_frequency = np.bincount(texts.indices, minlength=len(words))
    texts.data[:] = _boilerplate_discounts(texts, document_frequency)[texts.indices]
    column = ColumnFeatures(texts, np.arange(word_sets.line_count), word_kinds(words))
    matches = find_matches(*weigh([column]), threshold)
    if word_sets.line_count >= MIN_TEXTS_FOR_EXCLUSIVE:
        _match_filled_in_templates(texts.astype(bool), document_frequency, threshold, matches)
    return matches.groups()


def _boilerplate_discounts(texts: sparse.csr_array, document_frequency: np.ndarray) -> np.ndarray:
    """Give each word a discount. Without their order, many words that occur in the same texts stand for a passage."""
    text_hashes = np.random.default_rng(0).integers(2**64, size=texts.shape[0], dtype=np.uint64)
    word_hashes = text_hashes @ Lines(texts.indices, texts.indptr).matrix(texts.shape[1], np.uint64)
    _, passage_of_word, passage_sizes = np.unique(word_hashes, return_inverse=True, return_counts=True)
    is_in_passage = passage_sizes[passage_of_word] >= PASSAGE_WORDS
    discounts = np.where(is_in_passage, discount_for(document_frequency), 1)
    return np.where(document_frequency == texts.shape[0], discounts.clip(max=SHARED_BY_ALL), discounts)


def _match_filled_in_templates(
    texts: sparse.csr_array, document_frequency: np.ndarray, threshold: float, matches: Matches
) -> None:
    """Add the pairs that share several words which no third text has, and whose plain Jaccard similarity is enough.

    Those words show that one text was made from the other, so the template that they share counts in full.
    """
    pairs = texts[:, document_frequency == 2].tocsc().indices.reshape(-1, 2)
    pairs, exclusive_words = np.unique(pairs, axis=0, return_counts=True)
    firsts, seconds = pairs[exclusive_words >= MIN_EXCLUSIVE_WORDS].T
    sizes, shared = np.diff(texts.indptr), texts[firsts].multiply(texts[seconds]).sum(axis=1)
    jaccard = shared / (sizes[firsts] + sizes[seconds] - shared)

    originals = set(matches.originals.tolist())
    for pair in np.flatnonzero(jaccard >= threshold).tolist():
        first, second = int(firsts[pair]), int(seconds[pair])
        if matches.originals[first] < 0 and matches.originals[second] < 0 and second not in originals:
            matches.originals[second], matches.similarities[second] = first, jaccard[pair]
            originals.add(first)
