"""Puts texts that nearly repeat each other side by side, so that they are held out together.

If a held-out text had a near-duplicate among the training texts, its label would leak. That would make the reported
accuracy and the probabilities too high.
"""

import numpy as np

from multivec.base.text.lines import Lines, runs
from multivec.base.text.tokenizers import has_letter_or_digit
from multivec.engines.near_duplicates.word_sets import near_duplicates
from multivec.jobs.classify import constants

# The number of tokens that are read into memory at a time.
_TOKENS_PER_BATCH = 1 << 20


def order_with_repeats_together(
    texts: Lines, words: list[str], order: np.ndarray, label_count: int
) -> tuple[np.ndarray, int]:
    """Change a random order of the texts so that each group of repeats is in one place.

    `words` is the texts' vocabulary, the most frequent word first.

    Returns:
        The new order, and the number of its first texts that may take part in trials. The rest are the surplus repeats
        of very large groups.
    """
    text_count = len(order)
    is_word = np.array([*map(has_letter_or_digit, words), False])  # the last entry is for the token -1
    batches = (texts.take(order[run]) for run in runs(texts.lengths[order] + 1, _TOKENS_PER_BATCH))
    fingerprints = Lines.joined(_rarest_words(batch.where(is_word[batch.tokens]), len(words)) for batch in batches)
    groups = near_duplicates(fingerprints, constants.REPEAT_THRESHOLD) if len(fingerprints.tokens) else []

    # If the same few texts come over and over, new texts will be repeats too, and the order can stay.
    distinct_texts = text_count - sum(len(group) - 1 for group in groups)
    if distinct_texts < constants.MIN_DISTINCT_PER_LABEL * label_count:
        return order, text_count

    positions = np.arange(text_count)
    random = np.random.default_rng(0)
    for group in groups:
        positions[group] = random.choice(group)  # the first member's position would put all large groups early
        positions[group[constants.MAX_REPEATS :]] = text_count  # the surplus goes to the very end
    return order[np.argsort(positions, kind="stable")], int((positions < text_count).sum())


def _rarest_words(texts: Lines, vocabulary_size: int) -> Lines:
    """Keep each text's rarest distinct words. Word ids rise with rarity, so they end the text's row of counts."""
    counts = texts.count_matrix(vocabulary_size)
    starts, ends = counts.indptr[:-1], counts.indptr[1:]
    return Lines(counts.indices, counts.indptr).cut(np.maximum(starts, ends - constants.FINGERPRINT_WORDS), ends)
