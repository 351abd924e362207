"""`TextClassifier` is `multivec.classifier` as an estimator for scikit-learn."""

import numbers
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from multivec import api
from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.data.io.label_cells import as_label_set, indicator_columns, label_key
from multivec.data.io.labelled import read_labels
from multivec.data.io.tables.frames import is_frame
from multivec.data.vectors.stored import Name
from multivec.model import Model
from multivec.sklearn.columns import TextColumns, TextEstimator, text_columns


class TextClassifier(ClassifierMixin, TextEstimator):
    """`multivec.classifier` as an estimator. Several columns of texts are joined into one text for each row.

    Args:
        model: A model or its path. Its vectors help with few labelled texts, and carry the classifier to its other
            languages.
        lang: The language of the labelled texts.
        to: The language of the texts to label. By default it is guessed for each text.
        balanced: Whether every label counts equally, however few texts it has.

    Attributes:
        classifier_: The fitted `multivec.Classifier`, which has the `report`.
        classes_: The labels, in the order of the columns of `predict_proba`.
        columns_: The headings of the columns that it was fitted on, or `x0`, `x1` and so on.

    Example:
        >>> from multivec.sklearn import TextClassifier
        >>> texts = ["The dog sleeps.", "The cat eats.", "I drink water.", "We eat bread."]
        >>> TextClassifier().fit(texts, ["pets", "pets", "food", "food"]).predict(["My dog"]).tolist()
        ['pets']
    """

    def __init__(
        self,
        model: Model | PathLike | None = None,
        *,
        lang: str | None = None,
        to: str | None = None,
        balanced: bool = False,
    ) -> None:
        self.model, self.lang, self.to, self.balanced = model, lang, to, balanced

    def fit(self, X: TextColumns, y: Any, sample_weight: Iterable[float] | None = None) -> Self:
        """Train the classifier.

        Args:
            X: Strings or token lists, in a list, a column or a data frame.
            y: The labels, in any form that `multivec.classifier` takes: a label or a list of labels for each text, or
                a dense or sparse matrix of 0 and 1 with a column for each label.
            sample_weight: How much each text counts. Only the ratios matter.

        Returns:
            The classifier itself.
        """
        if y is None:
            raise InputError("this estimator requires y to be passed, but the target y is None")
        columns = text_columns(X)
        y = y if hasattr(y, "shape") or isinstance(y, str) else list(y)
        self.classifier_ = api.classifier(
            _joined_rows(columns),
            y,
            self.model,
            lang=self.lang,
            balanced=self.balanced,
            sample_weight=sample_weight,
            progress=False,
        )
        indicator_names = _indicator_names(y)
        self.is_multi_label_ = self.classifier_.is_multilabel or indicator_names is not None
        self.classes_ = _typed_labels(self.classifier_.labels, y) if indicator_names is None else indicator_names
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
        probabilities = self._by_class(self._probabilities(X).astype(np.float64), self.classifier_.labels)
        return probabilities if self.is_multi_label_ else probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: TextColumns) -> np.ndarray:
        """Label texts.

        Args:
            X: The texts, with the same columns as in `fit`.

        Returns:
            The likeliest label of each text. If texts can have several labels, or `y` was a matrix, it is a matrix of
            0 and 1 with a column for each of `classes_`, which marks the labels that `Classifier.predict` gives.
        """
        is_given = self._is_given(X)
        return is_given.astype(int) if self.is_multi_label_ else self.classes_[is_given.argmax(axis=1)]

    def score(self, X: TextColumns, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Measure the share of the texts that get exactly their labels.

        Args:
            X: The texts, with the same columns as in `fit`.
            y: Their labels, which are read as in `fit`.
            sample_weight: How much each text counts.

        Returns:
            The accuracy, from 0 to 1. Texts whose label is missing are left out.
        """
        is_given = self._is_given(X)
        known_labels = self.classifier_.labels if self.classifier_.is_multilabel else ()
        names, of_texts, is_labelled = read_labels(len(is_given), y, known_labels)
        has_label = self._by_class(of_texts.matrix(len(names), bool).toarray(), names)
        is_right = (has_label == is_given).all(axis=1) & (has_label.sum(axis=1) == of_texts.lengths)
        weights = 1 if sample_weight is None else np.asarray(sample_weight)
        return float(np.average(is_right, weights=weights * is_labelled))

    def _probabilities(self, X: TextColumns) -> np.ndarray:
        texts = _joined_rows(self._fitted_columns(X))
        return self.classifier_.probabilities(texts, self.to)

    def _is_given(self, X: TextColumns) -> np.ndarray:
        probabilities = self._probabilities(X)
        return self._by_class(self.classifier_.rule.given_labels(probabilities), self.classifier_.labels)

    def _by_class(self, values: np.ndarray, labels: Sequence[Name]) -> np.ndarray:
        """Reorder a matrix with a column for each of `labels` to fit `classes_`. Any other class gets zeros."""
        column_of = {label_key(label): column for column, label in enumerate(labels)}
        columns = [column_of.get(_key(label), -1) for label in self.classes_]
        return np.pad(values, ((0, 0), (0, 1)))[:, columns]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def _joined_rows(columns: list[list[Any]]) -> Iterator[str]:
    for row in zip(*columns, strict=True):
        yield " ".join(cell if isinstance(cell, str) else " ".join(map(str, cell)) for cell in row)


def _key(label: object) -> str:
    return label_key(next(iter(as_label_set(label) or ()), ""))


def _indicator_names(y: Any) -> np.ndarray | None:
    """Give the column names of an indicator matrix `y`, or None if `y` is not such a matrix.

    The names include any label that no training text has.
    """
    if not hasattr(y, "shape") or (len(y.shape) == 1 and y.dtype == object):
        y = np.array(list(y), object)  # Lists of one length become a matrix.
    if len(y.shape) != 2 or (indicators := indicator_columns(y)) is None:
        return None
    return np.array(indicators[0], object if is_frame(y) else int)


def _typed_labels(labels: Sequence[Name], y: Iterable[Any]) -> np.ndarray:
    """Give the labels the type that they have in `y`, such as bool or float, and sort them as scikit-learn expects."""
    values = np.asarray(y).ravel() if hasattr(y, "shape") else y
    distinct_numbers = {value for value in values if isinstance(value, numbers.Real | np.bool_)}
    originals = {_key(value): value for value in distinct_numbers}
    typed: list[Any] = [originals.get(label_key(label), label) for label in labels]
    are_mixed = len({isinstance(label, str) for label in typed}) > 1
    return np.array(typed, object) if are_mixed else np.sort(typed)
