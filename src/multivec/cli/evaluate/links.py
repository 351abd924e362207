"""The subcommands of `multivec evaluate` that compare links with gold links: `alignment` and `pairing`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from multivec import evaluation
from multivec.cli.evaluate.report import TABLE, Report, percentages
from multivec.cli.options import Encoding, File, FirstLang, Header, ModelFile, PairEncoding, SecondLang, encoding_pair
from multivec.data.io.sources import Parallel
from multivec.model import Model


def alignment(
    model: ModelFile,
    source: Annotated[File, Parameter(help="The source sentences, one on each line.")],
    target: Annotated[File, Parameter(help="Their translations, line by line.")],
    gold: Annotated[
        File, Parameter(help="The gold links of each pair. A sure link is i-j, and a possible one is ipj or i?j.")
    ],
    /,
    *,
    lang: FirstLang = None,
    to: SecondLang = None,
    first: Annotated[
        Literal[0, 1] | None,
        Parameter(help="Whether the gold links count words from 0 or from 1. By default this is detected."),
    ] = None,
    encoding: PairEncoding = None,
    header: Header = None,
    report: Report = TABLE,
) -> None:
    """Compare the model's word alignments with gold links.

    It gives the alignment error rate (AER), the precision and the recall.

    Example:
      multivec evaluate alignment news.multivec test.en test.fr test.gold
    """
    with report.working_on(model, source, target, gold):
        pairs = Parallel(source, target, encoding=encoding_pair(encoding), header=header)
        result = evaluation.alignment(Model.load(model), pairs, gold, lang, to, first=first)
    row = {
        "AER": result.aer,
        "precision": result.precision,
        "recall": result.recall,
        "pairs": result.pairs,
        "tokens covered": percentages(result.token_coverage or ()),
    }
    report.print(result, row)


def pairing(
    found: Annotated[File, Parameter(help="The JSON file that `multivec pair --lines` wrote.")],
    gold: Annotated[
        File,
        Parameter(
            help="The gold links, one on each line, such as [0, 1]:[0]. Sentences are counted from 0. For several "
            "documents, give a folder of NAME.gold files."
        ),
    ],
    /,
    *,
    encoding: Encoding = None,
    report: Report = TABLE,
) -> None:
    """Compare the sentence alignments of `multivec pair` with gold links.

    It gives the strict F1, precision and recall: a link counts only if it joins exactly the right sentences.

    Example:
      multivec evaluate pairing book.json book.gold
    """
    with report.working_on(found, gold):
        result = evaluation.pairing(found, gold, encoding=encoding)
    row = {
        "F1": result.f1,
        "precision": result.precision,
        "recall": result.recall,
        "gold links": result.links,
        "documents": result.documents,
    }
    report.print(result, row)
