"""Runs a supervised model of fastText's (Joulin et al., 2017), and gives the probabilities that fastText gives.

A text's hidden vector is the mean of the input rows of its words, their character n-grams and its word n-grams. The
n-grams are hashed into buckets. An output layer turns the hidden vector into probabilities, in a way that depends on
the loss that the model was trained with. `data/model_files/fasttext.py` reads fastText's own files.
"""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.base.text.block import Block
from multivec.base.text.lines import Lines, slices
from multivec.data.model_files import native
from multivec.data.model_files.fasttext import LINE_END, FastTextSupervised, Loss
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.storage import Quantised, Storage
from multivec.data.vectors.stored import pack_names, under
from multivec.data.vectors.subwords import hash_ngrams, hash_word
from multivec.data.vectors.tree import huffman, paths
from multivec.jobs.classify.calibration import sigmoid, softmax
from multivec.jobs.classify.classifier import Classifier
from multivec.jobs.classify.report import ClassifierReport
from multivec.jobs.classify.top_labels import DecisionRule

_LABEL_PREFIX = b"__label__"
# The fields of `FastTextSupervised` that our file keeps in its metadata, under these names. `shortest` and `longest`
# are fastText's `minn` and `maxn`. `other_buckets` is the index of the input row that all pruned buckets share.
_STORED_SETTINGS = ("loss", "word_ngrams", "buckets", "shortest", "longest", "other_buckets")
# The number of input rows that are decoded at a time.
_ROWS_PER_BATCH = 8192
# fastText initialises each input weight between -1 / dim and 1 / dim. A row counts as untrained if none of its weights
# exceeds this value divided by dim. The value is just above 1 to allow for rounding.
_UNTRAINED_RANGE = 1.0001

# The next four are fastText's own constants.
# The multiplier in the hash of a word n-gram.
_WORD_NGRAM_MULTIPLIER = np.uint64(116049371)
# This is added to a probability before its logarithm is taken.
_LOG_EPSILON = 1e-5
# The table of the sigmoid covers the scores within this distance of zero.
_SIGMOID_RANGE = 8
# That table has this many steps for each unit of the score.
_SIGMOID_STEPS = 32


