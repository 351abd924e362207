"""Adding and removing texts, searching among some, and what stored hits carry."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest

import multivec
from multivec import InputError, Parallel
from multivec.jobs.search import constants
from multivec.jobs.search.hits import match_percentage, snippet


@pytest.fixture(scope="module")
def rows(cipher):
    return cipher.pairs(300, seed=1)


@pytest.fixture(scope="module")
def texts(rows):
    return [row[0] for row in rows]


@pytest.mark.parametrize("is_large", [False, True])
def test_a_changed_index_ranks_as_a_rebuilt_one(cipher_model, rows, texts, monkeypatch, tmp_path, is_large):
    if is_large:  # Every shortcut of a large index is then taken.
        limits = {"FEW_NUMBERS": 0, "CANDIDATES": 5, "WEAK_POSTINGS": 3, "MIN_SHARE_PER_POSTING": 1e-3}
        for name, value in (limits | {"CROSS_LINGUAL_CANDIDATES": 5, "CACHE_BYTES": 50_000}).items():
            monkeypatch.setattr(constants, name, value)
    chance, queries = random.Random(0), [" ".join(row[n % 2].split()[:5]) for n, row in enumerate(rows[::15])]
    index, live, added = cipher_model.index(texts[:150], "xx", store=True), list(range(150)), 150
    for size, removed_count in [(20, 5), (3, 1), (1, 100), (60, 0), (2, 30)]:
        removed = chance.sample(live, removed_count)
        index = index.add(texts[added : added + size]).remove(removed)
        live, added = [row for row in live if row not in removed] + list(range(added, added + size)), added + size
        rebuilt = cipher_model.index([texts[row] for row in live], "xx", ids=live)
        assert list(index.ids) == live and index.info()["words"] == rebuilt.info()["words"]
        for hits, expected in zip(index.search(queries, 4), rebuilt.search(queries, 4), strict=True):
            assert hits == [(name, pytest.approx(score, abs=1e-5)) for name, score in expected]
            assert [hit.text for hit in hits] == [texts[hit.id] for hit in hits]
    index.save(tmp_path / "a")
    for copy in (multivec.Index.load(tmp_path / "a"), pickle.loads(pickle.dumps(index))):
        assert copy.search(queries[0]) == index.search(queries[0]) and copy.add(["more"]).ids[-1] == added


def test_a_small_change_leaves_the_old_index_and_its_postings_alone(cipher_model, texts):
    index = first = cipher_model.index(texts, "xx")
    before = first.search(texts[7], lang="xx")
    for text in texts[:40]:
        index = index.add([text])
    index = index.remove([7])
    assert index.parts[0].segment is first.parts[0].segment and len(index.parts) <= 4
    assert index.search(texts[7], lang="xx")[0].id == 307 and first.search(texts[7], lang="xx") == before


def test_a_saved_index_has_no_trace_of_a_removed_text(cipher_model, texts, tmp_path):
    index = cipher_model.index([*texts[:9], "hepatitis"], "xx", ids=[*"abcdefghi", "patient"], store=True)
    index.remove(["patient"]).save(tmp_path / "a")
    for content in ((tmp_path / "a").read_bytes(), pickle.dumps(index.remove(["patient"]))):
        assert b"hepatitis" not in content and b"patient" not in content


def test_an_emptied_index_can_be_saved_and_filled(cipher_model, texts, tmp_path):
    cipher_model.index(texts[:3], "xx", store=True).remove(range(3)).save(tmp_path / "a")
    empty = multivec.Index.load(tmp_path / "a")
    assert len(empty) == 0 and empty.search(texts[0]) == [] and empty.add([]) is empty
    [hit] = empty.add([""]).add([texts[0]]).search(texts[0])
    assert (hit.id, hit.text) == (4, texts[0])


def test_the_ids_of_a_change_are_checked(cipher_model, texts):
    index = cipher_model.index(texts[:3], "xx", ids=["a", "b", "c"])
    with pytest.raises(InputError, match="give the new ones ids"):
        index.add(texts[3:5])
    with pytest.raises(InputError, match="no text with the id 'a'"):
        index.remove(["a"]).remove(["a"])
    for wrong in ("a", 1, [True, False, True]):
        with pytest.raises(InputError, match="ids must"):
            index.remove(wrong)
    with pytest.warns(UserWarning, match="has the id 'a' already"):
        twice = index.add([texts[3]], ids=["a"])
    assert twice.remove(["a"]).ids == ["b", "c"]
    assert index.remove(["a"]).add({"a": texts[3]}).search(texts[3])[0].id == "a"


def test_ids_of_the_wrong_type_or_shape_are_refused(cipher_model, texts):
    numbered, named = cipher_model.index(texts[:3], "xx"), cipher_model.index(texts[:3], "xx", ids=["0", "1", 1])
    for index, ids in [(numbered, ["1", "9"]), (named, np.array([0, 1]))]:
        with pytest.raises(InputError, match="but has one with"):
            index.search(texts[0], among=ids)
        with pytest.raises(InputError, match="but has one with"):
            index.remove(ids)
    for nested in ([[0], [1]], numbered.search(texts[0])):
        with pytest.raises(InputError, match="one flat list"):
            numbered.search(texts[0], among=nested)
    assert [hit.id for hit in named.search(texts[2], among=[1, 9, "01", "x"])] == [1]


@pytest.mark.parametrize("side", [0, 1])
def test_among_gives_the_best_of_those_texts(cipher_model, rows, texts, side):
    index = cipher_model.index(texts[:280], "xx").add(texts[280:]).remove([290])
    among = np.array([5, 17, 120, 285, 290, 999])
    for row in (17, 285):
        hits = index.search(rows[row][side], among=among)
        assert hits[0].id == row and {hit.id for hit in hits} <= {5, 17, 120, 285}
    assert index.search(texts[0], among=[]) == []


def test_queries_keep_their_ids(cipher_model, texts):
    index, queries = cipher_model.index(texts, "xx"), {"q9": texts[9], 2: texts[2]}
    expected = dict(zip(queries, index.search(list(queries.values()), 2), strict=True))
    assert index.search(queries, 2) == expected and index.search({}) == {}
    assert index.search(pd.DataFrame({"id": list(queries), "text": list(queries.values())}), 2, "xx") == expected


def test_stored_hits_carry_their_text_and_row(cipher_model, write, tmp_path):
    file = write("a.csv", 'id,title,price\np1,"Red\nkettle",9\np2,Blue mug,4\n')
    frame = pd.DataFrame({"id": ["p3"], "title": ["Green teapot"], "price": np.int32([12]), "day": pd.Timestamp(0)})
    cipher_model.index(file, "xx", column="title", store=True).add(frame, column="title").save(tmp_path / "a")
    index = multivec.Index.load(tmp_path / "a").add(["Steel pan"], ids=["p4"])
    kettle, teapot, pan = hits = [own[0] for own in index.search(["kettle", "teapot", "pan"])]
    assert kettle.text == "Red kettle" and kettle.row == {"id": "p1", "title": "Red\nkettle", "price": "9"}
    assert teapot.row == {"id": "p3", "title": "Green teapot", "price": 12, "day": "1970-01-01 00:00:00"}
    assert (pan.text, pan.row, pan.translation) == ("Steel pan", None, None) and pan == ("p4", pan.score)
    assert [*pd.DataFrame(hits)] == ["id", "score"] and repr(pan).endswith("text='Steel pan')")
    assert [(hit, hit.row) for hit in pickle.loads(pickle.dumps(hits))] == [(hit, hit.row) for hit in hits]
    assert cipher_model.index(file, "xx", column="title").search("kettle")[0].text is None


def test_a_translation_memory_gives_translations_and_matches(small_model):
    pairs = [("Save the file.", "Datei speichern."), ("Save the file as a file.", "Als Datei speichern.")]
    memory = Parallel(pairs, langs=("en", "de"))
    index = small_model.index(memory, store=True).add(Parallel([("Öffnen.", "Open the file.")], langs=("de", "en")))
    hits = index.search("Save the file.", lang="en")
    assert hits[0].match == 100
    assert {hit.translation: hit.match for hit in hits} == {pairs[0][1]: 100, pairs[1][1]: 57, "Öffnen.": 75}
    [hit] = small_model.index(memory, "de", store=True).search("Datei speichern!", 1, "de")
    assert (hit.text, hit.translation, hit.match) == ("Datei speichern.", "Save the file.", 66)


@pytest.mark.parametrize("lang", ["en", "de"])
def test_added_units_are_searched_on_the_side_of_the_earlier_ones(make_space, tmp_path, lang):
    model = multivec.Model(make_space(["file", "datei"], tokenizer="unicode", lang="und"))
    index = model.index(Parallel([("Save file", "Datei speichern")], langs=("en", "de")), lang, store=True)
    index.save(tmp_path / "a")
    unit = {"de": "Datei drucken", "en": "Print file"}
    for copy in (multivec.Index.load(tmp_path / "a"), pickle.loads(pickle.dumps(index))):
        for langs in (("en", "de"), ("de", "en")):
            grown = copy.add(Parallel([tuple(map(unit.get, langs))], langs=langs))
            assert grown.search(unit[lang])[0].match == 100


def test_a_translation_memory_takes_a_list_of_pairs(small_model):
    index = small_model.index(Parallel([("A dog.", "Ein Hund.")], langs=("en", "de"), ids=["a"]), store=True)
    hit = index.add([]).add([("A cat.", "Eine Katze.")], ids=["b"]).search("A cat.", lang="en")[0]
    assert (hit.id, hit.translation, hit.match) == ("b", "Eine Katze.", 100)


@pytest.mark.parametrize(
    ("query", "text", "percentage"),
    [
        ("a b c d", "a  b c d", 100),
        ("a b c d", "A b c d", 99),
        ("a b c d", "a c d", 75),
        ("a b", "b a", 0),
        ("", "a", 0),
    ],
)
def test_match_percentage(query, text, percentage):
    assert match_percentage(query, text) == match_percentage(text, query) == percentage


def test_a_snippet_shows_where_the_query_is_answered():
    filler = "The weather was mild and the roads were dry. " * 20
    shown = snippet(f"{filler}The Courier lost two parcels. {filler}", "the courier lost my parcel")
    assert "Courier lost two parcels" in shown and shown[0] == shown[-1] == "…" and len(shown) <= 162
    assert snippet(filler, "nothing").startswith("The weather") and snippet("Short.", "") == "Short."
    assert "喝茶" in snippet("跑" * 500 + "喝茶", "茶")
