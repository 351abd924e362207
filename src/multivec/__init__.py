"""Word, sentence and document vectors from your own text, in one language or several."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multivec.api import classifier, clean, load, map, pair, quiet, terms, train
    from multivec.base.errors import InputError
    from multivec.data.io.sources import Parallel, Text
    from multivec.data.settings import Settings
    from multivec.jobs.classify.classifier import Classifier
    from multivec.jobs.search.index import Index
    from multivec.model import Model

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
_MODULES = {
    "Classifier": "jobs.classify.classifier",
    "Index": "jobs.search.index",
    "InputError": "base.errors",
    "Model": "model",
    "Parallel": "data.io.sources",
    "Settings": "data.settings",
    "Text": "data.io.sources",
}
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
