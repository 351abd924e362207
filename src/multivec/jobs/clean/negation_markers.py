"""How a language negates, as learned from its translations of English negations.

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
# A translation often negates these,
_NEGATIVE_WORD = re.compile(
    r"(?i)\b(?:no|not|cannot|never|none|nothing|nobody|neither|nor|without|unable|fail\w*)\b|n['’]t\b"
)
# and it may negate these.
_NEGATIVE_SENSE = re.compile(
    r"(?i)\b(?:un|in|im|il|ir|dis|non|mis)[\w-]{4}|less\b|\b(?:only|until|ignor|error|lack|hardly)"
)


def may_be_negated(english: str) -> bool:
    """Tell whether an English text has any word that a translation might express with a negation."""
    return bool(_NEGATIVE_WORD.search(english) or _NEGATIVE_SENSE.search(english))


class NegationMarkers:
    """Nearly every translation of a negation has a `usual` marker, and hardly any other has a `sure` one."""

    def __init__(self, usual: set[str], sure: set[str]) -> None:
        self.usual = usual
        self._has_usual, self._has_sure = (_pattern_for(markers).search for markers in (usual, sure))

    @classmethod
    def learn(cls, english: list[str], translations: Batch) -> "NegationMarkers":
        """Learn from English lines and their translations. If too many negations stay unexplained, there are none."""
        ngrams, has_ngram = _ngram_matrix(translations)
        is_negative = np.array([bool(_NEGATIVE_WORD.search(line)) for line in english], bool)
        columns, is_covered = _decision_list(has_ngram, is_negative)
        is_negated = np.array([bool(ENGLISH_NEGATION.search(line)) for line in english], bool)
        if not is_negated.any() or is_covered[is_negated].mean() < constants.LEAST_COVERAGE:
            return cls(set(), set())
        is_explained = np.array([may_be_negated(line) for line in english], np.float32)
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
    return re.compile("|".join(map(re.escape, markers)) or "(?!)")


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
    by_word = [[columns.setdefault(ngram, len(columns)) for ngram in _ngrams(word)] for word in batch.vocabulary.words]
    word_ngrams = Lines.of_lengths(
        np.array([column for own in by_word for column in own], np.int32), list(map(len, by_word))
    )
    matrix = batch.lines.matrix(len(by_word)) @ word_ngrams.matrix(len(columns))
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
    negative_counts, counts = is_negative.astype(np.float32) @ has_ngram, has_ngram.sum(axis=0)
    while True:
        gains = np.where(
            negative_counts >= constants.MARKER_COUNT, negative_counts - constants.MARKER_PRECISION * counts, 0
        )
        if gains.max(initial=0) <= 0:
            return markers, is_covered
        markers.append(column := int(gains.argmax()))
        lines = by_ngram.indices[by_ngram.indptr[column] : by_ngram.indptr[column + 1]]
        lines = lines[~is_covered[lines]]
        is_covered[lines] = True
        negative_counts -= is_negative[lines].astype(np.float32) @ has_ngram[lines]
        counts -= has_ngram[lines].sum(axis=0)
