"""What sif needs to know of the training text. It is stored, so that a text's vector never depends on its batch."""

from dataclasses import replace

import numpy as np

from multivec.corpus.encoded import Corpus, Side
from multivec.embedding.bags import weighted_means
from multivec.embedding.weighting import COMMON, word_weights
from multivec.space import Language, Space

_SAMPLES, _SAMPLE_TOKENS = 2000, 64
_POWER_STEPS = 12


def with_statistics(space: Space, corpus: Corpus) -> Space:
    """Give each language of the corpus its own common component. The corpus's ids must be the model's rows."""
    languages = dict(space.languages)
    for lang, language in space.languages.items():
        sides = [side for part in corpus.parts for side in part.sides if side.lang == lang and len(side.tokens)]
        if sides and language.vocabulary.counts is not None:
            common = _common_component(_sample_vectors(language, sides))
            languages[lang] = replace(language, statistics=language.statistics | {COMMON: common})
    return replace(space, languages=languages)


def _sample(side: Side, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of evenly spaced lines, and how many each has. Of a long line, only a stretch is taken."""
    count = min(max(round(_SAMPLES * share), 1), len(side.tokens))
    places = np.arange(count) * len(side.tokens) // count
    lines = np.searchsorted(side.starts, places, "right") - 1
    begins = np.unique(places - (places - side.starts[lines]) % _SAMPLE_TOKENS)
    sizes = np.minimum(side.starts[np.searchsorted(side.starts, begins, "right")] - begins, _SAMPLE_TOKENS)
    return side.tokens[np.repeat(begins - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())], sizes


def _sample_vectors(language: Language, sides: list[Side]) -> np.ndarray:
    total = sum(len(side.tokens) for side in sides)
    tokens, sizes = map(np.concatenate, zip(*(_sample(side, len(side.tokens) / total) for side in sides), strict=True))
    rows, tokens = np.unique(np.where(tokens < len(language.vocabulary), tokens, -1), return_inverse=True)
    weights = word_weights(language.vocabulary, rows, "sif") * (rows >= 0)
    vectors = np.ascontiguousarray(language.input[rows], np.float32)
    return weighted_means(vectors, weights, tokens.astype(np.int32), np.concatenate([[0], np.cumsum(sizes)]), None)


def _common_component(vectors: np.ndarray) -> np.ndarray:
    """The first singular vector, as a row; no row if removing it would leave nothing of the texts."""
    vectors = vectors.astype(np.float64)
    direction = vectors.sum(axis=0)
    for _ in range(_POWER_STEPS):  # einsum, unlike BLAS, rounds alike at every thread count
        along = np.einsum("ij,j", vectors, direction / (np.sqrt(np.square(direction).sum()) or 1))
        direction = np.einsum("ij,i", vectors, along)
    if not 0 < np.square(along).sum() < (1 - 1e-9) * np.square(vectors).sum():
        return np.empty((0, vectors.shape[1]), np.float32)
    return (direction / np.sqrt(np.square(direction).sum())).astype(np.float32)[None]
