"""Infer paragraph vectors for new texts, as in Le and Mikolov (2014).

A text's vector starts at zero, and follows the gradient of DM's or DBOW's loss while all other weights stay frozen.
The learning rate falls linearly from pass to pass. `benchmarks/table2.py` measures the result on IMDb.
"""

from dataclasses import replace

import numpy as np

from multivec.base.errors import InputError
from multivec.base.simd.arithmetic import padded_zeros, width_of
from multivec.base.text.lines import Lines
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Storage
from multivec.engines.training.kernels.inputs import InputTables
from multivec.engines.training.kernels.objectives import NO_LINKS, SideState, SubsampledLine
from multivec.engines.training.kernels.sampling import keep_table
from multivec.engines.training.kernels.step_buffer import WORDS_TOGETHER, new_negative_ring, new_step_buffer
from multivec.engines.training.kernels.steps import OutputTables
from multivec.engines.training.kernels.update_shape import UpdateShape, tile_size
from multivec.engines.training.kernels.walk import infer
from multivec.engines.training.objectives.word_ngrams import WordNgramTables
from multivec.engines.training.one_step import OneStep
from multivec.engines.training.private_rows import PrivateRows

# Inference makes as many passes as training had epochs, but at least this many,
MIN_PASSES = 10
# and at most this many.
MAX_PASSES = 50
# The initial learning rate for DM.
_DM_LEARNING_RATE = 0.05
# The initial learning rate for DBOW. The outputs are already trained, so a higher one overfits the text.
_DBOW_LEARNING_RATE = 0.01


def inference_for(space: Space, lang: str) -> "Inference | OneStep":
    """Return an object whose `vectors` method makes paragraph vectors in the way that the model's own were made."""
    language, settings = space.languages[lang], space.settings
    origin = space.documents.origin if space.documents else None
    if origin:  # The model was continued with `freeze`, and its paragraph vectors come from the earlier run.
        settings = origin.settings
        if lang in origin.counts:
            language = _as_first_trained(language, origin.counts[lang])
    if language.weights.output is None and language.weights.nodes is None:
        raise InputError(f"method='infer' needs output weights, but {language.weights.why_no_output}, or 'mean'")
    if settings is None:
        raise InputError("method='infer' needs the settings of training, which this model's file lacks; use 'mean'")
    return OneStep(language, settings) if settings.one_step else Inference(language, settings)


def _as_first_trained(language: Language, counts: np.ndarray) -> Language:
    """Cut a language back to the words and the counts that it had in an earlier run."""
    cut = language if len(counts) == len(language.vocabulary) else language.take(slice(len(counts)))
    return replace(cut, vocabulary=replace(cut.vocabulary, counts=counts), word_ngrams=language.word_ngrams)


class Inference:
    """Infers paragraph vectors for texts in one language. Any number of threads may share an instance.

    A model that was trained without documents infers by DM if it is CBOW, and by DBOW if it is skip-gram.
    """

    def __init__(self, language: Language, settings: Settings) -> None:
        weights = language.weights
        self._dim, self._window = language.vectors.dim, settings.window
        self._dm = settings.documents == "dm" or (settings.documents is None and settings.architecture == "cbow")
        self._negative = 0 if weights.output is None else settings.negative
        tree = weights.tree if settings.hs and weights.nodes is not None else None
        ngrams = language.word_ngrams if settings.word_ngrams > 1 else None

        passes = min(max(settings.epochs, MIN_PASSES), MAX_PASSES)
        initial_rate = _DM_LEARNING_RATE if self._dm else _DBOW_LEARNING_RATE
        self._learning_rates = initial_rate * (1 - np.arange(passes) / passes)
        tile = tile_size(self._negative, tree is not None, 1 if self._dm else WORDS_TOGETHER)
        self._shape = UpdateShape(width_of(self._dim), tile, pooled=True, frozen=True)

        blocks = [
            weights.input if self._dm else None,
            weights.output,
            ngrams.output if ngrams else None,
            None if tree is None else weights.nodes,
        ]
        matrix, (_, first_output, _, first_node) = _stack(blocks, self._dim)
        self._rows = PrivateRows.none(matrix)

        counts, exponent = language.vocabulary.frequencies, settings.noise_exponent
        self._ngram_tables: WordNgramTables | None = None
        if ngrams:
            counts = np.append(counts, ngrams.counts)
            self._ngram_tables = WordNgramTables.of(ngrams.members, counts, settings.sample, exponent, first_output)
            self._keep, self._outputs = self._ngram_tables.keep, self._ngram_tables.outputs
        else:
            self._keep = keep_table(counts, settings.sample)
            self._outputs = OutputTables.of(counts, exponent, tree, first_output, first_node)

    def vectors(self, lines: Lines) -> np.ndarray:
        """Return a row for each line. The tokens are rows of the vocabulary, or -1 for an unknown word."""
        if self._ngram_tables:
            lines = self._ngram_tables.with_ngrams(lines)
        never_stop = np.zeros(1, bool)
        buffer, _memory = new_step_buffer(
            self._shape, self._window, self._negative, self._outputs.longest_path, never_stop
        )
        side = SideState(
            lines=lines.for_kernels(),
            links=NO_LINKS,
            keep=self._keep,
            inputs=InputTables.without_subwords(0, np.empty(0, np.float32)),
            outputs=self._outputs,
            negative_ring=new_negative_ring(buffer),
            kept=SubsampledLine.with_room(int(lines.lengths.max(initial=0)), buffer.window),
        )
        documents = padded_zeros(lines.line_count, self._dim)
        infer(buffer, self._rows.copies, side, self._dm, self._learning_rates, documents)
        return documents[:, : self._dim]


def _stack(blocks: list[Storage | None], dim: int) -> tuple[np.ndarray, list[int]]:
    """Copy the blocks into one padded matrix. Return it, and the first row of each block. A None block is empty."""
    sizes = [0 if block is None else len(block) for block in blocks]
    first_rows = np.cumsum([0, *sizes[:-1]]).tolist()
    matrix = padded_zeros(sum(sizes), dim)
    for first, block in zip(first_rows, blocks, strict=True):
        if block is not None:
            matrix[first : first + len(block), :dim] = block[:]
    return matrix, first_rows
