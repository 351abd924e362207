"""Holds the training texts in a fixed random order, first as words and then as features.

Both forms are kept in scratch files, so that the training set need not fit in memory.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from multivec.base.system import progress
from multivec.base.system.machine import usable_cores
from multivec.base.system.scratch import ScratchFile, scratch_folder
from multivec.base.text.lines import Lines, runs
from multivec.base.text.scan import Scanned
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.io.naming import NamedSource
from multivec.data.io.sources import Text
from multivec.data.settings import Settings
from multivec.engines.corpus.encode import encode
from multivec.jobs.classify import constants
from multivec.jobs.classify.features import MAX_FEATURES, FeatureIndex
from multivec.jobs.classify.repeats import order_with_repeats_together

# The number of tokens that are read into memory at a time.
_TOKENS_PER_BLOCK = 1 << 19
# The number of features that are read into memory at a time.
_FEATURES_PER_BATCH = 1 << 22
# Only the longest words have more features than this. It sets the size of the hash table.
_MAX_FEATURES_PER_TOKEN = 64
# The value of the constant feature whose weight is the intercept. Stored classifiers depend on it.
_INTERCEPT_VALUE = 0.3


class ShuffledTexts:
    """Tokenized texts on disk. `order` holds the rows in the random order in which `blocks` gives them."""

    def __init__(self, texts: Iterable[Any], lang: str, tokenizer: Tokenizer) -> None:
        source = NamedSource(texts if isinstance(texts, Text) else Text(texts), (lang,))
        corpus = encode(
            [source],
            scratch_folder(None),
            tokenizer=tokenizer,
            threads=usable_cores(),
            max_words=Settings.max_words,
            needs_contexts=False,
        )
        self._words = corpus.vocabularies[lang].words
        self._lines = corpus.parts[0].sides[0].lines
        self.order = np.random.default_rng(0).permutation(self._lines.line_count)
        self.token_count = corpus.size

    def group_repeats(self, label_count: int) -> int:
        """Move near-duplicates together, and return how many of the first texts model selection may use."""
        self.order, usable_texts = order_with_repeats_together(self._lines, self._words, self.order, label_count)
        return usable_texts

    def blocks(self) -> Iterator[Scanned]:
        for run in runs(self._lines.lengths[self.order] + 1, _TOKENS_PER_BLOCK):
            lines = self._lines.take(self.order[run])
            word_rows, lines = lines.where(lines.tokens >= 0).compacted()
            yield Scanned([self._words[row] for row in word_rows.tolist()], lines)


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    """The features of each training text: sparse ones that it has or lacks, and dense ones with a value."""

    texts: Lines  # the ids of each text's sparse features, where 0 is the most frequent feature
    keys: np.ndarray  # the key of each sparse feature
    document_frequencies: np.ndarray  # the number of texts that have each sparse feature
    dense: np.ndarray  # texts × dense features; the last column is the constant for the intercept

    @classmethod
    def of_texts(cls, texts: ShuffledTexts) -> "FeatureMatrix":
        """Find all the texts' features in one pass, and keep the frequent ones in a second."""
        index = FeatureIndex(min(MAX_FEATURES, _MAX_FEATURES_PER_TOKEN * (texts.token_count + 1000)))
        with progress.task("Finding features", len(texts.order), "texts") as task:
            document_frequencies = np.zeros(0, np.int64)
            writer = _ScratchLines()
            for block in texts.blocks():
                features, _ = index.text_features(*block)
                writer.append(features)
                document_frequencies = np.pad(document_frequencies, (0, index.size - len(document_frequencies)))
                document_frequencies += np.bincount(features.tokens, minlength=index.size)
                task.advance(features.line_count)
        kept = _frequent_features(document_frequencies)
        kept_features = _with_only(writer.finish(), kept, index.size)
        no_vectors = np.empty((kept_features.line_count, 0))
        return cls(kept_features, index.keys()[kept], document_frequencies[kept], with_intercept(no_vectors))

    @classmethod
    def of_vectors(cls, vectors: np.ndarray) -> "FeatureMatrix":
        """Take each text's vector as its dense features, with no sparse ones."""
        no_features = Lines.of_lengths(np.empty(0, np.int32), np.zeros(len(vectors), int)).for_kernels()
        return cls(no_features, np.empty(0, np.uint64), np.empty(0, np.int64), with_intercept(vectors))

    @property
    def intercept_value(self) -> np.float32:
        return self.dense[0, -1]

    def batches(self, rows: range) -> Iterator[sparse.csr_array]:
        """Give the sparse features of a range of texts as matrices of 0 and 1, a batch of texts at a time."""
        return (batch.matrix(len(self.keys)) for batch in _batches(self.texts, rows))


def with_intercept(dense: np.ndarray) -> np.ndarray:
    """Append the constant column whose weight is the intercept."""
    return np.hstack([dense, np.full((len(dense), 1), _INTERCEPT_VALUE)], dtype=np.float32)


class _ScratchLines:
    """Collects batches of lines in a scratch file."""

    def __init__(self) -> None:
        self._file = ScratchFile(scratch_folder(None))
        self._lengths: list[np.ndarray] = []

    def append(self, lines: Lines) -> None:
        self._file.append(lines.tokens)
        self._lengths.append(lines.lengths)

    def finish(self) -> Lines:
        return Lines.of_lengths(self._file.finish(np.int32), np.concatenate(self._lengths))


def _frequent_features(document_frequencies: np.ndarray) -> np.ndarray:
    """Give the ids of the features that are worth keeping, the most frequent first."""
    min_frequency = 2 if len(document_frequencies) > constants.MAX_FEATURES_WITH_SINGLETONS else 1
    features = np.flatnonzero(document_frequencies >= min_frequency)
    return features[np.argsort(-document_frequencies[features], kind="stable")[: constants.MAX_KEPT_FEATURES]]


def _with_only(texts: Lines, kept: np.ndarray, feature_count: int) -> Lines:
    """Copy the texts with only the `kept` features, whose new ids are their places in `kept`."""
    new_ids = np.full(feature_count, -1, np.int32)
    new_ids[kept] = np.arange(len(kept))
    writer = _ScratchLines()
    for batch in _batches(texts, range(texts.line_count)):
        renumbered = batch.renumbered(new_ids)
        writer.append(renumbered.where(renumbered.tokens >= 0))
    return writer.finish().for_kernels()


def _batches(lines: Lines, rows: range) -> Iterator[Lines]:
    for run in runs(lines.lengths[rows.start : rows.stop] + 1, _FEATURES_PER_BATCH):
        starts = lines.starts[rows.start + run.start : rows.start + run.stop + 1]
        yield Lines(np.asarray(lines.tokens[starts[0] : starts[-1]]), starts - starts[0])
