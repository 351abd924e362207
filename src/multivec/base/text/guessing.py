"""Which language words are in, by how frequent they are in each."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from multivec.base.text.lines import Lines

_UNKNOWN_RANK = 300_000
_FUNCTION_WORDS, _LEAST_WORDS, _LEAST_PAIRS = 100, 100, 20
USUAL_WORDS = 50_000  # a large vocabulary's other words include those of many languages


def likeliest_languages(lines: Lines, ranks: Sequence[np.ndarray], counted: np.ndarray, lead: float = 0) -> np.ndarray:
    """For each line, an index into `ranks`, which has each word's rank in a language, or -1.

    Only `counted` words are evidence. The first language is taken unless another's log odds are higher by `lead`.
    """
    surprises = np.array(
        [lines.sums((np.log(np.where(own < 0, _UNKNOWN_RANK, own + 3)) * counted)[lines.tokens]) for own in ranks]
    )
    surprises[0] -= lead
    return surprises.argmin(axis=0)


class Spelling:
    """A language's sequences of three letters, which tell of words that no vocabulary has."""

    def __init__(self, words: Iterable[str]) -> None:
        self._counts = Counter(triple for word in words for triple in _triples(word))
        self._total = self._counts.total() + 1

    def fit(self, word: str) -> float:
        return sum(math.log((self._counts[triple] + 0.5) / self._total) for triple in _triples(word))


def _triples(word: str) -> Iterable[str]:
    return (f" {word} "[start : start + 3] for start in range(len(word)))


def is_foreign_text(ranks: np.ndarray) -> bool:
    """Whether running text, as its words' ranks in a language or -1, is in another.

    A small model lacks many words of its own language too, but then it finds its function words. None of those
    counts for more than 1% of the text, since related languages share a few: de, la, en.
    """
    if len(ranks) < _LEAST_WORDS:
        return False
    shares = np.bincount(ranks[(ranks >= 0) & (ranks < _FUNCTION_WORDS)]) / len(ranks)
    return bool(shares.clip(max=0.01).sum() < 0.1 and np.mean(ranks >= 0) < 2 / 3)


def is_foreign_dictionary(known: np.ndarray) -> bool:
    """`known` says for each pair whether its two languages have its words. Known words have known translations."""
    most = known.sum(axis=0).max()
    return bool(most >= _LEAST_PAIRS and known.all(axis=1).sum() < 0.1 * most)
