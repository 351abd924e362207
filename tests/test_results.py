"""The results of a model and of its evaluation print well, pickle and make data frames."""

import dataclasses
import pickle
import re

import pandas as pd
import pytest

from multivec import evaluation


@pytest.mark.parametrize(
    ("query", "columns"),
    [
        (lambda model: model.nearest("dog", "en"), ["word", "score"]),
        (lambda model: model.nearest(["dog"], "en", "de")[0], ["word", "score"]),
        (lambda model: model.analogy("man", "king", "woman", "en"), ["word", "score"]),
        (lambda model: model.nearest_documents(document=0), ["id", "score"]),
        (lambda model: list(model.lexicon()), ["word", "translation", "score"]),
        (lambda model: model.tokenize("The dog", "en"), ["word", "spelling", "start", "end"]),
    ],
)
def test_the_results_of_a_model(small_model, query, columns):
    rows = query(small_model)
    assert list(pd.DataFrame(rows).columns) == columns
    assert pickle.loads(pickle.dumps(rows)) == rows == [tuple(row) for row in rows]
    assert f"{columns[-1]}=" in repr(rows) and not re.search(r"\.\d{5}", repr(rows))


def test_the_results_of_evaluation(small_model):
    scores = evaluation.lexicon(small_model, [("dog", "hund"), ("cat", "katze"), ("man", "frau")])
    assert pickle.loads(pickle.dumps(scores)) == scores
    assert repr(scores).startswith("LexiconScores(lang='en', to='de', precision_at_1=66.6667, ")
    assert pd.DataFrame([scores]).to_dict("records") == [dataclasses.asdict(scores)]
    assert pd.DataFrame([scores, scores])["covered"].tolist() == [3, 3]

    analogies = evaluation.analogy(small_model, [("family", "man", "king", "woman", "queen")], "en")
    assert pickle.loads(pickle.dumps(analogies)) == analogies
    table = pd.DataFrame(analogies.rows()).set_index("section")
    assert table["covered"].to_dict() == {"family": 1, "semantic": 1, "syntactic": 0, "total": 1}
