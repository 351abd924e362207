"""Learn how a language negates, from its translations of English negations.

The markers form a decision list (Rivest, 1987). Each is a word, or a character n-gram for a language that negates with
an affix, as Turkish does.
"""

import re
from typing import TYPE_CHECKING

import numpy as np

from multivec.base.text.lines import Lines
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
        ngrams, has_ngram = _ngram_matrix(translations)
        is_negative = np.array([bool(_NEGATIVE_WORD.search(line)) for line in english], bool)
        columns, is_covered = _decision_list(has_ngram, is_negative)
        is_negated = np.array([bool(ENGLISH_NEGATION.search(line)) for line in english], bool)
        if not is_negated.any() or is_covered[is_negated].mean() < constants.LEAST_COVERAGE:
            return cls(set(), set())
        is_explained = np.array([may_be_negated(line) for line in english], np.float32)
        # For each n-gram, this is the share of its lines whose English may be negated, smoothed by one extra line.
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
    marked, lengths = f"<{word}>", (1, 2) if UNSPACED.match(word) else (3, 4, 5)
    ngrams = [marked[start : start + length] for length in lengths for start in range(len(marked) - length + 1)]
    return [marked, *(ngram for ngram in ngrams if ngram not in ("<", ">"))]


def _ngram_matrix(batch: Batch) -> tuple[list[str], "sparse.csr_array"]:
    """Give the n-grams of some lines, and a matrix with a 1 for each n-gram of each line."""
    columns: dict[str, int] = {}
    ngram_columns, ngram_counts = [], []
    for word in batch.vocabulary.words:
        ngrams = _ngrams(word)
        for ngram in ngrams:
            ngram_columns.append(columns.setdefault(ngram, len(columns)))  # A new n-gram gets the next column.
        ngram_counts.append(len(ngrams))
    word_ngrams = Lines.of_lengths(np.array(ngram_columns, np.int32), ngram_counts)
    matrix = batch.lines.matrix(word_ngrams.line_count) @ word_ngrams.matrix(len(columns))
    matrix.data[:] = 1
    return list(columns), matrix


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
