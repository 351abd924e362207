"""DBOW that predicts a document's word n-grams beside its words (Li et al., 2016)."""

from dataclasses import dataclass

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.corpus.sequences import Counted, count_sequences, stacked
from multivec.engines.training.kernels.sampling import keep_table
from multivec.engines.training.kernels.steps import Targets

MOST_NGRAMS = 1_000_000  # of each language
_LEAST_LINES = 2  # an n-gram of one document could link it with no other


@dataclass(frozen=True)
class NgramTargets:
    """Words and then n-grams, numbered in one run as their output rows are."""

    words: int
    table: SequenceTable
    keep: np.ndarray
    targets: Targets

    @classmethod
    def of(
        cls, members: np.ndarray, counts: np.ndarray, sample: float, noise_exponent: float, first_output: int
    ) -> "NgramTargets":
        """`counts` are those of the words and then of the n-grams."""
        targets = Targets.of(counts, noise_exponent, None, first_output, 0)
        return cls(len(counts) - len(members), SequenceTable(members), keep_table(counts, sample), targets)

    def items(self, lines: Lines) -> Lines:
        return self.table.added_to(lines, self.words).for_kernels()


def choose_word_ngrams(corpus: Corpus, lang: str, words: int, longest: int, threads: int) -> Counted:
    """Of the model's first `words`."""
    texts, usable = corpus.texts(lang), np.ones(words, bool)
    levels = count_sequences(texts, usable, longest=longest, least=_LEAST_LINES, limit=MOST_NGRAMS, threads=threads)
    members, counts = stacked(levels)
    chosen = np.flatnonzero(counts[:, 1] >= _LEAST_LINES)[:MOST_NGRAMS]
    return Counted(members[chosen], counts[chosen])
