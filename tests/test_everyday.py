"""gensim's queries, small files and checksums."""

import dataclasses
import pickle
import random

import numpy as np
import pytest

import multivec
from multivec import InputError, sample
from multivec.data.model_files.arrays import read_arrays, write_arrays
from multivec.data.settings import CHOSEN, Keywords, Settings
from multivec.data.vectors.storage import Storage, row_cosines

PAIRS = list(multivec.Parallel(sample.ENGLISH, sample.GERMAN).texts())


@pytest.fixture(scope="module")
def model():
    return multivec.train(
        multivec.Parallel(PAIRS, langs=("en", "de")), dim=33, seed=1, documents="dbow", progress=False
    )


def test_queries_give_what_gensims_give(model):
    english, peer = model.select("en"), pytest.importorskip("gensim.models").KeyedVectors(33)
    peer.add_vectors(english.words(), english.matrix())
    expected = peer.most_similar(["dog", "woman", "red"], ["man", "cat"])
    assert dict(english.nearest_to(["dog", "woman", "red"], ["man", "cat"])) == pytest.approx(dict(expected), abs=1e-5)
    assert english.odd_one_out(["dog", "cat", "bread", "man"]) == peer.doesnt_match(["dog", "cat", "bread", "man"])
    assert english.distance("dog", ["cat", "red"]) == pytest.approx(peer.distances("dog", ["cat", "red"]), abs=1e-5)
    assert (english[["dog", "cat"]] == peer[["dog", "cat"]]).all()
    assert english.count("Dog") == sum(words.count("dog") for words in multivec.Text(sample.ENGLISH))
    with pytest.raises(AttributeError, match="odd_one_out"):
        english.doesnt_match(["dog"])


def test_editors_and_help_know_every_setting():
    names = [setting.name for setting in dataclasses.fields(Settings)]
    assert list(Keywords.__annotations__) == names
    assert all(f"    {name} (default: " in multivec.train.__doc__ for name in (*names, *CHOSEN))


def test_any_call_can_be_quiet(model, capsys):
    with multivec.quiet():
        model.mine([PAIRS[0][0]], [PAIRS[0][1]])
    assert not capsys.readouterr().err


def test_nearest_documents_takes_batches_and_both_kinds_of_vector(model):
    texts = [PAIRS[row][0] for row in (20, 40)]
    for query in (texts, model.embed(texts, "en"), model.documents[[20, 40]], list(model.documents[[20, 40]])):
        assert [own[0][0] for own in model.nearest_documents(query, "en")] == [20, 40]
    assert model.nearest_documents(texts[0].split(), "en")[0][0] == 20
    assert [own[0][0] for own in model.nearest_documents(document=[3])] == [model.nearest_documents(document=3)[0][0]]


@pytest.mark.parametrize(("bits", "dim"), [(8, 5), (4, 5), (4, 6), (4, 1)])
def test_rounding_is_within_half_a_step(bits, dim):
    matrix = np.random.default_rng(0).normal(size=(5000, dim)).astype(np.float32) * (np.arange(5000) > 0)[:, None]
    rounded, steps = (
        pickle.loads(pickle.dumps(Storage(matrix).quantised(bits))),
        np.abs(matrix).max(axis=1) / (2 ** (bits - 1) - 1),
    )
    assert (np.abs(rounded[:] - matrix) <= 0.501 * steps[:, None]).all()
    assert (rounded.take(np.array([7, 3]))[1] == rounded[3]).all() and rounded[:0].shape == (0, dim)


def test_a_compact_model_answers_alike_but_cannot_be_trained(model, tmp_path):
    model.save(tmp_path / "full"), model.compacted().save(tmp_path / "small")
    small = multivec.load(tmp_path / "small")
    assert (tmp_path / "small").stat().st_size < (tmp_path / "full").stat().st_size / 2.5
    for method in ("idf", "infer"):
        assert row_cosines(*(own.embed(["The dogs sleep in gardens."], "en", method) for own in (model, small))) > 0.98
    assert list(small.score(PAIRS[:50])) == pytest.approx(list(model.score(PAIRS[:50])), abs=0.1)
    assert small.nearest("dog", "en", "de")[0][0] == "hund" and next(small.align(PAIRS[:1]))
    with pytest.raises(InputError, match="compact"):
        multivec.train(multivec.Parallel(PAIRS, langs=("en", "de")), init=small)


def test_no_flipped_bit_goes_unnoticed(model, tmp_path, write):
    model.select("en").save(tmp_path / "a")
    content, chance = (tmp_path / "a").read_bytes(), random.Random(0)
    header = 8 + int.from_bytes(content[:8], "little")
    for at in [*chance.sample(range(header), 150), *chance.sample(range(len(content)), 50), content.index(b"xxh3")]:
        with pytest.raises(InputError) as refusal:
            multivec.load(
                write("b", content[:at] + bytes([content[at] ^ 1 << chance.randrange(8)]) + content[at + 1 :])
            )
        assert "upgrade" not in str(refusal.value)


def test_an_unknown_part_says_to_upgrade(model, tmp_path):
    model.save(tmp_path / "a")
    arrays, metadata = read_arrays(tmp_path / "a")
    for changed in ((arrays | {"later": np.zeros(1)}, metadata), (arrays, metadata | {"tokenizer": "later"})):
        write_arrays(tmp_path / "b", *changed)
        with pytest.raises(InputError, match=r"later.*upgrade"):
            multivec.load(tmp_path / "b")


@pytest.mark.filterwarnings("ignore:the mapped model does not keep")
def test_map_keeps_subwords_and_takes_a_third_language(model, tmp_path):
    english = model.select("en")
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(33, 33)))[0].astype(np.float32)
    language = english.space.languages["en"]
    reordered = dataclasses.replace(
        english.space,
        languages={"nl": language.of(language.vocabulary, language.vectors[:] @ turn)},
        subwords=dataclasses.replace(english.space.subwords, vectors=Storage(english.space.subwords.vectors[:] @ turn)),
    )
    multivec.map(model, multivec.Model(reordered)).save(tmp_path / "a")
    three = multivec.load(tmp_path / "a")
    assert three.languages == ("en", "de", "nl") and three.nearest("dog", "nl", "de")[0][0] == "hund"
    assert three.vector("gardenss", "nl") == pytest.approx(three.vector("gardenss", "en"), abs=1e-3)
    assert three.nearest("gardenss", "nl", "de")[0][0] == "garten"
