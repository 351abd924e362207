"""Neighbours among a model's training texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from multivec.base.checks import check_count
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.top_k import by_cosine
from multivec.engines.neighbours.words import Scored, checked_vectors, named


def near_documents(documents: Documents, names: Sequence[Any], k: int) -> list[Scored]:
    rows = np.array([documents.row(name) for name in names], int)
    return _nearest(documents, documents.vectors[rows], documents.vectors, k, rows.tolist())


def near_texts(documents: Documents, vectors: np.ndarray, k: int) -> list[Scored]:
    """The vectors are those of `embed`, or inferred ones if the model has no means."""
    return _nearest(documents, vectors, documents.means or documents.vectors, k)


def near_vectors(documents: Documents, vectors: np.ndarray, k: int) -> list[Scored]:
    """A vector may be a paragraph vector or one from `embed`. It is nearer to its own kind."""
    checked_vectors(vectors, documents.vectors.dim)
    both = (_nearest(documents, vectors, own, k) for own in (documents.vectors, documents.means) if own)
    return [max(found, key=lambda own: own[0][1]) for found in zip(*both, strict=True)]


def _nearest(
    documents: Documents, vectors: np.ndarray, among: Storage, k: int, own: Sequence[int] = ()
) -> list[Scored]:
    check_count("k", k)
    names = documents.ids or range(len(among))
    found = enumerate(zip(*by_cosine(vectors, among, k + 1), strict=True))
    return [named(names, rows, scores, own[n : n + 1], k) if vectors[n].any() else [] for n, (rows, scores) in found]
