"""Tests that compare two words or texts: agreement with people's scores, and finding translations."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system.files import PathLike
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import tokenize
from multivec.data.io.datasets import read_scored_pairs
from multivec.data.io.file_names import language_in_name
from multivec.data.io.sources import Parallel
from multivec.data.vectors.csls import by_csls_both_ways
from multivec.data.vectors.storage import row_cosines
from multivec.engines.embedding.methods import default_method
from multivec.engines.embedding.similarity import similarities
from multivec.engines.embedding.texts import embed
from multivec.engines.language_choice import choose_languages, open_pairs
from multivec.evaluation.coverage import coverage
from multivec.evaluation.inputs import percent, rows_of
from multivec.model import Model
from multivec.model.texts import Measure, Method


@dataclass(frozen=True)
class Similarity:
    """Correlations, from -1 to 1, over the covered pairs."""

    method: str  # "cosine" for pairs of words
    spearman: float
    pearson: float
    covered: int  # pairs that have vectors; a word's may be guessed from its n-grams
    total: int
    token_coverage: float | None  # percent; None for pairs of words
    known: int  # covered pairs with a word of the vocabulary on each side


@dataclass(frozen=True)
class Retrieval:
    """Percent of the lines whose nearest line on the other side, by CSLS, is their translation."""

    lang: str
    to: str
    method: str
    forward: float
    backward: float
    mean: float
    covered: int  # pairs with a known word on each side
    total: int
    token_coverage: tuple[float, float]


def similarity(
    model: Model,
    pairs: PathLike | Iterable[tuple[str | Sequence[str], str | Sequence[str], float]],
    lang: str | None = None,
    to: str | None = None,
    *,
    method: Measure | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> Similarity:
    """Pairs are (first, second, score): words, texts or lists of tokens. Those without vectors are left out."""
    space = model.space
    if isinstance(pairs, str | os.PathLike) and not (lang or to):
        lang = language_in_name(pairs, space.languages)
    lang, to = choose_languages(space, lang, to)
    name, rows = rows_of(
        pairs, partial(read_scored_pairs, encoding=encoding, header=header), "first", "second", "score"
    )
    firsts, seconds, scores = zip(*rows, strict=True)
    if method is None and _are_words(firsts + seconds):
        one, other = space.lookup(lang).find(firsts), space.lookup(to).find(seconds)
        covered = one.vectors.any(axis=1) & other.vectors.any(axis=1)
        known = covered & (one.rows >= 0) & (other.rows >= 0)
        used, values, token_coverage = "cosine", row_cosines(one.vectors, other.vectors)[covered], None
    else:
        tokens = coverage(space, name, lang, firsts), coverage(space, name, to, seconds)
        covered = known = tokens[0].texts & tokens[1].texts
        sides = ([texts[row] for row in np.flatnonzero(covered)] for texts in (firsts, seconds))
        used = method or default_method(space)
        values = similarities(space, next(sides), next(sides), lang, to, used)
        token_coverage = percent(Lines.joined(side.rows for side in tokens).tokens >= 0)
    gold = np.array(scores, np.float64)[covered]
    if not np.isfinite(gold).all():
        raise InputError(f"every score in {name} must be a finite number")
    if len(gold) < 2:
        raise InputError(f"the model knows {len(gold)} of the {len(rows):,} pairs in {name}; check the language")
    if not (np.ptp(gold) and np.ptp(values)):
        raise InputError(f"there is no correlation to measure: all covered pairs in {name} have the same score")
    values = values.round(6)  # pairs that are equal but for rounding are a tie
    pearson = float(np.corrcoef(gold, values)[0, 1])
    return Similarity(used, spearman(gold, values), pearson, len(gold), len(rows), token_coverage, int(known.sum()))


def _are_words(texts: Sequence[Any]) -> bool:
    is_word = [len(tokenize(text)) == 1 for text in texts if isinstance(text, str)]
    return len(is_word) == len(texts) and 2 * sum(is_word) > len(texts)


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    """Equal values share the mean of their ranks."""

    def ranks(values: np.ndarray) -> np.ndarray:
        _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
        return (np.cumsum(sizes) - (sizes - 1) / 2)[groups]

    return float(np.corrcoef(ranks(first), ranks(second))[0, 1])


def retrieval(
    model: Model,
    pairs: Parallel | Iterable[tuple[str, str]],
    lang: str | None = None,
    to: str | None = None,
    *,
    method: Method | None = None,
) -> Retrieval:
    """Each line looks for its translation among all lines of the other side. Pairs with an empty side are left out."""
    parallel = open_pairs(model.space, pairs, lang, to)
    lang, to = parallel.langs
    rows = [pair for pair in parallel.texts() if pair[0].strip() and pair[1].strip()]
    if len(rows) < 2:
        raise InputError(f"retrieval needs at least two pairs, but {parallel.name} has {len(rows)}")
    firsts, seconds = zip(*rows, strict=True)
    if (repeats := len(rows) - min(len(set(firsts)), len(set(seconds)))) > len(rows) / 100:
        warn(f"{repeats:,} of the {len(rows):,} lines repeat another; only one of each can be found")
    space = model.space
    tokens = coverage(space, parallel.name, lang, firsts), coverage(space, parallel.name, to, seconds)
    one, other = embed(space, iter(firsts), lang, method), embed(space, iter(seconds), to, method)
    has_vectors = one.any(axis=1) & other.any(axis=1)
    forward, backward = (
        percent(has_vectors & (found[:, 0] == np.arange(len(rows)))) for found in by_csls_both_ways(one, other)
    )
    return Retrieval(
        lang=lang,
        to=to,
        method=method or default_method(space),
        forward=forward,
        backward=backward,
        mean=(forward + backward) / 2,
        covered=int((tokens[0].texts & tokens[1].texts).sum()),
        total=len(rows),
        token_coverage=(tokens[0].tokens, tokens[1].tokens),
    )
