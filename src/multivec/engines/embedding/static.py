"""Embed texts with a pretrained static model, exactly as its own library does: by the mean of their pieces' vectors."""

from collections.abc import Sequence

import numpy as np

from multivec.base.text.short_text import one_line
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.storage import unit
from multivec.data.vectors.word_pieces import WordPieces

# A text is short if it has at most this many pieces.
_SHORT_PIECES = 500


def embed_pieces(pieces: WordPieces, texts: Sequence[str]) -> np.ndarray:
    """Return a float32 row for each text. A text without a known piece gets zeros."""
    split = pieces.split(texts)
    # Finding the distinct pieces would take longer than all the rest for one short text.
    is_one_short_text = len(texts) == 1 and len(split.tokens) <= _SHORT_PIECES
    rows, lines = (split.tokens, one_line(len(split.tokens))) if is_one_short_text else split.compacted()
    means = pool(pieces.vectors[rows], np.ones(len(rows), np.float32), lines)
    return unit(means) if pieces.normalize else means
