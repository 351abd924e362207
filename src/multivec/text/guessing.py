"""Which language each single text is in, by how frequent its words are in each."""

from collections.abc import Sequence

import numpy as np

from multivec.text.lines import Lines

_UNKNOWN_RANK = 300_000


def likeliest_languages(lines: Lines, ranks: Sequence[np.ndarray], counted: np.ndarray, lead: float = 0) -> np.ndarray:
    """For each line, an index into `ranks`, which has each word's rank in a language, or -1.

    Only `counted` words are evidence. The first language is taken unless another's log odds are higher by `lead`.
    """
    surprises = np.array(
        [lines.sums((np.log(np.where(own < 0, _UNKNOWN_RANK, own + 3)) * counted)[lines.tokens]) for own in ranks]
    )
    surprises[0] -= lead
    return surprises.argmin(axis=0)
