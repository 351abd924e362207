"""Word, sentence and document vectors from your own text, in one language or several."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multivec.api import (
        InputError,
        Model,
        Parallel,
        Settings,
        Text,
        classifier,
        clean,
        load,
        map,
        pair,
        quiet,
        terms,
        train,
    )

__all__ = [
    "InputError",
    "Model",
    "Parallel",
    "Settings",
    "Text",
    "classifier",
    "clean",
    "load",
    "map",
    "pair",
    "quiet",
    "terms",
    "train",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `multivec --help` does not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'multivec' has no attribute {name!r}")
    return getattr(import_module("multivec.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