class FastTextClassifier(Classifier):
    """A classifier that fastText trained. `Classifier` documents the public methods."""

    def __init__(self, model: FastTextSupervised) -> None:
        self._model = model
        self._row_of_word = {word: row for row, word in enumerate(model.words)}
        self._raw_labels = set(model.labels)
        self.labels = [label.removeprefix(_LABEL_PREFIX).decode(errors="replace") for label in model.labels]
        self.rule = DecisionRule(is_multilabel=model.loss in (Loss.NEGATIVE_SAMPLING, Loss.ONE_VS_ALL))
        self.label_priors = (model.label_counts / model.label_counts.sum()).astype(np.float32)

    @property
    def report(self) -> ClassifierReport:
        raise InputError(
            "a fastText classifier stores no report; measure it on labelled texts with "
            "multivec.evaluation.classification(classifier, test)"
        )

    def compacted(self) -> "FastTextClassifier":
        """Quantise the input matrix to 8 bits, and drop the buckets that were never trained, which are most of them."""
        model = self._model
        if model.kept_buckets is not None:  # the buckets are pruned already
            return FastTextClassifier(replace(model, inputs=_quantised(model.inputs, np.arange(len(model.inputs)))))
        word_count, dim = len(model.words), model.outputs.shape[1]
        batches = slices(len(model.inputs), _ROWS_PER_BATCH)
        peaks = np.concatenate([np.abs(model.inputs[batch]).max(axis=1) for batch in batches])
        trained_buckets = np.flatnonzero(peaks[word_count:] > _UNTRAINED_RANGE / dim)
        kept_rows = _quantised(model.inputs, np.append(np.arange(word_count), word_count + trained_buckets))
        # The dropped buckets still count in a text's mean, so they share a last row of zeros.
        inputs = Quantised.joined([kept_rows, Storage(np.zeros((1, dim), np.float32)).quantised()])
        kept_buckets = np.column_stack([trained_buckets, np.arange(len(trained_buckets))])
        return FastTextClassifier(
            replace(model, inputs=inputs, kept_buckets=kept_buckets, other_buckets=len(inputs) - 1)
        )

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write our own format. The input matrix is quantised to 8 bits, and the output matrix keeps its precision.

        The words are sorted by spelling for privacy. fastText keeps equally frequent words in an order that follows
        the training texts, so a file with that order could reveal parts of them.
        """
        model = self._model
        words = sorted(model.words)
        word_rows = np.array([self._row_of_word[word] for word in words], np.int64)
        rows = np.append(word_rows, np.arange(len(words), len(model.inputs)))
        inputs = model.inputs.take(rows) if isinstance(model.inputs, Storage) else _quantised(model.inputs, rows)
        arrays = {
            "words": _pack_bytes(words),
            "labels": _pack_bytes(model.labels),
            "label_counts": model.label_counts,
            "kept_buckets": None if model.kept_buckets is None else model.kept_buckets.astype(np.int32),
            "outputs": model.outputs,
            **inputs.arrays("inputs"),
        }
        metadata = {"fasttext": {name: int(getattr(model, name)) for name in _STORED_SETTINGS}}
        native.write_job_file(path, "classifier", under("", arrays), metadata, force=force)

    @classmethod
    def restore(cls, packed: native.JobFile) -> "FastTextClassifier":
        with packed.restoring() as stored:
            words = [word.encode("latin-1") for word in stored.names("words")]
            labels = [label.encode("latin-1") for label in stored.names("labels")]
            outputs = stored.take("outputs", np.float32, len(labels), None)
            model = FastTextSupervised(
                words,
                labels,
                stored.take("label_counts", np.int64, len(labels)),
                kept_buckets=stored.optional("kept_buckets", np.int32, None, 2),
                inputs=Storage.restore(stored, "inputs", None, outputs.shape[1]),
                outputs=outputs,
                **packed.about["fasttext"],
            )
            return cls(model)

    def _block_probabilities(self, block: Block, lang: str | None) -> tuple[np.ndarray, np.ndarray]:
        """Give a row of probabilities for each text, and mark the texts that have at least one input row."""
        input_rows = self._input_rows(block)
        distinct_rows, texts = input_rows.compacted()
        hidden = pool(self._model.inputs[distinct_rows], np.ones(len(distinct_rows), np.float32), texts)
        scores = np.einsum("td,ld->tl", hidden, self._model.outputs)
        return self._output_layer(scores), input_rows.lengths > 0

    def _input_rows(self, block: Block) -> Lines:
        """List the input rows of each text: those of its words and their n-grams, then those of its word n-grams."""
        word_ids: dict[bytes, int] = {}
        texts = [[word_ids.setdefault(word, len(word_ids)) for word in self._tokenize(line)] for line in block.lines()]
        words = list(word_ids)
        tokens = np.array([word_id for text in texts for word_id in text], np.int64)
        lines = Lines.of_lengths(tokens, list(map(len, texts)))

        rows_of_tokens = self._word_rows(words).take(tokens)
        token_of_row = rows_of_tokens.line_ids  # each "line" of `rows_of_tokens` holds the rows of one token
        text_of_token = lines.line_ids
        # Each part is two arrays: the text that each input row belongs to, and the rows.
        parts = [(text_of_token[token_of_row], rows_of_tokens.tokens), *self._word_ngram_rows(words, lines)]
        text_of_row = np.concatenate([part_texts for part_texts, _ in parts])
        rows = np.concatenate([part_rows for _, part_rows in parts])
        by_text = np.argsort(text_of_row, kind="stable")
        return Lines.of_lengths(rows[by_text], np.bincount(text_of_row, minlength=len(texts)))

    def _tokenize(self, line: str) -> list[bytes]:
        """Split at ASCII spaces, drop any labels, and end with the token for the end of a line, as fastText does."""
        tokens = takewhile(LINE_END.__ne__, line.replace("\0", " ").encode(errors="replace").split())
        words = [token for token in tokens if not token.startswith(_LABEL_PREFIX) and token not in self._raw_labels]
        return [*words, LINE_END]

    def _word_rows(self, words: list[bytes]) -> Lines:
        """List the input rows of each word: its own if the dictionary has it, and those of its character n-grams."""
        model = self._model
        spellings = ["" if word == LINE_END else word.decode() for word in words]
        minn, maxn = model.shortest, model.longest
        uses_ngrams = model.buckets and maxn
        word_of_ngram, hashes = hash_ngrams(spellings if uses_ngrams else [], minn, maxn)
        is_line_end = np.array([word == LINE_END for word in words], bool)
        ngram_rows = np.where(is_line_end[word_of_ngram], -1, self._bucket_rows(hashes))
        rows = Lines.led_by([self._row_of_word.get(word, -1) for word in words], ngram_rows, word_of_ngram)
        return rows.where(rows.tokens >= 0)

    def _word_ngram_rows(self, words: list[bytes], lines: Lines) -> list[tuple[np.ndarray, np.ndarray]]:
        """Look up the word n-grams. Each length gives two arrays: each n-gram's text number, and its input row."""
        if not self._model.buckets or self._model.word_ngrams < 2:
            return []
        # fastText widens its 32-bit hashes as signed integers.
        word_hashes = np.array(list(map(hash_word, words)), np.uint32).view(np.int32).astype(np.uint64)
        token_hashes = word_hashes[lines.tokens]
        hashes = token_hashes
        parts = []
        for offset in range(1, min(self._model.word_ngrams, lines.lengths.max())):
            hashes = hashes * _WORD_NGRAM_MULTIPLIER + np.roll(token_hashes, -offset)
            rows = self._bucket_rows(hashes)
            ends_within_line = lines.positions + offset < lines.lengths[lines.line_ids]
            is_kept = ends_within_line & (rows >= 0)
            parts.append((lines.line_ids[is_kept], rows[is_kept]))
        return parts

    def _bucket_rows(self, hashes: np.ndarray) -> np.ndarray:
        """Give the input row of each n-gram's hash, or -1 if the n-gram is ignored."""
        model = self._model
        row_of_pruned_buckets = model.other_buckets  # -1 if they have none
        buckets = (hashes % np.uint64(max(model.buckets, 1))).astype(np.int64)
        if model.kept_buckets is None:
            return len(model.words) + buckets
        if not len(model.kept_buckets):
            return np.full_like(buckets, row_of_pruned_buckets)
        kept_buckets, kept_rows = model.kept_buckets.T
        at = kept_buckets[:-1].searchsorted(buckets)  # without the last, so that every result is a valid index
        return np.where(kept_buckets[at] == buckets, len(model.words) + kept_rows[at], row_of_pruned_buckets)

    def _output_layer(self, scores: np.ndarray) -> np.ndarray:
        if self._model.loss == Loss.SOFTMAX:
            return softmax(scores)
        if self._model.loss == Loss.HIERARCHICAL:
            return _hierarchical_softmax(scores, self._model.label_counts)
        return _tabulated_sigmoid(scores)


