"""For scikit-learn: a transformer from texts to their vectors, and a classifier of texts."""

import dataclasses
import inspect
import os
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from multivec import api
from multivec.base.errors import InputError, import_extra
from multivec.data.io.blocks import is_missing
from multivec.data.io.sources import Text
from multivec.data.settings import Settings
from multivec.engines.language_choice import choose_language
from multivec.model import Model
from multivec.model.texts import Method

_base = import_extra("sklearn.base", "sklearn")
_validation = import_extra("sklearn.utils.validation", "sklearn")
_SETTINGS = [setting.name for setting in dataclasses.fields(Settings)]


class _OfTexts(_base.BaseEstimator):  # type: ignore[name-defined]
    def __sklearn_clone__(self) -> Self:
        """A given model never changes, so clones share it instead of copying its matrices."""
        twin = type(self)(**self.get_params(deep=False))
        if hasattr(self, "_sklearn_output_config"):
            twin._sklearn_output_config = dict(self._sklearn_output_config)
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        return tags


class Vectorizer(_base.TransformerMixin, _OfTexts):  # type: ignore[name-defined]
    """Turns texts into vectors, with a model that `fit` trains on them, or with a given `model` or its path.

    Every field of `Settings` is a parameter, and None leaves it to suit the corpus. Texts are strings or token lists,
    in a list or a column; a missing value is an empty text. Several columns get their vectors side by side.
    """

    def __init__(
        self,
        model: Model | str | os.PathLike[str] | None = None,
        *,
        lang: str | None = None,
        method: Method | None = None,
        **settings: Any,
    ) -> None:
        if unknown := settings.keys() - _SETTINGS:
            Settings.of(dict.fromkeys(unknown))  # names the nearest setting
        self.model, self.lang, self.method = model, lang, method
        for name in _SETTINGS:
            setattr(self, name, settings.get(name))

    # scikit-learn finds the parameters in the signature.
    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            *list(inspect.signature(__init__).parameters.values())[:-1],
            *(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in _SETTINGS),
        ]
    )

    def fit(self, X: Any, y: Any = None) -> Self:
        columns = _columns(X)
        settings = {name: getattr(self, name) for name in _SETTINGS if getattr(self, name) is not None}
        if self.model is None:
            texts = Text((text for column in columns for text in column), lang=self.lang)
            self.model_ = api.train(texts, progress=False, **settings)
        elif unused := sorted(settings.keys() - {"threads"}):
            raise InputError(f"a given model is not trained, so {unused[0]} has no effect; to go on training, use init")
        else:
            self.model_ = self.model if isinstance(self.model, Model) else Model.load(self.model, progress=False)
        choose_language(self.model_.space, self.lang)
        self.columns_ = _names(X, len(columns))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        texts = list(X) if isinstance(X, Iterator) else X  # both steps read them
        return self.fit(texts).transform(texts)

    def transform(self, X: Any) -> np.ndarray:
        _validation.check_is_fitted(self)
        columns = _columns(X)
        names = _names(X, len(columns))
        is_reordered = names != self.columns_ and set(names) == set(self.columns_)
        if len(names) != len(self.columns_) or is_reordered:
            raise InputError(f"the columns were {self.columns_} in fit, and must be the same here, not {names}")
        method = self.method or ("infer" if self.documents else None)
        return np.hstack([self.model_.embed(iter(texts), self.lang, method, threads=self.threads) for texts in columns])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        _validation.check_is_fitted(self)
        prefixes = [f"{name}_" for name in self.columns_] if len(self.columns_) > 1 else [""]
        return np.array([f"{prefix}multivec{d}" for prefix in prefixes for d in range(self.model_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        tags.non_deterministic = self.model is None and self.seed is None
        return tags


class TextClassifier(_base.ClassifierMixin, _OfTexts):  # type: ignore[name-defined]
    """`multivec.classifier` as an estimator. Several columns of text are read as one.

    `y` has a label for each text, or a column of 0 and 1 for each label. `to` is the language of the texts to label.
    """

    def __init__(
        self, model: Model | str | os.PathLike[str] | None = None, *, lang: str | None = None, to: str | None = None
    ) -> None:
        self.model, self.lang, self.to = model, lang, to

    def fit(self, X: Any, y: Any) -> Self:
        y = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
        if any(map(is_missing, y.ravel())):
            raise InputError("y has missing labels; leave those texts out")
        self.is_marked_ = y.ndim == 2 and y.shape[1] > 1
        found = (np.arange(y.shape[1]), y) if self.is_marked_ else np.unique(y.ravel(), return_inverse=True)
        self.classes_: np.ndarray = found[0]
        self.classifier_ = api.classifier(_joined(X), found[1], self.model, lang=self.lang, progress=False)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        _validation.check_is_fitted(self)
        found = self.classifier_.probabilities(_joined(X), self.to)
        chances = np.zeros((len(found), len(self.classes_)))
        chances[:, np.array(self.classifier_.labels)] = found
        return chances if self.is_marked_ else chances / chances.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        chances = self.predict_proba(X)
        if self.is_marked_:
            return ((chances >= 0.5) | (chances == chances.max(axis=1, keepdims=True))).astype(int)
        return self.classes_[chances.argmax(axis=1)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def _joined(table: Any) -> Iterator[str]:
    rows = zip(*_columns(table), strict=True)
    return (" ".join(cell if isinstance(cell, str) else " ".join(map(str, cell)) for cell in row) for row in rows)


def _columns(table: Any) -> list[list[Any]]:
    if isinstance(table, str | bytes | os.PathLike):
        raise InputError("give the texts in a list or a column, not one string or path")
    columns = np.asarray(table, object).T if len(getattr(table, "shape", ())) == 2 else [table]
    return [[_text(cell) for cell in column] for column in columns]


def _names(table: Any, count: int) -> list[str]:
    return [str(name) for name in getattr(table, "columns", (f"x{index}" for index in range(count)))]


def _text(cell: Any) -> Any:
    if isinstance(cell, list | tuple | np.ndarray):
        return cell if isinstance(cell, tuple) else list(cell)
    if isinstance(cell, bytes):
        raise InputError("the texts are bytes; decode them first")
    return "" if is_missing(cell) else str(cell)
