"""Keeping rare words out of the neighbours of familiar ones.

All vectors of skip-gram share one direction, and a word that was seldom seen has little else. That makes it close to
everything. So the rarer a word, the more of that direction is taken from it.
"""

import numpy as np

from multivec.space import Space
from multivec.text.lines import slices
from multivec.training.job import Job
from multivec.vectors.vocabulary import Vocabulary

_HALF_COUNT, _STEEPNESS = 9, 4  # a word seen so often loses half
_BLOCK = 8192  # rows


def centre_rare_words(job: Job, weights: np.ndarray, vocabularies: dict[str, Vocabulary], start: Space | None) -> None:
    """An earlier model's words stay, since they have had their turn."""
    for lang, vocabulary in vocabularies.items():
        vectors, counts = weights[job.languages[lang].inputs], vocabulary.frequencies
        roots = np.sqrt(counts, dtype=np.float32)
        mean = np.einsum("i,ij", roots / roots.sum(), vectors)  # einsum, unlike BLAS, rounds alike on any threads
        shares = (1 / (1 + (counts / _HALF_COUNT) ** _STEEPNESS)).astype(np.float32)
        shares[: len(start.languages[lang].vocabulary) if start and lang in start.languages else 0] = 0
        for run in slices(len(vectors), _BLOCK):
            vectors[run] -= shares[run, None] * mean
