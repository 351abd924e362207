"""Texts with one label or several: in fastText's format, in a table or data frame, or in two lists."""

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
from multivec.data.vectors.stored import Name

_SEPARATORS = "|;,"
_WITH_ZERO = re.compile(r"^(-?\d+)\.0$")  # one gap makes pandas write whole numbers so
_PRINTED_LIST = re.compile(r"""\[((['"]).*?\2,? ?)+]""")  # as pandas writes a list to CSV


class Reading(NamedTuple):
    """What is known of a table, as `open_labelled` takes it."""

    encoding: str | None = None
    header: bool | None = None
    label_column: Column | None = None
    columns: Sequence[Column] = ()
    usual_columns: Sequence[str] = ()


class Labelled:
    """`source` holds texts and labels, or just the texts if there are `labels`. It is read once."""

    def __init__(self, source: Any, labels: Any, reading: Reading) -> None:
        is_path = isinstance(source, str | os.PathLike)
        self.name = display_name(source) if is_path else "the data"
        self.marked = file_language(source) if is_path else None
        self.headings: list[str] = []  # of the labels' column, and of the text's
        self._rows: Iterable[tuple[Any, Any]]
        if labels is not None:
            self._rows = _zipped(source, labels)
        elif is_path or is_frame(source := as_frame(source)):
            layout, rows = open_labelled(source, *reading)
            self.headings = [layout.table.header[index] for index in layout.columns if layout.table.header]
            if layout.table.width > 2 and self.headings:
                label, *texts = map(repr, self.headings)
                progress.note(f"The labels are read from {label}, and the texts from {', '.join(texts)}.")
            typed = [] if is_path else [row[layout.columns[0]] for row in frame_rows(source)]  # numbers stay numbers
            self._rows = (
                (typed[row.line - 1] if typed and not isinstance(typed[row.line - 1], str) else own, text)
                for row, own, text in rows
            )
        else:
            raise InputError("give the labels beside the texts, or one file or data frame that has both")
        self._cells: dict[tuple[Name, ...], int] = {}
        self._of_texts = array("i")

    def texts(self) -> Iterator[Any]:
        missing = 0
        for given, text in self._rows:
            if cell := _names(given):
                self._of_texts.append(self._cells.setdefault(cell, len(self._cells)))
                yield text
            else:
                missing += 1
        if not self._of_texts:
            raise InputError(f"{self.name} has no text with a label")
        if missing:
            warn(f"{self.name}: {missing:,} texts without a label were left out")

    def cells(self, several: bool | None = None) -> tuple[list[tuple[Name, ...]], np.ndarray]:
        """Once the texts are read: the distinct sets of labels, and which each text has.

        `several` says whether a cell may hold several labels, if that is known.
        """
        return _split(list(self._cells), several), np.array(self._of_texts)

    def labels(self) -> tuple[list[Name], Lines]:
        """For training: the labels in order, and each text's. Spellings of one label count as one."""
        cells, of_texts = self.cells()
        counts, spellings = Counter[Name](), dict[str, Name]()
        for cell, count in zip(cells, np.bincount(of_texts).tolist(), strict=True):
            counts.update(dict.fromkeys(cell, count))
        for name, _ in counts.most_common():
            spellings.setdefault(label_key(name), name)
        names = sorted(spellings.values(), key=lambda name: (isinstance(name, str), name))
        if len(names) < 2:
            raise InputError(f"every text of {self.name} has the label {names[0]!r}; a classifier needs two or more")
        if len(names) > 100 and sum(count == 1 for count in counts.values()) > 0.8 * counts.total():
            raise InputError(
                f"{self.name} has {len(names):,} labels for {len(of_texts):,} texts, such as {names[0]!r:.60}; "
                "name the labels' column with --label-column (in Python, label_column=)"
            )
        places = {label_key(name): number for number, name in enumerate(names)}
        sets = [sorted({places[label_key(name)] for name in cell}) for cell in cells]
        return names, Lines.of_lengths(np.concatenate(sets, dtype=np.int32), list(map(len, sets))).take(of_texts)


def label_key(name: Name) -> str:
    """Without case, Unicode's variants and a final stop. One letter keeps its case, since a and A may be two."""
    text = " ".join(unicodedata.normalize("NFKC", str(name)).split())
    return re.sub(r"(?<=\w\w)\.$", "", text.casefold()) if len(text) > 1 else text


def _zipped(texts: Any, labels: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(labels, str | os.PathLike):
        raise InputError("labels is a list with a label for each text; name a table's column with label_column=")
    check_same_order(row_labels(texts), row_labels(labels))
    if len(getattr(labels, "shape", ())) == 2:
        labels = _marked(labels)
    end, lines = object(), as_text(one_column(texts)).texts()
    if (
        isinstance(texts, Sized)
        and isinstance(labels, Sized)
        and not isinstance(texts, str)
        and len(texts) != len(labels)
    ):
        raise InputError(f"there are {len(texts):,} texts, but {len(labels):,} labels; give one entry for each text")
    for label, text in itertools.zip_longest(labels, lines, fillvalue=end):
        if label is end or text is end:
            raise InputError(f"there are more {'texts than labels' if label is end else 'labels than texts'}")
        yield label, text


def one_column(texts: Any) -> Any:
    """An array of one column holds texts, not lists of one token."""
    return texts[:, 0] if isinstance(texts, np.ndarray) and texts.shape[1:] == (1,) else texts


def _marked(table: Any) -> list[Any]:
    """One column of labels, or a column of 0 and 1 for each label."""
    rows = np.array(frame_rows(table), object) if is_frame(table) else np.asarray(table)
    if rows.shape[1] == 1 or not np.isin(rows, (0, 1)).all():
        return rows.tolist()
    names = np.array(list(getattr(table, "columns", range(rows.shape[1]))), object)
    return [names[row == 1].tolist() for row in rows]


def _names(given: Any) -> tuple[Name, ...]:
    if isinstance(given, str):
        return (name,) if (name := _WITH_ZERO.sub(r"\1", given.strip())) else ()
    if isinstance(given, Iterable):
        return tuple(name for item in given for name in _names(item))
    if is_missing(given):
        return ()
    is_whole = isinstance(given, numbers.Real | np.bool_) and float(given).is_integer()
    return (int(given) if is_whole else str(given),)


def _split(cells: list[tuple[Name, ...]], is_expected: bool | None) -> list[tuple[Name, ...]]:
    """A cell such as `a|b` holds several labels if its parts also come alone, or in other company."""
    whole = [cell[0] for cell in cells if len(cell) == 1 and isinstance(cell[0], str)]
    if len(whole) < len(cells):
        return cells
    if all(map(_PRINTED_LIST.fullmatch, whole)):
        return [tuple(found[1] for found in re.findall(r"""(['"])(.*?)\1""", text)) for text in whole]
    for separator in _SEPARATORS * (is_expected is not False):
        parts: Sequence[Any] = [_names(text.split(separator)) or (text,) for text in whole]
        distinct, joined = set(itertools.chain(*parts)), [own for own in parts if len(own) > 1]
        is_free = len({own[0] for own in joined} & {name for own in parts for name in own[-1:]}) > 0
        if joined and (is_expected or (is_free and len(distinct) < len(whole))):
            progress.note(f"Labels such as {separator.join(joined[0])!r} are read as several.")
            return list(parts)
    return cells
