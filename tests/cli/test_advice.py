"""A message never advises a flag that the command lacks.

The `run` fixture checks the messages of every command that any test runs. This file provokes many more, by giving each
kind of faulty file as each input of each command.
"""

import ast
import re
from pathlib import Path

import pytest

import multivec
from multivec.cli import original

# A line for each command. Each file in braces is replaced in turn by every faulty file.
LINES = [
    "train {sample.en} --epochs 1 --dim 8 -o out",
    "train --parallel {sample.en} sample.de --epochs 1 --dim 8 -o out",
    "train --pairs {pairs.tsv} --epochs 1 --dim 8 -o out",
    "map {en.vec} de.vec --dictionary {dictionary.txt} --langs en,de -o out",
    "nearest {m} dog --lang en --among {words.txt}",
    "analogy {m} man king woman --lang en",
    "similarity {m} --pairs {pairs.tsv} --lang en --to de",
    "embed {m} {sample.en}",
    "explore {m} --words 20 -o out.html",
    "search {m} {sample.en} --queries {words.txt}",
    "duplicates {m} {sample.en}",
    "classifier {labelled.tsv} --model {m} --lang en --text de {sample.de} -o out",
    "classify {c} {sample.en}",
    "pair {sample.en} sample.de --model {m}",
    "clean {pairs.tsv} --model {m} -o out",
    "clean {sample.en} sample.de -o out -o out2",
    "terms {pairs.tsv} --words {words.txt} --model {m}",
    "terms {sample.en} sample.de -o out.tbx",
    "lexicon {m} --words {words.txt}",
    "align {m} {pairs.tsv}",
    "score {m} {sample.en} sample.de",
    "mine {m} {sample.en} sample.de -o out.tmx",
    "info {m}",
    "compact {m} -o out",
    "export {m} out.vec --lang en",
    "evaluate analogy {m} {questions.txt} --lang en",
    "evaluate similarity {m} {ratings.tsv} --lang en",
    "evaluate classification {c} {labelled.tsv}",
    "evaluate classification {m} {labelled.tsv} {labelled.tsv} --lang en",
    "evaluate lexicon {m} {dictionary.txt}",
    "evaluate retrieval {m} {pairs.tsv}",
    "evaluate retrieval m {sample.en} sample.de",
    "evaluate alignment {m} {sample.en} sample.de {links.txt}",
    "evaluate pairing {links.json} {links.gold}",
]
WITHOUT_INPUTS = {"", "demo", "completion"}
ORIGINAL_LINES = [
    (original.mono, "--train {sample.en} --iter 1 --min-count 1 --threads 1 --train-online {sample.en}"),
    (original.mono, "--load {m}"),
    (original.bi, "--train-src {sample.en} --train-trg sample.de --iter 1 --min-count 1 --threads 1"),
]

PAIR_COUNT = 12
CATALOGUE = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nLanguage: de\\n"\n\n'
UNIT = "".join(f'<tuv xml:lang="{lang}"><seg>The dog sleeps.</seg></tuv>' for lang in ("fr", "es", "it"))
FAULTY_FILES = {
    "latin.txt": "Der Hund schläft.\n".encode("cp1252") * PAIR_COUNT,
    "wide.txt": "The dog sleeps.\n".encode("utf-16-le") * PAIR_COUNT,
    "latin.vec": "2 2\nschläft 0.5 0.25\ndog 0.25 0.5\n".encode("cp1252"),
    "two.csv": b"source term,approved translation\n" + b"the dog,der Hund\n" * PAIR_COUNT,
    "four.csv": b"north,east,south,west\n" + b"a red car,the big dog,an old man,my new hat\n" * PAIR_COUNT,
    "bare.csv": b"dog,Hund\ncat,Katze\n",
    "single.csv": b"comment\nthe dog\nthe cat\n",
    "three.tsv": b"fr\tes\tit\n" + b"le chien\tel perro\til cane\n" * PAIR_COUNT,
    "app.de.po": (CATALOGUE + 'msgid "The dog sleeps."\nmsgstr "Der Hund schläft."\n').encode(),
    "latin.po": (CATALOGUE + 'msgid "The dog sleeps."\nmsgstr "Der Hund schläft."\n').encode("cp1252"),
    "three.tmx": f"<tmx><body><tu>{UNIT}</tu></body></tmx>".encode(),
    "german.en": "Der Hund schläft im Garten und die Katze trinkt Wasser.\n".encode() * PAIR_COUNT,
    "empty.txt": b"",
}


