"""Choosing a writer by its name or the path's extension, and checking everything before it writes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from multivec.checks import check_limit
from multivec.errors import InputError
from multivec.formats import model2vec, npy, projector, spacy, word2vec_binary, word2vec_text
from multivec.formats.arrays import row_blocks
from multivec.formats.target import LINE_FAULTS, Vectors, check_words, with_list, write_numbers
from multivec.space import Space
from multivec.system import files
from multivec.vectors.weights import WeightKind


@dataclass(frozen=True)
class Writer:
    write: Callable[[Vectors, files.PathLike], None]
    extensions: tuple[str, ...]
    faults: str | None  # a pattern found in any word that the format cannot hold
    holds_float16: bool


WRITERS = {
    "text": Writer(word2vec_text.write, ("vec", "txt"), word2vec_text.FAULTS, True),
    "binary": Writer(word2vec_binary.write, ("bin", "w2v"), word2vec_text.FAULTS, False),
    "npy": Writer(npy.write, ("npy",), LINE_FAULTS, True),
    "projector": Writer(projector.write, ("tsv",), projector.FAULTS, True),
    "spacy": Writer(spacy.write, (), "^$", False),
    "model2vec": Writer(model2vec.write, (), "^$", True),
}
_OTHER_NAMES = {
    "word2vec": "text",
    "word2vec-text": "text",
    "word2vec-binary": "binary",
    "numpy": "npy",
    "tensorboard": "projector",
    "sentence-transformers": "model2vec",
}
_DOCUMENT_FORMATS = {"npy": ("npy",), "text": ("txt", "vec"), "projector": ("tsv",)}


def export(
    space: Space,
    path: files.PathLike,
    *,
    lang: str,
    weights: WeightKind = "input",
    format: str | None = None,
    limit: int | None = None,
    float16: bool = False,
) -> None:
    name = _choose({name: writer.extensions for name, writer in WRITERS.items()}, path, format)
    writer = WRITERS[name]
    if float16 and not writer.holds_float16:
        able = ", ".join(name for name, writer in WRITERS.items() if writer.holds_float16)
        raise InputError(f"the {name} format holds only float32; float16 works with {able}")
    check_limit(limit)
    language = space.languages[lang].most_frequent(limit)
    words, matrix = language.vocabulary.words, language.weights.matrix(weights)
    check_words(words, writer.faults, name, "choose another format, or leave such words out of the model")
    writer.write(Vectors(words, _as_finite(matrix, np.float16 if float16 else np.float32), lang, space.tokenizer), path)


def export_documents(space: Space, path: files.PathLike, format: str | None = None) -> None:
    """A row for each document, in input order. Their ids, if they have any, go to a list beside the file."""
    name = _choose(_DOCUMENT_FORMATS, path, format)
    documents = space.paragraph_vectors()
    ids = None if str(path) == "-" else documents.ids
    is_projector = name == "projector"
    check_words(ids or [], projector.FAULTS if is_projector else r"[\n\r]", name, "give the documents other ids")
    matrix = _as_finite(documents.vectors[:], np.float32)
    if name == "npy":
        npy.write_matrix(matrix, path, ".ids.txt", ids)
    else:
        with with_list(path, ".metadata.tsv" if is_projector else ".ids.txt", ids) as stream:
            write_numbers(stream, matrix, "\t" if is_projector else " ")


def _choose(extensions: Mapping[str, tuple[str, ...]], path: files.PathLike, format: str | None) -> str:
    by_extension = {extension: name for name, several in extensions.items() for extension in several}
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
