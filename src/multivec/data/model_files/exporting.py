"""Export vectors for other tools: choose a writer by name or extension, check that it can hold them, and write."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from multivec.base.checks import check_limit
from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.base.system.outputs import FORMATS, WORD_LIST, check_output, export_folder, with_side_file
from multivec.base.text.languages import UNNAMED
from multivec.data.model_files import model2vec, npy, spacy, word2vec_binary, word2vec_text
from multivec.data.model_files.arrays import row_blocks
from multivec.data.model_files.word_vectors import WordVectors, write_numbers
from multivec.data.space import Space
from multivec.data.vectors.vocabulary import Vocabulary, underscored
from multivec.data.vectors.weights import WeightKind


class ExportFormat(NamedTuple):
    """How one format is written, and what it cannot hold."""

    write: Callable[[WordVectors, Any], None]  # Its second argument is a stream, or a folder if `file_format` is None.
    file_format: str | None  # a key of `FORMATS`, which says what the file may be called and what it may replace
    forbidden: str  # a pattern that is found in any word that the format cannot hold
    side_file: str = ""  # the ending of a second file, for a format that lists its words apart from their numbers
    holds_float16: bool = True
    by_frequency: bool = False  # whether its readers assume that the most frequent words come first
    embeds_texts: bool = False  # whether its readers average the rows of a text's words


def _numbers_writer(separator: str) -> Callable[[WordVectors, IO[bytes]], None]:
    return lambda vectors, stream: write_numbers(stream, vectors.matrix, separator)


_EMPTY = "^$"
_EMPTY_OR_SPACED = r"[ \t-\r]|^$"  # The range is ASCII's white space, from tab to carriage return.
_LINE_END = r"[\n\r]"
_LONE_SURROGATE = r"[\ud800-\udfff]"  # UTF-8 cannot encode it, so no format holds it.

# TensorBoard's projector skips a blank label, which would shift all the labels after it.
_PROJECTOR = ExportFormat(_numbers_writer("\t"), "projector", r"[\t\n\r]|^[\s\ufeff]*$", ".metadata.tsv")
WRITERS = {
    "text": ExportFormat(word2vec_text.write, "text", _EMPTY_OR_SPACED, by_frequency=True),
    "binary": ExportFormat(word2vec_binary.write, "binary", _EMPTY_OR_SPACED, holds_float16=False, by_frequency=True),
    "npy": ExportFormat(npy.write, "npy", rf"{_LINE_END}|^\ufeff|{_EMPTY}", WORD_LIST),
    "projector": _PROJECTOR,
    "spacy": ExportFormat(spacy.write, None, _EMPTY, holds_float16=False),
    "model2vec": ExportFormat(model2vec.write, None, _EMPTY, embeds_texts=True),
}
_DOCUMENT_WRITERS = {
    "npy": ExportFormat(npy.write, "matrix", _LINE_END, ".ids.txt"),
    "text": ExportFormat(_numbers_writer(" "), "numbers", _LINE_END, ".ids.txt"),
    "projector": _PROJECTOR,
}
_ALIASES = {
    "word2vec": "text",
    "word2vec-text": "text",
    "word2vec-binary": "binary",
    "numpy": "npy",
    "tensorboard": "projector",
    "sentence-transformers": "model2vec",
}


def check_export(path: files.PathLike, format: str | None, *, documents: bool = False, force: bool = False) -> str:
    """Choose the format, check that it may be written to the path, and return its name."""
    writers = _DOCUMENT_WRITERS if documents else WRITERS
    name = _choose_format(writers, path, format)
    if file_format := writers[name].file_format:
        check_output(path, file_format, force=force)
    return name


def export(
    space: Space,
    path: files.PathLike,
    *,
    lang: str,
    weights: WeightKind = "input",
    format: str | None = None,
    limit: int | None = None,
    float16: bool = False,
    force: bool = False,
) -> None:
    """Write one language's word vectors. `Model.export` explains the arguments."""
    name = check_export(path, format, force=force)
    writer = WRITERS[name]
    if float16 and not writer.holds_float16:
        suitable = ", ".join(other for other in WRITERS if WRITERS[other].holds_float16)
        raise InputError(f"the {name} format holds only float32; float16 works with {suitable}")
    check_limit(limit)
    if writer.embeds_texts and space.is_static and space.pieces:
        if limit is not None or weights != "input":
            raise InputError("a static model's tokenizer needs all its input vectors; leave limit and weights out")
        matrix = _as_finite(space.pieces.vectors[:], np.float16 if float16 else np.float32)
        with export_folder(path, force) as folder:
            model2vec.write_static(space.pieces, matrix, folder)
        return
    language = space.languages[lang].most_frequent(limit)
    if writer.by_frequency:
        language = language.by_frequency()
    vocabulary, matrix = language.vocabulary, language.weights.matrix(weights)
    if writer.embeds_texts:
        words = vocabulary.words
        if weights == "input" and space.has_text_vectors and language.weights.text:
            matrix = language.weights.text[:]
        matrix = language.statistics.weigh_rows(matrix, space.default_method, remove_common=weights == "input")
    else:
        words = _with_underscored_phrases(vocabulary)
    _check_words(words, writer, name, "choose another format, such as npy, or leave such words out of the model")
    matrix = _as_finite(matrix, np.float16 if float16 else np.float32)
    _write(writer, WordVectors(words, matrix, lang, space.tokenizer, vocabulary.phrase_rows.tolist()), path, force)


