"""Reading texts with any number of labels, from fastText's format, a table, a data frame or two lists."""

import itertools
import os
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.system.files import display_name
from multivec.base.text.lines import Lines
from multivec.data.io.datasets import HEADING_SEPARATOR, open_labelled
from multivec.data.io.file_names import file_language
from multivec.data.io.label_cells import LabelSet, as_label_set, label_key, labels_of_rows, parse_label_sets
from multivec.data.io.sources import as_text
from multivec.data.io.sources.ids import check_same_order
from multivec.data.io.tables.columns import Column
from multivec.data.io.tables.frames import as_frame, frame_rows, is_frame, row_labels
from multivec.data.io.tables.layout import own_id_column
from multivec.data.vectors.stored import Name

# The column holds ids or texts, not labels, if it has more than this many distinct values, and more than this share of
# its values occurs only once.
_SUSPECT_LABEL_COUNT = 100
_SUSPECT_UNIQUE_SHARE = 0.8
# This stands for the label set of a text whose cell is blank.
_BLANK = -1


class LabelledTableOptions(NamedTuple):
    """How to read a table of labelled texts. The fields are the arguments of `open_labelled`."""

    encoding: str | None = None
    header: bool | None = None
    label_columns: Sequence[Column] = ()
    columns: Sequence[Column] = ()  # the columns of the text
    training_columns: Sequence[str] = ()  # a classifier's headings in training: the label's, then the text's


class LabelColumn(NamedTuple):
    """The labels of all the texts that were read."""

    names: list[Name]  # the distinct labels, sorted
    of_texts: Lines  # for each text, the indices of its labels among `names`
    is_labelled: np.ndarray  # False for a text whose label is missing, which is to be left out


