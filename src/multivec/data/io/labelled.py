"""Reading texts with one label or several, from fastText's format, a table, a data frame or two lists."""

import itertools
import numbers
import os
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.system.files import display_name
from multivec.base.text.lines import Lines
from multivec.data.io.blocks import is_missing
from multivec.data.io.datasets import open_labelled
from multivec.data.io.file_names import file_language
from multivec.data.io.sources import as_text
from multivec.data.io.sources.ids import check_same_order
from multivec.data.io.tables.columns import Column
from multivec.data.io.tables.frames import as_frame, frame_rows, is_frame, row_labels
from multivec.data.io.tables.table import TableRow
from multivec.data.vectors.stored import Name

# The labels of one text.
LabelSet = tuple[Name, ...]

# The characters that may separate several labels in one cell.
_LABEL_SEPARATORS = "|;,"
# pandas writes 3 as 3.0 if its column has a missing value.
_INTEGER_AS_FLOAT = re.compile(r"^(-?\d+)\.0$")
# pandas writes a list to CSV as ['a', 'b'].
_PRINTED_LIST = re.compile(r"""\[((['"]).*?\2,? ?)+]""")
_QUOTED_ITEM = re.compile(r"""(['"])(.*?)\1""")
# The column holds ids or texts, not labels, if it has more than this many distinct values, and more than this share of
# its values occurs only once.
_SUSPECT_LABEL_COUNT = 100
_SUSPECT_UNIQUE_SHARE = 0.8


class LabelledTableOptions(NamedTuple):
    """How to read a table of labelled texts. The fields are the arguments of `open_labelled`."""

    encoding: str | None = None
    header: bool | None = None
    label_column: Column | None = None
    columns: Sequence[Column] = ()  # the columns of the text
    training_columns: Sequence[str] = ()  # a classifier's headings in training: the label's, then the text's


class Labelled:
    """Labelled texts, to be read once. Call `texts` first: it records the labels that `cells` and `labels` return.

    Args:
        source: A file or data frame of texts and labels, or just the texts if `labels` is given.
        labels: A label or a list of labels for each text, or a matrix of 0 and 1 with a column for each label.
        reading: How to read `source` if it is a table.

    Attributes:
        name: What messages call the source.
        file_lang: The language that the file's name claims, if any.
        headings: The headings of the label's column and of the text's columns, if the table has a header.
    """

    def __init__(self, source: Any, labels: Any, reading: LabelledTableOptions) -> None:
        is_path = isinstance(source, str | os.PathLike)
        self.name = display_name(source) if is_path else "the data"
        self.file_lang = file_language(source) if is_path else None
        self.headings: list[str] = []
        if labels is not None:
            self._rows = _rows_of_two_lists(source, labels)
        elif is_path or is_frame(source := as_frame(source)):
            self._rows = self._rows_of_table(source, reading)
        else:
            raise InputError("give the labels beside the texts, or one file or data frame that has both")
        self._label_set_numbers: dict[LabelSet, int] = {}  # an index for each distinct set of labels
        self._label_set_of_text = array("i")  # that index for each text

    def _rows_of_table(self, source: Any, reading: LabelledTableOptions) -> Iterator[tuple[Any, Any]]:
        layout, rows = open_labelled(source, *reading)
        if header := layout.table.header:
            self.headings = [header[index] for index in layout.columns]
        if layout.table.width > 2 and self.headings:
            label, *texts = map(repr, self.headings)
            progress.note(f"The labels are read from {label}, and the texts from {', '.join(texts)}.")
        if not is_frame(source):
            return ((labels, text) for _, labels, text in rows)
        # A frame's labels keep their type, so that numbers stay numbers.
        label_cells = [row[layout.columns[0]] for row in frame_rows(source)]

        def typed_labels(row: TableRow, labels: list[str]) -> Any:
            cell = label_cells[row.line - 1]
            return labels if isinstance(cell, str) else cell

        return ((typed_labels(row, labels), text) for row, labels, text in rows)

    def texts(self) -> Iterator[Any]:
        """Yield the texts that have a label."""
        unlabelled_count = 0
        for labels, text in self._rows:
            if label_set := _as_label_set(labels):
                number = self._label_set_numbers.setdefault(label_set, len(self._label_set_numbers))
                self._label_set_of_text.append(number)
                yield text
            else:
                unlabelled_count += 1
        if not self._label_set_of_text:
            raise InputError(f"{self.name} has no text with a label")
        if unlabelled_count:
            warn(f"{self.name}: {unlabelled_count:,} texts without a label were left out")

    def cells(self, several: bool | None = None) -> tuple[list[LabelSet], np.ndarray]:
        """Return the distinct sets of labels, and for each text the index of its set among them.

        `several` says whether a cell such as `a|b` holds several labels. By default that is detected.
        """
        return _split_joined_labels(list(self._label_set_numbers), several), np.array(self._label_set_of_text)

    def labels(self) -> tuple[list[Name], Lines]:
        """Return the sorted labels, and for each text the indices of its labels among them.

        Spellings with the same `label_key` are one label, which is written in its most frequent spelling.
        """
        label_sets, set_of_text = self.cells()
        counts = Counter[Name]()
        for label_set, count in zip(label_sets, np.bincount(set_of_text).tolist(), strict=True):
            counts.update(dict.fromkeys(label_set, count))
        spellings: dict[str, Name] = {}
        for label, _ in counts.most_common():
            spellings.setdefault(label_key(label), label)
        labels = sorted(spellings.values(), key=lambda label: (isinstance(label, str), label))  # integers come first
        self._check_labels(labels, counts)

        number_of = {label_key(label): number for number, label in enumerate(labels)}
        numbered_sets = [sorted({number_of[label_key(label)] for label in label_set}) for label_set in label_sets]
        by_set = Lines.of_lengths(np.concatenate(numbered_sets, dtype=np.int32), list(map(len, numbered_sets)))
        return labels, by_set.take(set_of_text)

    def _check_labels(self, labels: list[Name], counts: Counter[Name]) -> None:
        if len(labels) < 2:
            raise InputError(f"every text of {self.name} has the label {labels[0]!r}; a classifier needs two or more")
        used_once = list(counts.values()).count(1)
        if len(labels) > _SUSPECT_LABEL_COUNT and used_once > _SUSPECT_UNIQUE_SHARE * counts.total():
            raise InputError(
                f"{self.name} has {len(labels):,} labels for {len(self._label_set_of_text):,} texts, such as "
                f"{labels[0]!r:.60}; name the labels' column with --label-column (in Python, label_column=)"
            )


