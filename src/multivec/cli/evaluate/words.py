"""The subcommands of `multivec evaluate` that test word vectors: `analogy`, `similarity` and `lexicon`."""

from typing import Annotated

from cyclopts import Parameter

from multivec import evaluation
from multivec.cli.evaluate.report import METHOD, TABLE, Report, coverage, percentages
from multivec.cli.options import Encoding, File, Header, Lang, LanguageCode, Limit, ModelFile
from multivec.model import Model
from multivec.model.texts import Measure


def analogy(
    model: ModelFile,
    questions: Annotated[
        File, Parameter(help="The questions: four words on each line, under section headings such as `: family`.")
    ],
    /,
    *,
    lang: Lang = None,
    limit: Limit = None,
    encoding: Encoding = None,
    report: Report = TABLE,
) -> None:
    """Measure the accuracy on analogies of the form "A is to B as C is to D".

    Example:
      multivec evaluate analogy en.multivec questions-words.txt
    """
    with report.working_on(model, questions):
        result = evaluation.analogy(Model.load(model), questions, lang, limit=limit, encoding=encoding)
    totals = [("semantic", result.semantic), ("syntactic", result.syntactic), ("total", result.total)]
    rows = [
        {
            "section": name,
            "accuracy": "-" if section.accuracy is None else section.accuracy,
            "questions covered": coverage(section.covered, section.total),
        }
        for name, section in [*result.sections.items(), *totals]
        if name and section.total
    ]
    report.print(result, *rows)


def similarity(
    model: ModelFile,
    pairs: Annotated[File, Parameter(help="The test set: two words or texts and their rating on each line.")],
    /,
    *,
    lang: Annotated[Lang, Parameter(help="The language of the first column, if the model has several.")] = None,
    to: Annotated[
        LanguageCode, Parameter(help="The language of the second column. By default it is that of --lang.")
    ] = None,
    method: Annotated[Measure | None, METHOD] = None,
    encoding: Encoding = None,
    header: Header = None,
    report: Report = TABLE,
) -> None:
    """Measure how well the similarities of words or sentences agree with human ratings.

    Example:
      multivec evaluate similarity en.multivec simlex999.tsv
    """
    with report.working_on(model, pairs):
        loaded = Model.load(model)
        result = evaluation.similarity(loaded, pairs, lang, to, method=method, encoding=encoding, header=header)
    row = {
        "method": result.method,
        "Spearman": f"{result.spearman:.3f}",
        "Pearson": f"{result.pearson:.3f}",
        "pairs covered": coverage(result.covered, result.total),
    }
    if result.token_coverage is None:
        row["both words known"] = coverage(result.known, result.total)
    else:
        row["tokens covered"] = percentages([result.token_coverage])
    report.print(result, row)


def lexicon(
    model: ModelFile,
    dictionary: Annotated[File, Parameter(help="The test set: a word and one of its translations on each line.")],
    /,
    *,
    lang: Annotated[LanguageCode, Parameter(help="The language to translate from.")] = None,
    to: Annotated[LanguageCode, Parameter(help="The language to translate into.")] = None,
    encoding: Encoding = None,
    header: Header = None,
    report: Report = TABLE,
) -> None:
    """Measure how often a word's translation is among its 1, 5 and 10 nearest words.

    The neighbours are ranked by CSLS.

    Example:
      multivec evaluate lexicon news.multivec en-de.tsv --lang en --to de
    """
    with report.working_on(model, dictionary):
        result = evaluation.lexicon(Model.load(model), dictionary, lang, to, encoding=encoding, header=header)
    row = {
        "direction": f"{result.lang}>{result.to}",
        "P@1": result.precision_at_1,
        "P@5": result.precision_at_5,
        "P@10": result.precision_at_10,
        "words covered": coverage(result.covered, result.total),
    }
    report.print(result, row)
