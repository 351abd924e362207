"""Learn how a language negates, from its translations of English negations.

The markers form a decision list (Rivest, 1987). Each is a word, or a character n-gram for a language that negates with
an affix, as Turkish does.
"""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain, compress, count
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from multivec.base.text.lines import Lines, starts_of
from multivec.base.text.quantities.affixes import UNSPACED
from multivec.engines.alignment.batch import Batch
from multivec.jobs.clean import constants

if TYPE_CHECKING:
    from scipy import sparse

# A translation nearly always negates these. It need not negate "or not", "not only", "not until" or a question tag.
ENGLISH_NEGATION = re.compile(r"(?i)(?<! or )\b(?:not|cannot|never|\w+n['’]t)\b(?! (?:only|just)\b|.*\buntil\b| \w+\?)")
# A translation often expresses these words with a negation.
_NEGATIVE_WORD = re.compile(
    r"(?i)\b(?:no|not|cannot|never|none|nothing|nobody|neither|nor|without|unable|fail\w*)\b|n['’]t\b"
)
# It may also do so for a word with a negative affix, such as "unknown" or "useless", or with a negative sense.
_NEGATIVE_SENSE = re.compile(
    r"(?i)\b(?:un|in|im|il|ir|dis|non|mis)[\w-]{4}|less\b|\b(?:only|until|ignor|error|lack|hardly)"
)


def may_be_negated(english: str) -> bool:
    """Tell whether an English text has any word that a translation might express with a negation."""
    return bool(_NEGATIVE_WORD.search(english) or _NEGATIVE_SENSE.search(english))


class NegationMarkers:
    """The words and character n-grams that mark a negation in one language.

    Nearly every translation of a negation has a `usual` marker, so a text without one suggests a lost negation. The
    `sure` markers hardly occur anywhere else, so one whose English is not negated suggests an added negation.
    """

    def __init__(self, usual: set[str], sure: set[str]) -> None:
        self.usual = usual
        self._has_usual, self._has_sure = (_pattern_for(markers).search for markers in (usual, sure))

    @classmethod
    def learn(cls, english: list[str], translations: Batch) -> "NegationMarkers":
        """Learn the markers from English lines and their translations.

        If the translations of too many negations have no marker, the result has no markers at all.
        """
        is_negative = np.array([bool(_NEGATIVE_WORD.search(line)) for line in english], bool)
        ngrams, has_ngram = _ngram_matrix(translations, is_negative)
        columns, is_covered = _decision_list(has_ngram, is_negative)
        is_negated = is_negative.copy()  # Every negation is a negative word too.
        is_negated[is_negative] = [bool(ENGLISH_NEGATION.search(line)) for line in compress(english, is_negative)]
        if not is_negated.any() or is_covered[is_negated].mean() < constants.LEAST_COVERAGE:
            return cls(set(), set())
        is_explained = is_negative.astype(np.float32)
        for line in np.flatnonzero(is_covered & ~is_negative).tolist():  # No other line has a marker.
            is_explained[line] = may_be_negated(english[line])
        # For each marker, this is the share of its lines whose English may be negated, smoothed by one extra line.
        precisions = (is_explained @ has_ngram) / (has_ngram.sum(axis=0) + 1)
        sure = {ngrams[column] for column in columns if precisions[column] >= constants.SURE_MARKER_PRECISION}
        return cls({ngrams[column] for column in columns}, sure)

    def find(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Tell for each line whether it has a usual marker, and whether it has a sure one."""
        marked = [f"<{word}>" for word in batch.vocabulary.words]
        is_usual, is_sure = (
            np.array([bool(has(word)) for word in marked], bool) for has in (self._has_usual, self._has_sure)
        )
        return batch.lines.any(is_usual[batch.lines.tokens]), batch.lines.any(is_sure[batch.lines.tokens])


def _pattern_for(markers: set[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, markers)) or "(?!)")  # (?!) never matches.


def _ngrams(word: str) -> list[str]:
    """Give a word and its character n-grams, with < and > for its ends."""
    if not word[:1].isalpha():
        return []
    marked = f"<{word}>"
    if UNSPACED.match(word):
        return [marked, *(char for char in word if char not in "<>"), *map(add, marked, marked[1:])]
    return [marked, *map(marked.__getitem__, _ngram_slices(len(marked)))]


@lru_cache(100)
def _ngram_slices(size: int) -> list[slice]:
    return [slice(start, start + length) for length in (3, 4, 5) for start in range(size - length + 1)]


def _ngram_matrix(batch: Batch, is_negative: np.ndarray) -> tuple[list[str], "sparse.csr_array"]:
    """Give the n-grams that may be markers, and a matrix with a 1 for each such n-gram of each line."""
    by_word = list(map(_ngrams, batch.vocabulary.words))
    columns: dict[str, int] = defaultdict(count().__next__)  # A new n-gram gets the next column.
    ngram_columns = np.fromiter(map(columns.__getitem__, chain.from_iterable(by_word)), np.int32)
    has_word = batch.lines.matrix(len(by_word))
    word_ngrams = Lines(ngram_columns, starts_of(by_word)).matrix(len(columns))
    may_be_marker = is_negative.astype(np.float32) @ has_word @ word_ngrams >= constants.MARKER_COUNT
    matrix = has_word @ word_ngrams[:, may_be_marker]
    matrix.data[:] = 1
    return list(compress(columns, may_be_marker.tolist())), matrix


def _decision_list(has_ngram: "sparse.csr_array", is_negative: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Choose markers greedily. Returns their columns, and whether each line has one of them.

    A marker must be precise on the lines that no earlier marker covers. That keeps out a word such as "found", which
    only tends to stand beside a negation.
    """
    by_ngram = has_ngram.tocsc()
    markers: list[int] = []
    is_covered = np.zeros(len(is_negative), bool)
    # For each n-gram, these count the uncovered lines that have it: those whose English is negative, and all of them.
    negative_counts, counts = is_negative.astype(np.float32) @ has_ngram, has_ngram.sum(axis=0)
    while True:
        # A gain is positive if the n-gram's precision is above `MARKER_PRECISION`, and grows with its count.
        gains = np.where(
            negative_counts >= constants.MARKER_COUNT, negative_counts - constants.MARKER_PRECISION * counts, 0
        )
        if gains.max(initial=0) <= 0:
            return markers, is_covered
        column = int(gains.argmax())
        markers.append(column)
        lines = by_ngram.indices[by_ngram.indptr[column] : by_ngram.indptr[column + 1]]
        lines = lines[~is_covered[lines]]
        is_covered[lines] = True
        negative_counts -= is_negative[lines].astype(np.float32) @ has_ngram[lines]
        counts -= has_ngram[lines].sum(axis=0)
