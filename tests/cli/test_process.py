"""What only a real process or a real shell shows."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

import multivec
from multivec.base.errors import MissingExtraError
from multivec.cli.app import app
from multivec.cli.failures import ExitStatus, guarded

MULTIVEC = [sys.executable, "-m", "multivec"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def commands(parent, prefix=""):
    yield prefix
    for name in parent:
        if not name.startswith("-"):
            yield from commands(parent[name], f"{prefix} {name}")


@pytest.mark.parametrize("command", list(commands(app)))
def test_every_help_has_an_example(run, command):
    assert f"multivec{command} " in run(f"{command} --help").out.partition("\nExample")[2]


@pytest.mark.parametrize("error", [MemoryError(), OSError(28, "No space left"), MissingExtraError("pip install")])
def test_expected_failures_are_one_line(error, capsys):
    def fail():
        raise error

    assert guarded(fail) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("error: ") and str(error) in line


def test_a_command_can_choose_its_exit_status_without_a_message(capsys):
    def check():
        print("a finding")
        raise ExitStatus(3)

    assert guarded(check) == 3 and capsys.readouterr() == ("a finding\n", "")


def test_output_is_utf8_in_any_locale(model):
    arguments = ["nearest", "m", "queen", "--lang", "en", "--to", "de"]
    done = subprocess.run(MULTIVEC + arguments, env=os.environ | {"PYTHONIOENCODING": "ascii"}, **PIPES)
    assert done.stdout.decode().startswith("königin\t")


def test_training_from_standard_input(folder):
    arguments = ["train", "-", "-o", "m", "--lang", "en", "--epochs", "1", "--quiet"]
    done = subprocess.run(MULTIVEC + arguments, input=(folder / "sample.en").read_bytes(), **PIPES)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "dog" in multivec.load("m").words("en")


@posix
def test_a_closed_pipe_is_quiet(model):
    with subprocess.Popen([*MULTIVEC, "lexicon", "m", "-k", "100", "--quiet"], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix
def test_ctrl_c(folder):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*MULTIVEC, "train", "sample.en", "-o", "m", "--epochs", "100000"]
    with subprocess.Popen(command, preexec_fn=as_in_a_terminal, text=True, **PIPES) as process:
        next(line for line in process.stderr if "loss" in line or "Training" in line)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith("interrupted\n") and process.wait() == 130
    assert sorted(path.name for path in folder.iterdir()) == ["sample.de", "sample.en"]


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_terminated_command_leaves_no_draft_and_no_copy_of_the_texts(model, folder, name):
    number = getattr(signal, name)
    (scratch := folder / "scratch").mkdir()
    before = set(folder.iterdir())
    command = [*MULTIVEC, "score", "m", "-", "--lang", "en", "--to", "de", "-o", "out.xlsx", "--quiet"]
    (folder / "pairs").write_text("The dog sleeps. ||| Der Hund schläft.\n" * 500_000, encoding="utf-8")
    with (
        (folder / "pairs").open("rb") as pairs,
        subprocess.Popen(
            command,
            stdin=pairs,
            env=os.environ | {"TMPDIR": str(scratch)},
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as process,
    ):
        while process.poll() is None and not any(file.stat().st_size for file in scratch.glob("*/*")):
            time.sleep(0.02)
        assert list(folder.glob(".out.xlsx*"))
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert set(folder.rglob("*")) == before | {folder / "pairs"}


def test_the_list_of_commands_is_shown_without_numpy():
    program = "import sys, multivec.cli; multivec.cli.main(['--help']); sys.exit('numpy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], **PIPES)
    assert done.returncode == 0 and b"duplicates" in done.stdout


@posix
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_completion_in_bash(run, folder):
    (folder / "completion").write_text(run("completion bash").out, encoding="utf-8")

    def offers(line):
        script = f"""source ./completion; COMP_LINE='{line}'; COMP_POINT={len(line)}
            COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}; _multivec; echo "${{COMPREPLY[@]}}" """
        return sorted(subprocess.run(["bash", "-c", script], text=True, **PIPES).stdout.split())

    assert offers("multivec nea") == ["nearest"]
    assert offers("multivec evaluate ret") == ["retrieval"]
    assert offers("multivec train --min") == ["--min-count"]
    assert offers("multivec train --architecture s") == ["skipgram"]
    assert offers("multivec info sam") == ["sample.de", "sample.en"]
