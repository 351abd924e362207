"""Sequences of a few words, as phrases and word n-grams are. A sequence's key is the bytes of its tokens."""

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.base.text.interning import PADDING, Words, WordTable
from multivec.base.text.lines import Lines

_TOKEN_BYTES = 4


def keys_at(tokens: np.ndarray, places: np.ndarray, lengths: np.ndarray | int) -> Words:
    data = np.append(np.asarray(tokens, np.int32), np.zeros(PADDING, np.int32)).view(np.uint8)
    return Words(data, _TOKEN_BYTES * places, _TOKEN_BYTES * (places + lengths))


def members_of(keys: Words, length: int) -> np.ndarray:
    """The tokens of packed keys of one length, a row for each."""
    size = _TOKEN_BYTES * length
    return np.array(keys.data[: keys.size * (size + 1)].reshape(-1, size + 1)[:, :size]).view(np.int32)


def within_lines(lines: Lines, length: int) -> np.ndarray:
    """For each token, whether its line has room for a sequence that begins there."""
    has_room = np.ones(len(lines.tokens), bool)
    for back in range(1, length):
        has_room[lines.starts[lines.starts >= back] - back] = False
    return has_room


class SequenceTable:
    """Numbers the rows of `members`, in which a short sequence ends in -1. Any number of threads may share one."""

    def __init__(self, members: np.ndarray) -> None:
        lengths, self.longest = (members >= 0).sum(axis=1), members.shape[1]
        self._keys = WordTable.of(keys_at(members.ravel(), self.longest * np.arange(len(members)), lengths))
        # Most places are ruled out by their first word. The last entry stands for all words that begin nothing.
        self._begins = np.zeros((self.longest + 1, members.max(initial=0) + 2), bool)
        self._begins[lengths, members[:, 0]] = True

    def find(self, lines: Lines, length: int) -> np.ndarray:
        """For each token, the number of the sequence of that length that begins there, or -1."""
        begins = self._begins[length]
        places = np.flatnonzero(begins[np.minimum(lines.tokens, len(begins) - 1)] & within_lines(lines, length))
        found = np.full(len(lines.tokens), -1, np.int32)
        found[places] = self._keys.find(keys_at(lines.tokens, places, length))
        return found

    def added_to(self, lines: Lines, words: int) -> Lines:
        """Each token below `words`, and after it the sequences that begin there, numbered from `words` on."""
        items = np.empty((len(lines.tokens), self.longest), np.int32)
        items[:, 0] = np.where(lines.tokens < words, lines.tokens, -1)
        for length in range(2, self.longest + 1):
            found = self.find(lines, length)
            items[:, length - 1] = np.where(found < 0, -1, found + words)
        return Lines(items.ravel(), lines.starts * self.longest)

    def joined(self, lines: Lines, names: np.ndarray, random: np.random.Generator | None = None) -> Lines:
        """With the name of a sequence in place of its first token and -1 in place of the others, longest first.

        With `random`, each is passed over half of the time.
        """
        tokens, sizes = np.array(lines.tokens, np.int32), np.ones(len(lines.tokens), np.int32)
        for length in range(2, self.longest + 1):
            places = np.flatnonzero((found := self.find(lines, length)) >= 0)
            places = places if random is None else places[random.random(len(places)) < 0.5]
            tokens[places], sizes[places] = names[found[places]], length
        _blank_insides(tokens, sizes)
        return Lines(tokens, lines.starts)


@kernel
def _blank_insides(tokens: np.ndarray, sizes: np.ndarray) -> None:
    end = 0
    for place in range(len(tokens)):
        if place < end:
            tokens[place] = -1
        else:
            end = place + sizes[place]
