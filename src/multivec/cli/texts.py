"""`multivec similarity` and `multivec embed`: compare whole texts, and turn them into vectors."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Annotated, Any

from cyclopts import Parameter

from multivec.base.system import progress
from multivec.base.system.files import extension
from multivec.cli.failures import UsageError
from multivec.cli.options import (
    WHOLE,
    Encoding,
    File,
    Header,
    Lang,
    LanguageCode,
    ModelFile,
    OptionalFile,
    Switch,
    TextColumns,
)
from multivec.cli.output import TO_THE_SCREEN, Results, print_json
from multivec.data.io.sources import Opened, Parallel, Text
from multivec.data.model_files import npy
from multivec.engines.language_choice import open_compared
from multivec.model import Model
from multivec.model.texts import Measure, Method

# The number of pairs that are compared in one call, which bounds the memory that a large file takes.
_BATCH = 1 << 16
# Seven decimal places keep about all the precision that float32 has in a number near 1.
_VECTOR_DECIMALS = 7
_DEFAULT_METHOD = "By default it is the best weighted mean of word vectors that the model has the statistics for."


def similarity(
    model: ModelFile,
    first: Annotated[str | None, Parameter(help="A word, or a text in quotes.")] = None,
    second: Annotated[str | None, Parameter(help="The word or text to compare it with.")] = None,
    /,
    *,
    pairs: Annotated[
        OptionalFile,
        Parameter(help="Compare every pair in this file: a table of two columns, or lines of the form `a ||| b`."),
    ] = None,
    lang: Annotated[Lang, Parameter(help="The language of the first text, if the model has several.")] = None,
    to: Annotated[
        LanguageCode, Parameter(help="The language of the second text. By default it is that of --lang.")
    ] = None,
    method: Annotated[Measure | None, Parameter(help=f"How to compare two texts. {_DEFAULT_METHOD}")] = None,
    distance: Annotated[Switch, Parameter(help="Give the distance, which is 1 minus the similarity.")] = False,
    encoding: Encoding = None,
    header: Header = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Measure how similar two words or texts are.

    Examples:
      multivec similarity news.multivec "a car" "ein Auto" --lang en --to de
      multivec similarity en.multivec --pairs pairs.tsv --method wer --distance
    """
    text_count = len([text for text in (first, second) if text is not None])
    if text_count != (2 if pairs is None else 0):
        raise UsageError("after the model, give either two texts, each in quotes, or --pairs FILE")
    column = "distance" if distance else "similarity"
    with results.working_on(model, pairs):
        loaded = Model.load(model)
        compare: Callable[..., Any] = loaded.distance if distance else loaded.similarity
        if pairs is not None:
            opened = open_compared(loaded.space, Parallel(pairs, encoding=encoding, header=header), lang, to)
            results.print([column], _compared_rows(compare, opened, method))
        elif results.is_json:
            print_json(compare(first, second, lang, to, method), results.output)
        else:
            results.print([column], [[compare(first, second, lang, to, method)]])


def _compared_rows(compare: Callable[..., Any], pairs: Opened, method: Measure | None) -> Iterator[list[float]]:
    texts = pairs.texts()
    while batch := list(islice(texts, _BATCH)):
        firsts, seconds = zip(*batch, strict=True)
        for value in compare(firsts, seconds, *pairs.langs, method).tolist():
            yield [value]


def embed(
    model: ModelFile,
    texts: Annotated[File, Parameter(help="The texts, one on each line or in a table. Use - for standard input.")],
    /,
    *,
    lang: Lang = None,
    method: Annotated[Method | None, Parameter(help=f"How to make a text's vector. {_DEFAULT_METHOD}")] = None,
    column: TextColumns = None,
    encoding: Encoding = None,
    header: Header = None,
    threads: Annotated[
        int | None, WHOLE, Parameter(help="The number of threads. By default every core is used.")
    ] = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Turn each text of a file into a vector.

    There is one row for each line, including empty lines, so that the rows match the input. An output that ends in
    .npy is written as a NumPy array.

    Example:
      multivec embed news.multivec texts.txt -o texts.npy --lang en
    """
    output = results.output or "-"
    as_array = extension(output) == "npy"
    if as_array and results.json:
        raise UsageError("a .npy file cannot hold JSON; leave out --json, or give the output another name")
    with results.working_on(model, texts, format="matrix" if as_array else None):
        loaded = Model.load(model)
        source = Text(texts, None, encoding, column, header=header).without_table_ids()
        blocks = loaded.embed_blocks(source, lang, method, threads=threads)
        if as_array:
            row_count = npy.write_blocks(output, blocks, loaded.dim)
            progress.note(f"Saved {output}: {row_count:,} rows, dim {loaded.dim}.")
            return
        vectors = (vector for block in blocks for vector in block)
        if results.is_json:
            results.print(["vector"], ([vector] for vector in vectors))
        else:
            columns = [f"d{index}" for index in range(loaded.dim)]
            results.print(columns, (vector.tolist() for vector in vectors), decimals=_VECTOR_DECIMALS)
