"""Check that an output may be written, before the work that produces it.

Three rules keep a mistyped name from destroying a file or misleading its reader:

1. An output never replaces an input.
2. An output's extension never names another format than the one that is written.
3. An output replaces only a file of its own kind, unless the user forces it.
"""

import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, compression_named, display_name, extension, is_pipe, read_chunks
from multivec.base.system.signatures import FileKind, is_model_or_checkpoint, kind_of
from multivec.base.system.writing import atomic_folder, atomic_write, check_writable, replaced_together


class OutputFormat(NamedTuple):
    """A format that MultiVec writes."""

    title: str  # its name in messages
    extensions: tuple[str, ...]  # the known extensions that suit it, the usual one first
    replaces: tuple[FileKind, ...]  # the kinds of file that it may replace without force


_ANY_TEXT = (FileKind.TEXT, FileKind.NUMBERS)
FORMATS = {
    "model": OutputFormat("a model", ("multivec", "bin", "safetensors"), (FileKind.MODEL,)),
    "classifier": OutputFormat("a classifier", ("multivec", "bin", "safetensors"), (FileKind.CLASSIFIER,)),
    "index": OutputFormat("a search index", ("multivec", "bin", "safetensors"), (FileKind.INDEX,)),
    # Training resumes from an existing checkpoint, and checks its kind when it reads it.
    "checkpoint": OutputFormat("a checkpoint", ("checkpoint", "bin", "safetensors"), tuple(FileKind)),
    "original": OutputFormat("a model in the original's format", ("bin",), (FileKind.ORIGINAL,)),
    "text": OutputFormat("word2vec text", ("vec", "txt"), (FileKind.TEXT_VECTORS,)),
    "binary": OutputFormat("word2vec binary", ("bin", "w2v"), (FileKind.BINARY_VECTORS,)),
    "npy": OutputFormat("a NumPy array with its words", ("npy",), (FileKind.NPY,)),
    "matrix": OutputFormat("a NumPy array", ("npy",), (FileKind.NPY,)),
    "numbers": OutputFormat("rows of numbers", ("txt",), (FileKind.NUMBERS,)),
    "projector": OutputFormat("the projector's vectors", ("tsv", "txt"), (FileKind.NUMBERS,)),
    "page": OutputFormat("a web page", ("html", "htm"), (FileKind.PAGE,)),
    "tsv": OutputFormat("tab-separated lines", ("tsv", "txt"), _ANY_TEXT),
    "csv": OutputFormat("CSV", ("csv",), _ANY_TEXT),
    "json": OutputFormat("JSON", ("json", "txt"), _ANY_TEXT),
    "jsonl": OutputFormat("JSON Lines", ("jsonl", "ndjson"), _ANY_TEXT),
    "tbx": OutputFormat("a term base", ("tbx", "xml"), _ANY_TEXT),
    "tmx": OutputFormat("a translation memory", ("tmx", "xml"), _ANY_TEXT),
    "lines": OutputFormat("one side's lines", ("txt",), _ANY_TEXT),
    "xlsx": OutputFormat("a spreadsheet", ("xlsx",), (FileKind.WORKBOOK,)),
}
# The extensions of well-known formats that are not in `FORMATS`.
_OTHER_EXTENSIONS = (
    "xls xlsb xlsm ods xliff xlf sdlxliff xml xhtml po pot srt vtt ass ssa sbv yaml yml toml doc docx odt rtf pptx "
    "pdf png jpg jpeg svg parquet feather arrow avro sqlite db npz h5 hdf5 mat pkl pickle joblib pth onnx gguf ftz "
    "tar tgz tbz2 txz 7z rar lz4"
)
# An output may have any extension that is not in this set, such as .en or .links.
_KNOWN_EXTENSIONS = set(_OTHER_EXTENSIONS.split()).union(*(format.extensions for format in FORMATS.values()))
# Each set holds the extensions that one format goes by.
_SYNONYMS = ({"xlf", "xliff", "xml"}, {"tmx", "xml"}, {"tsv", "txt"}, {"jsonl", "ndjson"})
# This file, in a folder that was exported, lists the files that the export wrote there.
_MANIFEST = ".multivec-export"
_REMEDY = "choose another name, or replace it with --force (in Python, force=True)"
# The ending of the file that lists the words of a .npy file's rows.
WORD_LIST = ".words.txt"


