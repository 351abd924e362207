"""Commands on translations."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Annotated, Any

from cyclopts import Parameter

from multivec import api
from multivec.base.system import progress
from multivec.base.system.outputs import check_output
from multivec.base.text.tokenizers import Block
from multivec.cli.failures import UsageError
from multivec.cli.options import (
    OUTPUT_FILE,
    Column,
    Count,
    Encoding,
    File,
    Force,
    Header,
    Json,
    Limit,
    ModelFile,
    Quiet,
    encoding_pair,
    word_list,
)
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.data.io.blocks import raw_lines
from multivec.data.io.sources import Opened, Parallel, Text
from multivec.data.space import Space
from multivec.engines.language_choice import open_pairs, open_unaligned

First = Annotated[File, Parameter(help="The first side, or one file with both (TMX, XLIFF, PO, a table, a ||| b).")]
Second = Annotated[File | None, Parameter(help="The second side, line by line.")]
FirstLang = Annotated[
    str | None,
    Parameter(metavar="LANG", help="The first side's language; by default from the file's name or its words."),
]
SecondLang = Annotated[str | None, Parameter(metavar="LANG", help="The second side's language.")]
WithTexts = Annotated[
    bool, Parameter(show_default=False, help="Add each pair's two texts, as .csv and .xlsx always do.")
]
WithIds = Annotated[
    bool, Parameter(show_default=False, help="Add each pair's id, or else its line, as .csv and .xlsx always do.")
]
IdColumn = Annotated[str | None, Parameter(metavar="NAME", help="A table's column of ids, unless it is headed id.")]
Noise = Annotated[
    float | None, Parameter(metavar="SHARE", help="The share of bad pairs to expect; by default it is estimated.")
]
Threshold = Annotated[float | None, Parameter(metavar="SCORE", help="List only what scores at least this.")]
PairOutputs = Annotated[
    list[File] | None,
    OUTPUT_FILE,
    Parameter(help="Write to this file: .tmx, .xlsx, .csv, .tsv or .json. For a file a side, give it twice."),
]


def align(
    model: ModelFile,
    first: First,
    second: Second = None,
    /,
    *,
    lang: FirstLang = None,
    to: SecondLang = None,
    spans: Annotated[
        bool, Parameter(show_default=False, help="Link tokens, by character offsets and with confidences.")
    ] = False,
    texts: WithTexts = False,
    ids: WithIds = False,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Link the words of each sentence pair.

    A pair gets a line of i-j links, which count its white-space-separated words from 0.
    With --spans a link is START:END-START:END/CONFIDENCE, in characters.

    Example:
      multivec align news.multivec news.en news.de > news.links
    """
    from multivec.engines.bitext.align import align as align_pairs
    from multivec.engines.bitext.align import align_spans

    def linked(space: Space, pairs: Opened) -> Iterator[Any]:
        if spans:
            spelt = "{}:{}-{}:{}/{:.2f}".format
            found = align_spans(space, pairs)
            return (
                [link._asdict() for link in line] if results.is_json else " ".join(starmap(spelt, line))
                for line in found
            )
        links = align_pairs(space, pairs)
        return links if results.is_json else (" ".join(f"{i}-{j}" for i, j in line) for line in links)

    with results.working_on(model, first, second):
        space = api.load_model(model).space
        corpus = Parallel(first, second, encoding=encoding_pair(encoding), header=header, id_column=id_column)
        pairs = open_pairs(space, corpus, lang, to, ids := ids or bool(id_column) or results.is_spreadsheet)
        _print_results("links", partial(linked, space), pairs, texts, ids, results)


