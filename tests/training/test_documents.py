import numpy as np
import pytest

import multivec
from multivec import Parallel, Text, sample


@pytest.mark.parametrize("loss", [{}, {"negative": 0, "hs": True}])
@pytest.mark.parametrize(
    "kind",
    [
        {"documents": "dm"},
        {"documents": "dbow", "train_words": False},
        {"documents": "dbow", "train_words": True},
        {"documents": "dbow", "train_words": True, "architecture": "cbow"},
    ],
)
def test_documents_and_words_are_both_trained(corpora, kind, loss):
    lines = corpora.topical(1000, length=60, shared=0.7)  # a window alone often does not tell the topic
    model = multivec.train(lines[:800], dim=16, sample=0, **kind, **loss)
    assert corpora.document_accuracy(model.documents) > 0.9
    assert corpora.topic_accuracy(model) > 0.9
    assert corpora.document_accuracy(model.embed(lines[800:], method="infer")) > 0.9


def test_every_line_has_its_row(corpora):
    lines = [" ".join(line) for line in corpora.topical(400)]
    with pytest.warns(UserWarning, match="1 lines have no word"):
        model = multivec.train(["", *lines, "unheard", "the1", ""], documents="dm", dim=16, min_count=2, sample=1e-7)
    assert model.documents.any(axis=1).tolist() == [False, *[True] * 400, False, True, False]


def test_ids_cost_one_row_each(corpora):
    ids = [10**12 + line for line in range(100)]
    model = multivec.train(Text(corpora.topical(100), ids=ids), documents="dbow", dim=16)
    assert model.documents.shape == (100, 16)
    assert list(model.document_ids) == ids


@pytest.mark.parametrize("documents", ["dm", "dbow", None])
def test_a_pair_shares_a_vector_and_either_language_is_inferred_into_one_space(corpora, documents):
    plain, new = corpora.topical(800, length=30), corpora.topical(80, seed=1, length=30)
    pairs = Parallel(plain, corpora.encipher(plain, corpora.GREEK), langs=("en", "el"))
    model = multivec.train(pairs, documents=documents, dim=16)
    assert documents is None or model.documents.shape == (800, 16)
    english = model.embed(new, lang="en", method="infer")
    greek = model.embed(corpora.encipher(new, corpora.GREEK), lang="el", method="infer")
    nearest = (english @ (greek / np.linalg.norm(greek, axis=1)[:, None]).T).argmax(axis=1)
    assert np.mean(nearest % 8 == np.arange(80) % 8) > 0.75  # chance is one in eight


@pytest.mark.parametrize("architecture", ["cbow", "skipgram"])
def test_an_inferred_vector_depends_on_its_text_alone(corpora, architecture, tmp_path):
    multivec.train(corpora.topical(400), dim=16, architecture=architecture).save(tmp_path / "model")
    model, texts = multivec.load(tmp_path / "model"), [" ".join(line) for line in corpora.topical(3000, seed=2)]
    together = model.embed(texts, method="infer", threads=2)
    np.testing.assert_array_equal(model.embed(texts[::-1], method="infer", threads=1)[::-1], together)
    np.testing.assert_array_equal(model.embed(texts[77:78], method="infer")[0], together[77])
    with pytest.warns(UserWarning, match="2 of 3 texts"):
        assert model.embed(["", "???", "the1"], method="infer").any(axis=1).tolist() == [False, False, True]


def test_the_lines_of_a_small_corpus_find_themselves():
    lines = sample.ENGLISH.read_text(encoding="utf-8").splitlines()
    model = multivec.train(lines, documents="dbow", seed=1)
    assert np.mean([model.nearest_documents(line, k=1)[0][0] == row for row, line in enumerate(lines[:50])]) > 0.9


@pytest.mark.parametrize("train_words", [False, True])
def test_word_order_tells_documents_apart(train_words, tmp_path):
    """Both classes have the same words."""
    random, pairs = np.random.default_rng(0), [(f"a{n}", f"b{n}") for n in range(20)]
    lines = [
        [word for at in random.integers(20, size=15) for word in pairs[at][:: 1 - 2 * (row % 2)]] for row in range(400)
    ]

    def accuracy(vectors):
        return np.mean((vectors @ vectors.T - 99 * np.eye(400)).argmax(axis=1) % 2 == np.arange(400) % 2)

    multivec.train(lines, documents="dbow", train_words=train_words, seed=1, dim=16).save(tmp_path / "model")
    model = multivec.load(tmp_path / "model")
    assert accuracy(model.documents) > 0.9  # With word training, seeds give 0.93 to 0.97.
    np.testing.assert_allclose(model.embed(lines, method="infer"), model.documents, atol=1e-5)
    settings = {"documents": "dbow", "train_words": train_words, "seed": 1, "dim": 16}
    assert accuracy(multivec.train(lines, **settings, one_step=False).embed(lines, method="infer")) > 0.95
    assert accuracy(multivec.train(lines, **settings, word_ngrams=1).documents) < 0.7


def test_one_step_is_the_expected_gradient_at_zero(corpora):
    lines = corpora.topical(200)
    model = multivec.train(lines, documents="dbow", train_words=False, word_ngrams=1, sample=0, dim=8)
    outputs = model.matrix(weights="output").astype(np.float64)
    noise = model.space.languages["und"].vocabulary.counts ** model.settings.noise_exponent
    gradient = model.vector(lines[3], weights="output").mean(axis=0) - noise @ outputs / noise.sum()
    np.testing.assert_allclose(model.documents[3], 4 * gradient / np.linalg.norm(gradient), atol=1e-4)


def test_a_corpus_without_a_repeated_ngram():
    assert multivec.train(["a b", "c d"], documents="dbow", dim=8).embed(["a b"], method="infer").any()


@pytest.mark.parametrize("settings", [{}, {"train_words": False}, {"one_step": False}, {"documents": "dm"}])
def test_frozen_documents_are_inferred_as_before(settings, tmp_path):
    lines = sample.ENGLISH.read_text(encoding="utf-8").splitlines()
    old = new = multivec.train(lines, **{"documents": "dbow", "dim": 16, "epochs": 3} | settings)
    for word in ("gasket", "piston"):
        multivec.train([f"The {word} is in the garden."] * 300, init=new, freeze=True).save(tmp_path / word)
        new = multivec.load(tmp_path / word)
        np.testing.assert_allclose(new.embed(lines, method="infer"), old.embed(lines, method="infer"), atol=1e-5)
    with pytest.warns(UserWarning, match="match the stored paragraph vectors less well"):
        assert multivec.load(tmp_path / "piston", limit=50).embed(lines[:1], method="infer").any()


def test_punctuation_alone_is_no_document():
    with pytest.warns(UserWarning, match="1 lines have no word"):
        assert multivec.train(["...", "a b.", "b a."], documents="dbow").documents.any(axis=1).tolist() == [
            False,
            True,
            True,
        ]
