"""A continued model's rows are in no order. Whatever goes by frequency must not notice."""

import numpy as np
import pytest

import multivec
from multivec import Model, evaluation
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.subwords import NgramIndex, Subwords
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.jobs import map as mapping
from multivec.jobs.explore.content import page_content

SIZE, DIM, LIMIT = 300, 16, 40
FREQUENT = [f"e{rank}" for rank in range(LIMIT)]


def model_of(shuffle):
    """e7 is the word of rank 7. It translates to d7, except among the rare half, whose vectors are noise."""
    random = np.random.default_rng(0)
    meanings, counts = random.standard_normal((SIZE, DIM)), 7 * np.arange(SIZE, 0, -1)
    subwords = Subwords(NgramIndex(50, 3, 4), Storage(random.standard_normal((50, DIM), np.float32)))
    languages = {}
    for seed, lang in enumerate(("en", "de")):
        noise = np.where(np.arange(SIZE) < SIZE // 2, 0.1, 10)[:, None] * random.standard_normal(meanings.shape)
        ranks = np.random.default_rng(seed).permutation(SIZE) if shuffle else np.arange(SIZE)
        vocabulary = Vocabulary([f"{lang[0]}{rank}" for rank in ranks], counts[ranks], counts[ranks] // 2, 5000)
        languages[lang] = Language.of(vocabulary, np.float32(meanings + noise)[ranks])
    return Model(Space(languages, "words", subwords=subwords))


@pytest.fixture(scope="module")
def ordered():
    return model_of(shuffle=False)


@pytest.fixture(scope="module")
def shuffled():
    return model_of(shuffle=True)


def assert_alike(found, expected):
    assert [entry[:-1] for entry in found] == [entry[:-1] for entry in expected] != []
    assert [entry[-1] for entry in found] == pytest.approx([entry[-1] for entry in expected], abs=1e-5)


def test_words_of_equal_count_keep_their_order():
    vocabulary = Vocabulary(list("abcde"), np.array([2, 9, 2, 9, 5]))
    assert vocabulary.frequent_words(None) == list("bdeac")
    assert vocabulary.frequent_words(3) == list("bde")


@pytest.mark.parametrize("to", ["en", "de"])
@pytest.mark.parametrize("among", [None, lambda word: "1" in word, ["e3", "d3", "e200", "d200"]])
def test_nearest_and_analogy(ordered, shuffled, to, among):
    options = {"lang": "en", "to": to, "k": SIZE, "limit": LIMIT, "among": among}
    assert_alike(shuffled.nearest("e5", **options), ordered.nearest("e5", **options))
    assert_alike(shuffled.analogy("e1", "e2", "e99", **options), ordered.analogy("e1", "e2", "e99", **options))


@pytest.mark.parametrize("limit", [None, LIMIT])
def test_lexicon(ordered, shuffled, limit):
    entries = list(shuffled.lexicon(limit=limit))
    assert [entry[0] for entry in entries[:LIMIT]] == FREQUENT
    assert_alike(entries, list(ordered.lexicon(limit=limit)))


def test_load(ordered, shuffled, tmp_path):
    shuffled.save(tmp_path / "model.multivec")
    cut, texts = multivec.load(tmp_path / "model.multivec", limit=LIMIT), ["e1 e30 unseen"]
    assert cut.words("en") == FREQUENT
    np.testing.assert_array_equal(cut.matrix("de"), ordered.matrix("de")[:LIMIT])
    np.testing.assert_array_equal(cut.embed(texts, "en"), ordered.embed(texts, "en"))


@pytest.mark.parametrize("name", ["words.vec", "words.bin"])
def test_export(ordered, shuffled, tmp_path, name):
    shuffled.export(tmp_path / name, "en", limit=LIMIT)
    exported = multivec.load(tmp_path / name)
    assert exported.words() == FREQUENT
    np.testing.assert_allclose(exported.matrix(), ordered.matrix("en")[:LIMIT], atol=1e-4)


@pytest.mark.parametrize("limit", [None, SIZE])
def test_a_whole_vector_file_lists_its_words_by_frequency(shuffled, tmp_path, limit):
    """It has no counts, so its order is all that a reader can go by."""
    shuffled.export(tmp_path / "words.vec", "en", limit=limit)
    assert multivec.load(tmp_path / "words.vec", limit=LIMIT).words() == FREQUENT


def test_the_page(ordered, shuffled):
    found, expected = (page_content(model.space, 2 * LIMIT) for model in (shuffled, ordered))
    assert found["languages"][0]["words"] == FREQUENT
    assert found["languages"][1]["counts"] == expected["languages"][1]["counts"]
    assert found["vectors"] == expected["vectors"]


def test_the_analogy_test(ordered, shuffled):
    triples = [FREQUENT[at : at + 3] for at in range(30)]
    questions = [("near", *words, ordered.analogy(*words, "en", limit=LIMIT)[0][0]) for words in triples]
    questions += [("rare", "e1", "e2", "e3", f"e{rank}") for rank in range(LIMIT, SIZE)]
    total = evaluation.analogy(shuffled, questions, "en", limit=LIMIT).total
    assert (total.accuracy, total.covered) == (100, 30)


def test_map(ordered, shuffled, monkeypatch):
    monkeypatch.setattr(mapping, "_STAGES", ((50, 10), (100, 5)))
    dictionary = [(f"e{rank}", f"d{rank}") for rank in range(20)]
    found, expected = [
        multivec.map(model.select("en"), model.select("de"), dictionary=dictionary) for model in (shuffled, ordered)
    ]
    np.testing.assert_allclose(found.vector(ordered.words("de"), "de"), expected.matrix("de"), atol=1e-4)
    assert all(word[1:] == translation[1:] for word, translation, _ in found.lexicon(limit=100))


@pytest.mark.parametrize("method", ["idf", "sif"])
def test_an_unseen_word_weighs_as_the_rarest(shuffled, method):
    language = shuffled.space.languages["en"]
    unseen, rarest = language.statistics.weights(np.array([-1, language.vocabulary.rows[f"e{SIZE - 1}"]]), method)
    assert unseen == rarest


def test_of_words_that_mapping_folds_together_the_more_frequent_stays():
    cased = Language.of(Vocabulary(["Haus", "haus"], np.array([1, 99])), np.eye(2, dtype=np.float32))
    with pytest.warns(UserWarning, match="2 became 1"):
        assert mapping._lower_cased(cased, "de", "unicode").vectors[:].tolist() == [[0, 1]]
