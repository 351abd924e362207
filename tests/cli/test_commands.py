import csv
import gzip
import io
import json
from pathlib import Path

import numpy as np
import pytest

import multivec
from multivec.cli.output import Results, print_json

pytestmark = pytest.mark.usefixtures("model")


def test_info(run, model):
    assert json.loads(run("info m --json").out) == model.info()
    assert ["dim", "48"] in [line.split() for line in run("info m").out.splitlines()]


def test_nearest(run, model):
    [(word, score)] = model.nearest("queen", "en", "de", k=1)
    assert run("nearest m Queen --lang en --to de -k 1").rows == [["königin", f"{score:.4f}"]]
    assert json.loads(run("nearest m queen --lang en --to de --k 1 --json").out) == [{"word": word, "score": score}]
    Path("allowed").write_bytes(b"\xef\xbb\xbfKatze \r\n\r\nHund\r\n")
    rows = run("nearest m dog cat --lang en --to de --among allowed").rows
    assert [row[:2] for row in rows] == [["dog", "hund"], ["dog", "katze"], ["cat", "katze"], ["cat", "hund"]]


def test_nearest_documents(run, model):
    assert int(run("nearest m --document 3").rows[0][0]) == model.nearest_documents(document=3)[0][0]
    assert "0" in [row for row, _ in run("nearest m --lang en --text", "The dog sleeps in the garden.").rows]


def test_analogy(run, model):
    expected = [word for word, _ in model.analogy("man", "king", "woman", "en", k=3)]
    assert [word for word, _ in run("analogy m man king woman --lang en -k 3").rows] == expected


def test_similarity_of_a_pair_and_of_a_file(run, model):
    pairs = [("a red car", "ein rotes Auto"), ("dog", "Hund"), ("a red car", "die Katze schläft")]
    expected = [model.distance(*pair, "en", "de") for pair in pairs]
    Path("pairs.tsv").write_text("".join(f"{first}\t{second}\n" for first, second in pairs), encoding="utf-8")
    command = "similarity m --lang en --to de --distance"
    assert json.loads(run(f"{command} --json", *pairs[0]).out) == expected[0]
    assert json.loads(run(f"{command} --json --pairs pairs.tsv").out) == pytest.approx(expected, abs=1e-6)
    assert run(command, *pairs[1]).rows == [[f"{expected[1]:.4f}"]]


@pytest.mark.filterwarnings("default")
def test_embed_keeps_empty_lines_and_warns_in_plain_words(run, model):
    Path("texts.txt").write_text("the dog\n\na cat\n")
    result = run("embed m texts.txt -o out.npy --lang en --quiet")
    assert result.err.startswith("warning: 1 of 3") and result.err.count("\n") == 1
    np.testing.assert_array_equal(np.load("out.npy")[[0, 2]], model.embed(["the dog", "a cat"], "en"))
    assert np.load("out.npy").shape == (3, 48)


def test_embed_in_other_forms(run, model):
    expected = model.embed("sample.de")
    assert run("embed m sample.de -o out.npy.gz").status == 0
    with gzip.open("out.npy.gz") as stream:
        np.testing.assert_array_equal(np.load(stream), expected)
    np.testing.assert_allclose(np.array(run("embed m sample.de").rows, float), expected, atol=1e-6)
    np.testing.assert_array_equal(json.loads(run("embed m sample.de --json").out), expected)


def test_export(run, model):
    assert run("export m de.bin --lang de --weights sum --limit 20").status == 0
    np.testing.assert_array_equal(multivec.load("de.bin").matrix(), model.matrix("de", "sum")[:20])
    assert run("export m documents.npy --documents").status == 0
    np.testing.assert_array_equal(np.load("documents.npy"), model.documents)


def test_a_vector_file_in_another_encoding(run):
    Path("old.vec").write_bytes("2 2\nBär 1 0\nKäse 1 1\n".encode("cp1252"))
    assert run("nearest old.vec Bär --encoding cp1252").rows == [["Käse", "0.7071"]]


def test_explore(run):
    assert run("explore m -o page.html --words 50").status == 0
    assert Path("page.html").read_text(encoding="utf-8").lower().startswith("<!doctype html")


def test_lexicon(run):
    Path("words.txt").write_text("Hund\nKönigin\n", encoding="utf-8")
    assert [row[1] for row in run("lexicon m --lang de --words words.txt").rows] == ["dog", "queen"]
    assert run("lexicon m --lang en --to de --limit 5 -k 2 -o out.csv")[:2] == (0, "")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as table:
        header, *rows = csv.reader(table)
    assert header == ["word", "translation", "score"] and len(rows) == 10


def test_align_and_score_follow_the_files_languages(run):
    Path("a.de").write_text("Heute schläft der Hund\n\nDer Hund trinkt Wasser.\n", encoding="utf-8")
    Path("a.en").write_text("The dog sleeps today\n\nMy sister is reading a new book in the kitchen.\n")
    links = json.loads(run("align m a.de a.en --json").out)
    assert [3, 1] in links[0] and links[1] == []
    assert run("align m a.de a.en").out.splitlines() == [" ".join(f"{i}-{j}" for i, j in line) for line in links]
    good, _, bad = (float(score) for [score] in run("score m a.de a.en").rows)
    assert 0 <= bad < good <= 1


