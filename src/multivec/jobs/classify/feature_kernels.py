"""These compiled loops hash a text's features and give them ids. `features.py` says what the features are.

The hash table is two arrays: `slots`, and `counts`, which holds its size and its capacity. Indices are cast to unsigned
integers, which spares Numba's check for negative ones. Stored classifiers depend on every constant here.
"""

import numpy as np

from multivec.base.system.compiler import inlined, light_kernel
from multivec.base.text.interning import hash_bytes
from multivec.data.vectors.ngram_kernels import write_ngram_hashes

# A slot of the hash table holds a feature's id plus one in these low bits, and its key above them. 0 is empty.
ID_BITS = 24
# The low bits of a key, which hold the hash. The two bits above them hold the kind.
HASH_BITS = 64 - 2 - ID_BITS
# The kinds of features.
WORDS, PAIRS, TRIPLES, CHARACTERS = range(4)
# The shortest character n-grams, except that each Han character is one too.
MIN_NGRAM = 2
# The longest character n-grams.
MAX_NGRAM = 5

_u = np.uint64
_ID_MASK = _u((1 << ID_BITS) - 1)
# An odd number that spreads a hash's bits over the high ones.
_MULTIPLIER = _u(0x9E3779B97F4A7C15)
# The hash that stands for the start of a line in its first pair and triples.
_LINE_START = _u(1)


@inlined
def _id_of_key(key: np.uint64, slots: np.ndarray, counts: np.ndarray) -> int:
    """Look a key up by linear probing. A new key gets the next id while the table has room, and -1 after that."""
    mask = _u(len(slots) - 1)
    at = key & mask
    while slots[at] != 0 and slots[at] >> _u(ID_BITS) != key:
        at = (at + _u(1)) & mask
    if slots[at] == 0 and counts[0] < counts[1]:
        counts[0] += 1
        slots[at] = key << _u(ID_BITS) | _u(counts[0])
    return int(np.int64(slots[at] & _ID_MASK)) - 1


@inlined
def _id_of(kind: int, feature_hash: np.uint64, slots: np.ndarray, counts: np.ndarray) -> int:
    return _id_of_key((feature_hash * _MULTIPLIER) >> _u(64 - HASH_BITS) | _u(kind) << _u(HASH_BITS), slots, counts)


@light_kernel
def add_keys(keys: np.ndarray, slots: np.ndarray, counts: np.ndarray) -> None:
    for index in range(len(keys)):
        _id_of_key(keys[index], slots, counts)


@light_kernel
def find_word_features(
    data: np.ndarray,
    ends: np.ndarray,
    slots: np.ndarray,
    counts: np.ndarray,
    has_ngrams: bool,
    min_known_share: float,
    hashes: np.ndarray,
    is_known: np.ndarray,
    features: np.ndarray,
    starts: np.ndarray,
) -> None:
    """List the features of packed words (see `Words`) in `features` and `starts`: each word itself, and its n-grams.

    A word is known if the table has the word itself, or `min_known_share` of all its features.
    """
    begin = 0
    starts[0] = 0
    for word in range(len(ends)):
        first = count = starts[word]
        hashes[word] = hash_bytes(data, begin, ends[word] - begin)
        features[first] = word_id = _id_of(WORDS, hashes[word], slots, counts)
        count += word_id >= 0
        total = 1
        if has_ngrams:
            total += write_ngram_hashes(data, begin, ends[word], MIN_NGRAM, MAX_NGRAM, True, features, first + 1)
        for at in range(first + 1, first + total):  # Turn the hashes into ids, and drop those that the table lacks.
            features[_u(count)] = feature = _id_of(CHARACTERS, _u(np.uint32(features[_u(at)])), slots, counts)
            count += feature >= 0
        is_known[word] = word_id >= 0 or count - first >= min_known_share * total
        starts[word + 1] = count
        begin = ends[word] + 1


@light_kernel
def gather_features(
    tokens: np.ndarray,
    line_starts: np.ndarray,
    hashes: np.ndarray,
    word_features: np.ndarray,
    word_starts: np.ndarray,
    slots: np.ndarray,
    counts: np.ndarray,
    longest_sequence: int,
    is_seen: np.ndarray,
    features: np.ndarray,
    starts: np.ndarray,
) -> None:
    """Write each line's distinct features into `features` and `starts`.

    A token brings the features of its word, and the pair and triple that end in it. `is_seen` marks the features of the
    current line, and is all false before and after.
    """
    count = starts[0] = 0
    for line in range(len(line_starts) - 1):
        last_word = last_pair = _LINE_START
        for token in range(line_starts[line], line_starts[line + 1]):
            word = _u(tokens[token])
            for at in range(word_starts[word], word_starts[word + _u(1)]):
                # This avoids a branch: a repeated feature is written too, and the next one overwrites it.
                features[count] = feature = word_features[_u(at)]
                count += not is_seen[_u(feature)]
                is_seen[_u(feature)] = True
            pair = (last_word ^ (last_word >> _u(29))) * _MULTIPLIER + hashes[word]
            triple = (last_pair ^ (last_pair >> _u(29))) * _MULTIPLIER + hashes[word]
            last_word, last_pair = hashes[word], pair
            for kind in range(PAIRS, longest_sequence):  # A kind's number is one less than its length.
                sequence = _id_of(kind, pair if kind == PAIRS else triple, slots, counts)
                if sequence >= 0 and not is_seen[sequence]:
                    features[count] = sequence
                    is_seen[sequence] = True
                    count += 1
        starts[line + 1] = count
        for at in range(starts[line], count):
            is_seen[_u(features[at])] = False
