"""Choosing the columns of a table of labelled texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from multivec.base.errors import InputError
from multivec.data.io.tables.cells import NUMBER
from multivec.data.io.tables.columns import Column, find_column, first_choice, is_heading, other_columns, with_role
from multivec.data.io.tables.header import with_header
from multivec.data.io.tables.headings import could_be_heading, has_known_headings
from multivec.data.io.tables.layout import Layout, Request
from multivec.data.io.tables.table import Table, TableRow
from multivec.data.io.tables.text_columns import character_count

# What a cell holds to say that its row has the column's label, and to say that it has not.
_YES = ("1", "1.0", "x", "true", "yes", "y", "✓", "✔", "wahr", "ja", "vrai", "oui")
_NO = ("0", "0.0", "", "false", "no", "n", "-", "falsch", "nein", "faux", "non")
_INDICATORS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


def indicator_value(cell: str) -> bool | None:
    """Read a cell such as 1, x or FALSE. Give None if it says neither yes nor no."""
    return _INDICATORS.get(cell.strip().lower())


@dataclass(frozen=True)
class LabelledLayout(Layout):
    """A layout whose first columns hold the labels, and whose other columns hold the text."""

    label_column_count: int = 1
    has_indicators: bool = False  # whether each of those columns stands for one label, and says yes or no

    @property
    def label_columns(self) -> list[int]:
        return self.columns[: self.label_column_count]

    def marked_labels(self, row: TableRow) -> list[str]:
        """Give the headings of the indicator columns that say yes, or without a header their positions from 0."""
        labels = []
        for position, index in enumerate(self.label_columns):
            label = self.table.header[index] if self.table.header else str(position)
            if (is_marked := indicator_value(row.cell(index))) is None:
                raise self.table.error(
                    row,
                    f"the column of the label {label!r:.40} should hold 0 or 1, not {row.cell(index)!r:.40}; correct "
                    "the cell, or name each column of labels with --label-column (in Python, label_column=)",
                )
            if is_marked:
                labels.append(label)
        return labels


def labelled_layout(
    table: Table, header: bool | None, label_columns: Sequence[Column] = (), text_columns: Sequence[Column] = ()
) -> LabelledLayout:
    """Find the header, the columns of the labels, and then the columns of the text.

    By default the text is the longest column, among those headed like a text if there are any.
    """

    def is_requested(cells: list[str]) -> bool:
        return any(is_heading(name, cells) for name in (*label_columns, *text_columns))

    def is_known(cells: list[str]) -> bool:
        """Beside `text`, the headings may be the labels themselves."""
        is_row_of_names = len(cells) > 2 and all(
            could_be_heading(cell) and not NUMBER.fullmatch(cell) for cell in cells
        )
        return has_known_headings(cells) or (is_row_of_names and is_heading("text", cells))

    table = with_header(table, Request(header=header), is_requested, is_known, may_head_sentences=True)
    named_labels = [find_column(table, name) for name in label_columns]
    headed_labels = with_role(table, "label")
    texts = [find_column(table, name) for name in text_columns]
    candidates = [index for index in other_columns(table, with_role(table, "id")) if table.column(index)]
    if len({*candidates, *named_labels, *headed_labels, *texts}) < 2:
        raise InputError(f"{table.name} needs rows with a label and a text; {table.describe()}")
    if not texts:
        possible_texts = [index for index in candidates if index not in (named_labels or headed_labels)] or candidates
        headed_texts = [index for index in with_role(table, "text") if index in possible_texts]
        texts = [max(headed_texts or possible_texts, key=partial(character_count, table))]
    labels = named_labels or _label_columns(table, [index for index in candidates if index not in texts])
    has_indicators = len(labels) > 1 and all(_holds_indicators(table, index) for index in labels)
    return LabelledLayout(table, labels + texts, label_column_count=len(labels), has_indicators=has_indicators)


def _label_columns(table: Table, candidates: list[int]) -> list[int]:
    """Choose the columns of the labels. The first rule that gives any wins.

    1. The first column that is headed like a label, with those that differ from it by a number, as tag1 and tag2 do.
    2. The columns whose values repeat, if there are several and all of them are indicators.
    3. The only candidate, or else the only one whose values repeat.
    """
    if headed := with_role(table, "label"):
        stems = {index: re.sub(r"[\W\d_]", "", table.header[index]).lower() for index in headed}
        return [index for index in headed if stems[index] == stems[headed[0]]]
    repeating = [index for index in candidates if len(set(table.column(index))) < len(table.column(index))]
    indicators = [index for index in candidates if _holds_indicators(table, index)]
    if len(indicators) > 1 and {*repeating} <= {*indicators}:
        # A rare label's column may be empty in the first rows.
        empty = [index for index, heading in enumerate(table.header) if heading and not table.column(index)]
        return sorted({*indicators, *empty} - {*with_role(table, "id")})
    if columns := first_choice(1, candidates, repeating):
        return columns
    raise InputError(
        f"cannot tell which column of {table.name} holds the labels; {table.describe()}. Give it the heading "
        '"label", or for a classifier name it with --label-column (in Python, label_column=)'
    )


def _holds_indicators(table: Table, index: int) -> bool:
    return all(indicator_value(cell) is not None for cell in table.column(index))
