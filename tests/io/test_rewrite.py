"""A file comes back without some of its units, and otherwise as it was."""

import gzip
from itertools import islice

import pyarrow
import pyarrow.feather
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from multivec import InputError, Parallel, clean
from multivec.data.io.rewrite.files import Rewriter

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
    "a.csv": 'sep=;\nMy memory\nen;de;note\n"go\nod";schön;1\n;;\n⟦"bad\n""one""";a;2\n⟧good;gut;3\n⟦bad;b;4⟧',
    "a.tsv": '⟦bad\ta\n⟧good\t"schön\nso"\n\n⟦"bad\nagain"\tb\n⟧good\tgut\n',
    "a.jsonl": '{"en": "good", "de": "schön"}\n\n⟦{"en": "bad", "de": "a"}\n⟧{"de":"gut","en":"good"}\n',
    # With a further language only the translation goes, and none that has no source.
    "b.csv": 'No,en,de,fr\n1,bad,⟦schön⟧,é\n2,"bad, ""a""",⟦"b,\nc"⟧,"d,"\n⟦3,bad,b,\n⟧4,good,gut,bon\n5,,bad,bon',
    "b.tsv": 'de\ten\tfr\n⟦"a" b⟧\tbad\t"c" d\n⟦"a\tb"⟧\tbad\tc\n',
    "b.txt": "fr ||| en ||| de\nbon ||| bad ||| ⟦a⟧\n",
    "b.jsonl": '{"n": 1.10, "note": {"by": "a\\": "}, "text": {"en": "bad", "fr": "é",  "de": "⟦\\"ö⟧"}}\n',
    "b.json": '[\n{"en": ["bad"], "de": [⟦"a", "b"⟧], "fr": ["c"]},\n{"en": "bad", "de": "⟦a⟧", "fr": "c"}\n]\n',
}
LINE_ENDS = st.sampled_from(["\n", "\r", "\r\n", "\r\r\n"])


def places(corpus, is_bad):
    opened = corpus.open("spaces", records=True)
    texts = list(opened.texts())
    return {
        record.place: "bad"
        for text, record in zip(texts, islice(opened.records, len(texts)), strict=True)
        if is_bad(text)
    }


def cut(corpus, *outputs):
    Rewriter(corpus, outputs).write(places(corpus, lambda texts: "bad" in "".join(texts)))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")]
)
def test_all_else_stays_byte_for_byte(write, tmp_path, monkeypatch, name, encoding, end):
    monkeypatch.setattr("multivec.data.io.formats.xml_editing.BLOCK_SIZE", 5)
    parts = FILES[name].replace("\n", end).replace("⟧", "⟦").split("⟦")
    path = write(name, "".join(parts).encode(encoding))
    cut(
        Parallel(path, langs=("en", "de"), encoding=encoding if encoding == "cp1252" else None),
        tmp_path / f"out.{name}",
    )
    assert (tmp_path / f"out.{name}").read_bytes() == "".join(parts[::2]).encode(encoding)


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(["bad", "good"]), LINE_ENDS | st.just(" "), LINE_ENDS), min_size=1))
def test_a_csv_file_may_mix_its_line_ends(write, tmp_path, cells):
    rows = ["en,de\r", *(f'{word},"ja{inside}nein"{end}' for word, inside, end in cells)]
    cut(Parallel(write("a.csv", "".join(rows).encode())), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode() == "".join(row for row in rows if "bad" not in row)


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(["", "bad", "good", "a\x0c\u2028b"]), min_size=1), st.sampled_from(["\n", "\r\n", "\r"])
)
def test_two_files_stay_in_step(write, tmp_path, lines, end):
    first = write("a.en.gz", gzip.compress("".join(line + end for line in lines).encode()))
    second = write("a.de", "".join(f"{number}\n" for number in range(len(lines))))
    outputs = tmp_path / "b.en", tmp_path / "b.de.gz"
    Rewriter(corpus := Parallel(first, second), outputs, force=True).write(places(corpus, lambda t: t[0] == "bad"))
    assert outputs[0].read_bytes().decode() == "".join(line + end for line in lines if line != "bad")
    assert gzip.decompress(outputs[1].read_bytes()).split() == [
        b"%d" % n for n, line in enumerate(lines) if line != "bad"
    ]


@pytest.mark.parametrize(
    ("header", "langs", "left"),
    [
        ("en,de,fr", ("de", "en"), "bad,,bad"),
        ("de,en,fr", ("en", "de"), ",bad,bad"),
        ("de,en,fr", ("de", "en"), "bad,,bad"),
        ("de,source_fr,en", ("de", "fr"), ",bad,bad"),
    ],
)
def test_a_table_of_several_languages_keeps_its_source(write, tmp_path, header, langs, left):
    cut(Parallel(write("a.csv", f"{header}\nbad,bad,bad\n"), langs=langs), tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == f"{header}\n{left}\n"


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_columnar_file_of_several_languages_loses_only_the_translation(tmp_path, is_nested):
    rows = [{"en": "bad", "de": "a", "fr": "b"}, {"en": "bad", "de": "c", "fr": ""}, {"en": "d", "de": "e", "fr": "f"}]
    nest = (lambda row: {"translation": row}) if is_nested else dict
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(map(nest, rows))), tmp_path / "a.parquet")
    cut(Parallel(tmp_path / "a.parquet", langs=("en", "de")), tmp_path / "b.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "b.parquet").to_pylist() == [
        nest(rows[0] | {"de": None}),
        nest(rows[2]),
    ]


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
        Rewriter(Parallel(write(name, content)), [tmp_path / output for output in outputs])


def test_clean_removes_the_faulty_row_of_a_csv_file_with_mixed_line_ends(write, tmp_path):
    rows = ["en,de\n", "a red car,ein rotes Auto\r", "an old man,ein alter Mann\r", "a dog,\n", "a cat,eine Katze\n"]
    clean(write("a.csv", "".join(rows).encode()), progress=False).save(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode() == "".join(rows[:3] + rows[4:])