def export_documents(space: Space, path: files.PathLike, format: str | None = None, *, force: bool = False) -> None:
    """Write the paragraph vectors in input order. The documents' ids, if they have any, go to a second file."""
    name = check_export(path, format, documents=True, force=force)
    writer, documents = _DOCUMENT_WRITERS[name], space.paragraph_vectors()
    ids = [] if str(path) == "-" else list(map(str, documents.ids or []))
    _check_words(ids, writer, name, "give the documents other ids")
    matrix = _as_finite(documents.vectors[:], np.float32)
    _write(writer, WordVectors(ids, matrix, UNNAMED, space.tokenizer), path, force)


def _with_underscored_phrases(vocabulary: Vocabulary) -> list[str]:
    """Return the words, with underscores for the spaces of each phrase unless that form is already a word."""
    words = list(vocabulary.words)
    for row in vocabulary.phrase_rows:
        if underscored(words[row]) not in vocabulary.rows:
            words[row] = underscored(words[row])
    return words


def _write(writer: ExportFormat, vectors: WordVectors, path: files.PathLike, force: bool) -> None:
    if writer.file_format is None:
        with export_folder(path, force) as folder:
            writer.write(vectors, folder)
    else:
        with with_side_file(path, writer.side_file, vectors.words if writer.side_file else [], force) as stream:
            writer.write(vectors, stream)


def _check_words(words: Sequence[str], writer: ExportFormat, format_name: str, remedy: str) -> None:
    if refused := list(filter(re.compile(f"{_LONE_SURROGATE}|{writer.forbidden}").search, words)):
        others = f" and {len(refused) - 1:,} more" if len(refused) > 1 else ""
        raise InputError(f"the {format_name} format cannot hold {refused[0][:60]!r}{others}; {remedy}")


def _choose_format(writers: Mapping[str, ExportFormat], path: files.PathLike, format: str | None) -> str:
    """Return a key of `writers`, chosen by `format` (a name, alias or extension) or else by the path's extension."""
    if format is None and str(path) == "-":
        return "text"
    wanted = files.extension(path) if format is None else str(format).lower().replace("_", "-")
    choices = []
    for name, writer in writers.items():
        extensions = FORMATS[writer.file_format].extensions if writer.file_format else ()
        if wanted in extensions or _ALIASES.get(wanted, wanted) == name:
            return name
        choices.append(f"{name} (.{extensions[0]})" if extensions else name)
    cause = f"the name {path} does not tell the format" if format is None else f"there is no format {format!r} here"
    raise InputError(f"{cause}; set format to one of {', '.join(choices)}")


def _as_finite(matrix: np.ndarray, dtype: type[np.floating]) -> np.ndarray:
    with np.errstate(over="ignore"):
        matrix = matrix.astype(dtype, copy=False)
    if not all(np.isfinite(matrix[rows]).all() for rows in row_blocks(matrix)):
        raise InputError(f"nothing was exported: the vectors hold NaN, or numbers too large for {matrix.dtype}")
    return matrix
