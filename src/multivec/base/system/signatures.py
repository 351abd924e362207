"""Detect what kind of file a path holds from its first bytes, whatever its name.

Most binary formats start with a signature. The word2vec and GloVe formats and those of the original MultiVec have
none, so they are recognised by the look of their first lines or fields.
"""

import codecs
import itertools
import re
import struct
from enum import StrEnum
from pathlib import Path

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, open_bytes

# The number of bytes at the start of a file that detection looks at.
HEAD_BYTES = 1 << 16
# The training settings with which a model file of the original MultiVec starts.
ORIGINAL_SETTINGS = struct.Struct("<fiiiiifBiBiB")


class FileKind(StrEnum):
    """The kinds of file that can be detected. Each value completes the sentence "the file holds ..."."""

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


# The files that MultiVec writes in its own format, which is safetensors with metadata under the key "multivec".
_OUR_KINDS = (FileKind.MODEL, FileKind.CLASSIFIER, FileKind.INDEX, FileKind.CHECKPOINT)
SAFETENSORS_KINDS = (*_OUR_KINDS, FileKind.OTHER_WEIGHTS)
# A safetensors file starts with the length of its JSON header, in eight bytes, and then that header.
_SAFETENSORS = rb'(?s).{4}\0{4}\{"'
# The first pattern that matches decides.
_SIGNATURES = {
    FileKind.CHECKPOINT: _SAFETENSORS + rb'__metadata__":\{"multivec":"\{\\"checkpoint\\"',
    FileKind.CLASSIFIER: _SAFETENSORS + rb'__metadata__":\{"multivec":"\{\\"classifier\\"',
    FileKind.INDEX: _SAFETENSORS + rb'__metadata__":\{"multivec":"\{\\"index\\"',
    FileKind.MODEL: _SAFETENSORS + rb'__metadata__":\{"multivec":',
    FileKind.OTHER_WEIGHTS: _SAFETENSORS,
    FileKind.FASTTEXT: rb"\xba\x16\x4f\x2f",  # the magic number 793712314, little-endian
    FileKind.NPY: rb"\x93NUMPY",
    FileKind.WORKBOOK: rb"(?s)PK\x03\x04.*xl/(workbook|worksheets)",
    # These are the signatures of zip, 7z, rar and tar.
    FileKind.ARCHIVE: rb"(?s)PK(\x03\x04|\x05\x06)|7z\xbc\xaf|Rar!\x1a|.{257}ustar(\x0000|  \x00)",
    FileKind.PAGE: rb"(?s)<!doctype html>.{0,4000}<title>MultiVec",
}
# The first line of both word2vec formats: the number of words and the dimension.
_VECTORS_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[ \t]*\d{1,30}[ \t]+\d{1,30}[ \t]*\r?\n")
# The patterns for lines of text: of word2vec's format, of GloVe's (which has no header), and of bare numbers.
_NUMBER = rb"(?:[-+.,\deE]+|[-+]?(?:nan|inf))"
_ENDS_IN_NUMBER = re.compile(rb"[ \t]" + _NUMBER + rb"$", re.IGNORECASE)
_ENDS_IN_DECIMALS = re.compile(rb"( -?\d\d?\.[-+\de]+){2}$")
_ONLY_NUMBERS = re.compile(rb"[-+.\deE \t]+")
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0e-\x1f\x7f]")
_MAX_NUL_BYTES_IN_TEXT = 2  # A text may have a stray one.
_LINE_END_BYTES = 100  # A pattern looks only at the end of a line, which keeps long lines quick.


def kind_of(path: PathLike) -> FileKind:
    """Detect the kind of a regular file. For a compressed file, it is the kind of the content."""
    try:
        with open_bytes(path) as stream:
            return kind_of_head(stream.read(HEAD_BYTES))
    except InputError:  # it is damaged, or is an archive of several files
        with Path(path).open("rb") as file:
            return kind_of_head(file.read(HEAD_BYTES))


def is_model_or_checkpoint(path: PathLike) -> bool:
    """Tell whether MultiVec wrote the file. Such a file may lie in a corpus's folder without being part of it."""
    try:
        return Path(path).is_file() and kind_of(path) in (*_OUR_KINDS, FileKind.ORIGINAL)
    except OSError:  # whoever reads the file reports that
        return False


def kind_of_head(head: bytes) -> FileKind:
    """Detect the kind of a file from its first `HEAD_BYTES` bytes."""
    if not head:
        return FileKind.NOTHING
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head):
            return kind
    if word2vec_kind := _word2vec_kind(head):
        return word2vec_kind
    if _is_original(head):
        return FileKind.ORIGINAL
    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if head.count(b"\0") > _MAX_NUL_BYTES_IN_TEXT and not is_utf16:
        return FileKind.DATA
    lines = _first_lines(head)
    if b"." in head and all(map(_ONLY_NUMBERS.fullmatch, lines)):
        return FileKind.NUMBERS
    is_glove = _most_lines_end_in(_ENDS_IN_DECIMALS, lines)
    return FileKind.TEXT_VECTORS if is_glove else FileKind.TEXT


def _word2vec_kind(head: bytes) -> FileKind | None:
    """Tell word2vec's two formats apart. They have the same header, but the bytes of floats seldom spell a number."""
    header = _VECTORS_HEADER.match(head)
    if not header:
        return None
    lines = _first_lines(head[header.end() :])
    if _most_lines_end_in(_ENDS_IN_NUMBER, lines):
        return FileKind.TEXT_VECTORS
    is_too_short_to_tell = len(head) <= 32  # The bytes of so few floats may all be printable.
    if lines and (is_too_short_to_tell or _CONTROL_CHARACTER.search(head) or not _is_utf8(head)):
        return FileKind.BINARY_VECTORS
    return None


def _is_utf8(head: bytes) -> bool:
    try:
        codecs.utf_8_decode(head)  # Unlike bytes.decode, this allows the last character to be cut off.
    except UnicodeDecodeError:
        return False
    return True


def _most_lines_end_in(ending: re.Pattern[bytes], lines: list[bytes]) -> bool:
    matching = [line for line in lines if ending.search(line[-_LINE_END_BYTES:])]
    return len(matching) > len(lines) / 2


def _first_lines(head: bytes) -> list[bytes]:
    """Return up to 20 lines that are not blank, without the white space around them."""
    return [line[0].rstrip() for line in itertools.islice(re.finditer(rb"\S.*", head), 20)]


def _is_original(head: bytes) -> bool:
    """Recognise the original MultiVec's settings: they hold the thread count twice, and three flags of 0 or 1."""
    if len(head) < ORIGINAL_SETTINGS.size:
        return False
    _, dim, _, _, _, threads, _, hs, threads_again, skipgram, _, sentences = ORIGINAL_SETTINGS.unpack_from(head)
    return dim > 0 and 0 < threads == threads_again < 1 << 16 and max(hs, skipgram, sentences) <= 1
