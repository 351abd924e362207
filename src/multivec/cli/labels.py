"""`multivec classifier` and `multivec classify`: learn to label texts, and label new ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, tee
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from multivec import api
from multivec.base.system import progress
from multivec.base.system.outputs import check_output
from multivec.base.system.writing import replaced_together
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
from multivec.cli.output import TO_THE_SCREEN, Results, id_heading
from multivec.data.io.file_names import file_language
from multivec.data.io.labelled import LabelledTableOptions
from multivec.data.io.results import renamed_inputs, results_format, write_results
from multivec.data.io.sources import secondary_text
from multivec.data.io.unlabelled import rows_to_label

if TYPE_CHECKING:
    from multivec.jobs.classify.classifier import Classifier
    from multivec.jobs.classify.suspects import Suspect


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
    balanced: Annotated[
        Switch, Parameter(help="Let every label count equally, so that rare labels are predicted more often.")
    ] = False,
    suspects: Annotated[
        OptionalFile,
        Parameter(
            help="List the training rows whose labels are probably wrong in this file, the most doubtful first. Its "
            "extension chooses the format: .tsv, .csv, .xlsx, .json or .jsonl."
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

    A text can have one label, several or none. A report on held-out texts is shown at the end.

    Examples:
      multivec classifier tickets.csv -o tickets.multivec
      multivec classifier tickets.csv --balanced --suspects suspects.csv -o tickets.multivec
      multivec classifier en.tsv --model both.multivec --lang en --text de new.txt -o c.multivec
    """
    unlabelled_paths = dict(text or ())
    if len(unlabelled_paths) < len(text or ()):
        raise UsageError("--text names a language twice; put that language's files in one folder, and give the folder")
    unlabelled = {code: secondary_text(path, code, encoding) for code, path in unlabelled_paths.items()}
    check_output(output, "classifier", labelled, model, *unlabelled_paths.values(), force=force)
    check_output(suspects, results_format(suspects), output, labelled, model, *unlabelled_paths.values(), force=force)
    with progress.shown(not quiet):
        trained = api.classifier(
            labelled,
            model=model,
            lang=lang,
            unlabelled=unlabelled,
            balanced=balanced,
            suspects=suspects is not None,
            column=column,
            label_column=label_column,
            encoding=encoding,
            header=header,
        )
        with replaced_together():
            trained.save(output, force=force)
            if suspects is not None:
                _write_suspects(suspects, trained.suspects)
        if suspects is not None:
            progress.note(f"Listed {len(trained.suspects):,} texts with doubtful labels in {suspects}.")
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
    min_probability: Annotated[
        float | None,
        Parameter(metavar="P", help="Leave a label blank if its probability is below this number from 0 to 1."),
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
      multivec classify tickets.multivec new.txt --min-probability 0.8
      multivec classify tickets.multivec new.csv --explain -o labelled.xlsx
    """
    from multivec.jobs.classify.classifier import Classifier, check_min_probability

    check_min_probability(min_probability)
    with results.working_on(classifier, texts):
        loaded = Classifier.load(classifier)
        language = loaded.language(lang, file_language(texts))
        table = rows_to_label(texts, LabelledTableOptions(encoding, header, (), column or (), loaded.columns))
        lists_all_labels = loaded.is_multilabel and (results.is_spreadsheet or results.is_json)
        shows_ids = results.is_json and table.has_ids

        result_header = ["id"] * shows_ids + _ranking_header(min(k, len(loaded.labels)))
        if lists_all_labels:
            result_header.append("labels")
        if explain:
            result_header.append("words")
        if results.is_spreadsheet:
            result_header += renamed_inputs(table.headings, result_header)

        # The classifier reads ahead in batches, so it gets its own copy of the input.
        rows_to_rank, rows_to_print = tee(table.rows)
        batches = loaded.probability_batches((text for text, _, _ in rows_to_rank), language)
        decisions = _decisions(loaded, batches, k, min_probability, blank=None if results.is_json else "")

        def rows() -> Iterator[list[Any]]:
            for (ranking, labels), (text, text_id, input_cells) in zip(decisions, rows_to_print, strict=True):
                row: list[Any] = [text_id] * shows_ids + list(chain.from_iterable(ranking))
                if lists_all_labels:
                    row.append(labels if results.is_json else _joined(labels))
                if explain:
                    row.append(" ".join(word for word, _ in loaded.explain(text, lang=language)))
                if results.is_spreadsheet:
                    row += input_cells
                yield row

        results.print(result_header, rows())


def _decisions(
    classifier: "Classifier", batches: Iterable[Any], k: int, min_probability: float | None, blank: str | None
) -> Iterator[tuple[list[Any], Any]]:
    """Yield each text's `k` likeliest labels with their probabilities, and what `predict` gives it.

    A label below `min_probability` is replaced by `blank`. So is a lone label that `predict` would not give.
    """
    from multivec.jobs.classify.top_labels import LIKELY, top_labels

    rule = classifier.rule
    lowest = LIKELY if min_probability is None and k == 1 and rule.no_label_prior else min_probability
    for batch in batches:
        rankings: Iterable[list[Any]] = top_labels(batch, classifier.labels, k, None)
        if lowest:
            rankings = ([(label if p >= lowest else blank, p) for label, p in ranking] for ranking in rankings)
        answers = rule.answers(rule.given_labels(batch, min_probability), batch, classifier.labels)
        yield from zip(rankings, answers, strict=True)


def _joined(labels: Any) -> Any:
    """Write a list of labels into one cell."""
    return "|".join(map(str, labels)) if isinstance(labels, list) else labels


def _write_suspects(path: str, suspects: Sequence["Suspect"]) -> None:
    header = [id_heading(suspects[0].id) if suspects else "id", "label", "suggested", "probability", "text"]
    keeps_lists = results_format(path) in ("json", "jsonl")
    write_results(path, header, suspects if keeps_lists else ([*map(_joined, suspect)] for suspect in suspects))


def _ranking_header(count: int) -> list[str]:
    """Name the columns of the best labels: label, probability, label2, probability2, and so on."""
    suffixes = [str(rank) if rank > 1 else "" for rank in range(1, count + 1)]
    return [name + suffix for suffix in suffixes for name in ("label", "probability")]
