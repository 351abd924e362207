"""Provides two estimators for scikit-learn: `Vectorizer` turns texts into vectors, and `TextClassifier` labels them.

Both need the `sklearn` extra.
"""

import dataclasses
import inspect
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from multivec import api
from multivec.base.errors import InputError, import_extra
from multivec.base.system.files import PathLike
from multivec.data.io.blocks import is_missing
from multivec.data.io.sources import Text
from multivec.data.settings import Keywords, Settings
from multivec.engines.language_choice import choose_language
from multivec.model import Model
from multivec.model.texts import Method

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn")  # says how to install it, if it is missing

from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

# Strings or token lists in a list or a column, or a data frame or matrix with several such columns.
TextColumns = Iterable[object]

_SETTING_NAMES = [setting.name for setting in dataclasses.fields(Settings)]
# In multi-label classification, a text gets its likeliest label and any other with at least this probability.
_LABEL_THRESHOLD = 0.5


class _TextEstimator(BaseEstimator):
    """An estimator whose input is columns of text, which must be the same in every call."""

    def __sklearn_clone__(self) -> Self:
        """Make an unfitted copy. A model never changes, so the copy shares it in place of copying its matrices."""
        clone = type(self)(**self.get_params(deep=False))
        if hasattr(self, "_sklearn_output_config"):
            clone._sklearn_output_config = dict(self._sklearn_output_config)
        return clone

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        return tags

    def _remember_columns(self, table: TextColumns, count: int) -> None:
        headings = _headings(table)
        self.columns_ = headings or [f"x{index}" for index in range(count)]
        self._has_headings = headings is not None

    def _fitted_columns(self, table: TextColumns) -> list[list[Any]]:
        """Return the columns of texts, after checking them against those that `fit` was given.

        Headings are compared only if both inputs have them, so a list may follow a data frame of one column.
        """
        check_is_fitted(self)
        columns, headings = _columns(table), _headings(table)
        has_other_headings = self._has_headings and headings is not None and headings != self.columns_
        if has_other_headings or len(columns) != len(self.columns_):
            expected = self.columns_ if self._has_headings else len(self.columns_)
            raise InputError(
                f"the columns must be the same as in fit, and in the same order: {expected}, "
                f"not {headings or len(columns)}"
            )
        return columns


