"""Whether an output may be written: what its name promises, and what it would replace."""

import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, compression_named, display_name, extension, is_pipe, read_chunks
from multivec.base.system.signatures import Kind, is_model_or_checkpoint, kind_of
from multivec.base.system.writing import atomic_folder, atomic_write, check_writable, replaced_together


class Format(NamedTuple):
    title: str
    extensions: tuple[str, ...]  # of those that name a format, the ones that fit this one
    replaces: tuple[Kind, ...]


_ANY_TEXT = (Kind.TEXT, Kind.NUMBERS)
FORMATS = {
    "model": Format("a model", ("multivec", "bin", "safetensors"), (Kind.MODEL,)),
    "classifier": Format("a classifier", ("multivec", "bin", "safetensors"), (Kind.CLASSIFIER,)),
    "index": Format("a search index", ("multivec", "bin", "safetensors"), (Kind.INDEX,)),
    "checkpoint": Format("a checkpoint", ("checkpoint", "bin", "safetensors"), tuple(Kind)),  # resumed, not replaced
    "original": Format("a model in the original's format", ("bin",), (Kind.ORIGINAL,)),
    "text": Format("word2vec text", ("vec", "txt"), (Kind.TEXT_VECTORS,)),
    "binary": Format("word2vec binary", ("bin", "w2v"), (Kind.BINARY_VECTORS,)),
    "npy": Format("a NumPy array with its words", ("npy",), (Kind.NPY,)),
    "matrix": Format("a NumPy array", ("npy",), (Kind.NPY,)),
    "numbers": Format("rows of numbers", ("txt",), (Kind.NUMBERS,)),
    "projector": Format("the projector's vectors", ("tsv", "txt"), (Kind.NUMBERS,)),
    "page": Format("a web page", ("html", "htm"), (Kind.PAGE,)),
    "tsv": Format("tab-separated lines", ("tsv", "txt"), _ANY_TEXT),
    "csv": Format("CSV", ("csv",), _ANY_TEXT),
    "json": Format("JSON", ("json", "txt"), _ANY_TEXT),
    "jsonl": Format("JSON Lines", ("jsonl", "ndjson"), _ANY_TEXT),
    "tbx": Format("a term base", ("tbx", "xml"), _ANY_TEXT),
    "tmx": Format("a translation memory", ("tmx", "xml"), _ANY_TEXT),
    "lines": Format("one side's lines", ("txt",), _ANY_TEXT),
    "xlsx": Format("a spreadsheet", ("xlsx",), (Kind.WORKBOOK,)),
}
_NEVER_WRITTEN = (
    "xls xlsb xlsm ods xliff xlf sdlxliff xml xhtml po pot srt vtt yaml yml toml doc docx odt rtf pptx pdf "
    "png jpg jpeg svg parquet feather arrow avro sqlite db npz h5 hdf5 mat pkl pickle joblib pth onnx gguf ftz "
    "tar tgz tbz2 txz 7z rar lz4"
)
_NAMES_A_FORMAT = set(_NEVER_WRITTEN.split()).union(*(format.extensions for format in FORMATS.values()))
_KINDRED = ({"xlf", "xliff", "xml"}, {"tmx", "xml"}, {"tsv", "txt"}, {"jsonl", "ndjson"})
_RECEIPT = ".multivec-export"  # lists the files that an export put in a folder
_REMEDY = "choose another name, or replace it with --force (in Python, force=True)"
WORD_LIST = ".words.txt"


def check_output(path: PathLike | None, format: str, *inputs: PathLike | None, force: bool = False) -> None:
    """Fail now, not after the work, unless the path may be written in one of `FORMATS`.

    `force` lets it replace a file of another kind, but neither an input nor under another format's name.
    """
    check_inputs_survive(path, *inputs)
    if path is None:
        return
    _check_name(path, format)
    check_writable(path)
    if force or is_pipe(path) or not Path(path).is_file():
        return
    kind = Kind.ARCHIVE if _is_zip_of_another_file(Path(path)) else kind_of(path)
    if kind not in (Kind.NOTHING, *FORMATS[format].replaces):
        raise InputError(f"{path} holds {kind}, which would be lost for {FORMATS[format].title}; {_REMEDY}")
    words = side_file(path, WORD_LIST)
    if format == "matrix" and _lists_rows_of(words, path) and not any(_overwrites(words, name) for name in inputs):
        raise InputError(f"{path} holds the vectors of the words in {words.name}, which would be lost; {_REMEDY}")


def check_copy(path: PathLike, source: PathLike, *inputs: PathLike | None, force: bool = False) -> None:
    """Like `check_output`, for a file in the format of `source`."""
    check_inputs_survive(path, *inputs)
    named, own = extension(path), extension(source)
    fits = any({named, own} <= kin for kin in _KINDRED) or (named in ("tsv", "txt") and own not in _NAMES_A_FORMAT)
    if named != own and named in _NAMES_A_FORMAT and not fits:
        raise InputError(f"cannot write {path}: it gets the format of {source}, so give it that file's extension")
    check_writable(path)
    if not force and Path(path).is_file() and (kind := kind_of(path)) not in (Kind.NOTHING, kind_of(source)):
        raise InputError(f"{path} holds {kind}, which would be lost; {_REMEDY}")


