"""`Vectorizer` turns texts into vectors, as a transformer for scikit-learn."""

import dataclasses
import inspect
from collections.abc import Iterator
from typing import Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from multivec import api
from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.data.io.sources import Text
from multivec.data.settings import Keywords, Settings
from multivec.engines.language_choice import choose_language
from multivec.model import Model
from multivec.model.texts import Method
from multivec.sklearn.columns import TextColumns, TextEstimator, text_columns

_SETTING_NAMES = [setting.name for setting in dataclasses.fields(Settings)]


class Vectorizer(TransformerMixin, TextEstimator):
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
        columns = text_columns(X)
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
