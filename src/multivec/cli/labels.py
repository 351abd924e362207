"""`multivec classifier` and `multivec classify`: learn to label texts, and label new ones."""

from collections.abc import Iterator, Sequence
from itertools import chain, tee
from typing import Annotated, Any

from cyclopts import Parameter

from multivec import api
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
    LanguageCode,
    OptionalFile,
    Quiet,
    Switch,
    TextColumns,
)
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.data.io.file_names import file_language
from multivec.data.io.labelled import LabelledTableOptions
from multivec.data.io.sources import secondary_text
from multivec.data.io.unlabelled import rows_to_label


def classifier(
    labelled: Annotated[
        File, Parameter(help="A table of texts and their labels, or a file of fastText's __label__ lines.")
    ],
    /,
    *,
    output: Annotated[File, OUTPUT_FILE, Parameter(help="The classifier file to write.")],
    model: Annotated[
        OptionalFile,
        Parameter(help="Also use this model's vectors. The classifier can then label texts in all of its languages."),
    ] = None,
    lang: Annotated[LanguageCode, Parameter(help="The language of the labelled texts.")] = None,
    text: Annotated[
        list[tuple[str, str]] | None,
        Parameter(
            metavar="LANG FILE",
            help="Adapt the classifier to the unlabelled texts in this file. It needs --model, and can be given once "
            "for each language.",
        ),
    ] = None,
    column: TextColumns = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Train a classifier on labelled texts.

    A text can have one label or several. The accuracy on held-out texts is shown at the end.

    Examples:
      multivec classifier tickets.csv -o tickets.multivec
      multivec classifier en.tsv --model both.multivec --lang en --text de new.txt -o c.multivec
    """
    unlabelled_paths = dict(text or ())
    if len(unlabelled_paths) < len(text or ()):
        raise UsageError("--text names a language twice; put that language's files in one folder, and give the folder")
    unlabelled = {code: secondary_text(path, code, encoding) for code, path in unlabelled_paths.items()}
    check_output(output, "classifier", labelled, model, *unlabelled_paths.values(), force=force)
    with progress.shown(not quiet):
        trained = api.classifier(
            labelled,
            model=model,
            lang=lang,
            unlabelled=unlabelled,
            column=column,
            label_column=label_column,
            encoding=encoding,
            header=header,
        )
        trained.save(output, force=force)
        progress.note(f"Saved {output}.")


def classify(
    classifier: Annotated[
        File, Parameter(help="A file that `multivec classifier` wrote, or a fastText classifier (.bin or .ftz).")
    ],
    texts: Annotated[File, Parameter(help="The texts, one on each line or in a table. Use - for standard input.")],
    /,
    *,
    k: Annotated[Count, Parameter(help="The number of labels to list for each text.")] = 1,
    lang: Annotated[
        LanguageCode,
        Parameter(help="The language of the texts. By default it is taken from the file's name, or from each text."),
    ] = None,
    explain: Annotated[Switch, Parameter(help="Add the words that counted most for the first label.")] = False,
    column: TextColumns = None,
    encoding: Encoding = None,
    header: Header = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Label texts with a classifier.

    Each text gets one row with its most likely label and that label's probability. CSV and XLSX output also has the
    input's columns. If texts can have several labels, CSV, XLSX and JSON output has a column with all that apply.

    Examples:
      multivec classify tickets.multivec new.txt -k 3
      multivec classify tickets.multivec new.csv --explain -o labelled.xlsx
    """
    from multivec.jobs.classify.classifier import LIKELY, Classifier

    with results.working_on(classifier, texts):
        loaded = Classifier.load(classifier)
        language = loaded.language(lang, file_language(texts))
        input_header, input_rows = rows_to_label(
            texts, LabelledTableOptions(encoding, header, None, column or (), loaded.columns)
        )
        lists_all_labels = loaded.is_multilabel and (results.is_spreadsheet or results.is_json)

        result_header = _ranking_header(min(k, len(loaded.labels)))
        if lists_all_labels:
            result_header.append("labels")
        if explain:
            result_header.append("words")
        if results.is_spreadsheet:
            result_header += _renamed_inputs(input_header, result_header)

        # The classifier reads ahead in batches, so it gets its own copy of the input.
        rows_to_rank, rows_to_print = tee(input_rows)
        down_to = LIKELY if lists_all_labels else None  # Beyond the best k, also rank every label this probable.
        rankings = loaded.top((text for text, _ in rows_to_rank), k, language, down_to=down_to)

        def rows() -> Iterator[list[Any]]:
            for ranking, (text, input_cells) in zip(rankings, rows_to_print, strict=True):
                row: list[Any] = list(chain.from_iterable(ranking[:k]))
                if lists_all_labels:
                    labels = _labels_that_apply(ranking, LIKELY)
                    row.append(labels if results.is_json else "|".join(map(str, labels)))
                if explain:
                    row.append(" ".join(word for word, _ in loaded.explain(text, lang=language)))
                if results.is_spreadsheet:
                    row += input_cells
                yield row

        results.print(result_header, rows())


def _renamed_inputs(input_header: Sequence[str], result_header: Sequence[str]) -> list[str]:
    """Add "(input)" to each of the input's headings that a result has too, as often as it takes to be unique."""
    taken = {name.lower() for name in [*input_header, *result_header]}
    names = []
    for name in input_header:
        if name.lower() in result_header:
            while name.lower() in taken:
                name += " (input)"
        names.append(name)
    return names


def _ranking_header(count: int) -> list[str]:
    """Name the columns of the best labels: label, probability, label2, probability2, and so on."""
    suffixes = [str(rank) if rank > 1 else "" for rank in range(1, count + 1)]
    return [name + suffix for suffix in suffixes for name in ("label", "probability")]


def _labels_that_apply(ranking: Sequence[tuple[Any, float]], min_probability: float) -> list[Any]:
    """Take the best label, and every other one that is likely enough."""
    return [label for rank, (label, probability) in enumerate(ranking) if rank == 0 or probability >= min_probability]
