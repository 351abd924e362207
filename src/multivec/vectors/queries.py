"""Neighbours, analogies and cosines of words, and neighbours among documents."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np

from multivec.checks import check_count, check_limit
from multivec.errors import InputError
from multivec.space import Space
from multivec.text.tokenizers import tokenize
from multivec.vectors.lookup import find_row, word_vectors
from multivec.vectors.neighbours import inverse_lengths, top_k, unit
from multivec.vectors.ranking import by_cosine, by_csls

Neighbours = list[tuple[str, float]]
Filter = Callable[[str], object] | Iterable[str]
Ranking = Literal["csls", "cosine"]


def nearest(
    space: Space,
    queries: Sequence[str] | np.ndarray,
    lang: str,
    to: str,
    k: int,
    among: Filter | None = None,
    limit: int | None = None,
    rank: Ranking | None = None,
) -> list[Neighbours]:
    """The neighbours of words, or of the rows of a matrix. A word is not its own neighbour."""
    check_count("k", k)
    if rank not in (None, "csls", "cosine"):
        raise InputError(f"rank must be csls or cosine, not {rank!r}")
    allowed = _allowed_rows(space, to, among, limit)
    own: list[int | None] = [None] * len(queries)
    if isinstance(queries, np.ndarray):
        vectors = _checked_vectors(queries, space.dim)
    else:
        vectors = word_vectors(space, lang, queries)
        if lang == to:
            own = [find_row(space, lang, word) for word in queries]
    if rank == "csls" or (rank is None and lang != to):
        rows, scores = by_csls(vectors, space.languages[lang], space.languages[to], k + 1, allowed)
    else:
        rows, scores = by_cosine(vectors, space.languages[to], k + 1, allowed)
    words = space.languages[to].vocabulary.words
    return [_named(words, rows[query], scores[query], {row}, k) for query, row in enumerate(own)]


def analogy(
    space: Space, words: Sequence[str], lang: str, to: str, k: int, among: Filter | None, limit: int | None
) -> Neighbours:
    """The words nearest to b - a + c, each of length 1, other than those three."""
    check_count("k", k)
    a, b, c = unit(word_vectors(space, lang, words))
    rows, scores = by_cosine((b - a + c)[None], space.languages[to], k + 3, _allowed_rows(space, to, among, limit))
    given = {find_row(space, lang, word) for word in words if lang == to}
    return _named(space.languages[to].vocabulary.words, rows[0], scores[0], given, k)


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
        return len(tokenize(text, space.tokenizer)) == 1 if strict else find_row(space, lang, text) is not None

    chosen = [index for index in range(len(firsts)) if is_word(firsts[index], lang) and is_word(seconds[index], to)]
    first = unit(word_vectors(space, lang, [firsts[index] for index in chosen]))
    second = unit(word_vectors(space, to, [seconds[index] for index in chosen]))
    cosines = np.full(len(firsts), np.nan, np.float32)
    cosines[chosen] = (first * second).sum(axis=1).clip(-1, 1)
    return cosines


def documents(space: Space) -> np.ndarray:
    if space.documents is None:
        raise InputError("the model has no paragraph vectors; train it with documents set to dm or dbow")
    return space.documents


def document_row(space: Space, document: str | int) -> int:
    """In a model with ids a document goes by its id, even one that is a number; in any other, by its row."""
    count = len(documents(space))
    if space.document_ids is not None:
        if str(document) not in space.document_ids:
            raise InputError(f"no document has the id {document!r}; the first one's is {space.document_ids[0]!r}")
        return space.document_ids.index(str(document))
    if not (str(document).isdecimal() and int(document) < count):
        raise InputError(f"the documents have no ids, so give a row from 0 to {count - 1}, not {document!r}")
    return int(document)


def nearest_documents(
    space: Space, vector: np.ndarray, k: int, own: int | None = None
) -> list[tuple[str | int, float]]:
    check_count("k", k)
    if not vector.any():
        return []
    matrix = documents(space)
    rows, scores = top_k(unit(vector[None]), matrix, k + 1, scale=inverse_lengths(matrix))
    return list(_named(space.document_ids or range(len(matrix)), rows[0], scores[0].clip(-1, 1), {own}, k))


def _named(names: Sequence, rows: np.ndarray, scores: np.ndarray, left_out: set[int | None], k: int) -> list:
    found = zip(rows.tolist(), scores.tolist(), strict=True)
    return [(names[row], score) for row, score in found if row not in left_out][:k]


def _checked_vectors(vectors: np.ndarray, dim: int) -> np.ndarray:
    if vectors.ndim != 2 or vectors.shape[1] != dim:
        raise InputError(f"a query vector must have the model's {dim} numbers; these have the shape {vectors.shape}")
    if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
        raise InputError("a query vector that is all zeros (a text with no known word) or not finite has no neighbours")
    return vectors


def _allowed_rows(space: Space, lang: str, among: Filter | None, limit: int | None) -> np.ndarray | slice:
    check_limit(limit)
    if among is None:
        return slice(limit)
    if isinstance(among, str):
        raise InputError(f"among takes a collection of words or a function, such as [{among!r}]")
    words = space.languages[lang].vocabulary.words
    if callable(among):
        return np.flatnonzero([bool(among(word)) for word in words[:limit]])
    rows = {find_row(space, lang, word) for word in among}
    return np.array(sorted(row for row in rows if row is not None and row < (limit or len(words))), np.int64)
