import pytest

import multivec
from multivec import InputError, sample


def test_an_error_says_what_took_the_output_weights():
    model = multivec.train(sample.ENGLISH, epochs=1)
    for lacking, cause in [
        (model.compacted(), "compact drops them"),
        (multivec.map(model, model, langs=("old", "new")), "map drops them"),
    ]:
        with pytest.raises(InputError, match=cause):
            lacking.vector("dog", lacking.languages[0], weights="output")
        with pytest.raises(InputError, match=cause):
            lacking.embed(["dog"], lacking.languages[0], "infer")
    with pytest.raises(InputError, match="negative sampling"):
        multivec.train(sample.ENGLISH, epochs=1, hs=True, negative=0).matrix(weights="sum")


def test_words_that_share_no_ngram(tmp_path):
    multivec.train([["a", "b"]] * 5).compacted().save(tmp_path / "small")
    assert sorted(multivec.load(tmp_path / "small").words()) == ["a", "b"]
