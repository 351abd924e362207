import json

import pytest

import multivec
from multivec.cli import main

FILES = {
    "questions.txt": ": family\nman king woman queen\n: capitals\nparis france rome italy\n",
    "pairs.tsv": "dog\tdogs\t8.5\nking\tqueen\t7\nman\tdog\t1.5\n",
    "words.tsv": "dog\thund\ncat\tkatze\n",
    "en.tsv": "pets\tthe dog\ncourt\tthe king\npets\tthe dogs\ncourt\tthe queen\n",
    "de.tsv": "pets\tdie Hunde\ncourt\tdie Königin\n",
    "test.en": "the dog\nthe king\n",
    "test.de": "der Hund\nder König\n",
}


@pytest.fixture(autouse=True)
def files(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("m.multivec")
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")


def run(capsys, command):
    assert not main(["evaluate", *command.split()])
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "last_row", "key", "value"),
    [
        (
            "analogy m.multivec questions.txt --lang en",
            "total 100.0 1 of 2 (50%)",
            "total",
            {"accuracy": 100, "covered": 1, "total": 2},
        ),
        ("similarity m.multivec pairs.tsv --lang en", "cosine 1.000 0.996 3 of 3 (100%) 3 of 3 (100%)", "spearman", 1),
        ("lexicon m.multivec words.tsv", "en>de 100.0 100.0 100.0 1 of 2 (50%)", "precision_at_1", 100),
        ("retrieval m.multivec test.en test.de", "mean 100.0 100.0 100.0 2 of 2 (100%) 50.0% / 50.0%", "mean", 100),
        (
            "classification m.multivec en.tsv de.tsv --lang en --to de",
            "100.0 50.0 4 2 of 2 (100%) 50.0% / 50.0%",
            "accuracy",
            100,
        ),
    ],
)
def test_table_and_json(capsys, command, last_row, key, value):
    assert run(capsys, command).splitlines()[-1].split() == last_row.split()
    assert json.loads(run(capsys, f"{command} --json"))[key] == pytest.approx(value)


@pytest.mark.parametrize("gold", ["0-1 1-0 0p0\n", "1-2 2-1 1p1\n"])
def test_alignment_with_links_from_0_or_1(capsys, tmp_path, gold):
    numbers = [(a, b) for a in range(20) for b in range(20) if a != b]
    pairs = [(f"e{a} e{b}", f"d{b} d{a}") for a, b in numbers]
    multivec.train(multivec.Parallel(pairs, langs=("en", "de")), dim=8, links="learned", epochs=1).save("m.multivec")
    for name, text in {"test.en": "e1 e2\n", "test.de": "d2 d1\n", "gold": gold}.items():
        (tmp_path / name).write_text(text)
    result = json.loads(run(capsys, "alignment m.multivec test.en test.de gold --json"))
    assert result == {"aer": 0, "precision": 100, "recall": 100, "pairs": 1, "token_coverage": [100, 100]}


@pytest.mark.parametrize("name", ["analogy", "similarity", "classification", "lexicon", "retrieval", "alignment"])
def test_help_has_an_example(capsys, name):
    assert f"multivec evaluate {name} " in run(capsys, f"{name} --help").partition("Example")[2]


def test_no_coverage_is_a_message(capsys):
    assert main(["evaluate", "analogy", "m.multivec", "questions.txt", "--lang", "de"])
    assert "no question in questions.txt" in capsys.readouterr().err
