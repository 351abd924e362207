"""One word or one pair gets what it gets in a list."""

from dataclasses import replace

import numpy as np
import pytest

from multivec import Model, Settings
from multivec.data.vectors import storage
from multivec.data.vectors.storage import cosine, row_cosines
from multivec.data.vectors.top_k import best_of


@pytest.mark.parametrize("size", [0, 1, 5, 33, 1000])
@pytest.mark.parametrize("k", [1, 3, 40])
def test_the_best_of_one_query_match_a_stable_sort(size, k):
    scores = np.random.default_rng(size).integers(-50, 50, size).astype(np.float32)
    assert best_of(scores, k).tolist() == np.argsort(-scores, kind="stable")[:k].tolist()


@pytest.mark.parametrize("kind", ["copied", "in place", "compact"])
@pytest.mark.parametrize("size", [1, 3, 500])
def test_the_neighbours_of_one_word(random_model, monkeypatch, kind, size):
    if kind == "in place":
        monkeypatch.setattr(storage, "_MAX_COPIED_NUMBERS", 0)
    model = random_model(size).compacted() if kind == "compact" else random_model(size)
    words = model.words("de")[:3] * 2
    for word, expected in zip(words, model.nearest(words, "de", k=5), strict=True):
        alone = model.nearest(word, "de", k=5)
        assert dict(alone) == pytest.approx(dict(expected), abs=1e-6) and list(dict(alone)) == list(dict(expected))
        assert alone == model.nearest([word], "de", k=5)[0] == model.nearest(word.upper(), "de", "de", k=5)


def test_rare_words_are_discounted_for_one_word_too(small_model):
    model = Model(replace(small_model.space, settings=Settings(dim=32, discount_rare=True)))
    alone = dict(model.nearest("dog", "en"))
    assert alone == pytest.approx(dict(model.nearest(["dog", "cat"], "en")[0]), abs=1e-6)
    assert alone["us"] == pytest.approx(0.85 * model.similarity("dog", "us", "en"), abs=1e-6)


@pytest.mark.parametrize("scale", [0, 1e-30, 1, 1e30])
def test_the_cosine_of_one_pair(scale):
    first, second = np.random.default_rng(0).standard_normal((2, 50, 7), np.float32) * np.float32(scale)
    assert list(map(cosine, first, second)) == row_cosines(first, second).tolist()
    assert set(map(cosine, first, first)) == {1 if scale else 0}


def test_the_vector_of_one_word_is_a_copy(small_model):
    small_model.vector("dog", "en")[:] = 0
    vector = small_model.vector("dog", "en")
    assert vector.any() and (vector == small_model.vector(["dog"], "en")[0]).all()
