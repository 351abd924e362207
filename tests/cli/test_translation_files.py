"""Translation files as people have them: with gaps, more languages, no telling names or the sides swapped."""

import csv
import io
import json
import sys
import time
from pathlib import Path

import pytest

import multivec
from multivec import InputError, Parallel, Text
from multivec.base.system import progress
from multivec.base.text.block import TextBlock
from multivec.base.text.scan import scan
from multivec.base.text.tokenizers import tokenize

pytestmark = [pytest.mark.usefixtures("model"), pytest.mark.filterwarnings("always")]

EN = ["The dog sleeps.", "The cat drinks water."]
DE = ["Der Hund schläft.", "Die Katze trinkt Wasser."]


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


@pytest.fixture
def scores(run, model):
    write("a.txt", EN)
    write("b.txt", DE)
    return run("score m a.txt b.txt").rows


def test_texts_stand_beside_their_results(run, scores):
    units = [{"en": "Alone"}, *({"en": en, "fr": "Oui", "de": de} for en, de in zip(EN, DE, strict=True))]
    tuv = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    write("t.tmx", ["<tmx><body>", *(f"<tu>{''.join(map(tuv, u, u.values()))}</tu>" for u in units), "</body></tmx>"])
    assert run("score m t.tmx").rows == scores
    assert run("score m t.tmx --texts").rows == [[*row, en, de] for row, en, de in zip(scores, EN, DE, strict=True)]
    assert json.loads(run("align m t.tmx --texts --json").out)[1]["second_text"] == DE[1]
    run("align m t.tmx -o out.csv")
    header, *rows = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert header == ["links", "first_text", "second_text", "id"] and rows == run("align m t.tmx --texts --ids").rows


def test_scores_come_with_their_units_ids(run, scores):
    write("t.csv", ["en;ID;de", *(f"{en};u{n};{de}" for n, (en, de) in enumerate(zip(EN, DE, strict=True)))])
    assert run("score m t.csv --ids").rows == [[*row, f"u{n}"] for n, row in enumerate(scores)]
    write("t.tsv", ["en\tde", "", f"{EN[0]}\t{DE[0]}"])
    assert run("score m t.tsv --ids").rows == [[*scores[0], "3"]]
    assert json.loads(run("score m t.csv --ids --json").out)[0]["id"] == "u0"
    assert json.loads(run("score m t.tsv --ids --json").out)[0].keys() == {"score", "line"}


def test_align_by_spans(run, scores):
    write("t.tsv", ["The dog.\tDer Hund."])
    assert [link.partition("/")[0] for link in run("align m t.tsv --spans").out.split()] == [
        "0:3-0:3",
        "4:7-4:8",
        "7:8-8:9",
    ]
    assert json.loads(run("align m t.tsv --spans --json").out)[0][1]["second_end"] == 8


def test_the_model_picks_its_columns(run, scores):
    write("t.csv", ["de,fr,en", *(f"{de},Oui.,{en}" for en, de in zip(EN, DE, strict=True))])
    assert run("score m t.csv").rows == scores
    assert "with --langs, or with --lang and --to" in run("train --pairs t.csv -o x").err


def test_swapped_sides_are_turned_unless_a_direction_is_named(run, scores, monkeypatch):
    assert run("score m a.txt b.txt").err == ""
    assert run("score m b.txt a.txt").rows == scores
    assert run("align m b.txt a.txt").out == run("align m b.txt a.txt --lang de").out
    assert run("mine m b.txt a.txt --threshold 0").out == run("mine m b.txt a.txt --threshold 0 --lang de").out != ""
    named = run("score m b.txt a.txt --lang en")
    assert named.rows != scores and named.err.count("warning") == named.err.count("sides seem swapped") == 1
    assert "read as en but looks like de; check the language" in run("embed m b.txt --lang en").err
    piped = "".join(f"{de}\t{en}\n" for en, de in zip(EN, DE, strict=True)).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(piped))))
    assert run("score m - --texts").rows == [[*row, de, en] for row, en, de in zip(scores, EN, DE, strict=True)]


def test_training_warns_of_reversed_langs(run):
    result = run("train --parallel sample.en sample.de --langs de,en -o x --epochs 1 --dim 8")
    assert result.err.count("sample.en is marked as en but is read as de") == 1


