import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from multivec import InputError
from multivec.data.vectors.storage import unit
from multivec.data.vectors.top_k import top_k_both_ways
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.embedding.texts import embed
from multivec.jobs.mine import Match, Mined
from multivec.jobs.mine.evidence import name_evidence
from multivec.model import Model


def texts(first_size, second_size, shared):
    """Line i of the first translates line i of the second for i < shared, with one word of ten changed."""
    random = np.random.default_rng(1)
    first, second = (random.integers(0, 1200, (size, 10)) for size in (first_size, second_size))
    second[:shared, 1:] = first[:shared, 1:]
    return [
        [" ".join(f"{mark}{row}" for row in line) for line in side]
        for mark, side in zip("ed", (first, second), strict=True)
    ]


def test_a_score_is_the_ratio_margin(space):
    first, second = texts(2000, 2500, 100)
    cosines = unit(embed(space, first, "en")) @ unit(embed(space, second, "de")).T
    forward, backward = np.sort(cosines, 1)[:, -4:], np.sort(cosines.T, 1)[:, -4:]
    matches = Model(space).mine(first, second, threshold=0)
    scores = [match.score for match in matches]
    i, j = np.array([match[1:3] for match in matches]).T - 1
    above_chance = np.minimum(forward[i, 0], backward[j, 0]) > 0.5
    margins = 2 * cosines[i, j] / (forward[i].mean(1) + backward[j].mean(1))
    assert above_chance.sum() > 500
    np.testing.assert_allclose(np.array(scores)[above_chance], margins[above_chance], rtol=1e-4)
    assert scores == sorted(scores, reverse=True)
    assert len({match.first_line for match in matches}) == len({match.second_line for match in matches}) == len(scores)


@pytest.mark.parametrize(
    ("height", "width", "shared"), [(1000, 1000, 30), (1000, 1000, 950), (100, 2000, 50), (20, 20, 20)]
)
def test_the_default_threshold_suits_few_partners_and_many(space, height, width, shared):
    matches = Model(space).mine(*texts(height, width, shared))
    right = sum(match.first_line == match.second_line <= shared for match in matches)
    assert 2 * right / (len(matches) + shared) > 0.75


@pytest.mark.parametrize("langs", [("en", "de"), ("de", "en")])
def test_a_name_counts_for_a_pair_that_shares_it_and_against_one_that_loses_it(space, langs):
    first = ["e1 Elinks", "e2 w3m", "e3 d4 only 7", "e4 <b>"]
    second = ["d1 elinks", "d2 w3m-d5", "d3 nur", "d4 Elinkses 7 b"]
    odds = {(0, 0): 1, (1, 1): 1, (0, 1): -6, (0, 2): -3, (2, 1): -3, (2, 2): 0, (0, 3): 0, (3, 2): 0}
    assert name_evidence(WordAligner.of(space, *langs), first, second, np.array([*odds])).tolist() == [*odds.values()]


def test_unrelated_texts_give_next_to_nothing(space):
    assert len(Model(space).mine(*texts(1000, 1000, 0))) < 5


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_few_lines(space, size):
    assert sorted(match[1:3] for match in Model(space).mine(*texts(size, size, size))) == [
        (n + 1, n + 1) for n in range(size)
    ]
    assert Model(space).mine(*texts(size, size, 0)) == []


def test_empty_unknown_and_repeated_lines_keep_their_numbers(space, tmp_path):
    first, second = texts(200, 200, 200)
    plain = Model(space).mine(first, second)
    (tmp_path / "a.txt").write_text("\r\n".join(["", " ", "nonsense", *first, *[first[0].upper()] * 9]), "utf-8-sig")
    with pytest.warns(UserWarning, match="no known word"):
        messy = Model(space).mine(tmp_path / "a.txt", iter(second * 3))
    assert messy == [match._replace(first_line=match.first_line + 3) for match in plain]
    assert (first[0], second[0]) in [match[3:] for match in messy]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("first", [[""], ["d1 d2"]])
def test_a_side_with_nothing_to_compare_is_an_error(space, first):
    with pytest.raises(InputError, match="no line with a word"):
        Model(space).mine(first, ["d1"])


