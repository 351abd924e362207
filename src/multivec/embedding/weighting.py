"""The bag-of-words methods: what each word weighs, and which methods a model can serve."""

from weakref import WeakKeyDictionary

import numpy as np

from multivec.errors import InputError
from multivec.space import Language, Space
from multivec.vectors.vocabulary import Vocabulary

BAG_METHODS = ("idf", "sif", "mean")  # best first
COMMON = "common"  # in a language's statistics: unit rows, the directions that sif removes
_SIF_SMOOTHING = 3e-3

_totals: WeakKeyDictionary[Vocabulary, int] = WeakKeyDictionary()


def word_weights(vocabulary: Vocabulary, rows: np.ndarray, method: str) -> np.ndarray:
    """Row -1, an unseen word, weighs as much as the last and rarest word."""
    if method == "idf" and vocabulary.line_counts is not None:
        return np.log((vocabulary.lines + 1) / np.maximum(vocabulary.line_counts[rows], 1))
    if method == "sif" and vocabulary.counts is not None:
        if vocabulary not in _totals:
            _totals[vocabulary] = max(int(vocabulary.counts.sum()), 1)
        return _SIF_SMOOTHING / (_SIF_SMOOTHING + vocabulary.counts[rows] / _totals[vocabulary])
    return np.ones(len(rows))


def bag_methods(language: Language) -> list[str]:
    """Those that the language has the statistics for, best first."""
    vocabulary = language.vocabulary
    able = {
        "sif": vocabulary.counts is not None and COMMON in language.statistics,
        "idf": vocabulary.line_counts is not None and vocabulary.lines > 0,
        "mean": True,
    }
    return [method for method in BAG_METHODS if able[method]]


def default_method(space: Space) -> str:
    """The best method that all languages of the model can serve, so that their vectors compare."""
    able = [bag_methods(language) for language in space.languages.values()]
    return next(method for method in BAG_METHODS if all(method in methods for methods in able))


def choose_method(space: Space, lang: str, method: str | None, others: tuple[str, ...]) -> str:
    """A bag-of-words method that the language can serve, or one of `others`."""
    if method is None:
        return default_method(space)
    name = method.lower() if isinstance(method, str) else method
    able = [*bag_methods(space.languages[lang]), *others]
    if name in able:
        return name
    if name in BAG_METHODS:
        raise InputError(
            f"the method {name!r} needs statistics of the training text, which this model lacks, as vector files do; "
            f"use {able[0]!r}, or train a model on your own text"
        )
    raise InputError(f"method must be one of {', '.join([*BAG_METHODS, *others])}, not {method!r}")
