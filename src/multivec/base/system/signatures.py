"""What a file is, by its content."""

import itertools
import re
import struct
from enum import StrEnum
from pathlib import Path

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, open_bytes

HEAD_BYTES = 1 << 16
ORIGINAL_SETTINGS = struct.Struct("<fiiiiifBiBiB")


class Kind(StrEnum):
    """A value completes the sentence "the file holds ..."."""

    NOTHING = "nothing"
    MODEL = "a model"
    CLASSIFIER = "a classifier"
    INDEX = "a search index"
    CHECKPOINT = "a checkpoint"
    OTHER_WEIGHTS = "another tool's weights"
    ORIGINAL = "a model of the original MultiVec"
    FASTTEXT = "a fastText model"
    BINARY_VECTORS = "word vectors in binary"
    TEXT_VECTORS = "word vectors as text"
    NPY = "a NumPy array"
    NUMBERS = "rows of numbers"
    PAGE = "a page that explores a model"
    WORKBOOK = "a spreadsheet"
    ARCHIVE = "an archive"
    TEXT = "text"
    DATA = "binary data"


_OUR_KINDS = (Kind.MODEL, Kind.CLASSIFIER, Kind.INDEX, Kind.CHECKPOINT)
SAFETENSORS_KINDS = (*_OUR_KINDS, Kind.OTHER_WEIGHTS)
_SAFETENSORS = rb'(?s).{4}\0{4}\{"'
_SIGNATURES = {
    Kind.CHECKPOINT: _SAFETENSORS + rb'__metadata__":\{"multivec":"\{\\"checkpoint\\"',
    Kind.CLASSIFIER: _SAFETENSORS + rb'__metadata__":\{"multivec":"\{\\"classifier\\"',
    Kind.INDEX: _SAFETENSORS + rb'__metadata__":\{"multivec":"\{\\"index\\"',
    Kind.MODEL: _SAFETENSORS + rb'__metadata__":\{"multivec":',
    Kind.OTHER_WEIGHTS: _SAFETENSORS,
    Kind.FASTTEXT: rb"\xba\x16\x4f\x2f",
    Kind.NPY: rb"\x93NUMPY",
    Kind.WORKBOOK: rb"(?s)PK\x03\x04.*xl/(workbook|worksheets)",
    Kind.ARCHIVE: rb"(?s)PK(\x03\x04|\x05\x06)|7z\xbc\xaf|Rar!\x1a|.{257}ustar(\x0000|  \x00)",
    Kind.PAGE: rb"(?s)<!doctype html>.{0,4000}<title>MultiVec",
}
_VECTORS_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[ \t]*\d{1,30}[ \t]+\d{1,30}[ \t]*\r?\n")
_NUMBER = rb"(?:[-+.,\deE]+|[-+]?(?:nan|inf))"
_ENDS_IN_NUMBER = re.compile(rb"[ \t]" + _NUMBER + rb"$", re.IGNORECASE)
_ENDS_IN_DECIMALS = re.compile(rb"( -?\d\d?\.[-+\de]+){2}$")
_ONLY_NUMBERS = re.compile(rb"[-+.\de \t]+")


def kind_of(path: PathLike) -> Kind:
    """Of a regular file, unpacked if it is compressed."""
    try:
        with open_bytes(path) as stream:
            return kind_of_head(stream.read(HEAD_BYTES))
    except InputError:  # an archive of several files, or damaged
        with Path(path).open("rb") as file:
            return kind_of_head(file.read(HEAD_BYTES))


def is_model_or_checkpoint(path: PathLike) -> bool:
    """Such a file may lie in a corpus's folder without being part of the corpus."""
    try:
        return Path(path).is_file() and kind_of(path) in (*_OUR_KINDS, Kind.ORIGINAL)
    except OSError:  # whoever reads the file reports that
        return False


def kind_of_head(head: bytes) -> Kind:
    if not head:
        return Kind.NOTHING
    if kind := next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, head)), None):
        return kind
    if header := _VECTORS_HEADER.match(head):
        # Both forms have this header. Most lines of the text form end in a number, which floats' bytes seldom do.
        lines = _first_lines(head[header.end() :])
        if 2 * sum(bool(_ENDS_IN_NUMBER.search(line[-100:])) for line in lines) > len(lines):
            return Kind.TEXT_VECTORS
        if lines and (len(head) <= 32 or re.search(rb"[\x00-\x08\x0e-\x1f\x7f-\xff]", head)):
            return Kind.BINARY_VECTORS
    if _is_original(head):
        return Kind.ORIGINAL
    if head.count(0) > 2 and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return Kind.DATA
    lines = _first_lines(head)
    if b"." in head and all(map(_ONLY_NUMBERS.fullmatch, lines)):
        return Kind.NUMBERS
    is_glove = 2 * sum(bool(_ENDS_IN_DECIMALS.search(line[-100:])) for line in lines) > len(lines)
    return Kind.TEXT_VECTORS if is_glove else Kind.TEXT


def _first_lines(head: bytes) -> list[bytes]:
    return [found[0].rstrip() for found in itertools.islice(re.finditer(rb"\S.*", head), 20)]


def _is_original(head: bytes) -> bool:
    """There is no signature, but the settings hold the thread count twice, and three flags."""
    if len(head) < ORIGINAL_SETTINGS.size:
        return False
    _, dim, _, _, _, threads, _, hs, threads_again, skipgram, _, sentences = ORIGINAL_SETTINGS.unpack_from(head)
    return dim > 0 and 0 < threads == threads_again < 1 << 16 and max(hs, skipgram, sentences) <= 1
