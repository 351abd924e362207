"""Word, sentence and document vectors from your own text, in one language or several.

Start with `train`, which makes a `Model`, or with `Model.load`. The functions `classifier`, `clean`, `pair` and
`terms` do their jobs with a model or without one, and `duplicates` needs none.

Example:
    >>> from multivec import sample
    >>> corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
    >>> model = multivec.train(corpus, seed=1, threads=1, progress=False)
    >>> model.nearest("horse", lang="en", to="de")[0].word
    'pferd'
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multivec.api import classifier, clean, duplicates, load, map, pair, quiet, terms, train
    from multivec.base.errors import InputError, UnknownWordError
    from multivec.data.io.sources import Parallel, Related, Text
    from multivec.data.settings import Settings
    from multivec.jobs.classify.classifier import Classifier
    from multivec.jobs.classify.report import ClassifierReport
    from multivec.jobs.clean import Cleaned, Reject
    from multivec.jobs.differences import Difference
    from multivec.jobs.duplicates import Duplicates
    from multivec.jobs.mine import Mined
    from multivec.jobs.pair import Paired
    from multivec.jobs.search.hits import Hit
    from multivec.jobs.search.index import Index
    from multivec.jobs.terms import Glossary, Term
    from multivec.model import Model
    from multivec.model.results import DocumentNeighbour, Neighbour, Translation

__all__ = [
    "Classifier",
    "ClassifierReport",
    "Cleaned",
    "Difference",
    "DocumentNeighbour",
    "Duplicates",
    "Glossary",
    "Hit",
    "Index",
    "InputError",
    "Mined",
    "Model",
    "Neighbour",
    "Paired",
    "Parallel",
    "Reject",
    "Related",
    "Settings",
    "Term",
    "Text",
    "Translation",
    "UnknownWordError",
    "classifier",
    "clean",
    "duplicates",
    "load",
    "map",
    "pair",
    "quiet",
    "terms",
    "train",
]

# The module that defines each class. The functions are all in `api`.
_MODULES = {
    "Classifier": "jobs.classify.classifier",
    "ClassifierReport": "jobs.classify.report",
    "Cleaned": "jobs.clean",
    "Difference": "jobs.differences",
    "DocumentNeighbour": "model.results",
    "Duplicates": "jobs.duplicates",
    "Glossary": "jobs.terms",
    "Hit": "jobs.search.hits",
    "Index": "jobs.search.index",
    "InputError": "base.errors",
    "Mined": "jobs.mine",
    "Model": "model",
    "Neighbour": "model.results",
    "Paired": "jobs.pair",
    "Parallel": "data.io.sources",
    "Reject": "jobs.clean",
    "Related": "data.io.sources",
    "Settings": "data.settings",
    "Term": "jobs.terms",
    "Text": "data.io.sources",
    "Translation": "model.results",
    "UnknownWordError": "base.errors",
}

# What to use in place of each of gensim's classes.
_GENSIM_CLASSES = {
    "Word2Vec": "train",
    "FastText": "train",
    "Doc2Vec": "train(texts, documents='dbow')",
    "Phrases": "train(texts, phrases=True)",
    "KeyedVectors": "load",
}

if not TYPE_CHECKING:  # a type checker that saw this function would accept any misspelt name

    def __getattr__(name: str) -> object:
        """Import a public name on first use, so that `multivec --help` does not wait for NumPy."""
        if name in __all__:
            return getattr(import_module(f"multivec.{_MODULES.get(name, 'api')}"), name)
        hint = f"; that is gensim's name: use {_GENSIM_CLASSES[name]}" if name in _GENSIM_CLASSES else ""
        raise AttributeError(f"module 'multivec' has no attribute {name!r}{hint}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
