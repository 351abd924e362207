import dataclasses

import numpy as np
import pytest

from multivec import InputError, Model
from multivec.base.errors import UnknownWordError
from multivec.data.vectors.storage import Storage, unit
from multivec.data.vectors.subwords import NgramIndex, Subwords


@pytest.fixture
def model(small_model):
    return small_model


def words_of(neighbours):
    return [word for word, _ in neighbours]


def changed(model, **fields):
    return Model(dataclasses.replace(model.space, **fields))


def test_an_exact_key_wins_over_the_tokenizer(model):
    for word, row in {"US": 8, "Us": 9, "DOG": 1, " dog\n": 1, "New York": 7}.items():
        np.testing.assert_array_equal(model.vector(word, "en"), model.matrix("en")[row])
    np.testing.assert_array_equal(model.vector("Ko\u0308nig", "DE-at"), model.matrix("de")[4])


@pytest.mark.parametrize("weights", ["input", "output", "sum", "concat"])
def test_vectors_are_rows_of_the_matrix(model, weights):
    np.testing.assert_array_equal(model.vector(["cat", "the"], "en", weights), model.matrix("en", weights)[[2, 0]])


@pytest.mark.parametrize(
    ("word", "hint"),
    [("dgo", "'dog'"), ("quen", "'queen'"), ("wommann", "'woman'"), ("hund", "lang to de"), ("the dog", "2 words")],
)
def test_an_unknown_word_comes_with_a_hint(model, word, hint):
    with pytest.raises(UnknownWordError, match=hint):
        model.nearest(word, "en")


def test_an_unseen_word_is_made_of_its_ngrams(model):
    subwords = Subwords(NgramIndex(50, 3, 4), Storage(np.random.default_rng(0).standard_normal((50, 32), np.float32)))
    np.testing.assert_array_equal(changed(model, subwords=subwords).vector("Dogs", "en"), subwords.compose(["dogs"])[0])


def test_nearest_within_a_language_is_by_cosine_and_leaves_the_word_out(random_model):
    model = random_model(300)
    cosines = unit(model.matrix("en")) @ unit(model.vector("en7", "en"))
    best = np.argsort(-cosines)[1:6]
    assert model.nearest("en7", "en", k=5) == [(f"en{row}", pytest.approx(cosines[row], abs=1e-6)) for row in best]
    assert len(model.nearest("en7", "en", k=10**9)) == 299


def test_nearest_across_languages_is_by_csls(random_model):
    model = random_model(300)
    cosines = unit(model.matrix("en")) @ unit(model.matrix("de")).T
    csls = 2 * cosines - np.sort(cosines, 1)[:, -10:].mean(1)[:, None] - np.sort(cosines, 0)[-10:].mean(0)
    assert (csls.argmax(1) != cosines.argmax(1)).any()
    for rank, expected in ((None, csls), ("cosine", cosines)):
        found = [best for [best] in model.nearest(model.words("en"), "en", "de", k=1, rank=rank)]
        assert words_of(found) == [f"de{row}" for row in expected.argmax(1)]
        np.testing.assert_allclose([score for _, score in found], expected.max(1), atol=1e-5)
    assert model.nearest("en3", "en", "de", among=["de9"]) == [("de9", pytest.approx(csls[3, 9], abs=1e-5))]


def test_nearest_takes_lists_and_vectors(model):
    assert model.nearest([], "en") == []
    for batch in (["dog", "cat"], np.array(["dog", "cat"]), model.vector(["dog", "cat"], "en")):
        assert [words_of(found) for found in model.nearest(batch, "en", "de", k=1)] == [["hund"], ["katze"]]
    assert model.nearest(model.vector("dog", "en"), "en", k=1) == [("dog", pytest.approx(1))]


def test_filters(model):
    assert set(words_of(model.nearest("dog", "en", among=["Cat", "dog", "zebra", "man"]))) == {"cat", "man"}
    assert set(words_of(model.nearest("dog", "en", "de", among=lambda word: "ö" in word))) == {"könig", "königin"}
    assert set(words_of(model.nearest("queen", "en", limit=2))) == {"the", "dog"}
    assert words_of(model.nearest("dog", "en", among={"cat", "man"}, limit=3)) == ["cat"]
    assert model.nearest("dog", "en", "de", among=[]) == []


@pytest.mark.parametrize(
    "options",
    [{"k": 0}, {"k": 1.5}, {"limit": -1}, {"among": "cat"}, {"rank": "best"}]
    + [{"word": word} for word in (None, 3, [None], np.zeros(32), np.ones(5))],
)
def test_bad_queries(model, options):
    with pytest.raises(InputError):
        model.nearest(**{"word": "dog", "lang": "en"} | options)


def test_analogy(model):
    answers = words_of(model.analogy("man", "King", "woman", lang="en"))
    assert answers[0] == "queen" and not {"man", "king", "woman"} & set(answers)
    assert words_of(model.analogy("man", "king", "woman", "en", "de", k=1)) == ["königin"]


def test_two_words_compare_by_plain_cosine(model):
    cosine = float(unit(model.vector("dog", "en")) @ unit(model.vector("katze", "de")))
    assert model.similarity("Dog", "Katze", "en", "de") == pytest.approx(cosine, abs=1e-6)
    assert model.distance("dog", "katze", "en", "de") == pytest.approx(1 - cosine, abs=1e-6)
    with pytest.raises(UnknownWordError):
        model.similarity("dog", "zebra", "en")
