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

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from multivec.base.sorting import quick_argsort
from multivec.base.text.lines import Lines, ranges
from multivec.data.vectors.translation_table import TranslationTable, Units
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
_MANY_WORDS = 1000  # for this many, sorting their keys first makes a binary search much faster
_STEM_THEN_WORD = np.array([1, 1 << 22, 0])  # times a token's ids, this gives a key that sorts by stem and then word
_IS_OF_STEM = np.isin(range(4), [STEM, NOVELTY])  # whether each of a word's weights is that of its stem


class WordParameters(NamedTuple):
    """What the kernel needs to know of one side's words, in a row for each. kernels.py names the columns."""

    ids: np.ndarray  # uint32, with the columns WORD, STEM and STEM_KEY
    weights: np.ndarray  # float32, with the columns WORD, STEM, WORD_TRUST and NOVELTY
    null_odds: np.ndarray  # float32: the odds that the word has no link


class TableLexicon:
    """A `LexicalModel`. `discount` is subtracted from every count, so a discount of 1 is like leave-one-out."""

    def __init__(self, table: TranslationTable, discount: float = 0) -> None:
        self.jumps = np.array(table.jumps)
        self.unit_counts = [len(units.keys) + 1 for units in table.units]  # An extra unit stands for all unknown ones.
        self._stem_length = table.stem_length
        prior = _PRIORS[table.stem_length]
        self._keys = [np.append(units.keys, np.uint32(0)) for units in table.units]
        self._parameters = [_unit_parameters(units, discount, prior) for units in table.units]
        self.spare_rows: list[np.ndarray] = []  # rows of zeros for the kernel, which are slow to make for each pair
        counts = np.maximum(table.counts - discount, 0)
        sharpened = counts * counts / (counts + 1)  # shrinks small counts most, like variational Bayes's sparse prior
        self.links = (  # in CSR form, with an empty row for the extra unit
            np.append(table.starts, table.starts[-1]).astype(np.uint64),
            table.partners.astype(np.uint32),
            sharpened.astype(np.float32),
        )

    def emissions(self, first: Batch, second: Batch) -> "TableEmissions":
        first_words = self.parameters(0, first.vocabulary.keys(self._stem_length))
        second_words = self.parameters(1, second.vocabulary.keys(self._stem_length))
        return TableEmissions(self, (first_words, second_words), first.lines, second.lines)

    def exp_pmi_between(self, first_words: list[str], second_words: list[str]) -> "sparse.csr_array":
        """Compute the matrix for two vocabularies from the counts alone, without equal stems and without novelty."""
        from scipy import sparse

        first = self.parameters(0, word_keys(first_words, self._stem_length))
        second = self.parameters(1, word_keys(second_words, self._stem_length))
        starts, partners, counts = self.links
        shape = tuple(self.unit_counts)
        table = sparse.csr_array((counts, partners.astype(np.int32), starts.astype(np.int32)), shape, copy=True)
        table.eliminate_zeros()
        words, stems = (table[first.ids[:-1, level]][:, second.ids[:-1, level]] for level in (WORD, STEM))

        def products(matrix: "sparse.csr_array", column: int) -> np.ndarray:
            """For each entry of a matrix, multiply one of the weights of its two words."""
            return first.weights[:-1, column].repeat(np.diff(matrix.indptr)) * second.weights[:, column].take(
                matrix.indices
            )

        words.data *= products(words, WORD)
        stems.data *= products(stems, STEM)
        stems.data *= 1 - products(stems, WORD_TRUST)
        return words + stems

    def parameters(self, side: int, keys: np.ndarray) -> WordParameters:
        """Look up some words of one side, by the keys that `word_keys` gives them."""
        units, (unit_weights, unit_null_odds) = self._units(side, keys), self._parameters[side]
        ids = np.empty((len(keys), 3), np.uint32)
        ids[:, :STEM_KEY], ids[:, STEM_KEY] = units, keys[:, STEM]
        ids[-1, STEM_KEY] = side  # The last row is for unknown tokens, whose stems must differ between the sides.
        both_levels = unit_weights.take(units, axis=0)
        weights = np.where(_IS_OF_STEM, both_levels[:, STEM], both_levels[:, WORD])
        return WordParameters(ids, weights, unit_null_odds.take(units[:, WORD]))

    def _units(self, side: int, keys: np.ndarray) -> np.ndarray:
        """Find each key's index among a side's units. A key that the table lacks gets the extra, last unit."""
        known = self._keys[side]
        if len(keys) < _MANY_WORDS:
            indices = known[:-1].searchsorted(keys)
        else:
            distinct, inverse = np.unique(keys, return_inverse=True)
            indices = known[:-1].searchsorted(distinct)[inverse].reshape(keys.shape)
        indices[known.take(indices) != keys] = len(known) - 1
        return indices


