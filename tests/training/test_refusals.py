"""What cannot work is reported before the long part, with the remedy."""

import pytest

import multivec
from multivec import InputError, Parallel


def unread():
    raise AssertionError("the corpus was read")
    yield


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dim": 0}, "dim must be a whole number from 1"),
        ({"dim": 2.5}, "dim must be a whole number"),
        ({"rate": float("nan")}, "rate must be a number"),
        ({"architecture": "glove"}, "cbow or skipgram"),
        ({"windw": 3}, "did you mean 'window'"),
        ({"vector_size": 3}, "did you mean 'dim'"),
        ({"negative": 0}, "nothing to learn"),
        ({"documents": "dm", "architecture": "skipgram"}, "built on cbow"),
        ({"train_words": False}, "only with documents='dbow'"),
        ({"freeze": True}, "name it with init"),
        ({"contrast": 1}, "need a parallel corpus"),
        ({"init": "nowhere.vec"}, "nowhere.vec"),
        ({"checkpoint": "no/such/folder/saved"}, "no/such/folder"),
        ({"scratch": "no/such/folder"}, "set scratch"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        multivec.train(unread(), **settings)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no text"),
        (["", " "], "no text"),
        (["a b a"], r"no word occurs 5 times \(the most frequent occurs 2\); lower min_count"),
        (Parallel(["a a a a a"], [""], langs=("en", "de")), "no text in de"),
    ],
)
def test_an_empty_vocabulary(source, message):
    with pytest.raises(InputError, match=message):
        multivec.train(source, min_count=5)


@pytest.mark.parametrize("settings", [{"rate": 50}, {"rate": 1e30, "seed": 1, "threads": 2}, {"rate": 3, "hs": True}])
def test_divergence_is_an_error_and_leaves_no_checkpoint(corpora, tmp_path, settings):
    with pytest.raises(InputError, match=r"diverged.*lower the learning rate"):
        multivec.train(corpora.topical(6000), dim=16, sample=0, checkpoint=tmp_path / "saved", **settings)
    assert not list(tmp_path.iterdir())


def test_a_model_too_large_for_memory(monkeypatch):
    monkeypatch.setattr("multivec.base.system.machine.usable_memory", lambda: 2**30)
    with pytest.raises(InputError, match=r"needs 4\.9 GiB.*may use 1\.0 GiB"):
        multivec.train([" ".join(map(str, range(10_000)))], dim=65_536, min_count=1)


def test_the_vocabulary_cap():
    with pytest.warns(UserWarning, match="max_words"):
        assert multivec.train(["a a a b b c"], min_count=1, max_words=2).words() == ["a", "b"]


def test_extensions_alone_do_not_make_a_second_language(tmp_path):
    for name in ("x.aa", "x.ab", "x.en", "x.txt"):
        (tmp_path / name).write_text("a b\n")
    with pytest.warns(UserWarning, match="read as one language"):
        assert multivec.train(tmp_path / "x.aa", tmp_path / "x.ab").languages == ("und",)
    assert multivec.train(tmp_path / "x.en", tmp_path / "x.txt").languages == ("en",)
    pairs = Parallel(["a b"], ["c d"], langs=("en", "de"))
    with pytest.raises(InputError, match=r"is .*x\.txt in de or en"):
        multivec.train(pairs, tmp_path / "x.txt")
    with pytest.warns(UserWarning, match="no parallel corpus connects fr with de, en"):
        multivec.train(pairs, multivec.Text(["e f"], lang="fr"), preset="paper", min_count=1)


def test_a_file_of_words_teaches_nothing(write):
    with pytest.warns(UserWarning, match="nothing was learned"):
        multivec.train(write("words.txt", "dog\ncat\nhouse\n"))


def test_a_continued_model_that_is_too_large_is_not_told_to_lower_its_dim(monkeypatch):
    start = multivec.train(["a b"], dim=8, min_count=1, sample=0)
    monkeypatch.setattr("multivec.base.system.machine.usable_memory", lambda: 100)
    with pytest.raises(InputError, match="start from a smaller init") as caught:
        multivec.train(["a c"], init=start)
    assert "lower dim" not in str(caught.value)


@pytest.mark.parametrize(("min_count", "ending"), [(1, "are zeros$"), (2, "lower min_count to keep rarer words$")])
def test_lowering_min_count_is_advised_only_if_it_can_be_lowered(min_count, ending):
    with pytest.warns(UserWarning, match=ending):
        multivec.train(["a b", "a b", "!"], documents="dbow", dim=8, min_count=min_count)
