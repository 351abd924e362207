"""An export for model2vec or sentence-transformers must rank texts as `embed` does by default."""

import dataclasses
import random

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import multivec
from multivec.base.text.tokenizers import rules_for, tokenize
from multivec.data import model_files
from multivec.data.vectors.storage import unit
from multivec.model import Model

WORDS = ["the", "a", "brücke", "οδός", "日", ",", "=1+1", "10\xa0km", "Apple"]
TEXTS = ["The BRÜCKE, a\u3000ΟΔΌΣ 日 本 apple", "", "aunknown", "Apple =1+1", "the " * 600 + "a " * 600]
QUESTIONS = [f"what is the {word}" for word in ("gout", "asthma", "leukemia", "diabetes", "measles", "mumps")]
SETTINGS = {"dim": 16, "seed": 1, "threads": 1, "epochs": 1, "subwords": False, "progress": False}


def assert_same_directions(model, texts, folder):
    model.export(folder, format="model2vec")
    exported = pytest.importorskip("model2vec").StaticModel.from_pretrained(folder)
    expected = unit(model.embed(texts))
    assert expected.any(axis=1).all()
    np.testing.assert_allclose(exported.encode(texts), expected, atol=1e-4)


def exported_tokenizer(space, folder, lang="en"):
    model_files.export(space, folder, lang=lang, format="model2vec")
    return pytest.importorskip("tokenizers").Tokenizer.from_file(str(folder / "tokenizer.json"))


@pytest.mark.parametrize("method", ["idf", "sif"])
def test_words_are_weighted_by_the_default_method(method, tmp_path):
    space = multivec.train(multivec.Text(QUESTIONS * 20, lang="en"), **SETTINGS).space
    if method == "sif":
        language = space.languages["en"]
        language = dataclasses.replace(language, statistics=dataclasses.replace(language.statistics, idf=None))
        space = dataclasses.replace(space, languages={"en": language})
    assert space.default_method == method
    assert_same_directions(Model(space), QUESTIONS, tmp_path)


def test_phrases_are_found(tmp_path):
    chance = random.Random(0)
    fillers = [f"word{first}{second}" for first in "abcdef" for second in "abcdef"]
    lines = [f"{chance.choice(fillers)} new york {' '.join(chance.choices(fillers, k=4))}" for _ in range(300)]
    model = multivec.train(lines, phrases=True, **SETTINGS)
    assert "new york" in model.words()
    assert_same_directions(model, ["New  York, wordab", "york new", "renew york wordcd"], tmp_path)


@pytest.mark.parametrize(
    ("tokenizer", "words", "texts"),
    [
        ("unicode", ["sku", "-", "3", "19", "sku-3", "covid"], ["SKU-3 covid", "(covid-19)", "sku-33", "sku-3-item"]),
        ("unicode", ["我们", "学校", "在", "学", "ประเทศ"], ["我们在学校", "我们 在 学院", "รักประเทศ"]),
        ("spaces", ["the", "garden", ".", "e.g.", "c++", "(", "-"], ["The garden.", "(e.g. C++", "the-garden"]),
        ("spaces", ["New York", "New", "York", "us", "US"], ["in New York", "US us us"]),
    ],
)
def test_known_words_are_found_within_unknown_tokens(tokenizer, words, texts, make_space, tmp_path):
    assert_same_directions(Model(make_space(words, tokenizer=tokenizer)), texts, tmp_path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("tokenizer", ["unicode", "words", "spaces"])
@pytest.mark.parametrize("float16", [False, True])
@pytest.mark.parametrize("tool", ["model2vec", "sentence_transformers"])
def test_a_model_without_counts_gives_the_mean(tool, tokenizer, float16, make_space, tmp_path):
    module, space = pytest.importorskip(tool), make_space(WORDS, tokenizer=tokenizer)
    model_files.export(space, tmp_path, lang="en", format=tool, float16=float16)
    load = module.StaticModel.from_pretrained if tool == "model2vec" else module.SentenceTransformer
    # The export cannot ignore letter case where the vocabulary has capitals, as this one does.
    texts = ["the brücke, a οδός", *TEXTS[1:]] if tokenizer == "spaces" else TEXTS
    expected = unit(Model(space).embed(texts))
    np.testing.assert_allclose(load(str(tmp_path)).encode(texts), expected, atol=5e-3 if float16 else 1e-4)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    text=st.text(
        "aA_1ΣσΟİßǅ\u0301\u030cJ\u200c\u200d日のカー々한कि😀.'▁ \t\n\x1c\x85\xa0\u2028\u200b\ufeff", max_size=30
    ),
    tokenizer=st.sampled_from(["words", "spaces"]),
)
@example(text=". A\u200cΣ Σ\u0301Σ Ο'Σ", tokenizer="words")
def test_the_exported_tokenizer_is_ours(text, tokenizer, make_space, tmp_path_factory):
    tokens = tokenize(text, tokenizer)
    # With `spaces`, an unknown token is searched for known words, so there all the tokens must be known.
    words = list(dict.fromkeys(["a", *(tokens if tokenizer == "spaces" else tokens[1:])]))
    exported = exported_tokenizer(make_space(words, tokenizer=tokenizer), tmp_path_factory.getbasetemp() / "tokenizer")
    assert exported.encode(text).ids == [words.index(token) for token in tokens if token in words]


@pytest.mark.parametrize("lang", ["en", "tr", "uz"])
def test_the_exported_unicode_tokenizer_is_ours(lang, make_space, tmp_path):
    chance, units = random.Random(0), [*"aIl1_ΣΟİß\u0301\u200c\u200d\xadमि한😀🇩🏽.,-'’ʼжﬁ \xa0", "&amp;", "&apos;"]
    units = [unit for unit in units if unit != "Σ" or lang != "uz"]  # Its lower case looks past an apostrophe.
    texts = ["".join(chance.choices(units, k=8)) for _ in range(500)]
    expected = [tokenize(text, rules_for("unicode", lang)) for text in texts]
    words = list(dict.fromkeys(token for tokens in expected for token in tokens))
    exported = exported_tokenizer(make_space(words, tokenizer="unicode", lang=lang), tmp_path, lang)
    assert [[words[row] for row in exported.encode(text).ids] for text in texts] == expected