def _unit_parameters(units: Units, discount: float, prior: float) -> tuple[np.ndarray, np.ndarray]:
    """Compute the weights and the null odds of each unit, and then those of the extra unit, which has no counts."""
    occurrences, links = (np.append(np.maximum(counts - discount, 0), 0) for counts in (units.seen, units.linked))
    # Each token was counted twice, as a word and as a stem.
    all_tokens, all_links = occurrences.sum() / 2 + 1, links.sum() / 2 + 1
    weights = np.empty((len(links), 4), np.float32)
    weights[:, WORD] = np.sqrt(_WORD_SHARE * all_links) / (links + prior)
    weights[:, STEM] = np.sqrt(all_links) / (links + prior)
    weights[:, WORD_TRUST] = np.sqrt(_WORD_SHARE) * links / (links + prior)
    weights[:, NOVELTY] = prior / (links + prior)

    # A word's null odds grow with its odds of having had no link, relative to the average word's.
    usual_rate = min(all_links / all_tokens, _MAX_USUAL_LINK_RATE)
    link_rate = (np.minimum(links, occurrences) + prior * usual_rate) / (occurrences + prior)
    null_odds = _USUAL_NULL_ODDS * (1 - link_rate) / link_rate * usual_rate / (1 - usual_rate)
    return weights, null_odds.astype(np.float32)


class TableEmissions:
    """The `Emissions` of one batch under a `TableLexicon`."""

    def __init__(
        self, lexicon: TableLexicon, words: tuple[WordParameters, WordParameters], first: Lines, second: Lines
    ) -> None:
        self._lexicon = lexicon
        self._first = words[0].ids.take(first.tokens, 0), words[0].weights.take(first.tokens, 0)
        self._second = words[1].ids.take(second.tokens, 0), words[1].weights.take(second.tokens, 0)
        self.jumps = lexicon.jumps
        self.null_odds = words[0].null_odds.take(first.tokens), words[1].null_odds.take(second.tokens)
        self.novelty = self._first[1][:, NOVELTY].copy(), self._second[1][:, NOVELTY].copy()

    def exp_pmi(self, pieces: np.ndarray) -> np.ndarray:
        lexicon, first_lengths = self._lexicon, pieces[:, 1]
        # The kernel takes a row of (token, first cell, second start, second length) for each token of the first side.
        rows = pieces.repeat(first_lengths, 0)
        cell_ends = rows[:, 3].cumsum()
        rows[:, 0], rows[:, 1] = ranges(pieces[:, 0], first_lengths), cell_ends - rows[:, 3]
        stems_and_words = self._first[0].take(rows[:, 0], 0) @ _STEM_THEN_WORD
        rows = rows.take(quick_argsort(stems_and_words), 0).view(np.uint64)
        exp_pmi = np.empty(cell_ends[-1] if len(rows) else 0, np.float32)
        try:
            dense_counts = lexicon.spare_rows.pop()  # No other thread can have it now.
        except IndexError:
            dense_counts = np.zeros((2, lexicon.unit_counts[1]), np.float32)
        kernels.table_exp_pmi(rows, *self._first, *self._second, *lexicon.links, dense_counts, exp_pmi)
        lexicon.spare_rows.append(dense_counts)
        return exp_pmi
