"""The subcommands of `multivec evaluate` that test the vectors of whole texts: `classification` and `retrieval`."""

from typing import Annotated, Any

from cyclopts import Parameter

from multivec import evaluation
from multivec.cli.evaluate.report import METHOD, TABLE, Report, coverage, percentages
from multivec.cli.options import (
    File,
    First,
    FirstLang,
    Header,
    LabelColumn,
    LanguageCode,
    ModelFile,
    PairEncoding,
    Second,
    SecondLang,
    Switch,
    TextColumns,
    encoding_pair,
)
from multivec.cli.output import write_lines
from multivec.data.io.sources import Parallel
from multivec.data.vectors.weights import WeightKind
from multivec.evaluation import inputs
from multivec.model import Model
from multivec.model.texts import Method


def classification(
    model: Annotated[File, Parameter(help="A classifier to test, or a model or vector file to train one from.")],
    train: Annotated[
        File,
        Parameter(help="The labelled texts to train on. If MODEL is a classifier, these are the texts to test on."),
    ],
    test: Annotated[File | None, Parameter(help="The labelled texts to test on, unless MODEL is a classifier.")] = None,
    /,
    *,
    lang: Annotated[LanguageCode, Parameter(help="The language of TRAIN.")] = None,
    to: Annotated[
        LanguageCode,
        Parameter(help="The language of TEST. By default it is taken from the file's name, or else from --lang."),
    ] = None,
    classifier: Annotated[
        inputs.Classifier, Parameter(help="Train a logistic regression or an averaged perceptron.")
    ] = "logistic",
    method: Annotated[
        inputs.Features,
        Parameter(
            help="How to make a text's vector. tfidf weights the words by their idf in the labelled texts, and the "
            "others are the methods of `multivec embed`."
        ),
    ] = "tfidf",
    weights: Annotated[WeightKind, Parameter(help="Which word vectors the tfidf method adds up.")] = "input",
    raw: Annotated[Switch, Parameter(help="Use the texts' vectors without centring or normalising them.")] = False,
    column: TextColumns = None,
    label_column: LabelColumn = None,
    encoding: PairEncoding = None,
    header: Header = None,
    report: Report = TABLE,
) -> None:
    """Measure the accuracy of a classifier on labelled texts.

    Give a finished classifier and a test set. Or give a model, a training set and a test set: a classifier is then
    trained on the model's vectors, and the two sets can be in different languages. The column `majority` shows the
    accuracy of always guessing the most common label. A finished classifier also gets a table with the precision and
    recall of each label, the worst first.

    Examples:
      multivec evaluate classification tickets.multivec test.csv
      multivec evaluate classification news.multivec en.tsv de.tsv --lang en --to de
    """
    from multivec.jobs.classify.classifier import Classifier

    with report.working_on(model, train, test):
        result: Any = evaluation.classification(
            Model.load(model) if test else Classifier.load(model),
            train,
            test,
            lang,
            to,
            classifier=classifier,
            method=method,
            weights=weights,
            raw=raw,
            column=column,
            label_column=label_column,
            encoding=encoding_pair(encoding),
            header=header,
        )
    row = {"accuracy": result.accuracy, "majority": result.majority}
    if test is None:
        row["macro F1"] = result.macro_f1
        row["calibration error"] = result.calibration_error
        row["texts"] = result.total
    else:
        row["trained on"] = result.trained_on
        row["texts covered"] = coverage(result.covered, result.total)
        row["tokens covered"] = percentages(result.token_coverage)
    report.print(result, row)
    if test is None and not report.json and result.by_label:
        write_lines([""])
        report.print(result, *(_label_row(scores) for scores in result.by_label))


def _label_row(scores: Any) -> dict[str, object]:
    row = {"label": str(scores.label), "precision": scores.precision, "recall": scores.recall}
    return row | {"F1": scores.f1, "texts": scores.texts}


def retrieval(
    model: ModelFile,
    first: First,
    second: Second = None,
    /,
    *,
    lang: FirstLang = None,
    to: SecondLang = None,
    method: Annotated[Method | None, METHOD] = None,
    encoding: PairEncoding = None,
    header: Header = None,
    report: Report = TABLE,
) -> None:
    """Measure how often a sentence's nearest neighbour is its translation.

    The neighbours are the sentences of the other side, ranked by CSLS. Both directions are tested.

    Example:
      multivec evaluate retrieval news.multivec test.en test.de
    """
    with report.working_on(model, first, second):
        pairs = Parallel(first, second, encoding=encoding_pair(encoding), header=header)
        result = evaluation.retrieval(Model.load(model), pairs, lang, to, method=method)
    row = {
        "method": result.method,
        f"{result.lang}>{result.to}": result.forward,
        f"{result.to}>{result.lang}": result.backward,
        "mean": result.mean,
        "pairs covered": coverage(result.covered, result.total),
        "tokens covered": percentages(result.token_coverage),
    }
    report.print(result, row)
