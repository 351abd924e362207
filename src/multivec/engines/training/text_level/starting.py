"""Give the text-level vectors their initial values: the centred word vectors, or a continued model's own."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from multivec.base.simd.arithmetic import padded_zeros
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.statistics import smooth_inverse_frequency
from multivec.data.vectors.storage import unit
from multivec.data.vectors.subwords import Subwords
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

    median_norms = [
        _set_words(layout, values[layout.languages[lang].inputs], language, to_text)
        for lang, language in space.languages.items()
    ]
    if layout.subwords and start:
        _set_ngrams(layout, values, start.text_subwords, lambda vectors: vectors)
    elif layout.subwords:
        usual_norm = float(np.mean(median_norms)) or 1
        _set_ngrams(layout, values, space.subwords, lambda vectors: to_text(vectors) / usual_norm)
    for lang, old in start.languages.items() if start else ():
        assert old.weights.text is not None
        values[layout.languages[lang].inputs][: len(old.vocabulary)] = old.weights.text[:]

    set_residuals(layout, weights)
    if layout.subwords and not start:
        # Skip-gram leaves rare words much alike. Random n-grams tell them apart by spelling from the first step on.
        _add_noise(layout, values[layout.subwords.rows], int(random.integers(2**63)))
        layout.rebuild_words(weights)
    return weights


def _set_words(layout: TextLayout, rows: np.ndarray, language: Language, to_text: _AffineMap) -> float:
    """Fill `rows` with the directions of the mapped word vectors, and return those vectors' median length."""
    norms = np.empty(len(rows), np.float32)

    def set_block(block: slice) -> None:
        vectors = to_text(language.vectors[block])
        norms[block] = np.linalg.norm(vectors, axis=1)
        # A word vector's length mostly reflects its frequency, as the idf weight already does.
        rows[block] = unit(vectors)

    layout.in_blocks(len(rows), set_block)
    if language.statistics.idf is None:  # Without idf weights, the vectors' lengths must weigh the words.
        rows *= smooth_inverse_frequency(language.vocabulary.frequencies, SIF_SMOOTHING)[:, None]
    return float(np.median(norms))


def _set_ngrams(
    layout: TextLayout, values: np.ndarray, source: Subwords | None, convert: Callable[[np.ndarray], np.ndarray]
) -> None:
    """Give each n-gram the converted vector that `source` has for it. Any other n-gram keeps its zeros."""
    assert layout.subwords
    rows, hashes = values[layout.subwords.rows], layout.subwords.index.hashes
    assert hashes is not None
    if not source or not source.index.size:
        return

    def set_block(block: slice) -> None:
        source_rows, is_known = source.index.find(hashes[block])
        rows[block][is_known] = convert(source.vectors[source_rows[is_known]])

    layout.in_blocks(len(rows), set_block)


def _add_noise(layout: TextLayout, rows: np.ndarray, seed: int) -> None:
    """Add Gaussian noise. Each block has a generator of its own, so the result is the same for any threads."""

    def add_to_block(block: slice) -> None:
        noise = np.random.default_rng([seed, block.start]).standard_normal(rows[block].shape, np.float32)
        rows[block] += noise * (constants.NGRAM_NOISE / rows.shape[1] ** 0.5)

    layout.in_blocks(len(rows), add_to_block)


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
