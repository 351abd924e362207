"""Give the text-level vectors their initial values: the centred word vectors, or a continued model's own."""

from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.data.space import Space
from multivec.data.vectors.statistics import smooth_inverse_frequency
from multivec.data.vectors.storage import unit
from multivec.data.vectors.subwords import NgramIndex, Subwords
from multivec.engines.training.allocation import SIF_SMOOTHING
from multivec.engines.training.text_level import constants
from multivec.engines.training.text_level.rows import TextLayout, set_residuals

# The map from a continued model's word vectors to its text-level vectors is fitted on this many frequent words.
_FITTED_WORDS = 20_000
# That fit ignores a direction whose singular value is below this share of the largest, since it would amplify noise.
_MIN_SINGULAR_SHARE = 0.01


class _AffineMap(NamedTuple):
    centre: np.ndarray
    matrix: np.ndarray | None  # None stands for the identity

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """Map the vectors. One of zeros, which stands for something unknown, stays zeros."""
        centred = vectors - self.centre * vectors.any(axis=1, keepdims=True)
        return centred if self.matrix is None else centred @ self.matrix


def initial_text_weights(
    layout: TextLayout, space: Space, start: Space | None, random: np.random.Generator
) -> np.ndarray:
    """Allocate the weight matrix. `start` is the continued model, if it has text-level vectors."""
    to_text = _fitted_map(space, start) if start else _centring_map(layout, space)
    weights = padded_zeros(layout.rows, space.dim)
    values = weights[:, : space.dim]

    median_norms = []
    for lang, language in space.languages.items():
        vectors = to_text(language.vectors[:])
        median_norms.append(np.median(np.linalg.norm(vectors, axis=1)))
        vectors = unit(vectors)  # A word vector's length mostly reflects its frequency, as the idf weight already does.
        if language.statistics.idf is None:  # Without idf weights, the vectors' lengths must weigh the words.
            vectors *= smooth_inverse_frequency(language.vocabulary.frequencies, SIF_SMOOTHING)[:, None]
        values[layout.languages[lang].inputs] = vectors
    if layout.subwords and start:
        values[layout.subwords.rows] = _ngram_vectors(start.text_subwords, layout.subwords.index, space.dim)
    elif layout.subwords:
        ngrams = to_text(_ngram_vectors(space.subwords, layout.subwords.index, space.dim))
        values[layout.subwords.rows] = ngrams / (np.mean(median_norms) or 1)
    for lang, old in start.languages.items() if start else ():
        assert old.weights.text is not None
        values[layout.languages[lang].inputs][: len(old.vocabulary)] = old.weights.text[:]

    set_residuals(layout, weights)
    if layout.subwords and not start:
        # Skip-gram leaves rare words much alike. Random n-grams tell them apart by spelling from the first step on.
        ngrams = values[layout.subwords.rows]
        ngrams += random.standard_normal(ngrams.shape, np.float32) * (constants.NGRAM_NOISE / space.dim**0.5)
        layout.rebuild_words(weights)
    return weights


def _centring_map(layout: TextLayout, space: Space) -> _AffineMap:
    """Subtract the vector of the whole corpus, which all texts have in common."""
    total, total_weight = np.zeros(space.dim), 0.0
    for lang, language in layout.languages.items():
        word_weights = (language.counts * language.input_tables.weights)[: language.size]
        total += np.einsum("i,ij", word_weights, space.languages[lang].vectors[:])
        total_weight += word_weights.sum()
    return _AffineMap((total / (total_weight or 1)).astype(np.float32), None)


def _fitted_map(space: Space, start: Space) -> _AffineMap:
    """Fit the continued model's text-level vectors to its words' present vectors, by least squares."""
    inputs, targets = [], []
    for lang, old in start.languages.items():
        assert old.weights.text is not None
        rows = np.arange(len(old.vocabulary))[old.vocabulary.frequent(_FITTED_WORDS)]
        inputs.append(space.languages[lang].vectors[rows])
        targets.append(old.weights.text[rows])
    words = np.concatenate(inputs).astype(np.float64)
    centre = words.mean(axis=0)
    matrix = np.linalg.lstsq(words - centre, np.concatenate(targets), rcond=_MIN_SINGULAR_SHARE)[0]
    return _AffineMap(centre.astype(np.float32), matrix.astype(np.float32))


def _ngram_vectors(subwords: Subwords | None, index: NgramIndex, dim: int) -> np.ndarray:
    """Return the vector that `subwords` has for each n-gram of `index`, or zeros."""
    assert index.hashes is not None
    if not subwords or not subwords.index.size:
        return np.zeros((index.size, dim), np.float32)
    rows, known = subwords.index.find(index.hashes)
    return subwords.vectors[rows] * known[:, None]
