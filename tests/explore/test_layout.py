import base64

import numpy as np
import pytest

from multivec.base.errors import InputError
from multivec.jobs.explore import write_page, writer
from multivec.jobs.explore.content import page_content, words_per_language
from multivec.jobs.explore.layout import _ascend
from multivec.jobs.explore.projection import principal_plane


def places(space):
    return np.frombuffer(base64.b64decode(page_content(space, 20_000)["places"]), "<f4").reshape(-1, 2)


def test_kernel_follows_a_slow_reference():
    random = np.random.default_rng(0)
    points = random.normal(size=(30, 2)).astype(np.float32)
    edges, negatives = (random.integers(30, size=(60, width), dtype=np.int32) for width in (2, 5))
    expected = points.astype(np.float64)
    for (head, tail), others in zip(edges, negatives, strict=True):
        apart = expected[head] - expected[tail]
        expected[head] -= 0.05 * apart / (1 + apart @ apart)
        expected[tail] += 0.05 * apart / (1 + apart @ apart)
        away = expected[head] - expected[others[others != head]]
        squares = (away**2).sum(axis=1, keepdims=True)
        expected[head] += (0.05 * 2 * away / ((0.1 + squares) * (1 + squares))).sum(axis=0)
    _ascend(points, edges, negatives, 0.05, 2.0)
    np.testing.assert_allclose(points, expected, atol=1e-4)


def test_principal_plane_matches_a_full_svd():
    points = (np.random.default_rng(0).normal(size=(300, 40)) * 0.9 ** np.arange(40) + 3).astype(np.float32)
    left, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(principal_plane(points)), np.abs(left * lengths)[:, :2], atol=1e-3)


@pytest.mark.parametrize("names", [("en", "ru"), ("en", "ru", "zh")])
def test_translations_and_topics_lie_together(translated, names):
    english, *others = np.split(places(translated(names)), len(names))
    for other in others:
        distances = np.linalg.norm(english[:, None] - other, axis=2)
        ranks = (distances < distances.diagonal()[:, None]).sum(axis=1)
        assert np.median(ranks) <= 2  # chance gives 200, and topics alone 10
        assert (distances.argsort(axis=1)[:, :5] % 20 == np.arange(400)[:, None] % 20).mean() > 0.95


@pytest.mark.parametrize(
    "vectors",
    [[[1, 2]], [[1], [-2], [3]], np.zeros((30, 4)), np.ones((30, 4)), np.eye(12) * 1e30, np.eye(12) * 1e-30],
    ids=["one word", "one dimension", "zeros", "all equal", "huge", "tiny"],
)
@pytest.mark.parametrize("names", [["und"], ["en", "de"]])
@pytest.mark.filterwarnings("error")
def test_any_vectors_get_a_place(plain, vectors, names):
    found = places(plain({name: [f"w{row}" for row in range(len(vectors))] for name in names}, vectors))
    assert found.shape == (len(vectors) * len(names), 2)
    assert (np.abs(found) <= 1).all()


def test_the_same_model_gives_the_same_file(translated, tmp_path):
    for name in "ab":
        write_page(translated(["en", "ru"]), tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_languages_share_the_words():
    assert words_per_language([500, 500], 100) == [50, 50]
    assert words_per_language([500, 10, 500], 100) == [45, 10, 45]
    assert words_per_language([5, 0, 7], 100) == [5, 0, 7]
    assert words_per_language([9, 9, 9], 2) == [1, 1, 0]


def test_limits_are_checked_before_any_work(plain, tmp_path):
    many = plain({"en": list(map(str, range(writer.MAX_WORDS + 1)))})
    for words, message in [(0, "at least 1"), (2.5, "whole number"), (10**6, "at most 100,000")]:
        with pytest.raises(InputError, match=message):
            write_page(many, tmp_path / "page.html", words)
    with pytest.raises(InputError, match="missing"):
        write_page(many, tmp_path / "missing" / "page.html", writer.MAX_WORDS)
    assert not list(tmp_path.iterdir())


def test_long_vectors_mean_fewer_words(translated, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "MAX_NUMBERS", 32 * 20)
    with pytest.warns(UserWarning, match="shows 20 words"):
        write_page(translated(["en"]), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert '"en19"' in page and '"en20"' not in page
