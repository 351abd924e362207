"""Embed texts with a pretrained static model, exactly as its own library does: by the mean of their pieces' vectors."""

from collections.abc import Sequence

import numpy as np

from multivec.data.vectors.pooling import pool
from multivec.data.vectors.storage import unit
from multivec.data.vectors.word_pieces import WordPieces


def embed_pieces(pieces: WordPieces, texts: Sequence[str]) -> np.ndarray:
    """Return a float32 row for each text. A text without a known piece gets zeros."""
    rows, lines = pieces.split(texts).compacted()
    means = pool(pieces.vectors[rows], np.ones(len(rows), np.float32), lines)
    return unit(means) if pieces.normalize else means
