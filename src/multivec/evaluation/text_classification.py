"""A linear classifier on text vectors, tested in the language that it learned from or in another."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, display_name
from multivec.base.text.lines import Lines
from multivec.data.io.datasets import read_labelled
from multivec.data.io.file_names import file_language, language_in_name
from multivec.data.io.labelled import Reading, label_key
from multivec.data.io.sources import two_encodings
from multivec.data.io.tables.columns import listed
from multivec.data.vectors.pooling import pool
from multivec.data.vectors.storage import unit
from multivec.data.vectors.weights import WeightKind
from multivec.engines.embedding.similarity import as_block
from multivec.engines.embedding.texts import embed
from multivec.engines.language_choice import check_languages, choose_languages
from multivec.evaluation.coverage import coverage
from multivec.evaluation.inputs import Classifier, Features, percent, rows_of
from multivec.evaluation.linear import averaged_perceptron, logistic_regression, predict
from multivec.evaluation.trained_classifier import labelling, report_strange
from multivec.jobs.classify.classifier import Classifier as Finished
from multivec.model import Model

Labelled = PathLike | Iterable[tuple[str, str]]


@dataclass(frozen=True)
class Classification:
    """In percent of all test texts, covered or not."""

    accuracy: float
    majority: float  # what always naming the commonest training label would get
    trained_on: int
    covered: int  # test texts with a known word
    total: int
    token_coverage: tuple[float, float]  # of the training and the test texts


def classification(
    model: Model | Finished,
    train: Labelled,
    test: Labelled | None = None,
    lang: str | None = None,
    to: str | None = None,
    *,
    classifier: Classifier = "logistic",
    method: Features = "tfidf",
    weights: WeightKind = "input",
    raw: bool = False,
    encoding: str | Sequence[str | None] | None = None,
    header: bool | None = None,
    column: str | Sequence[str] | None = None,
    label_column: str | None = None,
) -> Classification | Any:
    """Learn from the (label, text) rows of `train`, in `lang`, and predict the labels of `test`, in `to`.

    `tfidf` weights words by their rarity in the labelled texts; the other methods are those of `embed`.
    Unless `raw`, vectors are centred, each language on its own mean, and given length 1.

    A finished classifier is given only the test rows, and perhaps their `column` and `label_column`.
    """
    encodings = two_encodings(encoding)
    if isinstance(model, Finished) and test is None:
        return labelling(model, train, to or lang, Reading(encodings[0], header, label_column, listed(column)))
    if column or label_column:
        raise InputError("column and label_column are for testing a classifier; head the columns label and text")
    if isinstance(model, Finished) or test is None:
        raise InputError("give a classifier and test texts, or a model of words, training texts and test texts")
    for option, value, kind in (("classifier", classifier, Classifier), ("method", method, Features)):
        if value not in get_args(kind):
            raise InputError(f"{option} must be one of {', '.join(get_args(kind))}, not {value!r}")
    if weights != "input" and method != "tfidf":
        raise InputError(f"weights={weights!r} needs the method tfidf")
    (train_name, train_rows), (test_name, test_rows) = (
        rows_of(data, partial(read_labelled, encoding=code, header=header), "label", "text")
        for data, code in zip((train, test), encodings, strict=True)
    )
    taught, wanted = _classes(train_rows, test_rows, train_name, test_name)
    heads = [
        as_block(model.space, model.languages[0], [text for _, text in rows[:200]]) for rows in (train_rows, test_rows)
    ]
    paths = [data if isinstance(data, str | os.PathLike) else "" for data in (train, test)]
    train_lang, test_lang = (language_in_name(path, model.languages) for path in paths)
    lang, to = choose_languages(model.space, train_lang if lang is None else lang, test_lang if to is None else to)
    check_languages(model.space, [(display_name(path), file_language(path)) for path in paths], heads, (lang, to))
    sides = [(lang, [text for _, text in train_rows]), (to, [text for _, text in test_rows])]
    space = model.space
    tokens = coverage(space, train_name, *sides[0]), coverage(space, test_name, *sides[1])
    if method == "tfidf":
        rows = [side.rows for side in tokens]
        rarity_from = rows if lang != to else rows[:1] * 2
        matrices = [space.languages[name].weights.matrix(weights) for name in (lang, to)]
        known, new = map(_tfidf, matrices, rows, rarity_from)
    else:
        known, new = (embed(space, iter(texts), name, method) for name, texts in sides)
    if not raw:
        known, new = unit(known), unit(new)
        known, new = unit(known - known.mean(axis=0)), unit(new - (new if lang != to else known).mean(axis=0))
    learned = logistic_regression(known, taught, 10) if classifier == "logistic" else averaged_perceptron(known, taught)
    return Classification(
        accuracy=percent(predict(learned, new) == wanted),
        majority=percent(wanted == np.bincount(taught).argmax()),
        trained_on=len(taught),
        covered=int(tokens[1].texts.sum()),
        total=len(wanted),
        token_coverage=(tokens[0].tokens, tokens[1].tokens),
    )


def _classes(
    train: Sequence[tuple[str, str]], test: Sequence[tuple[str, str]], train_name: str, test_name: str
) -> tuple[np.ndarray, np.ndarray]:
    """Labels as numbers; -1 for one that was never taught."""
    taught, wanted = ([label_key(label) for label, _ in rows] for rows in (train, test))
    numbers = {label: number for number, label in enumerate(sorted(set(taught)))}
    if len(numbers) < 2:
        raise InputError(f"every text of {train_name} has the label {taught[0]!r}; a classifier needs two or more")
    if len(numbers) > max(100, len(taught) // 2):
        raise InputError(f"{train_name} has {len(numbers):,} labels for {len(taught):,} texts; put the label first")
    report_strange([label for label in wanted if label not in numbers], len(wanted), test_name, train_name)
    return np.array([numbers[label] for label in taught]), np.array([numbers.get(label, -1) for label in wanted])


def _distinct(rows: Lines) -> Lines:
    """Each text's known rows, once each."""
    known = rows.where(rows.tokens >= 0)
    kept = np.zeros(len(known.tokens), bool)
    kept[np.unique(known.owners << 32 | known.tokens, return_index=True)[1]] = True
    return known.where(kept)


def _tfidf(matrix: np.ndarray, rows: Lines, rarity_from: Lines) -> np.ndarray:
    """Σ count · idf · vector / Σ idf over a text's distinct words, as in Klementiev et al. (2012)."""
    holders = np.bincount(_distinct(rarity_from).tokens, minlength=len(matrix))
    idf = np.log(rarity_from.line_count / np.maximum(holders, 1)).astype(np.float32)
    known, distinct = rows.where(rows.tokens >= 0), _distinct(rows)
    scales = known.sums(idf[known.tokens]) / np.maximum(distinct.sums(idf[distinct.tokens]), 1e-9)
    return pool(matrix, idf, known) * scales[:, None].astype(np.float32)
