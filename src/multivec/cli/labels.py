"""Commands that learn labels, and give them."""

from collections.abc import Iterator
from itertools import chain, tee
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from multivec import api
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.outputs import check_output
from multivec.cli.failures import UsageError
from multivec.cli.options import (
    OUTPUT_FILE,
    Count,
    Encoding,
    File,
    Force,
    Header,
    LabelColumn,
    Lang,
    Quiet,
    TextColumns,
)
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.data.io.file_names import file_language
from multivec.data.io.labelled import Reading
from multivec.data.io.sources import Text
from multivec.data.io.unlabelled import rows_to_label
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.jobs.classify.classifier import Classifier


def classifier(
    labelled: Annotated[File, Parameter(help="A table of texts and their labels, or fastText's __label__ lines.")],
    /,
    *,
    output: Annotated[File, OUTPUT_FILE, Parameter(help="The classifier's file to write.")],
    model: Annotated[
        File | None, Parameter(metavar="FILE", help="Use this model's vectors, and label in all its languages.")
    ] = None,
    lang: Lang = None,
    text: Annotated[
        list[tuple[str, str]] | None,
        Parameter(metavar="LANG FILE", help="With --model: unlabelled texts to adapt to. Once for each language."),
    ] = None,
    column: TextColumns = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Learn to label texts, with one label each or several.

    Examples:
      multivec classifier tickets.csv -o tickets.multivec
      multivec classifier en.tsv --model both.multivec --lang en --text de unlabelled.txt -o any.multivec
    """
    unlabelled = {name: Text(path, name, encoding) for name, path in text or ()}
    if len(unlabelled) < len(text or ()):
        raise UsageError("give --text once for each language; it may name a folder")
    check_output(output, "classifier", labelled, model, *(path for _, path in text or ()), force=force)
    with progress.shown(not quiet):
        options: dict[str, Any] = {
            "column": column,
            "label_column": label_column,
            "encoding": encoding,
            "header": header,
        }
        api.classifier(labelled, None, model, lang=lang, unlabelled=unlabelled, **options).save(output, force=force)
        progress.note(f"Saved {output}.")


def classify(
    classifier: Annotated[File, Parameter(help="From `multivec classifier`, or fastText's .bin or .ftz.")],
    texts: Annotated[File, Parameter(help="A text on each line, or a table; - is standard input.")],
    /,
    *,
    k: Annotated[Count, Parameter(help="How many labels to give each text.")] = 1,
    lang: Annotated[
        Lang, Parameter(help="The texts' language; by default from the file's name, or else from each text.")
    ] = None,
    explain: Annotated[bool, Parameter(show_default=False, help="Add the words that decided.")] = False,
    column: TextColumns = None,
    encoding: Encoding = None,
    header: Header = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Label texts: for each line, the likeliest labels and their probabilities.

    A spreadsheet gets the input's columns too, and if texts can have several labels, a column with all of them.

    Examples:
      multivec classify tickets.multivec new.txt -k 3
      multivec classify tickets.multivec new.csv --explain -o labelled.xlsx
    """
    from multivec.jobs.classify.classifier import LIKELY

    with results.working_on(classifier, texts):
        loaded = load_classifier(classifier)
        chosen = loaded.language(lang, file_language(texts))
        headings, found = rows_to_label(texts, Reading(encoding, header, None, column or (), loaded.columns))
        ahead, behind = tee(found)
        lists_all = loaded.several and (results.is_spreadsheet or results.is_json)
        ranked = loaded.top((text for text, _ in ahead), k, chosen, down_to=LIKELY if lists_all else None)
        places = [str(place) * (place > 1) for place in range(1, min(k, len(loaded.labels)) + 1)]
        added = [name + place for place in places for name in ("label", "probability")]
        added += ["labels"] * lists_all + ["words"] * explain
        kept = [f"{name} (input)" if name.lower() in added else name for name in headings] * results.is_spreadsheet

        def rows() -> Iterator[list[Any]]:
            for labels, (text, cells) in zip(ranked, behind, strict=True):
                words = [" ".join(word for word, _ in loaded.explain(text, lang=chosen))] if explain else []
                likely = [name for place, (name, chance) in enumerate(labels) if chance >= LIKELY or not place]
                listed = likely if results.is_json else "|".join(map(str, likely))
                yield [*chain(*labels[:k]), *[listed] * lists_all, *words, *cells[: len(kept)]]

        results.print([*added, *kept], rows())


def load_classifier(path: str) -> "Classifier":
    if isinstance(loaded := api.load(path), Model):
        raise InputError(f"{path} is a model of words, not a classifier; make one with `multivec classifier`")
    return loaded
