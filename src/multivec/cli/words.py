"""Commands that ask a model about itself and its words."""

from typing import Annotated, Any

from cyclopts import Parameter

from multivec.api import load, load_model
from multivec.base.errors import InputError
from multivec.cli.failures import UsageError
from multivec.cli.options import Count, File, Json, Lang, Limit, ModelFile, To, VectorEncoding, word_list
from multivec.cli.output import TO_THE_SCREEN, Results, print_json, write_lines
from multivec.engines.neighbours.words import Ranking


def info(model: ModelFile, /, *, encoding: VectorEncoding = None, json: Json = False) -> None:
    """Show a model's languages, sizes and settings, or what a classifier or index holds.

    Example:
      multivec info news.multivec
    """
    facts = load(model, encoding=encoding).info()
    if json:
        print_json(facts)
        return
    if "dim" not in facts:
        write_lines(f"{name.replace('_', ' '):<17} {_listed(value)}" for name, value in facts.items() if value != [])
        return
    rows: dict[str, Any] = {
        f"language {name}": ", ".join(f"{size:,} {unit}" for unit, size in sizes.items() if size)
        for name, sizes in facts["languages"].items()
    }
    rows |= {"dim": facts["dim"], "tokenizer": facts["tokenizer"], "compact": facts["compact"] or None}
    rows |= {"document vectors": facts["documents"] or None, "n-gram vectors": facts["subwords"] or None}
    rows |= facts["settings"] or {}
    if losses := facts["losses"]:
        rows["loss"] = f"{losses[0]:.3f} in the first epoch, {losses[-1]:.3f} in the last"
    write_lines(f"{name:<17} {value}" for name, value in rows.items() if value is not None)


def _listed(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else f"{round(value, 1):g}"


def nearest(
    model: ModelFile,
    /,
    *words: Annotated[str, Parameter(help="With several, each result starts with its query. - is standard input.")],
    lang: Lang = None,
    to: To = None,
    k: Count = 10,
    limit: Limit = None,
    among: Annotated[File | None, Parameter(metavar="FILE", help="List only this file's words, one a line.")] = None,
    rank: Annotated[Ranking | None, Parameter(help="By default cosine within a language, csls across two.")] = None,
    text: Annotated[str | None, Parameter(metavar="TEXT", help="List the documents nearest to this text.")] = None,
    document: Annotated[
        str | None, Parameter(metavar="ID", help="List the documents nearest to the one of this id, or row from 0.")
    ] = None,
    encoding: VectorEncoding = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """List the nearest words, or the nearest documents.

    Examples:
      multivec nearest en.multivec dog cat -k 5
      multivec nearest news.multivec dog --lang en --to de
      multivec nearest reviews.multivec --text "a dull film"
    """
    if bool(words) + (text is not None) + (document is not None) != 1:
        raise UsageError("after the model, give one of: words, --text TEXT, --document ID")
    piped = words == ("-",)
    rows: list[tuple[Any, ...]]
    with results.working_on(model, among, "-" if piped else None):
        if words:
            if piped and not (words := tuple(word_list("-") or ())):
                raise InputError("standard input has no words; give one on each line")
            allowed = word_list(among)
            found = load_model(model, encoding=encoding).nearest(
                words, lang, to, k, among=allowed, limit=limit, rank=rank
            )
            header, rows = ["word", "score"], found[0]
            if piped or len(words) > 1:
                header = ["query", *header]
                rows = [(word, *near) for word, neighbours in zip(words, found, strict=True) for near in neighbours]
        else:
            header = ["document", "score"]
            rows = [*load_model(model, encoding=encoding).nearest_documents(text, lang, k, document=document)]
    results.print(header, rows)


def analogy(
    model: ModelFile,
    a: str,
    b: str,
    c: str,
    /,
    *,
    lang: Lang = None,
    to: To = None,
    k: Count = 10,
    limit: Limit = None,
    encoding: VectorEncoding = None,
    results: Results = TO_THE_SCREEN,
) -> None:
    """Answer: A is to B as C is to what?

    Example:
      multivec analogy en.multivec man king woman
    """
    with results.working_on(model):
        rows = load_model(model, encoding=encoding).analogy(a, b, c, lang, to, k, limit=limit)
    results.print(["word", "score"], rows)
