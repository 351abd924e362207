"""A static model learns the user's jargon, keeps what it knew, and becomes an ordinary model."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pytest

import multivec
from multivec import InputError
from multivec.data.vectors.storage import Storage, unit
from multivec.data.vectors.subwords import hash_ngrams
from multivec.data.vectors.word_pieces import WordPieces

pytest.importorskip("tokenizers")

# Each topic has three words that the static model knows, and one of jargon.
TOPICS = [["dog", "cat", "sleep", "zorp"], ["king", "queen", "man", "blix"], ["garden", "house", "water", "vrag"]]
TEXTS = ["The dog sleeps on the sofa.", "Kingish couches, RX-100", "zorp 猫 the the the"]
QUICK = {"seed": 1, "threads": 1, "progress": False}


def lines(topics, count=300):
    chance = random.Random(0)
    return ["the " + " ".join(chance.choices(chance.choice(topics), k=5)) for _ in range(count)]


def cosine(model, first, second):
    return float(np.dot(*unit(model.embed([first, second]))))


@pytest.fixture(scope="module")
def adapted(static_folder):
    return multivec.train(multivec.Text(lines(TOPICS), lang="en"), init=static_folder, text_steps=20, **QUICK)


def test_jargon_moves_towards_its_topic(static_folder, adapted):
    untrained = multivec.train(lines(TOPICS), init=static_folder, text_steps=0, **QUICK)
    for *known, jargon in TOPICS:
        assert cosine(adapted, jargon, " ".join(known)) > cosine(untrained, jargon, " ".join(known)) + 0.2
        assert adapted.similarity(jargon, known[0]) > untrained.similarity(jargon, known[0])


def test_general_knowledge_is_kept(static_folder, adapted):
    static = multivec.load(static_folder)
    assert adapted.count("sofa") == 0 and adapted.nearest("Sofa", k=1)[0].word == "couch"
    assert cosine(adapted, "the sofa", "a couch") > cosine(adapted, "the sofa", "a king") + 0.3
    for pair in (("dog", "cat"), ("sofas", "couching")):  # words of the corpus, and words in neither vocabulary
        assert adapted.similarity(*pair) == pytest.approx(static.similarity(*pair), abs=0.01)


def test_an_unseen_word_is_embedded_as_it_would_start(static_folder):
    unseen = multivec.train(lines(TOPICS), init=static_folder, text_steps=0, **QUICK)
    seen = multivec.train([*lines(TOPICS), "the kingish"], init=static_folder, text_steps=0, **QUICK)
    assert "kingish" in seen and "kingish" not in unseen
    np.testing.assert_allclose(unit(unseen.embed(["kingish"])), unit(seen.embed(["kingish"])), atol=0.01)


def test_codes_without_pieces_are_told_apart_by_their_spelling(adapted):
    assert cosine(adapted, "45871", "45872") > 0.4 > abs(cosine(adapted, "45871", "90236"))


def test_the_result_needs_no_extra(adapted, tmp_path):
    adapted.save(tmp_path / "adapted.multivec")
    program = (
        "import sys, multivec; sys.modules['tokenizers'] = None; model = multivec.load(sys.argv[1]); "
        "print(model.nearest('sofas', k=2)[0].word, 'numba' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "adapted.multivec"], text=True)
    assert printed.split() in (["sofa", "False"], ["couch", "False"])
    assert adapted.info()["tokenizer"] == "unicode" and adapted.languages == ("en",) and adapted.dim == 32 + 256
    assert adapted.info()["settings"]["text_steps"] == 20 and "epochs" not in adapted.info()["settings"]


def test_every_copy_embeds_alike(adapted, tmp_path):
    expected = adapted.embed(TEXTS)
    adapted.save(tmp_path / "saved.multivec")
    for copy in (multivec.load(tmp_path / "saved.multivec"), pickle.loads(pickle.dumps(adapted))):
        np.testing.assert_array_equal(copy.embed(TEXTS), expected)
    np.testing.assert_array_equal(np.vstack([adapted.embed([text]) for text in TEXTS]), expected)
    adapted.compacted().save(tmp_path / "small.multivec")
    np.testing.assert_allclose(unit(multivec.load(tmp_path / "small.multivec").embed(TEXTS)), unit(expected), atol=0.01)
    adapted.export(tmp_path / "exported", format="model2vec")
    known = ["The zorp, the sofa"]
    np.testing.assert_allclose(multivec.load(tmp_path / "exported").embed(known), unit(adapted.embed(known)), atol=1e-5)


def test_an_adapted_model_is_continued(adapted):
    topics = [["sofa", "couch", "quux"], ["dog", "cat", "flurb"]]
    model = multivec.train(lines(topics), init=adapted, text_steps=20, **QUICK)
    assert model.words()[: len(adapted.words())] == adapted.words() and model.languages == ("en",)
    assert cosine(model, "quux", "sofa couch") > cosine(adapted, "quux", "sofa couch") + 0.2
    np.testing.assert_allclose(unit(model.embed(["blix"])), unit(adapted.embed(["blix"])), atol=1e-6)


@pytest.mark.parametrize("is_static", [True, False])
def test_related_pairs_teach_what_no_text_shows(static_folder, adapted, is_static):
    pairs = [("sofa", "water"), ("king", "garden"), ("cat", "man")] * 4
    start = multivec.load(static_folder) if is_static else adapted
    model = multivec.train(multivec.Related(pairs), init=start, text_steps=20, **QUICK)
    assert cosine(model, "sofa", "water") > cosine(start, "sofa", "water") + 0.1


def test_dim_can_leave_the_spelling_vectors_out(static_folder):
    model = multivec.train(lines(TOPICS, 20), init=static_folder, dim=32, **QUICK)
    assert model.embed(TEXTS).shape == (3, 32)


@pytest.mark.parametrize(
    ("sources", "settings", "message"),
    [
        ([multivec.Parallel([("a dog", "ein Hund")], langs=("en", "de"))], {}, "in one language"),
        ([multivec.Text(["a dog"], lang="en"), multivec.Text(["ein Hund"], lang="de")], {}, "not in en and de"),
        ([[[1, 2, 3]]], {}, "integers"),
        ([["a dog"]], {"documents": "dbow"}, "documents does not work"),
        ([["a dog"]], {"dim": 8}, "have 32 numbers"),
    ],
)
def test_what_cannot_be_done_is_refused(static_folder, sources, settings, message):
    with pytest.raises(InputError, match=message):
        multivec.train(*sources, init=static_folder, **settings, **QUICK)


def test_a_compact_model_is_not_continued(adapted):
    with pytest.raises(InputError, match="compact"):
        multivec.train(["a dog"], init=adapted.compacted(), **QUICK)


def test_settings_of_word_training_give_a_warning(static_folder):
    with pytest.warns(UserWarning, match="ignores epochs, window"):
        multivec.train(["a dog"], init=static_folder, epochs=2, window=3, **QUICK)


def test_the_longest_pieces_are_taken():
    spellings = [" un", " unit", "it", "ed", "e", "d", " cafe", ""]
    pieces = WordPieces(spellings, Storage(np.eye(8, dtype=np.float32)))
    split = pieces.split(["united", "café", "unix", "", "unit" + "e" * 100])
    assert split.tokens.tolist() == [1, 3, 6] and split.lengths.tolist() == [2, 1, 0, 0, 0]


def test_byte_pair_encoding_merges_the_earliest_piece_first():
    spellings = ["bc", " a", " ab", " ", "a", "b", "c"]
    pieces = WordPieces(spellings, Storage(np.eye(7, dtype=np.float32)), merges=True)
    split = pieces.split(["abc", "ab", "abx"])
    assert split.tokens.tolist() == [1, 0, 2] and split.lengths.tolist() == [2, 1, 0]


def test_spelling_vectors_have_the_cosines_of_the_sets_of_ngrams():
    words = ["rx100", "rx100m3", "gardens", "gardening", "学校", "校"]
    pieces = WordPieces([], Storage(np.zeros((0, 1), np.float32)), spelling_dim=4096, spelling_weight=1.0)
    vectors = pieces.spelling_vectors(words, np.ones((len(words), 1), np.float32))
    ngrams = [set(hash_ngrams([word], 3, 5, han=True)[1].tolist()) for word in words]
    expected = [[len(first & second) / (len(first) * len(second)) ** 0.5 for first in ngrams] for second in ngrams]
    np.testing.assert_allclose(vectors @ vectors.T, expected, atol=0.08)
