"""The functions that make a Model, and the jobs that need none."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Unpack

from multivec.base.checks import check_count, check_threshold
from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.base.system import progress as reporting
from multivec.base.system.outputs import check_output
from multivec.data import model_files
from multivec.data.io.sources import Parallel, Text, as_text
from multivec.data.io.tables.frames import is_frame
from multivec.data.model_files.loading import load_any
from multivec.data.model_files.native import Packed
from multivec.data.settings import Keywords, Settings, described
from multivec.data.space import Space
from multivec.engines.language_choice import (
    choose_for_documents,
    choose_for_labelled,
    choose_for_mapping,
    choose_language,
    open_pairs,
)
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.engines.bitext.spool import SpooledPairs
    from multivec.jobs.classify.linear_classifier import LinearClassifier
    from multivec.jobs.clean.cleaning import Cleaned
    from multivec.jobs.pair import Paired
    from multivec.jobs.terms import Glossary


def train(
    *sources: Text | Parallel | files.PathLike | Iterable[Any],
    progress: bool = True,
    callback: Callable[[int, float], object] | None = None,
    **settings: Unpack[Keywords],
) -> Model:
    """Train one model on any mix of texts and parallel corpora.

    A source is a `Text`, a `Parallel`, a path, or an iterable of strings or of token lists. `callback(epoch, loss)` is
    called after each epoch. The model's `settings` show what was chosen for those that are left out:

    """
    if not sources:
        raise InputError("there is nothing to train on; give a file, an iterable of texts, a Text or a Parallel first")
    given: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    start = given["init"].space if isinstance(given.get("init"), Model) else None
    checked = Settings.of(given | ({"init": "a model in memory"} if start else {}))
    check_output(checked.checkpoint or None, "checkpoint")

    from multivec.engines.training.pipeline import train_space

    with reporting.shown(progress):
        start = start or (model_files.load(checked.init) if checked.init else None)
        asked = {name: getattr(checked, name) for name in given}
        return Model(train_space(sources, asked, start, callback))


train.__doc__ = f"{(train.__doc__ or '').rstrip(' ')}{described()}"


def quiet() -> AbstractContextManager[None]:
    """Within `with multivec.quiet():`, no call shows progress or notes. Warnings are Python's own to filter."""
    return reporting.shown(False)


def load(
    path: files.PathLike,
    *,
    limit: int | None = None,
    encoding: str | None = None,
    vectors: bool = False,
    verify: bool = True,
    progress: bool = True,
) -> Model | Any:
    """Open a model or a vector file of any kind as a `Model`, or else a classifier or a search index.

    `limit` reads only the first words of each language. `vectors` takes the word vectors of fastText's classifier.
    Without `verify`, a large model opens without being read.
    """
    with reporting.shown(progress):
        found = (
            model_files.load(path, limit, encoding, verify)
            if vectors
            else load_any(path, limit, encoding, False, verify)
        )
    if isinstance(found, Space):
        return Model(found)
    if isinstance(found, Packed) and found.kind == "index":
        from multivec.jobs.search.index import Index

        return Index.restore(found)
    from multivec.jobs.classify.fasttext_classifier import FastText
    from multivec.jobs.classify.linear_classifier import LinearClassifier

    if isinstance(found, Packed):
        return FastText.restore(found) if "fasttext" in found.about else LinearClassifier.restore(found)
    return FastText(found)


def load_model(path: files.PathLike, **options: Any) -> Model:
    return load(path, vectors=True, **options)


def classifier(
    texts: Any,
    labels: Iterable[Any] | None = None,
    model: Model | files.PathLike | None = None,
    *,
    lang: str | None = None,
    unlabelled: Mapping[str, Any] | None = None,
    column: str | int | Sequence[str | int] | None = None,
    label_column: str | int | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    progress: bool = True,
) -> "LinearClassifier":
    """Learn to label texts. Each of `labels` is a label or a list of them; without, `texts` is a file or frame of both.

    A model's vectors help with few texts, and carry the classifier to all its languages. `unlabelled` has texts to
    adapt to, by their language.
    """
    from multivec.data.io.labelled import Labelled, Reading
    from multivec.data.io.tables.columns import listed
    from multivec.jobs.classify.pipeline import train_classifier

    if unlabelled and (model is None or not isinstance(unlabelled, Mapping)):
        raise InputError('unlabelled texts need a model, and their language: --text de FILE (in Python, {"de": texts})')
    with reporting.shown(progress):
        given = Labelled(texts, labels, Reading(encoding, header, label_column, listed(column)))
        space = None if model is None else _space_of(model)
        chosen = choose_for_labelled(space, lang, given.marked)
        others = {choose_language(space, name): as_text(own, name) for name, own in (unlabelled or {}).items() if space}
        return train_classifier(given, chosen, space, others)


