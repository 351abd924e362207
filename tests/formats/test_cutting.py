"""A file comes back without some of its units, and otherwise as it was."""

import gzip
import io
from itertools import islice

import openpyxl
import pyarrow
import pyarrow.feather
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from multivec import InputError, Parallel
from multivec.formats import cutting

pytestmark = pytest.mark.filterwarnings("ignore")

# What goes is between ⟦ and ⟧. Its pair has the word "bad".
FILES = {
    "a.tmx": """<?xml version="1.0"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version='1.4'><header srclang="en"/><body>
  <!-- <tu>no unit</tu> -->
  <tu tuid="1>"><tuv xml:lang="en"><seg>Good &#38; <ph>&lt;br/></ph></seg></tuv>
    <tuv xml:lang="de"><seg>Schön</seg></tuv></tu>
  <tu/>⟦
  <tu><prop type="x"><![CDATA[</tu>]]></prop><tuv xml:lang="en"><seg>bad</seg></tuv>
     <tuv xml:lang="de"><seg>x</seg></tuv></tu>⟧
  <tu><tuv xml:lang="en"><seg>Alone</seg></tuv></tu>
  <tu><tuv xml:lang="en"><seg>bad</seg></tuv>⟦<tuv xml:lang="de"><seg>y</seg></tuv>⟧
    <tuv xml:lang="fr"><seg>z</seg></tuv></tu>
</body></tmx>""",
    "a.xlf": """<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:1.2">
<x:file source-language="en" target-language="de">⟦
<x:trans-unit id="1"><x:source>bad</x:source><x:target>a</x:target></x:trans-unit>⟧
<x:trans-unit id="2"><x:source>-</x:source>
<x:seg-source><x:mrk mtype="seg" mid="1">good</x:mrk> <x:mrk mtype="seg" mid="2">bad</x:mrk></x:seg-source>
<x:target><x:mrk mtype="seg" mid="1">gut</x:mrk> ⟦<x:mrk mtype="seg" mid="2"><x:mrk>b</x:mrk><x:x/></x:mrk>⟧</x:target>
</x:trans-unit></x:file></x:xliff>\n""",
    "b.xlf": """<xliff srcLang="en" trgLang="de"><file><unit id="1">⟦
<segment><source>bad</source><target>a</target></segment>⟧<segment><source>good</source><target>gut</target></segment>
</unit>⟦
<unit id="2"><segment><source>bad</source><target>a</target></segment>
<segment><source>bad</source><target>b</target></segment></unit>⟧</file></xliff>\n""",
    "de.po": """# A title\nmsgid ""\nmsgstr ""\n"Language: de\\n"\n
⟦#. note\n#: a.c:1\nmsgid "bad"\nmsgstr ""\n"a"\n\n⟧#, fuzzy\nmsgid "vague"\nmsgstr "vage"\n
⟦msgctxt "c"\nmsgid "bad one"\nmsgid_plural "%d"\nmsgstr[0] "a"\nmsgstr[1] "b"\n\n⟧msgid "good"\nmsgstr "schön"\n
⟦msgid "bad too"\nmsgstr "b"\n\n⟧#~ msgid "old"\n#~ msgstr "alt"\n""",
    "a.csv": 'sep=;\nMy memory\nen;de;note\n"go\nod";schön;1\n;;\n⟦"bad\n""one""";a;2\n⟧good;gut;3\n⟦bad;b;4⟧',
    "a.tsv": '⟦bad\ta\n⟧good\t"schön\nso"\n\n⟦"bad\nagain"\tb\n⟧good\tgut\n',
    "a.jsonl": '{"en": "good", "de": "schön"}\n\n⟦{"en": "bad", "de": "a"}\n⟧{"de":"gut","en":"good"}\n',
}


def places(corpus, is_bad):
    opened = corpus.open("spaces", records=True)
    texts = list(opened.texts())
    return {
        record.place for text, record in zip(texts, islice(opened.records, len(texts)), strict=True) if is_bad(text[0])
    }


