"""The similarity test: how well a model's similarities of words or sentences agree with people's scores.

This is the protocol of WordSim-353 (Finkelstein et al., 2002) and of the STS benchmarks. The scores are Pearson's
correlation, and Spearman's, which is Pearson's correlation of the ranks.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import tokenize
from multivec.data.io.datasets import read_scored_pairs
from multivec.data.io.file_names import language_in_name
from multivec.data.space import Space
from multivec.data.vectors.storage import row_cosines
from multivec.engines.embedding.similarity import TextList, similarities
from multivec.engines.language_choice import Direction, choose_languages
from multivec.evaluation.coverage import measure_coverage
from multivec.evaluation.inputs import read_test_set
from multivec.evaluation.scores import Scores, percent
from multivec.model import Model
from multivec.model.texts import Measure
from multivec.model.types import DataFrame

# Similarities are rounded to this many places, so that pairs which differ only by rounding errors are tied.
_TIE_DECIMALS = 6


@dataclass(frozen=True, repr=False)
class SimilarityScores(Scores):
    """The result of `similarity`.

    Attributes:
        method: How the pairs were compared. It is `cosine` for pairs of words.
        spearman: Spearman's correlation over the covered pairs, from -1 to 1.
        pearson: Pearson's correlation over the covered pairs.
        covered: The number of pairs that have vectors. A word's vector may be made from its character n-grams.
        total: The number of pairs.
        token_coverage: The percentage of the tokens that are in the vocabulary, or None for pairs of words.
        known: The number of covered pairs that have a word of the vocabulary on each side.
    """

    method: str
    spearman: float
    pearson: float
    covered: int
    total: int
    token_coverage: float | None
    known: int


class _Predictions(NamedTuple):
    """The model's similarities for a test set. The fields without a comment are those of `SimilarityScores`."""

    method: str
    similarities: np.ndarray  # of the covered pairs
    is_covered: np.ndarray  # a boolean for each pair
    known: int
    token_coverage: float | None


def similarity(
    model: Model,
    pairs: PathLike | Iterable[tuple[str | Sequence[str], str | Sequence[str], float]] | DataFrame,
    lang: str | None = None,
    to: str | None = None,
    *,
    method: Measure | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> SimilarityScores:
    """Measure how well a model's similarities correlate with people's scores. Pairs without vectors are left out.

    Args:
        model: The model to test.
        pairs: A file, a data frame or rows of (first, second, score). Each side is a word, a text or a token list.
        lang: The language of the first side. It may be left out if the model has only one, or if the file's name
            mentions it.
        to: The language of the second side. The default is `lang`.
        method: How to compare texts, as in `Model.similarity`. By default a test set of mostly single words is
            compared by cosine.
        encoding: The encoding of the file. The default is UTF-8.
        header: Whether the file's first row is a header. By default its content decides.

    Returns:
        Spearman's and Pearson's correlations, and the coverage.
    """
    space = model.space
    if isinstance(pairs, str | os.PathLike) and not (lang or to):
        lang = language_in_name(pairs, space.languages)
    langs = choose_languages(space, lang, to)
    read = partial(read_scored_pairs, encoding=encoding, header=header)
    name, rows = read_test_set(pairs, read, "first", "second", "score")
    firsts, seconds, human_scores = zip(*rows, strict=True)
    if method is None and _are_mostly_words(firsts + seconds):
        predictions = _compare_words(space, firsts, seconds, langs)
    else:
        predictions = _compare_texts(space, name, firsts, seconds, langs, method or space.default_method)

    gold = np.array(human_scores, np.float64)[predictions.is_covered]
    if not np.isfinite(gold).all():
        raise InputError(f"every score in {name} must be a finite number")
    if len(gold) < 2:
        raise InputError(f"the model knows {len(gold)} of the {len(rows):,} pairs in {name}; check the language")
    if np.ptp(gold) == 0 or np.ptp(predictions.similarities) == 0:
        raise InputError(f"there is no correlation to measure: all covered pairs in {name} have the same score")
    predicted = predictions.similarities.round(_TIE_DECIMALS)
    return SimilarityScores(
        method=predictions.method,
        spearman=spearman(gold, predicted),
        pearson=_pearson(gold, predicted),
        covered=len(gold),
        total=len(rows),
        token_coverage=predictions.token_coverage,
        known=predictions.known,
    )


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    """Return Spearman's rank correlation. Equal values share the mean of their ranks."""
    return _pearson(_ranks(first), _ranks(second))


def _pearson(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(first, second)[0, 1])


def _ranks(values: np.ndarray) -> np.ndarray:
    """Rank the values from 1, and give tied values their mean rank: [5, 7, 7] has the ranks [1, 2.5, 2.5]."""
    _, tie_of_value, tie_sizes = np.unique(values, return_inverse=True, return_counts=True)
    mean_ranks = np.cumsum(tie_sizes) - (tie_sizes - 1) / 2
    return mean_ranks[tie_of_value]


def _are_mostly_words(texts: TextList) -> bool:
    """Tell a test set of words, which may have a few phrases, from one of sentences or of token lists."""
    is_word = [len(tokenize(text)) == 1 for text in texts if isinstance(text, str)]
    return len(is_word) == len(texts) and sum(is_word) > len(texts) / 2


def _compare_words(space: Space, firsts: Sequence[str], seconds: Sequence[str], langs: Direction) -> _Predictions:
    first, second = space.lookup(langs.lang).find(firsts), space.lookup(langs.to).find(seconds)
    is_covered = np.logical_and(first.vectors.any(axis=1), second.vectors.any(axis=1))
    is_known = is_covered & (first.rows >= 0) & (second.rows >= 0)
    cosines = row_cosines(first.vectors, second.vectors)[is_covered]
    return _Predictions("cosine", cosines, is_covered, int(is_known.sum()), token_coverage=None)


def _compare_texts(
    space: Space, name: str, firsts: TextList, seconds: TextList, langs: Direction, method: str
) -> _Predictions:
    first, second = measure_coverage(space, name, langs.lang, firsts), measure_coverage(space, name, langs.to, seconds)
    is_covered = first.has_known_word & second.has_known_word
    covered_firsts, covered_seconds = (list(compress(side, is_covered)) for side in (firsts, seconds))
    values = similarities(space, covered_firsts, covered_seconds, langs.lang, langs.to, method)
    token_coverage = percent(Lines.joined([first.rows, second.rows]).tokens >= 0)
    return _Predictions(method, values, is_covered, int(is_covered.sum()), token_coverage)
