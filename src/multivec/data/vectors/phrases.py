"""Finding a vocabulary's phrases in lines of its words."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.sequences import SequenceTable
from multivec.data.vectors.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Phrases:
    table: SequenceTable
    rows: np.ndarray  # of the vocabulary, for each sequence of the table

    def joined(self, lines: Lines, random: np.random.Generator | None = None) -> Lines:
        """Tokens keep their places: -1 follows a phrase in place of its other words."""
        return self.table.joined(lines, self.rows, random)


_prepared: WeakKeyDictionary[Vocabulary, Phrases | None] = WeakKeyDictionary()


def phrases_of(vocabulary: Vocabulary) -> Phrases | None:
    if vocabulary not in _prepared:
        parts = {
            row: list(map(vocabulary.rows.get, vocabulary.words[row].split(" "))) for row in vocabulary.phrase_rows
        }
        parts = {row: words for row, words in parts.items() if None not in words}  # a cut model may lack some
        longest = max(map(len, parts.values()), default=0)
        members = np.array([words + [-1] * (longest - len(words)) for words in parts.values()], np.int32)
        _prepared[vocabulary] = Phrases(SequenceTable(members), np.array(list(parts), np.int32)) if parts else None
    return _prepared[vocabulary]
