"""Find near-duplicate texts by MinHash (Broder, 1997) and locality-sensitive hashing.

The similarity of two texts is the Jaccard similarity of their word sets, `J = |A ∩ B| / |A ∪ B|`. A MinHash of a text
is the least of its words' random hashes, and two texts have the same one with probability `J`. A band joins `r`
MinHashes into one key, and the texts with the same key share a bucket. With `b` bands, two texts share at least one
bucket with probability `1 - (1 - J**r)**b`. Only texts that share a bucket are compared, and their `J` is exact.
"""

import math

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.compiler import light_kernel
from multivec.base.text.lines import Lines

# The lowest threshold that users may ask for. Below it, too many unrelated texts share a bucket.
_MIN_THRESHOLD = 0.3
# The probability that a pair exactly at the threshold shares no bucket. It sets the number of bands.
_MISS_RATE = 0.01
# `r` is chosen so that a pair at the threshold shares one band's bucket with probability exp(-1.7), about 18%.
_LOG_BAND_MATCH_RATE = -1.7
# The fewest and the most MinHashes in a band.
_MIN_BAND_SIZE = 2
_MAX_BAND_SIZE = 12
# In each of its buckets, a text is compared with at most this many earlier groups. That bounds the time.
_MAX_CANDIDATES = 8
# An odd number that mixes a band's MinHashes into one 64-bit key.
_KEY_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def check_jaccard_threshold(threshold: object) -> None:
    if not (isinstance(threshold, float | int) and _MIN_THRESHOLD <= threshold <= 1):
        raise InputError(
            f"threshold must be from {_MIN_THRESHOLD} to 1, not {threshold!r}; it is the share of their words that "
            "two texts must have in common"
        )


def near_duplicates(texts: Lines, threshold: float) -> list[list[int]]:
    """Group texts that are given as sets of word ids, and return the rows of each group of two or more.

    A text joins a group if its Jaccard similarity with the group's first text, the leader, reaches `threshold`. Being
    similar to another member is not enough, because a chain of small steps can link texts that have nothing in common.
    """
    random = np.random.default_rng(0)
    word_count = texts.tokens.max() + 1
    non_empty = np.flatnonzero(texts.lengths)

    # Identical sets have the same sum of word hashes. Only the first of them goes through the buckets.
    word_hashes = random.integers(2**64, size=word_count, dtype=np.uint64)
    set_hashes = np.add.reduceat(word_hashes[texts.tokens], texts.starts[non_empty])
    _, first_copies, set_of_text = np.unique(set_hashes, return_index=True, return_inverse=True)
    distinct = non_empty[first_copies].astype(np.int32)

    buckets = _shared_buckets(texts, distinct, min(threshold, 0.99), random)  # the formulas need a threshold below 1
    leaders = np.arange(texts.line_count)
    newest_entries = np.full(buckets.tokens.max(initial=0) + 1, -1, np.int32)
    entries = np.empty((len(buckets.tokens), 2), np.int32)
    last_text_of_word = np.full(word_count, -1, np.int32)
    exclusive_threshold = threshold - 1e-9  # The kernel tests with >, and a pair exactly at the threshold must pass.
    _find_leaders(
        texts.for_kernels(), buckets, exclusive_threshold, newest_entries, entries, last_text_of_word, leaders
    )
    leaders[non_empty] = leaders[distinct[set_of_text]]  # Each copy joins the group of the first text with its set.

    group_sizes = np.bincount(leaders)
    groups: dict[int, list[int]] = {}
    for row in np.flatnonzero(group_sizes[leaders] > 1).tolist():
        groups.setdefault(leaders[row], []).append(row)
    return list(groups.values())


def _shared_buckets(texts: Lines, rows: np.ndarray, threshold: float, random: np.random.Generator) -> Lines:
    """Hash the texts of `rows` into buckets, and list for each text the buckets that it shares with another."""
    band_size = min(max(round(_LOG_BAND_MATCH_RATE / math.log(threshold)), _MIN_BAND_SIZE), _MAX_BAND_SIZE)
    band_count = math.ceil(math.log(_MISS_RATE) / math.log(1 - threshold**band_size))
    starts = texts.starts[: np.flatnonzero(texts.lengths)[-1] + 1]  # reduceat cannot end on an empty text
    bucket_members = []
    for _ in range(band_count):
        keys = np.zeros(len(rows), np.uint64)
        for word_hashes in random.integers(2**32, size=(band_size, texts.tokens.max() + 1), dtype=np.uint32):
            minhashes = np.minimum.reduceat(word_hashes[texts.tokens], starts)[rows]
            keys = keys * _KEY_MULTIPLIER + minhashes
        bucket_sizes = np.unique(keys, return_counts=True)[1]
        is_shared = bucket_sizes > 1
        members = rows[keys.argsort()][np.repeat(is_shared, bucket_sizes)]
        bucket_members.append(Lines.of_lengths(members, bucket_sizes[is_shared]))
    # Transposing turns the list of each bucket's texts into the list of each text's buckets.
    by_text = Lines.joined(bucket_members).matrix(texts.line_count, np.int8).tocsc()
    return Lines(by_text.indices, by_text.indptr).for_kernels()


@light_kernel
def _find_leaders(
    texts: Lines,
    buckets: Lines,
    threshold: float,
    newest_entries: np.ndarray,
    entries: np.ndarray,
    last_text_of_word: np.ndarray,
    leaders: np.ndarray,
) -> None:
    """Set each text's entry in `leaders` to the most similar earlier leader above `threshold`, if there is one.

    Each bucket keeps a linked list of the leaders that it has seen. The list starts at `newest_entries[bucket]`, and a
    row of `entries` holds a leader and the next entry, or -1. `last_text_of_word` marks the current text's words.
    """
    for text in range(len(leaders)):
        for at in range(texts.starts[text], texts.starts[text + 1]):
            last_text_of_word[texts.tokens[at]] = text
        text_size = texts.starts[text + 1] - texts.starts[text]
        best_similarity = threshold
        for membership in range(buckets.starts[text], buckets.starts[text + 1]):
            entry = newest_entries[buckets.tokens[membership]]
            compared = 0
            while entry >= 0 and compared < _MAX_CANDIDATES:
                leader = entries[entry, 0]
                in_both = only_in_leader = 0
                for at in range(texts.starts[leader], texts.starts[leader + 1]):
                    in_both += last_text_of_word[texts.tokens[at]] == text
                    only_in_leader += last_text_of_word[texts.tokens[at]] != text
                similarity = in_both / (text_size + only_in_leader)
                if similarity > best_similarity:
                    best_similarity = similarity
                    leaders[text] = leader
                entry = entries[entry, 1]
                compared += 1
        if leaders[text] == text:  # it leads a group of its own, which later texts may join
            for membership in range(buckets.starts[text], buckets.starts[text + 1]):
                bucket = buckets.tokens[membership]
                entries[membership, 0] = text
                entries[membership, 1] = newest_entries[bucket]
                newest_entries[bucket] = membership
