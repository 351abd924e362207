import pickle

import numpy as np
import pytest

import multivec
from multivec import InputError, Parallel
from multivec.data.vectors.storage import row_cosines

PHRASES = {0: "New York", 1: "bank of America"}


def train(*sources, **settings):
    return multivec.train(*sources, **{"dim": 16, "seed": 1, "phrases": True, "progress": False} | settings)


def phrases(model, lang=None):
    return sorted(word for word in model.words(lang) if " " in word)


@pytest.fixture(scope="module")
def lines():
    """Four topics. "new" and "of" occur in all, and each phrase in one."""
    random, lines = np.random.default_rng(0), []
    for number in range(2000):
        words = [f"{'abcd'[number % 4]}{letter}" for letter in random.choice(list("mnopqrstuvwxyz"), 10)]
        words += ["of", "of", ",", *["new"] * (number % 5 == 0), *[PHRASES.get(number % 4, "")] * (number % 3 == 0)]
        lines.append(" ".join(filter(None, random.permutation(words))))
    return lines


@pytest.fixture(scope="module")
def model(lines, tmp_path_factory):
    train(lines).save(path := tmp_path_factory.mktemp("phrases") / "model")
    return pickle.loads(pickle.dumps(multivec.load(path)))


def test_collocations_are_found_and_nothing_else(model, lines):
    assert phrases(model) == ["bank of america", "new york"]
    assert model.info()["languages"]["und"]["tokens"] == sum(len(line.split()) for line in lines)
    assert not phrases(train(lines, phrases=False, epochs=1))


@pytest.mark.parametrize("typed", ["new york", "New  York", "new_york", "york"])
def test_a_phrase_and_its_words_both_have_good_vectors(model, typed):
    assert all(
        word[0] == "a"
        for word, _ in model.nearest(typed, k=5, among=lambda word: word not in ("new", "york", "new york"))
    )


def test_texts_use_them(model):
    texts = model.embed(["New York", "am new york, Bank of America new"], method="mean")
    np.testing.assert_allclose(texts[0], model.vector("new york"), atol=1e-6)
    np.testing.assert_allclose(
        texts[1], model.vector(["am", "new york", ",", "bank of america", "new"]).mean(axis=0), atol=1e-6
    )
    assert np.array_equal(model.embed([["new", "york"]], method="mean")[0], texts[0])
    assert np.array_equal(model.embed(["new_york"], method="mean")[0], texts[0])
    assert row_cosines(*np.split(model.embed(["new", "york"]), 2)) < 0.99  # a phrase never spans two texts


def test_exports_join_them_with_underscores(model, tmp_path):
    model.export(tmp_path / "a.vec")
    assert np.array_equal(multivec.load(tmp_path / "a.vec").vector("new_york"), model.vector("new york"))


def test_a_word_with_an_underscore_is_not_doubled(lines):
    assert "new york" not in train([*lines, *["new_york am"] * 5], epochs=1).words()


@pytest.mark.parametrize("freeze", [False, True])
def test_continuing_keeps_them_and_learns_more(model, lines, freeze):
    new = train([line.replace("New York", "San Diego") for line in lines], init=model, phrases=None, freeze=freeze)
    assert phrases(new) == ["bank of america", "new york", *["san diego"] * (not freeze)]
    np.testing.assert_allclose(new.embed(["New York"], method="idf")[0], new.vector("new york"), atol=1e-6)
    [text_vector] = new.space.text_lookup(new.languages[0], "learned").find(["new york"]).vectors
    np.testing.assert_allclose(new.embed(["New York"])[0], text_vector, atol=1e-6)


def test_a_phrase_finds_its_translation(lines):
    other = [
        line.replace("New York", "Nyc").upper().translate({ord("A") + n: 0x430 + n for n in range(26)})
        for line in lines
    ]
    both = train(Parallel(lines, other, langs=("en", "ru")), epochs=5)
    assert both.nearest("new york", "en", "ru", k=1)[0][0] == "ншв"
    assert next(both.align([(lines[0], other[0])]))


def test_a_cut_model(model, tmp_path):
    model.save(tmp_path / "model")
    for limit in range(1, len(model.words())):
        assert multivec.load(tmp_path / "model", limit=limit).embed(["of New York"]).any()


def test_integers_make_no_phrases():
    with pytest.raises(InputError, match="integers"):
        train([[1, 2, 3]] * 9)


def test_a_function_word_ends_no_phrase_but_a_frequent_noun_may():
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in random.choice(list("abcdefgh"), (3000, 6))]
    extras = ["according to", "to", "to", "european union", "european", "european"]
    lines = [" ".join(random.permutation([*random.choice(words, 20), extras[row % 6]])) for row in range(3000)]
    assert phrases(train(lines, epochs=1, subwords=False)) == ["european union"]


def test_continuing_an_export_doubles_no_phrase(model, lines, tmp_path):
    model.export(tmp_path / "a.vec")
    assert not phrases(train(lines, init=tmp_path / "a.vec", epochs=1))
    with pytest.raises(InputError, match="freeze keeps"):
        train(lines, init=model, freeze=True)
