"""Commands on whole texts."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from cyclopts import Parameter

from multivec.api import load_model
from multivec.base.system import progress
from multivec.base.system.files import extension
from multivec.cli.failures import UsageError
from multivec.cli.options import WHOLE, Column, Encoding, File, Header, Lang, ModelFile, To
from multivec.cli.output import TO_THE_SCREEN, Results, print_json
from multivec.data.io.sources import Parallel, Text
from multivec.data.model_files import npy
from multivec.engines.language_choice import open_compared
from multivec.model.texts import Measure, Method

_BATCH = 1 << 16
_METHOD = Parameter(help="By default the best bag of words that the model has the statistics for.")


def similarity(
    model: ModelFile,
    first: Annotated[str | None, Parameter(help="A word or text in --lang.")] = None,
    second: Annotated[str | None, Parameter(help="A word or text in --to, which defaults to --lang.")] = None,
    /,
    *,
    pairs: Annotated[
        File | None, Parameter(metavar="FILE", help="Compare each pair of a table or an a ||| b file instead.")
    ] = None,
    lang: Lang = None,
    to: To = None,
    method: Annotated[Measure | None, _METHOD] = None,
    distance: Annotated[bool, Parameter(show_default=False, help="Print the distance instead.")] = False,
    encoding: Encoding = None,
    header: Header = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Compare two words or texts, or a file of pairs.

    Examples:
      multivec similarity news.multivec "a red car" "ein rotes Auto" --lang en --to de
      multivec similarity en.multivec --pairs pairs.tsv --method wer --distance
    """
    if (first is None, second is None) != (pairs is not None,) * 2:
        raise UsageError("after the model, give either two texts, each in quotes, or --pairs FILE")
    name = "distance" if distance else "similarity"
    with results.working_on(model, pairs):
        loaded = load_model(model)
        compare = getattr(loaded, name)
        if pairs is not None:
            opened = open_compared(loaded.space, Parallel(pairs, encoding=encoding, header=header), lang, to)
            texts = opened.texts()
            batches = iter(lambda: list(islice(texts, _BATCH)), [])
            values = (compare(*zip(*batch, strict=True), *opened.langs, method).tolist() for batch in batches)
            results.print([name], ([value] for batch in values for value in batch))
        elif results.is_json:
            print_json(compare(first, second, lang, to, method), results.output)
        else:
            results.print([name], [[compare(first, second, lang, to, method)]])


def embed(
    model: ModelFile,
    texts: Annotated[File, Parameter(help="A text on each line; - is standard input.")],
    /,
    *,
    lang: Lang = None,
    method: Annotated[Method | None, _METHOD] = None,
    column: Column = None,
    encoding: Encoding = None,
    header: Header = None,
    threads: Annotated[int | None, WHOLE, Parameter(help="By default every core.")] = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Write a vector for each line of a file, empty lines included.

    The output is a .npy file, or a table of numbers: .tsv, .json, .csv or .xlsx.

    Example:
      multivec embed news.multivec texts.txt -o texts.npy --lang en
    """
    output = results.output
    as_array = output is not None and extension(output) == "npy"
    if as_array and results.json:
        raise UsageError("--json cannot go into a .npy file; leave one of them out")
    with results.working_on(model, texts, format="matrix" if as_array else None):
        loaded = load_model(model)
        blocks = loaded.embed_blocks(Text(texts, None, encoding, column, header=header), lang, method, threads=threads)
        if output and as_array:
            progress.note(f"Saved {output}: {npy.write_blocks(output, blocks, loaded.dim):,} rows, dim {loaded.dim}.")
        elif results.is_json:
            results.print(["vector"], ([row] for block in blocks for row in block))
        else:
            digits: Iterator[list[float]] = (row.tolist() for block in blocks for row in block)
            results.print([f"d{index}" for index in range(loaded.dim)], digits, decimals=7)
