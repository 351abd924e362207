import dataclasses
import multiprocessing
import pickle
from operator import methodcaller

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import multivec
from multivec.sklearn import TextClassifier, Vectorizer


@pytest.fixture
def model(make_space):
    return multivec.Model(make_space(["a", "b", "7"], dim=2))


def test_every_setting_is_a_parameter():
    names = {setting.name for setting in dataclasses.fields(multivec.Settings)} | {"model", "lang", "method"}
    assert clone(Vectorizer(dim=8)).set_params(window=2).get_params() == dict.fromkeys(names) | {"dim": 8, "window": 2}
    assert repr(Vectorizer(dim=8)) == "Vectorizer(dim=8)"
    with pytest.raises(multivec.InputError, match="did you mean 'window'"):
        Vectorizer(windows=2)
    with pytest.raises(NotFittedError):
        Vectorizer().transform(["a"])


@pytest.mark.parametrize("documents", [None, "dbow"])
def test_a_grid_search_trains_and_classifies(documents):
    random, labels = np.random.default_rng(0), np.arange(120) % 2
    texts = pd.Series([" ".join(f"w{word + 10 * label}" for word in random.integers(10, size=20)) for label in labels])
    vectorizer = Vectorizer(documents=documents, method=None if documents else "mean", sample=0, threads=1, seed=1)
    pipeline = make_pipeline(vectorizer, StandardScaler(), LogisticRegression())
    search = GridSearchCV(pipeline, {"vectorizer__dim": [6, 8]}, cv=2, error_score="raise").fit(texts, labels)
    assert search.best_score_ > 0.95
    assert search.best_estimator_[0].model_.dim == search.best_params_["vectorizer__dim"]
    assert np.array_equal(pickle.loads(pickle.dumps(search)).predict(texts), search.predict(texts))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pandas_columns(model):
    frame = pd.DataFrame({"title": ["a", None, "a b"], "body": ["b", 7, np.nan]}, index=[5, 3, 9])
    a, b, seven = model.matrix()
    steps = [("one", Vectorizer(model), "title"), ("two", Vectorizer(model), ["title", "body"])]
    result = ColumnTransformer(steps).set_output(transform="pandas").fit_transform(frame)
    assert (list(result.index), list(result.columns[1:3])) == ([5, 3, 9], ["one__multivec1", "two__title_multivec0"])
    titles = [a, 0 * a, (a + b) / 2]
    np.testing.assert_allclose(result, np.hstack([titles, titles, [b, seven, 0 * a]]), atol=1e-6)
    with pytest.raises(multivec.InputError, match="columns"):
        Vectorizer(model).fit(frame).transform(frame[["body", "title"]])


def test_a_given_model_is_shared_and_never_trained(model, tmp_path):
    assert clone(Vectorizer(model)).model is model
    assert isinstance(clone(Vectorizer(model).set_output(transform="pandas")).fit_transform(["a"]), pd.DataFrame)
    model.save(tmp_path / "model")
    assert np.array_equal(Vectorizer(tmp_path / "model").fit_transform([["b"], "a"]), model.matrix()[[1, 0]])
    with pytest.raises(multivec.InputError, match="dim has no effect"):
        Vectorizer(model, dim=5).fit(["a"])
    with pytest.raises(multivec.InputError, match="one string"):
        Vectorizer(model).fit("a b")


def test_a_mapped_model_reaches_another_process(model, tmp_path):
    model.save(tmp_path / "model")
    mapped = multivec.load(tmp_path / "model")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(methodcaller("nearest", "a"), [mapped]) == model.nearest("a")


def test_a_generator_is_read_once():
    assert Vectorizer(dim=8, epochs=1).fit_transform(text for text in ["a dog", "a cat"]).shape == (2, 8)


@pytest.mark.parametrize("headings", [["title", "body", "author"], ["title"], ["body", "title"], ["title", "author"]])
def test_other_columns_than_in_fit_are_refused(model, headings):
    frame = pd.DataFrame({"title": ["a", "b"] * 3, "body": ["a a", "b b"] * 3, "author": "b"})
    known = frame[["title", "body"]]
    for apply in (Vectorizer(model).fit(known).transform, TextClassifier().fit(known, [0, 1] * 3).predict):
        np.testing.assert_array_equal(apply(known.to_numpy()), apply(known))
        with pytest.raises(multivec.InputError, match="the same as in fit"):
            apply(frame[headings])
        with pytest.raises(multivec.InputError, match="not 1"):
            apply(["a"])