def check_output(path: PathLike | None, format: str, *inputs: PathLike | None, force: bool = False) -> None:
    """Raise `InputError` unless the path may be written in this format, which is a key of `FORMATS`.

    A path of None stands for no output. `force` lifts only the third rule, so that a file of another kind is replaced.
    """
    check_inputs_survive(path, *inputs)
    if path is None:
        return
    _check_extension(path, format)
    check_writable(path)
    if force or is_pipe(path) or not Path(path).is_file():
        return
    kind = FileKind.ARCHIVE if _is_zip_of_another_file(Path(path)) else kind_of(path)
    if kind not in (FileKind.NOTHING, *FORMATS[format].replaces):
        raise InputError(f"{path} holds {kind}, which would be lost for {FORMATS[format].title}; {_REMEDY}")
    if format == "matrix":
        # If the old matrix has a word list beside it, that list would not fit the new rows. The exception is a new
        # matrix that is computed from that very list.
        words = side_file(path, WORD_LIST)
        if _lists_rows_of(words, path) and not any(_overwrites(words, source) for source in inputs):
            raise InputError(f"{path} holds the vectors of the words in {words.name}, which would be lost; {_REMEDY}")


def check_copy(path: PathLike, source: PathLike, *inputs: PathLike | None, force: bool = False) -> None:
    """Do what `check_output` does for an output that has the format of the file `source`."""
    check_inputs_survive(path, *inputs)
    if not _suits_a_copy(extension(path), extension(source)):
        raise InputError(f"cannot write {path}: it gets the format of {source}, so give it that file's extension")
    check_writable(path)
    if not force and Path(path).is_file() and (kind := kind_of(path)) not in (FileKind.NOTHING, kind_of(source)):
        raise InputError(f"{path} holds {kind}, which would be lost; {_REMEDY}")


def check_inputs_survive(path: PathLike | None, *inputs: PathLike | None) -> None:
    """Raise `InputError` if writing the path would destroy an input, or if two inputs are standard input."""
    if inputs.count("-") > 1:
        raise InputError("standard input (-) can be read only once; give a file for the other")
    if path is not None and not is_pipe(path) and any(_overwrites(Path(path), source) for source in inputs):
        raise InputError(
            f"{path} is also an input or another output, and would be overwritten; choose another name for the output"
        )


def side_file(path: PathLike, ending: str) -> Path:
    """Name the file that goes with a matrix and labels its rows: de.words.txt for de.npy or de.npy.gz."""
    if is_pipe(path):
        raise InputError(f"this format is a pair of files, so it needs a file's name, not {display_name(path)}")
    unpacked = Path(path).with_suffix("") if compression_named(path) else Path(path)
    return unpacked.with_name(unpacked.stem + ending)


@contextmanager
def with_side_file(path: PathLike, ending: str, lines: Sequence[str], force: bool) -> Iterator[IO[bytes]]:
    """Open a matrix's file for writing, and write `lines`, if any, to its side file. The two are replaced together."""
    with replaced_together():
        if lines:
            side = side_file(path, ending)
            content = "".join(f"{line}\n" for line in lines).encode()
            if not force and side.is_file() and side.read_bytes() not in (b"", content):
                _check_side_file_is_only_for(path, ending)
            with atomic_write(side) as listing:
                listing.write(content)
        with atomic_write(path) as stream:
            yield stream


