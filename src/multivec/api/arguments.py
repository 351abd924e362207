"""Checks and opens the arguments that several public functions share: a model, a parallel corpus and a threshold."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from multivec.base.checks import check_threshold
from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.data.io.sources import Parallel
from multivec.data.space import Space
from multivec.engines.language_choice import open_pairs
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.engines.bitext.spool import SpooledPairs
    from multivec.model.types import Pairs


def check_probability(threshold: float) -> None:
    """Refuse a threshold that is not between 0 and 1."""
    check_threshold(threshold)
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold is a probability, from 0 to 1, not {threshold:g}")


def space_of(model: Model | PathLike) -> Space:
    """Return the vectors of a model, which is loaded first if it is a path."""
    return (model if isinstance(model, Model) else Model.load(model)).space


def spool_pairs(pairs: Pairs, model: Model | PathLike | None) -> tuple[Parallel, SpooledPairs, Space | None]:
    """Read a parallel corpus into scratch files, for a job that goes through it several times.

    Returns:
        The corpus, its spooled pairs, and the vectors of the model if there is one.
    """
    from multivec.engines.bitext.spool import SpooledPairs

    if isinstance(model, Iterable) and not isinstance(model, str):
        # The caller has probably passed the corpus's two sides as two arguments.
        raise InputError("give the pairs as one argument, Parallel(first, second); the next is a model")
    corpus = pairs if isinstance(pairs, Parallel) else Parallel(pairs)
    if model is None:
        return corpus, SpooledPairs(corpus.open("spaces", records=True)), None
    space = space_of(model)
    return corpus, SpooledPairs(open_pairs(space, corpus, None, None, records=True)), space
