"""Every combination of objectives learns what its corpus plainly holds."""

import numpy as np
import pytest

import multivec
from multivec import Parallel, Text

LOSSES = [{"negative": 5}, {"negative": 13}, {"negative": 0, "hs": True}, {"negative": 2, "hs": True}]
WORDS = [f"w{word}" for word in range(60)]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("architecture", ["cbow", "skipgram"])
def test_words_of_a_topic_lie_together(corpora, architecture, loss):
    heard = []
    settings = {"architecture": architecture, "dim": 16, "sample": 0, "epochs": 4, "preset": "paper"} | loss
    model = multivec.train(corpora.topical(1000), callback=lambda *args: heard.append(args), **settings)
    assert corpora.topic_accuracy(model) > 0.95
    assert heard == list(enumerate(model.losses, 1))
    assert len(heard) == 4 and model.losses[-1] < model.losses[0]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("architecture", ["cbow", "skipgram"])
def test_bivec_deciphers(corpora, architecture, loss):
    plain = corpora.chained(3000)
    pairs = Parallel(plain, corpora.encipher(plain, corpora.GREEK), langs=("en", "el"))
    model = multivec.train(pairs, architecture=architecture, dim=16, window=2, sample=0, preset="paper", **loss)
    assert corpora.translation_accuracy(model, WORDS, *corpora.encipher([WORDS], corpora.GREEK), "en", "el") > 0.95


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"preset": "paper", "links": "learned", "window": 1, "sample": 0},
        {"preset": "paper", "beta": 0, "contrast": 0.3},
        {"documents": "dbow"},
    ],
)
def test_translations_are_found_in_another_word_order(corpora, settings):
    plain = corpora.chained(3000)
    moved = [line[5:] + line[:5] for line in corpora.encipher(plain, corpora.GREEK)]
    model = multivec.train(Parallel(plain, moved, langs=("en", "el")), dim=16, **settings)
    assert corpora.translation_accuracy(model, WORDS, *corpora.encipher([WORDS], corpora.GREEK), "en", "el") > 0.9


def test_links_from_a_file_override_the_diagonal(corpora, tmp_path):
    plain = corpora.chained(3000)
    moved = [line[5:] + line[:5] for line in corpora.encipher(plain, corpora.GREEK)]
    (tmp_path / "links").write_text((" ".join(f"{i}-{(i + 5) % 10}" for i in range(10)) + "\n") * len(plain))
    found = {}
    for links in ("diagonal", tmp_path / "links"):
        pairs = Parallel(plain, moved, langs=("en", "el"))
        model = multivec.train(pairs, links=links, dim=16, window=1, sample=0, preset="paper")
        greek = corpora.encipher([WORDS], corpora.GREEK)[0]
        found[model.settings.stored()["links"]] = corpora.translation_accuracy(model, WORDS, greek, "en", "el")
    assert found["file"] > 0.95 and found["diagonal"] < 0.5


def test_languages_that_never_meet_are_joined_through_a_third(corpora):
    first, second = corpora.chained(2000, seed=1), corpora.chained(2000, seed=2)
    model = multivec.train(
        Parallel(first, corpora.encipher(first, corpora.GREEK), langs=("en", "el")),
        Parallel(corpora.encipher(second, corpora.CYRILLIC), second, langs=("ru", "en")),
        Text([["only", "here", "w1"]] * 20, lang="en"),
        dim=16,
    )
    greek, russian = (corpora.encipher([WORDS], key)[0] for key in (corpora.GREEK, corpora.CYRILLIC))
    assert model.languages == ("en", "el", "ru")
    assert "only" in model.words("en")
    assert corpora.translation_accuracy(model, greek, russian, "el", "ru") > 0.95


def test_an_unseen_word_lies_with_those_that_share_its_spelling(corpora):
    model = multivec.train(corpora.topical(2000), subwords=True, dim=16, sample=0)
    assert corpora.topic_accuracy(model) > 0.95
    assert [model.nearest(f"t{topic}wing", k=1)[0][0][:2] for topic in range(8)] == [f"t{topic}" for topic in range(8)]


@pytest.mark.parametrize("threads", [2, 8])
@pytest.mark.parametrize("seed", [None, 1])
def test_many_threads_learn_as_one_does(corpora, threads, seed):
    model = multivec.train(corpora.topical(40_000), dim=16, epochs=1, sample=0, threads=threads, seed=seed)
    assert corpora.topic_accuracy(model) > 0.95


def test_a_corpus_on_one_line_is_trained_to_its_end(corpora):
    words = [word for line in sorted(corpora.topical(20_000), key=max) for word in line]
    assert corpora.topic_accuracy(multivec.train([" ".join(words)], dim=16, sample=0, epochs=3)) > 0.95


@pytest.mark.parametrize(
    "settings", [{}, {"hs": True, "negative": 0}, {"subwords": True, "dim": 1}, {"documents": "dm", "window": 1000}]
)
@pytest.mark.filterwarnings("ignore")
def test_the_smallest_corpus(settings):
    model = multivec.train([["word"]], min_count=1, **settings)
    assert model.words() == ["word"] and np.isfinite(model.matrix()).all()


def test_a_text_in_one_line_is_learned_as_well_as_in_many():
    random = np.random.default_rng(0)
    words = np.array(["".join(letters) for letters in random.choice(list("abcde"), (3000, 7))])
    text = words[random.zipf(1.2, 400_000) % 3000].tolist()
    whole, cut = (
        multivec.train(lines, sample=0, epochs=2, threads=1, dim=16).losses
        for lines in ([text], [text[start : start + 100] for start in range(0, len(text), 100)])
    )
    assert whole == pytest.approx(cut, abs=0.02)
