"""A translation table as the aligner's lexicon."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from multivec.base.text.lines import Lines, ranges
from multivec.data.vectors.translation_table import TranslationTable
from multivec.engines.alignment import kernels
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.keys import spell

if TYPE_CHECKING:
    from scipy import sparse

_WORD_SHARE = 0.6  # of the lift between frequent words; their stems give the rest
# By the stems' letters: occurrences that a unit needs before its own counts weigh as much as what it backs off to.
_PRIORS = {3: 1.5, 4: 2, 5: 3}
_NULL_ODDS = 0.07  # for a word that is linked as often as most


@dataclass(frozen=True, eq=False)
class WordOdds:
    """One side's words as the kernel needs them, a row each."""

    ids: np.ndarray  # uint32: the word's unit, the stem's unit, the stem's key
    weights: np.ndarray  # the scale of the word's counts and of the stem's, trust in the word, the stem's rarity
    nulls: np.ndarray


class TableLexicon:
    """`discount` is taken off every count: 1 forgets any single pair of lines."""

    def __init__(self, table: TranslationTable, discount: float = 0) -> None:
        self.jumps, self.keys = np.array(table.jumps), [units.keys for units in table.units]
        self._stem = table.stem
        # One more unit, with no counts, stands for all that the table lacks.
        self._seen = [np.append(np.maximum(units.seen - discount, 0), 0) for units in table.units]
        self._linked = [np.append(np.maximum(units.linked - discount, 0), 0) for units in table.units]
        starts, counts = table.starts, np.maximum(table.counts - discount, 0)
        self.links = (
            np.append(starts, starts[-1]).astype(np.uint64),
            table.partners.astype(np.uint32),
            (counts * counts / (counts + 1)).astype(np.float32),  # a sparse prior, much as in variational Bayes
        )

    def emissions(self, first: Batch, second: Batch) -> "TableEmissions":
        words = self.words(0, first.wording.keys_for(self._stem)), self.words(1, second.wording.keys_for(self._stem))
        return TableEmissions(self, words, first.lines, second.lines)

    def exp_pmi_between(self, first: list[str], second: list[str]) -> "sparse.csr_array":
        """Of each two words, as far as the counts give them: without what the kernel adds for spelling and rarity."""
        from scipy import sparse

        one, other = self.words(0, spell(first, self._stem)), self.words(1, spell(second, self._stem))
        starts, partners, counts = self.links
        shape = len(self.keys[0]) + 1, len(self.keys[1]) + 1
        table = sparse.csr_array((counts, partners.astype(np.int64), starts.astype(np.int64)), shape, copy=True)
        table.eliminate_zeros()
        words, stems = (table[one.ids[:-1, level]][:, other.ids[:-1, level]].tocoo() for level in (0, 1))
        words.data *= one.weights[words.row, 0] * other.weights[words.col, 0]
        stems.data *= one.weights[stems.row, 1] * other.weights[stems.col, 1]
        stems.data *= 1 - one.weights[stems.row, 2] * other.weights[stems.col, 2]
        return words.tocsr() + stems.tocsr()

    def words(self, side: int, keys: np.ndarray) -> WordOdds:
        """`keys` come from `spell`."""
        distinct, inverse = np.unique(keys, return_inverse=True)  # a search is much faster in order
        known, prior = self.keys[side], _PRIORS[self._stem]
        at = np.searchsorted(known, distinct)
        units = np.where(np.append(known, 0)[at] == distinct, at, len(known))[inverse].reshape(keys.shape)
        ids = np.column_stack([units, keys[:, 1]]).astype(np.uint32)
        ids[-1, 2] = side  # two tokens -1 are not spelt alike

        all_seen, all_linked = (counts[side].sum() / 2 + 1 for counts in (self._seen, self._linked))
        seen, (linked, stem_linked) = self._seen[side][units[:, 0]], self._linked[side][units].T
        weights = [
            np.sqrt(_WORD_SHARE * all_linked) / (linked + prior),
            np.sqrt(all_linked) / (stem_linked + prior),
            np.sqrt(_WORD_SHARE) * linked / (linked + prior),
            prior / (stem_linked + prior),
        ]
        usual = min(all_linked / all_seen, 0.95)
        share = (np.minimum(linked, seen) + prior * usual) / (seen + prior)
        nulls = _NULL_ODDS * (1 - share) / share * usual / (1 - usual)
        return WordOdds(ids, np.column_stack(weights).astype(np.float32), nulls.astype(np.float32))


class TableEmissions:
    def __init__(self, lexicon: TableLexicon, words: tuple[WordOdds, WordOdds], first: Lines, second: Lines) -> None:
        self.jumps, self._lexicon = lexicon.jumps, lexicon
        self._first, self._second = (
            (side.ids.take(lines.tokens, axis=0), side.weights.take(lines.tokens, axis=0))
            for side, lines in zip(words, (first, second), strict=True)
        )
        self.nulls = words[0].nulls[first.tokens], words[1].nulls[second.tokens]
        self.rarities = self._first[1][:, 3], self._second[1][:, 3]

    def lifts(self, pieces: np.ndarray) -> np.ndarray:
        rows = np.repeat(pieces, pieces[:, 1], axis=0)
        rows[:, 0] = ranges(pieces[:, 0], pieces[:, 1])
        rows[:, 1] = np.cumsum(rows[:, 3]) - rows[:, 3]
        ids = self._first[0].take(rows[:, 0], axis=0).astype(np.uint64)
        rows = rows.take(np.argsort(ids[:, 1] << np.uint64(32) | ids[:, 0]), axis=0).view(np.uint64)
        dense = np.zeros(len(self._lexicon.keys[1]) + 1, np.float32)
        lifts = np.empty(pieces[:, 1] @ pieces[:, 3], np.float32)
        kernels.table_lifts(rows, *self._first, *self._second, *self._lexicon.links, dense, lifts)
        return lifts
