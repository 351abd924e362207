"""Labels as people write them."""

import csv
import io
import json
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from multivec import InputError
from multivec.data.io.labelled import Labelled, LabelledTableOptions

TOPICS = ["billing", "delivery", "login"]
SETS = [["billing"], ["delivery"], ["login"], ["billing", "delivery"], ["delivery", "login"], ["billing", "login"], []]
TEXTS = [f"This is ticket number {number}." for number in range(len(SETS))]
MARKS = [[int(topic in labels) for topic in TOPICS] for labels in SETS]
POSITIONS = [[TOPICS.index(label) for label in labels] for labels in SETS]


def read(source, labels=None, known=None, **options):
    """Give each text's labels, or None if it is left out."""
    labelled = Labelled(source, labels, LabelledTableOptions(**options))
    list(labelled.texts())
    names, of_texts, is_labelled = labelled.labels(known)
    rows = np.split(of_texts.tokens, of_texts.starts[1:-1])
    return [[names[number] for number in row] if kept else None for row, kept in zip(rows, is_labelled, strict=True)]


def of_cells(cells, known=None):
    return read(["a text"] * len(cells), cells, known)


def as_csv(header, rows):
    stream = io.StringIO()
    csv.writer(stream).writerows([header, *rows])
    return stream.getvalue()


def test_spellings_of_a_label_are_one():
    given = ["café", "café", "cafe\u0301", "Café.", "ｃａｆé", "a", "A", "...", ".."]
    assert of_cells(given) == [["café"]] * 5 + [[label] for label in given[5:]]


@pytest.mark.parametrize(
    "cell",
    [
        *(separator.join for separator in ("|", "; ", ",", "#", "\n", "\t", " / ", "+", " ", " and ")),
        *(str, json.dumps, lambda labels: str(tuple(labels)), lambda labels: str(np.array(labels))),
        lambda labels: str(set(labels)),
        lambda labels: str(list(np.array(labels))),
        lambda labels: f"[{', '.join(labels)}]",
        lambda labels: "{" + ",".join(labels) + "}",
        lambda labels: "".join(f"<{label}>" for label in labels),
        lambda labels: ";,"["login" in labels].join(labels),
    ],
)
def test_several_labels_or_none_in_one_cell(write, cell):
    assert read(write("a.csv", as_csv(["text", "label"], zip(TEXTS, map(cell, SETS), strict=True)))) == SETS


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.text("aé😀 ,;|'\"\\[]").map("x{}x".format), min_size=2, max_size=3), st.sampled_from([str, json.dumps])
)
def test_a_printed_list_reads_as_the_list(labels, printed):
    lists = [labels, labels[:1], []]
    assert of_cells(list(map(printed, lists))) == of_cells(lists)


@pytest.mark.parametrize(
    "labels",
    [
        MARKS,
        np.array(MARKS, bool),
        sparse.csr_array(MARKS),
        pd.Series(list(np.array(MARKS, float))),
        list(map(str, MARKS)),
        list(map(str, np.array(MARKS, float))),
        list(map(str, np.array(MARKS, bool).tolist())),
        [",".join(map(str, row)) for row in MARKS],
    ],
)
def test_rows_of_zeros_and_ones_mark_positions(labels):
    assert read(TEXTS, labels) == POSITIONS


@pytest.mark.parametrize("marks", [(0, 1), ("", "x"), (False, True), ("no", "Yes")])
def test_a_column_for_each_label(write, marks):
    rows = [[number, text, *(marks[mark] for mark in MARKS[number])] for number, text in enumerate(TEXTS)]
    header = ["id", "text", *TOPICS]
    frame = pd.DataFrame(rows, columns=header)
    assert read(write("a.csv", as_csv(header, rows))) == read(frame) == read(TEXTS, frame[TOPICS]) == SETS
    assert read(frame, label_columns=["billing", "delivery"])[2:5] == [[], ["billing", "delivery"], ["delivery"]]


def test_a_rare_label_and_a_wrong_mark_below_the_first_rows(write):
    content = "id,text,a,b,rare\n" + "1,Some text.,x,,\n2,More text.,,x,\n" * 150 + "3,The last text.,,,{}\n"
    assert read(write("a.csv", content.format("x")))[-1] == ["rare"]
    with pytest.raises(InputError, match=r"line 302: .*'rare' should hold 0 or 1, not 'maybe'"):
        read(write("b.csv", content.format("maybe")))


def test_numbered_columns_of_labels(write):
    rows = [[text, *labels, *[""] * (2 - len(labels))] for text, labels in zip(TEXTS, SETS, strict=True)]
    assert read(write("a.csv", as_csv(["text", "tag1", "tag2"], rows))) == SETS


@pytest.mark.parametrize(("between", "before_text"), [(", ", " "), (", ", ", "), (",", " "), ("; ", "; ")])
def test_a_comma_after_fasttexts_mark_is_no_part_of_the_label(write, between, before_text):
    lines = [between.join(f"__label__{label}" for label in labels) + before_text + "a text" for labels in SETS[:-1]]
    assert read(write("a.txt", "\n".join([*lines[::-1], "no mark"]))) == [*SETS[-2::-1], []]


@pytest.mark.parametrize(
    "cells",
    [
        ["Paris, France", "Lyon, France", "Rome, Italy"],
        ["animal|dog", "animal|cat", "plant|oak"],
        ["C", "C#", "C++", "I/O", "TCP/IP"],
        ["very good", "good", "very bad", "bad", "not bad"],
        ["[urgent]", "[later]", "(none)"],
        ["1,0", "1,5", "2,0"],
    ],
)
def test_single_labels_stay_whole(cells):
    with warnings.catch_warnings(action="error"):
        assert of_cells(cells) == [[cell] for cell in cells]


@pytest.mark.parametrize("cells", [["_".join(labels) for labels in SETS[:-1]], ["a|b", "b|c", "c|d"]])
def test_labels_that_look_like_combinations_get_a_warning(cells):
    with pytest.warns(UserWarning, match="look like combinations"):
        assert of_cells(cells) == [[cell] for cell in cells]


def test_a_blank_is_missing_unless_texts_can_have_several_labels():
    with pytest.warns(UserWarning, match="2 texts without a label were left out"):
        assert of_cells(["a", "b", " ", np.nan]) == [["a"], ["b"], None, None]
    assert of_cells([["a"], [], None]) == [["a"], [], []]


def test_a_classifiers_labels_decide_how_a_test_set_is_split():
    assert of_cells(["a|b", "x, y", ""], known=["a", "b", "x", "x, y"]) == [["a", "b"], ["x, y"], []]
    assert of_cells(["a|b", "a", "b"], known=()) == [["a|b"], ["a"], ["b"]]