def test_classification_takes_languages_from_names(run):
    for name, texts in (("en.tsv", EN), ("de.test.tsv", DE), ("other.tsv", DE)):
        write(name, [f"{label}\t{text}" for label, text in zip("ab", texts, strict=True)] * 3)
    line = "evaluate classification m en.tsv de.test.tsv --quiet"
    assert run(line).rows == run(line + " --lang en").rows == run(line + " --lang en --to de").rows
    assert "read as en but looks like de" in run("evaluate classification m en.tsv other.tsv").err


@pytest.mark.parametrize("rows", [["id,de", "a_b,Ein Hund", "c_d,Ein Haus"], ["1,Ein Hund", "2,Ein Haus", "3,Ein Ei"]])
def test_ids_are_no_side(run, rows):
    write("t.csv", rows)
    assert "only one column of text" in run("train --pairs t.csv -o x").err


def test_indonesian_is_a_side():
    write("t.csv", ["en,id", "A dog,Seekor anjing"])
    assert list(Parallel("t.csv").texts()) == [("A dog", "Seekor anjing")]


def test_slips_name_their_remedy(run, model):
    write("t.tmx", [])
    assert "t.tmx is empty" in run("score m t.tmx").err
    assert ".xlsx or .csv" in run("lexicon m -o g.xls").err and not Path("g.xls").exists()
    assert "diagonal, learned or a file" in run("train --parallel sample.en sample.de --links learnd -o x").err
    for sides in (("sample.en", "sample.de"), ("a dog", "ein Hund"), (EN, DE)):
        with pytest.raises(InputError, match=r"Parallel\(first, second\).*\[\(a, b\)\]"):
            model.align(*sides)


def test_a_lexicon_lists_only_words(model):
    words = [word for word in model.words("en") if word.isalpha()]
    assert "." in model.words("en")[:5] and [row[0] for row in model.lexicon(limit=5)] == words[:5]


def test_a_reader_that_leaves_is_not_reported(capsys, monkeypatch):
    def rows():
        with progress.task("Translating"):
            yield

    monkeypatch.setattr(progress, "DELAY", 0.001)
    next(started := rows())
    while "Translating" not in capsys.readouterr().err:
        time.sleep(0.01)
    started.close()
    assert capsys.readouterr().err == ""


def test_the_turkish_dotted_capital_is_a_plain_i():
    text = "İzin I\u0307zin izin IZIN\n"
    assert tokenize(text) == ["izin"] * 4 and scan(TextBlock(text * 50), "words").words == ["izin"]


@pytest.mark.parametrize("options", [{}, {"lang": "en"}, {"to": "de"}, {"lang": "en", "to": "de"}, {"lang": "de"}])
def test_python_reads_a_table_as_the_command_does(run, model, options):
    write("t.tsv", ["de\ten", *(f"{de}\t{en}" for en, de in zip(EN, DE, strict=True))])
    flags = "".join(f" --{name} {value}" for name, value in options.items())
    sides = (EN, DE) if "en" in options.values() or "to" in options else (DE, EN)
    assert [row[1] for row in run(f"score m t.tsv --texts{flags}").rows] == sides[0]
    links = list(model.align(Parallel("t.tsv"), **options))
    assert links == list(model.align(Parallel(*sides), *(("en", "de") if sides[0] is EN else ("de", "en"))))
    assert json.loads(run(f"align m t.tsv --json{flags}").out) == [[*map(list, line)] for line in links]


def test_lang_picks_the_column_to_embed(model):
    write("t.csv", ["en,de", *map(",".join, zip(EN, DE, strict=True))])
    assert (
        model.embed("t.csv", "de").tolist()
        == model.embed(Text("t.csv"), "de").tolist()
        == model.embed(DE, "de").tolist()
    )


def test_header_flags(run):
    write("t.tsv", ["it\tes", "dog\tHund", "cat\tKatze"])
    assert "--no-header" in run("score m t.tsv --lang en").err
    for command in ("score m t.tsv", "align m t.tsv", "similarity m --pairs t.tsv --lang en --to de"):
        assert len(run(f"{command} --no-header").rows) == 3
    assert "of 3" in run("evaluate lexicon m t.tsv --no-header").out
    write("w.csv", ["animal", "dog", "cat"])
    assert [len(run(f"embed m w.csv --lang en {flag}").rows) for flag in ("--header", "--no-header")] == [2, 3]
    assert run("train w.csv --header --epochs 1 --min-count 1 -o x").status == 0
    assert sorted(multivec.load("x").words()) == ["cat", "dog"]
