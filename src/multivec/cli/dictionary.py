"""`multivec terms`, `lexicon` and `map`: the commands that deal with the translations of words."""

from typing import Annotated

from cyclopts import Parameter

from multivec import api
from multivec.base.system import progress
from multivec.base.system.outputs import check_output
from multivec.cli.options import (
    WHOLE,
    Count,
    Encoding,
    File,
    First,
    Force,
    Header,
    Json,
    Langs,
    LanguageCode,
    Limit,
    ModelFile,
    ModelOutput,
    OptionalFile,
    OptionalModel,
    Output,
    PairEncoding,
    Quiet,
    Second,
    Threshold,
    encoding_pair,
    word_list,
)
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.data.io.sources import Parallel
from multivec.model import Model


def terms(
    first: First,
    second: Second = None,
    /,
    *,
    langs: Langs = None,
    model: OptionalModel = None,
    words: Annotated[
        OptionalFile,
        Parameter(help="Look up only the terms in this file: a list with one on each line, a table, or TBX."),
    ] = None,
    k: Annotated[Count, Parameter(help="List at most this many translations of each term.")] = 3,
    min_count: Annotated[
        int, WHOLE, Parameter(help="Leave out the translations that occur fewer times than this.")
    ] = 2,
    encoding: PairEncoding = None,
    header: Header = None,
    output: Annotated[
        Output,
        Parameter(
            help="Write the glossary to this file instead of printing it. Its extension chooses the format: .tbx, "
            ".tsv, .csv, .xlsx or .json."
        ),
    ] = None,
    json: Json = False,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Extract a glossary from a translation memory.

    Each row has a term, its translation, how often it is translated that way, a score from 0 to 1, and an example
    sentence in each language. The most specific terms come first.

    Examples:
      multivec terms memory.tmx -o glossary.tbx
      multivec terms news.en news.de --words wanted.txt -o glossary.xlsx
    """
    from multivec.data.io.formats.tbx import is_tbx
    from multivec.data.io.formats.xml_text import language_tags
    from multivec.data.io.glossary import read_terms
    from multivec.jobs.terms import Term

    results = Results(output=output, json=json, force=force, quiet=quiet)
    as_tbx = is_tbx(output or "") and not json
    encodings = encoding_pair(encoding)
    with results.working_on(first, second, model, words, format="tbx" if as_tbx else None):
        pairs = Parallel(first, second, langs, encodings, header=header)
        if as_tbx and not model:
            language_tags(pairs.langs, "TBX")  # raises now, and not after the work, if the languages are unknown
        wanted = read_terms(words, pairs.langs, encodings[0]) if words else None
        glossary = api.terms(pairs, model, words=wanted, k=k, min_count=min_count)
        if as_tbx and output:
            glossary.save(output, force=force)
        else:
            results.print(Term._fields, glossary)
        term_count = len({entry.term for entry in glossary})
        progress.note(f"Terms found from {' to '.join(glossary.langs)}: {term_count:,}.")


def lexicon(
    model: ModelFile,
    /,
    *,
    lang: Annotated[LanguageCode, Parameter(help="The language to translate from.")] = None,
    to: Annotated[LanguageCode, Parameter(help="The language to translate into.")] = None,
    words: Annotated[OptionalFile, Parameter(help="Translate only the words in this file, one on each line.")] = None,
    k: Annotated[Count, Parameter(help="The number of translations to list for each word.")] = 1,
    threshold: Threshold = None,
    limit: Limit = None,
    encoding: Annotated[Encoding, Parameter(help="The encoding of the --words file, if it is not UTF-8.")] = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """List a model's words with their translations.

    Each row has a word, a translation and a score. The most frequent words come first.

    Example:
      multivec lexicon news.multivec --lang en --to de --limit 5000 -o words.xlsx
    """
    with results.working_on(model, words):
        wanted = word_list(words, encoding)
        rows = Model.load(model).lexicon(lang, to, wanted, k, threshold=threshold, limit=limit)
        results.print(["word", "translation", "score"], rows)


def map_models(
    first: Annotated[File, Parameter(help="A model or vector file, whose space is kept.")],
    second: Annotated[File, Parameter(help="A model or vector file in another language, which is rotated to fit.")],
    /,
    *,
    output: ModelOutput,
    dictionary: Annotated[
        OptionalFile,
        Parameter(
            help="Start from the word pairs in this file. By default the words that are spelt alike in both are used."
        ),
    ] = None,
    langs: Annotated[Langs, Parameter(help="The languages of the two models, such as en,de.")] = None,
    limit: Annotated[Limit, Parameter(help="Read only the first N words of each model.")] = None,
    encoding: Annotated[Encoding, Parameter(help="The encoding of the dictionary, if it is not UTF-8.")] = None,
    header: Header = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Map two separately trained models into one bilingual space.

    Example:
      multivec map en.vec de.vec --dictionary en-de.tsv --langs en,de -o both.multivec
    """
    check_output(output, "model", first, second, dictionary, force=force)
    with progress.shown(not quiet):
        fixed = Model.load(first, limit=limit)
        rotated = Model.load(second, limit=limit)
        mapped = api.map(fixed, rotated, langs=langs, dictionary=dictionary, encoding=encoding, header=header)
        mapped.save(output, force=force)
        progress.note(f"Saved {output}: {' and '.join(mapped.languages)} in one space.")
