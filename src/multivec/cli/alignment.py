"""`multivec align` and `multivec score`: one result for each sentence pair of a parallel corpus."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Annotated, Any

from cyclopts import Parameter

from multivec.base.text.block import Block
from multivec.cli.options import (
    First,
    FirstLang,
    Header,
    IdColumn,
    ModelFile,
    Noise,
    PairEncoding,
    Second,
    SecondLang,
    Switch,
    encoding_pair,
)
from multivec.cli.output import TO_THE_SCREEN, Results, id_heading
from multivec.data.io.sources import Opened, Parallel
from multivec.data.space import Space
from multivec.engines.language_choice import open_pairs
from multivec.model import Model


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class PairFlags:
    """The flags that say how to read the pairs, and what to show of each beside its result."""

    lang: FirstLang = None
    to: SecondLang = None
    texts: Annotated[Switch, Parameter(help="Add each pair's two texts. CSV and XLSX output always has them.")] = False
    ids: Annotated[
        Switch, Parameter(help="Add each pair's id, or else its line number. CSV and XLSX output always has it.")
    ] = False
    id_column: IdColumn = None
    encoding: PairEncoding = None
    header: Header = None


_NO_FLAGS = PairFlags()


def align(
    model: ModelFile,
    first: First,
    second: Second = None,
    /,
    *,
    spans: Annotated[
        Switch, Parameter(help="Link tokens by their character offsets, and give each link a confidence.")
    ] = False,
    flags: PairFlags = _NO_FLAGS,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Align the words of each sentence pair.

    Each pair gets one line of links. The link i-j joins word i of the source to word j of the target. Words are
    separated by white space and counted from 0. With --spans, a link is START:END-START:END/CONFIDENCE, where START and
    END count characters.

    Example:
      multivec align news.multivec news.en news.de > news.links
    """
    from multivec.engines.bitext.align import align as align_words
    from multivec.engines.bitext.align import align_spans

    def word_links(space: Space, pairs: Opened) -> Iterator[Any]:
        for links in align_words(space, pairs):
            yield links if results.is_json else " ".join(f"{i}-{j}" for i, j in links)

    def span_links(space: Space, pairs: Opened) -> Iterator[Any]:
        for links in align_spans(space, pairs):
            if results.is_json:
                yield [link._asdict() for link in links]
            else:
                yield " ".join("{}:{}-{}:{}/{:.2f}".format(*link) for link in links)

    _print_for_each_pair("links", span_links if spans else word_links, model, first, second, flags, results)


def score(
    model: ModelFile,
    first: First,
    second: Second = None,
    /,
    *,
    noise: Noise = None,
    flags: PairFlags = _NO_FLAGS,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Score how likely each sentence pair is to be a translation.

    Each pair gets one line with a probability from 0 to 1.

    Example:
      multivec score news.multivec news.en news.de > news.scores
    """
    from multivec.engines.bitext.score import score as score_pairs

    def scores(space: Space, pairs: Opened) -> Iterator[float]:
        return score_pairs(space, pairs, noise=noise)

    _print_for_each_pair("score", scores, model, first, second, flags, results)


def _print_for_each_pair(
    column: str,
    compute: Callable[[Space, Opened], Iterator[Any]],
    model: str,
    first: str,
    second: str | None,
    flags: PairFlags,
    results: Results,
) -> None:
    """Print a row for each pair: the value that `compute` yields for it, then its texts and id if they are wanted."""
    with_texts = flags.texts or results.is_spreadsheet
    with_ids = flags.ids or bool(flags.id_column) or results.is_spreadsheet

    # A pipe can be read only once, so each pair's texts wait here from when they are read until their row is printed.
    waiting_texts: deque[tuple[str, str]] = deque()

    def keeping_texts(pairs: Opened) -> Iterator[tuple[Block, Block]]:
        for source, target in pairs.blocks:
            if with_texts:
                waiting_texts.extend(zip(source.raw_lines(), target.raw_lines(), strict=True))
            yield source, target

    def rows(space: Space, pairs: Opened) -> Iterator[list[Any]]:
        for value in compute(space, replace(pairs, blocks=keeping_texts(pairs))):
            row = [value]
            if with_texts:
                row += waiting_texts.popleft()
            if with_ids:
                row.append(next(pairs.records).id)
            yield row

    with results.working_on(model, first, second):
        space = Model.load(model).space
        encodings = encoding_pair(flags.encoding)
        corpus = Parallel(first, second, encoding=encodings, header=flags.header, id_column=flags.id_column)
        all_rows = rows(space, open_pairs(space, corpus, flags.lang, flags.to, with_ids))
        first_rows = list(islice(all_rows, 1))  # The first id decides the heading of the ids.
        header = [column]
        if with_texts:
            header += ["first_text", "second_text"]
        if with_ids:
            header.append(id_heading(first_rows[0][-1]) if first_rows else "id")
        results.print(header, chain(first_rows, all_rows))
