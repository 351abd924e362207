import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import multivec
from multivec import InputError
from multivec.jobs.search import constants


@pytest.fixture(scope="module")
def model(cipher):
    return cipher.train(cipher.pairs(3000))


@pytest.fixture(scope="module")
def rows(cipher):
    return cipher.pairs(300, seed=1, lengths=(10, 20))


@pytest.mark.parametrize("candidates", [2000, 10])
@pytest.mark.parametrize("side", [0, 1])
def test_a_text_is_found_from_a_part_in_either_language(model, rows, monkeypatch, tmp_path, side, candidates):
    monkeypatch.setattr(constants, "FEW_NUMBERS", 0)
    monkeypatch.setattr(constants, "CANDIDATES", candidates)
    monkeypatch.setattr(constants, "CROSS_LINGUAL_CANDIDATES", candidates)
    index = model.index([row[0] for row in rows], "xx", ids=[f"t{n}" for n in range(300)])
    queries, lang = [" ".join(row[side].split()[:9]) for row in rows], ("xx", "aa")[side]
    found = index.search(queries, 3, lang)
    assert np.mean([own[0][0] == f"t{n}" for n, own in enumerate(found)]) > 0.9
    index.save(tmp_path / "a")
    assert multivec.load(tmp_path / "a").search(queries, 3, lang) == found
    assert dict(index.search(queries[5], 3, lang)) == pytest.approx(dict(found[5]))


@pytest.mark.parametrize("side", [0, 1])
def test_languages_that_are_not_named_are_told_by_the_words(model, rows, side):
    index, langs = model.index([row[side] for row in rows]), ("xx", "aa")
    assert index.lang == langs[side]
    queries = [" ".join(row[n % 2].split()[:3]) for n, row in enumerate(rows[:40])] + [""]
    expected = [dict(index.search(query, 3, langs[n % 2])) for n, query in enumerate(queries)]
    for given in (queries, [query.split() for query in queries]):
        assert list(map(dict, index.search(given, 3))) == [pytest.approx(own, abs=1e-5) for own in expected]


def test_a_code_is_found_as_it_is_and_nothing_for_nothing(model, rows):
    index = model.index([f"{row[0]} SKU-{n}" for n, row in enumerate(rows)], "xx")
    assert index.search("sku-17", lang="aa")[0][0] == 17 and index.search(["", "?"]) == [[], []]
    with pytest.raises(InputError, match="no words"):
        model.index(["", "!"], "xx")
    with pytest.raises(InputError, match="ids"):
        model.index(["a", "b"], "xx", ids=[1])


def test_small_steps_do_not_join_unlike_texts(model, cipher):
    texts = [" ".join(cipher.first[start : start + 12]) for start in range(9)]
    assert model.index(texts, "xx").duplicates(0.65) == [[0, 1], [2, 3], [4, 5], [6, 7]]
    assert model.index([*texts, "", texts[2], ""], "xx").duplicates(0.65)[1] == [2, 3, 10]
    assert model.index(texts[:1], "xx").duplicates() == []


def test_a_word_in_other_company_stands_out(model, cipher):
    first, second = ([row[0] for row in cipher.pairs(3000, seed=seed)] for seed in (1, 2))
    assert len(model.differences(first, second, "xx")) < 8
    word, company = cipher.first[60], " ".join(cipher.first[200:206])
    second = [f"{word} {company}" if word in text else text for text in second]
    differences = model.differences(first, second, "xx")
    assert word in [difference.word for difference in differences[:7]]
    assert [*pd.DataFrame(differences)] == ["word", "distance", "chance", "first_count", "second_count"]
    assert pickle.loads(pickle.dumps(differences)) == differences


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, list, np.atleast_2d, np.zeros_like])
def test_a_vector_is_not_taken_for_a_list_of_texts(model, rows, form):
    vector = form(model.embed([rows[0][0]], "xx")[0])
    with pytest.raises(InputError, match="floating-point numbers"):
        model.index([row[0] for row in rows], "xx").search(vector)
    with pytest.raises(InputError, match="floating-point numbers"):
        model.index(vector, "xx")


def test_numbers_and_missing_values_among_queries_are_texts(model):
    index = model.index(["room 12", "room 2.5"], "xx")
    assert [[hit.id for hit in hits] for hits in index.search([12, 2.5, float("nan")], 1, "xx")] == [[0], [1], []]
    assert index.search([float("nan")]) == [[]] and index.search([]) == []


def test_a_query_may_be_the_name_of_a_file(model, rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    index = model.index([rows[0][0], "edit config.yaml and restart"], "xx")
    (tmp_path / "config.yaml").write_text(rows[0][0])
    assert index.search("config.yaml", 1)[0].id == index.search(["config.yaml"], 1)[0][0].id == 1


def test_a_stored_index_does_not_keep_the_order_of_words(model, rows, tmp_path):
    """Two sets of texts that differ only in the order of their words give the same stored postings."""
    texts = [row[0].split() + f"zyxw{n} qrvk{n} hepatitis{n}".split() for n, row in enumerate(rows)]
    stored, pickled = [], []
    for step in (1, -1):
        index = model.index([" ".join(words[::step]) for words in texts], "xx")
        index.save(tmp_path / "a")
        stored.append(multivec.Index.load(tmp_path / "a").parts[0].segment.postings.arrays())
        pickled.append(pickle.loads(pickle.dumps(index)).parts[0].segment.postings.arrays())
    for first, second in (stored, pickled):
        assert all(np.array_equal(first[name], second[name]) for name in first)


def test_the_ids_of_a_table_are_reported_and_kept(model, rows, write, tmp_path):
    table = write("a.csv", f"id,text\nq7,{rows[0][0]}\nq3,{rows[1][0]}\nq5,{rows[0][0]}\n")
    model.index(table, "xx").save(tmp_path / "a")
    index = multivec.Index.load(tmp_path / "a")
    assert index.search(rows[1][0])[0].id == "q3" and index.duplicates() == [["q7", "q5"]]
    assert not index.ids_are_lines
    replace(index, ids_are_lines=True).save(tmp_path / "a")
    assert multivec.Index.load(tmp_path / "a").ids_are_lines


def test_an_index_and_its_hits_print_pickle_and_fill_a_data_frame(model, rows):
    index = model.index([row[0] for row in rows], "xx")
    hits = index.search(rows[4][0], 2)
    assert repr(index) == "<multivec.Index of 300 texts>" and repr(hits[0]).startswith("Hit(id=4, score=")
    assert [*pd.DataFrame(hits)] == ["id", "score"]
    assert pickle.loads(pickle.dumps(hits)) == pickle.loads(pickle.dumps(index)).search(rows[4][0], 2) == hits
