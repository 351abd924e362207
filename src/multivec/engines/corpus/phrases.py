"""Collocations, by normalised pointwise mutual information (Bouma, 2009). They become words of the vocabulary."""

from collections.abc import Container, Sequence

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable
from multivec.data.vectors.vocabulary import Vocabulary, underscored
from multivec.engines.corpus.sequences import Counted, count_sequences, stacked

LONGEST, LEAST_COUNT, MOST_CANDIDATES = 3, 5, 1_000_000
_THRESHOLD = 0.5  # 0 is chance, and 1 means that the parts only occur together
_FUNCTION_SHARE, _FUNCTION_LETTERS, _LEAST_WORDS = 0.004, 4, 1000


def with_phrases(
    vocabulary: Vocabulary, texts: Sequence[Lines], min_count: int, earlier: Container[str], threads: int
) -> tuple[Vocabulary, np.ndarray]:
    """Words and phrases by falling count, and where each word went. `earlier` holds a continued model's words."""
    assert vocabulary.counts is not None and vocabulary.line_counts is not None
    least, words = max(min_count, LEAST_COUNT), vocabulary.words
    frequent = words[: np.count_nonzero(vocabulary.counts >= least)]
    usable = np.array([word[:1].isalpha() and word.split() == [word] for word in frequent], bool)
    levels = count_sequences(texts, usable, longest=LONGEST, least=least, limit=MOST_CANDIDATES, threads=threads)
    function_words = _function_words(vocabulary)
    members, counts = stacked([_collocations(level, levels[0], vocabulary.counts, function_words) for level in levels])
    names = [" ".join(words[word] for word in row if word >= 0) for row in members.tolist()]
    # No word may stand twice, in the model or in an export.
    forms = enumerate(zip(names, map(underscored, names), strict=True))
    new = [row for row, two in forms if vocabulary.rows.keys().isdisjoint(two) and two[1] not in earlier]
    both = Vocabulary(
        words + [names[row] for row in new],
        np.append(vocabulary.counts, counts[new, 0]),
        np.append(vocabulary.line_counts, counts[new, 1]),
        vocabulary.lines,
        phrases=np.arange(len(words) + len(new)) >= len(words),
    )
    order = np.argsort(-both.frequencies, kind="stable")
    return both.take(order), np.argsort(order)[: len(words)].astype(np.int32)


def _collocations(level: Counted, pairs: Counted, word_counts: np.ndarray, function_words: list[int]) -> Counted:
    """Those whose parts attract each other wherever they are cut in two."""
    members, total, together = level.members, word_counts.sum(), level.counts[:, 0]
    first, last = word_counts[members[:, 0]], word_counts[members[:, -1]]
    by_chance = first * (last / total)
    if members.shape[1] == 3:
        lines = Lines(members.ravel(), 3 * np.arange(len(members) + 1))
        inner = pairs.counts[SequenceTable(pairs.members).find(lines, 2).reshape(-1, 3)[:, :2], 0]
        by_chance = np.maximum(inner[:, 0] * (last / total), first * (inner[:, 1] / total))
    chosen = np.log(together / by_chance) >= _THRESHOLD * np.log(total / together)
    for end in (members[:, 0], members[:, -1]):  # "bank of america" is a phrase, but "according to" and "it is" are not
        chosen &= ~np.isin(end, function_words) | (2 * together > word_counts[end])
    return Counted(members[chosen], level.counts[chosen])


def _function_words(vocabulary: Vocabulary) -> list[int]:
    """Short and very frequent. In a tiny vocabulary every word would be one."""
    counts = vocabulary.frequencies
    frequent = np.flatnonzero((counts >= _FUNCTION_SHARE * counts.sum()) & (len(counts) >= _LEAST_WORDS)).tolist()
    return [row for row in frequent if len(vocabulary.words[row]) <= _FUNCTION_LETTERS]
