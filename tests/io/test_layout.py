"""Columns are chosen by one set of rules, whatever holds the table."""

import json

import pandas as pd
import pytest

import multivec
from multivec import InputError, Parallel, Text
from multivec.data.io.datasets import read_dictionary, read_labelled, read_scored_pairs
from multivec.data.io.formats.links import read_gold_links


@pytest.fixture(params=["csv", "jsonl", "frame"])
def table(request, write):
    def make(**columns):
        frame = pytest.importorskip("pandas").DataFrame(columns)
        if request.param == "frame":
            return frame
        content = frame.to_csv(index=False) if request.param == "csv" else frame.to_json(orient="records", lines=True)
        return write(f"a.{request.param}", content)

    return make


def test_text(table):
    source = table(id=[1, 2], German=["ein Hund", None], en=["a dog", "a cat"])
    assert list(Text(source, lang="de").texts()) == list(Text(source, column=2).texts()) == ["ein Hund", ""]


def test_pairs(table):
    corpus = Parallel(table(id=["7"], de=["Hund"], cat=["animals"], English=["dog"]), id_column="id")
    assert (corpus.langs, list(corpus.texts()), corpus.ids) == (("de", "en"), [("Hund", "dog")], ["7"])
    assert list(Parallel(table(translation=["Hund"], word=["dog"])).texts()) == [("dog", "Hund")]
    assert list(Parallel(table(de=["Hund"], text=["dog"]), langs="en,de").texts()) == [("dog", "Hund")]


def test_datasets(table):
    assert read_dictionary(table(de=["Hund"], en=["dog"]), ("en", "de")) == [("dog", "Hund")]
    assert read_scored_pairs(table(score=[7.5], word2=["moon"], word1=["sun"])) == [("sun", "moon", 7.5)]
    assert read_labelled(table(text=["ok"], label=["positive"])) == [("positive", "ok")]


def test_a_frames_own_labels_and_token_lists_are_kept():
    frame = pytest.importorskip("pandas").DataFrame([[["New York"], "b"]])
    assert (list(Text(frame, column=0)), list(Text(frame, column=1))) == ([["New York"]], [["b"]])


@pytest.mark.parametrize("early", [1, 199, 200, 500])
def test_a_json_key_that_changes(write, early):
    path = write("a.jsonl", '{"id": 1, "text": "a b"}\n' * early + '{"id": 2, "body": "c d"}\n' * 300)
    with pytest.raises(InputError, match=f"line {early + 1}: the key 'text' is missing, and 'body' is new"):
        list(Text(path))
    with pytest.warns(UserWarning, match=f"line {early + 1}"):
        assert list(Text(path, column="text").texts()) == ["a b"] * early + [""] * 300


def test_a_json_key_that_changes_in_pairs(write):
    records = [{"en": "a", "de": "b"}] * 300 + [{"en": "a", "de": None, "note": "open"}, {"en": "a", "German": "b"}]
    with pytest.raises(InputError, match="line 302: the key 'de'"):
        list(Parallel(write("a.jsonl", "\n".join(map(json.dumps, records)))))


@pytest.mark.parametrize(
    "header", ["en,fil", "eng_Latn,arb_Arab", "English,Irish", "en-US,ca-ES-valencia", "en,yue-Hant"]
)
def test_any_language_can_head_a_column(write, header):
    assert len(list(Parallel(write("a.csv", f"{header}\nthe car is red,pula ang kotse\nthe dog,ang aso\n")))) == 2


@pytest.mark.parametrize(
    ("lang", "text"), [("zh-Hant", "車"), ("zh-Hans", "车"), ("sr-Latn", "auto"), ("sr-Cyrl", "ауто")]
)
def test_the_script_that_is_asked_for_is_read(write, lang, text):
    row = {"en": "car", "zh-CN": "车", "zh-TW": "車", "sr": "ауто", "sr-Latn": "auto"}
    unit = "".join(f'<tuv xml:lang="{tag}"><seg>{cell}</seg></tuv>' for tag, cell in row.items())
    for content in (f"<tmx><tu>{unit}</tu></tmx>", f"{','.join(row)}\n{','.join(row.values())}\n"):
        assert list(Parallel(write("a", content), langs=("en", lang)).texts()) == [("car", text)]


@pytest.mark.parametrize("orient", ["list", "dict", "series", "records"])
def test_a_frame_as_plain_objects(orient):
    table = (
        pytest.importorskip("pandas")
        .DataFrame({"de": ["ein Hund", "eine Katze"], "en": ["a dog", "a cat"]})
        .to_dict(orient)
    )
    assert list(Parallel(table, langs="en,de").texts()) == [("a dog", "ein Hund"), ("a cat", "eine Katze")]
    assert list(Text(table, lang="en").texts()) == ["a dog", "a cat"]


@pytest.mark.parametrize("orient", ["split", "columns", "index", "table"])
def test_a_table_within_one_json_object_is_refused(write, orient):
    content = (
        pytest.importorskip("pandas")
        .DataFrame({"de": ["ein Hund", "eine Katze"], "en": ["a dog", "a cat"]})
        .to_json(orient=orient)
    )
    with pytest.raises(InputError, match='orient="records"'):
        list(Parallel(write("a.json", content)))


def test_one_portuguese_is_not_read_for_the_other(write):
    brazil, portugal = (Parallel(write(f"{tag}.csv", f"en,{tag}\nscreen,x\n")) for tag in ("pt-BR", "pt-PT"))
    assert multivec.train(brazil, portugal, dim=8, epochs=1).languages == ("en", "pt-BR", "pt-PT")
    with pytest.raises(InputError, match="lacks one column each for en and pt-PT"):
        list(Parallel(write("a.csv", "en,pt-BR\nscreen,tela\n"), langs="en,pt-PT"))


def test_a_gap_in_the_first_record_does_not_turn_the_sides_round(write):
    records = [{"de": "Hund"}, {"en": "cat", "de": "Katze"}]
    for source in (records, write("a.jsonl", "\n".join(map(json.dumps, records)))):
        assert (Parallel(source).langs, list(Parallel(source).texts())[1]) == (("en", "de"), ("cat", "Katze"))


def test_a_language_in_the_header_outweighs_a_role(write):
    path = write("a.tsv", "translation\ten\nDas Haus ist rot.\tThe house is red.\n")
    assert list(Parallel(path, langs=("de", "en")).texts()) == [("Das Haus ist rot.", "The house is red.")]


def test_human_and_gold_head_a_score_only_by_themselves(write):
    pairs = write("a.tsv", "source\thuman_translation\tnote\nThe house is red.\tDas Haus ist rot.\tok\n")
    assert list(Parallel(pairs).texts()) == [("The house is red.", "Das Haus ist rot.")]
    labelled = write("b.tsv", "text\tgold_label\tgenre\nThe house is red.\tneutral\tfiction\n")
    assert read_labelled(labelled) == [("neutral", "The house is red.")]


def test_a_frame_with_a_repeated_heading_is_refused():
    with pytest.raises(InputError, match="several columns 'text'"):
        list(Text(pd.DataFrame([["a b", "c d"]], columns=["text", "text"])))


def test_gold_links_on_separate_lines_may_count_from_0(write):
    [(sure, _)] = read_gold_links(write("gold", "1 0 0 S\n1 1 1 S\n1 2 3 S\n"), first=0)
    assert sure == {(0, 0), (1, 1), (2, 3)}
