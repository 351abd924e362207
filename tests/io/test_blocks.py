"""Integers, tagged documents and near misses, from the user's objects to the model's answers."""

import pickle
from collections import namedtuple

import numpy as np
import pytest

import multivec
from multivec import InputError, Parallel, Text

WALKS = np.random.default_rng(0).integers(-2, 12, (40, 6))
TEXTS = ["the dog barks", "the cat sleeps"]
TaggedDocument = namedtuple("TaggedDocument", "words tags")


def train(*sources, **settings):
    return multivec.train(*sources, **{"dim": 16, "epochs": 1, "seed": 1, "threads": 1, "progress": False} | settings)


def reloaded(model, folder):
    model.save(folder / "a.multivec")
    return pickle.loads(pickle.dumps(multivec.load(folder / "a.multivec")))


@pytest.mark.parametrize("walks", [WALKS, WALKS.tolist(), list(map(list, WALKS))], ids=["array", "ints", "NumPy's"])
def test_integer_tokens_come_back_as_integers(walks, tmp_path):
    model = reloaded(train(walks), tmp_path)
    assert sorted(model.words()) == list(range(-2, 12)) and list(Text(walks)) == WALKS.tolist()
    assert 5 in model and np.int8(-2) in model and 99 not in model and True not in model
    assert np.array_equal(model.vector(5), model.matrix()[model.words().index(5)])
    assert model.nearest(np.array([5, 6]), k=2) == model.nearest(["5", "6"], k=2)
    assert [word for word, _ in model.nearest(5, among=[1]) + model.nearest(5, among=lambda word: word > 10)] == [1, 11]
    assert type(model.analogy(1, 2, 3)[0][0]) is int
    assert model.similarity(1, 2) == model.similarity([1], [2])[0] and model.similarity([[1, 2]], [[2, 1]]) > 0.99
    assert np.array_equal(model.embed([[1, 2]]), model.embed(np.array([[1, 2]]))) and model.embed([[1, 2]]).any()


def test_continuing_keeps_integers_until_strings_come():
    model = train(WALKS)
    assert 77 in train([[77, 1]], init=model).words()
    assert {"dog", "1"} <= set(train([["dog", "1"]], init=model).words())


def test_integers_beside_another_language():
    model = train(Parallel(WALKS, [[f"w{n}" for n in walk] for walk in WALKS], langs=("ids", "en")))
    assert [tuple(map(type, row)) for row in model.lexicon("ids", "en", [5])] == [(int, str, float)]
    assert not model.settings.subwords


def test_strings_of_digits_stay_strings(tmp_path):
    model = reloaded(train(Text([["007", "7"], ["7", "8"]], ids=["007", "8"]), documents="dbow"), tmp_path)
    assert (sorted(model.words()), model.document_ids, 7 in model) == (["007", "7", "8"], ["007", "8"], False)


@pytest.mark.parametrize(
    "source",
    [
        Text(TEXTS, ids=np.array([7, 8])),
        dict(zip([7, 8], TEXTS, strict=True)),
        [TaggedDocument(text.split(), [tag]) for tag, text in enumerate(TEXTS, 7)],
    ],
    ids=["ids", "dict", "tagged"],
)
def test_integer_ids_come_back_as_integers(source, tmp_path):
    model = reloaded(train(source, documents="dbow", sample=0), tmp_path)
    assert model.document_ids == [7, 8] and "dog" in model
    assert model.nearest_documents(document=7)[0][0] == model.nearest_documents(document="7")[0][0] == 8
    model.export(tmp_path / "d.npy", documents=True)
    assert (tmp_path / "d.ids.txt").read_text() == "7\n8\n"


@pytest.mark.parametrize(
    ("source", "remedy"),
    [
        ([(text, "tag") for text in TEXTS], "ids=tags"),
        ([("tag", text) for text in TEXTS], "ids=tags"),
        ([(text, 1) for text in TEXTS], "ids=tags"),
        ([(text.split(), ["tag"]) for text in TEXTS], "ids=tags"),
        (["The", "dog", "barks."], "single word"),
        (iter([1, 2, 3]), "single word"),
        ([[1, 2], ["a", "b"]], "one form"),
        ([[0.5, 1.5, 2.5]], "item 1"),
    ],
)
def test_near_misses_are_refused(source, remedy):
    with pytest.raises(InputError, match=remedy):
        train(source)


def test_sentences_without_spaces_are_no_list_of_words():
    assert train(["我喜欢学校。", "他每天看电视。"]).words()
