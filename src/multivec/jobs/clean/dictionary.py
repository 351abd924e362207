"""Look up the usual translations of a memory's words in the aligner's table."""

from bisect import bisect_left

import numpy as np
from scipy import sparse

from multivec.engines.alignment.batch import Batch
from multivec.jobs.clean.constants import POSSIBLE_TRANSLATION, RARE_MEANING


class Dictionary:
    """The translations of one side's words.

    Args:
        exp_pmi: p(a, b) / (p(a) p(b)), with a row for each word a of `side` and a column for each word b of `other`.
        side: A sample of the side whose words are looked up.
        other: The same sample's other side.
    """

    def __init__(self, exp_pmi: sparse.sparray, side: Batch, other: Batch) -> None:
        words, translations = side.vocabulary.words, other.vocabulary.words
        self._rows = {word: row for row, word in enumerate(words)}
        self._columns = {translation: column for column, translation in enumerate(translations)}
        self._exp_pmi = exp_pmi = exp_pmi.tocsr()
        self._frequencies = np.bincount(other.lines.tokens, minlength=len(translations)) / max(
            len(other.lines.tokens), 1
        )
        probabilities = self._frequencies[exp_pmi.indices]
        probabilities *= exp_pmi.data  # p(b | a) for each entry of the matrix
        self._highest = np.zeros(len(words))  # the probability of each word's likeliest translation
        has_entries = np.diff(exp_pmi.indptr) > 0
        self._highest[has_entries] = np.maximum.reduceat(probabilities, exp_pmi.indptr[:-1][has_entries])

        # These lists have each word's possible translations, by rising probability. `_starts` tells where they begin.
        possible = np.flatnonzero(probabilities >= POSSIBLE_TRANSLATION)
        self._starts = possible.searchsorted(exp_pmi.indptr).tolist()
        rows = exp_pmi.indptr.searchsorted(possible, "right")
        possible = possible[np.lexsort([exp_pmi.indices[possible], probabilities[possible], rows])]
        self._meanings = list(map(translations.__getitem__, exp_pmi.indices[possible].tolist()))
        self._meaning_probabilities = probabilities[possible].tolist()

    def meanings(self, word: str, least: float) -> list[str]:
        """List a word's translations that have at least this probability, with the likeliest last."""
        if (row := self._rows.get(word)) is None:
            return []
        end = self._starts[row + 1]
        return self._meanings[bisect_left(self._meaning_probabilities, least, self._starts[row], end) : end]

    def may_mean(self, word: str, translation: str) -> bool:
        """Tell whether a translation is common enough beside the usual one to be no mistake."""
        row, column = self._rows.get(word), self._columns.get(translation)
        if row is None or column is None:
            return False
        return bool(self._exp_pmi[row, column] * self._frequencies[column] > RARE_MEANING * self._highest[row])
