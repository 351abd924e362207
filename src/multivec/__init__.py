"""Word, sentence and document vectors from your own text, in one language or several."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multivec.api import (
        InputError,
        Model,
        Parallel,
        Settings,
        Text,
        classifier,
        clean,
        load,
        map,
        pair,
        quiet,
        terms,
        train,
    )
    from multivec.jobs.classify.classifier import Classifier
    from multivec.jobs.search.index import Index

__all__ = [
    "Classifier",
    "Index",
    "InputError",
    "Model",
    "Parallel",
    "Settings",
    "Text",
    "classifier",
    "clean",
    "load",
    "map",
    "pair",
    "quiet",
    "terms",
    "train",
]
_MODULES = {"Classifier": "jobs.classify.classifier", "Index": "jobs.search.index"}
_GENSIM = {
    **dict.fromkeys(["Word2Vec", "FastText"], "train"),
    "Doc2Vec": "train(texts, documents='dbow')",
    "Phrases": "train(texts, phrases=True)",
    "KeyedVectors": "load",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `multivec --help` does not wait for NumPy."""
    if name not in __all__:
        hint = f"; that is gensim's name: use {_GENSIM[name]}" if name in _GENSIM else ""
        raise AttributeError(f"module 'multivec' has no attribute {name!r}{hint}")
    return getattr(import_module(f"multivec.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
