"""The functions that make a Model."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from multivec import formats
from multivec.direction import choose_for_mapping
from multivec.errors import InputError
from multivec.inputs.frames import is_frame
from multivec.inputs.sources import Parallel, Text
from multivec.model import Model
from multivec.settings import Settings
from multivec.system import files
from multivec.system import progress as reporting
from multivec.system.outputs import check_output


def train(
    *sources: Text | Parallel | files.PathLike | Iterable[Any],
    progress: bool = True,
    callback: Callable[[int, float], object] | None = None,
    **settings: Any,
) -> Model:
    """Train one model on any mix of texts and parallel corpora.

    A source is a `Text`, a `Parallel`, a path, or an iterable of strings or of token lists. The keywords are the fields
    of `Settings`; those left out are chosen to suit the corpus. `callback(epoch, loss)` is called after each epoch.
    """
    if not sources:
        raise InputError("there is nothing to train on; give a file, an iterable of texts, a Text or a Parallel")
    given = {name: value for name, value in settings.items() if value is not None}
    start = given["init"].space if isinstance(given.get("init"), Model) else None
    checked = Settings.of(given | ({"init": "a model in memory"} if start else {}))
    check_output(checked.checkpoint or None, "checkpoint")

    from multivec.training.pipeline import train_space

    with reporting.shown(progress):
        start = start or (formats.load(checked.init) if checked.init else None)
        asked = {name: getattr(checked, name) for name in given}
        return Model(train_space(sources, asked, start, callback))


def load(
    path: files.PathLike, *, limit: int | None = None, encoding: str | None = None, progress: bool = True
) -> Model:
    """Open a model or a vector file of any kind. `limit` reads only the first words of each language."""
    with reporting.shown(progress):
        return Model(formats.load(path, limit=limit, encoding=encoding))


def map(
    first: Model | files.PathLike,
    second: Model | files.PathLike,
    *,
    langs: Sequence[str] | None = None,
    dictionary: files.PathLike | Iterable[tuple[str, str]] | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> Model:
    """Rotate two separately trained spaces into one, from a small dictionary or from the words that they share."""
    from multivec.bitext.mapping import map_spaces
    from multivec.inputs.datasets import read_dictionary

    spaces = [(model if isinstance(model, Model) else load(model)).space for model in (first, second)]
    lang, to = names = choose_for_mapping(spaces[0], spaces[1], langs)
    if isinstance(dictionary, str | os.PathLike) or is_frame(dictionary):
        dictionary = read_dictionary(dictionary, (lang, to), encoding, header)
    return Model(map_spaces(spaces[0], spaces[1], names, dictionary))
