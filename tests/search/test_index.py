import itertools
import random
from collections import Counter

import numpy as np
import pytest

import multivec
from multivec import InputError
from multivec.jobs.search import index as indexing
from multivec.jobs.search.postings import Term


@pytest.fixture(scope="module")
def model(cipher):
    return cipher.train(cipher.pairs(3000))


@pytest.fixture(scope="module")
def rows(cipher):
    return cipher.pairs(300, seed=1, lengths=(10, 20))


def test_matches_are_bm25(model, rows):
    texts = [row[0].split() for row in rows] + [[]]
    postings = model.index(list(map(" ".join, texts)), "xx").postings
    terms = [Term(np.array([5]), np.float32([1])), Term(np.array([40, 7]), np.float32([1, 0.5]))]
    expected, rarities = np.zeros(len(texts)), []
    for term in terms:
        weights = {postings.words[number]: weight for number, weight in zip(*term, strict=True)}
        holders = sum(weight for text in texts for word, weight in weights.items() if word in text)
        rarities.append(np.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5)))
        for row, text in enumerate(texts):
            held = sum(weight * Counter(text)[word] for word, weight in weights.items())
            expected[row] += (
                rarities[-1] * held / (held + 1.2 * (0.25 + 0.75 * len(text) / np.mean(list(map(len, texts)))))
            )
    assert postings.matches(terms) == pytest.approx(expected / sum(rarities), abs=1e-5)


@pytest.mark.parametrize("compared", [20_000, 40])
@pytest.mark.parametrize("side", [0, 1])
def test_a_text_is_found_from_a_part_in_either_language(model, rows, monkeypatch, tmp_path, side, compared):
    monkeypatch.setattr(indexing, "_COMPARED", compared)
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


@pytest.mark.parametrize("threshold", [0.6, 0.8, 1])
def test_duplicates_are_those_of_all_pairs(model, rows, cipher, threshold):
    chance, texts = random.Random(0), [row[0] for row in rows] + ["", ""] + [rows[0][0].upper()] * 30
    texts += [" ".join([*row[0].split()[1:], chance.choice(cipher.first)]) for row in rows[:60]]
    sets = [set(text.lower().split()) for text in texts]
    pairs = itertools.combinations(range(len(texts)), 2)
    expected = {(a, b) for a, b in pairs if len(sets[a] & sets[b]) >= threshold * len(sets[a] | sets[b]) > 0}
    found = {
        pair for group in model.index(texts, "xx").duplicates(threshold) for pair in itertools.combinations(group, 2)
    }
    assert found <= expected and len(expected - found) <= 1


def test_small_steps_do_not_join_unlike_texts(model, cipher):
    texts = [" ".join(cipher.first[start : start + 12]) for start in range(9)]
    assert model.index(texts, "xx").duplicates(0.65) == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
    assert model.index([*texts, "", texts[2], ""], "xx").duplicates(0.65)[0] == [0, 1, 2, 10]
    assert model.index(texts[:1], "xx").duplicates() == []


def test_a_word_in_other_company_stands_out(model, cipher):
    first, second = ([row[0] for row in cipher.pairs(3000, seed=seed)] for seed in (1, 2))
    assert len(model.differences(first, second, "xx")) < 8
    word, company = cipher.first[60], " ".join(cipher.first[200:206])
    second = [f"{word} {company}" if word in text else text for text in second]
    assert word in [found.word for found in model.differences(first, second, "xx")[:7]]
