"""In DBOW with word n-grams (Li et al., 2016), a paragraph vector predicts its text's n-grams as well as its words.

The loss is DBOW's, with negative sampling, over a vocabulary of words and n-grams. For the paragraph vector d and
each word or n-gram t of its text, it is `-log sigmoid(d.output[t]) - sum over samples n of log sigmoid(-d.output[n])`.
An n-gram has an output vector only.
"""

from dataclasses import dataclass

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.corpus.sequences import SequenceCounts, count_sequences, stack_lengths
from multivec.engines.training.kernels.sampling import keep_table
from multivec.engines.training.kernels.steps import OutputTables

# The most n-grams that a language keeps.
_MAX_NGRAMS = 1_000_000
# An n-gram must occur in this many lines, or it could not connect one document with another.
_MIN_DOCUMENT_FREQUENCY = 2


@dataclass(frozen=True)
class WordNgramTables:
    """The tables for predicting words and n-grams. An n-gram's id and its output row follow those of the words."""

    word_count: int
    ngrams: SequenceTable
    keep: np.ndarray  # the `keep_table` of the words and the n-grams
    outputs: OutputTables

    @classmethod
    def of(
        cls, members: np.ndarray, counts: np.ndarray, sample: float, noise_exponent: float, first_output: int
    ) -> "WordNgramTables":
        """`members` has a row of words for each n-gram. `counts` has the words' counts, and then the n-grams'."""
        outputs = OutputTables.of(counts, noise_exponent, tree=None, first_row=first_output, first_node=0)
        return cls(len(counts) - len(members), SequenceTable(members), keep_table(counts, sample), outputs)

    def with_ngrams(self, lines: Lines) -> Lines:
        """Return the lines with the id of each known n-gram inserted after its first word."""
        return self.ngrams.added_to(lines, self.word_count).for_kernels()


def choose_word_ngrams(corpus: Corpus, lang: str, word_count: int, max_length: int, threads: int) -> SequenceCounts:
    """Return the most frequent n-grams that are made of the language's first `word_count` words."""
    by_length = count_sequences(
        corpus.texts(lang),
        np.ones(word_count, bool),
        max_length=max_length,
        min_count=_MIN_DOCUMENT_FREQUENCY,
        limit=_MAX_NGRAMS,
        threads=threads,
    )
    members, counts = stack_lengths(by_length)
    document_frequency = counts[:, 1]
    chosen = np.flatnonzero(document_frequency >= _MIN_DOCUMENT_FREQUENCY)[:_MAX_NGRAMS]
    return SequenceCounts(members[chosen], counts[chosen])
