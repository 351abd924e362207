"""What commands may replace, and what an output's name gets."""

import errno
import json
import os
import tarfile
from pathlib import Path

import numpy as np
import pytest

import multivec

pytestmark = pytest.mark.usefixtures("model")
COMMANDS = [
    "train sample.en --epochs 1 --dim 8",
    "nearest m dog --lang en",
    "analogy m man king woman --lang en",
    "similarity m dog cat --lang en",
    "embed m sample.en",
    "align m sample.en sample.de",
    "score m sample.en sample.de",
    "lexicon m --limit 5",
    "mine m sample.en sample.de",
    "export m --lang en --format text",
    "export m --documents --format text",
    "explore m --words 30",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_only_force_replaces_an_archive_and_a_command_replaces_its_own_output(run, command):
    with tarfile.open("out", "w:bz2") as archive:
        archive.add("sample.de")
    before = Path("out").read_bytes()
    assert "holds an archive" in run(f"{command} -o out").err and Path("out").read_bytes() == before
    assert [run(f"{command} -o out {flag}").status for flag in ("--force", "")] == [0, 0]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_writes_under_the_name_of_another_format(run, command):
    assert run(f"{command} -o out.docx --force").status == 1 and not Path("out.docx").exists()


@pytest.mark.parametrize("command", COMMANDS[1:9])
def test_a_json_name_gets_json(run, command):
    assert [run(f"{command} -o out.{end}").status for end in ("json", "jsonl") * 2] == [0] * 4
    expected = json.loads(run(f"{command} --json").out)
    assert json.loads(Path("out.json").read_bytes()) == expected
    assert list(map(json.loads, Path("out.jsonl").read_bytes().splitlines())) in (expected, [expected])
    assert run(f"{command} --json -o out.csv").status == 1


@pytest.mark.parametrize("write", ["save", "export", "explore"])
def test_python_follows_the_same_rules(model, write):
    method, options = getattr(model.select("en"), write), {"format": "binary"} if write == "export" else {}
    with pytest.raises(multivec.InputError, match="holds text"):
        method("sample.de", **options)
    method("sample.de", force=True, **options)


def test_a_checkpoint_and_a_model_in_the_corpus_folder_are_not_read(run, folder):
    (folder / "data").mkdir()
    (folder / "sample.en").rename("data/text")
    line = "train data --epochs 2 --dim 8 --seed 1 --checkpoint data/progress -o data/model.gz"
    assert run(line).status == 0
    again = run(line)
    assert again.status == 0 and "Resuming" in again.err


def test_a_model_is_saved_over_the_one_that_it_continues(model):
    continued = multivec.train(multivec.Text("sample.en", lang="en"), init="m", epochs=1, progress=False)
    continued.save("m")
    multivec.Model.load("m").save("m")  # while the loaded model still maps the file
    saved = multivec.Model.load("m").matrix("en")
    assert np.array_equal(saved, continued.matrix("en")) and not np.array_equal(saved, model.matrix("en"))


@pytest.mark.parametrize(
    ("command", "first"),
    [
        ("search m sample.en dog --save first.index -o last.tsv", "first.index"),
        ("mine m sample.en sample.de -o first.en -o last.de", "first.en"),
        ("export m --lang en -o last.npy", "last.words.txt"),
        ("demo --copy-sample copy -o last.multivec", "copy/sample.en"),
    ],
)
def test_a_command_writes_all_of_its_outputs_or_none(run, monkeypatch, command, first):
    sync, last = os.fsync, command.split()[-1]

    def fail_for_the_last(descriptor):
        if any(os.path.samestat(os.fstat(descriptor), draft.stat()) for draft in Path().glob(f".{last}.*.part")):
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail_for_the_last)
        assert f"cannot write {last}: the disk is full" in run(command).err
    assert sorted(path.name for path in Path().rglob("*") if path.is_file()) == ["m", "sample.de", "sample.en"]
    assert run(command).status == 0 and Path(first).exists() and Path(last).exists()
