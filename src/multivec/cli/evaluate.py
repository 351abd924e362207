"""`multivec evaluate`: one command for each kind of test set."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

from multivec import evaluation
from multivec.api import load
from multivec.base.system import progress
from multivec.base.system.outputs import check_inputs_survive
from multivec.cli.options import (
    Encoding,
    File,
    Header,
    Json,
    LabelColumn,
    Lang,
    Limit,
    ModelFile,
    Quiet,
    SecondLang,
    TextColumns,
    encoding_pair,
)
from multivec.cli.output import print_json, write_lines
from multivec.data.io.sources import Parallel
from multivec.data.vectors.weights import WeightKind
from multivec.evaluation.inputs import Classifier, Features
from multivec.model import Model
from multivec.model.texts import Measure, Method

app = App(
    name="evaluate",
    help="""Measure a model on a test set.

Every score comes with its coverage: how much of the set the model knows.

Example:
  multivec evaluate lexicon news.multivec en-de.tsv
""",
    help_format="plaintext",
)

_METHOD = Parameter(help="How a text gets its vector; by default as in embed.")


@app.command
def analogy(
    model: ModelFile,
    questions: Annotated[File, Parameter(help="Lines of four words, under headings such as `: family`.")],
    /,
    *,
    lang: Lang = None,
    limit: Limit = None,
    encoding: Encoding = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Accuracy on questions of the form: A is to B as C is to D.

    Example:
      multivec evaluate analogy en.multivec questions-words.txt
    """
    with _reading(quiet, model, questions):
        result = evaluation.analogy(Model.load(model), questions, lang, limit=limit, encoding=encoding)
    sums = [("semantic", result.semantic), ("syntactic", result.syntactic), ("total", result.total)]
    rows = [
        (name, "-" if part.accuracy is None else part.accuracy, _share(part.covered, part.total))
        for name, part in [*result.sections.items(), *sums]
        if part.total and name
    ]
    _show(result, json, ["section", "accuracy", "questions covered"], *rows)


