"""Refusing a vector where texts are expected. Each of its numbers would otherwise be read as a text."""

import math
from collections.abc import Sequence

import numpy as np

from multivec.base.errors import InputError


def refuse_vector(texts: object, advice: str) -> None:
    """Raise an error if `texts` is an array or a list of floats. A list of only NaN is a column of missing texts."""
    if isinstance(texts, np.ndarray):
        texts = np.atleast_1d(texts).ravel() if texts.dtype.kind == "f" else ()
    if not isinstance(texts, Sequence | np.ndarray):
        return
    if all(isinstance(item, float | np.floating) for item in texts) and not all(map(math.isnan, texts)):
        raise InputError(f"texts are needed here, but these are floating-point numbers, such as a vector; {advice}")
