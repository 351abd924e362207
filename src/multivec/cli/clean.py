"""`multivec clean`: check a translation memory, and write it again without its faults."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from multivec import api
from multivec.base.system import progress
from multivec.base.system.outputs import check_inputs_survive, check_output
from multivec.base.system.writing import replaced_together
from multivec.cli.failures import UsageError
from multivec.cli.options import (
    OUTPUT_FILE,
    File,
    First,
    Force,
    Header,
    IdColumn,
    Langs,
    Noise,
    OptionalFile,
    OptionalModel,
    PairEncoding,
    Quiet,
    Second,
    Switch,
    encoding_pair,
)
from multivec.cli.output import id_heading
from multivec.data.io.results import results_format, write_results
from multivec.data.io.sources import Parallel

if TYPE_CHECKING:
    from multivec.jobs.clean import Cleaned


def clean(
    first: First,
    second: Second = None,
    /,
    *,
    output: Annotated[
        list[File] | None, OUTPUT_FILE, Parameter(help="The cleaned file to write. For two input files, give it twice.")
    ] = None,
    rejects: Annotated[
        OptionalFile, Parameter(help="List the rejected units here: .xlsx, .csv, .tsv or .json.")
    ] = None,
    review: Annotated[OptionalFile, Parameter(help="List the units that are kept but doubtful here.")] = None,
    variants: Annotated[OptionalFile, Parameter(help="List the sources that have several translations here.")] = None,
    strict: Annotated[Switch, Parameter(help="Reject the doubtful units too, as for MT training data.")] = False,
    check: Annotated[
        Switch,
        Parameter(
            help="Write nothing. Print each fault with its file and line, and exit with status 3 if there is one. "
            "FIRST may then be a folder of PO, XLIFF and TMX files."
        ),
    ] = False,
    glossary: Annotated[
        OptionalFile, Parameter(help="List the units that do not use the translations of this TBX file or table.")
    ] = None,
    keep: Annotated[
        list[str] | None, Parameter(metavar="REASON", help="Turn off a check, such as duplicate or number.")
    ] = None,
    threshold: Annotated[
        float, Parameter(metavar="SCORE", help="Treat a pair as doubtful if its words score below this.")
    ] = 0.5,
    noise: Noise = None,
    langs: Langs = None,
    model: OptionalModel = None,
    id_column: IdColumn = None,
    encoding: PairEncoding = None,
    header: Header = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Check a translation memory, and remove or mark its faulty units.

    A unit with a near-certain fault is rejected, and one with a possible fault is kept and listed for review. The file
    is written again in its own format. In PO and XLIFF the rejected units stay, marked as needing review.

    Examples:
      multivec clean memory.tmx -o clean.tmx --rejects rejects.xlsx --review review.xlsx
      multivec clean news.en news.de -o clean.en -o clean.de --strict
      multivec clean locales --check --glossary terms.tbx
    """
    from multivec.cli.clean_check import check_files
    from multivec.data.io.rewrite.files import Rewriter
    from multivec.jobs.clean import Doubt, Variant

    reading: dict[str, Any] = {
        "langs": langs,
        "encoding": encoding_pair(encoding),
        "id_column": id_column,
        "header": header,
    }
    reasons = [reason for listed in keep or () for reason in listed.split(",")]
    options: dict[str, Any] = {"threshold": threshold, "noise": noise, "keep": reasons, "strict": strict}
    lists = [path for path in (rejects, review, variants) if path]
    if check:
        if output or lists:
            raise UsageError("--check writes nothing, so leave out --output, --rejects, --review and --variants")
        with progress.shown(not quiet):
            return check_files(first, second, model, glossary, reading, options)
    if not output:
        raise UsageError("name the cleaned file with --output, or use --check to write nothing")
    if [*output, *lists].count("-") > 1:
        raise UsageError("only one output can go to the screen (-)")

    pairs = Parallel(first, second, **reading)
    keeps_rejected = Rewriter(pairs, output, force).keeps_rejected
    for number, path in enumerate(lists):  # No list may replace an input, an output or an earlier list.
        check_output(path, results_format(path), first, second, model, glossary, *output, *lists[:number], force=force)
    for path in output:
        check_inputs_survive(path, model, glossary)

    with progress.shown(not quiet):
        cleaned = api.clean(pairs, model, glossary=glossary, **options)
        heading = id_heading(cleaned.first_id)
        with replaced_together():
            if rejects:
                _write_list(rejects, Doubt._fields, _with_details(cleaned), heading)
            if review:
                _write_list(review, Doubt._fields, cleaned.doubts(), heading)
            if variants:
                _write_list(variants, Variant._fields, cleaned.variants(), heading)
            cleaned.save(*output, force=force)
        progress.note(f"Kept {cleaned.kept.sum():,} of {len(cleaned.kept):,} pairs in {' and '.join(output)}.")
        _summarise(cleaned, keeps_rejected, rejects, review, variants)


def _summarise(
    cleaned: "Cleaned", keeps_rejected: bool, rejects: str | None, review: str | None, variants: str | None
) -> None:
    def where(path: str | None, flag: str) -> str:
        return f"listed in {path}" if path else f"{flag} FILE lists them"

    rejected = "Rejected, and marked in the file" if keeps_rejected else "Rejected"
    for heading, counts in (
        (f"{rejected} ({where(rejects, '--rejects')}):", cleaned.counts),
        (f"Kept, but doubtful ({where(review, '--review')}):", cleaned.review_counts),
    ):
        if counts:
            progress.note(heading)
        for reason, count in counts.items():
            progress.note(f"{count:>9,}  {reason}")
    if count := cleaned.sources_with_variants:
        progress.note(
            f"Sources with several translations, which are all kept: {count:,} ({where(variants, '--variants')})."
        )


def _with_details(cleaned: "Cleaned") -> Iterator[tuple[Any, ...]]:
    """List the rejects with the same columns as the doubts."""
    rejects = (finding for finding in cleaned.findings() if finding.is_rejected)
    for reject, score in zip(rejects, cleaned.scores[~cleaned.kept].tolist(), strict=True):
        yield reject.id, reject.reason, score, reject.first_text, reject.second_text, reject.detail


def _write_list(path: str, fields: Sequence[str], units: Iterable[Any], heading_of_ids: str) -> None:
    write_results(path, [heading_of_ids if field == "id" else field for field in fields], units)
