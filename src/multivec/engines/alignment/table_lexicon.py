"""Compute the aligner's exp_pmi from a translation table, which counts the links between words and between stems.

A unit is a word or a stem. Let c(a, b) be the links between two units, c(a) all links of a unit, and N all links of the
table. A smoothed estimate of exp_pmi is then

    estimate(a, b) = N * c(a, b) / ((c(a) + prior) * (c(b) + prior))

Words back off to their stems, and stems to a constant:

    exp_pmi(a, b) = _WORD_SHARE * estimate(a, b)
                  + (1 - trust(a) * trust(b)) * estimate(stem(a), stem(b))
                  + 0.02 + novelty(a) + novelty(b) + 30 * novelty(a) * novelty(b)

    trust(a) = sqrt(_WORD_SHARE) * c(a) / (c(a) + prior)        novelty(a) = prior / (c(stem(a)) + prior)

Two equal stems count as having one more link, which aligns names and numbers that the table lacks.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from multivec.base.text.lines import Lines, ranges
from multivec.data.vectors.translation_table import TranslationTable
from multivec.engines.alignment import kernels
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.kernels import NOVELTY, STEM_KEY, WORD_TRUST
from multivec.engines.alignment.keys import STEM, WORD, word_keys

if TYPE_CHECKING:
    from scipy import sparse

_WORD_SHARE = 0.6  # the words' share of the exp_pmi of two frequent words; their stems give the rest
# For each length of stem: the links that a unit needs before its own counts weigh as much as what it backs off to.
_PRIORS = {3: 1.5, 4: 2, 5: 3}
_MAX_USUAL_LINK_RATE = 0.95  # keeps the average word's odds of a link finite
_USUAL_NULL_ODDS = 0.07  # for a word that has a link as often as the average word


@dataclass(frozen=True, eq=False)
class WordParameters:
    """What the kernel needs to know of one side's words, in a row for each. kernels.py names the columns."""

    ids: np.ndarray  # uint32, with the columns WORD, STEM and STEM_KEY
    weights: np.ndarray  # float32, with the columns WORD, STEM, WORD_TRUST and NOVELTY
    null_odds: np.ndarray  # float32: the odds that the word has no link


