"""A user's text cannot send escape codes to the terminal, and reaches files and pipes unchanged."""

import json
import sys
from pathlib import Path

import pytest

from multivec.base.system.terminal import escape_controls

LABEL = "\x1b[2J\x9b1mx\x07"
SHOWN = r"\u001b[2J\u009b1mx\u0007"


@pytest.fixture
def learning(run):
    """The result of training the classifier `c`, one of whose two labels is `LABEL`."""
    texts = Path("sample.en").read_text("utf-8").splitlines()[:60]
    rows = [f"{(LABEL, 'plain')[number % 2]}\t{text}\n" for number, text in enumerate(texts)]
    Path("tickets.tsv").write_text("label\ttext\n" + "".join(rows), "utf-8")
    Path("new.txt").write_text(texts[0] + "\n", "utf-8")
    return run("classifier tickets.tsv -o c")


def test_only_control_characters_are_escaped():
    text = "tab\tstays\r\nso does ü, 茶, \u200d and \\u\n"
    assert escape_controls(text) == text
    assert escape_controls("a\rb\x08\x7f") == r"a\u000db\u0008\u007f"


def test_notes_errors_and_info_are_escaped_even_in_a_pipe(run, learning):
    for text in (learning.err, run("info c").out, run("info", LABEL).err):
        assert SHOWN in text and "\x1b" not in text


def test_results_in_a_file_or_a_pipe_are_unchanged(run, learning):
    assert LABEL in run("classify c new.txt -k 2").rows[0]
    run("classify c new.txt -k 2 -o out.tsv")
    assert LABEL in Path("out.tsv").read_text("utf-8")


def test_results_on_a_terminal_are_escaped(run, learning, monkeypatch):
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True, raising=False)
    assert SHOWN in run("classify c new.txt -k 2").rows[0]
    as_json = run("classify c new.txt -k 2 --json").out
    assert SHOWN in as_json and LABEL in json.loads(as_json)[0].values()
