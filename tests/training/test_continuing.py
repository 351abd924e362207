from types import SimpleNamespace

import numpy as np
import pytest

import multivec
from multivec import InputError, Parallel, Text, sample
from multivec.base.text.lines import Lines
from multivec.data.vectors.storage import row_cosines
from multivec.engines.alignment.fitting import _share_of_new
from multivec.engines.corpus.encoded import Bitext, Side

ENGLISH, GERMAN = (path.read_text(encoding="utf-8").splitlines() for path in (sample.ENGLISH, sample.GERMAN))
GLOSSARY = [("quarterly revenue forecast", "Quartalsumsatzprognose"), ("patent claim seven", "Patentanspruch sieben")]


def train(*sources, **settings):
    return multivec.train(*sources, **{"seed": 1, "threads": 1, "progress": False} | settings)


def english_german(*sides):
    return Parallel(*sides, langs=("en", "de"))


def mean_cosine(old, new, words):
    return row_cosines(old.vector(words, "en"), new.vector(words, "en")).mean()


def accepted(model, pairs):
    return np.mean(np.array(list(model.score(pairs, "en", "de"))) >= 0.5)


@pytest.fixture(scope="module")
def both():
    return train(english_german(ENGLISH, GERMAN))


@pytest.fixture(scope="module")
def english():
    return train(Text(ENGLISH * 20, lang="en"))


def with_new_word(corpora):
    return [["novel" if word == "t3w0" else word for word in line] for line in corpora.topical(800, seed=5)[3::4]]


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize(
    ("name", "settings"),
    [("model", {}), ("model", {"hs": True, "negative": 0}), ("model", {"subwords": True}), ("model.vec", {})],
)
def test_new_words_join_the_old(corpora, tmp_path, name, settings, freeze):
    old = multivec.train(corpora.topical(2000), dim=16, **settings)
    old.export(tmp_path / name) if name.endswith(".vec") else old.save(tmp_path / name)
    old = multivec.load(tmp_path / name)
    new = multivec.train(with_new_word(corpora), init=tmp_path / name, freeze=freeze)
    assert new.words() == [*old.words(), "novel"]
    assert {word[:2] for word, _ in new.nearest("novel", k=3)} == {"t3"}
    assert np.array_equal(new.matrix()[:-1], old.matrix()) == freeze
    assert new.similarity("t0w1", "t0w2") > new.similarity("t0w1", "t1w2")
    assert new.embed(["novel t3w1"], method="infer").any()
    new.save(tmp_path / "new")


def test_a_tiny_rate_leaves_every_weight_where_it_was(corpora):
    old = multivec.train(corpora.topical(500), dim=16, subwords=True, hs=True)
    new = multivec.train(corpora.topical(100, seed=1), init=old, rate=1e-12)
    before, after = (model.space.languages["und"] for model in (old, new))
    for name, values in before.weights.arrays().items():
        # The text-level vectors have a learning rate of their own.
        assert values is None or name == "text" or np.allclose(after.weights.arrays()[name], values, atol=1e-6)
    np.testing.assert_allclose(new.vector("t1wing"), old.vector("t1wing"), atol=1e-6)
    assert (after.vocabulary.counts.sum(), after.vocabulary.lines) == (600 * 12, 600)


@pytest.mark.parametrize("lang", [None, "EN"])
def test_a_new_language_joins_a_frozen_one(corpora, tmp_path, lang):
    plain, words = corpora.chained(3000), [f"w{word}" for word in range(60)]
    old = multivec.train(Text(plain, lang=lang), dim=16, window=2)
    old.save(tmp_path / "old")
    pairs = Parallel(corpora.encipher(plain, corpora.GREEK), plain, langs=("el", "en"))
    new = multivec.train(pairs, init=tmp_path / "old", freeze=True)
    assert len(new.languages) == 2
    np.testing.assert_array_equal(new.matrix("en"), old.matrix())
    assert corpora.translation_accuracy(new, words, *corpora.encipher([words], corpora.GREEK), "en", "el") > 0.9