@pytest.fixture
def inputs(model, folder):
    """A sound file for each input of `LINES`, and the faulty ones."""
    english, german = (Path(f"sample.{lang}").read_text("utf-8").splitlines()[:PAIR_COUNT] for lang in ("en", "de"))
    labels = ["a", "b"] * (PAIR_COUNT // 2)
    lines_by_name = {
        "sample.en": english,
        "sample.de": german,
        "pairs.tsv": ["en\tde", *map("\t".join, zip(english, german, strict=True))],
        "labelled.tsv": ["label\ttext", *map("\t".join, zip(labels, english, strict=True))],
        "words.txt": ["dog", "cat"],
        "dictionary.txt": ["dog hund", "cat katze"],
        "questions.txt": [": family", "man king woman queen"],
        "ratings.tsv": ["dog\tcat\t3", "dog\tbread\t1", "man\twoman\t2"],
        "links.txt": ["0-0"] * PAIR_COUNT,
        "links.gold": ["[0]:[0]"],
    }
    for name, lines in lines_by_name.items():
        Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    for name, content in FAULTY_FILES.items():
        Path(name).write_bytes(content)
    for lang in ("en", "de"):
        model.export(f"{lang}.vec", lang, limit=50)
    multivec.classifier(english, labels, progress=False).save("c")
    multivec.pair(english, german, model, langs=("en", "de"), lines=True, progress=False).save("links.json")


def with_faulty_files(line):
    """Yield the line with each faulty file in the place of each input."""
    for place in re.finditer(r"\{.*?\}", line):
        for name in FAULTY_FILES:
            yield re.sub("[{}]", "", line[: place.start()] + name + line[place.end() :])


def test_every_command_has_a_line(flags_by_command):
    untried = [name for name in flags_by_command if not any(line.startswith(f"{name} ") for line in LINES)]
    assert set(untried) == WITHOUT_INPUTS


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("line", LINES)
def test_a_command_has_the_flags_that_its_messages_name(run, line):
    statuses = set()
    for faulty_line in with_faulty_files(line):
        statuses.add(run(faulty_line).status)  # `run` checks the flags
        for output in Path().glob("out*"):
            output.unlink()
    assert 1 in statuses and statuses <= {0, 1}


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize(("program", "line"), ORIGINAL_LINES)
def test_the_original_programs_have_the_flags_that_their_messages_name(program, line, capsys, advised_flags):
    program([])
    flags = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
    for faulty_line in with_faulty_files(line):
        program(faulty_line.split())
        message = capsys.readouterr().err
        assert advised_flags(message) <= flags, message


def test_every_flag_in_the_source_exists(flags_by_command, advised_flags):
    """This covers the messages that no faulty file provokes, though not which command shows them."""
    package = Path(multivec.__file__).parent
    known = set().union(*flags_by_command.values())
    for path in set(package.rglob("*.py")) - {Path(original.__file__)}:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in set(nodes) - docstrings:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
                assert advised_flags(node.value) <= known, f"{path}, line {node.lineno}"


def test_a_full_scratch_disk_names_a_remedy_that_every_command_has(run, monkeypatch):
    def full(**_options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", full)
    assert "TMPDIR" in run("terms sample.en sample.de").err
    assert "--scratch" in run("train sample.en -o m --scratch .").err
