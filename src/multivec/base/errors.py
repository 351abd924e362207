"""What goes wrong, as users see it."""

import importlib
import warnings
from types import ModuleType


class InputError(ValueError):
    """A file, word or setting cannot be used. The message gives the cause and the remedy."""


class UnknownWordError(InputError, KeyError):
    """The model has no vector for a word."""

    __str__ = InputError.__str__  # KeyError would put the message in quotes


class MissingExtraError(ImportError):
    """A feature needs a package that is installed only on request."""


def warn(message: str) -> None:
    """Report something that was repaired or left out."""
    warnings.warn(message, UserWarning, stacklevel=3)


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(f'this needs {module}: pip install "multivec-toolkit[{extra}]"') from error
