"""Defines the result of `multivec.duplicates`, and writes its files."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from multivec.base.system.files import PathLike
from multivec.base.system.outputs import check_output
from multivec.data.io.results import renamed_inputs, results_format, write_results
from multivec.data.io.rewrite.rows import save_kept_rows
from multivec.data.io.whole_table import WholeTable
from multivec.data.vectors.stored import Name
from multivec.engines.near_duplicates.join import Matches

_RowReader = Callable[[WholeTable, int], Sequence[Any]]


class Duplicates(list[dict[str, Any]]):
    """The result of `multivec.duplicates`: the rows that have a duplicate, group by group.

    Each row is a dict, so `pandas.DataFrame(duplicates)` is a table to review. Its keys are `group`, the id, the other
    columns of the input, and `similarity`. A group's first row is the one to keep, and the similarity is to that row.

    With `against`, only the rows that have a match are listed, and the similarity is to that match. The match's id and
    columns follow, under keys that start with "match".

    Attributes:
        groups: The ids of each group's rows. With `against`, each group starts with the id of the match. Without ids,
            a file's rows go by their line, from 1, and other rows by their position, from 0.
        kept: A boolean array with an entry for each row of the input. It is false for the duplicates.

    Example:
        >>> duplicates = multivec.duplicates(["The dog sleeps.", "I drink water.", "the dog sleeps!"])
        >>> duplicates
        <multivec.Duplicates: 1 of 3 rows, in 1 group>
        >>> duplicates[1]
        {'group': 1, 'row': 2, 'text': 'the dog sleeps!', 'similarity': 1.0}
        >>> duplicates.groups, duplicates.kept.tolist()
        ([[0, 2]], [True, True, False])
    """

    def __init__(self, table: WholeTable, other: WholeTable | None, matches: Matches) -> None:
        """Describe each row's match, which is a row of `other`, or of `table` if that is None."""
        self._table, self._other, self._matches = table, other, matches
        self.kept: np.ndarray = matches.originals < 0
        original_ids = (other or table).ids
        self.groups: list[list[Name]] = [
            [original_ids[original], *(table.ids[row] for row in rows)] for original, *rows in matches.groups()
        ]
        header = _header(table, other)
        super().__init__(dict(zip(header, row, strict=True)) for row in self._rows(_own_values))

    def _rows(self, read_row: _RowReader) -> Iterator[list[Any]]:
        def id_and_cells(table: WholeTable, row: int) -> list[Any]:
            cells = read_row(table, row)
            # In a file, an id keeps its type and format, so that a spreadsheet's lookup finds it in the input.
            is_copied = table.id_column is not None and read_row is not _own_values
            return [cells[table.id_column or 0] if is_copied else table.ids[row], *_without_id(table, cells)]

        similarities = self._matches.similarities.round(4).tolist()
        for number, (original, *rows) in enumerate(self._matches.groups(), 1):
            if self._other is None:
                yield [number, *id_and_cells(self._table, original), 1.0]
            match = id_and_cells(self._other, original) if self._other else []
            for row in rows:
                yield [number, *id_and_cells(self._table, row), similarities[row], *match]

    def __repr__(self) -> str:
        groups = "1 group" if len(self.groups) == 1 else f"{len(self.groups):,} groups"
        return f"<multivec.Duplicates: {np.count_nonzero(~self.kept):,} of {len(self.kept):,} rows, in {groups}>"

    def save(self, path: PathLike, *, json: bool = False, force: bool = False) -> None:
        """Write the groups as a table.

        Args:
            path: The file to write. Its extension chooses the format: .tsv, .csv, .xlsx, .json or .jsonl.
            json: Whether to write JSON even though the extension does not say so, as for `-` (standard output).
            force: Whether to replace an existing file of another kind.
        """
        format = results_format(path, json)
        check_output(path, format, *self._inputs, force=force)
        rows = self._rows(WholeTable.values if format in ("json", "jsonl") else WholeTable.cells)
        write_results(path, _header(self._table, self._other), rows, json=json)

    def save_unique(self, path: PathLike, *, force: bool = False) -> None:
        """Write the input without its duplicates.

        Args:
            path: The file to write. If it has the input's extension, the rows that stay are copied exactly. Otherwise
                its extension chooses the format: .tsv, .csv, .xlsx, .json or .jsonl.
            force: Whether to replace an existing file of another kind.
        """
        save_kept_rows(self._table, self.kept, path, self._inputs, force)

    @property
    def _inputs(self) -> list[str]:
        return [*self._table.paths, *(self._other.paths if self._other else ())]


def _header(table: WholeTable, other: WholeTable | None) -> list[str]:
    match_headings = [f"match {heading}" for heading in _id_and_headings(other)] if other else []
    added = ["group", "similarity", *(heading.lower() for heading in match_headings)]
    return ["group", *renamed_inputs(_id_and_headings(table), added), "similarity", *match_headings]


def _id_and_headings(table: WholeTable) -> list[str]:
    return [table.id_heading, *renamed_inputs(_without_id(table, table.headings), [table.id_heading])]


def _without_id(table: WholeTable, cells: Sequence[Any]) -> list[Any]:
    return [cell for index, cell in enumerate(cells) if index != table.id_column]


def _own_values(table: WholeTable, row: int) -> Sequence[Any]:
    return table.values(row) if table.frame_rows is None else table.frame_rows[row]