def cut(corpus, *outputs):
    cutting.Cutter(corpus, outputs).write(places(corpus, lambda text: "bad" in text))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")]
)
def test_all_else_stays_byte_for_byte(write, tmp_path, monkeypatch, name, encoding, end):
    monkeypatch.setattr(cutting, "BLOCK_SIZE", 5)
    parts = FILES[name].replace("\n", end).replace("⟧", "⟦").split("⟦")
    path = write(name, "".join(parts).encode(encoding))
    cut(
        Parallel(path, langs=("en", "de"), encoding=encoding if encoding == "cp1252" else None),
        tmp_path / f"out.{name}",
    )
    assert (tmp_path / f"out.{name}").read_bytes() == "".join(parts[::2]).encode(encoding)


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(["", "bad", "good", "a\x0c\u2028b"]), min_size=1), st.sampled_from(["\n", "\r\n", "\r"])
)
def test_two_files_stay_in_step(write, tmp_path, lines, end):
    first = write("a.en.gz", gzip.compress("".join(line + end for line in lines).encode()))
    second = write("a.de", "".join(f"{number}\n" for number in range(len(lines))))
    outputs = tmp_path / "b.en", tmp_path / "b.de.gz"
    cutting.Cutter(corpus := Parallel(first, second), outputs, force=True).write(places(corpus, "bad".__eq__))
    assert outputs[0].read_bytes().decode() == "".join(line + end for line in lines if line != "bad")
    assert gzip.decompress(outputs[1].read_bytes()).split() == [
        b"%d" % n for n, line in enumerate(lines) if line != "bad"
    ]


def test_a_workbook_keeps_its_formats_and_other_sheets(write, tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["en", "de", "size"],
        ["bad", "a", 1],
        ["good", "gut", "=LEN(A3)"],
        ["bad", "b", 1],
        ["fine", "fein", 2],
    ]:
        book.active.append(row)
    book.active["A5"].font, book.active["B5"].hyperlink = openpyxl.styles.Font(bold=True), "#A1"
    book.active.row_dimensions[5].hidden = True
    book.create_sheet("notes")["A2"] = "stays"
    book.save(saved := io.BytesIO())
    cut(Parallel(write("a.xlsx", saved.getvalue())), tmp_path / "b.xlsx")
    book = openpyxl.load_workbook(tmp_path / "b.xlsx")
    assert list(book.active.values) == [("en", "de", "size"), ("good", "gut", "=LEN(A2)"), ("fine", "fein", 2)]
    assert [row for row, shape in book.active.row_dimensions.items() if shape.hidden] == [3]
    assert book.active["A3"].font.bold and book.active["B3"].hyperlink and book["notes"]["A2"].value == "stays"


@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_columnar_files_keep_their_types(tmp_path, kind):
    table, module = (
        pyarrow.table({"en": ["good", "bad", "fine"], "de": ["a", "b", "c"], "v": [[1.0]] * 3}),
        getattr(pyarrow, kind),
    )
    (module.write_table if kind == "parquet" else module.write_feather)(table, tmp_path / f"a.{kind}")
    cut(Parallel(tmp_path / f"a.{kind}"), tmp_path / f"b.{kind}")
    assert module.read_table(tmp_path / f"b.{kind}").to_pylist() == table.take([0, 2]).to_pylist()


@pytest.mark.parametrize(
    ("name", "content", "outputs", "cause"),
    [
        ("a.tmx", "<tmx/>", ["a.tmx"], "also an input"),
        ("a.tmx", "<tmx/>", ["b.xlsx"], "gets the format of"),
        ("a.tmx", "<tmx/>", ["b.tmx", "c.tmx"], "needs one output"),
        ("a.json", '[{"en": "a", "de": "b"}]', ["b.json"], "JSON Lines"),
        ("a.jsonl", '{\n"en": "a", "de": "b"}', ["b.jsonl"], "JSON Lines"),
        ("a.mo", b"\xde\x12\x04\x95", ["b.mo"], "clean the PO file"),
    ],
)
def test_refusals(write, tmp_path, name, content, outputs, cause):
    with pytest.raises(InputError, match=cause):
        cutting.Cutter(Parallel(write(name, content)), [tmp_path / output for output in outputs])
