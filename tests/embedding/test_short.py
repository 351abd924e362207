"""One text alone gets the bits that it gets in a stream."""

import gc
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import multivec
from multivec import sample
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.subwords import NgramIndex, Subwords
from multivec.engines.embedding.short import short_embedder

PIECES = [
    "the",
    "Dog",
    "dogs",
    "doggish",
    "cat's",
    " ",
    " ",
    "  ",
    ".",
    "-",
    "_",
    "&amp;",
    "&#32;",
    "\t",
    "\n",
    "é",
    "中文",
    "\xa0",
    "2013",
    "dog-3",
    "собака",
]


@pytest.fixture(scope="module", params=[{}, {"subwords": False}, {"tokenizer": "spaces"}, {"tokenizer": "words"}])
def model(request):
    return multivec.train(sample.ENGLISH, dim=8, epochs=1, **request.param)


@pytest.mark.filterwarnings("ignore")
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=8), method=st.sampled_from([None, "mean", "sif"]))
@settings(derandomize=True, deadline=None)
def test_one_text_alone(model, pieces, method):
    text = "".join(pieces)
    np.testing.assert_array_equal(model.embed([text], method=method), model.embed([text] * 99, method=method)[:1])


def test_a_text_without_words_is_reported(model):
    with pytest.warns(UserWarning, match="1 of 1 texts had no known word"):
        assert not model.embed(["."]).any()


def test_long_texts_on_several_threads(model):
    texts = [" ".join(["dog", "doggish", "cat."] * count) for count in (1, 2, 3, 500, 800, 2000)] + ["dogs" * 600]
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(lambda text: model.embed([text + " dog"]), texts)))
    np.testing.assert_array_equal(alone, model.embed([text + " dog" for text in texts]))


def test_a_compact_model_is_freed_after_use(model):
    compact, texts = model.compacted(), ["The doggish dog-3.", "A cat"]
    np.testing.assert_array_equal(compact.embed(texts[:1]), compact.embed(texts)[:1])
    space = weakref.ref(compact.space)
    del compact
    gc.collect()
    assert space() is None


def test_the_padded_rows_of_a_model_that_was_just_trained_take_the_kernel():
    model = multivec.train(sample.ENGLISH, dim=5, epochs=1, text_steps=0)
    texts = ["The doggish dog.", "A cat"]
    np.testing.assert_array_equal(model.embed(texts[:1]), model.embed(texts)[:1])
    assert short_embedder(model.space, None, None)._pooler.pool(0) is not None


def test_a_wrong_language_is_reported(cipher_model):
    first, second = cipher_model.languages
    text = ",".join(cipher_model.words(second)[:20])
    with pytest.warns(UserWarning, match=f"looks like {second}"):
        cipher_model.embed([f"{text} {cipher_model.words(first)[0]}"], first)
    with warnings.catch_warnings(action="error"):
        cipher_model.embed([text], second)


@pytest.mark.parametrize(("shortest", "longest"), [(0, 2), (1, 1), (3, 6)])
def test_ngrams_in_buckets_as_fasttext_has_them(make_space, shortest, longest):
    buckets = Storage(np.random.default_rng(0).standard_normal((50, 4), np.float32))
    space = make_space(["dog", "."], subwords=Subwords(NgramIndex(50, shortest, longest), buckets))
    model, texts = multivec.Model(space), ["Dog, cat.", "собака 中文 é", "a"]
    np.testing.assert_array_equal(np.vstack([model.embed([text]) for text in texts]), model.embed(texts))
