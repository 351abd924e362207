"""Which texts have each word, and BM25 (Robertson and Zaragoza, 2009) on that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from multivec.base.system.compiler import light_kernel
from multivec.base.text.lines import Lines, read_only
from multivec.base.text.scan import Scanned
from multivec.data.vectors.stored import Arrays, Stored, pack_names

_SATURATION, _BY_LENGTH = 1.2, 0.75  # BM25's k1 and b
_COMMON, _MANY = 0.2, 100_000  # in so many texts, a word in more than that share is read only if the query has no other


class Term(NamedTuple):
    """The words that stand for one word of a query, and how much of an occurrence each counts as."""

    words: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Postings:
    words: list[str]
    texts: Lines  # of each word
    counts: np.ndarray  # uint8: how often it is in each of those
    lengths: np.ndarray  # of each text, in words

    @classmethod
    def of(cls, blocks: Iterable[Scanned]) -> "Postings":
        numbers: dict[str, int] = {}
        texts, counts, lengths = [], [np.empty(0, np.uint8)], [np.empty(0, np.int32)]
        for words, lines in blocks:
            own = lines.count_matrix(len(words), np.int32)
            renumbered = np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
            texts.append(Lines(renumbered[own.indices], own.indptr))
            counts.append(own.data.clip(max=255).astype(np.uint8))
            lengths.append(lines.lengths.astype(np.int32))
        joined = Lines.joined(texts)
        del texts
        by_word = sparse.csr_array((np.concatenate(counts), *joined), (joined.line_count, len(numbers))).tocsc()
        words = list(numbers) if by_word.nnz else []
        return cls(words, Lines(by_word.indices, by_word.indptr).for_kernels(), by_word.data, np.concatenate(lengths))

    def by_text(self) -> Lines:
        matrix = sparse.csc_array((self.counts, *self.texts), (len(self.lengths), len(self.words))).tocsr()
        return Lines(matrix.indices, matrix.indptr)

    @cached_property
    def _norms(self) -> np.ndarray:
        return (_SATURATION * (1 - _BY_LENGTH + _BY_LENGTH * self.lengths / self.lengths.mean())).astype(np.float32)

    def matches(self, terms: Sequence[Term]) -> np.ndarray:
        """Each text's score, as a share of what all terms could give."""
        count = len(self.lengths)
        scores, work = np.zeros(count, np.float32), np.zeros(count, np.float32)
        holders = np.array([min(self.texts.lengths[term.words] @ term.weights, count) for term in terms])
        rarities = np.log(1 + (count - holders + 0.5) / (holders + 0.5)) * (holders > 0)
        is_read = (holders <= max(_COMMON * count, _MANY)) | (rarities == rarities.max(initial=0))
        for term, rarity in zip(terms, rarities * is_read / (rarities.sum() or 1), strict=True):
            if rarity:
                _add_term(self.texts, read_only(self.counts), *term, self._norms, float(rarity), work, scores)
        return scores

    def arrays(self) -> Arrays:
        texts = {"texts": self.texts.tokens, "starts": self.texts.starts}
        return {"words": pack_names(self.words), "counts": self.counts, "lengths": self.lengths, **texts}

    @classmethod
    def restore(cls, stored: Stored) -> "Postings":
        words, lengths = list(map(str, stored.names("words"))), stored.take("lengths", np.int32, None)
        starts = stored.take("starts", np.int64, len(words) + 1)
        texts = stored.take("texts", np.int32, int(starts[-1]))
        if starts[0] or (np.diff(starts) < 0).any() or texts.view(np.uint32).max() >= len(lengths):
            raise ValueError("its words do not fit its texts")
        return cls(words, Lines(texts, starts).for_kernels(), stored.take("counts", np.uint8, len(texts)), lengths)


@light_kernel
def _add_term(
    texts: Lines,
    counts: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    norms: np.ndarray,
    rarity: float,
    held: np.ndarray,
    scores: np.ndarray,
) -> None:
    """`held` gathers each text's occurrences, and is left as zeros."""
    for number in range(len(words)):
        for at in range(texts.starts[words[number]], texts.starts[words[number] + 1]):
            held[texts.tokens[at]] += weights[number] * counts[at]
    for word in words:
        for at in range(texts.starts[word], texts.starts[word + 1]):
            text = texts.tokens[at]
            scores[text] += rarity * held[text] / (held[text] + norms[text])
            held[text] = 0
