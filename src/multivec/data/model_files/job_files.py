"""Open the file of a classifier or of a search index, and refuse a file of any other kind."""

import os

from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.base.system.signatures import HEAD_BYTES, FileKind, kind_of_head
from multivec.data.model_files import fasttext
from multivec.data.model_files.loading import load_any
from multivec.data.model_files.native import JobFile
from multivec.data.space import Space

_MODEL_KINDS = (
    FileKind.MODEL,
    FileKind.ORIGINAL,
    FileKind.FASTTEXT,
    FileKind.BINARY_VECTORS,
    FileKind.TEXT_VECTORS,
    FileKind.NPY,
)
_HOW_TO_OPEN = {
    FileKind.CLASSIFIER: "use it with `multivec classify` or multivec.Classifier.load",
    FileKind.INDEX: "use it with `multivec search` or multivec.Index.load",
    **dict.fromkeys(_MODEL_KINDS, "open it with multivec.Model.load"),
}
_HOW_TO_MAKE = {
    FileKind.CLASSIFIER: "make a classifier with `multivec classifier` or multivec.classifier",
    FileKind.INDEX: "make an index with `multivec search --save` or model.index",
}


def read_classifier_file(path: files.PathLike, verify: bool) -> JobFile | fasttext.FastTextSupervised:
    """Read a classifier of ours or of fastText's."""
    return _read(path, FileKind.CLASSIFIER, verify)


def read_index_file(path: files.PathLike, verify: bool) -> JobFile:
    """Read a saved search index."""
    stored = _read(path, FileKind.INDEX, verify)
    assert isinstance(stored, JobFile)
    return stored


def _read(path: files.PathLike, wanted: FileKind, verify: bool) -> JobFile | fasttext.FastTextSupervised:
    # A regular file is judged by its first bytes, so that gigabytes of vectors are not read only to be refused.
    is_regular_file = isinstance(path, str | os.PathLike) and os.path.isfile(path)  # noqa: PTH113 (Path's may raise)
    if is_regular_file and (kind := _kind_of_file(path)) != wanted:
        raise _wrong_kind(path, kind, wanted)
    stored = load_any(path, None, None, verify=verify)
    if isinstance(stored, Space):
        raise _wrong_kind(path, FileKind.MODEL, wanted)
    kind = FileKind.INDEX if isinstance(stored, JobFile) and stored.kind == "index" else FileKind.CLASSIFIER
    if kind != wanted:
        raise _wrong_kind(path, kind, wanted)
    return stored


def _kind_of_file(path: files.PathLike) -> FileKind:
    with files.open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES)
    kind = kind_of_head(head)
    return FileKind.CLASSIFIER if kind == FileKind.FASTTEXT and fasttext.is_classifier(head) else kind


def _wrong_kind(path: files.PathLike, kind: FileKind, wanted: FileKind) -> InputError:
    advice = _HOW_TO_MAKE[wanted]
    if kind in _HOW_TO_OPEN:
        advice = f"{_HOW_TO_OPEN[kind]}, or {advice}"
    return InputError(f"{files.display_name(path)} holds {kind}, not {wanted}; {advice}")
