"""Prepare documents for the sentence aligner: find their tokens, and the lengths and endings of their sentences."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import regex
from scipy import sparse

from multivec.base.text.block import TextBlock
from multivec.base.text.lines import Lines
from multivec.base.text.scan import scan
from multivec.base.text.sentences import plain_ending
from multivec.base.text.tokenizers import Rules
from multivec.data.io.documents import Document
from multivec.jobs.pair.constants import MAX_BEAD_SIZE, MAX_SENTENCE_TOKENS

_CLOSING = r"[\p{Pe}\p{Pf}\p{Pi}\"'\s]*$"  # brackets and quotation marks at the end of a sentence
# The ways in which a sentence may end. They are the columns of `TokenizedDocument.endings`.
ENDINGS = {
    "semicolon": regex.compile(f"[;；؛]{_CLOSING}"),
    "colon": regex.compile(f"[:：]{_CLOSING}"),
    # The sentence ends with none of a full stop, a semicolon, a colon or their like, as a heading does.
    "no_stop": regex.compile(rf"[^\p{{Sentence_Terminal}}…;；؛:：\p{{Pe}}\p{{Pf}}\p{{Pi}}\"'\s]{_CLOSING}"),
    "quote": regex.compile(r"[\p{Pf}\p{Pi}\"'」』]\W?\s*$"),
}


class DocumentCollection:
    """All documents of one language. They share a vocabulary and their statistics.

    Attributes:
        words: The vocabulary.
        lines: The tokens of every sentence, as indices into `words`.
        unigram: Each word's share of the tokens.
        documents: The documents, in the order in which they were given.
        lengths: The number of characters in every sentence, without white space.
        paragraph_rate: The smoothed share of the sentences that start a paragraph.
    """

    def __init__(self, documents: Sequence[Document], rules: Rules) -> None:
        self.words, lines = scan(TextBlock.of(text for document in documents for text in document.sentences), rules)
        from_nearer_end = np.minimum(lines.positions, lines.lengths[lines.line_ids] - 1 - lines.positions)
        self.lines = lines.where(from_nearer_end < MAX_SENTENCE_TOKENS // 2)
        self.unigram = np.bincount(self.lines.tokens, minlength=len(self.words)) / max(len(self.lines.tokens), 1)
        bounds = pairwise([0, *accumulate(len(document.sentences) for document in documents)])
        self.documents = [
            TokenizedDocument(self, document, start, end)
            for document, (start, end) in zip(documents, bounds, strict=True)
        ]
        self.lengths = np.concatenate([document.lengths for document in self.documents])
        paragraph_breaks = sum(document.starts_paragraph[1:].sum() for document in documents)
        self.paragraph_rate = (paragraph_breaks + 0.5) / (len(self.lengths) + 1)

    @cached_property
    def length_distribution(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the spread of the log length of n consecutive sentences, for n from 0 to MAX_BEAD_SIZE."""
        # The first sentences are repeated at the end, so that the last ones have enough successors.
        wrapped_around = np.resize(self.lengths, len(self.lengths) + MAX_BEAD_SIZE)
        log_lengths = _log_lengths(wrapped_around)[: len(self.lengths)]
        prior_weight = 5 / (len(log_lengths) + 5)  # a few sentences say little, so their spread is drawn towards 0.7
        spreads = prior_weight * 0.7 + (1 - prior_weight) * (log_lengths.std(axis=0) + 0.1)
        return log_lengths.mean(axis=0), spreads


class TokenizedDocument:
    """One document of a collection, or a passage of one.

    The cached arrays have a row for each sentence and one more for the end, so that any cut can index them.
    """

    def __init__(self, collection: DocumentCollection, document: Document, start: int, end: int) -> None:
        self.collection = collection
        self.document = document
        self.sentence_count = end - start
        self.lines = Lines(collection.lines.tokens, collection.lines.starts[start : end + 1])
        self.lengths = np.array([len("".join(text.split())) for text in document.sentences])
        self._start = start  # among the collection's sentences

    def passage(self, start: int, end: int) -> "TokenizedDocument":
        passage = self.document.passage(start, end)
        return TokenizedDocument(self.collection, passage, self._start + start, self._start + end)

    def tokens_between(self, starts: np.ndarray, ends: np.ndarray) -> Lines:
        """Make one line of the sentences from each start up to its end."""
        return self.lines.cut(self.lines.starts[starts], self.lines.starts[ends])

    @cached_property
    def log_lengths(self) -> np.ndarray:
        """`log_lengths[i, n]` is the log of the characters in the n sentences from sentence i on."""
        return _log_lengths(self.lengths)

    @cached_property
    def endings(self) -> np.ndarray:
        """A matrix of sentences by ENDINGS, with a 1 for each ending that a sentence has."""
        # Only the last few characters are searched, and the empty string gives the row for the end.
        tails = [*(plain_ending(text)[-12:] for text in self.document.sentences), ""]
        return np.array([[bool(ending.search(tail)) for ending in ENDINGS.values()] for tail in tails], np.float32)

    @cached_property
    def letter_shares(self) -> np.ndarray:
        """The share of each sentence's characters that are letters."""
        letters = np.array([sum(map(str.isalpha, text)) for text in self.document.sentences])
        return np.append(letters / self.lengths, 1)

    @cached_property
    def starts_paragraph(self) -> np.ndarray:
        return np.append(self.document.starts_paragraph, True).astype(np.int8)

    @cached_property
    def occurrences(self) -> tuple[np.ndarray, sparse.csr_array]:
        """The document's distinct words, and a binary matrix of its sentences by those words."""
        sentences = np.arange(self.sentence_count)
        words, lines = self.tokens_between(sentences, sentences + 1).compacted()
        return words, lines.count_matrix(len(words), np.float64).sign()


def _log_lengths(lengths: np.ndarray) -> np.ndarray:
    totals = np.append(0, np.cumsum(lengths))
    ends = np.minimum(np.arange(len(totals))[:, None] + np.arange(MAX_BEAD_SIZE + 1), len(lengths))
    # Adding 3 characters smooths the length ratios of very short sentences.
    return np.log(totals[ends] - totals[:, None] + 3, dtype=np.float32)
