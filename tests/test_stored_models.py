"""A model of each format version stays here for good, with the answers that it gave. Never write them again."""

import json
from pathlib import Path

import numpy as np
import pytest

import multivec
from multivec.data.model_files import native

MODELS = sorted((Path(__file__).parent / "data/models").glob("format-*.multivec"))
CLASSIFIER = MODELS[0].with_name("classifier-4.multivec")
PAIRS = [("The dog sleeps in the garden.", "Der Hund schläft im Garten."), ("The cat drinks.", "Das Haus ist alt.")]


def answers(model):
    german, english = model.space.languages["de"], [first for first, _ in PAIRS]
    settings = model.settings
    return {
        "facts": [*model.languages, model.dim, settings.hs, settings.documents, settings.seed, model.document_ids[-1]],
        "words": [model.words("en")[:5], model.words("de")[-5:]],
        "links": [[list(link) for link in links] for links in model.align(PAIRS)],
        "losses": model.losses,
        "weights": model.matrix("de", "concat").sum(axis=0),
        "tree": [*german.weights.nodes[:].sum(axis=0), *german.weights.tree[:9], *german.vocabulary.counts[:3]],
        "documents": model.documents.sum(axis=0),
        "unseen": model.vector("gardens", "en"),
        "texts": [model.embed(english, "en", method) for method in ("mean", "idf", "sif")],
        "scores": list(model.score(PAIRS)),
    }


def test_there_is_a_model_of_the_format_that_is_written():
    assert [path.stem for path in MODELS] == [f"format-{n + 1}" for n in range(native.VERSION)]


def test_a_stored_index_opens_with_its_compact_model(monkeypatch):
    """The recorded scores are for these parameters of BM25, and for weights of translations that were not rounded."""
    for name, value in {"K1": 1.2, "B": 0.75, "IDF_EXPONENT": 1}.items():
        monkeypatch.setattr(f"multivec.jobs.search.constants.{name}", value)
    path = MODELS[0].with_name("index-4.multivec")
    index, expected = multivec.load(path), json.loads(path.with_suffix(".json").read_bytes())
    assert index.space.is_compact
    hits = dict(index.search(PAIRS[0][1], k=3, lang="de"))
    assert list(hits) == list(expected) and hits == pytest.approx(expected, abs=2e-3)
    assert index.add(["Rule NET-B204"], ids=["new"]).remove(["t0"]).search("b204", lang="en")[0].id == "new"


def test_a_stored_classifier_opens_whole():
    classifier, expected = multivec.load(CLASSIFIER), json.loads(CLASSIFIER.with_suffix(".json").read_bytes())
    assert classifier.labels == expected["labels"] and classifier.adaptations
    for lang, texts in zip(("en", "de"), zip(*PAIRS, strict=True), strict=True):
        np.testing.assert_allclose(classifier.probabilities(texts, lang), expected[lang], atol=1e-4)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_stored_model_opens_whole(path):
    model = multivec.load(path)
    found = answers(model)
    for name, expected in json.loads(path.with_suffix(".json").read_text(encoding="utf-8")).items():
        if name in ("facts", "words", "links"):
            assert found[name] == expected
        else:
            np.testing.assert_allclose(found[name], expected, atol=1e-3, err_msg=name)
    assert model.embed([PAIRS[0][0]], "en", "infer").any()


def answers_for_texts(model):
    texts = ["The old man’s gardens: SKU-3 in the ﬁeld.", "There is a school. 我喜欢学校"]
    return {
        "tokens": [[token.word for token in model.tokenize(text)] for text in texts],
        "vectors": np.round([model.embed(texts, method=method) for method in ("idf", "infer")], 5).tolist(),
    }


def test_a_stored_model_keeps_its_phrases_and_word_ngrams():
    path = MODELS[0].with_name("phrases-2.multivec")
    model, expected = multivec.load(path), json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    assert "there is" in model.words() and answers_for_texts(model)["tokens"] == expected["tokens"]
    np.testing.assert_allclose(answers_for_texts(model)["vectors"], expected["vectors"], atol=1e-3)


QUERIES = ["The old gardeners sleep.", "Rule NET-B204 for a sofa"]


def answers_of_format_5(stored):
    """A model's text vectors, a classifier's probabilities, or what an index holds. Its ranking may improve."""
    if isinstance(stored, multivec.Index):
        hits = [stored.search(query, k=1)[0] for query in ("water", "b204")]
        return {"facts": [stored.ids[-1], stored.info(), *([hit.id, hit.text, hit.translation] for hit in hits)]}
    if isinstance(stored, multivec.Classifier):
        return {"facts": [stored.labels, stored.report.by_label[0].label], "numbers": stored.probabilities(QUERIES)}
    numbers = [*stored.embed(QUERIES), stored.vector("garden")]
    return {"facts": [stored.dim, stored.info()["related"]], "numbers": numbers}


@pytest.mark.parametrize("name", ["text-level-5", "adapted-5", "classifier-5", "index-5"])
def test_the_parts_of_format_5_open_whole(name):
    path = MODELS[0].with_name(f"{name}.multivec")
    found, expected = answers_of_format_5(multivec.load(path)), json.loads(path.with_suffix(".json").read_bytes())
    assert found["facts"] == expected["facts"]
    np.testing.assert_allclose(found.get("numbers", []), expected.get("numbers", []), atol=1e-4)
