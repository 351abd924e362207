from functools import cache

import numpy as np
import pytest

from multivec import Model
from multivec.base.errors import InputError
from multivec.engines.embedding import similarity
from multivec.engines.embedding.similarity import similarities
from multivec.engines.embedding.texts import embed

pytestmark = pytest.mark.filterwarnings("ignore:.*no known word")


@pytest.fixture
def space(vector_file):
    return vector_file({"red": [2, 0], "pink": [3, 4], "car": [0, 1], "green": [-1, 0]})


def test_bags_give_the_cosine_of_the_embedded_texts(counted, lines, monkeypatch):
    monkeypatch.setattr(similarity, "_BATCH_PAIRS", 7)
    firsts, seconds = lines[:50], [line.split() if len(line) % 2 else line for line in lines[50:100]]
    one, other = embed(counted, firsts, "en"), embed(counted, seconds, "de")
    lengths = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
    expected = (one * other).sum(axis=1) / np.maximum(lengths, 1e-9)
    np.testing.assert_allclose(similarities(counted, firsts, seconds, "en", "de"), expected, atol=1e-5)
    np.testing.assert_allclose(Model(counted).distance(firsts, seconds, "en", "de", "idf"), 1 - expected, atol=1e-5)


def test_a_text_without_a_known_word_is_like_nothing(space):
    with pytest.warns(UserWarning, match="1 of 4 texts"):
        assert similarities(space, ["bus", "red\ncar"], ["red", "car red"], "und", "und") == pytest.approx([0, 1])
    assert similarities(space, [], [], "und", "und").shape == (0,)


def test_ngram_compares_position_by_position(space):
    found = similarities(
        space, ["red car", "red car", "Oslo bus"], ["pink car", "car red", "Oslo van"], "und", "und", "ngram"
    )
    assert found == pytest.approx([0.8, 0, 0.5])
    with pytest.raises(InputError, match="pair 2 have 2 and 3 tokens"):
        similarities(space, ["red", "red car"], ["red", "red red car"], "und", "und", "ngram")


@pytest.mark.parametrize(
    ("first", "second", "rate"),
    [
        ("red car", "pink car", 0.2),
        ("red car", "car", 0.5),
        ("car", "red car", 1),
        ("red", "green", 2),
        ("Oslo car", "Oslo car", 0),
        ("Oslo car", "Bergen car", 0.5),
        ("", "", 0),
        ("", "red car", 2),
        ("red car", "", 1),
    ],
)
def test_soft_word_error_rate(space, first, second, rate):
    assert Model(space).distance([first], [second], "und", "und", "wer") == pytest.approx([rate], abs=1e-6)
    assert similarities(space, [first], [second], "und", "und", "wer") == pytest.approx([1 - rate], abs=1e-6)


def test_wer_across_languages_matches_a_plain_reference(counted, lines):
    def cost(word, other):
        rows = counted.languages["en"].vocabulary.rows
        if word not in rows or other not in rows:
            return float(word != other)
        one, two = counted.languages["en"].vectors[rows[word]], counted.languages["de"].vectors[rows[other]]
        return 1 - one @ two / np.linalg.norm(one) / np.linalg.norm(two)

    @cache
    def edits(first, second):
        if not first or not second:
            return len(first) + len(second)
        substitution = edits(first[1:], second[1:]) + cost(first[0], second[0])
        return min(substitution, edits(first[1:], second) + 1, edits(first, second[1:]) + 1)

    firsts, seconds = ([tuple(line.split()) for line in part] for part in (lines[:40], lines[20:40] * 2))
    expected = [edits(first, second) / len(first) for first, second in zip(firsts, seconds, strict=True)]
    np.testing.assert_allclose(Model(counted).distance(firsts, seconds, "en", "de", "wer"), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("firsts", "seconds", "message"),
    [
        ([3], ["a"], "not 3"),
        ([["a", 1]], ["a"], "list of strings"),
    ],
)
def test_bad_texts(space, firsts, seconds, message):
    with pytest.raises(InputError, match=message):
        similarities(space, firsts, seconds, "und", "und")
