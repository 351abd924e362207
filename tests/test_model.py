import dataclasses
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from multivec import InputError, Model, Text
from multivec.direction import choose_direction
from multivec.errors import UnknownWordError
from multivec.settings import Settings
from multivec.vectors.language import Language
from multivec.space import Space
from multivec.vectors.storage import unit
from multivec.vectors.subwords import Subwords
from multivec.vectors.vocabulary import Vocabulary

ENGLISH = ["the", "dog", "cat", "man", "king", "woman", "queen", "New York", "US", "us"]
GERMAN = ["der", "hund", "katze", "mann", "könig", "frau", "königin", "Neuyork", "usa", "uns"]


@pytest.fixture
def model():
    """Each German word is a noisy copy of the English word in the same row, and queen is king - man + woman."""
    random = np.random.default_rng(0)
    english = random.standard_normal((len(ENGLISH), 32), np.float32)
    english[6] = english[4] - english[3] + english[5]
    german = english + 0.1 * random.standard_normal(english.shape, np.float32)
    counts = np.arange(len(ENGLISH), 0, -1) * 10
    languages = {
        name: Language(Vocabulary(list(words), counts, counts, 200), matrix, matrix[::-1] * 2)
        for name, words, matrix in (("en", ENGLISH, english), ("de", GERMAN, german))
    }
    documents = np.array([[1, 0], [1, 0.1], [0, 1], [0, 0]], np.float32).repeat(16, axis=1)
    return Model(Space(languages, "words", Settings(dim=32), documents=documents, losses=(2.0, 1.0)))


@pytest.fixture
def random_model():
    def make(size, names=("en", "de"), dim=8):
        random = np.random.default_rng(1)
        languages = {
            name: Language(
                Vocabulary([f"{name}{row}" for row in range(size)]),
                random.standard_normal((size, dim), np.float32) + np.float32(0.5),
            )
            for name in names
        }
        return Model(Space(languages))

    return make


def words_of(neighbours):
    return [word for word, _ in neighbours]


def changed(model, **fields):
    return Model(dataclasses.replace(model.space, **fields))


def test_facts(model):
    assert (model.languages, model.dim, model.losses, model.settings.dim) == (("en", "de"), 32, (2.0, 1.0), 32)
    assert json.loads(json.dumps(model.info()))["languages"]["de"] == {"words": 10, "tokens": 550, "lines": 200}
    assert repr(model) == "<multivec.Model dim 32, en: 10 words, de: 10 words>"
    assert "Hund" in model and "zebra" not in model and 3 not in model


def test_an_exact_key_wins_over_the_tokenizer(model):
    for word, row in {"US": 8, "Us": 9, "DOG": 1, " dog\n": 1, "New York": 7}.items():
        np.testing.assert_array_equal(model.vector(word, "en"), model.matrix("en")[row])
    np.testing.assert_array_equal(model.vector("Ko\u0308nig", "DE-at"), model.matrix("de")[4])


@pytest.mark.parametrize("weights", ["input", "output", "sum", "concat"])
def test_vectors_are_rows_of_the_matrix(model, weights):
    np.testing.assert_array_equal(model.vector(["cat", "the"], "en", weights), model.matrix("en", weights)[[2, 0]])


@pytest.mark.parametrize(
    ("word", "hint"),
    [("dgo", "'dog'"), ("quen", "'queen'"), ("wommann", "'woman'"), ("hund", "lang to de"), ("the dog", "2 words")],
)
def test_an_unknown_word_comes_with_a_hint(model, word, hint):
    with pytest.raises(UnknownWordError, match=hint):
        model.nearest(word, "en")


def test_an_unseen_word_is_made_of_its_ngrams(model):
    subwords = Subwords(np.random.default_rng(0).standard_normal((50, 32), np.float32), 3, 4)
    np.testing.assert_array_equal(changed(model, subwords=subwords).vector("Dogs", "en"), subwords.compose(["dogs"])[0])


def test_languages_are_needed_only_where_there_is_a_choice(model, random_model):
    assert model.select("de").nearest("hund") == model.nearest("hund", "de")
    with pytest.raises(InputError, match="en, de"):
        model.nearest("dog")
    with pytest.raises(InputError, match="no language 'fr'"):
        model.nearest("dog", "en", "fr")
    unnamed = random_model(5, ["und"])
    assert unnamed.nearest("und1", "en", "en") == unnamed.nearest("und1")
    with pytest.raises(InputError, match="one language only"):
        unnamed.nearest("und1", "en", "de")