class Labelled:
    """Labelled texts, to be read once. Call `texts` first: it records the labels that `labels` returns.

    Args:
        source: A file or data frame of texts and labels, or just the texts if `labels` is given.
        labels: A label or a list of labels for each text, or a matrix of 0 and 1 with a column for each label.
        reading: How to read `source` if it is a table.
        keeps_ids: Whether to record `ids`.

    Attributes:
        name: What messages call the source.
        file_lang: The language that the file's name claims, if any.
        headings: The headings of the labels' column and of the text's columns, if the table has a header.
        ids: Each text's id in the table. Without one it is the text's line in a file, or else its position from 0.
    """

    def __init__(self, source: Any, labels: Any, reading: LabelledTableOptions, keeps_ids: bool = False) -> None:
        is_path = isinstance(source, str | os.PathLike)
        self.name = display_name(source) if is_path else "the data"
        self.file_lang = file_language(source) if is_path else None
        self.headings: list[str] = []
        self.ids: list[Name] = []
        if labels is not None:
            self._rows = _rows_of_two_lists(source, labels)
        elif is_path or is_frame(source := as_frame(source)):
            self._rows = self._rows_of_table(source, reading)
        else:
            raise InputError("give the labels beside the texts, or one file or data frame that has both")
        self._keeps_ids = keeps_ids
        self._label_set_numbers: dict[LabelSet, int] = {}  # an index for each distinct set of labels
        self._label_set_of_text = array("i")  # that index for each text
        self._first_blank = ""  # where the first text without a label is, for a message

    def _rows_of_table(self, source: Any, reading: LabelledTableOptions) -> Iterator[tuple[Name, Any, Any]]:
        layout, rows = open_labelled(source, *reading)
        if header := layout.table.header:
            label_headings = [header[index] for index in layout.label_columns]
            text_headings = [header[index] for index in layout.columns[layout.label_column_count :]]
            self.headings = [HEADING_SEPARATOR.join(label_headings), *text_headings]
            if layout.table.width > 2:
                labels, texts = (", ".join(map(repr, headings)) for headings in (label_headings, text_headings))
                progress.note(f"The labels are read from {labels:.300}, and the texts from {texts}.")
        id_column = own_id_column(layout)
        frame_values = frame_rows(source) if is_frame(source) else None

        def read() -> Iterator[tuple[Name, Any, Any]]:
            for row, labels, text in rows:
                place, typed_labels = row.line, labels
                if frame_values is not None:
                    place -= 1
                    cell = frame_values[place][layout.columns[0]]
                    if layout.label_column_count == 1 and not isinstance(cell, str):  # Numbers stay numbers.
                        typed_labels = cell
                yield place if id_column is None else row.cell(id_column), typed_labels, text

        return read()

    def texts(self) -> Iterator[Any]:
        """Yield every text, even one without a label, since only the whole column shows what a blank cell means."""
        numbers = self._label_set_numbers
        for text_id, labels, text in self._rows:
            label_set = as_label_set(labels)
            self._label_set_of_text.append(_BLANK if label_set is None else numbers.setdefault(label_set, len(numbers)))
            if label_set is None and not self._first_blank:
                self._first_blank = f"{text!r:.60}"
            if self._keeps_ids:
                self.ids.append(text_id)
            yield text
        if not numbers:
            raise InputError(f"{self.name} has no text with a label")

    def labels(self, known_labels: Collection[Name] | None = None) -> LabelColumn:
        """Parse the labels. Spellings with the same `label_key` are one label, written in its most frequent spelling.

        A blank cell means "none of the labels" if texts can have several, and otherwise that the label is missing.
        For a test set, `known_labels` are those of a multilabel classifier, and are empty for any other classifier.
        """
        label_sets = [*parse_label_sets(list(self._label_set_numbers), known_labels), ()]  # the last is for `_BLANK`
        set_of_text = np.array(self._label_set_of_text) % len(label_sets)
        counts = Counter[Name]()
        for label_set, count in zip(label_sets, np.bincount(set_of_text).tolist(), strict=False):
            counts.update(dict.fromkeys(label_set, count))
        spellings: dict[str, Name] = {}
        for label, _ in counts.most_common():
            spellings.setdefault(label_key(label), label)
        names = sorted(spellings.values(), key=lambda label: (isinstance(label, str), label))  # integers come first

        number_of = {label_key(label): number for number, label in enumerate(names)}
        numbered_sets = [sorted({number_of[label_key(label)] for label in label_set}) for label_set in label_sets]
        is_multilabel = bool(known_labels) or any(len(numbers) != 1 for numbers in numbered_sets[:-1])
        if known_labels is None:
            self._check_labels(names, counts, has_negatives=is_multilabel)
        is_blank = set_of_text == len(label_sets) - 1
        self._report_blanks(int(is_blank.sum()), is_multilabel)
        numbers = np.fromiter(itertools.chain.from_iterable(numbered_sets), np.int32)
        by_set = Lines.of_lengths(numbers, list(map(len, numbered_sets)))
        return LabelColumn(names, by_set.take(set_of_text), ~is_blank | is_multilabel)

    def _report_blanks(self, count: int, is_multilabel: bool) -> None:
        if count and is_multilabel:
            progress.note(f"{count:,} texts with a blank cell are taken to have none of the labels.")
        elif count:
            warn(f"{self.name}: {count:,} texts without a label were left out, such as {self._first_blank}")

    def _check_labels(self, labels: list[Name], counts: Counter[Name], has_negatives: bool) -> None:
        if not labels:
            raise InputError(f"{self.name} has no text with a label")
        if len(labels) < 2 and not has_negatives:
            raise InputError(f"every text of {self.name} has the label {labels[0]!r}; a classifier needs two or more")
        used_once = list(counts.values()).count(1)
        if len(labels) > _SUSPECT_LABEL_COUNT and used_once > _SUSPECT_UNIQUE_SHARE * counts.total():
            raise InputError(
                f"{self.name} has {len(labels):,} labels for {len(self._label_set_of_text):,} texts, such as "
                f"{labels[0]!r:.60}; name the labels' column with --label-column (in Python, label_column=)"
            )


def read_labels(text_count: int, labels: Any, known_labels: Collection[Name]) -> LabelColumn:
    """Read a test set's labels without its texts. `Labelled.labels` describes `known_labels`."""
    labelled = Labelled([""] * text_count, labels, LabelledTableOptions())
    list(labelled.texts())
    return labelled.labels(known_labels)


def one_column(texts: Any) -> Any:
    """Flatten an array of shape (n, 1), whose rows would otherwise pass for token lists. Return anything else as is."""
    return texts[:, 0] if isinstance(texts, np.ndarray) and texts.shape[1:] == (1,) else texts


def _rows_of_two_lists(texts: Any, labels: Any) -> Iterator[tuple[Name, Any, Any]]:
    if isinstance(labels, str | os.PathLike):
        raise InputError("labels is a list with a label for each text; name a table's column with label_column=")
    check_same_order(row_labels(texts), row_labels(labels))
    labels = labels_of_rows(labels)
    lines = as_text(one_column(texts)).without_table_ids().texts()
    have_lengths = isinstance(texts, Sized) and not isinstance(texts, str) and isinstance(labels, Sized)
    if have_lengths and len(texts) != len(labels):
        raise InputError(f"there are {len(texts):,} texts, but {len(labels):,} labels; give one entry for each text")
    end = object()
    for position, (label, text) in enumerate(itertools.zip_longest(labels, lines, fillvalue=end)):
        if label is end or text is end:
            raise InputError(f"there are more {'texts than labels' if label is end else 'labels than texts'}")
        yield position, label, text
