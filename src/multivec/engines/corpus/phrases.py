"""Find collocations such as "new york", which become entries of the vocabulary.

The measure is normalised pointwise mutual information (Bouma, 2009):

    npmi(x, y) = log(p(x y) / (p(x) * p(y))) / -log(p(x y))

It is 0 if x and y meet by chance, and 1 if they occur only together. A sequence of three words must reach the threshold
in both ways of cutting it in two. `benchmarks/defaults.py` measures the vectors of a model with phrases.
"""

from collections.abc import Container, Sequence

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable
from multivec.data.vectors.vocabulary import Vocabulary, underscored
from multivec.engines.corpus.sequences import SequenceCounts, count_sequences, stack_lengths

# The most words in a phrase.
_MAX_LENGTH = 3
# The fewest occurrences of a phrase, whatever min_count is.
_MIN_COUNT = 5
# This many of the most frequent n-grams of each length are candidates.
_MAX_CANDIDATES = 1_000_000
# The lowest normalised PMI of a phrase.
_MIN_NPMI = 0.5
# A function word makes up at least this share of the text,
_FUNCTION_WORD_SHARE = 0.004
# and has at most this many letters.
_FUNCTION_WORD_LETTERS = 4
# A smaller vocabulary is taken to have no function words, since most of its words would reach that share.
_MIN_VOCABULARY = 1000


def with_phrases(
    vocabulary: Vocabulary, texts: Sequence[Lines], min_count: int, old_words: Container[str], threads: int
) -> tuple[Vocabulary, np.ndarray]:
    """Add the texts' collocations to their vocabulary. `old_words` holds the words of a continued model.

    Returns:
        The words and the phrases together, by falling count, and the new row of each word.
    """
    assert vocabulary.counts is not None and vocabulary.document_frequency is not None
    min_count, words = max(min_count, _MIN_COUNT), vocabulary.words
    frequent_words = words[: np.count_nonzero(vocabulary.counts >= min_count)]
    usable = np.array([word[:1].isalpha() and word.split() == [word] for word in frequent_words], bool)
    by_length = count_sequences(
        texts, usable, max_length=_MAX_LENGTH, min_count=min_count, limit=_MAX_CANDIDATES, threads=threads
    )
    bigrams, function_words = by_length[0], _function_words(vocabulary)
    members, counts = stack_lengths(
        [_collocations(candidates, bigrams, vocabulary.counts, function_words) for candidates in by_length]
    )
    phrases = [" ".join(words[word] for word in row if word >= 0) for row in members.tolist()]

    def is_new(phrase: str) -> bool:
        exported = underscored(phrase)  # An export writes new_york, which must not clash with a word either.
        return phrase not in vocabulary.rows and exported not in vocabulary.rows and exported not in old_words

    new = [index for index, phrase in enumerate(phrases) if is_new(phrase)]
    combined = Vocabulary(
        words + [phrases[index] for index in new],
        np.append(vocabulary.counts, counts[new, 0]),
        np.append(vocabulary.document_frequency, counts[new, 1]),
        vocabulary.lines,
        phrases=np.arange(len(words) + len(new)) >= len(words),
    )
    order = np.argsort(-combined.frequencies, kind="stable")
    new_rows = np.argsort(order)[: len(words)].astype(np.int32)
    return combined.take(order), new_rows


def _collocations(
    candidates: SequenceCounts, bigrams: SequenceCounts, word_counts: np.ndarray, function_words: list[int]
) -> SequenceCounts:
    """Select the collocations among candidates that all have two words, or all have three."""
    members, observed, tokens = candidates.members, candidates.counts[:, 0], word_counts.sum()
    first_counts, last_counts = word_counts[members[:, 0]], word_counts[members[:, -1]]
    if members.shape[1] == 2:
        expected = first_counts * (last_counts / tokens)
    else:
        # Each trigram is a line, in which the bigrams at positions 0 and 1 are looked up. Of the two ways to cut it,
        # the one with the higher expected count gives the lower PMI, and so decides.
        as_lines = Lines(members.ravel(), 3 * np.arange(len(members) + 1))
        bigram_rows = SequenceTable(bigrams.members).find(as_lines, 2).reshape(-1, 3)[:, :2]
        leading_counts, trailing_counts = bigrams.counts[bigram_rows, 0].T
        expected = np.maximum(leading_counts * (last_counts / tokens), first_counts * (trailing_counts / tokens))
    pmi = np.log(observed / expected)
    is_phrase = pmi >= _MIN_NPMI * np.log(tokens / observed)

    # A function word may begin or end a phrase only if most of its uses are in it. So "bank of america" is a phrase,
    # but "according to" and "it is" are not.
    for edge_words in (members[:, 0], members[:, -1]):
        is_phrase &= ~np.isin(edge_words, function_words) | (2 * observed > word_counts[edge_words])
    return SequenceCounts(members[is_phrase], candidates.counts[is_phrase])


def _function_words(vocabulary: Vocabulary) -> list[int]:
    """Return the rows of the words that are both short and very frequent, such as "the" and "of"."""
    counts = vocabulary.frequencies
    if len(counts) < _MIN_VOCABULARY:
        return []
    frequent = np.flatnonzero(counts >= _FUNCTION_WORD_SHARE * counts.sum()).tolist()
    return [row for row in frequent if len(vocabulary.words[row]) <= _FUNCTION_WORD_LETTERS]