def map(
    first: Model | files.PathLike,
    second: Model | files.PathLike,
    *,
    langs: Sequence[str] | None = None,
    dictionary: files.PathLike | Iterable[tuple[str, str]] | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> Model:
    """Rotate a model into the space of another, from a small dictionary or from the words that they share.

    The first keeps all its languages, so a third is mapped onto the result of two.
    """
    from multivec.data.io.datasets import read_dictionary
    from multivec.jobs.map import map_spaces

    spaces = [_space_of(first), _space_of(second)]
    lang, to = names = choose_for_mapping(spaces[0], spaces[1], langs)
    if isinstance(dictionary, str | os.PathLike) or is_frame(dictionary):
        dictionary = read_dictionary(dictionary, (lang, to), encoding, header)
    return Model(map_spaces(spaces[0], spaces[1], names, dictionary))


def terms(
    pairs: Parallel | Iterable[tuple[str, str]],
    model: Model | files.PathLike | None = None,
    *,
    words: Iterable[str] | None = None,
    k: int = 3,
    min_count: int = 2,
    progress: bool = True,
) -> "Glossary":
    """The terms of the first side with up to `k` translations each, or the translations of `words`.

    Without a model, the pairs are aligned by what is learned from them.
    """
    from multivec.jobs.terms import find_terms

    check_count("k", k)
    check_count("min_count", min_count)
    with reporting.shown(progress):
        _, held, space = _held(pairs, model)
        asked = None if words is None else [words] if isinstance(words, str) else list(words)
        return find_terms(held, space, asked, k, min_count)


def clean(
    pairs: Parallel | Iterable[tuple[str, str]],
    model: Model | files.PathLike | None = None,
    *,
    threshold: float = 0.5,
    noise: float | None = None,
    keep: Collection[str] = (),
    progress: bool = True,
) -> "Cleaned":
    """Find the bad units of a translation memory. `keep` names reasons that are not to count.

    Without a model, the pairs are judged by what is learned from them.
    """
    from multivec.engines.bitext.score import check_noise
    from multivec.jobs.clean import cleaning

    _check_probability(threshold)
    check_noise(noise)
    reasons = cleaning.checked_reasons(keep)
    with reporting.shown(progress):
        return cleaning.clean(*_held(pairs, model), threshold, noise, reasons)


def pair(
    first: Any,
    second: Any,
    model: Model | files.PathLike | None = None,
    *,
    langs: Sequence[str] | None = None,
    lines: bool = False,
    threshold: float = 0.0,
    encoding: str | Sequence[str | None] | None = None,
    progress: bool = True,
) -> "Paired":
    """Link the sentences of two documents that translate each other, or of two folders of them.

    A side is a path, a list of Paths, or a list of paragraphs. With `lines`, each line or string is one sentence.
    Without a model, the words are learned from the documents.
    """
    from multivec.data.io.parallel_documents import DocumentPairs
    from multivec.jobs.pair import pair_documents

    _check_probability(threshold)
    with reporting.shown(progress):
        given = first if isinstance(first, DocumentPairs) else DocumentPairs(first, second, langs)
        space = None if model is None else _space_of(model)
        documents = list(given.read(encoding, lines))
        chosen = choose_for_documents(space, given, documents[0]) if space else given.langs
        return pair_documents(given, documents, chosen, space, threshold)


def _check_probability(threshold: float) -> None:
    check_threshold(threshold)
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold is a probability, from 0 to 1, not {threshold:g}")


def _space_of(model: Model | files.PathLike) -> Space:
    return (model if isinstance(model, Model) else load_model(model)).space


def _held(pairs: Any, model: Model | files.PathLike | None) -> "tuple[Parallel, SpooledPairs, Space | None]":
    from multivec.engines.bitext.spool import SpooledPairs

    if isinstance(model, Iterable) and not isinstance(model, str):
        raise InputError("give the pairs as one argument, Parallel(first, second); the next is a model")
    corpus, space = (
        pairs if isinstance(pairs, Parallel) else Parallel(pairs),
        None if model is None else _space_of(model),
    )
    opened = open_pairs(space, corpus, None, None, True) if space else corpus.open("spaces", records=True)
    return corpus, SpooledPairs(opened), space
