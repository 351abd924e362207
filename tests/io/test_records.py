"""What a file says about each pair reaches the jobs, through the spool."""

import polib
import pytest

from multivec import Parallel
from multivec.engines.bitext.spool import SpooledPairs

PLURAL = 'msgid "{0}"\nmsgid_plural "{0}s"\nmsgstr[0] "a"\nmsgstr[1] "b"\n\n'.format
TMX_UNIT = '<tu\n tuid="1">\n<tuv xml:lang="en"><seg>a</seg></tuv><tuv xml:lang="de"><seg>b</seg></tuv></tu>\n'
XLIFF_UNIT = "<trans-unit><source>a</source><target>b</target></trans-unit>"


def field(name, source):
    return [getattr(r, name) for r in SpooledPairs(Parallel(source).open("spaces", records=True)).records()]


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("de.po", '# a\nmsgid "a"\nmsgstr "b"\n\n#: a.c\nmsgctxt "c"\nmsgid ""\n"a"\nmsgstr "b"\n', [2, 7]),
        ("a.tmx", f'\n\n<?xml version="1.0"?>\n<tmx>{TMX_UNIT}<!-- <tu>\n -->{TMX_UNIT}</tmx>', [4, 8]),
        ("a.tmx", "<tmx>" + "\n" * 70_000 + TMX_UNIT * 2 + "</tmx>", [70_001, 70_004]),
        ("a.xlf", f"<xliff>\r\n{XLIFF_UNIT}{XLIFF_UNIT}\r\n\r\n{XLIFF_UNIT}</xliff>", [2, 2, 4]),
        ("a.csv", 'en,de\n"a\nb",c\nd,e\n', [2, 4]),
    ],
    ids=["po", "tmx", "long tmx", "xliff", "csv"],
)
def test_the_line(write, name, content, lines):
    assert field("line", write(name, content)) == lines


@pytest.mark.parametrize(
    ("comments", "flag"),
    [
        ("#, no-wrap", ""),
        ("#, no-c-format", "no-c-format"),
        ("#, no-c-format, python-brace-format", "python-brace-format"),
        ("#,possible-c-format", "c-format"),
        ("#= python-format\n#, no-wrap", "python-format"),
        ('#, c-format\n#~ msgid "old"\n#~ msgstr "alt"', ""),
    ],
)
def test_the_format_flag(write, comments, flag):
    content = f'{comments}\nmsgid "a"\nmsgstr "b"\n\nmsgid "c"\nmsgstr "d"\n'
    assert field("format_flag", write("de.po", content)) == [flag, ""]


@pytest.mark.parametrize("kind", ["po", "mo", "xlf"])
def test_only_the_forms_of_one_message_share_a_plural_group(write, tmp_path, kind):
    content = PLURAL("cat") + PLURAL("dog") + 'msgid "eel"\nmsgstr "Aal"\n'
    if kind == "mo":
        content = polib.pofile(content).to_binary()
    elif kind == "xlf":
        group = f'<group restype="x-gettext-plurals">{XLIFF_UNIT * 2}</group>'
        content = f"<xliff>{group * 2}<group>{XLIFF_UNIT}</group></xliff>"
    write(f"one.{kind}", content), write(f"two.{kind}", content)
    groups = field("plural_group", tmp_path)
    assert [groups.index(group) if group else None for group in groups] == [0, 0, 2, 2, None, 5, 5, 7, 7, None]


@pytest.mark.parametrize(
    ("kind", "counts"),
    [
        *((kind, True) for kind in ("x-previous-crc", "x-smartling-string-variant", "x-next-update", "Att::Client")),
        *((kind, False) for kind in ("x-LastUsedBy", "x-Origin", "x-ConfirmationLevel", "modified_at", "x-score")),
    ],
)
def test_any_tmx_property_is_context_unless_it_is_history(write, kind, counts):
    units = "".join(TMX_UNIT.replace(">", f'><prop type="{kind}">{value}</prop>', 1) for value in "12")
    first, second = field("context", write("a.tmx", f"<tmx>{units}</tmx>"))
    assert (first != second) == counts


def test_messages_of_an_mo_file_are_no_duplicates(write):
    content = "".join(f'msgctxt "{context}"\nmsgid "May"\nmsgstr "Mai"\n\n' for context in ("long", "short"))
    assert len(set(field("context", write("de.mo", polib.pofile(content).to_binary())))) == 2


def test_pairs_from_two_files_have_their_line(write):
    pairs = Parallel(write("a.en", "a\nb\n"), write("a.de", "c\nd\n"))
    assert [record.line for record in SpooledPairs(pairs.open("spaces", records=True)).records()] == [1, 2]


def memory_with_ids(write, ids):
    units = (TMX_UNIT.replace('tuid="1"', f'tuid="{tuid}"' if tuid else "") for tuid in ids)
    return write("a.tmx", f"<tmx>{''.join(units)}</tmx>")


@pytest.mark.parametrize(
    ("tuids", "ids"), [(["", ""], ["1", "2"]), (["", "1", "", "3"], ["unit 1", "1", "unit 3", "3"])]
)
def test_a_unit_without_an_id_never_gets_that_of_another(write, tuids, ids):
    assert field("id", memory_with_ids(write, tuids)) == ids


def test_a_first_id_far_into_the_file_is_reported(write):
    with pytest.warns(UserWarning, match="the 1,000 pairs before it go by their numbers"):
        ids = field("id", memory_with_ids(write, [""] * 1000 + ["1002", ""]))
    assert ids[-3:] == ["1000", "1002", "unit 1002"]