def _tabulated_sigmoid(scores: np.ndarray) -> np.ndarray:
    """Round each score down to a step of fastText's table. Beyond the table, a probability is 0 or 1."""
    rounded = np.floor((scores + _SIGMOID_RANGE) * _SIGMOID_STEPS) / _SIGMOID_STEPS - _SIGMOID_RANGE
    return np.where(np.abs(scores) > _SIGMOID_RANGE, scores > 0, sigmoid(rounded))


def _hierarchical_softmax(scores: np.ndarray, label_counts: np.ndarray) -> np.ndarray:
    """Multiply the probabilities of the turns on each label's path in the Huffman tree.

    `scores` has a column for each inner node of the tree. Its sigmoid is the probability of turning right there.
    """
    label_count = len(label_counts)
    if label_count == 1:
        return np.ones_like(scores)
    # Among equal counts, fastText takes an inner node before a label, and the last label first. Our `huffman` does the
    # opposite, so the labels are reversed and 1 is taken off each count. An inner node loses 1 for each label below it,
    # and so wins a tie. The counts are first scaled up so far that these losses cannot change any other comparison.
    scaled_counts = label_counts[::-1] * 2 * label_count
    label_paths = paths(huffman(scaled_counts - 1))
    right_turns = sigmoid(scores)
    turns = np.stack([1 - right_turns, right_turns], axis=2).reshape(len(scores), -1)
    log_turns = np.log(turns + np.float32(_LOG_EPSILON))
    log_probabilities = np.add.reduceat(log_turns[:, label_paths.tokens], label_paths.starts[:-1], axis=1)
    return np.exp(log_probabilities)[:, ::-1].clip(max=1)


def _quantised(inputs: Any, rows: np.ndarray) -> Quantised:
    """Copy some input rows, quantised to 8 bits."""
    batches = slices(len(rows), _ROWS_PER_BATCH) or [slice(0)]
    return Quantised.joined([Storage(inputs[rows[batch]]).quantised() for batch in batches])


def _pack_bytes(names: list[bytes]) -> np.ndarray:
    """Pack fastText's words as Latin-1, which can carry any bytes. They need not be valid UTF-8."""
    return pack_names([name.decode("latin-1") for name in names])