def test_direction(model, random_model):
    assert choose_direction(model.space, None, None, ("src", "tgt")) == ("en", "de")
    assert choose_direction(model.space, None, "en") == ("de", "en")
    assert choose_direction(model.space, None, None, ("de-DE", "und")) == ("de", "en")
    assert choose_direction(model.space, "en", "de", ("en", "fr")) == ("en", "de")
    with pytest.raises(InputError, match="marked as 'fr'"):
        choose_direction(model.space, None, None, ("en", "fr"))
    with pytest.raises(InputError, match="choose two"):
        choose_direction(random_model(2, ["en", "de", "fr"]).space, "en", None)


def test_nearest_within_a_language_is_by_cosine_and_leaves_the_word_out(random_model):
    model = random_model(300)
    cosines = unit(model.matrix("en")) @ unit(model.vector("en7", "en"))
    best = np.argsort(-cosines)[1:6]
    assert model.nearest("en7", "en", k=5) == [(f"en{row}", pytest.approx(cosines[row], abs=1e-6)) for row in best]
    assert len(model.nearest("en7", "en", k=10**9)) == 299


def test_nearest_across_languages_is_by_csls(random_model):
    model = random_model(300)
    cosines = unit(model.matrix("en")) @ unit(model.matrix("de")).T
    csls = 2 * cosines - np.sort(cosines, 1)[:, -10:].mean(1)[:, None] - np.sort(cosines, 0)[-10:].mean(0)
    assert (csls.argmax(1) != cosines.argmax(1)).any()
    for rank, expected in ((None, csls), ("cosine", cosines)):
        found = [best for [best] in model.nearest(model.words("en"), "en", "de", k=1, rank=rank)]
        assert words_of(found) == [f"de{row}" for row in expected.argmax(1)]
        np.testing.assert_allclose([score for _, score in found], expected.max(1), atol=1e-5)
    assert model.nearest("en3", "en", "de", among=["de9"]) == [("de9", pytest.approx(csls[3, 9], abs=1e-5))]


def test_nearest_takes_lists_and_vectors(model):
    assert model.nearest([], "en") == []
    for batch in (["dog", "cat"], np.array(["dog", "cat"]), model.vector(["dog", "cat"], "en")):
        assert [words_of(found) for found in model.nearest(batch, "en", "de", k=1)] == [["hund"], ["katze"]]
    assert model.nearest(model.vector("dog", "en"), "en", k=1) == [("dog", pytest.approx(1))]


def test_filters(model):
    assert set(words_of(model.nearest("dog", "en", among=["Cat", "dog", "zebra", "man"]))) == {"cat", "man"}
    assert set(words_of(model.nearest("dog", "en", "de", among=lambda word: "ö" in word))) == {"könig", "königin"}
    assert set(words_of(model.nearest("queen", "en", limit=2))) == {"the", "dog"}
    assert words_of(model.nearest("dog", "en", among={"cat", "man"}, limit=3)) == ["cat"]
    assert model.nearest("dog", "en", "de", among=[]) == []


@pytest.mark.parametrize(
    "options",
    [{"k": 0}, {"k": 1.5}, {"limit": -1}, {"among": "cat"}, {"rank": "best"}]
    + [{"word": word} for word in (None, 3, [None], np.zeros(32), np.ones(5))],
)
def test_bad_queries(model, options):
    with pytest.raises(InputError):
        model.nearest(**{"word": "dog", "lang": "en"} | options)


def test_analogy(model):
    answers = words_of(model.analogy("man", "King", "woman", lang="en"))
    assert answers[0] == "queen" and not {"man", "king", "woman"} & set(answers)
    assert words_of(model.analogy("man", "king", "woman", "en", "de", k=1)) == ["königin"]


def test_two_words_compare_by_plain_cosine(model):
    cosine = float(unit(model.vector("dog", "en")) @ unit(model.vector("katze", "de")))
    assert model.similarity("Dog", "Katze", "en", "de") == pytest.approx(cosine, abs=1e-6)
    assert model.distance("dog", "katze", "en", "de") == pytest.approx(1 - cosine, abs=1e-6)
    with pytest.raises(UnknownWordError):
        model.similarity("dog", "zebra", "en")


