"""Compute the document vectors of the cross-lingual classification test (Klementiev et al., 2012).

    vector(text) = Σ count(w) · idf(w) · vector(w) / Σ idf(w), over the distinct known words w of the text
    idf(w) = log(number of texts / number of texts that have w)

The idf comes from the test's own texts, so any vector file can be tested.
"""

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.pooling import pool


def tfidf_vectors(word_vectors: np.ndarray, texts: Lines, idf_texts: Lines) -> np.ndarray:
    """Return a vector for each of `texts`, with the idf of `idf_texts`. Tokens are rows of `word_vectors`, or -1."""
    document_frequencies = np.bincount(_distinct_known_words(idf_texts).tokens, minlength=len(word_vectors))
    idf = np.log(idf_texts.line_count / np.maximum(document_frequencies, 1)).astype(np.float32)
    known, distinct = texts.where(texts.tokens >= 0), _distinct_known_words(texts)
    # `pool` divides by the idf of all tokens, but the formula divides by that of the distinct words.
    scales = known.sums(idf[known.tokens]) / np.maximum(distinct.sums(idf[distinct.tokens]), 1e-9)
    return pool(word_vectors, idf, known) * scales[:, None].astype(np.float32)


def _distinct_known_words(texts: Lines) -> Lines:
    """Keep only the first occurrence of each known word in each text."""
    known = texts.where(texts.tokens >= 0)
    text_and_word = known.line_ids << 32 | known.tokens  # the two ids packed into one integer
    is_first = np.zeros(len(known.tokens), bool)
    is_first[np.unique(text_and_word, return_index=True)[1]] = True
    return known.where(is_first)
