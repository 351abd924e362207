"""What a run with no flags does for words, codes and items."""

import numpy as np
import pytest

import multivec
from multivec import InputError, sample
from multivec.cli import main

ENGLISH = sample.ENGLISH.read_text(encoding="utf-8").splitlines()


def baskets(count=3000):
    """Each basket is from one aisle, and the spelling of an item tells nothing of its aisle."""
    random = np.random.default_rng(0)
    return [
        [f"SKU-{1000 + 8 * item + row % 8}" for item in random.choice(12, 5, replace=False)] for row in range(count)
    ]


def aisle_accuracy(model):
    items = [word for word in model.words() if word[:3].lower() == "sku"]
    nearest = model.nearest(items, k=1, among=items)
    return np.mean([int(item[4:]) % 8 == int(found[0][0][4:]) % 8 for item, found in zip(items, nearest, strict=True)])


def test_an_unseen_word_has_a_vector():
    model = multivec.train(ENGLISH, seed=1)
    assert "childrens" not in model and model.nearest("childrens", k=1)[0][0] in ("child", "children")


def test_codes_among_words_have_no_look_alikes():
    model = multivec.train([*ENGLISH, *map(" ".join, baskets(300))], seed=1)
    assert model.settings.subwords and aisle_accuracy(model) > 0.95
    with pytest.raises(KeyError):
        model.vector("SKU-10001")


@pytest.mark.parametrize(
    "settings", [{}, {"window": "line"}, {"window": "line", "architecture": "cbow", "noise_exponent": -0.5}]
)
def test_items(settings, tmp_path):
    multivec.train(baskets(), dim=16, epochs=10, **settings).save(tmp_path / "model")
    model = multivec.load(tmp_path / "model")
    assert not model.settings.subwords and aisle_accuracy(model) == 1
    assert model.embed(baskets(2), method="infer").any(axis=1).all()


def test_the_flags_for_items(write, tmp_path):
    path = write("baskets.txt", "A b -7\n" * 9)
    main(["train", str(path), "--window", "line", "--noise-exponent", "-0.5", "-o", str(tmp_path / "model")])
    settings = multivec.load(tmp_path / "model").settings
    assert (settings.window, settings.noise_exponent, settings.tokenizer) == ("line", -0.5, "spaces")


def test_a_line_too_long_to_be_one_window():
    with pytest.raises(InputError, match="line 2 has 10,001 tokens"):
        multivec.train(["a b", "a " * 10_001], window="line")
    with pytest.raises(InputError, match="from 1 to 10,000 or line"):
        multivec.train(["a b"], window="all")


def test_rare_words_are_marked_down_among_the_nearest():
    model = multivec.train(ENGLISH, seed=1, discount_rare=True)
    counts = dict(zip(model.words(), model.space.languages["und"].vocabulary.counts, strict=True))
    cosines = model.nearest("dog", k=len(counts), rank="cosine")
    expected = sorted(
        ((word, score * min(0.7 + 0.015 * counts[word], 1)) for word, score in cosines), key=lambda row: -row[1]
    )
    assert dict(model.nearest("dog")) == pytest.approx(dict(expected[:10]), abs=1e-5) != dict(cosines[:10])
    assert model.nearest(model.vector(model.words()[-1]), k=1)[0] == (model.words()[-1], pytest.approx(1, abs=1e-5))
