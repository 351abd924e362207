"""Commands that write a model out for other programs."""

from typing import Annotated

from cyclopts import Parameter

from multivec.api import load
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.files import extension, known_size
from multivec.base.system.outputs import check_inputs_survive, check_output
from multivec.cli.failures import UsageError
from multivec.cli.options import OUTPUT_FILE, WHOLE, File, Force, Limit, ModelFile, Quiet, VectorEncoding
from multivec.data.model_files.exporting import WRITERS, check_export
from multivec.data.vectors.weights import WeightKind
from multivec.model import Model


def export(
    model: ModelFile,
    path: Annotated[File | None, Parameter(help="The file or folder to write.")] = None,
    /,
    *,
    output: Annotated[File | None, OUTPUT_FILE, Parameter(help="Another way to give PATH.")] = None,
    lang: Annotated[str | None, Parameter(metavar="LANG", help="Which language, if the model has several.")] = None,
    weights: Annotated[WeightKind, Parameter(help="All but input need a model with negative sampling.")] = "input",
    format: Annotated[
        str | None, Parameter(metavar="NAME", help=f"{', '.join(WRITERS)}; by default by extension.")
    ] = None,
    limit: Limit = None,
    float16: Annotated[bool, Parameter(show_default=False, help="Write numbers at half precision.")] = False,
    documents: Annotated[bool, Parameter(show_default=False, help="Write the paragraph vectors instead.")] = False,
    encoding: VectorEncoding = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Write vectors in another tool's format.

    Examples:
      multivec export news.multivec de.vec --lang de --weights sum
      multivec export reviews.multivec reviews.npy --documents
    """
    if (path and output) or not (path := path or output):
        raise UsageError("name one file or folder to write, after the model or with -o")
    check_inputs_survive(path, model)
    check_export(path, format, documents=documents, force=force)
    with progress.shown(not quiet):
        Model.load(model, limit=limit, encoding=encoding).export(
            path, lang, weights, format=format, limit=limit, float16=float16, documents=documents, force=force
        )


def explore(
    model: ModelFile,
    /,
    *,
    output: Annotated[File, OUTPUT_FILE, Parameter(help="The page to write.")],
    words: Annotated[int, WHOLE, Parameter(help="How many frequent words it holds.")] = 20_000,
    encoding: VectorEncoding = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Write a web page on which to browse a model.

    It is one file, and works offline.

    Example:
      multivec explore news.multivec -o page.html
    """
    check_output(output, "page", model, force=force)
    with progress.shown(not quiet):
        Model.load(model, encoding=encoding).explore(output, words, force=force)
        progress.note(f"Saved {output}; open it in a browser.")


def compact(
    model: Annotated[File, Parameter(help="A model, a classifier, or any vector file, such as fastText's .bin.")],
    /,
    *,
    output: Annotated[File, OUTPUT_FILE, Parameter(help="The file to write.")],
    limit: Limit = None,
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Write a much smaller model.

    It answers nearly the same, but cannot be trained further.

    Example:
      multivec compact news.multivec -o small.multivec
    """
    check_inputs_survive(output, model)
    if extension(model) == "ftz" and not limit:
        raise InputError(f"{model} is quantised already, and would only grow; use it as it is")
    with progress.shown(not quiet):
        if not hasattr(loaded := load(model, limit=limit), "compacted"):
            raise InputError(f"{model} is a search index; compact its model, and index the texts with that")
        check_output(output, "model" if isinstance(loaded, Model) else "classifier", force=force)
        loaded.compacted().save(output, force=force)
        before, after = (known_size(path) for path in (model, output))
        progress.note(
            f"Saved {output}" + (f": {after / 1e6:,.2f} MB, from {before / 1e6:,.2f}." if before and after else ".")
        )
