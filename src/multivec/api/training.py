"""`multivec.train` trains a model."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Unpack

from multivec.base.errors import InputError
from multivec.base.system import progress as reporting
from multivec.base.system.outputs import check_output
from multivec.data import model_files
from multivec.data.io.sources import Parallel, Related
from multivec.data.settings import Keywords, Settings, describe_settings
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.model.types import Texts


def train(
    *sources: Texts | Parallel | Related,
    progress: bool = True,
    callback: Callable[[int, float], object] | None = None,
    **settings: Unpack[Keywords],
) -> Model:
    """Train one model on any mix of texts, parallel corpora and related pairs.

    Args:
        *sources: The corpora. Each is a `Text`, a `Parallel`, a `Related`, a path, or an iterable of strings or of
            token lists.
        progress: Whether to show progress bars and notes on standard error.
        callback: A function that is called as `callback(epoch, loss)` after each epoch.
        **settings: Any of the settings that are listed below. Those that you leave out are chosen to suit the
            corpus, and the model's `settings` show what was chosen.

    Returns:
        A `Model` with the languages of all the sources in one vector space.

    Example:
        >>> from multivec import sample
        >>> corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
        >>> model = multivec.train(corpus, dim=32, seed=1, threads=1, progress=False)
        >>> model.nearest("dog", lang="en", to="de")[0][0]
        'hund'

    Settings:
    """
    if not sources:
        raise InputError("there is nothing to train on; give a file, an iterable of texts, a Text or a Parallel first")
    options: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    initial_space = None
    if isinstance(options.get("init"), Model):
        initial_space = options["init"].space
        options["init"] = "a model in memory"  # Settings holds only the name of the initial model
    checked = Settings.of(options)
    check_output(checked.checkpoint or None, "checkpoint")

    from multivec.engines.training.pipeline import train_space

    with reporting.shown(progress):
        if initial_space is None and checked.init:
            initial_space = model_files.load(checked.init)
        requested = {name: getattr(checked, name) for name in options}
        return Model(train_space(sources, requested, initial_space, callback))


# The list of settings is generated, and fills the docstring's last section.
train.__doc__ = (train.__doc__ or "").rstrip(" ") + describe_settings()
