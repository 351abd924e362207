import re
import shutil
from typing import NamedTuple

import pytest

import multivec
from multivec import sample
from multivec.base.text.languages import CHOOSING_TWO
from multivec.cli import main
from multivec.cli.app import app


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return [line.split("\t") for line in self.out.splitlines()]


@pytest.fixture(scope="session")
def sample_model():
    pairs = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
    options = {"dim": 48, "epochs": 40, "sample": 0.01, "min_count": 2, "beta": 4, "documents": "dbow"}
    return multivec.train(pairs, seed=1, threads=1, progress=False, **options)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with the sample in it."""
    for path in (sample.ENGLISH, sample.GERMAN):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def model(sample_model, folder):
    """Saved as `m`."""
    sample_model.save(folder / "m")
    return sample_model


@pytest.fixture(scope="session")
def flags_by_command():
    """The flags of each command, such as "search" or "evaluate lexicon". The program itself is the command ""."""

    def commands(parent, name):
        arguments = parent.assemble_argument_collection() if parent.default_command else []
        yield name, {"--help", "--version"}.union(*(argument.names for argument in arguments))
        for child in parent:
            if not child.startswith("-"):
                yield from commands(parent[child], f"{name} {child}".strip())

    return dict(commands(app, ""))


@pytest.fixture(scope="session")
def advised_flags(flags_by_command):
    """Find the flags that a message advises for the command that shows it.

    A command line in backticks belongs to another command, and is checked against that one if it is ours.
    """

    def flags_in(text):
        return set(re.findall(r"(?<![\w'-])--[a-z][a-z0-9-]*", text))

    def advised(message):
        for quoted in re.findall(r"`(?:multivec )?([a-z ]+?) (--.*?)`", message):
            assert quoted[0] not in flags_by_command or flags_in(quoted[1]) <= flags_by_command[quoted[0]], message
        return flags_in(re.sub(r"`[a-z].*?`|pip install .*", "", message))

    return advised


@pytest.fixture
def run(folder, capsys, flags_by_command, advised_flags):
    """Run a command in this process, and check that its messages advise only flags that it has."""

    def run(line, *more):
        arguments = [*line.split(), *more]
        capsys.readouterr()
        result = Result(main(arguments), *capsys.readouterr())
        flags = flags_by_command.get(" ".join(arguments[:2])) or flags_by_command.get(" ".join(arguments[:1]), set())
        typed = {argument.partition("=")[0] for argument in arguments}  # an unknown flag is quoted back
        # One phrase offers two ways to name a pair's languages, and a command needs only one of them.
        has_either = "--langs" in flags or {"--lang", "--to"} <= flags
        message = result.err.replace(CHOOSING_TWO, "") if has_either else result.err
        assert advised_flags(message) <= flags | typed, f"{line}: {result.err}"
        return result

    return run
