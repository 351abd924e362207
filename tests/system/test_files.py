import gzip
import io
import os
import sys
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from multivec.base.errors import InputError
from multivec.base.system import decoding
from multivec.base.system.decoding import read_lines
from multivec.base.system.writing import atomic_write

seeded = settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
LINES = st.lists(
    st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0\ufeff\ufffe"), max_size=12), max_size=8
)
COMPRESSIONS = ["gz", "bz2", "xz", "zst", "zip"]


@seeded
@given(LINES, st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_lines_survive_any_line_end_and_block_border(write, tiny_blocks, lines, end, encoding):
    assert list(read_lines(write("a", "".join(line + end for line in lines).encode(encoding)))) == lines


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_compression_is_told_by_content_and_damage_is_reported(tmp_path, write, compression):
    lines = [f"line {number}" for number in range(3000)]
    with atomic_write(tmp_path / f"a.{compression}") as stream:
        stream.write("\n".join(lines).encode())
    packed = (tmp_path / f"a.{compression}").read_bytes()
    assert b"line 1\nline 2\nline 3" not in packed
    assert list(read_lines(write("renamed.txt", packed))) == lines
    with pytest.raises(InputError, match=r"cut\.txt is truncated or damaged"):
        list(read_lines(write("cut.txt", packed[: len(packed) // 2])))


def test_plain_text_under_a_compressed_name(write):
    assert list(read_lines(write("a.gz", "BZh is no bzip2\n"))) == ["BZh is no bzip2"]


def test_compressed_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"a\nb"))))
    assert list(read_lines("-")) == ["a", "b"]


def test_byte_order_marks_of_joined_files(write):
    assert list(read_lines(write("a", "\ufeffa\n\ufeffb\n"))) == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (b"one line\nanother\ncaf\xe9\n", None),
        (b"one line\nanother\ncaf\xc3", None),
        (b"one line\nanother\n\x81\n", "cp1252"),
        ("上上\n上\n".encode("utf-16") + b"\x00\xd8a\x00", None),
    ],
)
def test_bad_byte_names_its_line(write, tiny_blocks, content, encoding):
    with pytest.raises(InputError, match=r"a\.txt, line 3: .*--encoding"):
        list(read_lines(write("a.txt", content), encoding))


@pytest.mark.parametrize("encoding", ["klingon", "hex", 8])
def test_unknown_encoding(write, encoding):
    with pytest.raises(InputError, match="no encoding"):
        list(read_lines(write("a", "a"), encoding))


def workbook():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("xl/workbook.xml", "")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ((120).to_bytes(8, "little") + b'{"__metadata__":', "such as a model"),
        ("no mark\n".encode("utf-16-le"), "utf-16-le"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (workbook(), "save it as CSV"),
    ],
    ids=["model", "utf-16", "pointer", "xlsx"],
)
def test_what_is_not_text_is_named(write, content, cause):
    with pytest.raises(InputError, match=cause):
        list(read_lines(write("a", content)))


def test_line_limit(write, tiny_blocks, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_LINE", 30)
    assert list(read_lines(write("a", "a\n" + "b" * 30 + "\n"))) == ["a", "b" * 30]
    with pytest.raises(InputError, match="line 2: longer than the limit of 30"):
        list(read_lines(write("a", "a\n" + "b" * 31 + "\n")))


@pytest.mark.parametrize("left", [0, 50_000])
def test_a_file_that_shrinks_while_it_is_read(write, tiny_blocks, left):
    path = write("a", "line\n" * 20_000)
    lines = read_lines(path)
    next(lines)
    os.truncate(path, left)
    with pytest.raises(InputError, match="became shorter"):
        list(lines)


def test_a_file_may_grow_while_it_is_read(write):
    path = write("log", "first\n")
    lines = read_lines(path)
    next(lines)
    with path.open("a") as log:
        log.write("second\n")
    assert list(lines) == ["second"]


@pytest.mark.parametrize(("saved", "given"), [("utf-32", "utf-32"), ("utf-32", None), ("utf-32-be", "utf-32-be")])
def test_utf_32_is_not_taken_for_utf_16(write, saved, given):
    assert list(read_lines(write("a", "héllo\n".encode(saved)), given)) == ["héllo"]


def test_zstandard_may_begin_with_a_skippable_frame(write):
    frame = b"\x28\xb5\x2f\xfd\x20\x02\x11\x00\x00a\n"
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0" + len(frame).to_bytes(4, "little")
    assert list(read_lines(write("a", (skippable + frame) * 2))) == ["a", "a"]