def test_a_language_that_the_corpus_lacks_is_kept_and_what_is_unclear_is_refused(corpora, tmp_path):
    plain = corpora.chained(500)
    old = multivec.train(Parallel(plain, corpora.encipher(plain, corpora.GREEK), langs=("en", "el")), dim=16)
    old.save(tmp_path / "old")
    new = multivec.train(Text(plain[:50], lang="en"), init=tmp_path / "old", freeze=True)
    np.testing.assert_array_equal(new.matrix("el"), old.matrix("el"))
    np.testing.assert_array_equal(new.embed(["ξβ ξγ"], "el", "sif"), old.embed(["ξβ ξγ"], "el", "sif"))
    with pytest.raises(InputError, match="init has the languages en, el"):
        multivec.train(plain, init=tmp_path / "old")
    with pytest.raises(InputError, match="leave dim out"):
        multivec.train(plain, init=tmp_path / "old", dim=8)


@pytest.mark.parametrize("lines", [2, 50, 900])
def test_the_aligner_counts_both_texts_in_either_order(corpora, tmp_path, lines):
    plain = corpora.chained(900)
    greek = corpora.encipher(plain, corpora.GREEK)
    multivec.train(Parallel(plain[:500], greek[:500], langs=("en", "el")), dim=16, epochs=2).save(tmp_path / "old")
    new = multivec.train(Parallel(greek[:lines], plain[:lines], langs=("el", "en")), init=tmp_path / "old", epochs=2)
    assert list(new.space.pairs) == [("en", "el")]
    assert new.space.pairs["en", "el"].table.tokens == pytest.approx(10 * (500 + lines), rel=0.01)
    pair = " ".join(plain[-1]), " ".join(greek[-1])
    assert list(new.align([pair], "en", "el")) == [[(i, i) for i in range(10)]]
    assert next(new.score([pair], "en", "el")) > 0.5


def test_a_small_corpus_does_not_undo_a_large_one(corpora):
    old = multivec.train(corpora.topical(8000), dim=16)
    words = [word for word in old.words() if not word.startswith("the")]
    nonsense = np.random.default_rng(0).choice(words, (100, 12)).tolist()
    new = multivec.train(nonsense, init=old)
    assert corpora.topic_accuracy(new) == 1
    assert mean_cosine(old, new, words) > 0.99 > mean_cosine(old, multivec.train(nonsense, init=old, anchor=0), words)


@pytest.mark.parametrize("entries", [2, 150])
def test_a_glossary_keeps_the_scorer(both, entries):
    words = [(word, translation) for word, translation, _ in both.lexicon(limit=entries - 2 or 1)]
    new = train(english_german(GLOSSARY + words[: entries - 2]), init=both)
    assert accepted(new, list(zip(ENGLISH[100:400], GERMAN[150:450], strict=True))) < 0.05
    assert accepted(new, list(zip(ENGLISH, GERMAN, strict=True))) > 0.95


def test_a_glossary_does_not_displace_the_vectors_that_a_model_without_tables_aligns_by():
    old = train(english_german(ENGLISH, GERMAN), links="diagonal")
    assert not train(english_german(GLOSSARY), init=old).space.pairs
    assert list(train(english_german(ENGLISH * 2, GERMAN * 2), init=old, epochs=1).space.pairs) == [("en", "de")]


def test_the_aligner_learns_new_words(both):
    nouns = {"gasket": "Dichtung", "piston": "Kolben", "nozzle": "Düse", "lever": "Hebel", "shaft": "Welle"}
    marks = {"cracked": "rissig", "loose": "locker", "rusty": "rostig", "bent": "verbogen"}
    pairs = [(f"{mark} {noun}", f"{nouns[noun]} {marks[mark]}") for noun in nouns for mark in marks]
    new = train(english_german(pairs + [*nouns.items(), *marks.items()] * 3), init=both)
    assert sorted(next(new.align([("loose piston", "Kolben locker")]))) == [(0, 1), (1, 0)]


