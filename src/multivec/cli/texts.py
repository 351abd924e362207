"""Commands on whole texts."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from cyclopts import Parameter

from multivec.api import load
from multivec.cli.failures import UsageError
from multivec.cli.options import WHOLE, Column, Encoding, File, Force, Header, Json, Lang, ModelFile, Output, Quiet, To
from multivec.cli.output import check_paths, is_json, print_json, print_rows, results_format, showing_progress
from multivec.direction import open_compared
from multivec.formats import npy
from multivec.inputs.sources import Parallel, Text
from multivec.model import Measure, Method
from multivec.system import progress
from multivec.system.files import extension
from multivec.system.outputs import check_output

_BATCH = 1 << 16
_METHOD = Parameter(help="By default the best bag of words that the model has the statistics for.")


def similarity(
    model: ModelFile,
    first: Annotated[str | None, Parameter(help="A word or text in --lang.")] = None,
    second: Annotated[str | None, Parameter(help="A word or text in --to, which defaults to --lang.")] = None,
    /,
    *,
    pairs: Annotated[
        File | None, Parameter(metavar="FILE", help="Compare each pair of a TSV, CSV or a ||| b file instead.")
    ] = None,
    lang: Lang = None,
    to: To = None,
    method: Annotated[Measure | None, _METHOD] = None,
    distance: Annotated[bool, Parameter(show_default=False, help="Print the distance instead.")] = False,
    encoding: Encoding = None,
    header: Header = None,
    output: Output = None,
    json: Json = False,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Compare two words or texts, or a file of pairs.

    Examples:
      multivec similarity news.multivec "a red car" "ein rotes Auto" --lang en --to de
      multivec similarity en.multivec --pairs pairs.tsv --method wer --distance
    """
    if (first is None, second is None) != (pairs is not None,) * 2:
        raise UsageError("after the model, give either two texts, each in quotes, or --pairs FILE")
    check_paths(output, model, pairs, json=json, force=force)
    name = "distance" if distance else "similarity"
    with showing_progress(quiet, output):
        loaded = load(model)
        compare = getattr(loaded, name)
        if pairs is not None:
            opened = open_compared(loaded.space, Parallel(pairs, encoding=encoding, header=header), lang, to)
            texts = opened.texts()
            batches = iter(lambda: list(islice(texts, _BATCH)), [])
            values = (compare(*zip(*batch, strict=True), *opened.langs, method).tolist() for batch in batches)
            print_rows([name], ([value] for batch in values for value in batch), as_json=json, output=output)
        elif is_json(output, json):
            print_json(compare(first, second, lang, to, method), output)
        else:
            print_rows([name], [[compare(first, second, lang, to, method)]], output=output)


def embed(
    model: ModelFile,
    texts: Annotated[File, Parameter(help="A text on each line; - is standard input.")],
    /,
    *,
    output: Annotated[Output, Parameter(help="A .npy file, or a table of numbers: .tsv, .json, .csv or .xlsx.")] = None,
    lang: Lang = None,
    method: Annotated[Method | None, _METHOD] = None,
    column: Column = None,
    encoding: Encoding = None,
    header: Header = None,
    threads: Annotated[int | None, WHOLE, Parameter(help="By default every core.")] = None,
    json: Json = False,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Write a vector for each line of a file, empty lines included.

    Example:
      multivec embed news.multivec texts.txt -o texts.npy --lang en
    """
    as_array = output is not None and extension(output) == "npy"
    if as_array and json:
        raise UsageError("--json cannot go into a .npy file; leave one of them out")
    check_output(output, "matrix" if as_array else results_format(output, json), model, texts, force=force)
    with showing_progress(quiet, output):
        loaded = load(model)
        blocks = loaded.embed_blocks(Text(texts, None, encoding, column, header=header), lang, method, threads=threads)
        if output and as_array:
            progress.note(f"Saved {output}: {npy.write_blocks(output, blocks, loaded.dim):,} rows, dim {loaded.dim}.")
        elif is_json(output, json):
            print_rows(["vector"], ([row] for block in blocks for row in block), as_json=True, output=output)
        else:
            digits: Iterator[list[float]] = (row.tolist() for block in blocks for row in block)
            print_rows([f"d{index}" for index in range(loaded.dim)], digits, output=output, decimals=7)
