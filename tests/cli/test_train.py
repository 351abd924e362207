import dataclasses
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

import multivec
from multivec import Settings, api, sample


@pytest.fixture
def passed(run, monkeypatch):
    """What a command line hands to the library."""

    def passed(line):
        calls = []

        def train(*sources, **settings):
            calls.append((sources, settings))
            raise multivec.InputError("far enough")

        monkeypatch.setattr(api, "train", train)
        assert "far enough" in run(f"train -o m {line}").err
        return calls[0]

    return passed


def test_only_the_flags_given_are_passed_on(passed):
    assert passed("sample.en")[1] == {}
    flags = "--window 5 --min-count 1 --sample 1e-4 --hs --no-subwords --documents dbow --init ./old"
    expected = {"window": 5, "min_count": 1, "sample": 1e-4, "hs": True, "subwords": False, "documents": "dbow"}
    assert passed(f"sample.en {flags}")[1] == expected | {"init": "./old"}


def test_sources_and_their_languages(passed):
    Path("pairs.tsv").write_text("a\tb\n")
    line = "--parallel sample.en sample.de --pairs pairs.tsv --langs en,de --langs en,fr --text it sample.de sample.en"
    sources = passed(line)[0]
    assert [getattr(source, "langs", None) or source.lang for source in sources] == [
        ("en", "de"), ("en", "fr"), "en", "it",
    ]  # fmt: skip


def test_help_has_every_setting_and_promises_no_default_that_the_corpus_decides(monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")  # It takes a new process, since the width is read only once.
    text = subprocess.check_output([sys.executable, "-m", "multivec", "train", "--help"], encoding="utf-8")
    lines = {line.split()[1]: line for line in text.splitlines() if line.startswith("│ --")}
    assert all(f"--{setting.name.replace('_', '-')}" in lines for setting in dataclasses.fields(Settings))
    assert "default: 100" in lines["--dim"]
    assert not any("default:" in lines[flag] for flag in ("--epochs", "--window", "--links", "--train-words"))


def test_train_on_a_table_with_ids(run):
    Path("t.csv.gz").write_bytes(gzip.compress("id;text\nb;der Bär\na;der Hund\n".encode("cp1252")))
    flags = "--column text --id-column id --encoding cp1252 --documents dbow --min-count 1 --dim 8 --epochs 1"
    assert run(f"train t.csv.gz -o m --quiet {flags}")[:2] == (0, "")
    model = multivec.load("m")
    assert (model.document_ids, model.dim, "bär" in model) == (["b", "a"], 8, True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o m", "nothing to train on"),
        ("sample.en", "--output"),
        ("sample.en -o ./sample.en", "also an input"),
        ("--parallel sample.en sample.de -o sample.de", "also an input"),
        ("sample.en -o m --checkpoint ./m", "also an input"),
        (". -o sample.en", "also an input"),
        ("sample.en -o nowhere/m", "folder does not exist"),
        ("missing.txt -o m", "missing.txt"),
        ("sample.en -o m --dim 0", "dim must be"),
        ("sample.en -o m --epochs 1.5", "whole number"),
        ("sample.en -o m --epoch 1", "--epochs"),
        ("sample.en -o m --langs en,de", "--lang"),
        ("- - -o m", "only once"),
    ],
)
def test_refusals_leave_every_file_alone(run, folder, line, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run(f"train {line}")
    assert result.status and message in result.err and not result.out
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_demo_finds_translations_and_writes_nothing(run, folder):
    before = set(folder.iterdir())
    rows = {word: nearest for word, nearest, *_ in map(str.split, run("demo").out.splitlines()[1:11])}
    right = {"dog": "hund,", "cat": "katze,", "horse": "pferd,", "bread": "brot,", "water": "wasser,", "red": "rot,"}
    assert {word: rows[word] for word in right} == right
    assert set(folder.iterdir()) == before


def test_the_demo_saves_on_request_but_overwrites_no_text(run):
    translation, other = json.loads(run("demo -o m --copy-sample copy --json").out)["similarities"].values()
    assert translation > other
    assert multivec.load("m").languages == ("en", "de")
    assert Path("copy/sample.de").read_bytes() == Path("sample.de").read_bytes()
    assert Path("copy/tickets.csv").read_bytes() == sample.TICKETS.read_bytes()
    Path("sample.de").write_text("mine")
    assert run("demo --copy-sample .").status == 1 and Path("sample.de").read_text() == "mine"


def test_the_reference_lists_every_setting():
    page = (Path(__file__).parents[2] / "docs" / "reference" / "python.md").read_text(encoding="utf-8")
    assert [setting.name for setting in dataclasses.fields(Settings) if f"| `{setting.name}` |" not in page] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train sample.en -o sample.de", "holds text"),
        ("demo -o sample.de", "holds text"),
        ("map a b -o sample.de", "holds text"),
        ("train sample.en -o x.vec.gz", "multivec export"),
        ("train sample.en -o x.npy", "multivec export"),
        ("train sample.en", "--output or -o is required"),
        ("train sample.en -o", "requires an argument"),
        ("train sample.en -o m --vector-size=9", "--dim?"),
        ("train sample.en -o m --sg", "--architecture?"),
        ("train sample.en --workers 2 -o m", "--threads?"),
    ],
)
def test_slips_are_named(run, line, message):
    result = run(line)
    assert result.status
    assert message in result.err


def test_columns_are_joined(run):
    Path("t.csv").write_text("subject,body\n" + "printer jam,the paper is stuck again\n" * 30)
    assert run("train t.csv --column subject --column body --dim 16 --epochs 1 -o m").status == 0
    assert {"printer", "paper"} <= set(multivec.Model.load("m").words())
