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
        self._probabilities = sparse.csr_array(exp_pmi.shape)
        self._highest = np.zeros(len(words))  # the probability of each word's likeliest translation
        if exp_pmi.nnz:
            frequencies = np.bincount(other.lines.tokens, minlength=len(translations)) / len(other.lines.tokens)
            self._probabilities = (exp_pmi * frequencies).tocsr()  # p(b | a)
            self._highest = self._probabilities.max(axis=1).toarray().ravel()
        # These lists have each word's possible translations, by rising probability. `_starts` tells where they begin.
        entries = self._probabilities.tocoo()
        possible = np.flatnonzero(entries.data >= POSSIBLE_TRANSLATION)
        possible = possible[np.lexsort([entries.data[possible], entries.row[possible]])]
        self._starts = entries.row[possible].searchsorted(np.arange(len(words) + 1)).tolist()
        self._meanings = list(map(translations.__getitem__, entries.col[possible].tolist()))
        self._meaning_probabilities = entries.data[possible].tolist()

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
        return bool(self._probabilities[row, column] > RARE_MEANING * self._highest[row])