def score(
    model: ModelFile,
    first: First,
    second: Second = None,
    /,
    *,
    lang: FirstLang = None,
    to: SecondLang = None,
    texts: WithTexts = False,
    ids: WithIds = False,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    noise: Noise = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Give each pair its probability of being a translation.

    A pair gets a line with a number from 0 to 1.

    Example:
      multivec score news.multivec news.en news.de > news.scores
    """
    from multivec.engines.bitext.score import score as score_pairs

    with results.working_on(model, first, second):
        space = api.load_model(model).space
        corpus = Parallel(first, second, encoding=encoding_pair(encoding), header=header, id_column=id_column)
        pairs = open_pairs(space, corpus, lang, to, ids := ids or bool(id_column) or results.is_spreadsheet)
        _print_results("score", partial(score_pairs, space, noise=noise), pairs, texts, ids, results)


def lexicon(
    model: ModelFile,
    /,
    *,
    lang: Annotated[str | None, Parameter(metavar="LANG", help="The language to translate from.")] = None,
    to: Annotated[str | None, Parameter(metavar="LANG", help="The language to translate into.")] = None,
    words: Annotated[File | None, Parameter(metavar="FILE", help="Translate only these words, one a line.")] = None,
    k: Annotated[Count, Parameter(help="Translations for each word.")] = 1,
    threshold: Threshold = None,
    limit: Limit = None,
    encoding: Encoding = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """List words with their translations.

    The columns are word, translation and score. The most frequent words come first.

    Example:
      multivec lexicon news.multivec --lang en --to de --limit 5000 -o words.xlsx
    """
    with results.working_on(model, words):
        chosen = word_list(words, encoding)
        rows = api.load_model(model).lexicon(lang, to, chosen, k, threshold=threshold, limit=limit)
        results.print(["word", "translation", "score"], rows)


def mine(
    model: ModelFile,
    first: Annotated[File, Parameter(help="Lines in one language.")],
    second: Annotated[File, Parameter(help="Lines in another, in any order.")],
    /,
    *,
    output: PairOutputs = None,
    lang: FirstLang = None,
    to: SecondLang = None,
    threshold: Threshold = None,
    column: Column = None,
    encoding: Encoding = None,
    header: Header = None,
    json: Json = False,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Find the translations between two unaligned files.

    The columns are the score, the two line numbers from 1, and the two texts.

    Examples:
      multivec mine news.multivec a.en b.de -o found.tmx
      multivec mine news.multivec a.en b.de -o pairs.en -o pairs.de
    """
    from multivec.data.io.parallel_output import check_pair_outputs
    from multivec.jobs.mine import mine as mine_pairs

    outputs = pair_outputs(output, json)
    check_pair_outputs(outputs, None, model, first, second, json=json, force=force)
    with progress.shown(not quiet):
        space, paths = api.load_model(model).space, zip((first, second), encoding_pair(encoding), strict=True)
        texts = [Text(path, None, code, column, header=header) for path, code in paths]
        one, other = open_unaligned(space, texts[0], texts[1], lang, to)
        check_pair_outputs(outputs, one.langs + other.langs, json=json, force=force)  # not only after the search
        mine_pairs(space, one, other, threshold).save(*outputs, json=json, force=force)


def map_models(
    first: Annotated[File, Parameter(help="A model or vector file.")],
    second: Annotated[File, Parameter(help="Another, which is turned onto the first.")],
    /,
    *,
    output: Annotated[File, OUTPUT_FILE, Parameter(help="The model file to write.")],
    dictionary: Annotated[
        File | None, Parameter(metavar="FILE", help="Word pairs to start from; by default the words spelt alike.")
    ] = None,
    langs: Annotated[str | None, Parameter(metavar="A,B", help="The two models' languages.")] = None,
    limit: Annotated[Limit, Parameter(help="Read only the first N words of each.")] = None,
    encoding: Annotated[Encoding, Parameter(help="The dictionary's encoding, if not UTF-8.")] = None,
    header: Header = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Bring two separate models into one space.

    Example:
      multivec map en.vec de.vec --dictionary en-de.tsv --langs en,de -o both.multivec
    """
    check_output(output, "model", first, second, dictionary, force=force)
    with progress.shown(not quiet):
        one, other = (api.load_model(path, limit=limit) for path in (first, second))
        mapped = api.map(one, other, langs=langs, dictionary=dictionary, encoding=encoding, header=header)
        mapped.save(output, force=force)
        progress.note(f"Saved {output}: {' and '.join(mapped.languages)} in one space.")


def pair_outputs(output: list[str] | None, json: bool) -> list[str]:
    if json and output and output[1:]:
        raise UsageError("--json writes one file, not one for each side")
    return output or ["-"]


def _print_results(
    name: str, work: Callable[[Opened], Iterator[Any]], pairs: Opened, texts: bool, ids: bool, results: Results
) -> None:
    """The texts are kept from the one reading, since a pipe allows no second."""
    texts, waiting = texts or results.is_spreadsheet, deque[tuple[str, str]]()

    def remembered() -> Iterator[tuple[Block, Block]]:
        for first, second in pairs.blocks:
            waiting.extend(zip(raw_lines(first), raw_lines(second), strict=True) if texts else ())
            yield first, second

    rows = (
        [result, *(waiting.popleft() if texts else ()), *([next(pairs.records).id] if ids else ())]
        for result in work(replace(pairs, blocks=remembered()))
    )
    results.print([name, *["first_text", "second_text"] * texts, *["id"] * ids], rows)
