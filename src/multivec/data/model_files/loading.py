"""Load a model or a vector file of any format. A file's first bytes choose the reader, and its name is ignored."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from multivec.base.checks import check_limit
from multivec.base.errors import InputError
from multivec.base.system import decoding, files, progress
from multivec.base.system.signatures import HEAD_BYTES, SAFETENSORS_KINDS, FileKind, kind_of_head
from multivec.data.model_files import fasttext, native, npy, original, static_folder, word2vec_binary, word2vec_text
from multivec.data.model_files.arrays import parse_arrays
from multivec.data.model_files.vector_file import VectorFile
from multivec.data.settings import MAX_DIM
from multivec.data.space import Space

_HTML = (
    rb"(?i)(\xef\xbb\xbf)?\s*"  # a byte order mark and white space
    rb"(<(\?xml|!--)[^>]*>\s*)*"  # XML declarations and comments
    rb"<(!doctype html|(html|head|body)"
    rb"(>(?![ \t]+[-+.\d])| [a-z]))"  # A vector file may begin with the word <html>, but then a number follows.
)
# These files are often mistaken for models. Each signature has the text that completes "the file is ...".
_REFUSALS = {
    rb"version https://git-lfs\.": "a Git LFS pointer, not the file itself; fetch it with `git lfs pull`",
    _HTML: "an HTML page, such as a sign-in or error page, not vectors; download the file itself",
    rb"(?s)\x80[\x02-\x05].{0,20}gensim\.": (
        "one of gensim's pickles, which can run code and so are never opened. Convert it in gensim: "
        "load it, then call model.wv.save_word2vec_format('vectors.bin', binary=True), without .wv for KeyedVectors"
    ),
    rb"\x80[\x02-\x05]": "a Python pickle, which can run code and so is never opened; save it as word2vec text",
    rb"(?s).{257}ustar(\x0000|  \x00)": "a tar archive; unpack it first",
    # floret has fastText's signature, and among the settings two more: its mode and its number of hashes.
    rb"(?s)\xba\x16\x4f\x2f.{48}[\1\2]\0{3}[\1-\4]\0{3}|(\d+ ){6}< >\r?\n": (
        "a floret model or table, which cannot be read; load the .vec file that floret writes beside it"
    ),
    # Old fastText files have no signature. They begin with six sizes, the loss, the model, buckets and n-gram lengths.
    rb"(?s)(..\0\0){6}([\1-\3]\0{3}){2}.{4}(.\0{3}){2}": (
        "a fastText model in the format from before version 11, which cannot be read; load its .vec file instead"
    ),
    files.OFFICE_DOCUMENT.pattern: "a spreadsheet or office document, not a model or a vector file",
    files.COLUMNAR.pattern: "a Parquet or Arrow table, not a model or a vector file",
}


Loaded = Space | native.JobFile | fasttext.FastTextSupervised


def _read_compressed_native(source: VectorFile) -> Loaded:
    """Read one of our own files into memory, because a compressed file cannot be mapped. It is always verified."""
    content = bytearray()
    while block := source.stream.read(files.BLOCK_SIZE):
        content += block
        # The bytes so far are counted as a float32 matrix, to check that they fit in memory.
        source.check_shape(len(content) // (4 * MAX_DIM), MAX_DIM)
        source.task.advance(len(block))
    return native.unpack(*parse_arrays(content, str(source.path)), name=str(source.path))


# Any other kind of file goes to the text reader, which says what is wrong with it.
READERS: dict[FileKind, Callable[[VectorFile], Loaded]] = {
    **dict.fromkeys(SAFETENSORS_KINDS, _read_compressed_native),
    FileKind.FASTTEXT: fasttext.read,
    FileKind.NPY: npy.read,
    FileKind.BINARY_VECTORS: word2vec_binary.read,
    FileKind.ORIGINAL: original.read,
}


def load(path: files.PathLike, limit: int | None = None, encoding: str | None = None, verify: bool = True) -> Space:
    """Load a model, and refuse a classifier or an index. `multivec.load` explains the arguments."""
    loaded = load_any(path, limit, encoding, as_vectors=True, verify=verify)
    if isinstance(loaded, Space):
        return loaded
    if isinstance(loaded, native.JobFile) and loaded.kind == "index":
        raise InputError(f"{files.display_name(path)} is an index, not a model; use it with `search`")
    raise InputError(f"{files.display_name(path)} is a classifier, not a model; use it with `classify`")


def load_any(
    path: files.PathLike, limit: int | None, encoding: str | None, as_vectors: bool = False, verify: bool = True
) -> Loaded:
    """Load a model, a classifier or an index. With `as_vectors`, a fastText classifier gives its word vectors."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a model is loaded from a path, not from {type(path).__name__}")
    check_limit(limit)
    limit = limit and int(limit)
    if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it never raises)
        return static_folder.read(path).most_frequent(limit)
    static_folder.refuse_hub_name(path)
    with _as_file(path) as file:
        loaded = _load_file(file, limit, encoding, as_vectors, verify)
    return loaded.most_frequent(limit) if isinstance(loaded, Space) else loaded


@contextmanager
def _as_file(path: files.PathLike) -> Iterator[files.PathLike]:
    """Yield the path of a regular file. A pipe is copied to one, because the first bytes are read twice."""
    if os.fspath(path) != "-" and os.path.isfile(path):  # noqa: PTH113 (unlike Path's, it never raises)
        yield path
        return
    with files.open_bytes(path) as stream, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "piped")
        with copy.open("wb") as target:
            shutil.copyfileobj(stream, target)
        try:
            yield copy
        except InputError as error:
            raise InputError(str(error).replace(str(copy), files.display_name(path))) from None


def _load_file(path: files.PathLike, limit: int | None, encoding: str | None, as_vectors: bool, verify: bool) -> Loaded:
    with files.open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES)
    kind = kind_of_head(head)
    for pattern, refusal in _REFUSALS.items():
        if re.match(pattern, head) and kind not in SAFETENSORS_KINDS:
            raise InputError(f"{path} is {refusal}")
    decoding.find_codec(encoding or "utf-8")
    size = files.known_size(path)
    if kind in SAFETENSORS_KINDS and size is not None:
        return native.read(path, verify)
    read = READERS.get(kind, word2vec_text.read)
    if kind == FileKind.FASTTEXT and fasttext.is_classifier(head) and not as_vectors:
        read = fasttext.read_classifier
    try:
        with files.open_bytes(path) as stream, progress.task("Loading", None if limit else size, "bytes") as task:
            return read(VectorFile(path, stream, head, limit, encoding, task))
    except MemoryError:
        raise InputError(f"{path} does not fit within the memory limit; read only its first words with limit") from None
