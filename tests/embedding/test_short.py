"""One text alone gets the bits that it gets in a stream."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import multivec
from multivec import sample

PIECES = [
    "the",
    "Dog",
    "dogs",
    "doggish",
    "cat's",
    " ",
    " ",
    "  ",
    ".",
    "-",
    "_",
    "&amp;",
    "&#32;",
    "\t",
    "\n",
    "é",
    "中文",
    "\xa0",
]


@pytest.fixture(scope="module", params=[{}, {"subwords": False}, {"tokenizer": "spaces"}, {"tokenizer": "words"}])
def model(request):
    return multivec.train(sample.ENGLISH, dim=8, epochs=1, **request.param)


@pytest.mark.filterwarnings("ignore")
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=8), method=st.sampled_from([None, "mean", "sif"]))
@settings(derandomize=True, deadline=None)
def test_one_text_alone(model, pieces, method):
    text = "".join(pieces)
    np.testing.assert_array_equal(model.embed([text], method=method), model.embed([text] * 99, method=method)[:1])


def test_a_text_without_words_is_reported(model):
    with pytest.warns(UserWarning, match="1 of 1 texts had no known word"):
        assert not model.embed(["."]).any()
