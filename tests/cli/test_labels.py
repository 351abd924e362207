from pathlib import Path

import pytest

TICKETS = "text;Category\n" + "My dog sleeps;pets\nThe cat eats;pets\nBread and milk;=food\nI drink water;=food\n" * 3


def test_from_a_table_to_labels(run):
    Path("tickets.csv").write_text(TICKETS)
    assert "held-out" in run("classifier tickets.csv -o a.multivec").err
    Path("new.txt").write_text("a dog\n\nmilk\n")
    done = run("classify a.multivec new.txt -k 2")
    assert [row[0] for row in done.rows[::2]] == ["pets", "=food"] and "1 of 3" in done.err
    assert done.rows[1][1::2] == ["0.5000", "0.5000"]
    assert run("classify a.multivec new.txt --explain -o a.csv").status == 0
    header, *rows = (line.split(",") for line in Path("a.csv").read_text("utf-8-sig").splitlines())
    assert header == ["label", "probability", "words", "text"] and (rows[2][0], *rows[2][2:]) == (
        "'=food",
        "milk",
        "milk",
    )
    assert "100.0" in run("evaluate classification a.multivec tickets.csv").out
    assert "pets" in run("info a.multivec").out


def test_in_another_language(run, model):
    Path("tickets.csv").write_text(TICKETS)
    Path("new.de").write_text("Der Hund schläft.\nWasser und Brot\n", "utf-8")
    assert run("classifier tickets.csv --model m --lang en --text de sample.de -o a.multivec").status == 0
    assert [row[0] for row in run("classify a.multivec new.de").rows] == ["pets", "=food"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("classify m sample.en", "not a classifier"),
        ("classifier sample.en -o a", "label"),
        ("classifier sample.en --text de sample.de -o a", "need a model"),
        ("classifier sample.en -o sample.en", "also an input"),
    ],
)
def test_refusals(run, model, line, cause):
    assert (done := run(line)).status and cause in done.err
