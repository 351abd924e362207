"""`multivec.load` opens a stored model, classifier or search index, whichever the file holds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, overload

from multivec.base.system import progress as reporting
from multivec.base.system.files import PathLike
from multivec.data.model_files.loading import load_any
from multivec.data.model_files.native import JobFile
from multivec.data.space import Space
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.jobs.classify.classifier import Classifier
    from multivec.jobs.search.index import Index


@overload
def load(
    path: PathLike,
    *,
    limit: int | None = ...,
    encoding: str | None = ...,
    vectors: Literal[True],
    verify: bool = ...,
    progress: bool = ...,
) -> Model: ...
@overload
def load(
    path: PathLike,
    *,
    limit: int | None = ...,
    encoding: str | None = ...,
    vectors: bool = ...,
    verify: bool = ...,
    progress: bool = ...,
) -> Model | Classifier | Index: ...
def load(
    path: PathLike,
    *,
    limit: int | None = None,
    encoding: str | None = None,
    vectors: bool = False,
    verify: bool = True,
    progress: bool = True,
) -> Model | Classifier | Index:
    """Open a model, a vector file, a classifier or a search index. The file's content decides which it is.

    If you know what the file holds, use `Model.load`, `Classifier.load` or `Index.load`. Each returns one type.

    Args:
        path: The file, the folder of a pretrained static model, or `-` for standard input.
        limit: Read only this many of the most frequent words of each language of a model.
        encoding: The encoding of the words in a vector file. The default is UTF-8.
        vectors: Whether to always return a `Model`, as `Model.load` does. A fastText classifier is then read as its
            word vectors, and a MultiVec classifier or search index raises an error.
        verify: Whether to check a MultiVec file against its checksum. The check reads the whole file, so a large
            model opens much faster without it.
        progress: Whether to show a progress bar on standard error.

    Returns:
        A `Model`, a `Classifier` or an `Index`.

    Example:
        >>> texts = ["The dog sleeps.", "The cat eats.", "I drink water.", "We eat bread."]
        >>> multivec.classifier(texts, ["pets", "pets", "food", "food"], progress=False).save("topics.multivec")
        >>> isinstance(multivec.load("topics.multivec"), multivec.Classifier)
        True
    """
    if vectors:
        return Model.load(path, limit=limit, encoding=encoding, verify=verify, progress=progress)
    with reporting.shown(progress):
        content = load_any(path, limit, encoding, verify=verify)
    if isinstance(content, Space):
        return Model(content)
    if isinstance(content, JobFile) and content.kind == "index":
        from multivec.jobs.search.index import Index

        return Index.restore(content)
    from multivec.jobs.classify.classifier import Classifier

    return Classifier.from_stored(content)