def test_mine(run):
    english, german = (Path(f"sample.{lang}").read_text(encoding="utf-8").splitlines()[:30] for lang in ("en", "de"))
    Path("a.en").write_text("\n".join(english), encoding="utf-8")
    Path("b.de").write_text("\n".join(german[::-1]), encoding="utf-8")
    assert ["1", "30", english[0], german[0]] in [row[1:] for row in run("mine m a.en b.de --threshold 1").rows]


@pytest.mark.parametrize("outputs", ["f.tmx", "f.xlsx", "f.csv", "f.tsv", "f.en f.de"])
def test_mine_writes_what_pair_writes_and_it_reads_as_a_corpus(run, outputs):
    expected = [tuple(row[3:]) for row in run("mine m sample.en sample.de").rows]
    assert run("mine m sample.en sample.de", *(f"--output={name}" for name in outputs.split())).status == 0
    assert expected and list(map(tuple, multivec.Parallel(*outputs.split()).open("spaces").texts())) == expected


@pytest.mark.parametrize("flags", ["-o f.de -o f.en", "-o f.en", "-o f.en -o f.de --json", "-o f.en -o sample.de"])
def test_mine_refuses_wrong_outputs(run, flags):
    assert run(f"mine m sample.en sample.de {flags}").status and not list(Path().glob("f.*"))


def test_map(run, model):
    for lang in model.languages:
        model.export(f"{lang}.bin", lang)
    seeds = [f"{word}\t{translation}\n" for word, translation, _ in model.lexicon(limit=150) if word.isalpha()]
    Path("seeds.tsv").write_text("".join(seeds), encoding="utf-8")
    assert run("map en.bin de.bin --dictionary seeds.tsv --langs en,de -o both").status == 0
    assert multivec.load("both").nearest("dog", "en", "de")[0][0] == "hund"


def test_evaluate_is_mounted(run):
    Path("en-de.tsv").write_text("dog\tHund\ncat\tKatze\n")
    assert json.loads(run("evaluate lexicon m en-de.tsv --json").out)["precision_at_1"] == 100


def test_output_forms(capsys):
    Results().print(["a", "b"], [("=1+1 [b]", "x\ty")])
    Results(json=True).print(["a"], [])
    print_json([np.float32(1), float("nan")])
    assert capsys.readouterr().out.split("\n", 2)[:2] == ["=1+1 [b]\tx y", "[]"]
    Results(json=True).print(["a"], [[float("nan")], [np.int64(2)]])
    assert json.loads(capsys.readouterr().out) == [None, 2]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("nearest m dgo --lang en", 1, "did you mean 'dog'"),
        ("nearest m [/b] --lang en", 1, "'[/b]'"),
        ("nearest m dog", 1, "en, de"),
        ("nearest missing dog", 1, "missing"),
        ("nearest m", 2, "give one of"),
        ("nearest m dog --lang en -k many", 2, "whole number"),
        ("nearest m dog --lang en -o m", 1, "also an input"),
        ("similarity m a red car --lang en", 2, "car"),
        ("similarity m dog", 2, "two texts"),
        ("embed m sample.en -o sample.en", 1, "also an input"),
        ("export m m --lang en --format text", 1, "also an input"),
        ("info sample.en", 1, "sample.en"),
        ("nearst", 2, "nearest"),
    ],
)
def test_errors(run, line, status, message):
    result = run(line)
    assert (result.status, result.out) == (status, "") and result.err.startswith("error: ") and message in result.err


@pytest.mark.parametrize("command", ["evaluate retrieval", "align", "score", "mine", "embed"])
def test_a_language_that_contradicts_a_name_is_reported_once(run, command):
    line = f"{command} m sample.de " + ("--lang {}" if command == "embed" else "sample.en --lang {} --to {}")
    assert run(line.format("en", "de")).err.count("sample.de is marked as de but is read as en") == 1
    assert "marked" not in run(line.format("de", "en")).err


def test_piped_words_and_the_output_flag_of_export(run, monkeypatch, model):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"dog\r\n\ncat\n")))
    assert run("nearest m - --lang en").rows == run("nearest m dog cat --lang en").rows
    assert run("export m -o en.vec --lang en").status == 0
    assert multivec.load("en.vec").words() == model.words("en")


def test_evaluation_takes_the_rows_of_a_frame(model):
    from multivec import evaluation

    frame = pytest.importorskip("pandas").DataFrame
    rows = [("dog", "cat", 3), ("dog", "bread", 1), ("milk", "water", 2)]
    assert evaluation.similarity(model, frame(rows), "en") == evaluation.similarity(model, rows, "en")
    labelled = frame({"text": ["the dog", "red bread"] * 2, "label": [0, 1] * 2})
    assert evaluation.classification(model, labelled, labelled, "en").accuracy == 100


def test_subwords_are_advised_only_to_a_model_without_them():
    for subwords in (False, True):
        model = multivec.train("sample.en", subwords=subwords, dim=4, epochs=1, threads=1, progress=False)
        with pytest.raises(KeyError, match="min_count") as caught:
            model.vector("ξψξψ", weights="output")
        assert ("subwords" in str(caught.value)) != subwords
