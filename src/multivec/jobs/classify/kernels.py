"""The compiled loops from a text to its features' numbers, and on to its scores."""

import numpy as np

from multivec.base.system.compiler import kernel, light_kernel
from multivec.base.text.lines import Lines

NUMBER_BITS = 24  # a slot holds a key above these, and its number plus one in them

_u = np.uint64
_NUMBER = _u((1 << NUMBER_BITS) - 1)


@light_kernel
def number_keys(keys: np.ndarray, slots: np.ndarray, count: int, room: int, numbers: np.ndarray) -> int:
    """Each key's number in an open-addressed table, or -1. New keys get one while the `count` is below `room`."""
    mask = _u(len(slots) - 1)
    for index in range(len(keys)):
        key = keys[index]
        at = key & mask
        while slots[at] != 0 and slots[at] >> _u(NUMBER_BITS) != key:
            at = (at + _u(1)) & mask
        if slots[at] == 0 and count < room:
            count += 1
            slots[at] = key << _u(NUMBER_BITS) | _u(count)
        numbers[index] = np.int64(slots[at] & _NUMBER) - 1
    return count


@light_kernel
def gather(
    lines: Lines, of_words: Lines, of_places: np.ndarray, seen: np.ndarray, found: np.ndarray, starts: np.ndarray
) -> None:
    """Each line's distinct features: those of its words, and those that end at its places."""
    count = 0
    for line in range(len(lines.starts) - 1):
        for place in range(lines.starts[line], lines.starts[line + 1]):
            word = _u(lines.tokens[place])
            for at in range(of_words.starts[word], of_words.starts[word + _u(1)]):
                found[count] = feature = of_words.tokens[_u(at)]
                count += seen[_u(feature)] != line
                seen[_u(feature)] = line
            for kind in range(len(of_places)):
                feature = of_places[kind, place]
                if feature >= 0 and seen[feature] != line:
                    found[count], seen[feature] = feature, line
                    count += 1
        starts[line + 1] = count


@light_kernel
def inverse_norms(texts: Lines, squares: np.ndarray, scales: np.ndarray) -> None:
    for text in range(len(scales)):
        total = 0.0
        for at in range(texts.starts[text], texts.starts[text + 1]):
            total += squares[_u(texts.tokens[_u(at)])]
        scales[text] = total**-0.5 if total > 0 else 0


@kernel
def add_scores(texts: Lines, common: np.ndarray, rows: Lines, weights: np.ndarray, scores: np.ndarray) -> None:
    """The first features have whole rows in `common`. For the others, `rows` lists the labels that have a weight."""
    for text in range(len(scores)):
        own = scores[text]
        for at in range(texts.starts[text], texts.starts[text + 1]):
            feature = _u(texts.tokens[_u(at)])
            if feature < len(common):
                row = common[feature]
                for label in range(len(own)):
                    own[label] += row[label]
            else:
                for entry in range(rows.starts[feature], rows.starts[feature + _u(1)]):
                    own[_u(rows.tokens[_u(entry)])] += weights[_u(entry)]
