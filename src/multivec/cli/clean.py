"""`multivec clean`: find the faulty units of a translation memory."""

from typing import Annotated

from cyclopts import Parameter

from multivec import api
from multivec.base.system import progress
from multivec.cli.failures import UsageError
from multivec.cli.options import (
    OUTPUT_FILE,
    Encoding,
    File,
    First,
    Force,
    Header,
    IdColumn,
    Langs,
    Noise,
    OptionalModel,
    Quiet,
    Second,
    encoding_pair,
)
from multivec.cli.output import Results
from multivec.data.io.sources import Parallel


def clean(
    first: First,
    second: Second = None,
    /,
    *,
    output: Annotated[list[File], OUTPUT_FILE, Parameter(help="The cleaned file. For two files, give it twice.")],
    rejects: Annotated[
        File | None, Parameter(metavar="FILE", help="List the dropped units here: .xlsx, .csv, .tsv or .json.")
    ] = None,
    variants: Annotated[
        File | None, Parameter(metavar="FILE", help="List the sources that have several translations here.")
    ] = None,
    keep: Annotated[
        list[str] | None, Parameter(metavar="REASON", help="Do not drop for this reason, such as duplicate or number.")
    ] = None,
    threshold: Annotated[float, Parameter(metavar="SCORE", help="Drop a pair whose words score lower.")] = 0.5,
    noise: Noise = None,
    langs: Langs = None,
    model: OptionalModel = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Drop the bad units of a translation memory.

    The file comes back in its own format, with all else untouched.

    Examples:
      multivec clean memory.tmx -o clean.tmx --rejects rejects.xlsx
      multivec clean news.en news.de -o clean.en -o clean.de
    """
    from multivec.base.system.outputs import check_inputs_survive, check_output
    from multivec.data.io.rewrite.files import Rewriter
    from multivec.jobs.clean.cleaning import Reject, Variant

    if "-" in output and "-" in (rejects, variants):
        raise UsageError("only one output can go to the screen (-)")
    pairs = Parallel(first, second, langs, encoding_pair(encoding), id_column=id_column, header=header)
    Rewriter(pairs, output, force)
    lists = [Results(output=path, force=force) for path in (rejects, variants)]
    for table, other in zip(lists, (variants, rejects), strict=True):
        check_output(table.output, table.format, first, second, model, other, *output, force=force)
    for path in output:
        check_inputs_survive(path, model)
    reasons = [reason for given in keep or () for reason in given.split(",")]
    with progress.shown(not quiet):
        cleaned = api.clean(pairs, model, threshold=threshold, noise=noise, keep=reasons)
        cleaned.save(*output, force=force)
        if rejects:
            lists[0].print(Reject._fields, cleaned.rejects())
        if variants:
            lists[1].print(Variant._fields, cleaned.variants())
        progress.note(
            f"Kept {cleaned.kept.sum():,} of {len(cleaned.kept):,} pairs in {' and '.join(map(str, output))}."
        )
        for reason, count in cleaned.counts.items():
            progress.note(f"{count:>9,}  {reason}")
        if cleaned.counts and not rejects:
            progress.note("--rejects FILE lists them.")
        if count := cleaned.sources_with_variants:
            where = f"they are listed in {variants}" if variants else "--variants FILE lists them"
            progress.note(f"{count:,} sources have several translations, which are all kept; {where}.")