@contextmanager
def export_folder(path: PathLike, force: bool) -> Iterator[Path]:
    """Give an empty folder whose files then move to the path. They replace only the files of an earlier export."""
    is_named_like_a_file = compression_named(path) or extension(path) in _KNOWN_EXTENSIONS
    if is_pipe(path) or (is_named_like_a_file and not Path(path).is_dir()):
        raise InputError(f"this format is a folder, but {path} is the name of a file or stream; give a folder's name")
    with atomic_folder(path) as draft:
        yield draft
        manifest = Path(path, _MANIFEST)
        exported_before = manifest.read_text("utf-8", "replace").splitlines() if manifest.is_file() else []
        exported = sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())
        users_files = [name for name in exported if Path(path, name).exists() and name not in exported_before]
        if users_files and not force:
            raise InputError(f"{path} already holds a {users_files[0]} that is not from an export; {_REMEDY}")
        (draft / _MANIFEST).write_text("\n".join(sorted({*exported, *exported_before})) + "\n", "utf-8")


def _check_extension(path: PathLike, format: str) -> None:
    title, suitable, _ = FORMATS[format]
    suffix = extension(path)
    if format == "checkpoint" and compression_named(path):
        raise InputError(f"{path} is named like a compressed file, but a checkpoint is never compressed; rename it")
    if suffix in suitable or suffix not in _KNOWN_EXTENSIONS:
        return
    remedy = f"name it .{suitable[0]}"
    if format == "tsv":
        remedy = "name it .tsv or .json, or for a spreadsheet .xlsx or .csv"
    elif format == "model" and suffix in ("vec", "txt", "w2v", "npy", "tsv"):
        remedy += f", and then use `multivec export model.multivec {path}`"
    raise InputError(f"cannot write {path}: .{suffix} names another format than {title}; {remedy}")


def _suits_a_copy(copy_extension: str, source_extension: str) -> bool:
    if copy_extension == source_extension or copy_extension not in _KNOWN_EXTENSIONS:
        return True
    if source_extension not in _KNOWN_EXTENSIONS:  # a file such as news.en holds plain lines
        return copy_extension in ("tsv", "txt")
    return any({copy_extension, source_extension} <= synonyms for synonyms in _SYNONYMS)


def _overwrites(output: Path, source: PathLike | None) -> bool:
    """Tell whether writing the output would destroy the source, or a file within it if the source is a folder."""
    if not source:
        return False
    if not output.is_file():  # the source may be another output that is not written yet, such as a checkpoint
        return not output.exists() and output.resolve() == Path(source).resolve()
    if source == "-":  # the shell may have redirected the output's file to standard input
        return os.path.samestat(os.fstat(0), output.stat())
    if Path(source).is_dir():
        return output.resolve().is_relative_to(Path(source).resolve()) and not is_model_or_checkpoint(output)
    return Path(source).exists() and output.samefile(source)


def _is_zip_of_another_file(path: Path) -> bool:
    """Tell a user's archive from an earlier output. An output named a.vec.zip holds only a.vec."""
    if compression_named(path) != "zip" or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.namelist() != [path.stem]


def _check_side_file_is_only_for(path: PathLike, ending: str) -> None:
    """Refuse to replace a side file that the user wrote, or that another matrix needs, as v.npy.gz beside v.npy."""
    side = side_file(path, ending)
    others = [
        file for file in side.parent.iterdir() if file.is_file() and file.name not in (side.name, Path(path).name)
    ]
    is_shared = any(side_file(file, ending).name == side.name and _lists_rows_of(side, file) for file in others)
    if is_shared or not _lists_rows_of(side, path):
        raise InputError(f"{side} does not belong to {path} alone, and would be lost; {_REMEDY}")


def _lists_rows_of(side: Path, path: PathLike) -> bool:
    """Tell whether the path holds a matrix, and the side file has a line for each of its rows."""
    if not side.is_file() or not Path(path).is_file():
        return False
    kind = kind_of(path)
    if kind == FileKind.NUMBERS:
        return _line_count(side) == _line_count(path)
    if kind == FileKind.NPY:
        npy_header = next(read_chunks(path))[:256]  # It is text, with a part such as 'shape': (604, 100).
        return b"'shape': (%d," % _line_count(side) in npy_header
    return False


def _line_count(path: PathLike) -> int:
    return sum(chunk.count(b"\n") for chunk in read_chunks(path))
