"""The errors and warnings that users see."""

import importlib
import warnings
from types import ModuleType


class InputError(ValueError):
    """A file, a word or a setting cannot be used. The message says what is wrong, where, and what to do.

    Example:
        >>> try:
        ...     multivec.load("missing.multivec")
        ... except multivec.InputError as error:
        ...     print(error)
        cannot read missing.multivec: no such file or directory
    """


class UnknownWordError(InputError, KeyError):
    """The model has no vector for a word. The message suggests similar spellings, if the model has any.

    It is both an `InputError` and a `KeyError`, so either one catches it.
    """

    __str__ = InputError.__str__  # KeyError would put the message in quotes


class NoPairsError(InputError):
    """A file is valid, but has no translations between the two languages. `clean --check FOLDER` skips it."""


class MissingExtraError(ImportError):
    """A feature needs an optional package that is not installed. The message gives the command that installs it."""


def warn(message: str) -> None:
    """Issue a `UserWarning` about input that was repaired or left out."""
    warnings.warn(message, UserWarning, stacklevel=3)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional package. `extra` is the name of the pip extra that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        remedy = f'install it with: pip install "multivec-toolkit[{extra}]"'
        raise MissingExtraError(f"this feature needs the package {module}; {remedy}") from error