def test_a_word_takes_up_the_sense_of_the_new_text_and_others_stay(both):
    pairs = [(a, b.replace("Hund", "Klaue")) for a, b in zip(ENGLISH, GERMAN, strict=True) if "dog" in a]
    new = train(english_german(pairs * 10), init=both)
    assert [best for _, best, _ in new.lexicon(words=["dog", "bread", "queen"])] == ["klaue", "brot", "königin"]


def test_pairs_without_languages_are_not_added_as_two_new_ones(both):
    with pytest.raises(InputError, match="init has the languages en, de, but the given text names none"):
        train(Parallel(GLOSSARY), init=both)


@pytest.mark.parametrize("settings", [{}, {"subwords": True, "documents": "dbow"}])
def test_freeze_keeps_the_vectors_of_texts(tmp_path, settings):
    old, texts = train(Text(ENGLISH, lang="en"), **settings), [*ENGLISH, "the gardening dogs bark"]
    train(Text(["the dog zorks zorking gardenish"] * 300, lang="en"), init=old, freeze=True).save(tmp_path / "new")
    new = multivec.load(tmp_path / "new")
    for method in ("mean", "idf", "sif"):
        np.testing.assert_array_equal(new.embed(texts, method=method), old.embed(texts, method=method))
    np.testing.assert_array_equal(new.documents, old.documents)


@pytest.mark.parametrize("case", ["dbow", "dm", "new language", "vector file"])
def test_old_words_are_safe_without_freeze(english, tmp_path, case):
    words, init = english.words()[:200], english
    nonsense = [" ".join(line) for line in np.random.default_rng(0).choice(words, (100, 12))]
    if case == "vector file":
        english.export(init := tmp_path / "old.vec")
    source = english_german(nonsense, GERMAN[:100]) if case == "new language" else Text(nonsense, lang="en")
    new = train(source, init=init, documents=case if case in ("dbow", "dm") else None)
    assert mean_cosine(english, new, words) > 0.98


def test_a_new_language_is_fitted_to_the_old_one(english):
    new = train(english_german(ENGLISH, GERMAN), init=english)
    assert [best for _, best, _ in new.lexicon("en", "de", ["dog", "bread", "queen"])] == ["hund", "brot", "königin"]


def test_inference_does_not_follow_the_training_rate(english):
    new = train(Text(ENGLISH[:5], lang="en"), init=english, rate=1e-9, freeze=True)
    lengths = [np.linalg.norm(model.embed(ENGLISH[:50], method="infer"), axis=1).mean() for model in (english, new)]
    assert lengths[1] == pytest.approx(lengths[0], rel=0.3)


def test_a_frequent_new_word_counts_as_frequent(both):
    new = train(english_german([("zork zork zork zork", "blub blub blub blub")] * 500), init=both, epochs=1)
    assert new.words("en")[-1] == "zork"
    assert [word for word, _, _ in new.lexicon(limit=1)] == ["zork"]


def test_a_run_that_is_stopped_and_resumed_is_anchored_alike(corpora, english, tmp_path):
    def stop(epoch, _loss):
        if epoch == 2:
            raise KeyboardInterrupt

    text, settings = Text(ENGLISH, lang="en"), {"init": english, "epochs": 4}
    with pytest.raises(KeyboardInterrupt):
        train(text, checkpoint=tmp_path / "one", callback=stop, **settings)
    resumed, whole = (train(text, checkpoint=tmp_path / name, **settings) for name in ("one", "other"))
    assert corpora.same_bits(resumed, whole)


def test_swapped_sides_are_reported(both):
    with pytest.warns(UserWarning, match="looks like init's") as caught:
        train(english_german(GERMAN, ENGLISH), init=both, epochs=1)
    assert len(caught) == 2


def test_a_vector_files_language_is_in_its_name_or_plain_from_its_words(english, tmp_path):
    for name in ("vectors.vec", "wiki.en.vec"):
        english.export(tmp_path / name)
    glossary = Parallel(GLOSSARY, langs=("en", "de"))
    assert "dog" in train(glossary, init=tmp_path / "wiki.en.vec").words("en")
    with pytest.raises(InputError, match="put its language in the file's name"):
        train(Parallel([("gasket piston", "Dichtung Kolben")], langs=("de", "en")), init=tmp_path / "vectors.vec")