def check_inputs_survive(path: PathLike | None, *inputs: PathLike | None) -> None:
    if inputs.count("-") > 1:
        raise InputError("standard input (-) can be read only once; give a file for the other")
    if path is not None and not is_pipe(path) and any(_overwrites(Path(path), name) for name in inputs):
        raise InputError(
            f"{path} is also an input or another output, and would be overwritten; choose another name for the output"
        )


def side_file(path: PathLike, ending: str) -> Path:
    """de.words.txt for de.npy or de.npy.gz."""
    if is_pipe(path):
        raise InputError(f"this format is a pair of files, so it needs a file's name, not {display_name(path)}")
    unpacked = Path(path).with_suffix("") if compression_named(path) else Path(path)
    return unpacked.with_name(unpacked.stem + ending)


@contextmanager
def with_side_file(path: PathLike, ending: str, lines: Sequence[str], force: bool) -> Iterator[IO[bytes]]:
    """Write a file, and a list of its rows beside it if there is one. Neither appears until both are written."""
    if not lines:
        with atomic_write(path) as stream:
            yield stream
        return
    side, content = side_file(path, ending), "".join(f"{line}\n" for line in lines).encode()
    if not force and side.is_file() and side.read_bytes() not in (b"", content):
        others = [file for file in side.parent.iterdir() if file.name not in (side.name, Path(path).name)]
        sharers = [file for file in others if file.is_file() and side_file(file, ending).name == side.name]
        if not _lists_rows_of(side, path) or any(_lists_rows_of(side, file) for file in sharers):
            raise InputError(f"{side} does not belong to {path} alone, and would be lost; {_REMEDY}")
    with replaced_together():
        with atomic_write(side) as listing:
            listing.write(content)
        with atomic_write(path) as stream:
            yield stream


@contextmanager
def export_folder(path: PathLike, force: bool) -> Iterator[Path]:
    """A folder to fill. At the path, only files of an earlier export are replaced."""
    if is_pipe(path) or (not Path(path).is_dir() and (compression_named(path) or extension(path) in _NAMES_A_FORMAT)):
        raise InputError(f"this format is a folder, but {path} is the name of a file or stream; give a folder's name")
    with atomic_folder(path) as draft:
        yield draft
        receipt = Path(path, _RECEIPT)
        ours = receipt.read_text("utf-8", "replace").splitlines() if receipt.is_file() else []
        names = sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())
        if not force and (taken := [name for name in names if Path(path, name).exists() and name not in ours]):
            raise InputError(f"{path} already holds a {taken[0]} that is not from an export; {_REMEDY}")
        (draft / _RECEIPT).write_text("\n".join(sorted({*names, *ours})) + "\n", "utf-8")


def _check_name(path: PathLike, format: str) -> None:
    (title, fitting, _), named = FORMATS[format], extension(path)
    if format == "checkpoint" and compression_named(path):
        raise InputError(f"{path} is named like a compressed file, but a checkpoint is never compressed; rename it")
    if named in fitting or named not in _NAMES_A_FORMAT:
        return
    remedy = f"name it .{fitting[0]}"
    if format == "tsv":
        remedy = "name it .tsv or .json, or for a spreadsheet .xlsx or .csv"
    elif format == "model" and named in ("vec", "txt", "w2v", "npy", "tsv"):
        remedy += f", and then use `multivec export model.multivec {path}`"
    raise InputError(f"cannot write {path}: .{named} names another format than {title}; {remedy}")


def _overwrites(output: Path, source: PathLike | None) -> bool:
    if not source:
        return False
    if not output.is_file():
        return not output.exists() and output.resolve() == Path(source).resolve()  # a checkpoint yet to be written
    if source == "-":
        return os.path.samestat(os.fstat(0), output.stat())
    if Path(source).is_dir():
        return output.resolve().is_relative_to(Path(source).resolve()) and not is_model_or_checkpoint(output)
    return Path(source).exists() and output.samefile(source)


def _is_zip_of_another_file(path: Path) -> bool:
    """Our a.vec.zip holds just a.vec."""
    if compression_named(path) != "zip" or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.namelist() != [path.stem]


def _lists_rows_of(side: Path, path: PathLike) -> bool:
    """Whether a matrix is at the path, and the side file has a line for each of its rows."""
    if not side.is_file() or not Path(path).is_file() or (kind := kind_of(path)) not in (Kind.NPY, Kind.NUMBERS):
        return False
    if kind == Kind.NUMBERS:
        return _line_count(side) == _line_count(path)
    return re.search(rb"'shape': \(%d," % _line_count(side), next(read_chunks(path))[:256]) is not None


def _line_count(path: PathLike) -> int:
    return sum(chunk.count(b"\n") for chunk in read_chunks(path))
