"""Neighbours among a model's paragraph vectors."""

import numpy as np

from multivec.checks import check_count
from multivec.search.words import named
from multivec.vectors.documents import Documents
from multivec.vectors.top_k import by_cosine


def nearest_documents(documents: Documents, query: np.ndarray | int, k: int) -> list[tuple[str | int, float]]:
    """The query is a vector or a document's row."""
    check_count("k", k)
    vector, own = (documents.vectors[query], [query]) if isinstance(query, int) else (query, [])
    if not vector.any():
        return []
    rows, scores = by_cosine(vector[None], documents.vectors, k + 1)
    return named(documents.ids or range(len(documents.vectors)), rows[0], scores[0], own, k)