def test_the_result_prints_pickles_and_makes_a_data_frame():
    matches = [Match(1.756, 3, 1, "A.", "B."), Match(1.2, 1, 2, "C.", "D.")]
    mined = Mined(matches, ("en", "de"))
    assert repr(mined) == "<multivec.Mined, en to de: 2 pairs, scores from 1.76 to 1.20>"
    assert repr(Mined([], ("en", "de"))) == "<multivec.Mined, en to de: 0 pairs>"
    copy = pickle.loads(pickle.dumps(mined))
    assert (type(copy), type(copy[0]), copy, copy.langs) == (Mined, Match, matches, ("en", "de"))
    assert pd.DataFrame(mined).to_dict("records") == [match._asdict() for match in matches]


def test_overlapping_calls_leave_blas_its_threads(space, monkeypatch):
    model, sides = Model(space), texts(300, 300, 100)
    expected = [match[1:3] for match in model.mine(*sides)]
    monkeypatch.setattr("multivec.data.vectors.top_k._THREADED_SCORES", 1)
    with threadpool_limits(2), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        for matches in pool.map(lambda _: model.mine(*sides), range(12)):
            assert sorted(match[1:3] for match in matches) == sorted(expected)
        assert threadpool_info() == before


@pytest.fixture
def large_texts(monkeypatch):
    """Texts that count as too large for exact search."""
    monkeypatch.setattr("multivec.jobs.mine.constants.MAX_EXACT_PRODUCTS_PER_LINE", 100)
    return texts(600, 700, 200)


@pytest.mark.parametrize("dim", [15, 32])
def test_approximate_search_finds_most_neighbours_with_true_cosines_on_any_number_of_cores(monkeypatch, dim):
    from multivec.jobs.mine import approximate

    monkeypatch.setattr("multivec.jobs.mine.constants.PROBED_LISTS", 30)
    monkeypatch.setattr(approximate, "_BLOCK_ROWS", 256)
    random, reported = np.random.default_rng(1), []
    first, second = (unit(random.standard_normal((size, dim), np.float32)) for size in (700, 900))
    found = approximate.approximate_top_k_both_ways(first, second, 5, reported.append)
    products = [first @ second.T, second @ first.T]
    for neighbours, exact, cosines in zip(found, top_k_both_ways(first, second, 5), products, strict=True):
        assert (neighbours.rows[:, 0] == exact.rows[:, 0]).mean() > 0.9
        np.testing.assert_allclose(neighbours.scores, np.take_along_axis(cosines, neighbours.rows, 1), atol=1e-6)
    assert sum(reported) == pytest.approx(len(first))
    monkeypatch.setattr("multivec.base.system.threads.usable_cores", lambda: 1)
    np.testing.assert_array_equal(approximate.approximate_top_k_both_ways(first, second, 5, float)[1], found[1])


@pytest.mark.parametrize(("dim", "spread"), [(32, 0.2), (101, 0.1)])
def test_approximate_search_finds_partners_among_many_similar_lines(dim, spread):
    """Lines that fill in one template have nearly the same vector, which coarse codes cannot tell apart."""
    from multivec.jobs.mine.approximate import approximate_top_k_both_ways

    random = np.random.default_rng(1)
    templates = random.standard_normal((5, dim), np.float32)
    lines = np.repeat(templates, 1400, axis=0) + spread * random.standard_normal((7000, dim), np.float32)
    first, second = unit(lines), unit(lines + spread / 5 * random.standard_normal(lines.shape, np.float32))
    for neighbours in approximate_top_k_both_ways(first, second, 5, float):
        assert (neighbours.rows[:, 0] == np.arange(len(lines))).mean() > 0.99


def test_large_texts_give_nearly_the_same_pairs_with_faiss_and_a_warning_without(
    space, large_texts, monkeypatch, capsys
):
    approximate = {match[1:3] for match in Model(space).mine(*large_texts)}
    assert "600 and 700 lines with an approximate index" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "faiss", None)
    monkeypatch.delitem(sys.modules, "multivec.jobs.mine.approximate")
    with pytest.warns(UserWarning, match=r"roughly 1 min.*multivec-toolkit\[faiss\]"):
        exact = {match[1:3] for match in Model(space).mine(*large_texts)}
    assert len(exact) > 150
    assert len(exact ^ approximate) <= 4
