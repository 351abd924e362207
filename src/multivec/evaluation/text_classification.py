"""The document classification test: a linear classifier learns from a model's text vectors.

If the test texts are in another language than the training texts, this is the cross-lingual test of Klementiev et al.
(2012). Their protocol is `classifier="perceptron", weights="sum", raw=True`.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypedDict, Unpack, get_args, overload

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, display_name
from multivec.data.io.datasets import read_labelled
from multivec.data.io.file_names import file_language, language_in_name
from multivec.data.io.label_cells import label_key
from multivec.data.io.labelled import LabelledTableOptions
from multivec.data.io.sources import two_encodings
from multivec.data.io.tables.columns import listed
from multivec.data.space import Space
from multivec.data.vectors.storage import unit
from multivec.data.vectors.weights import WeightKind
from multivec.engines.embedding.similarity import as_block
from multivec.engines.embedding.texts import embed
from multivec.engines.language_choice import Direction, check_languages, choose_languages
from multivec.evaluation import inputs
from multivec.evaluation.coverage import measure_coverage
from multivec.evaluation.linear import averaged_perceptron, logistic_regression, predict
from multivec.evaluation.scores import Scores, percent
from multivec.evaluation.tfidf import tfidf_vectors
from multivec.evaluation.trained_classifier import ClassifierScores, report_unseen_labels, score_classifier
from multivec.jobs.classify.classifier import Classifier
from multivec.model import Model
from multivec.model.types import DataFrame

LabelledTexts = PathLike | Iterable[tuple[str, str | Sequence[str]]] | DataFrame

# The inverse strength of logistic regression's L2 penalty, which scikit-learn calls C.
_LOGISTIC_C = 10
# How many texts of a set are looked at to check its language.
_HEAD_TEXTS = 200


@dataclass(frozen=True, repr=False)
class ClassificationScores(Scores):
    """The result of `classification` for a model.

    Attributes:
        accuracy: The percentage of all test texts, covered or not, that got the right label.
        majority: The accuracy of always giving the most frequent training label.
        trained_on: The number of training texts.
        covered: The number of test texts that have a known word.
        total: The number of test texts.
        token_coverage: For the training and the test texts, the percentage of tokens that are in the vocabulary.
    """

    accuracy: float
    majority: float
    trained_on: int
    covered: int
    total: int
    token_coverage: tuple[float, float]


class _Options(TypedDict, total=False):
    """The keyword-only arguments of `classification`, for its overloads."""

    classifier: inputs.Classifier
    method: inputs.Features
    weights: WeightKind
    raw: bool
    encoding: str | Sequence[str | None] | None
    header: bool | None
    column: str | Sequence[str] | None
    label_column: str | Sequence[str] | None


class _Examples(NamedTuple):
    """The training set or the test set."""

    name: str  # for messages
    path: PathLike  # empty if the examples were in memory
    labels: list[str]
    texts: list[str]


@overload
def classification(
    model: Model,
    train: LabelledTexts,
    test: LabelledTexts,
    lang: str | None = ...,
    to: str | None = ...,
    **options: Unpack[_Options],
) -> ClassificationScores: ...
@overload
def classification(
    model: Classifier,
    train: LabelledTexts,
    test: None = ...,
    lang: str | None = ...,
    to: str | None = ...,
    **options: Unpack[_Options],
) -> ClassifierScores: ...
@overload
def classification(
    model: Model | Classifier,
    train: LabelledTexts,
    test: LabelledTexts | None = ...,
    lang: str | None = ...,
    to: str | None = ...,
    **options: Unpack[_Options],
) -> ClassificationScores | ClassifierScores: ...
def classification(
    model: Model | Classifier,
    train: LabelledTexts,
    test: LabelledTexts | None = None,
    lang: str | None = None,
    to: str | None = None,
    *,
    classifier: inputs.Classifier = "logistic",
    method: inputs.Features = "tfidf",
    weights: WeightKind = "input",
    raw: bool = False,
    encoding: str | Sequence[str | None] | None = None,
    header: bool | None = None,
    column: str | Sequence[str] | None = None,
    label_column: str | Sequence[str] | None = None,
) -> ClassificationScores | ClassifierScores:
    """Measure the accuracy of a `Classifier`, or of a linear classifier that learns from a model's text vectors.

    Args:
        model: A `Model`, whose vectors are tested, or a `Classifier`, which is tested as it is.
        train: A file, a data frame or rows of (label, text). For a model these are the training examples, and for a
            classifier they are the test examples.
        test: For a model, the test examples, in the same forms.
        lang: The language of `train`. By default it is the one that the file's name mentions.
        to: The language of `test`. By default it is the one that the file's name mentions, or else `lang`.
        classifier: What learns from a model's vectors: `logistic` regression or an averaged `perceptron`.
        method: How a text gets its vector. `tfidf` weights words by their idf in the examples, and the others
            are those of `Model.embed`.
        weights: Which word vectors `tfidf` adds up, as in `Model.matrix`.
        raw: Whether to use the vectors as they are. By default they are centred, each language on its own mean,
            and scaled to length 1.
        encoding: The encoding of the files, or a pair with one for each. The default is UTF-8.
        header: Whether the first row of each file is a header. By default its content decides.
        column: For a classifier, the table's column or columns of texts. By default they are those it learned from.
        label_column: For a classifier, the table's column or columns of labels.

    Returns:
        `ClassificationScores` for a model, or `ClassifierScores` for a classifier.
    """
    train_encoding, test_encoding = two_encodings(encoding)
    if isinstance(model, Classifier) and test is None:
        return score_classifier(
            model, train, to or lang, LabelledTableOptions(train_encoding, header, listed(label_column), listed(column))
        )
    if column or label_column:
        raise InputError("column and label_column are for testing a classifier; head the columns label and text")
    if not isinstance(model, Model) or test is None:
        raise InputError("give a classifier and test texts, or a model of words, training texts and test texts")
    for option, value, kind in (("classifier", classifier, inputs.Classifier), ("method", method, inputs.Features)):
        if value not in get_args(kind):
            raise InputError(f"{option} must be one of {', '.join(get_args(kind))}, not {value!r}")
    if weights != "input" and method != "tfidf":
        raise InputError(f"weights={weights!r} needs the method tfidf")

    space = model.space
    train_set, test_set = _read(train, train_encoding, header), _read(test, test_encoding, header)
    train_classes, test_classes = _number_labels(train_set, test_set)
    lang, to = _choose_languages(space, train_set, test_set, lang, to)
    train_coverage = measure_coverage(space, train_set.name, lang, train_set.texts)
    test_coverage = measure_coverage(space, test_set.name, to, test_set.texts)

    # Within one language, the idf and the mean come from the training texts alone. Another language needs its own.
    is_cross_lingual = lang != to
    if method == "tfidf":
        train_rows, test_rows = train_coverage.rows, test_coverage.rows
        train_vectors = tfidf_vectors(model.matrix(lang, weights), train_rows, train_rows)
        test_vectors = tfidf_vectors(
            model.matrix(to, weights), test_rows, test_rows if is_cross_lingual else train_rows
        )
    else:
        train_vectors = embed(space, train_set.texts, lang, method)
        test_vectors = embed(space, test_set.texts, to, method)
    if not raw:
        train_vectors, test_vectors = unit(train_vectors), unit(test_vectors)
        train_mean = train_vectors.mean(axis=0)
        test_mean = test_vectors.mean(axis=0) if is_cross_lingual else train_mean
        train_vectors, test_vectors = unit(train_vectors - train_mean), unit(test_vectors - test_mean)

    if classifier == "logistic":
        class_weights = logistic_regression(train_vectors, train_classes, _LOGISTIC_C)
    else:
        class_weights = averaged_perceptron(train_vectors, train_classes)
    return ClassificationScores(
        accuracy=percent(predict(class_weights, test_vectors) == test_classes),
        majority=percent(test_classes == np.bincount(train_classes).argmax()),
        trained_on=len(train_classes),
        covered=int(test_coverage.has_known_word.sum()),
        total=len(test_classes),
        token_coverage=(train_coverage.percent_of_tokens, test_coverage.percent_of_tokens),
    )


def _read(source: LabelledTexts, encoding: str | None, header: bool | None) -> _Examples:
    name, rows = inputs.read_test_set(source, partial(read_labelled, encoding=encoding, header=header), "label", "text")
    path = source if isinstance(source, str | os.PathLike) else ""
    return _Examples(name, path, [label for label, _ in rows], [text for _, text in rows])


def _number_labels(train: _Examples, test: _Examples) -> tuple[np.ndarray, np.ndarray]:
    """Turn the labels of both sets into class ids. A test label that no training text has gets -1."""
    train_labels, test_labels = list(map(label_key, train.labels)), list(map(label_key, test.labels))
    class_ids = {label: number for number, label in enumerate(sorted(set(train_labels)))}
    if len(class_ids) < 2:
        only = train_labels[0]
        raise InputError(f"every text of {train.name} has the label {only!r}; a classifier needs two or more")
    if len(class_ids) > max(100, len(train_labels) // 2):  # The texts were probably taken for the labels.
        raise InputError(
            f"{train.name} has {len(class_ids):,} labels for {len(train.texts):,} texts; put the label first"
        )
    report_unseen_labels(
        [label for label in test_labels if label not in class_ids], len(test_labels), test.name, train.name
    )
    train_classes = np.array([class_ids[label] for label in train_labels])
    test_classes = np.array([class_ids.get(label, -1) for label in test_labels])
    return train_classes, test_classes


def _choose_languages(space: Space, train: _Examples, test: _Examples, lang: str | None, to: str | None) -> Direction:
    """Fill in `lang` and `to` from the files' names, and warn if the names or the words contradict them."""
    any_lang = next(iter(space.languages))
    heads = [as_block(space, any_lang, examples.texts[:_HEAD_TEXTS]) for examples in (train, test)]
    direction = choose_languages(
        space,
        language_in_name(train.path, space.languages) if lang is None else lang,
        language_in_name(test.path, space.languages) if to is None else to,
    )
    langs_by_file_name = [(display_name(examples.path), file_language(examples.path)) for examples in (train, test)]
    check_languages(space, langs_by_file_name, heads, direction)
    return direction
