"""Find a vocabulary's learned phrases, such as "new york", in lines of its single words."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable
from multivec.data.vectors.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Phrases:
    """A vocabulary's phrases, each as the sequence of its words' rows."""

    table: SequenceTable
    rows: np.ndarray  # for each sequence of the table, the phrase's own row in the vocabulary

    def joined(self, lines: Lines, random: np.random.Generator | None = None) -> Lines:
        """Put each phrase's row in place of its first word, and -1 in place of its other words.

        With `random`, each occurrence is left as single words half of the time, so that those are trained too.
        """
        return self.table.joined(lines, self.rows, random)


_cache: WeakKeyDictionary[Vocabulary, Phrases | None] = WeakKeyDictionary()


def phrases_of(vocabulary: Vocabulary) -> Phrases | None:
    """Return a vocabulary's phrases, or None if it has none. The result is cached."""
    if vocabulary not in _cache:
        _cache[vocabulary] = _index_phrases(vocabulary)
    return _cache[vocabulary]


def _index_phrases(vocabulary: Vocabulary) -> Phrases | None:
    word_rows = {}  # for each phrase's row, the rows of its words
    for row in vocabulary.phrase_rows:
        rows = [vocabulary.rows.get(word, -1) for word in vocabulary.words[row].split(" ")]
        if -1 not in rows:  # A model that was cut to fewer words may lack some.
            word_rows[row] = rows
    if not word_rows:
        return None
    longest = max(map(len, word_rows.values()))
    members = np.array([rows + [-1] * (longest - len(rows)) for rows in word_rows.values()], np.int32)
    return Phrases(SequenceTable(members), np.array(list(word_rows), np.int32))
