"""One lookup finds the words of raw text, for queries, `embed` and `evaluate` alike."""

import numpy as np
import pytest

import multivec
from multivec import Model, evaluation, sample
from multivec.base.text.block import TextBlock
from multivec.engines.embedding.reading import read_words

KEYS = [
    "dog",
    "garden",
    "Paris",
    "US",
    "us",
    "U.S.",
    "well-known",
    "iPhone",
    "it",
    "s",
    "c",
    "学校",
    "去",
    "👍",
    ".",
    "(",
    "'",
]


@pytest.fixture
def model(make_space):
    return Model(make_space(KEYS, dim=32))


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("Dog garden. (Paris)", "dog garden . ( Paris"),
        ("US us Us paris IPHONE", "US us us Paris iPhone"),
        ("U.S., “Well-Known”", "U.S. well-known"),
        ("dog,garden It’s", "dog garden it ' s"),
        ("gar\xadden 去学校", "garden 去 学校"),
    ],
)
def test_raw_text_finds_a_vector_files_words(model, text, known):
    words, lines = read_words(model.space.lookup("en"), TextBlock.of([text]))
    assert [words[token] for token in lines.tokens if words[token] in KEYS] == known.split()
    np.testing.assert_allclose(model.embed([text])[0], model.vector(known.split()).mean(axis=0), atol=1e-6)


def test_typed_words(model):
    np.testing.assert_array_equal(model.vector(["Dog", "garden.", "(paris)"]), model.vector(["dog", "garden", "Paris"]))
    assert model.similarity("Dog", "garden.") == model.similarity("dog", "garden")
    assert "C++" not in model and "dog garden" not in model


def test_token_lists_are_taken_as_they_are(model):
    np.testing.assert_array_equal(model.embed([["Dog", "garden"]])[0], model.vector("garden"))


def test_a_model_of_tokenised_text_reads_raw_text():
    model = multivec.train(["it ' s the dog ' s sku - 3 ."] * 9, dim=8, epochs=1)
    assert model.similarity("It’s the dog's SKU-3.", "it ' s the dog ' s sku - 3 .") == pytest.approx(1)


@pytest.mark.parametrize("method", ["mean", "idf", "sif", "infer"])
def test_punctuation_alone_is_an_unknown_text(method):
    model = multivec.train(sample.ENGLISH, dim=8, epochs=1)
    with pytest.warns(UserWarning, match="2 of 3 texts had no known word"):
        vectors = model.embed(["Собака спит.", ". . .", "The dog."], method=method)
    assert vectors.any(axis=1).tolist() == [False, False, True]


def test_an_emoji_is_a_word(model):
    assert model.embed(["👍!"]).any()


def test_evaluate_reports_what_embed_delivers(model):
    pairs = [("Dog garden.", "(Paris) dog", 1), ("US dog!", "us, garden", 3), ("iphone Dog", "It’s Paris", 2)]
    result = evaluation.similarity(model, [*pairs, ("Собака.", "dog garden", 5)])
    values = model.similarity([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    assert (result.covered, result.total) == (3, 4)
    assert result.pearson == pytest.approx(np.corrcoef(values, [1, 3, 2])[0, 1], abs=1e-4)
