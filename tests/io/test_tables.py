import contextlib
import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.data.io.datasets import read_analogies, read_dictionary, read_labelled, read_scored_pairs
from multivec.data.io.formats.jsonl import read_records
from multivec.data.io.formats.links import read_gold_links, read_links
from multivec.data.io.results import write_results
from multivec.data.io.sources import Parallel, Text

seeded = settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=list(HealthCheck))
TEXTS = ["Yes, please.", 'Say "hi" now.', "The bridge is old."]
PAIRS = [("Yes, please.", "Ja, bitte."), ("The dog", "Der Hund")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"Yes, please."\n2,"Say ""hi"" now."\n3,The bridge is old.\n'),
        ("a.CSV", 'Report\n\nYear;TEXT;\n1;Yes, please.;\n;;\n2;"Say ""hi"" now.";\n3;The bridge is old.;\n\n'),
        ("a.csv", 'text\nYes, please.\nSay "hi" now.\nThe bridge is old.\n'),
        ("a.csv", '"Yes, please."\n"Say ""hi"" now."\nThe bridge is old.\n'),
        ("a.csv", ',text\n0,"Yes, please."\n,text\n1,"Say ""hi"" now."\n2,"The bridge\nis old."\n'),
        ("a.tsv", 'review\tYes, please.\nnews\tSay "hi" now.\nnews\tThe bridge is old.\n'),
        ("a.tsv", 'Yes, please.\nSay "hi" now.\nThe bridge is old.\n'),
        ("a.jsonl", "\n\n".join(json.dumps({"n": 1, "doc": {"body": text}}) for text in TEXTS)),
        ("a.json", json.dumps([{"text": text, "title": "A title"} for text in TEXTS], indent=2)),
    ],
)
def test_obvious_text_column(write, name, content):
    assert list(Text(write(name, content)).texts()) == TEXTS


def test_a_guessed_header_is_reported(write):
    with pytest.warns(UserWarning, match="line 1 is taken for a header"):
        assert list(Text(write("a.csv", "who,said\nal,Good day to you\nbo,See you soon\n")).texts()) == [
            "Good day to you",
            "See you soon",
        ]


def test_plain_text_is_never_a_table(write):
    assert list(Text(write("a.txt", "id\ttext\n1\tdog\n")).texts()) == ["id\ttext", "1\tdog"]


def test_column_by_heading_number_or_language(write):
    path = write("a.csv", "Doc ID,en,de\n007,a dog,ein Hund\n1e3,,leer\n")
    text = Text(path, column="EN", id_column="doc_id")
    for _ in range(2):
        assert (list(text.texts()), text.ids) == (["a dog", ""], ["007", "1e3"])
    assert list(Text(path, column=3).texts()) == list(Text(path, lang="de").texts()) == ["ein Hund", "leer"]
    for column in (None, "body", 0):
        with pytest.raises(InputError, match="'Doc ID', 'en', 'de'"):
            list(Text(path, column=column))


def test_json_ids_keep_their_spelling_and_missing_text_its_place(write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_SIZE", 16)
    text = Text(
        write("a.json", '[{"id": 1.10,\n"text": "a \\ud83d"},\n{"id": 2, "text": null},\n{"id": 3}\n]'), id_column="id"
    )
    assert (list(text.texts()), text.ids) == (["a ?", "", ""], ["1.10", "2", "3"])


def test_cell_longer_than_the_csv_modules_limit(write):
    assert list(Text(write("a.csv", f'id,text\n1,"{"a, " * 100_000}"\n')).texts()) == ["a, " * 100_000]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '"Yes, please.","Ja, bitte."\nThe dog,Der Hund'),
        ("a.csv", "sep=;\nYes, please.;Ja, bitte.\nThe dog;Der Hund\n"),
        ("a.csv", 'id,German,note,English (US)\n1,"Ja, bitte.",x,"Yes, please."\n2,Der Hund,y,The dog\n'),
        ("a.csv", "Target;Source\nJa, bitte.;Yes, please.\n;\nDer Hund;The dog\n"),
        ("a.txt", "Yes, please.\tJa, bitte.\tCC-BY 2.0 (a)\nThe dog\tDer Hund\tCC-BY 2.0 (b)\n\n\n"),
        ("a.txt", "0.9\tYes, please.\tJa, bitte.\n0.8\tThe dog\tDer Hund\n"),
        ("a.tsv", 'text_en\ttext_de\nYes, please.\tJa, bitte.\n"The\ndog"\t"Der\nHund"\n'),
        ("a.tsv", '"Yes, please."\t"Ja, bitte."\n"The dog"\t"Der Hund"\n'),
        ("a", "Yes, please.|||Ja, bitte.\nThe dog ||| Der Hund\n"),
        ("a", "".join(json.dumps({"translation": {"de": de, "en": en}}) + "\n" for en, de in PAIRS)),
        ("a.jsonl", "\n".join(map(json.dumps, PAIRS))),
        ("a.jsonl", "\n".join(json.dumps([side.split() for side in pair]) for pair in PAIRS)),
    ],
)
def test_pairs_in_one_file(write, name, content):
    assert list(Parallel(write(name, content), langs=("en", "de")).texts()) == PAIRS


def test_empty_line_between_pairs_keeps_its_place(write):
    assert list(Parallel(write("a.tsv", "a\tb\n\n\tc\n")).texts()) == [("a", "b"), ("", ""), ("", "c")]


