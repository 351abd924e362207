"""`multivec export`, `explore` and `compact`: write a model out in another form."""

from typing import Annotated

from cyclopts import Parameter

from multivec import api
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.files import extension, known_size
from multivec.base.system.outputs import check_inputs_survive, check_output
from multivec.cli.failures import UsageError
from multivec.cli.options import (
    OUTPUT_FILE,
    WHOLE,
    File,
    Force,
    LanguageCode,
    Limit,
    ModelFile,
    Name,
    Quiet,
    Switch,
    VectorEncoding,
)
from multivec.data.model_files.exporting import WRITERS, check_export
from multivec.data.vectors.weights import WeightKind
from multivec.model import Model


def export(
    model: ModelFile,
    path: Annotated[File | None, Parameter(help="The file or folder to write.")] = None,
    /,
    *,
    output: Annotated[File | None, OUTPUT_FILE, Parameter(help="This is another way to give PATH.")] = None,
    lang: Annotated[LanguageCode, Parameter(help="The language to export, if the model has several.")] = None,
    weights: Annotated[
        WeightKind,
        Parameter(
            help="Which vectors to export: the input weights, the output weights, their sum, or both side by side. "
            "All but input need a model that was trained with negative sampling."
        ),
    ] = "input",
    format: Annotated[
        Name,
        Parameter(
            help=f"The format to write: {', '.join(WRITERS)}, or sentence-transformers, which is another name for "
            "model2vec. By default the extension chooses it."
        ),
    ] = None,
    limit: Limit = None,
    float16: Annotated[Switch, Parameter(help="Write the numbers at half precision.")] = False,
    documents: Annotated[Switch, Parameter(help="Write the documents' vectors instead of the words'.")] = False,
    encoding: VectorEncoding = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Write a model's vectors in another tool's format.

    Examples:
      multivec export news.multivec de.vec --lang de --weights sum
      multivec export reviews.multivec reviews.npy --documents
    """
    target = path or output
    if not target or (path and output):
        raise UsageError("name one file or folder to write, either after the model or with -o")
    check_inputs_survive(target, model)
    check_export(target, format, documents=documents, force=force)
    with progress.shown(not quiet):
        Model.load(model, limit=limit, encoding=encoding).export(
            target, lang, weights, format=format, limit=limit, float16=float16, documents=documents, force=force
        )


def explore(
    model: ModelFile,
    /,
    *,
    output: Annotated[File, OUTPUT_FILE, Parameter(help="The HTML file to write.")],
    words: Annotated[int, WHOLE, Parameter(help="Put the N most frequent words on the page.")] = 20_000,
    encoding: VectorEncoding = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Write a web page on which to browse a model.

    The page is a single file, and works offline.

    Example:
      multivec explore news.multivec -o page.html
    """
    check_output(output, "page", model, force=force)
    with progress.shown(not quiet):
        Model.load(model, encoding=encoding).explore(output, words, force=force)
        progress.note(f"Saved {output}; open it in a browser.")


def compact(
    model: Annotated[File, Parameter(help="A model, a classifier, or a vector file such as fastText's .bin.")],
    /,
    *,
    output: Annotated[File, OUTPUT_FILE, Parameter(help="The smaller file to write.")],
    limit: Annotated[Limit, Parameter(help="Keep only the N most frequent words.")] = None,
    encoding: VectorEncoding = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Write a much smaller copy of a model or a classifier.

    The copy gives nearly the same answers, but it cannot be trained further.

    Example:
      multivec compact news.multivec -o small.multivec
    """
    from multivec.jobs.search.index import Index

    check_inputs_survive(output, model)
    if extension(model) == "ftz" and not limit:
        raise InputError(f"{model} is quantised already, and would only grow; use it as it is")
    with progress.shown(not quiet):
        loaded = api.load(model, limit=limit, encoding=encoding)
        if isinstance(loaded, Index):
            raise InputError(f"{model} is a search index; compact its model, and index the texts with that")
        check_output(output, "model" if isinstance(loaded, Model) else "classifier", force=force)
        loaded.compacted().save(output, force=force)
        old_size, new_size = known_size(model), known_size(output)
        if old_size and new_size:
            progress.note(f"Saved {output}: {new_size / 1e6:,.2f} MB, from {old_size / 1e6:,.2f}.")
        else:
            progress.note(f"Saved {output}.")
