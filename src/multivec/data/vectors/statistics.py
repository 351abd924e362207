"""What a text's vector needs to know of the training text. It is stored, so that it never depends on the batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.vectors.storage import Rows, Storage, unit
from multivec.data.vectors.stored import Arrays, Stored
from multivec.data.vectors.vocabulary import Vocabulary

BAG_METHODS = ("idf", "sif", "mean")  # best first
_SIF_SMOOTHING = 3e-3
_SAMPLES, _SAMPLE_TOKENS = 2000, 64
_POWER_STEPS = 12


@dataclass(frozen=True, eq=False)
class TextStatistics:
    """`idf` and `sif` hold a float32 weight for each word, and then one for row -1, any unseen word."""

    idf: np.ndarray | None = None
    sif: np.ndarray | None = None
    common: np.ndarray | None = None  # unit rows, the directions that sif removes

    @classmethod
    def count(cls, vocabulary: Vocabulary) -> "TextStatistics":
        """The weights, as far as there are counts. An unseen word weighs as much as the rarest."""
        if vocabulary.counts is None or not len(vocabulary):
            return cls()
        rarest = len(vocabulary) - 1 - vocabulary.counts[::-1].argmin()
        sif, idf = smooth_inverse_frequency(vocabulary.counts, _SIF_SMOOTHING), None
        if vocabulary.line_counts is not None and vocabulary.lines:
            idf = np.log((vocabulary.lines + 1) / np.maximum(vocabulary.line_counts, 1)).astype(np.float32)
        return cls(*(None if weights is None else np.append(weights, weights[rarest]) for weights in (idf, sif)))

    @classmethod
    def fit(cls, vocabulary: Vocabulary, vectors: Storage, texts: Sequence[Lines]) -> "TextStatistics":
        """The weights, and the common component of the texts, whose tokens are rows of the vocabulary or past them."""
        from multivec.data.vectors.pooling import pool

        counted, total = cls.count(vocabulary), sum(len(text.tokens) for text in texts)
        if counted.sif is None or not total:
            return counted
        sample = Lines.joined(_sample(text, len(text.tokens) / total) for text in texts if len(text.tokens))
        rows, sample = sample.below(len(vocabulary)).compacted()
        return replace(counted, common=_common_component(pool(vectors[rows], counted.sif[rows], sample)))

    def continued(self, new: "TextStatistics", share: float) -> "TextStatistics":
        """`new` has the weights of both texts and the common component of the new one, which is that share of all."""
        if self.common is None or new.common is None or new.common.shape != self.common.shape:
            return new if self.common is None else replace(new, common=self.common)
        sign = np.sign((self.common * new.common).sum())
        return replace(new, common=unit((1 - share) * self.common + share * sign * new.common))

    def frozen(self, new: "TextStatistics") -> "TextStatistics":
        """As they are, so that every text keeps its vector. Only the weights of new words come from `new`."""
        idf, sif = (
            None if before is None or now is None else np.insert(before, -1, now[len(before) - 1 : -1])
            for before, now in ((self.idf, new.idf), (self.sif, new.sif))
        )
        return TextStatistics(idf, sif, self.common)

    def take(self, rows: Rows) -> "TextStatistics":
        idf, sif = (None if all_ is None else np.append(all_[:-1][rows], all_[-1]) for all_ in (self.idf, self.sif))
        return TextStatistics(idf, sif, self.common)

    @property
    def methods(self) -> list[str]:
        """Those that these statistics can serve, best first."""
        able = {"idf": self.idf is not None, "sif": self.sif is not None and self.common is not None, "mean": True}
        return [method for method in BAG_METHODS if able[method]]

    def weights(self, rows: np.ndarray, method: str) -> np.ndarray:
        weights = {"idf": self.idf, "sif": self.sif}.get(method)
        return np.ones(len(rows), np.float32) if weights is None else weights[rows]

    def arrays(self) -> Arrays:
        return {"idf": self.idf, "sif": self.sif, "common": self.common}

    @classmethod
    def restore(cls, stored: Stored, size: int, dim: int) -> "TextStatistics":
        idf, sif = (stored.optional(name, np.float32, size + 1) for name in ("idf", "sif"))
        return cls(idf, sif, stored.optional("common", np.float32, None, dim))


def smooth_inverse_frequency(counts: np.ndarray, smoothing: float) -> np.ndarray:
    """Each word's weight in a text, as in Arora et al. (2017)."""
    return (smoothing / (smoothing + np.maximum(counts, 1) / max(counts.sum(), 1))).astype(np.float32)


def _sample(text: Lines, share: float) -> Lines:
    """Evenly spaced lines. Of a long line, only a stretch is taken."""
    count = min(max(round(_SAMPLES * share), 1), len(text.tokens))
    places = np.arange(count) * len(text.tokens) // count
    lines = np.searchsorted(text.starts, places, "right") - 1
    begins = np.unique(places - (places - text.starts[lines]) % _SAMPLE_TOKENS)
    line_ends = text.starts[np.searchsorted(text.starts, begins, "right")]
    return text.cut(begins, np.minimum(line_ends, begins + _SAMPLE_TOKENS))


def _common_component(vectors: np.ndarray) -> np.ndarray:
    """The first singular vector, as a row; no row if removing it would leave nothing of the texts."""
    vectors = vectors.astype(np.float64)
    direction = vectors.sum(axis=0)
    for _ in range(_POWER_STEPS):  # einsum, unlike BLAS, rounds alike at every thread count
        along = np.einsum("ij,j", vectors, direction / (np.sqrt(np.square(direction).sum()) or 1))
        direction = np.einsum("ij,i", vectors, along)
    if not 0 < np.square(along).sum() < (1 - 1e-9) * np.square(vectors).sum():
        return np.empty((0, vectors.shape[1]), np.float32)
    return (direction / np.sqrt(np.square(direction).sum())).astype(np.float32)[None]
