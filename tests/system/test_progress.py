import io
import re
import sys
import time
import types
from concurrent.futures import ThreadPoolExecutor

import pytest

from multivec.base.system import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def work_until(condition, title="Training"):
    with progress.task(title, 4000, "words") as task:
        task.advance(1000, loss=1.25)
        for _ in range(6000):
            if condition():
                break
            time.sleep(0.005)


def test_short_work_shows_nothing(capsys, monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 600)
    work_until(lambda: True)
    assert capsys.readouterr().err == ""


def test_plain_lines(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0.05)
    monkeypatch.setattr(sys, "stderr", log := io.StringIO())
    work_until(lambda: "left\n" in log.getvalue())
    *_, running, closing = log.getvalue().splitlines()
    assert re.fullmatch(r"Training: 25%, [\d.]+k? words/s, loss 1.250, .* left", running)
    assert re.fullmatch(r"Training: done in .*, loss 1.250", closing)


def test_a_bar_keeps_markup_as_text_and_gives_way_to_the_closing_line(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0.05)
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    work_until(lambda: "left" in screen.getvalue(), "[/b] :dog:")
    *_, bar, closing = screen.getvalue().split("\r")
    assert "[/b] :dog:" in bar and "|" in bar and "\n" not in bar
    assert closing.startswith("[/b] :dog:: done in")


@pytest.mark.filterwarnings("error")
def test_a_notebook_without_widgets_gets_one_line_that_is_redrawn(monkeypatch):
    shell = types.SimpleNamespace(get_ipython=lambda: types.SimpleNamespace(kernel=object()))
    monkeypatch.setitem(sys.modules, "IPython", shell)
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.setattr(sys, "stderr", cell := io.StringIO())
    monkeypatch.setattr(progress, "DELAY", 0.05)
    work_until(lambda: cell.getvalue().count("left") > 1, "<b>")
    assert cell.getvalue().count("\n") == 1 and cell.getvalue().split("\r")[-1].startswith("<b>: done")


def test_work_without_a_total_that_fails(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0.01)
    monkeypatch.setattr(sys, "stderr", log := io.StringIO())
    with pytest.raises(KeyError), progress.task("Reading", None, "bytes") as task:
        task.advance(2500)
        while "bytes/s" not in log.getvalue():
            time.sleep(0.005)
        progress.write("warning")
        raise KeyError
    *_, running, warning, closing = log.getvalue().splitlines()
    assert running.startswith("Reading: 2.50k bytes, ") and (warning, closing) == ("warning", "Reading: stopped")


def test_hiding_reaches_other_threads_and_inner_blocks(capsys):
    with pytest.raises(KeyError), progress.shown(False), progress.shown(True), ThreadPoolExecutor() as pool:
        pool.submit(progress.note, "hidden").result()
        raise KeyError
    progress.note("seen")
    assert capsys.readouterr().err == "seen\n"


def test_threads_count_together():
    with progress.shown(False), progress.task("Counting") as task, ThreadPoolExecutor(4) as pool:
        list(pool.map(task.advance, [1] * 2000))
    assert task.done == 2000
