"""Find the training texts that are nearest to a query, in a model that has paragraph vectors.

Such a model may keep two vectors for each text: the trained paragraph vector, and the mean of its words' vectors. The
two kinds cannot be compared with each other, so a query is compared with vectors of its own kind.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from multivec.base.checks import check_count
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.top_k import by_cosine
from multivec.engines.neighbours.words import Scored, check_query_vectors, scored_names


def near_documents(documents: Documents, ids: Sequence[Any], k: int) -> list[Scored]:
    """Find the neighbours of training texts by their paragraph vectors. A text is not its own neighbour."""
    rows = np.array([documents.row(document_id) for document_id in ids], int)
    return _nearest(documents, documents.vectors[rows], documents.vectors, k, query_rows=rows.tolist())


def near_texts(documents: Documents, vectors: np.ndarray, k: int) -> list[Scored]:
    """Find the neighbours of new texts. Their `vectors` are means of words, or inferred if the model keeps no means."""
    return _nearest(documents, vectors, documents.means or documents.vectors, k)


def near_vectors(documents: Documents, vectors: np.ndarray, k: int) -> list[Scored]:
    """Find the neighbours of vectors of either kind. Both kinds are searched, and the closer best match wins."""
    check_query_vectors(vectors, documents.vectors.dim)
    by_kind = [_nearest(documents, vectors, kind, k) for kind in (documents.vectors, documents.means) if kind]
    return [max(alternatives, key=_best_cosine) for alternatives in zip(*by_kind, strict=True)]


def _best_cosine(neighbours: Scored) -> float:
    _, cosine = neighbours[0]
    return cosine


def _nearest(
    documents: Documents, queries: np.ndarray, candidates: Storage, k: int, query_rows: Sequence[int] = ()
) -> list[Scored]:
    """Rank the candidates for each query. If the queries are training texts, `query_rows` says which."""
    check_count("k", k)
    ids = documents.ids or range(len(candidates))
    results: list[Scored] = []
    # One more than k is fetched, since the query itself may be among them.
    for number, (rows, cosines) in enumerate(zip(*by_cosine(queries, candidates, k + 1), strict=True)):
        if queries[number].any():
            results.append(scored_names(ids, rows, cosines, k, excluded_rows=query_rows[number : number + 1]))
        else:  # a text with no known word has no neighbours
            results.append([])
    return results
