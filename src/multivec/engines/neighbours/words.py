"""Answer queries about words: their vectors, their neighbours, analogies and cosines.

Within one language, neighbours are ranked by cosine. Across languages they are ranked by CSLS (Conneau et al., 2018;
see `data/vectors/csls.py`), which marks down the hubs that are near to everything. In this module `lang` is the
language of the query, and `to` is the language of the answers.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from multivec.base.checks import check_count, check_limit
from multivec.base.errors import InputError
from multivec.base.text.tokenizers import tokenize
from multivec.data.space import Space
from multivec.data.vectors.csls import by_csls
from multivec.data.vectors.lookup import LookupResult
from multivec.data.vectors.storage import Rows, row_cosines, unit
from multivec.data.vectors.top_k import by_cosine
from multivec.data.vectors.weights import WeightKind
from multivec.engines.neighbours.suggestions import unknown_word

Scored = list[tuple[Any, float]]  # words or ids with their scores, best first
Filter = Callable[[Any], object] | Iterable[str | int]  # the words that may be answers, or a test for them
Ranking = Literal["csls", "cosine"]


class Among(TypedDict, total=False):
    """The keyword arguments that restrict the candidates for neighbours, and choose how they are ranked."""

    among: Filter | None
    limit: int | None
    rank: Ranking | None


def find_all(space: Space, lang: str, words: Sequence[str], weights: WeightKind = "input") -> LookupResult:
    """Look up a vector for every word, in a new matrix, or raise `UnknownWordError` for the first that has none.

    An out-of-vocabulary word can get an input vector from its character n-grams, but no other kind of `weights`.
    """
    entries = space.lookup(lang).find(words)
    has_vector = entries.known if weights == "input" else entries.rows >= 0
    if not has_vector.all():
        raise unknown_word(space, lang, words[int(has_vector.argmin())])
    if weights == "input":
        return entries
    return entries._replace(vectors=space.languages[lang].weights.matrix(weights, entries.rows))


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
    """Find the `k` neighbours of each word, or of each row of a matrix. A word is not its own neighbour."""
    check_count("k", k)
    if rank not in (None, "csls", "cosine"):
        raise InputError(f"rank must be csls or cosine, not {rank!r}")
    target = space.languages[to]
    candidates = _candidate_rows(space, to, among, limit)
    if isinstance(queries, np.ndarray):
        check_query_vectors(queries, space.dim)
        query_rows, vectors = np.full(len(queries), -1), queries
    else:
        query_rows, vectors, _ = find_all(space, lang, queries)

    # One more than k is fetched, since the query word itself may be among them.
    if rank == "csls" or (rank is None and lang != to):
        neighbours = by_csls(vectors, space.languages[lang], target, k + 1, candidates)
    else:
        # The default ranking of a word's neighbours marks rare words down, since some are near any word by chance.
        discounts_rare_words = rank is None and not isinstance(queries, np.ndarray)
        factors = space.rare_word_factors(to) if discounts_rare_words else None
        neighbours = by_cosine(vectors, target.vectors, k + 1, candidates, factors)
    return [
        scored_names(target.vocabulary.user_words, rows, scores, k, excluded_rows=[query_row] if lang == to else [])
        for rows, scores, query_row in zip(*neighbours, query_rows.tolist(), strict=True)
    ]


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
    """Solve an analogy by vector arithmetic (Mikolov et al., 2013).

    The answers are the words nearest to `sum(positive) - sum(negative)` over unit vectors, apart from those words.
    """
    check_count("k", k)
    words = [*negative, *positive]
    if not words:
        raise InputError("give at least one positive or negative word")
    entries = find_all(space, lang, words)
    signs = np.repeat(np.array([-1, 1], np.float32), [len(negative), len(positive)])
    query = signs @ unit(entries.vectors)
    if np.abs(query).max() < 1e-6:
        raise InputError("the positive and the negative words cancel out; give different words on the two sides")
    target = space.languages[to]
    [rows], [cosines] = by_cosine(query[None], target.vectors, k + len(words), _candidate_rows(space, to, among, limit))
    query_rows = entries.rows.tolist() if lang == to else []
    return scored_names(target.vocabulary.user_words, rows, cosines, k, excluded_rows=query_rows)


def odd_one_out(space: Space, words: Sequence[str], lang: str) -> int:
    """Give the position of the word that is farthest from the mean of all the words."""
    if len(words) < 3:
        raise InputError(f"the odd one out needs a list of three words or more, not {list(words)!r}")
    vectors = unit(find_all(space, lang, words).vectors)
    return int((vectors @ vectors.mean(axis=0)).argmin())


def count(space: Space, word: str, lang: str) -> int:
    """Give how often a word occurred in the training texts, or 0 if the model lacks it."""
    counts = space.languages[lang].vocabulary.counts
    if counts is None:
        raise InputError("a vector file has no counts; its words are mostly in the order of their frequency")
    [row] = space.lookup(lang).rows([word])
    return int(counts[row]) if row >= 0 else 0


def word_cosines(
    space: Space, firsts: Sequence[str], seconds: Sequence[str], lang: str, to: str, strict: bool
) -> np.ndarray:
    """Give the cosine of each pair that is two single words, and NaN for the pairs that must be compared as texts.

    An out-of-vocabulary word is treated as a text. With `strict` it is a word, and raises an error if it has no vector.
    """
    word_pairs = [
        number
        for number in range(len(firsts))
        if _is_word(space, firsts[number], lang, strict) and _is_word(space, seconds[number], to, strict)
    ]
    cosines = np.full(len(firsts), np.nan, np.float32)
    if word_pairs:
        first_words = find_all(space, lang, [firsts[number] for number in word_pairs])
        second_words = find_all(space, to, [seconds[number] for number in word_pairs])
        cosines[word_pairs] = row_cosines(first_words.vectors, second_words.vectors)
    return cosines


def _is_word(space: Space, text: object, lang: str, may_be_unknown: bool) -> bool:
    if not isinstance(text, str):
        return False
    if text in space.languages[lang].vocabulary.rows:  # this includes phrases, which have spaces
        return True
    if len(text.split(maxsplit=1)) != 1:
        return False
    lookup = space.lookup(lang)
    if may_be_unknown:
        return len(tokenize(text, lookup.rules)) == 1
    return lookup.rows([text])[0] >= 0


def scored_names(
    names: Sequence[Any], rows: np.ndarray, scores: np.ndarray, k: int, excluded_rows: Collection[int]
) -> Scored:
    """Turn ranked rows into up to `k` pairs of a name and a score."""
    ranked = zip(rows.tolist(), scores.tolist(), strict=True)
    return [(names[row], score) for row, score in ranked if row not in excluded_rows][:k]


def check_query_vectors(vectors: np.ndarray, dim: int) -> None:
    if vectors.ndim != 2 or vectors.shape[1] != dim:
        raise InputError(f"a query vector must have the model's {dim} numbers; these have the shape {vectors.shape}")
    if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
        raise InputError("a query vector that is all zeros (a text with no known word) or not finite has no neighbours")


def _candidate_rows(space: Space, lang: str, among: Filter | None, limit: int | None) -> Rows:
    """Choose the rows that may be answers: those among the `limit` most frequent words that `among` allows."""
    check_limit(limit)
    vocabulary = space.languages[lang].vocabulary
    frequent = slice(None) if limit is None else vocabulary.frequent(limit)
    if among is None:
        return frequent
    if isinstance(among, str):
        raise InputError(f"among takes a collection of words or a function, such as [{among!r}]")
    rows = np.arange(len(vocabulary))[frequent]
    if callable(among):
        return rows[[bool(among(vocabulary.user_words[row])) for row in rows.tolist()]]
    allowed_rows = space.lookup(lang).rows(vocabulary.as_stored(list(among)))
    return rows[np.isin(rows, allowed_rows)]
