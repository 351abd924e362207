"""Parse the arguments of a format string, as gettext's `msgfmt --check` does for a flag such as `c-format`.

A translation is right if it takes the same arguments with the same types, in any order that the syntax allows.
"""

import re
import string
from collections.abc import Callable, Iterable, Iterator

Arguments = dict[str | int, str]  # each argument's type, by its name or its number from 1

# A directive is %[number$][flags][width][.precision][size]conversion. gettext writes C's macro PRId64 as %<PRId64>.
_C_DIRECTIVE = re.compile(
    r"%(?:(?P<number>\d+)\$)?[-+ #0'I]*(?:(?P<width>\*(?:\d+\$)?)|\d+)?(?:\.(?:(?P<precision>\*(?:\d+\$)?)|\d*))?"
    r"(?:<PRI(?P<macro_conversion>[diouxX])(?P<macro_size>\w+)>|(?P<size>[hlLqjzZt]*)(?P<conversion>.?))",
    re.DOTALL,
)
_C_TYPES = {
    "di": "int",
    "ouxX": "unsigned",
    "aAeEfFgG": "double",
    "cC": "char",
    "sS": "string",
    "p": "pointer",
    "n": "count",
}
_C_SIZES = {"L": "ll", "q": "ll", "Z": "z", "MAX": "j"}  # other spellings of the same sizes

_PYTHON_DIRECTIVE = re.compile(
    r"%(?:\((?P<name>[^)]*)\))?[-+ #0]*(?:(?P<width>\*)|\d+)?(?:\.(?:(?P<precision>\*)|\d*))?[hlL]?(?P<conversion>.?)",
    re.DOTALL,
)
_PYTHON_TYPES = {"diouxX": "int", "eEfFgG": "float", "c": "char", "ars": "string"}


def format_arguments(text: str, flag: str) -> Arguments | None:
    """Parse a text in the syntax that a flag in `PARSERS` names. Returns None if the text is not valid in it."""
    try:
        return PARSERS[flag](text)
    except ValueError:
        return None


def _c_arguments(text: str) -> Arguments:
    uses: list[tuple[str | None, str]] = []
    for directive in _C_DIRECTIVE.finditer(text):
        for star in filter(None, directive.group("width", "precision")):
            uses.append((star.strip("*$") or None, "int"))
        conversion = directive["macro_conversion"] or directive["conversion"]
        if conversion not in ("%", "m"):  # glibc's %m prints the last error, and takes no argument.
            uses.append((directive["number"], _c_type(conversion, directive["macro_size"] or directive["size"])))
    arguments = _arguments_of((number and int(number), kind) for number, kind in uses)
    if set(arguments) != set(range(1, len(arguments) + 1)):
        raise ValueError("C cannot skip an argument")
    return arguments


def _c_type(conversion: str, size: str) -> str:
    kind, size = _type_of(conversion, _C_TYPES), _C_SIZES.get(size, size)
    if kind in ("char", "string"):
        return f"wide {kind}" if conversion.isupper() or size in ("l", "ll") else kind
    if kind == "pointer" or (kind == "double" and size != "ll"):
        return kind
    return f"{size} {kind}".strip()


def _python_arguments(text: str) -> Arguments:
    uses: list[tuple[str | None, str]] = []
    for directive in _PYTHON_DIRECTIVE.finditer(text):
        uses += [(None, "int") for star in directive.group("width", "precision") if star]
        if directive["conversion"] != "%":
            uses.append((directive["name"], _type_of(directive["conversion"], _PYTHON_TYPES)))
    return _arguments_of(uses)


def _brace_arguments(text: str) -> Arguments:
    names = list(_field_names(text))
    if "" in names and any(map(str.isdigit, names)):
        raise ValueError("some fields are numbered and some are not")
    automatic = iter(range(len(names)))  # The first {} is {0}.
    return {name or str(next(automatic)): "any" for name in names}


def _field_names(text: str) -> Iterator[str]:
    for _, name, specification, _ in string.Formatter().parse(text):
        if name is not None:
            yield name
            yield from _field_names(specification or "")  # as the width in {name:{width}}


def _type_of(conversion: str, types: dict[str, str]) -> str:
    for conversions, kind in types.items():
        if conversion and conversion in conversions:
            return kind
    raise ValueError(f"%{conversion} is no directive")


def _arguments_of(uses: Iterable[tuple[str | int | None, str]]) -> Arguments:
    """Number the unnumbered directives from 1. It is an error to mix them with named or numbered ones."""
    uses = list(uses)
    if len({key is None for key, _ in uses}) > 1:
        raise ValueError("some directives name their argument and some do not")
    arguments: Arguments = {}
    for position, (key, kind) in enumerate(uses, 1):
        if arguments.setdefault(position if key is None else key, kind) != kind:
            raise ValueError("one argument has two types")
    return arguments


PARSERS: dict[str, Callable[[str], Arguments]] = {
    "c-format": _c_arguments,
    "python-format": _python_arguments,
    "python-brace-format": _brace_arguments,
}
