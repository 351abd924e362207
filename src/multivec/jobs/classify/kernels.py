"""These compiled loops give ids to a text's features, and add up their weights.

Indices are cast to unsigned integers, which spares Numba's check for negative ones.
"""

import numpy as np

from multivec.base.system.compiler import kernel, light_kernel
from multivec.base.text.lines import Lines

# A slot of the hash table holds a feature's id plus one in these low bits, and its key above them. 0 is empty.
ID_BITS = 24

_u = np.uint64
_ID_MASK = _u((1 << ID_BITS) - 1)


@light_kernel
def assign_ids(keys: np.ndarray, slots: np.ndarray, size: int, capacity: int, ids: np.ndarray) -> int:
    """Look keys up in a hash table with linear probing, write their ids, and return the table's new size.

    A new key gets the next id while the table's `size` is below its `capacity`, and -1 after that.
    """
    mask = _u(len(slots) - 1)
    for index in range(len(keys)):
        key = keys[index]
        at = key & mask
        while slots[at] != 0 and slots[at] >> _u(ID_BITS) != key:
            at = (at + _u(1)) & mask
        if slots[at] == 0 and size < capacity:
            size += 1
            slots[at] = key << _u(ID_BITS) | _u(size)
        ids[index] = np.int64(slots[at] & _ID_MASK) - 1
    return size


@light_kernel
def gather_features(
    lines: Lines,
    word_features: Lines,
    sequence_features: np.ndarray,
    last_line_seen: np.ndarray,
    features: np.ndarray,
    starts: np.ndarray,
) -> None:
    """Write each line's distinct features into `features` and `starts`.

    A token brings the features of its word, and the pair and triple that end in it. `last_line_seen` has an entry for
    each feature, which shows whether the current line has it already.
    """
    count = 0
    for line in range(len(lines.starts) - 1):
        for token in range(lines.starts[line], lines.starts[line + 1]):
            word = _u(lines.tokens[token])
            for at in range(word_features.starts[word], word_features.starts[word + _u(1)]):
                # This avoids a branch: a repeated feature is written too, and the next one overwrites it.
                features[count] = feature = word_features.tokens[_u(at)]
                count += last_line_seen[_u(feature)] != line
                last_line_seen[_u(feature)] = line
            for kind in range(len(sequence_features)):
                feature = sequence_features[kind, token]
                if feature >= 0 and last_line_seen[feature] != line:
                    features[count] = feature
                    last_line_seen[feature] = line
                    count += 1
        starts[line + 1] = count


@light_kernel
def fill_inverse_norms(texts: Lines, squared_values: np.ndarray, inverse_norms: np.ndarray) -> None:
    """Write the factor that scales each text's features to length 1. A text without features gets 0."""
    for text in range(len(inverse_norms)):
        total = 0.0
        for at in range(texts.starts[text], texts.starts[text + 1]):
            total += squared_values[_u(texts.tokens[_u(at)])]
        inverse_norms[text] = total**-0.5 if total > 0 else 0


@kernel
def add_scores(texts: Lines, dense_rows: np.ndarray, labels: Lines, weights: np.ndarray, scores: np.ndarray) -> None:
    """Add the weights of each text's features to its row of `scores`.

    The most frequent features have a whole row in `dense_rows`. The others are in the sparse `labels` and `weights`.
    """
    for text in range(len(scores)):
        text_scores = scores[text]
        for at in range(texts.starts[text], texts.starts[text + 1]):
            feature = _u(texts.tokens[_u(at)])
            if feature < len(dense_rows):
                row = dense_rows[feature]
                for label in range(len(text_scores)):
                    text_scores[label] += row[label]
            else:
                for entry in range(labels.starts[feature], labels.starts[feature + _u(1)]):
                    text_scores[_u(labels.tokens[_u(entry)])] += weights[_u(entry)]