def test_the_scorer_follows_many_sentences_but_not_a_glossary():
    def share(length, lines):
        side = Side("en", Lines.of_lengths(np.zeros(length * lines, np.int32), [length] * lines))
        return _share_of_new(Bitext([(side, side)], []), SimpleNamespace(tokens=10**7))

    assert share(2, 50_000) < 0.02 and share(10, 10) < 0.02 and share(10, 10_000) > 0.8


@pytest.fixture(scope="module")
def mapped(both, english):
    dictionary = [(word, translation) for word, translation, _ in both.lexicon(limit=200)]
    return multivec.map(english, both.select("de"), dictionary=dictionary)


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("to", ["de", "nl"])
def test_a_mapped_model_keeps_each_languages_ngrams(mapped, tmp_path, to, freeze):
    pairs = Parallel([*ENGLISH, "the gardeners"], [*GERMAN, "die Gärtnerinnen"], langs=("en", to))
    train(pairs, init=mapped, freeze=freeze, rate=1e-9, contrast=0, retrofit=0, epochs=1).save(tmp_path / "new")
    new = multivec.load(tmp_path / "new")
    for word, lang in [("doggish", "en"), ("hundeartig", "de")]:
        assert np.array_equal(new.vector(word, lang), mapped.vector(word, lang))
    assert "gardeners" in new and "gardeners" not in mapped
    np.testing.assert_allclose(new.vector("gardeners", "en"), mapped.vector("gardeners", "en"), atol=1e-5)
    assert (new.space.subwords is not None) == (to == "nl")


def test_a_mapped_models_ngrams_can_be_turned_off(mapped):
    assert not train(english_german(ENGLISH, GERMAN), init=mapped, subwords=False, epochs=1).info()["subwords"]


def test_a_vector_file_is_continued_on_raw_text(english, tmp_path):
    english.export(tmp_path / "old.vec")
    new = train(ENGLISH, init=tmp_path / "old.vec", epochs=1)
    assert (new.info()["tokenizer"], new.words()) == ("unicode", english.words())


def test_a_vector_files_capitals_follow_the_tokenizer(write):
    path, text = write("old.vec", "Haus 1 0\nim 1 1\nhaus 0 1\nGarten 2 1\n"), ["Im Haus, im Garten."] * 5
    with pytest.warns(UserWarning, match="lower-cased.*4 became 3"):
        new = train(text, init=path)
    assert (new.words()[:3], sorted(new.words()[3:])) == (["haus", "im", "garten"], [",", "."])
    frozen = train(text, init=path, freeze=True)
    assert frozen.vector(["Haus", "haus", "Garten"]).tolist() == [[1, 0], [0, 1], [2, 1]]
    tokens = [["Haus", "im", "Garten"]] * 5
    for kept in (train(tokens, init=path), train(list(map(" ".join, tokens)), init=path, tokenizer="spaces")):
        assert (kept.info()["tokenizer"], kept.words()) == ("spaces", ["Haus", "im", "haus", "Garten"])


def test_a_vector_files_ids_stay_whole(write):
    keys = ["/m/A.b", "/m/c.d"]
    assert train([" ".join(keys)] * 5, init=write("old.vec", f"{keys[0]} 1 0\n{keys[1]} 0 1\n")).words() == keys


def test_a_small_vector_file_gives_way_sooner_than_the_head_of_a_large_one(write):
    def kept(size):
        vectors = np.random.default_rng(0).normal(size=(size, 8))
        path = write(f"{size}.vec", "".join(f"w{n} {' '.join(map(str, row))}\n" for n, row in enumerate(vectors)))
        words = [f"w{n}" for n in range(900, 910)]
        return row_cosines(train([words] * 100, init=path, sample=0).vector(words), vectors[900:910].astype("f")).mean()

    assert kept(1001) < kept(1000) - 0.02
