"""The manual's examples run, in order, in a folder that holds the sample; and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from multivec import sample

ROOT = Path(__file__).parent.parent
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [ROOT / "README.md", *MANUAL]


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


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [name for name in map(name_of, MANUAL) if f"({name})" not in readme] == []


def test_the_generated_reference_is_up_to_date():
    done = subprocess.run([sys.executable, ROOT / "scripts/reference.py", "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_architecture_names_only_what_exists():
    """A name with a slash or an extension must end the path of a file or folder. Any other must be in the source."""
    paths = [path for folder in ("src", "tests", "docs", "scripts", ".ci") for path in ROOT.glob(f"{folder}/**/*")]
    paths += {path.parent for path in paths}
    places = "".join(f"/{name_of(path)}{'/' if path.is_dir() else ''}\n" for path in paths)
    words = set(re.findall(r"\w+", "".join(path.read_text("utf-8") for path in ROOT.glob("src/**/*.py"))))
    names = re.findall(r"`([\w./]+)`", (ROOT / "docs/architecture.md").read_text(encoding="utf-8"))
    files = [name for name in names if "/" in name or name.endswith((".py", ".cu"))]
    assert files and [name for name in files if f"/{name}\n" not in places] == []
    assert [name for name in names if name not in files and not words.issuperset(name.split("."))] == []


def test_the_release_has_one_number_and_one_date():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    latest, date = re.search(r"(?m)^## (\d\S+) \((.*)\)$", (ROOT / "CHANGELOG.md").read_text("utf-8")).groups()
    assert latest == version
    assert f"\nversion: {version}\ndate-released: {date}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
