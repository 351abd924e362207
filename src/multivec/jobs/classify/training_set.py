"""Labelled texts as features in a scratch file, in a fixed random order."""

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
from multivec.jobs.classify.features import MOST_FEATURES, FeatureIndex
from multivec.jobs.classify.repeats import grouped

_TOKENS, _FEATURES = 1 << 19, 1 << 22  # at a time
_FEW, _MOST_KEPT = 300_000, 1_200_000  # features: up to which those of one text alone are kept; and in all
_PER_TOKEN = 64  # features, at most, of any but the longest words


class Tokens:
    """Texts as words, on disk. `order` is the random one in which they are given."""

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
        self._words, self._lines = corpus.vocabularies[lang].words, corpus.parts[0].sides[0].lines
        self.order, self.size = np.random.default_rng(0).permutation(self._lines.line_count), corpus.size

    def group_repeats(self, labels: int) -> int:
        """How many texts may then be held out, from the first."""
        self.order, count = grouped(self._lines, self._words, self.order, labels)
        return count

    def blocks(self) -> Iterator[Scanned]:
        for run in runs(self._lines.lengths[self.order] + 1, _TOKENS):
            lines = self._lines.take(self.order[run])
            rows, lines = lines.where(lines.tokens >= 0).compacted()
            yield Scanned([self._words[row] for row in rows.tolist()], lines)


@dataclass(frozen=True, eq=False)
class Examples:
    texts: Lines  # the numbers of each one's features, the commonest being 0
    keys: np.ndarray  # of the features
    holders: np.ndarray  # how many texts have each
    dense: np.ndarray  # further features, a row for each text; the last is a constant

    @classmethod
    def of(cls, tokens: Tokens) -> "Examples":
        index = FeatureIndex(min(MOST_FEATURES, _PER_TOKEN * (tokens.size + 1000)))
        file, lengths, holders = ScratchFile(scratch_folder(None)), [], np.zeros(0, np.int64)
        with progress.task("Finding features", len(tokens.order), "texts") as task:
            for block in tokens.blocks():
                found = index.of_texts(*block)[0]
                file.append(found.tokens)
                lengths.append(found.lengths)
                holders = np.bincount(found.tokens, minlength=index.size) + np.pad(
                    holders, (0, index.size - len(holders))
                )
                task.advance(found.line_count)
        kept = np.flatnonzero(holders > (len(holders) > _FEW))
        kept = kept[np.argsort(-holders[kept], kind="stable")[:_MOST_KEPT]]
        numbers = np.full(len(holders), -1, np.int32)
        numbers[kept] = np.arange(len(kept))
        every, file, lengths = (
            Lines.of_lengths(file.finish(np.int32), np.concatenate(lengths)),
            ScratchFile(file.folder),
            [],
        )
        for part in _parts(every, 0, every.line_count):
            part = (part := part.renumbered(numbers)).where(part.tokens >= 0)
            file.append(part.tokens)
            lengths.append(part.lengths)
        texts = Lines.of_lengths(file.finish(np.int32), np.concatenate(lengths)).for_kernels()
        return cls(texts, index.keys()[kept], holders[kept], with_constant(np.empty((texts.line_count, 0))))

    @classmethod
    def of_vectors(cls, vectors: np.ndarray) -> "Examples":
        nothing = Lines.of_lengths(np.empty(0, np.int32), np.zeros(len(vectors), int)).for_kernels()
        return cls(nothing, np.empty(0, np.uint64), np.empty(0, np.int64), with_constant(vectors))

    def matrices(self, rows: range) -> Iterator[sparse.csr_array]:
        """Some texts, one part after the other."""
        return (part.matrix(len(self.keys)) for part in _parts(self.texts, rows.start, rows.stop))


def with_constant(dense: np.ndarray) -> np.ndarray:
    return np.hstack([dense, np.full((len(dense), 1), 0.3)], dtype=np.float32)


def _parts(lines: Lines, first: int, last: int) -> Iterator[Lines]:
    for run in runs(lines.lengths[first:last] + 1, _FEATURES):
        starts = lines.starts[first + run.start : first + run.stop + 1]
        yield Lines(np.asarray(lines.tokens[starts[0] : starts[-1]]), starts - starts[0])