class Vectorizer(TransformerMixin, _TextEstimator):
    """A transformer from texts to their vectors. It trains a model in `fit`, unless it is given one.

    A missing value is an empty text. Several columns of texts get their vectors side by side.

    Args:
        model: A model or its path, to use in place of training one.
        lang: The language of the texts.
        method: How a text gets its vector, as in `Model.embed`. If `documents` is set, the default is `infer`.
        **settings: Any setting of `multivec.train`. None leaves a setting to be chosen to suit the corpus.

    Attributes:
        model_: The fitted `Model`.
        columns_: The headings of the columns that it was fitted on, or `x0`, `x1` and so on.

    Example:
        >>> from multivec.sklearn import Vectorizer
        >>> Vectorizer(dim=8, seed=1, threads=1).fit_transform(["the dog sleeps", "the cat eats"]).shape
        (2, 8)
    """

    def __init__(
        self,
        model: Model | PathLike | None = None,
        *,
        lang: str | None = None,
        method: Method | None = None,
        **settings: Unpack[Keywords],
    ) -> None:
        if unknown := settings.keys() - _SETTING_NAMES:
            Settings.of(dict.fromkeys(unknown))  # raises an error that suggests the nearest setting
        self.model, self.lang, self.method = model, lang, method
        for name in _SETTING_NAMES:
            setattr(self, name, settings.get(name))

    # scikit-learn finds an estimator's parameters in the signature, so each setting takes the place of **settings.
    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            *list(inspect.signature(__init__).parameters.values())[:-1],  # all but **settings
            *(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in _SETTING_NAMES),
        ]
    )

    def fit(self, X: TextColumns, y: object = None) -> Self:
        """Train a model on the texts of all columns, or load the model that was given.

        Args:
            X: Strings or token lists, in a list, a column or a data frame.
            y: Ignored.

        Returns:
            The vectorizer itself.
        """
        columns = _columns(X)
        settings = {name: getattr(self, name) for name in _SETTING_NAMES if getattr(self, name) is not None}
        if self.model is None:
            texts = Text((text for column in columns for text in column), lang=self.lang)
            self.model_ = api.train(texts, progress=False, **settings)
        elif unused := sorted(settings.keys() - {"threads"}):
            raise InputError(f"a given model is not trained, so {unused[0]} has no effect; to go on training, use init")
        else:
            self.model_ = self.model if isinstance(self.model, Model) else Model.load(self.model, progress=False)
        choose_language(self.model_.space, self.lang)  # refuses a wrong language now, and not in `transform`
        self._remember_columns(X, len(columns))
        return self

    def fit_transform(self, X: TextColumns, y: object = None) -> NDArray[np.float32]:
        """Fit to the texts, and compute their vectors.

        Args:
            X: The texts, as in `fit`. They may come from a generator.
            y: Ignored.

        Returns:
            What `transform` returns.
        """
        texts = list(X) if isinstance(X, Iterator) else X  # both steps read them
        return self.fit(texts).transform(texts)

    def transform(self, X: TextColumns) -> NDArray[np.float32]:
        """Compute the vectors of texts.

        Args:
            X: The texts, with the same columns as in `fit`.

        Returns:
            A float32 matrix with a row for each text, and `dim` columns for each column of texts.
        """
        columns = self._fitted_columns(X)
        method = self.method or ("infer" if self.documents else None)
        return np.hstack([self.model_.embed(iter(texts), self.lang, method, threads=self.threads) for texts in columns])

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Name the columns of the result of `transform`.

        Args:
            input_features: Ignored.

        Returns:
            `multivec0`, `multivec1` and so on. With several columns of texts, each name begins with its column's.
        """
        check_is_fitted(self)
        prefixes = [f"{name}_" for name in self.columns_] if len(self.columns_) > 1 else [""]
        return np.array([f"{prefix}multivec{d}" for prefix in prefixes for d in range(self.model_.dim)], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        tags.non_deterministic = self.model is None and self.seed is None
        return tags


class TextClassifier(ClassifierMixin, _TextEstimator):
    """`multivec.classifier` as an estimator. Several columns of texts are joined into one text for each row.

    Args:
        model: A model or its path. Its vectors help with few labelled texts, and carry the classifier to its other
            languages.
        lang: The language of the labelled texts.
        to: The language of the texts to label. By default it is guessed for each text.

    Attributes:
        classifier_: The fitted `multivec.Classifier`. Its labels are indices into `classes_`.
        classes_: The labels, in the order of the columns of `predict_proba`.
        columns_: The headings of the columns that it was fitted on, or `x0`, `x1` and so on.

    Example:
        >>> from multivec.sklearn import TextClassifier
        >>> texts = ["The dog sleeps.", "The cat eats.", "I drink water.", "We eat bread."]
        >>> TextClassifier().fit(texts, ["pets", "pets", "food", "food"]).predict(["My dog"]).tolist()
        ['pets']
    """

    def __init__(
        self, model: Model | PathLike | None = None, *, lang: str | None = None, to: str | None = None
    ) -> None:
        self.model, self.lang, self.to = model, lang, to

    def fit(self, X: TextColumns, y: ArrayLike) -> Self:
        """Train the classifier.

        Args:
            X: Strings or token lists, in a list, a column or a data frame.
            y: A label for each text, or a dense or sparse matrix of 0 and 1 with a column for each label.

        Returns:
            The classifier itself.
        """
        labels = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
        if any(map(is_missing, labels.ravel())):
            raise InputError("y has missing labels; leave those texts out")
        is_multi_label = labels.ndim == 2 and labels.shape[1] > 1
        if is_multi_label:
            classes, targets = np.arange(labels.shape[1]), labels
        else:
            classes, targets = np.unique(labels.ravel(), return_inverse=True)
        columns = _columns(X)
        self.classifier_ = api.classifier(_joined_rows(columns), targets, self.model, lang=self.lang, progress=False)
        self.classes_: np.ndarray = classes
        self.is_multi_label_ = is_multi_label
        self._remember_columns(X, len(columns))
        return self

    def predict_proba(self, X: TextColumns) -> NDArray[np.float64]:
        """Compute the probability of each label.

        Args:
            X: The texts, with the same columns as in `fit`.

        Returns:
            A row for each text, and a column for each of `classes_`. A row adds up to 1, unless a text can have
            several labels.
        """
        texts = _joined_rows(self._fitted_columns(X))
        of_seen_labels = self.classifier_.probabilities(texts, self.to)
        probabilities = np.zeros((len(of_seen_labels), len(self.classes_)))  # a label that no training text had keeps 0
        probabilities[:, np.array(self.classifier_.labels)] = of_seen_labels
        return probabilities if self.is_multi_label_ else probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: TextColumns) -> np.ndarray:
        """Label texts.

        Args:
            X: The texts, with the same columns as in `fit`.

        Returns:
            The likeliest label of each text. If `y` was a matrix, a matrix of 0 and 1 that marks each text's
            likeliest label and any other with a probability of 0.5 or more.
        """
        probabilities = self.predict_proba(X)
        if not self.is_multi_label_:
            return self.classes_[probabilities.argmax(axis=1)]
        is_likeliest = probabilities == probabilities.max(axis=1, keepdims=True)
        return (is_likeliest | (probabilities >= _LABEL_THRESHOLD)).astype(int)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def _joined_rows(columns: list[list[Any]]) -> Iterator[str]:
    for row in zip(*columns, strict=True):
        yield " ".join(cell if isinstance(cell, str) else " ".join(map(str, cell)) for cell in row)


def _columns(table: TextColumns) -> list[list[Any]]:
    """Split the input into columns, each a list of strings or token lists."""
    if isinstance(table, str | bytes | os.PathLike):
        raise InputError("give the texts in a list or a column, not one string or path")
    is_two_dimensional = len(getattr(table, "shape", ())) == 2
    columns: Iterable[Any] = np.asarray(table, object).T if is_two_dimensional else [table]
    return [[_as_text(cell) for cell in column] for column in columns]


def _headings(table: TextColumns) -> list[str] | None:
    """Return a data frame's headings, or None for an input that has none."""
    headings = getattr(table, "columns", None)
    return None if headings is None else list(map(str, headings))


def _as_text(cell: object) -> str | list[Any] | tuple[Any, ...]:
    if isinstance(cell, tuple):  # a tuple stays one, since it may be one of gensim's tagged documents
        return cell
    if isinstance(cell, list | np.ndarray):
        return list(cell)
    if isinstance(cell, bytes):
        raise InputError("the texts are bytes; decode them first")
    return "" if is_missing(cell) else str(cell)
