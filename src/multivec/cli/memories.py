"""Commands that take documents or a translation memory to a result in one go."""

from typing import Annotated

from cyclopts import Parameter

from multivec import api
from multivec.base.system import progress
from multivec.cli.bitext import First, PairOutputs, Second, pair_outputs
from multivec.cli.options import (
    OUTPUT_FILE,
    WHOLE,
    Count,
    Encoding,
    File,
    Force,
    Header,
    Json,
    Quiet,
    encoding_pair,
    word_list,
)
from multivec.cli.output import Results
from multivec.data.io.sources import Parallel

Langs = Annotated[
    str | None, Parameter(metavar="A,B", help="The two languages, in order; by default from the file or its name.")
]
OptionalModel = Annotated[
    File | None, Parameter(metavar="FILE", help="A bilingual model to use; by default the pairs themselves teach it.")
]


def terms(
    first: First,
    second: Second = None,
    /,
    *,
    output: Annotated[
        File | None, OUTPUT_FILE, Parameter(help="Write to this file: .tbx, .xlsx, .csv, .tsv or .json.")
    ] = None,
    langs: Langs = None,
    model: OptionalModel = None,
    words: Annotated[File | None, Parameter(metavar="FILE", help="Look up only these terms, one a line.")] = None,
    k: Annotated[Count, Parameter(help="The most translations for each term.")] = 3,
    min_count: Annotated[int, WHOLE, Parameter(help="How often a translation must occur.")] = 2,
    encoding: Encoding = None,
    header: Header = None,
    json: Json = False,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Make a glossary from a translation memory.

    The columns are term, translation, count, score and an example pair. Frequent terms come first.

    Examples:
      multivec terms memory.tmx -o glossary.tbx
      multivec terms news.en news.de --words wanted.txt -o glossary.xlsx
    """
    from multivec.data.io.formats.tbx import is_tbx
    from multivec.data.io.formats.xml_text import language_tags
    from multivec.jobs.terms import Term

    results, as_tbx = Results(output=output, json=json, force=force, quiet=quiet), is_tbx(output or "") and not json
    with results.working_on(first, second, model, words, format="tbx" if as_tbx else None):
        pairs = Parallel(first, second, langs, encoding_pair(encoding), header=header)
        if as_tbx and not model:
            language_tags(pairs.langs, "TBX")
        glossary = api.terms(pairs, model, words=word_list(words, encoding_pair(encoding)[0]), k=k, min_count=min_count)
        if as_tbx and output:
            glossary.save(output, force=force)
        else:
            results.print(Term._fields, glossary)
        progress.note(f"Found {len({entry.term for entry in glossary}):,} terms, from {' to '.join(glossary.langs)}.")


def pair(
    first: Annotated[File, Parameter(help="A document, or a folder of them: text, Markdown, HTML or subtitles.")],
    second: Annotated[File, Parameter(help="Its translation, or a folder with files of the same names.")],
    /,
    *,
    output: PairOutputs = None,
    lines: Annotated[bool, Parameter(show_default=False, help="Take each line as one sentence.")] = False,
    threshold: Annotated[float, Parameter(metavar="SCORE", help="Leave out the pairs that are less probable.")] = 0.0,
    langs: Langs = None,
    model: OptionalModel = None,
    encoding: Encoding = None,
    json: Json = False,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Turn two translated documents into pairs of sentences.

    The columns are the two texts, their probability and an id. JSON also lists the sentences without a partner.

    Examples:
      multivec pair book.de book.fr -o book.tmx
      multivec pair manual/en manual/de -o pairs.en -o pairs.de
    """
    from multivec.data.io.parallel_documents import DocumentPairs
    from multivec.data.io.parallel_output import check_pair_outputs

    outputs = pair_outputs(output, json)
    with progress.shown(not quiet):
        documents = DocumentPairs(first, second, langs)
        inputs = [*documents.paths[0], *documents.paths[1], model]
        check_pair_outputs(outputs, None if model else documents.langs, *inputs, json=json, force=force)
        paired = api.pair(documents, None, model, lines=lines, threshold=threshold, encoding=encoding_pair(encoding))
        paired.save(*outputs, json=json, force=force)