@app.command
def similarity(
    model: ModelFile,
    pairs: Annotated[File, Parameter(help="Two words or texts and their score on each line.")],
    /,
    *,
    lang: Lang = None,
    to: SecondLang = None,
    method: Annotated[Measure | None, _METHOD] = None,
    encoding: Encoding = None,
    header: Header = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Correlation with people's scores for pairs of words or sentences.

    Example:
      multivec evaluate similarity en.multivec simlex999.tsv
    """
    with _reading(quiet, model, pairs):
        result = evaluation.similarity(
            Model.load(model), pairs, lang, to, method=method, encoding=encoding, header=header
        )
    cells = {"method": result.method, "Spearman": f"{result.spearman:.3f}", "Pearson": f"{result.pearson:.3f}"}
    cells["pairs covered"] = _share(result.covered, result.total)
    if result.token_coverage is None:
        cells["both words known"] = _share(result.known, result.total)
    else:
        cells["tokens covered"] = _percents([result.token_coverage])
    _show(result, json, list(cells), list(cells.values()))


@app.command
def classification(
    model: Annotated[File, Parameter(help="A classifier; or a model or any vector file.")],
    train: Annotated[File, Parameter(help="A label and a text on each line, in --lang. For a classifier, the test.")],
    test: Annotated[
        File | None, Parameter(help="The same, in --to; by default in the language of its name, or --lang.")
    ] = None,
    /,
    *,
    lang: Lang = None,
    to: SecondLang = None,
    classifier: Annotated[Classifier, Parameter(help="Logistic regression or an averaged perceptron.")] = "logistic",
    method: Annotated[Features, Parameter(help="tfidf weights words by their rarity in these files.")] = "tfidf",
    weights: Annotated[WeightKind, Parameter(help="Which word vectors tfidf sums.")] = "input",
    raw: Annotated[bool, Parameter(show_default=False, help="Neither centre the vectors nor scale them.")] = False,
    column: TextColumns = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Accuracy of a classifier, or of one that learns from a model's vectors, perhaps in another language.

    Examples:
      multivec evaluate classification tickets.multivec test.csv
      multivec evaluate classification news.multivec en.tsv de.tsv --lang en --to de
    """
    with _reading(quiet, model, train, test):
        options: dict[str, Any] = {"classifier": classifier, "method": method, "weights": weights, "raw": raw}
        options |= {"column": column, "label_column": label_column}
        result: Any = evaluation.classification(
            load(model, vectors=bool(test)),
            train,
            test,
            lang,
            to,
            encoding=encoding_pair(encoding),
            header=header,
            **options,
        )
    if test is None:
        row = [result.accuracy, result.majority, result.calibration_error, f"{result.total:,}"]
        _show(result, json, ["accuracy", "majority", "calibration error", "texts"], row)
        return
    headings = ["accuracy", "majority", "trained on", "texts covered", "tokens covered"]
    coverage = _share(result.covered, result.total), _percents(result.token_coverage)
    _show(result, json, headings, [result.accuracy, result.majority, f"{result.trained_on:,}", *coverage])


@app.command
def lexicon(
    model: ModelFile,
    dictionary: Annotated[File, Parameter(help="A word and one of its translations on each line.")],
    /,
    *,
    lang: Lang = None,
    to: SecondLang = None,
    encoding: Encoding = None,
    header: Header = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """How often a right translation is among a word's first 1, 5 and 10 by CSLS.

    Example:
      multivec evaluate lexicon news.multivec en-de.tsv --lang en --to de
    """
    with _reading(quiet, model, dictionary):
        result = evaluation.lexicon(Model.load(model), dictionary, lang, to, encoding=encoding, header=header)
    scores = result.precision_at_1, result.precision_at_5, result.precision_at_10
    row = [f"{result.lang}>{result.to}", *scores, _share(result.covered, result.total)]
    _show(result, json, ["direction", "P@1", "P@5", "P@10", "words covered"], row)


@app.command
def retrieval(
    model: ModelFile,
    first: Annotated[File, Parameter(help="Lines in --lang, or a file that holds both sides.")],
    second: Annotated[File | None, Parameter(help="Their translations, line by line.")] = None,
    /,
    *,
    lang: Lang = None,
    to: SecondLang = None,
    method: Annotated[Method | None, _METHOD] = None,
    encoding: Encoding = None,
    header: Header = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """How often a line's nearest line on the other side, by CSLS, is its translation.

    Example:
      multivec evaluate retrieval news.multivec test.en test.de
    """
    with _reading(quiet, model, first, second):
        pairs = Parallel(first, second, encoding=encoding_pair(encoding), header=header)
        result = evaluation.retrieval(Model.load(model), pairs, lang, to, method=method)
    directions = f"{result.lang}>{result.to}", f"{result.to}>{result.lang}"
    coverage = _share(result.covered, result.total), _percents(result.token_coverage)
    row = [result.method, result.forward, result.backward, result.mean, *coverage]
    _show(result, json, ["method", *directions, "mean", "pairs covered", "tokens covered"], row)


@app.command
def alignment(
    model: ModelFile,
    source: Annotated[File, Parameter(help="Lines in --lang.")],
    target: Annotated[File, Parameter(help="Their translations, line by line.")],
    gold: Annotated[File, Parameter(help="Each pair's links: i-j if sure, ipj or i?j if possible.")],
    /,
    *,
    lang: Lang = None,
    to: SecondLang = None,
    first: Annotated[Literal[0, 1] | None, Parameter(help="The number of a line's first word in the links.")] = None,
    encoding: Encoding = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Alignment error rate, precision and recall against links made by hand.

    Example:
      multivec evaluate alignment news.multivec test.en test.fr test.gold
    """
    with _reading(quiet, model, source, target, gold):
        pairs = Parallel(source, target, encoding=encoding_pair(encoding))
        result = evaluation.alignment(Model.load(model), pairs, gold, lang, to, first=first)
    row = [result.aer, result.precision, result.recall, f"{result.pairs:,}", _percents(result.token_coverage or ())]
    _show(result, json, ["AER", "precision", "recall", "pairs", "tokens covered"], row)


@app.command
def pairing(
    found: Annotated[File, Parameter(help="The JSON that `multivec pair --lines` wrote.")],
    gold: Annotated[File, Parameter(help="Lines such as [0, 1]:[0], from 0; or a folder of NAME.gold files.")],
    /,
    *,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Strict F1, precision and recall of links between sentences.

    Example:
      multivec evaluate pairing book.json book.gold
    """
    with _reading(quiet, found, gold):
        result = evaluation.pairing(found, gold)
    row = [result.f1, result.precision, result.recall, f"{result.links:,}", f"{result.documents:,}"]
    _show(result, json, ["F1", "precision", "recall", "gold links", "documents"], row)


def _reading(quiet: bool, *inputs: str | None) -> AbstractContextManager[None]:
    check_inputs_survive(None, *inputs)
    return progress.shown(not quiet)


def _share(covered: int, total: int) -> str:
    return f"{covered:,} of {total:,} ({covered / total:.0%})"


def _percents(values: Sequence[float]) -> str:
    return " / ".join(f"{value:.1f}%" for value in values)


def _show(result: Any, as_json: bool, *rows: Sequence[object]) -> None:
    """The first row is the header."""
    if as_json:
        print_json(asdict(result))
        return
    cells = [[f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    write_lines("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)
