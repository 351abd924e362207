import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from multivec import InputError, Model, Text
from multivec.engines.language_choice import choose_direction


@pytest.fixture
def model(small_model):
    return small_model


def words_of(neighbours):
    return [word for word, _ in neighbours]


def test_facts(model):
    assert (model.languages, model.dim, model.losses, model.settings.dim) == (("en", "de"), 32, (2.0, 1.0), 32)
    assert json.loads(json.dumps(model.info()))["languages"]["de"] == {"words": 10, "tokens": 550, "lines": 200}
    assert repr(model) == "<multivec.Model dim 32, en: 10 words, de: 10 words>"
    assert "Hund" in model and "zebra" not in model and 3 not in model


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


def test_load_gives_a_model_or_refuses(model, tmp_path):
    model.save(tmp_path / "model")
    assert Model.load(tmp_path / "model").words("en") == model.words("en")
    model.index(["the dog"], "en").save(tmp_path / "index")
    with pytest.raises(InputError, match="an index, not a model"):
        Model.load(tmp_path / "index")


@pytest.mark.parametrize("in_file", [False, True])
def test_index_takes_a_tables_columns_and_advises_so(model, tmp_path, in_file):
    table = {"id": ["a", "b"], "title": ["dog", "man"], "body": ["cat", "king"]}
    if in_file:
        table = tmp_path / "table.csv"
        table.write_text("id,title,body\na,dog,cat\nb,man,king\n")
    with pytest.raises(InputError, match="id_column"):
        model.index(table, "en", ids="id", column="body")
    index = model.index(table, "en", column=["title", "body"], id_column="id", progress=False)
    assert [hits[0][0] for hits in index.search(["king", "dog"], lang="en")] == ["b", "a"]
