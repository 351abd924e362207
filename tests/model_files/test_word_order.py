"""No list in a model file may be in order of appearance, which would spell out the training text."""

import random

import numpy as np
import pytest

import multivec
from multivec.data.model_files import native

SETTINGS = {"dim": 8, "epochs": 1, "min_count": 1, "seed": 1, "threads": 1, "progress": False}
LISTS = ("words", "phrases", "hashes", "familiar", "ranks", "_keys")


def stored_lists(model):
    arrays, _ = native.pack(model.space)
    return {name: array for name, array in arrays.items() if name.endswith((*LISTS, "tree", "members"))}


@pytest.mark.parametrize("is_continued", [False, True])
@pytest.mark.parametrize(
    ("options", "part"), [({"hs": True}, "tree"), ({"documents": "dbow", "word_ngrams": 2}, "members")]
)
def test_the_order_of_the_lines_leaves_no_trace_in_the_lists(options, part, is_continued, cipher):
    pairs = [row[:2] for row in cipher.pairs(150)] + [("new york", "ню йорк")] * 8
    pairs += [("zyxw qrvk hepatitis", "аба вгд ежз"), ("other rare things", "икл мно прс")]
    settings = SETTINGS | {"phrases": True, "subwords": True} | options
    if is_continued:
        settings["init"] = multivec.train(multivec.Parallel([("a b", "c d")] * 9, langs=("en", "ru")), **SETTINGS)
    shuffled = random.Random(0).sample(pairs, len(pairs))
    first, second = (
        stored_lists(multivec.train(multivec.Parallel(lines, langs=("en", "ru")), **settings))
        for lines in (pairs, shuffled)
    )
    assert all(any(name.endswith(ending) for name in first) for ending in (*LISTS, part))
    for name in first:
        if name.endswith("_keys"):  # Which units get a link depends on the order, but they are stored sorted.
            assert (np.diff(first[name].astype(np.int64)) > 0).all()
        else:
            assert np.array_equal(first[name], second[name]), name


def test_the_order_of_the_words_in_a_line_leaves_no_trace():
    words = [f"w{letter}" for letter in "abcdefghijklmnop"]
    forward, backward = (multivec.train([" ".join(line)], **SETTINGS).words() for line in (words, words[::-1]))
    assert forward == backward and forward not in (words, words[::-1])
