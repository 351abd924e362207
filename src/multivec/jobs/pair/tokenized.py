"""All documents of one language, as the search for links reads them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import regex
from scipy import sparse

from multivec.base.text.lines import Lines
from multivec.base.text.scan import scan
from multivec.base.text.tokenizers import Rules
from multivec.data.io.documents import Document
from multivec.jobs.pair.kernels import LONGEST

_MOST_TOKENS = 500  # of a sentence are read, half from each end
_CLOSING = r"[\p{Pe}\p{Pf}\p{Pi}\"'\s]*$"
# How a sentence may end. Each is a column of `Part.ends`.
ENDINGS = {
    "semicolon": regex.compile(f"[;；؛]{_CLOSING}"),
    "colon": regex.compile(f"[:：]{_CLOSING}"),
    "no_stop": regex.compile(rf"[^\p{{Sentence_Terminal}}…;；؛:：\p{{Pe}}\p{{Pf}}\p{{Pi}}\"'\s]{_CLOSING}"),
    "quote": regex.compile(r"[\p{Pf}\p{Pi}\"'」』]\W?\s*$"),
}


class Side:
    def __init__(self, documents: Sequence[Document], rules: Rules) -> None:
        self.words, lines = scan("".join(f"{text}\n" for one in documents for text in one.sentences), rules)
        from_end = np.minimum(lines.positions, lines.lengths[lines.owners] - 1 - lines.positions)
        self.lines = lines.where(from_end < _MOST_TOKENS // 2)
        self.shares = np.bincount(self.lines.tokens, minlength=len(self.words)) / max(len(self.lines.tokens), 1)
        edges = pairwise([0, *accumulate(len(one.sentences) for one in documents)])
        self.parts = [Part(self, one, *span) for one, span in zip(documents, edges, strict=True)]
        self.lengths = np.concatenate([part.lengths for part in self.parts])
        self.opening_share = (sum(one.starts_paragraph[1:].sum() for one in documents) + 0.5) / (len(self.lengths) + 1)

    @cached_property
    def usual_lengths(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and spread of `Part.log_lengths`, for each number of sentences."""
        logs = _log_lengths(np.resize(self.lengths, len(self.lengths) + LONGEST))[: len(self.lengths)]
        doubt = 5 / (len(logs) + 5)  # a few sentences say little
        return logs.mean(axis=0), doubt * 0.7 + (1 - doubt) * (logs.std(axis=0) + 0.1)


class Part:
    """One document. Arrays have a row for each sentence, and one more for the end."""

    def __init__(self, side: Side, document: Document, start: int, end: int) -> None:
        self.side, self.document, self.count, self._start = side, document, end - start, start
        self.lines = Lines(side.lines.tokens, side.lines.starts[start : end + 1])
        self.lengths = np.array([len("".join(text.split())) for text in document.sentences])

    def cut(self, start: int, end: int) -> "Part":
        passage = self.document.passage(start, end)
        return Part(self.side, passage, self._start + start, self._start + end)

    @cached_property
    def log_lengths(self) -> np.ndarray:
        return _log_lengths(self.lengths)

    @cached_property
    def ends(self) -> np.ndarray:
        tails = [text[-12:] for text in self.document.sentences]
        return np.array([[bool(end.search(tail)) for end in ENDINGS.values()] for tail in [*tails, ""]], np.float32)

    @cached_property
    def lettered(self) -> np.ndarray:
        """The share of letters among the characters."""
        return np.append([sum(map(str.isalpha, text)) for text in self.document.sentences] / self.lengths, 1)

    @cached_property
    def opens(self) -> np.ndarray:
        return np.append(self.document.starts_paragraph, True).astype(np.int8)

    @cached_property
    def occurrences(self) -> tuple[np.ndarray, sparse.csr_array]:
        """Its distinct words, and which sentences have each."""
        own = self.lines.cut(self.lines.starts[:-1], self.lines.starts[1:])
        words, lines = own.compacted()
        return words, lines.count_matrix(len(words), np.float64).sign()


def _log_lengths(lengths: np.ndarray) -> np.ndarray:
    """Of the characters in 0 to 4 sentences from each."""
    totals = np.append(0, np.cumsum(lengths))
    ends = np.minimum(np.arange(len(totals))[:, None] + np.arange(LONGEST + 1), len(lengths))
    return np.log(totals[ends] - totals[:, None] + 3, dtype=np.float32)