class TableLexicon:
    """A `LexicalModel`. `discount` is subtracted from every count, so a discount of 1 is like leave-one-out."""

    def __init__(self, table: TranslationTable, discount: float = 0) -> None:
        self.jumps = np.array(table.jumps)
        self.keys = [units.keys for units in table.units]
        self._stem_length = table.stem_length
        # One more unit, with no counts, stands for all that the table lacks.
        self._occurrences = [np.append(np.maximum(units.seen - discount, 0), 0) for units in table.units]
        self._link_totals = [np.append(np.maximum(units.linked - discount, 0), 0) for units in table.units]
        counts = np.maximum(table.counts - discount, 0)
        sharpened = counts * counts / (counts + 1)  # shrinks small counts most, like variational Bayes's sparse prior
        self.links = (  # in CSR form, with an empty row for the extra unit
            np.append(table.starts, table.starts[-1]).astype(np.uint64),
            table.partners.astype(np.uint32),
            sharpened.astype(np.float32),
        )

    def emissions(self, first: Batch, second: Batch) -> "TableEmissions":
        first_words = self.parameters(0, first.vocabulary.keys_for(self._stem_length))
        second_words = self.parameters(1, second.vocabulary.keys_for(self._stem_length))
        return TableEmissions(self, (first_words, second_words), first.lines, second.lines)

    def exp_pmi_between(self, first_words: list[str], second_words: list[str]) -> "sparse.csr_array":
        """Compute the matrix for two vocabularies from the counts alone, without equal stems and without novelty."""
        from scipy import sparse

        first = self.parameters(0, word_keys(first_words, self._stem_length))
        second = self.parameters(1, word_keys(second_words, self._stem_length))
        starts, partners, counts = self.links
        shape = len(self.keys[0]) + 1, len(self.keys[1]) + 1
        table = sparse.csr_array((counts, partners.astype(np.int64), starts.astype(np.int64)), shape, copy=True)
        table.eliminate_zeros()
        words, stems = (table[first.ids[:-1, level]][:, second.ids[:-1, level]].tocoo() for level in (WORD, STEM))
        words.data *= first.weights[words.row, WORD] * second.weights[words.col, WORD]
        stems.data *= first.weights[stems.row, STEM] * second.weights[stems.col, STEM]
        stems.data *= 1 - first.weights[stems.row, WORD_TRUST] * second.weights[stems.col, WORD_TRUST]
        return words.tocsr() + stems.tocsr()

    def parameters(self, side: int, keys: np.ndarray) -> WordParameters:
        """Look up some words of one side, by the keys that `word_keys` gives them."""
        units, prior = self._units(side, keys), _PRIORS[self._stem_length]
        ids = np.column_stack([units, keys[:, STEM]]).astype(np.uint32)
        ids[-1, STEM_KEY] = side  # The last row is for unknown tokens, whose stems must differ between the sides.

        # Each token was counted twice, as a word and as a stem.
        all_tokens, all_links = self._occurrences[side].sum() / 2 + 1, self._link_totals[side].sum() / 2 + 1
        word_links, stem_links = self._link_totals[side][units].T
        weights = np.empty((len(keys), 4), np.float32)
        weights[:, WORD] = np.sqrt(_WORD_SHARE * all_links) / (word_links + prior)
        weights[:, STEM] = np.sqrt(all_links) / (stem_links + prior)
        weights[:, WORD_TRUST] = np.sqrt(_WORD_SHARE) * word_links / (word_links + prior)
        weights[:, NOVELTY] = prior / (stem_links + prior)

        # A word's null odds grow with its odds of having had no link, relative to the average word's.
        occurrences = self._occurrences[side][units[:, WORD]]
        usual_rate = min(all_links / all_tokens, _MAX_USUAL_LINK_RATE)
        link_rate = (np.minimum(word_links, occurrences) + prior * usual_rate) / (occurrences + prior)
        null_odds = _USUAL_NULL_ODDS * (1 - link_rate) / link_rate * usual_rate / (1 - usual_rate)
        return WordParameters(ids, weights, null_odds.astype(np.float32))

    def _units(self, side: int, keys: np.ndarray) -> np.ndarray:
        """Find each key's index among a side's units. A key that the table lacks gets the extra, last unit."""
        distinct, inverse = np.unique(keys, return_inverse=True)  # a binary search is much faster for sorted keys
        known = self.keys[side]
        indices = np.searchsorted(known, distinct)
        is_known = np.append(known, 0)[indices] == distinct  # An index may be one past the end.
        return np.where(is_known, indices, len(known))[inverse].reshape(keys.shape)


class TableEmissions:
    """The `Emissions` of one batch under a `TableLexicon`."""

    def __init__(
        self, lexicon: TableLexicon, words: tuple[WordParameters, WordParameters], first: Lines, second: Lines
    ) -> None:
        self._lexicon = lexicon
        self._ids = words[0].ids.take(first.tokens, axis=0), words[1].ids.take(second.tokens, axis=0)
        self._weights = words[0].weights.take(first.tokens, axis=0), words[1].weights.take(second.tokens, axis=0)
        self.jumps = lexicon.jumps
        self.null_odds = words[0].null_odds[first.tokens], words[1].null_odds[second.tokens]
        self.novelty = self._weights[0][:, NOVELTY], self._weights[1][:, NOVELTY]

    def exp_pmi(self, pieces: np.ndarray) -> np.ndarray:
        first_starts, first_lengths, _, second_lengths = pieces.T
        # The kernel takes a row of (token, first cell, second start, second length) for each token of the first side.
        rows = np.repeat(pieces, first_lengths, axis=0)
        rows[:, 0] = ranges(first_starts, first_lengths)
        rows[:, 1] = np.cumsum(rows[:, 3]) - rows[:, 3]
        ids = self._ids[0].take(rows[:, 0], axis=0).astype(np.uint64)
        by_stem_and_word = np.argsort(ids[:, STEM] << np.uint64(32) | ids[:, WORD])
        rows = rows.take(by_stem_and_word, axis=0).view(np.uint64)

        first, second = zip(self._ids, self._weights, strict=True)
        dense_counts = np.zeros(len(self._lexicon.keys[1]) + 1, np.float32)
        exp_pmi = np.empty(first_lengths @ second_lengths, np.float32)
        kernels.table_exp_pmi(rows, *first, *second, *self._lexicon.links, dense_counts, exp_pmi)
        return exp_pmi
