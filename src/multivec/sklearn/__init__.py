"""Provides two estimators for scikit-learn: `Vectorizer` turns texts into vectors, and `TextClassifier` labels them.

Both need the `sklearn` extra.
"""

from typing import TYPE_CHECKING

from multivec.base.errors import import_extra

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn")  # says how to install it, if it is missing

from multivec.sklearn.text_classifier import TextClassifier
from multivec.sklearn.vectorizer import Vectorizer

__all__ = ["TextClassifier", "Vectorizer"]
