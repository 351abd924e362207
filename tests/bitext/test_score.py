import numpy as np
import pytest

import multivec

KINDS = ["shifted", "cut first", "cut second", "copied", "third language", "swapped"]
THIRD = str.maketrans("нопрстуфхцчшщ", "αβγδεζηθικλμν")


def noisy(rows):
    """One pair in four is spoilt; each pair has a name of its own on both sides, for the tables to memorise."""
    kinds, pairs = [], []
    for number, (a, b, _) in enumerate(rows):
        kind = KINDS[number // 4 % len(KINDS)] if number % 4 == 0 else "good"
        name = "".join("opqrstuvwx"[int(digit)] for digit in str(number))
        a, b = f"{name}z {a}", f"y{name} {b}"
        spoilt = {
            "shifted": (a, f"y{name} {rows[number - 1][1]}"),
            "cut first": (" ".join(a.split()[: a.count(" ") // 2]), b),
            "cut second": (a, " ".join(b.split()[: b.count(" ") // 2])),
            "copied": (a, a),
            "third language": (a, b.translate(THIRD)),
            "swapped": (b, a),
        }
        kinds.append(kind)
        pairs.append(spoilt.get(kind, (a, b)))
    return np.array(kinds), pairs


@pytest.fixture(scope="module")
def noisy_model(cipher):
    return cipher.train(noisy(cipher.pairs(2400))[1])


@pytest.mark.parametrize("seed", [0, 1], ids=["trained on", "held out"])
def test_a_model_of_a_noisy_corpus_finds_every_kind_of_noise(cipher, noisy_model, seed):
    kinds, pairs = noisy(cipher.pairs(1200, seed))
    scores = np.array(list(noisy_model.score(pairs)))
    assert np.mean(scores[kinds == "good"] > 0.5) > 0.97
    assert {kind: np.mean(scores[kinds == kind] < 0.5) > 0.9 for kind in KINDS} == dict.fromkeys(KINDS, True)
    assert np.mean((scores - (kinds == "good")) ** 2) < 0.02


def test_scores_depend_on_neither_batch_nor_direction_and_survive_saving(cipher, noisy_model, tmp_path):
    pairs = noisy(cipher.pairs(30, seed=2))[1]
    scores = list(noisy_model.score(pairs))
    noisy_model.save(tmp_path / "model.multivec")
    loaded = multivec.load(tmp_path / "model.multivec")
    assert [next(loaded.score([pair], "xx", "aa")) for pair in pairs] == scores
    assert list(loaded.score([pair[::-1] for pair in pairs], "aa", "xx")) == scores


def test_empty_sides_score_zero(cipher_model):
    assert list(cipher_model.score([("", ""), ("word", ""), (" ", "word")])) == [0, 0, 0]
    assert list(cipher_model.score([("", "")])) == [0]
    assert list(cipher_model.score([])) == []


def test_long_pairs(cipher, cipher_model):
    (a, b, _), (_, other, _) = cipher.pairs(2, seed=4, lengths=(3000, 3000))
    good, wrong = cipher_model.score([(a, b), (a, other)])
    assert wrong < 0.5 < good


def test_what_is_stored_is_small_and_holds_no_text(cipher_model):
    arrays = cipher_model.space.pairs["xx", "aa"].arrays()
    assert all(array.dtype.kind in "iuf" and np.isfinite(array).all() for array in arrays.values())
    assert sum(array.size for name, array in arrays.items() if name.startswith("against")) < 200


@pytest.mark.parametrize("count", [1, 10])
def test_a_tiny_corpus_gives_probabilities(cipher, count):
    pairs = [row[:2] for row in cipher.pairs(count)]
    scores = list(cipher.train(pairs, min_count=1).score([*pairs, (pairs[0][0],) * 2]))
    assert all(0 < score < 1 for score in scores)
    assert scores[-1] < np.mean(scores[:-1])


def test_a_model_without_tables_scores_by_its_vectors_and_says_so(cipher, paper_model):
    kinds, pairs = noisy(cipher.pairs(480, seed=1))
    with pytest.warns(UserWarning, match="roughly calibrated"):
        scores = np.array(list(paper_model.score(pairs)))
    medians = {kind: np.median(scores[kinds == kind]) for kind in ["good", *KINDS]}
    assert medians["good"] > 0.8
    assert all(medians[kind] < 0.5 for kind in KINDS if not kind.startswith("cut"))
    # With no corpus there is no usual ratio of lengths, so a cut may only rank lower.
    assert max(medians["cut first"], medians["cut second"]) < medians["good"]


def test_a_model_loaded_with_a_limit_aligns_and_scores_as_the_whole_one(cipher, noisy_model, tmp_path):
    pairs = noisy(cipher.pairs(100, seed=2))[1]
    noisy_model.save(tmp_path / "whole.multivec")
    cut = multivec.load(tmp_path / "whole.multivec", limit=20)
    cut.save(tmp_path / "cut.multivec")
    for model in (cut, multivec.load(tmp_path / "cut.multivec")):
        assert len(model.words("xx")) == len(model.words("aa")) == 20
        assert list(model.align(pairs)) == list(noisy_model.align(pairs))
        assert list(model.score(pairs)) == list(noisy_model.score(pairs))
