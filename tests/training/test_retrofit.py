import numpy as np
import pytest

import multivec
from multivec.data.vectors.storage import unit

# "bank" is linked 6 times to "ufer" and twice to "kasse".
PAIRS = [("river bank", "fluss ufer")] * 6 + [("money bank", "geld kasse")] * 2


@pytest.fixture
def train(tmp_path):
    (tmp_path / "links").write_text("0-0 1-1\n" * len(PAIRS))
    pairs = multivec.Parallel(PAIRS, langs=("en", "de"), links=tmp_path / "links")
    return lambda **settings: multivec.train(pairs, dim=8, epochs=1, rate=1e-9, contrast=0, seed=1, **settings)


def test_by_default_a_word_is_drawn_to_its_usual_partners_and_keeps_its_length(train):
    before, after = train(retrofit=0), train()
    bank, (ufer, kasse) = before.vector("bank", "en"), unit(before.vector(["ufer", "kasse"], "de"))
    direction = unit(bank) + 0.5 * 6 / (6 + 2) * ufer + 0.5 * 2 / (2 + 2) * 2 / 6 * kasse
    np.testing.assert_allclose(after.vector("bank", "en"), unit(direction) * np.linalg.norm(bank), atol=1e-6)
    assert after.similarity("bank", "ufer", "en", "de") > before.similarity("bank", "ufer", "en", "de") + 0.1


def test_frozen_words_are_not_drawn(train):
    old = train(retrofit=0)
    np.testing.assert_array_equal(train(init=old, freeze=True).matrix("en"), old.matrix("en"))
