"""A classifier of fastText's, which gives fastText's probabilities."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.base.text.lines import Lines, slices
from multivec.base.text.tokenizers import Block
from multivec.data.io.blocks import raw_lines
from multivec.data.model_files import native
from multivec.data.model_files.fasttext import LINE_END, Loss, Supervised
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.stored import pack_names, under
from multivec.data.vectors.subwords import hash_ngrams, hash_word
from multivec.data.vectors.tree import huffman, paths
from multivec.jobs.classify.calibration import probabilities
from multivec.jobs.classify.classifier import Classifier
from multivec.jobs.classify.report import ClassifierReport

_LABEL = "__label__"
_SETTINGS = ("loss", "word_ngrams", "buckets", "shortest", "longest", "other_buckets")
_BLOCK, _UNTRAINED = 8192, 1.0001  # rows; over the dimension, the most that a number is at first
_MIX = np.uint64(116049371)
_FLOOR = 1e-5  # that fastText adds before each logarithm
_SIGMOID_REACH, _SIGMOID_STEPS = 8, 32  # of its table; for each unit


class FastText(Classifier):
    def __init__(self, stored: Supervised) -> None:
        self._stored, self._rows = stored, {word: row for row, word in enumerate(stored.words)}
        self.labels = [label.decode(errors="replace").removeprefix(_LABEL) for label in stored.labels]
        self._not_words, self.several = set(stored.labels), stored.loss in (Loss.NEGATIVE_SAMPLING, Loss.ONE_VS_ALL)
        self.shares = (stored.label_counts / stored.label_counts.sum()).astype(np.float32)

    @property
    def report(self) -> ClassifierReport:
        raise InputError(
            "a fastText classifier stores no report; measure it on labelled texts with "
            "multivec.evaluation.classification(classifier, test)"
        )

    def compacted(self) -> "FastText":
        """Most buckets were never trained. They share a row of zeros, since they still count in a text's mean."""
        stored, words = self._stored, len(self._rows)
        if stored.kept_buckets is not None:
            return FastText(replace(stored, inputs=_rounded(stored.inputs, np.arange(len(stored.inputs)))))
        dim = stored.outputs.shape[1]
        sizes = (np.abs(stored.inputs[run]).max(axis=1) for run in slices(len(stored.inputs), _BLOCK))
        buckets = np.flatnonzero(np.concatenate(list(sizes))[words:] > _UNTRAINED / dim)
        rows = _rounded(stored.inputs, np.append(np.arange(words), words + buckets))
        inputs = Storage.joined([rows, Storage(np.zeros((1, dim), np.float32)).quantised()])
        return FastText(
            replace(
                stored,
                inputs=inputs,
                kept_buckets=np.column_stack([buckets, np.arange(len(buckets))]),
                other_buckets=len(inputs) - 1,
            )
        )

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """In our own format, with 8 bits for each number."""
        stored = self._stored
        inputs = (
            stored.inputs
            if isinstance(stored.inputs, Storage)
            else _rounded(stored.inputs, np.arange(len(stored.inputs)))
        )
        arrays = {
            name: pack_names([key.decode("latin-1") for key in getattr(stored, name)]) for name in ("words", "labels")
        }
        kept = None if stored.kept_buckets is None else stored.kept_buckets.astype(np.int32)
        arrays |= under(
            "",
            {
                "label_counts": stored.label_counts,
                "kept_buckets": kept,
                "outputs": stored.outputs,
                **inputs.arrays("inputs"),
            },
        )
        about = {"fasttext": {name: int(getattr(stored, name)) for name in _SETTINGS}}
        native.write_packed(path, "classifier", arrays, about, force=force)

    @classmethod
    def restore(cls, packed: native.Packed) -> "FastText":
        with packed.restoring() as stored:
            words, labels = ([key.encode("latin-1") for key in stored.names(name)] for name in ("words", "labels"))
            outputs = stored.take("outputs", np.float32, len(labels), None)
            found = Supervised(
                words,
                labels,
                stored.take("label_counts", np.int64, len(labels)),
                kept_buckets=stored.optional("kept_buckets", np.int32, None, 2),
                inputs=Storage.restore(stored, "inputs", None, outputs.shape[1]),
                outputs=outputs,
                **packed.about["fasttext"],
            )
            return cls(found)

    def block_probabilities(self, block: Block, lang: str | None) -> tuple[np.ndarray, np.ndarray]:
        """fastText knows the end of a line, so it answers for every text."""
        numbers: dict[bytes, int] = {}
        texts = [[numbers.setdefault(word, len(numbers)) for word in self._words(line)] for line in raw_lines(block)]
        lines = Lines.of_lengths(np.array([n for text in texts for n in text], np.int64), list(map(len, texts)))
        of_words = self._word_rows(list(numbers)).take(lines.tokens)
        owners, rows = map(
            np.concatenate,
            zip((lines.owners[of_words.owners], of_words.tokens), *self._sequences(list(numbers), lines), strict=True),
        )
        distinct, places = np.unique(rows[np.argsort(owners, kind="stable")], return_inverse=True)
        features = Lines.of_lengths(places, np.bincount(owners, minlength=len(texts)))
        hidden = pool(self._stored.inputs[distinct], np.ones(len(distinct), np.float32), features)
        return self._output(np.einsum("td,ld->tl", hidden, self._stored.outputs)), features.lengths > 0

    def _words(self, line: str) -> list[bytes]:
        words = takewhile(LINE_END.__ne__, line.replace("\0", " ").encode(errors="replace").split())
        return [
            *(word for word in words if not word.startswith(_LABEL.encode()) and word not in self._not_words),
            LINE_END,
        ]

    def _word_rows(self, words: list[bytes]) -> Lines:
        stored = self._stored
        spelt = ["" if word == LINE_END else word.decode() for word in words]
        owners, hashes = hash_ngrams(
            spelt if stored.buckets and stored.longest else [], stored.shortest, stored.longest
        )
        rows = np.where(np.array(list(map(bool, spelt)), bool)[owners], self._bucket_rows(hashes), -1)
        every = Lines.led_by([self._rows.get(word, -1) for word in words], rows, owners)
        return every.where(every.tokens >= 0)

    def _sequences(self, words: list[bytes], lines: Lines) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each length of word n-grams, their lines and rows."""
        if not self._stored.buckets or self._stored.word_ngrams < 2:
            return []
        own = np.array(list(map(hash_word, words)), np.uint32).view(np.int32).astype(np.uint64)[lines.tokens]
        found, hashes = [], own
        for more in range(1, min(self._stored.word_ngrams, lines.lengths.max())):
            hashes = hashes * _MIX + np.roll(own, -more)
            rows = self._bucket_rows(hashes)
            kept = (lines.positions + more < lines.lengths[lines.owners]) & (rows >= 0)
            found.append((lines.owners[kept], rows[kept]))
        return found

    def _bucket_rows(self, hashes: np.ndarray) -> np.ndarray:
        buckets, kept = (hashes % np.uint64(max(self._stored.buckets, 1))).astype(np.int64), self._stored.kept_buckets
        if kept is None:
            return len(self._rows) + buckets
        if not len(kept):
            return np.full_like(buckets, self._stored.other_buckets)
        at = kept[:-1, 0].searchsorted(buckets)
        return np.where(kept[at, 0] == buckets, len(self._rows) + kept[at, 1], self._stored.other_buckets)

    def _output(self, scores: np.ndarray) -> np.ndarray:
        if self._stored.loss == Loss.SOFTMAX:
            return probabilities(scores, several=False)
        if self.several:
            steps = np.floor((scores + _SIGMOID_REACH) * _SIGMOID_STEPS) / _SIGMOID_STEPS - _SIGMOID_REACH
            return np.where(np.abs(scores) > _SIGMOID_REACH, scores > 0, probabilities(steps, several=True))
        # Of equal counts, fastText takes an inner node before a label, and the last label first.
        counts = self._stored.label_counts[::-1] * 2 * len(self.labels) - 1
        steps, right = paths(huffman(counts)), probabilities(scores, several=True)
        logs = np.log(np.stack([1 - right, right], axis=2).reshape(len(scores), -1) + np.float32(_FLOOR))
        if len(self.labels) == 1:
            return np.ones_like(scores)
        return np.exp(np.add.reduceat(logs[:, steps.tokens], steps.starts[:-1], axis=1))[:, ::-1].clip(max=1)


def _rounded(inputs: Any, rows: np.ndarray) -> Storage:
    return Storage.joined([Storage(inputs[rows[run]]).quantised() for run in slices(len(rows), _BLOCK)])
