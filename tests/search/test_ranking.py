"""The compiled ranking against a slow reference of its formulas, and the kinds of word that it must find."""

import random
import unicodedata
from collections import Counter

import numpy as np
import pytest

import multivec
from multivec import sample
from multivec.base.text.block import TextBlock
from multivec.data.vectors.storage import unit
from multivec.jobs.search import constants
from multivec.jobs.search.terms import query_terms, scan_terms

ENGLISH = sample.ENGLISH.read_text("utf-8").splitlines()


@pytest.fixture(scope="module")
def model():
    return multivec.train(ENGLISH, dim=32, epochs=3, seed=1, threads=1, progress=False)


def trigrams(term):
    letters = "".join(char for char in unicodedata.normalize("NFD", term) if not unicodedata.combining(char))
    return {f" {letters} "[start : start + 3] for start in range(len(letters))}


def variant_weight(word, term):
    if word == term:
        return 1
    first, second = trigrams(word), trigrams(term)
    exponent, floor = constants.QUERY_SHARE_EXPONENT, constants.MIN_SIMILARITY
    similarity = len(first & second) / (len(first) ** exponent * len(second) ** (1 - exponent))
    weight = min((max(similarity - floor, 0) / (1 - floor)) ** 2, constants.MAX_VARIANT_WEIGHT)
    return (weight >= constants.MIN_VARIANT_WEIGHT) * int(weight * constants.WEIGHT_STEPS) / constants.WEIGHT_STEPS


def reference_scores(model, texts, query):
    terms = [query_terms(text, "unicode") for text in texts]
    bags = [Counter(own + own[: min(len(own) // 8, 16) if len(own) >= 32 else 0]) for own in terms]
    lengths = np.array([bag.total() for bag in bags])
    norms = constants.K1 * (1 - constants.B + constants.B * lengths / lengths.mean())
    impacts, weights = [], []
    for word, count in Counter(query_terms(query, "unicode")).items():
        variants = {term: variant_weight(word, term) for term in set().union(*bags)}
        tf = np.array([sum(variants[term] * n for term, n in bag.items()) for bag in bags])
        df = min(sum(variants[term] ** 2 for bag in bags for term in bag), len(texts))
        idf = np.log(1 + (len(texts) - df + 0.5) / (df + 0.5))
        impacts.append(tf / (tf + norms))
        weights.append(idf**constants.IDF_EXPONENT * count**constants.QUERY_COUNT_EXPONENT)
    bm25 = np.average(impacts, axis=0, weights=weights)
    cosines = unit(model.embed(texts)) @ unit(model.embed([query]))[0]
    return bm25 + constants.COSINE_WEIGHT * max(bm25.max(), constants.MIN_BEST_BM25) * cosines


@pytest.mark.parametrize("query", ["the old man's dogs", "watter, water and WATER", "sister SKU-12 qqq", "bananas"])
def test_scores_follow_the_formula(model, query):
    texts = [*ENGLISH[::3], "Banana crate SKU-120, café", " ".join(ENGLISH[:9]), " ".join(ENGLISH[9:50])]
    expected = reference_scores(model, texts, query)
    hits = model.index(texts).search(query, k=len(texts))
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    scores = np.zeros(len(texts))
    scores[[hit.id for hit in hits]] = [hit.score for hit in hits]
    assert scores == pytest.approx(expected.clip(min=0), abs=3e-3)  # The texts' vectors have 8 bits.


def test_candidates_give_the_first_hits_of_the_whole_ranking(model, monkeypatch):
    monkeypatch.setattr(constants, "FEW_NUMBERS", 0)
    index = model.index(ENGLISH)
    for query in ENGLISH[::40]:
        assert index.search(query, k=3) == index.search(query, k=len(index))[:3]


def test_a_text_without_the_querys_words_is_found_by_its_vector(small_model, monkeypatch):
    """The query's only matching word is a common one, which says nothing."""
    monkeypatch.setattr(constants, "FEW_NUMBERS", 0)
    index = small_model.index(["the dog"] * 300 + ["king woman"] + ["the cat"] * 300, "en")
    assert index.search("queen", 1, "en")[0].id == index.search("the queen", 1, "en")[0].id == 300


@pytest.mark.parametrize(
    ("query", "text", "rival"),
    [
        ("B204", "Rule NET-B204 watches the firewall.", "Rule NET-B205 is off."),
        ("covid", "The clinic treats COVID-19 patients.", "The clinic is closed."),
        ("json", "The helper write_json_file saves it.", "The helper saves it."),
        ("write_json_file", "It can write a JSON file.", "It can write."),
        ("DSCW150", "Sony DSC-W150 camera", "Sony DSC-W120 camera"),
        ("rtx 3080", "A used RTX3080 card", "A used RTX3070 card"),
        ("C#", "We need a C# developer for it.", "We need a C++ developer."),
        ("C", "We need a C developer.", "We need a C# developer."),
        ("c++", "We need a C++ developer for it.", "We need a C developer."),
        ("crashing", "The app crashes.", "The app is missing."),
        ("recieve pasword", "I did not receive my password.", "I did not receive my parcel."),
        ("cafe", "Le café est ouvert.", "La cave est ouverte."),
        ("schön", "Das ist schön.", "Das ist schon."),
        ("Versicherung", "Die Krankenversicherung zahlt.", "Die Verwaltung zahlt."),
        ("학교", "어제 학교에서 축구를 했습니다.", "동생이 병원에 갔습니다."),
        ("مدرسة", "هذه مَدْرَسَة كبيرة", "الطقس جميل اليوم"),
        ("茶", "我喜欢喝茶", "我喜欢跑步"),
    ],
)
def test_parts_and_other_forms_of_a_word_are_found(model, query, text, rival):
    assert model.index([rival, text, *ENGLISH[:20]]).search(query, k=1)[0].id == 1


def test_one_query_has_the_terms_that_it_has_in_a_batch():
    chance, pieces = random.Random(0), [*"aB1 #+-_/.\t'é茶ß", "&amp;", "ab", "  ", "\u0301", "😀"]
    queries = ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(500)]
    for rules in ("unicode", "words", "turkic"):
        terms, lines = scan_terms(TextBlock.of(queries), rules)
        in_batch = [[terms[term] for term in line] for line in np.split(lines.tokens, lines.starts[1:-1])]
        assert [query_terms(query, rules) for query in queries] == in_batch


def test_a_static_model_can_index(static_folder):
    index = multivec.Model.load(static_folder).index(["The dog sleeps.", "Order ZX-81 is late."])
    assert index.search("zx81")[0].id == index.search(["zx81"])[0][0].id == 1
