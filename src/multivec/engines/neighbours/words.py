"""Vectors, neighbours, analogies and cosines of words."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from multivec.base.checks import check_count, check_limit
from multivec.base.errors import InputError
from multivec.base.text.tokenizers import tokenize
from multivec.data.space import Space
from multivec.data.vectors.csls import by_csls
from multivec.data.vectors.lookup import Found
from multivec.data.vectors.storage import Rows, row_cosines, unit
from multivec.data.vectors.top_k import by_cosine
from multivec.data.vectors.weights import WeightKind
from multivec.engines.neighbours.suggestions import unknown_word

Scored = list[tuple[Any, float]]  # words or ids, best first
Filter = Callable[[Any], object] | Iterable[str | int]
Ranking = Literal["csls", "cosine"]


class Among(TypedDict, total=False):
    among: Filter | None
    limit: int | None
    rank: Ranking | None


def find_all(space: Space, lang: str, words: Sequence[str], weights: WeightKind = "input") -> Found:
    """A new row for each word, or an error. Only input weights can be made of character n-grams."""
    found = space.lookup(lang).find(words)
    if len(missing := np.flatnonzero(~found.known if weights == "input" else found.rows < 0)):
        raise unknown_word(space, lang, words[missing[0]])
    if weights == "input":
        return found
    return found._replace(vectors=space.languages[lang].weights.matrix(weights, found.rows))


def nearest(
    space: Space,
    queries: Sequence[str] | np.ndarray,
    lang: str,
    to: str,
    k: int,
    among: Filter | None = None,
    limit: int | None = None,
    rank: Ranking | None = None,
) -> list[Scored]:
    """The neighbours of words, or of the rows of a matrix. A word is not its own neighbour."""
    check_count("k", k)
    if rank not in (None, "csls", "cosine"):
        raise InputError(f"rank must be csls or cosine, not {rank!r}")
    target, allowed = space.languages[to], _allowed_rows(space, to, among, limit)
    if isinstance(queries, np.ndarray):
        own, vectors = np.full(len(queries), -1), checked_vectors(queries, space.dim)
    else:
        own, vectors, _ = find_all(space, lang, queries)
    if rank == "csls" or (rank is None and lang != to):
        found = by_csls(vectors, space.languages[lang], target, k + 1, allowed)
    else:
        trust = None if rank or isinstance(queries, np.ndarray) else space.trust(to)
        found = by_cosine(vectors, target.vectors, k + 1, allowed, trust)
    lines = zip(*found, own.tolist(), strict=True)
    return [named(target.vocabulary.given, rows, scores, [row] * (lang == to), k) for rows, scores, row in lines]


def nearest_to(
    space: Space,
    positive: Sequence[str],
    negative: Sequence[str],
    lang: str,
    to: str,
    k: int,
    among: Filter | None,
    limit: int | None,
) -> Scored:
    """The words nearest to the sum of some, less the sum of others, each of length 1; other than those."""
    check_count("k", k)
    if not (words := [*negative, *positive]):
        raise InputError("give at least one positive or negative word")
    given, target = find_all(space, lang, words), space.languages[to]
    total = np.repeat(np.array([-1, 1], np.float32), [len(negative), len(positive)]) @ unit(given.vectors)
    if np.abs(total).max() < 1e-6:
        raise InputError("the positive and the negative words cancel out")
    rows, scores = by_cosine(total[None], target.vectors, k + len(words), _allowed_rows(space, to, among, limit))
    return named(target.vocabulary.given, rows[0], scores[0], given.rows.tolist() * (lang == to), k)


def odd_one_out(space: Space, words: Sequence[str], lang: str) -> int:
    """The place of the word that is farthest from their mean."""
    if len(words) < 3:
        raise InputError(f"the odd one out needs a list of three words or more, not {list(words)!r}")
    vectors = unit(find_all(space, lang, words).vectors)
    return int((vectors @ vectors.mean(axis=0)).argmin())


def count(space: Space, word: str, lang: str) -> int:
    if (counts := space.languages[lang].vocabulary.counts) is None:
        raise InputError("a vector file has no counts; its words are mostly in the order of their frequency")
    return int(counts[row]) if (row := space.lookup(lang).rows([word])[0]) >= 0 else 0


def word_cosines(
    space: Space, firsts: Sequence[str], seconds: Sequence[str], lang: str, to: str, strict: bool
) -> np.ndarray:
    """The cosine of each pair of single words, and NaN for other pairs. If `strict`, an unknown word is an error."""

    def is_word(text: object, lang: str) -> bool:
        if not isinstance(text, str):
            return False
        if text in space.languages[lang].vocabulary.rows:
            return True
        if len(text.split(maxsplit=1)) != 1:
            return False
        return len(tokenize(text, space.lookup(lang).rules)) == 1 if strict else space.lookup(lang).rows([text])[0] >= 0

    chosen = [index for index in range(len(firsts)) if is_word(firsts[index], lang) and is_word(seconds[index], to)]
    first = find_all(space, lang, [firsts[index] for index in chosen])
    second = find_all(space, to, [seconds[index] for index in chosen])
    cosines = np.full(len(firsts), np.nan, np.float32)
    cosines[chosen] = row_cosines(first.vectors, second.vectors)
    return cosines


def named(names: Sequence[Any], rows: np.ndarray, scores: np.ndarray, left_out: Collection[int], k: int) -> list[Any]:
    found = zip(rows.tolist(), scores.tolist(), strict=True)
    return [(names[row], score) for row, score in found if row not in left_out][:k]


def checked_vectors(vectors: np.ndarray, dim: int) -> np.ndarray:
    if vectors.ndim != 2 or vectors.shape[1] != dim:
        raise InputError(f"a query vector must have the model's {dim} numbers; these have the shape {vectors.shape}")
    if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
        raise InputError("a query vector that is all zeros (a text with no known word) or not finite has no neighbours")
    return vectors


def _allowed_rows(space: Space, lang: str, among: Filter | None, limit: int | None) -> Rows:
    check_limit(limit)
    vocabulary = space.languages[lang].vocabulary
    frequent = slice(None) if limit is None else vocabulary.frequent(limit)
    if among is None:
        return frequent
    if isinstance(among, str):
        raise InputError(f"among takes a collection of words or a function, such as [{among!r}]")
    rows = np.arange(len(vocabulary))[frequent]
    if callable(among):
        return rows[[bool(among(vocabulary.given[row])) for row in rows.tolist()]]
    return rows[np.isin(rows, space.lookup(lang).rows(vocabulary.spelt(list(among))))]
