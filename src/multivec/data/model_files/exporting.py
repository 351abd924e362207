"""Choosing a writer by its name or the path's extension, and checking everything before it writes."""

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
from multivec.data.vectors.vocabulary import underscored
from multivec.data.vectors.weights import WeightKind


class Writer(NamedTuple):
    write: Callable[[WordVectors, Any], None]  # into a stream, or for a format of no single file into a folder
    format: str | None  # of `FORMATS`
    faults: str  # a pattern found in any word that the format cannot hold
    side_file: str = ""  # the ending of the file that lists the words, if they are not beside their numbers
    holds_float16: bool = True


def _bare_numbers(separator: str) -> Callable[[WordVectors, IO[bytes]], None]:
    return lambda vectors, stream: write_numbers(stream, vectors.matrix, separator)


# TensorBoard's projector skips a blank label, which shifts all that follow.
_PROJECTOR = Writer(_bare_numbers("\t"), "projector", r"[\t\n\r]|^[\s\ufeff]*$", ".metadata.tsv")
WRITERS = {
    "text": Writer(word2vec_text.write, "text", r"[ \t-\r]|^$"),
    "binary": Writer(word2vec_binary.write, "binary", r"[ \t-\r]|^$", holds_float16=False),
    "npy": Writer(npy.write, "npy", r"[\n\r]|^\ufeff|^$", WORD_LIST),
    "projector": _PROJECTOR,
    "spacy": Writer(spacy.write, None, "^$", holds_float16=False),
    "model2vec": Writer(model2vec.write, None, "^$"),
}
_DOCUMENT_WRITERS = {
    "npy": Writer(npy.write, "matrix", r"[\n\r]", ".ids.txt"),
    "text": Writer(_bare_numbers(" "), "numbers", r"[\n\r]", ".ids.txt"),
    "projector": _PROJECTOR,
}
_OTHER_NAMES = {
    "word2vec": "text",
    "word2vec-text": "text",
    "word2vec-binary": "binary",
    "numpy": "npy",
    "tensorboard": "projector",
    "sentence-transformers": "model2vec",
}


def check_export(path: files.PathLike, format: str | None, *, documents: bool = False, force: bool = False) -> str:
    """The name of the writer, if it may write to the path."""
    writers = _DOCUMENT_WRITERS if documents else WRITERS
    name = _choose(writers, path, format)
    if file_format := writers[name].format:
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
    name = check_export(path, format, force=force)
    writer = WRITERS[name]
    if float16 and not writer.holds_float16:
        able = ", ".join(name for name, writer in WRITERS.items() if writer.holds_float16)
        raise InputError(f"the {name} format holds only float32; float16 works with {able}")
    check_limit(limit)
    language = space.languages[lang].most_frequent(limit)
    if name in ("text", "binary"):  # their readers take the order for that of frequency; elsewhere rows are ids
        language = language.by_frequency()
    words, matrix = list(language.vocabulary.words), language.weights.matrix(weights)
    for row in language.vocabulary.phrase_rows:
        joined = underscored(words[row])
        words[row] = words[row] if joined in language.vocabulary.rows else joined
    _check_words(words, writer.faults, name, "choose another format, such as npy, or leave such words out of the model")
    matrix = _as_finite(matrix, np.float16 if float16 else np.float32)
    _write(writer, WordVectors(words, matrix, lang, space.tokenizer), path, force)


def export_documents(space: Space, path: files.PathLike, format: str | None = None, *, force: bool = False) -> None:
    """A row for each document, in input order. Their ids, if they have any, go to a list beside the file."""
    name = check_export(path, format, documents=True, force=force)
    documents = space.paragraph_vectors()
    writer, ids = _DOCUMENT_WRITERS[name], [] if str(path) == "-" else list(map(str, documents.ids or []))
    _check_words(ids, writer.faults, name, "give the documents other ids")
    _write(
        writer, WordVectors(ids, _as_finite(documents.vectors[:], np.float32), UNNAMED, space.tokenizer), path, force
    )


def _write(writer: Writer, vectors: WordVectors, path: files.PathLike, force: bool) -> None:
    listed = vectors.words if writer.side_file else []
    place = with_side_file(path, writer.side_file, listed, force) if writer.format else export_folder(path, force)
    with place as stream_or_folder:
        writer.write(vectors, stream_or_folder)


def _check_words(words: Sequence[str], faults: str, format_name: str, remedy: str) -> None:
    if bad := list(filter(re.compile(rf"[\ud800-\udfff]|{faults}").search, words)):  # UTF-8 has no lone surrogates
        others = f" and {len(bad) - 1:,} more" if len(bad) > 1 else ""
        raise InputError(f"the {format_name} format cannot hold {bad[0][:60]!r}{others}; {remedy}")


def _choose(writers: Mapping[str, Writer], path: files.PathLike, format: str | None) -> str:
    extensions = {name: FORMATS[writer.format].extensions if writer.format else () for name, writer in writers.items()}
    by_extension = {extension: name for name, several in reversed(extensions.items()) for extension in several}
    wanted = files.extension(path) if format is None else str(format).lower().replace("_", "-")
    if format is None and str(path) == "-":
        return "text"
    name = by_extension.get(wanted) or _OTHER_NAMES.get(wanted, wanted)
    if name not in extensions:
        cause = f"the name {path} does not tell the format" if format is None else f"there is no format {format!r} here"
        known = ", ".join(name + "".join(f" (.{first})" for first in ends[:1]) for name, ends in extensions.items())
        raise InputError(f"{cause}; set format to one of {known}")
    return name


def _as_finite(matrix: np.ndarray, dtype: type[np.floating]) -> np.ndarray:
    with np.errstate(over="ignore"):
        matrix = matrix.astype(dtype, copy=False)
    if not all(np.isfinite(matrix[rows]).all() for rows in row_blocks(matrix)):
        raise InputError(f"nothing was exported: the vectors hold NaN, or numbers too large for {matrix.dtype}")
    return matrix
