"""Parsing and moving cell references in A1 notation, alone and within formulas. Rows and columns count from 1."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

# A row and a column.
Position = tuple[int, int]

_CELL = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")
# A reference within a formula.
_FORMULA_TOKEN = re.compile(
    # It may start with a sheet, as in Data!A1 or 'My data'!A1.
    r"""(?:(?P<sheet>'(?:[^']|'')*+'|(?<![\w.])[\w.]++)!|(?<![\w.$]))"""
    # It is A1, A1:B5, A:B or 1:5, with or without $. The name of a function, such as LOG10(, is none.
    r"(?P<reference>\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\w.(!\[])"
    # Strings, quoted sheet names and table columns match too, so that their content is skipped.
    r"""|"(?:[^"]|"")*+"|'(?:[^']|'')*+'|\[[^\[\]]*]"""
)
# A column's letters or a row's number that no $ holds in place.
_RELATIVE_PART = re.compile(r"(?<![$A-Z])[A-Z]+|(?<![$\d])\d+")


class CellRange(NamedTuple):
    rows: range
    columns: range

    @classmethod
    def parse(cls, reference: str) -> "CellRange":
        """Parse a range such as A1:B5, or a single cell."""
        first, _, last = reference.partition(":")
        (top, left), (bottom, right) = parse_cell(first), parse_cell(last or first)
        return cls(range(top, bottom + 1), range(left, right + 1))

    def holds(self, position: Position) -> bool:
        return position[0] in self.rows and position[1] in self.columns


@functools.cache
def column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    letters = ""
    while number > 0:
        number, digit = divmod(number - 1, 26)
        letters = chr(ord("A") + digit) + letters
    return letters


def parse_cell(reference: str) -> Position:
    if not (cell := _CELL.fullmatch(reference.upper())):
        raise ValueError(f"{reference[:40]!r} is no cell")
    return int(cell[2]), column_number(cell[1])


def move_formula(formula: str, origin: Position, destination: Position) -> str:
    """Adjust a formula's relative references, as copying it from one cell to another does."""

    def moved_part(part: re.Match[str]) -> str:
        if part[0].isdigit():
            return str(int(part[0]) + destination[0] - origin[0])
        return column_letters(column_number(part[0]) + destination[1] - origin[1])

    def moved(token: re.Match[str]) -> str:
        if not token["reference"]:
            return token[0]
        return token[0].removesuffix(token["reference"]) + _RELATIVE_PART.sub(moved_part, token["reference"])

    return _FORMULA_TOKEN.sub(moved, formula)


def referenced_cells(formula: str, sheet: str) -> Iterator[tuple[str, Position]]:
    """Yield the sheet and position of each single cell that a formula on `sheet` names. Ranges are skipped."""
    for token in _FORMULA_TOKEN.finditer(formula):
        if token["reference"] and ":" not in token["reference"]:
            named_sheet = token["sheet"] and token["sheet"].removeprefix("'").removesuffix("'").replace("''", "'")
            yield named_sheet or sheet, parse_cell(token["reference"])
