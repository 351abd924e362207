"""The word n-grams that paragraph vectors were trained to predict. Inference predicts them too."""

from dataclasses import dataclass

import numpy as np

from multivec.data.vectors.storage import Storage
from multivec.data.vectors.stored import Arrays, Stored


@dataclass(frozen=True, eq=False)
class WordNgrams:
    """Frequent sequences of words, with the output vectors that DBOW learned for them."""

    members: np.ndarray  # int32: for each n-gram, the rows of its words, padded with -1
    counts: np.ndarray  # int64: each n-gram's occurrences
    output: Storage

    def arrays(self) -> Arrays:
        return {"members": self.members, "counts": self.counts, **self.output.arrays("output")}

    @classmethod
    def restore(cls, stored: Stored, words: int, dim: int) -> "WordNgrams":
        members = stored.take("members", np.int32, None, None)
        if members.shape[1] < 2 or not (members[:, :2] >= 0).all() or not (members < words).all():
            raise ValueError("a word n-gram is not made of words")
        size = len(members)
        return cls(members, stored.take("counts", np.int64, size), Storage.restore(stored, "output", size, dim))