def label_key(name: Name) -> str:
    """Normalise a label for comparison: apply NFKC, fold its case, and remove a final full stop.

    A single letter keeps its case, since a and A may be two labels.
    """
    text = " ".join(unicodedata.normalize("NFKC", str(name)).split())
    return re.sub(r"(?<=\w\w)\.$", "", text.casefold()) if len(text) > 1 else text


def one_column(texts: Any) -> Any:
    """Flatten an array of shape (n, 1), whose rows would otherwise pass for token lists. Return anything else as is."""
    return texts[:, 0] if isinstance(texts, np.ndarray) and texts.shape[1:] == (1,) else texts


def _rows_of_two_lists(texts: Any, labels: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(labels, str | os.PathLike):
        raise InputError("labels is a list with a label for each text; name a table's column with label_column=")
    check_same_order(row_labels(texts), row_labels(labels))
    if len(getattr(labels, "shape", ())) == 2:
        labels = _labels_of_matrix(labels)
    lines = as_text(one_column(texts)).without_table_ids().texts()
    have_lengths = isinstance(texts, Sized) and not isinstance(texts, str) and isinstance(labels, Sized)
    if have_lengths and len(texts) != len(labels):
        raise InputError(f"there are {len(texts):,} texts, but {len(labels):,} labels; give one entry for each text")
    end = object()
    for label, text in itertools.zip_longest(labels, lines, fillvalue=end):
        if label is end or text is end:
            raise InputError(f"there are more {'texts than labels' if label is end else 'labels than texts'}")
        yield label, text


def _labels_of_matrix(matrix: Any) -> list[Any]:
    """Return each row's labels. Several columns of 0 and 1 are an indicator matrix, and other cells are labels."""
    rows = np.array(frame_rows(matrix), object) if is_frame(matrix) else np.asarray(matrix)
    if rows.shape[1] == 1 or not np.isin(rows, (0, 1)).all():
        return rows.tolist()
    column_labels = np.array(list(matrix.columns if is_frame(matrix) else range(rows.shape[1])), object)
    return [column_labels[row == 1].tolist() for row in rows]


def _as_label_set(value: Any) -> LabelSet:
    """Convert a label or a list of labels. Missing ones are dropped, and whole numbers become integers."""
    if isinstance(value, str):
        label = _INTEGER_AS_FLOAT.sub(r"\1", value.strip())
        return (label,) if label else ()
    if isinstance(value, Iterable):
        return tuple(label for item in value for label in _as_label_set(item))
    if is_missing(value):
        return ()
    is_whole = isinstance(value, numbers.Real | np.bool_) and float(value).is_integer()
    return (int(value) if is_whole else str(value),)


def _split_joined_labels(label_sets: list[LabelSet], several: bool | None) -> list[LabelSet]:
    """Split cells such as `a|b` or `['a', 'b']` into their labels, if every text has a single string for a label."""
    cells = [labels[0] for labels in label_sets if len(labels) == 1 and isinstance(labels[0], str)]
    if len(cells) < len(label_sets):
        return label_sets
    if all(map(_PRINTED_LIST.fullmatch, cells)):
        return [tuple(item for _, item in _QUOTED_ITEM.findall(cell)) for cell in cells]
    if several is False:
        return label_sets
    for separator in _LABEL_SEPARATORS:
        split_cells: list[Any] = [_as_label_set(cell.split(separator)) or (cell,) for cell in cells]
        example = next((parts for parts in split_cells if len(parts) > 1), None)
        if example and (several or _parts_combine_freely(split_cells)):
            progress.note(f"Labels such as {separator.join(example)!r} are read as several.")
            return split_cells
    return label_sets


def _parts_combine_freely(split_cells: list[LabelSet]) -> bool:
    """Tell labels that are joined, such as `red|blue`, from single labels such as `Paris, France` or `animal|dog`.

    Joined labels recur in many combinations, so there are fewer distinct parts than distinct cells. They also have no
    fixed place, so some part that starts one cell ends another, or stands alone.
    """
    first_parts = {parts[0] for parts in split_cells if len(parts) > 1}
    last_parts = {parts[-1] for parts in split_cells}
    distinct_parts = set(itertools.chain(*split_cells))
    return bool(first_parts & last_parts) and len(distinct_parts) < len(split_cells)
