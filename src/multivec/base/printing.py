"""Print the results that users receive, with rounded numbers."""

from collections.abc import Mapping


def rounded_repr(result: object, fields: Mapping[str, object]) -> str:
    """Show a result as a call of its class, with at most four decimal places in each number."""
    arguments = ", ".join(f"{name}={_rounded(value)!r}" for name, value in fields.items())
    return f"{type(result).__name__}({arguments})"


def _rounded(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_rounded, value))
    return round(value, 4) if isinstance(value, float) else value
