"""Agreement with an independent, slow scorer, where it and the public test sets lie beside the repository."""

import importlib
from itertools import islice
from pathlib import Path

import pytest

import multivec
from multivec import Parallel, evaluation
from multivec.data.io.formats.links import read_gold_links

SHARED = Path(__file__).parents[3] / "shared"
DATA = SHARED / "data"
pytestmark = pytest.mark.skipif(not (SHARED / "yardstick/score.py").exists(), reason="needs ../shared")


@pytest.fixture(scope="module")
def score():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SHARED / "yardstick")
        patch.setattr("sys.dont_write_bytecode", True)
        return importlib.import_module("score")


@pytest.fixture(scope="module")
def news(score):
    sides = [list(islice(score.lines(f"parallel-en-de/wmt-news.{lang}.xz"), 15_000)) for lang in ("en", "de")]
    return multivec.train(Parallel(*sides, langs=("en", "de")), dim=32, epochs=5, seed=1, progress=False)


def plain(model, lang):
    return {word: row for row, word in enumerate(model.words(lang))}, model.matrix(lang)


def test_analogy(score, news):
    ours = evaluation.analogy(news, DATA / "analogy/en.questions-words.txt", "en")
    scores = {name: getattr(ours, name).accuracy for name in ("syntactic", "semantic", "total")}
    assert scores | {"seen": ours.total.covered} == pytest.approx(score.analogy(plain(news, "en")), abs=0.1)


def test_lexicon(score, news):
    ours = evaluation.lexicon(news, DATA / "dict-muse/de-en.train.tsv")
    pairs = [line.split("\t") for line in score.lines("dict-muse/de-en.train.tsv")]
    theirs = score.lexicon(plain(news, "de"), plain(news, "en"), pairs)
    assert (ours.precision_at_1, ours.covered) == pytest.approx(theirs, abs=0.15)


@pytest.mark.filterwarnings("ignore:.*no known word")
def test_retrieval(score, news):
    files = {lang: DATA / f"retrieval/newstest2013.{lang}" for lang in ("en", "de")}
    theirs = score.retrieval(*(news.embed(path, lang) for lang, path in files.items()))
    assert evaluation.retrieval(news, Parallel(*files.values())).mean == pytest.approx(theirs, abs=0.15)


def test_classification(score, news):
    files = "cldc-news5/de.tsv.xz", "cldc-news5/en.tsv.xz"
    ours = evaluation.classification(news, *(DATA / name for name in files), "de", "en")
    assert ours.accuracy == pytest.approx(score.classify(plain(news, "de"), plain(news, "en"), *files), abs=0.5)


def test_alignment(score, tmp_path):
    links = [[(i, i) for i in range(len(line.split()))] for line in score.lines("gold-align/hansards.en")]
    (tmp_path / "links").write_text("".join(" ".join(f"{i}-{j}" for i, j in line) + "\n" for line in links))
    ours = evaluation.alignment_error(links, read_gold_links(DATA / "gold-align/hansards.gold"))
    assert ours.aer == pytest.approx(score.alignment(tmp_path / "links")["aer"], abs=0.05)
