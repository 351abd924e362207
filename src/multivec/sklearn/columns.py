"""Reads the columns of texts that both estimators take."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from multivec.base.errors import InputError
from multivec.data.io.blocks import is_missing

# Strings or token lists in a list or a column, or a data frame or matrix with several such columns.
TextColumns = Iterable[object]


class TextEstimator(BaseEstimator):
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
        columns, headings = text_columns(table), _headings(table)
        has_other_headings = self._has_headings and headings is not None and headings != self.columns_
        if has_other_headings or len(columns) != len(self.columns_):
            expected = self.columns_ if self._has_headings else len(self.columns_)
            raise InputError(
                f"the columns must be the same as in fit, and in the same order: {expected}, "
                f"not {headings or len(columns)}"
            )
        return columns


def text_columns(table: TextColumns) -> list[list[Any]]:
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
