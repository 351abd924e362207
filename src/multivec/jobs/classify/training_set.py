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


class ShuffledTexts:
    """Tokenized texts on disk. `order` holds the rows in the random order in which `blocks` gives them.

    With `keeps_strings`, the texts are also held in memory as they were written, in `strings`.
    """

    def __init__(self, texts: Iterable[Any], lang: str, tokenizer: Tokenizer, keeps_strings: bool = False) -> None:
        text = texts if isinstance(texts, Text) else Text(texts)
        self.strings = list(text.texts()) if keeps_strings else []
        source = NamedSource(Text(self.strings) if keeps_strings else text, (lang,))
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

    def keep(self, is_kept: np.ndarray) -> None:
        """Leave some texts out. The others get the order that they would have by themselves."""
        self.order = np.random.default_rng(0).permutation(np.flatnonzero(is_kept))

    def group_repeats(self, label_count: int) -> int:
        """Move near-duplicates together, and return how many of the first texts model selection may use."""
        self.order, usable_texts = order_with_repeats_together(self._lines, self._words, self.order, label_count)
        return usable_texts

    def blocks(self, limit: int | None = None) -> Iterator[tuple[Scanned, list[str]]]:
        """Give the first `limit` texts in blocks, each with its strings if those were kept."""
        order = self.order[:limit]
        for run in runs(self._lines.lengths[order] + 1, _TOKENS_PER_BLOCK):
            lines = self._lines.take(order[run])
            word_rows, lines = lines.where(lines.tokens >= 0).compacted()
            strings = [self.strings[row] for row in order[run].tolist()] if self.strings else []
            yield Scanned([self._words[row] for row in word_rows.tolist()], lines), strings


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    """The features that each training text has."""

    texts: Lines  # the ids of each text's features, where 0 is the most frequent feature
    keys: np.ndarray  # the key of each feature
    document_frequencies: np.ndarray  # the number of texts that have each feature

    @classmethod
    def of_texts(cls, texts: ShuffledTexts) -> "FeatureMatrix":
        """Find all the texts' features in one pass, and keep the frequent ones in a second."""
        index = FeatureIndex(min(MAX_FEATURES, _MAX_FEATURES_PER_TOKEN * (texts.token_count + 1000)))
        with progress.task("Finding features", len(texts.order), "texts") as task:
            document_frequencies = np.zeros(0, np.int64)
            writer = _ScratchLines()
            for block, _ in texts.blocks():
                features, _ = index.text_features(*block)
                writer.append(features)
                document_frequencies = np.pad(document_frequencies, (0, index.size - len(document_frequencies)))
                document_frequencies += np.bincount(features.tokens, minlength=index.size)
                task.advance(features.line_count)
        kept = _frequent_features(document_frequencies)
        kept_features = _with_only(writer.finish(), kept, index.size)
        return cls(kept_features, index.keys()[kept], document_frequencies[kept])

    def batches(self, rows: range) -> Iterator[sparse.csr_array]:
        """Give the features of a range of texts as matrices of 0 and 1, a batch of texts at a time."""
        return (batch.matrix(len(self.keys)) for batch in _batches(self.texts, rows))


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
