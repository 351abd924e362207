"""Find short sequences of tokens, such as phrases and word n-grams, in lines.

A sequence's *key* is the raw bytes of its int32 tokens. The hash table for words can therefore hold sequences too.
"""

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.base.text.interning import PADDING, Words, WordTable
from multivec.base.text.lines import Lines

_TOKEN_BYTES = 4


def keys_at(tokens: np.ndarray, places: np.ndarray, lengths: np.ndarray | int) -> Words:
    """Return the keys of the sequences that begin at these places and have these lengths."""
    data = np.append(np.asarray(tokens, np.int32), np.zeros(PADDING, np.int32)).view(np.uint8)
    return Words(data, _TOKEN_BYTES * places, _TOKEN_BYTES * (places + lengths))


def members_of(keys: Words, length: int) -> np.ndarray:
    """Turn packed keys of one length back into tokens, with a row for each key."""
    size = _TOKEN_BYTES * length
    with_line_feeds = keys.data[: keys.size * (size + 1)].reshape(-1, size + 1)
    return np.array(with_line_feeds[:, :size]).view(np.int32)


def within_lines(lines: Lines, length: int) -> np.ndarray:
    """Tell for each token whether a sequence of that length can begin there and end in the same line."""
    has_room = np.ones(len(lines.tokens), bool)
    for back in range(1, length):
        has_room[lines.starts[lines.starts >= back] - back] = False  # Each start is also the end of a line.
    return has_room


class SequenceTable:
    """A set of sequences. Row i of `members` holds the tokens of the sequence with id i, padded with -1."""

    def __init__(self, members: np.ndarray) -> None:
        lengths, self.longest = (members >= 0).sum(axis=1), members.shape[1]
        self._keys = WordTable.of(keys_at(members.ravel(), self.longest * np.arange(len(members)), lengths))
        # Entry [length, word] tells whether a sequence of that length begins with that word. It rules out most places
        # without hashing. An extra last column, which is all false, stands for the words with higher ids.
        self._can_begin = np.zeros((self.longest + 1, members.max(initial=0) + 2), bool)
        self._can_begin[lengths, members[:, 0]] = True

    def find(self, lines: Lines, length: int) -> np.ndarray:
        """Return, for each token, the id of the sequence of that length that begins there, or -1."""
        can_begin = self._can_begin[length]
        is_candidate = can_begin[np.minimum(lines.tokens, len(can_begin) - 1)] & within_lines(lines, length)
        places = np.flatnonzero(is_candidate)
        sequence_ids = np.full(len(lines.tokens), -1, np.int32)
        sequence_ids[places] = self._keys.find(keys_at(lines.tokens, places, length))
        return sequence_ids

    def added_to(self, lines: Lines, words: int) -> Lines:
        """Expand each token into `longest` items: itself, and the sequence of each length that begins there.

        `words` is the size of the vocabulary, and the sequences are numbered from there on. An item is -1 if there is
        no such sequence, or if the token is outside the vocabulary.
        """
        items = np.empty((len(lines.tokens), self.longest), np.int32)
        items[:, 0] = np.where(lines.tokens < words, lines.tokens, -1)
        for length in range(2, self.longest + 1):
            sequence_ids = self.find(lines, length)
            items[:, length - 1] = np.where(sequence_ids < 0, -1, sequence_ids + words)
        return Lines(items.ravel(), lines.starts * self.longest)

    def joined(self, lines: Lines, phrase_tokens: np.ndarray, random: np.random.Generator | None = None) -> Lines:
        """Replace the first token of sequence i with `phrase_tokens[i]`, and its other tokens with -1.

        The lines are read from left to right, and the longest sequence at each place wins. With `random`, each
        occurrence is skipped half of the time.
        """
        tokens, sizes = np.array(lines.tokens, np.int32), np.ones(len(lines.tokens), np.int32)
        for length in range(2, self.longest + 1):
            sequence_ids = self.find(lines, length)
            places = np.flatnonzero(sequence_ids >= 0)
            if random is not None:
                places = places[random.random(len(places)) < 0.5]
            tokens[places], sizes[places] = phrase_tokens[sequence_ids[places]], length
        _blank_covered_tokens(tokens, sizes)
        return Lines(tokens, lines.starts)


@kernel
def _blank_covered_tokens(tokens: np.ndarray, sizes: np.ndarray) -> None:
    """Set the tokens after each sequence's first to -1. `sizes` has the length of the sequence at each place."""
    end = 0
    for place in range(len(tokens)):
        if place < end:
            tokens[place] = -1
        else:
            end = place + sizes[place]
