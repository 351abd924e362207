"""The manual's examples run, in order, in a folder that holds the sample; and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from multivec import sample

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    found = re.findall(r"(?ms)^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [(kind, code) for kind, code in found if "pip install" not in code]


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name_of)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(sample.FOLDER, tmp_path, ignore=shutil.ignore_patterns("__*"), dirs_exist_ok=True)
    shutil.copy(sample.ENGLISH, tmp_path / "corpus.txt")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for kind, code in examples(page):
        if kind == "python":
            exec(compile(code, name_of(page), "exec"), names)
        else:
            done = subprocess.run(["bash", "-e", "-c", code], capture_output=True, text=True, stdin=subprocess.DEVNULL)
            assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [name for name in map(name_of, PAGES[1:]) if f"({name})" not in readme] == []