def test_later_files_follow_the_first_ones_languages(write):
    corpus = Parallel([write("a.csv", "id,EN-us,de\n1,a,b\n"), write("b.csv", "de,en,id\nd,c,2\n")], id_column="id")
    assert (corpus.langs, list(corpus.texts()), corpus.ids) == (("en", "de"), [("a", "b"), ("c", "d")], ["1", "2"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "a\tb\nc\nd\te\n", "line 2: expected 2 columns"),
        ("a.tsv", "a\tb\nc\td\te\nf\tg\n", "line 2: expected 2 columns"),
        ("a.txt", "a ||| b\nc\nd ||| e\n", "line 2: expected 2 columns"),
        ("a.csv", 'en,de\n"a\nb",c\nYes, please,Ja\n', "line 4: .*double quotes"),
        ("a.csv", 'en,de\n"a,b\nc,d\n', "line 2: a quoted cell"),
        ("a.csv", "en,fr\na,b\n", "'en', 'fr'"),
        ("a.txt", "Yes, please.\nNo, thanks.\n", "no tab"),
        ("a.tsv", "a\tb\tc\nd\te\tf\n", "which two columns"),
        ("a.jsonl", '{"en": "a", "de": "b"}\n{"en": "c"\n', "line 2: not valid JSON"),
        pytest.param("a.jsonl", '{"a":' * 200_000, "nested too deeply", id="deep"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_pairs(write, name, content, message):
    with pytest.raises(InputError, match=message):
        list(Parallel(write(name, content), langs=("en", "de")))


@seeded
@given(
    st.lists(st.tuples(*[st.from_regex(r'[ab"][ab ,;"\n]{0,6}b', fullmatch=True)] * 2), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_writes_is_read_back(write, pairs, separator, quoting):
    csv.writer(buffer := io.StringIO(), delimiter=separator, quoting=quoting).writerows([("en", "de"), *pairs])
    expected = [tuple(text.replace("\n", " ") for text in pair) for pair in pairs]
    assert list(Parallel(write("a.csv", buffer.getvalue())).texts()) == expected


@seeded
@given(st.lists(st.tuples(*[st.from_regex(r'"?[ab ,]{1,4}"?a', fullmatch=True)] * 2), min_size=1, max_size=6))
def test_quotes_in_raw_tsv_are_text(write, pairs):
    assert list(Parallel(write("a.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs))).texts()) == pairs


PIECES = [
    "en",
    "de",
    "text",
    "score",
    "label",
    "id",
    "a",
    "1",
    "2,5",
    "|||",
    "<tmx>",
    "__label__",
    "0-1",
    *'\t\t\n\n\n\r ,;"#:{}[]',
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["csv", "tsv", "txt", "jsonl"]))
def test_any_file_gives_a_result_or_an_input_error(write, content, extension):
    path = write(f"a.{extension}", content)
    datasets = (read_dictionary, read_scored_pairs, read_labelled, read_analogies, read_links, read_gold_links)
    for reader in (Text, Parallel, *datasets):
        with contextlib.suppress(InputError):
            assert None not in list(reader(path))


@pytest.mark.parametrize("columns", [20_000, 5_000_000])
def test_column_limit(write, columns):
    with pytest.raises(InputError, match="10,000 columns"):
        list(Parallel(write("a.tsv", "a\t" * columns)))


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("paragraphs", [3, 30, 300])
def test_documents_of_many_lines(write, separator, paragraphs):
    document = 'A line, with "quotes"; long.\n\nAnother one\n' * paragraphs + "The end."
    rows = [("id", "text"), *((number, document) for number in range(9))]
    csv.writer(buffer := io.StringIO(), delimiter=separator).writerows(rows)
    assert list(Text(write("a.csv", buffer.getvalue())).texts()) == [document.replace("\n", " ")] * 9


def test_quote_that_never_closes(write):
    with pytest.raises(InputError, match="line 2: a quoted cell"):
        list(Text(write("a.csv", 'id,text\n1,"' + "more words\n" * 500)))


@pytest.mark.parametrize("heading", ["Remark", "en", "Q1", "0", "Your opinion"])
@pytest.mark.parametrize("options", [{}, {"lang": "en"}, {"column": 1}])
def test_a_label_above_a_lone_column_of_sentences_is_its_header(write, heading, options):
    lines = ["Well, the dog sleeps.", "", "we all like the red car", "Thanks!"]
    path = write("a.csv", "".join(f'"{line}"\n' for line in [heading, *lines]))
    with pytest.warns(UserWarning, match="line 1 is taken for a header"):
        assert list(Text(path, **options).texts()) == lines


def test_a_label_in_a_lone_column_of_labels_is_text(write):
    with pytest.warns(UserWarning, match="line 1 is read as text"):
        assert list(Text(write("a.csv", "dog\ncat\nred car\n")).texts()) == ["dog", "cat", "red car"]


@seeded
@given(st.lists(st.tuples(*[st.text("'=+-@ a,\"", max_size=4).map("{}b".format)] * 2), min_size=1, max_size=5))
def test_our_csv_gives_its_texts_back(tmp_path, rows):
    rows = [(first.lstrip(), second.lstrip()) for first, second in [("=1+1", "'-x' is unknown"), *rows]]
    write_results(path := tmp_path / "a.csv", ["en", "de"], rows)
    assert list(Parallel(path).texts()) == rows
    write_results(path, ["text"], [row[:1] for row in rows])
    assert list(Text(path).texts()) == [row[0] for row in rows]


def test_an_apostrophe_in_plain_csv_is_text(write):
    assert list(Text(write("a.csv", "id,text\n1,'--force' needs a file\n")).texts()) == ["'--force' needs a file"]


def test_a_json_string_with_a_line_break_may_span_two_blocks():
    blocks = ["\n", '{"text": "one"}\n', '{"text": "two\n', 'lines"}\n']
    assert list(read_records(iter(blocks), "a.jsonl")) == [(2, {"text": "one"}), (3, {"text": "two\nlines"})]
