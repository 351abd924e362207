"""`multivec nearest` and `multivec analogy`: ask a model about its words."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from cyclopts import Parameter

from multivec.base.errors import InputError
from multivec.cli.failures import UsageError
from multivec.cli.options import Count, Lang, LanguageCode, Limit, ModelFile, OptionalFile, VectorEncoding, word_list
from multivec.cli.output import TO_THE_SCREEN, Results
from multivec.engines.neighbours.words import Ranking
from multivec.model import Model

ResultLang = Annotated[LanguageCode, Parameter(help="The language of the results. By default it is that of --lang.")]


def nearest(
    model: ModelFile,
    /,
    *words: Annotated[str, Parameter(help="The words to look up. Use - to read them from standard input.")],
    lang: Lang = None,
    to: ResultLang = None,
    k: Count = 10,
    limit: Limit = None,
    among: Annotated[OptionalFile, Parameter(help="List only the words in this file, one on each line.")] = None,
    rank: Annotated[
        Ranking | None,
        Parameter(help="How to score the neighbours. The default is cosine within a language, and csls across two."),
    ] = None,
    text: Annotated[
        str | None, Parameter(metavar="TEXT", help="List the training documents that are nearest to this text.")
    ] = None,
    document: Annotated[
        str | None,
        Parameter(
            metavar="ID",
            help="List the training documents that are nearest to this one. Documents without ids are counted from 0.",
        ),
    ] = None,
    encoding: VectorEncoding = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """List the nearest words or documents.

    Each row has a word or a document, and its score. If you look up several words, the row starts with the word that
    it belongs to.

    Examples:
      multivec nearest en.multivec dog cat -k 5
      multivec nearest news.multivec dog --lang en --to de
      multivec nearest reviews.multivec --text "a dull film"
    """
    if [bool(words), text is not None, document is not None].count(True) != 1:
        raise UsageError("after the model, give one of these: some words, --text TEXT or --document ID")
    if not words and any(flag is not None for flag in (among, limit, to, rank)):
        raise UsageError("--among, --limit, --to and --rank are for words; leave them out with --text or --document")
    from_stdin = words == ("-",)
    with results.working_on(model, among, "-" if from_stdin else None):
        queries = word_list("-") if from_stdin else words
        if from_stdin and not queries:
            raise InputError("standard input has no words; give one on each line")
        allowed = word_list(among) if queries else None
        loaded = Model.load(model, encoding=encoding)
        if not queries:
            results.print(["document", "score"], loaded.nearest_documents(text, lang, k, document=document))
            return
        neighbours = loaded.nearest(queries, lang, to, k, among=allowed, limit=limit, rank=rank)
        if from_stdin or len(queries) > 1:
            results.print(["query", "word", "score"], _with_queries(queries, neighbours))
        else:
            results.print(["word", "score"], neighbours[0])


def _with_queries(queries: Sequence[str], neighbours: Sequence[Any]) -> Iterator[tuple[str, str, float]]:
    for query, nearest_words in zip(queries, neighbours, strict=True):
        for word, score in nearest_words:
            yield query, word, score


def analogy(
    model: ModelFile,
    a: Annotated[str, Parameter(help="The first word of the known pair, such as man.")],
    b: Annotated[str, Parameter(help="The second word of the known pair, such as king.")],
    c: Annotated[str, Parameter(help="The word whose counterpart you want, such as woman.")],
    /,
    *,
    lang: Lang = None,
    to: ResultLang = None,
    k: Count = 10,
    limit: Limit = None,
    encoding: VectorEncoding = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Complete an analogy: A is to B as C is to what?

    The results are the words nearest to the vector B - A + C, each with its score.

    Example:
      multivec analogy en.multivec man king woman
    """
    with results.working_on(model):
        loaded = Model.load(model, encoding=encoding)
        results.print(["word", "score"], loaded.analogy(a, b, c, lang, to, k, limit=limit))
