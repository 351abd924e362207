import json
from pathlib import Path

import pytest

from multivec.cli.options import word_list


def test_terms(run):
    assert ["dog", "Hund"] in [row[:2] for row in run("terms sample.en sample.de").rows]
    assert run("terms sample.en sample.de -o terms.tbx").status == 0 and "<term>Hund</term>" in Path(
        "terms.tbx"
    ).read_text("utf-8")
    Path("wanted.txt").write_text("cat\n")
    assert json.loads(run("terms sample.en sample.de --words wanted.txt --json").out)[0]["translation"] == "Katze"
    assert ["dog", "Hund"] in [row[:2] for row in run("terms sample.en sample.de --words terms.tbx").rows]


def test_clean(run, model):
    Path("a.en").write_text("The dog sleeps.\nI have 2 cats.\n\nThe dog sleeps.\n", "utf-8")
    Path("a.de").write_text("Der Hund schläft.\nIch habe 3 Katzen.\n\nDer Hund schläft.\n", "utf-8")
    done = run("clean a.en a.de -o b.en -o b.de --model m --rejects rejects.json")
    assert "Kept 2 of 4" in done.err and Path("b.de").read_text("utf-8") == "Der Hund schläft.\n\n"
    rejects = json.loads(Path("rejects.json").read_text("utf-8"))
    assert [(row["line"], row["reason"]) for row in rejects] == [(2, "changed number"), (4, "duplicate")]
    assert " became " in rejects[0]["detail"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-o b.en", "an output for each side"),
        ("-o b.de -o b.en", "another order"),
        ("-o b.en -o b.de --threshold 50", "from 0 to 1"),
        ("-o b.en -o b.en", "would be overwritten"),
        ("-o b.en -o sample.en", "would be overwritten"),
        ("-o b.en -o b.de --rejects b.de", "would be overwritten"),
        ("-o b.en -o b.de --noise 2", "share of bad pairs"),
    ],
)
def test_clean_refuses_before_it_writes(run, flags, cause):
    assert cause in run(f"clean sample.en sample.de {flags}").err and not Path("b.en").exists()


def test_pair(run, model):
    assert run("pair sample.en sample.de --lines").rows[0] == ["en", "de", "score", "id"]
    first = json.loads(run("pair sample.de sample.en --lines --json --model m").out)[0]
    assert list(first) == ["document", "first", "second", "score", "first_text", "second_text"]
    assert (first["document"], first["first"], first["second"]) == ("sample.de", [1], [1])
    assert run("pair sample.en sample.de -o a.tmx").status == 0
    assert ["dog", "Hund"] in [row[:2] for row in run("terms a.tmx").rows]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("-o a.en", "other side"), ("-o a.de -o a.en", "another order"), ("-o sample.en -o a.de", "also an input")],
)
def test_pair_checks_its_outputs(run, flags, cause):
    done = run(f"pair sample.en sample.de {flags}")
    assert done.status and cause in done.err and not list(Path().glob("a.*"))


def test_a_list_of_words_may_be_a_table(write):
    path = write("glossary.csv", '\ufeffterm,translation,count\n"red, dark",dunkelrot,3\n\'-ing,-end,2\n')
    assert word_list(str(path)) == ["red, dark", "-ing"]
