"""Adjust the text-level vectors after a run of steps, and let the word vectors profit from them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Storage, unit
from multivec.engines.training.objectives.anchor import word_plasticity
from multivec.engines.training.text_level import constants
from multivec.engines.training.text_level.rows import TextLayout, set_residuals


def level_out(layout: TextLayout, weights: np.ndarray) -> None:
    """Centre the vectors on the rare words, and shorten the longest of them.

    A text from another domain consists of rare words, and of a few frequent ones that training has lengthened by its
    many updates. Without this step, a model of Europarl lost 9 points of sentence similarity.
    """
    rare_words = []
    for language in layout.languages.values():
        by_count = np.argsort(language.counts[: language.size], kind="stable")
        rare_words.append(weights[language.inputs][by_count[: math.ceil(constants.RARE_SHARE * language.size)]])
    centre = np.concatenate(rare_words).mean(axis=0)
    if layout.subwords:
        weights[layout.subwords.rows] -= centre
    for language in layout.languages.values():
        vectors = weights[language.inputs]
        vectors -= centre
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
        vectors *= np.minimum(np.quantile(lengths, constants.LENGTH_QUANTILE) / lengths, 1)
    set_residuals(layout, weights)


def with_blended_word_vectors(layout: TextLayout, space: Space) -> Space:
    """Add a little of each text-level vector to its word vector.

    The two objectives make different errors, so the sum judges word similarity better, above all on a small corpus.
    """
    return replace(space, languages={lang: _blended(layout, language) for lang, language in space.languages.items()})


def _blended(layout: TextLayout, language: Language) -> Language:
    vectors, text_vectors = language.vectors[:], language.weights.text
    assert text_vectors is not None
    centre, blended = vectors.mean(axis=0), np.empty(vectors.shape, np.float32)

    def blend(block: slice) -> None:
        lengths = np.linalg.norm(vectors[block] - centre, axis=1, keepdims=True)
        blended[block] = vectors[block] + constants.WORD_BLEND * lengths * unit(text_vectors[block])

    layout.in_blocks(len(vectors), blend)
    return replace(language, weights=replace(language.weights, input=Storage(blended)))


@contextmanager
def limited_change(weights: np.ndarray, max_change: np.ndarray | float) -> Iterator[None]:
    """Afterwards, shorten each row's change to at most `max_change` times the row's earlier length."""
    before = weights.copy()
    yield
    weights -= before
    allowed = max_change * np.linalg.norm(before, axis=1)
    allowed[allowed == 0] = np.inf  # A row of zeros has nothing to lose.
    weights *= np.minimum(allowed / np.linalg.norm(weights, axis=1).clip(min=1e-12), 1)[:, None]
    weights += before


def pull_back(layout: TextLayout, weights: np.ndarray, initial_weights: np.ndarray, start: Space) -> None:
    """Keep only a share of each old word's change, as `objectives/anchor.py` does for the word vectors."""
    plasticity, means = np.ones(layout.rows, np.float32), []
    for lang, old in start.languages.items():
        language = layout.languages[lang]
        old_words = word_plasticity(language.counts, old.vocabulary.frequencies, layout.settings.anchor)
        plasticity[language.inputs][: len(old_words)] = old_words
        means.append(old_words.mean())
    if layout.subwords:  # An n-gram serves many words, and takes their mean. A new one, which began as zeros, is free.
        is_old = initial_weights[layout.subwords.rows].any(axis=1)
        plasticity[layout.subwords.rows] = np.where(is_old, min(means), 1)
    weights -= initial_weights
    weights *= plasticity[:, None]
    weights += initial_weights
