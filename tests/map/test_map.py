from dataclasses import replace

import numpy as np
import pytest

import multivec
from multivec import InputError, Model, Parallel, sample
from multivec.data.space import Space
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.language import Language
from multivec.data.vectors.subwords import NgramIndex, Subwords

DICTIONARY = [(f"e{row}", f"d{row}") for row in range(20)]  # fewer pairs than dimensions


def map_spaces(first, second, langs=None, dictionary=None):
    return multivec.map(Model(first), Model(second), langs=langs, dictionary=dictionary).space


def alone(language, name="und", tokenizer="words", **parts):
    return Space({name: language}, tokenizer, **parts)


def respelt(language, word_keys):
    return replace(
        language, vocabulary=replace(language.vocabulary, words=list(map(word_keys, language.vocabulary.words)))
    )


def accuracy(space):
    return np.mean([word[1:] == found[1:] for word, found, _ in Model(space).lexicon()])


@pytest.fixture(scope="module")
def sides(space):
    """German is turned, moved and scaled."""
    rotation = np.linalg.qr(np.random.default_rng(1).standard_normal((32, 32)))[0]
    german = space.languages["de"]
    return space.languages["en"], Language.of(german.vocabulary, np.float32(7 * (german.vectors[:] @ rotation + 0.3)))


def test_self_learning_recovers_the_rotation_from_a_few_pairs(sides, tmp_path):
    (tmp_path / "pairs.csv").write_text("".join(f"{a.upper()};{b}\n" for a, b in DICTIONARY))
    Model(map_spaces(*map(alone, sides), ("en", "de"), tmp_path / "pairs.csv")).save(tmp_path / "both.multivec")
    model = multivec.load(tmp_path / "both.multivec")
    assert accuracy(model.space) > 0.99
    assert model.similarity("e100 e200 e300", "d300 d100 d200", "en", "de", method="idf") > 0.9
    np.testing.assert_array_equal(model.space.languages["de"].vocabulary.counts, sides[1].vocabulary.counts)


def test_identical_words_serve_as_the_dictionary(sides):
    german = respelt(sides[1], lambda word: f"e{word[1:]}" if word.endswith("77") or word.endswith("55") else word)
    space = map_spaces(alone(sides[0], "en"), alone(german, "de"))
    assert list(space.languages) == ["en", "de"]
    assert accuracy(space) > 0.99


def test_a_dictionary_the_other_way_round(sides):
    with pytest.warns(UserWarning, match="read as de to en"):
        assert accuracy(map_spaces(*map(alone, sides), ("en", "de"), [pair[::-1] for pair in DICTIONARY])) > 0.99


@pytest.mark.parametrize("wide", [0, 1])
def test_the_narrower_side_is_padded(sides, wide):
    languages = list(sides)
    wider = np.hstack([sides[wide].vectors[:], np.ones((1200, 8), np.float32)])
    languages[wide] = Language.of(sides[wide].vocabulary, wider)
    space = map_spaces(*map(alone, languages), ("en", "de"), DICTIONARY)
    assert space.dim == 40
    assert accuracy(space) > 0.99


def test_cased_vectors_follow_the_other_models_tokenizer(sides):
    german = respelt(sides[1], lambda word: "d500" if word == "d1199" else word.upper())
    with pytest.warns(UserWarning, match="1,200 became 1,199"):
        model = Model(map_spaces(alone(sides[0]), alone(german, tokenizer="spaces"), ("en", "de"), DICTIONARY))
    assert model.nearest("D500", "de", "en")[0][0] == "e500"
    assert model.similarity("E400, e500!", "D400, D500!", "en", "de") > 0.9
    assert model.space.languages["de"].vocabulary.counts.sum() == german.vocabulary.counts.sum()


def test_what_no_longer_fits_is_dropped(sides):
    vectors = sides[1].vectors
    german = Language.of(sides[1].vocabulary, vectors[:], vectors[:])
    german = replace(german, statistics=replace(german.statistics, common=np.eye(1, 32, dtype=np.float32)))
    second = alone(german, subwords=Subwords(NgramIndex(1200, 3, 5), vectors), documents=Documents(vectors))
    with pytest.warns(UserWarning, match="keep paragraph vectors"):
        space = map_spaces(alone(sides[0]), second, ("en", "de"), DICTIONARY)
    mapped = space.languages["de"]
    assert (space.subwords, space.documents, mapped.weights.output, mapped.statistics.common) == (None,) * 4


def test_a_failed_mapping_is_reported(sides):
    noise = Language.of(sides[1].vocabulary, np.random.default_rng(2).standard_normal((1200, 32), np.float32))
    with pytest.warns(UserWarning, match="probably failed"):
        map_spaces(alone(sides[0]), alone(noise), ("en", "de"), [(f"e{row}", f"d{row}") for row in range(300)])


@pytest.mark.parametrize(
    ("names", "langs", "dictionary", "message"),
    [
        (("und", "und"), None, DICTIONARY, "name the two"),
        (("und", "und"), ("en", "EN"), DICTIONARY, "two different names"),
        (("en", "de"), ("de", "en"), DICTIONARY, "order of the models"),
        (("en", "de"), None, None, "share 0 words"),
        (("en", "de"), None, [("cat", "Katze")], "know 0 of"),
    ],
)
def test_refusals(sides, names, langs, dictionary, message):
    with pytest.raises(InputError, match=message):
        map_spaces(*map(alone, sides, names), langs, dictionary)


@pytest.fixture(scope="module")
def both():
    return multivec.train(Parallel(sample.ENGLISH, sample.GERMAN), seed=1)


def test_the_aligner_follows_a_language_that_is_renamed(both, tmp_path):
    multivec.map(both, multivec.train(sample.ENGLISH.read_text("utf-8").splitlines()), langs=("en-GB", "fr")).save(
        tmp_path / "three"
    )
    assert multivec.load(tmp_path / "three").info()["pairs"] == [["en-GB", "de"]]


def test_compact_models_keep_their_weights_of_words(both):
    english = both.select("en").compacted()
    assert multivec.map(english, english, langs=("old", "new")).embed(["a dog"], "old", "idf").any()


@pytest.mark.filterwarnings("error")
def test_two_languages_of_one_model_are_not_reported_as_lost(both):
    dictionary = [(word, translation) for word, translation, _ in both.lexicon(limit=200)]
    assert multivec.map(both, both, langs=("en", "de"), dictionary=dictionary).languages == ("en", "de")