def test_lists_of_pairs_get_what_each_pair_gets_alone(model):
    firsts, seconds = ["dog", "the king", "cat"], ["hund", "der König", "der Hund"]
    alone = [model.similarity(*pair, "en", "de") for pair in zip(firsts, seconds, strict=True)]
    assert model.similarity(firsts, seconds, "en", "de") == pytest.approx(alone, abs=1e-6)
    assert alone[1] > 0.9 > alone[2]
    with pytest.raises(InputError, match="3 and 2"):
        model.similarity(firsts, seconds[:2], "en", "de")


def test_embed_takes_the_language_from_the_source(model, tmp_path):
    (tmp_path / "texts.de").write_text("Hund\n")
    for source in (tmp_path / "texts.de", Text(["Hund"], lang="de")):
        np.testing.assert_array_equal(model.embed(source), model.embed(["hund"], "de"))


def test_nearest_documents_go_by_id_if_there_are_ids(model):
    assert words_of(model.nearest_documents(document=0, k=2)) == [1, 2]
    assert model.nearest_documents(document=3) == []
    named = changed(model, document_ids=["1", "0", str(10**12), "x"])
    assert words_of(named.nearest_documents(document=0, k=1)) == ["1"]
    assert words_of(named.nearest_documents(document=10**12, k=1)) == ["0"]
    for broken, document in ((model, 4), (model, -1), (named, 2), (changed(model, documents=None), 0)):
        with pytest.raises(InputError):
            broken.nearest_documents(document=document)


def test_what_is_handed_out_cannot_change_the_model(model):
    before = model.nearest("dog", "en")
    model.words("en").clear()
    model.vector("cat", "en")[:] = 0
    for array in (model.matrix("en"), model.documents):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert model.nearest("dog", "en") == before


def test_a_pickle_holds_no_caches(model):
    size, expected = len(pickle.dumps(model)), model.nearest("dog", "en", "de")
    assert len(pickle.dumps(model)) == size
    assert pickle.loads(pickle.dumps(model)).nearest("dog", "en", "de") == expected


def test_threads_share_a_model(random_model):
    shared, alone = random_model(500), random_model(500)
    words = shared.words("en")[:60]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda word: words_of(shared.nearest(word, "en", "de")), words))
    assert found == [words_of(alone.nearest(word, "en", "de")) for word in words]


def test_word_queries_import_nothing_heavy(model, tmp_path):
    model.save(tmp_path / "model")
    program = """if True:
        import sys, multivec, multivec.cli
        model = multivec.load(sys.argv[1])
        model.analogy("man", "king", "woman", "en"), model.similarity("Dog", "hund", "en", "de"), model.info()
        assert multivec.cli.main(["nearest", sys.argv[1], "dog", "--lang", "en", "--to", "de", "-k", "1"]) == 0
        print({"numba", "rich", "lxml", "sklearn", "scipy", "langcodes"} & set(sys.modules))"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "model"], capture_output=True, text=True)
    assert done.stdout.split()[::2] == ["hund", "set()"], done.stderr


@pytest.mark.parametrize("names", [["und"], ["en"], ["en", "de"]])
@pytest.mark.parametrize("number", [0, 5])
def test_a_number_is_not_taken_for_a_language(random_model, names, number):
    model, word = random_model(9, names), f"{names[0]}1"
    arguments = {
        **dict.fromkeys(["words", "matrix", "select", "lexicon"], ()),
        **dict.fromkeys(["vector", "nearest"], (word,)),
        **dict.fromkeys(["embed", "embed_blocks"], ([word],)),
        **dict.fromkeys(["similarity", "distance"], (word, word)),
        **dict.fromkeys(["align", "score"], ([(word, word)],)),
        "analogy": (word,) * 3,
        "mine": ([word], [word]),
        "export": ("never.vec",),
    }
    for method, given in arguments.items():
        with pytest.raises(InputError, match="lang"):
            getattr(model, method)(*given, number)
    with pytest.raises(InputError, match="k=5"):
        model.nearest(word, names[0], number)
