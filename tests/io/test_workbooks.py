import datetime
import gzip
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from multivec import InputError, Parallel, Text
from multivec.data.io.datasets import read_analogies, read_dictionary, read_labelled, read_scored_pairs
from multivec.data.io.formats.workbooks import read_workbook
from multivec.data.io.results import write_results

ROWS = [["en", "de"], ["dog", "Hund"], ["cat", "Katze"]]
PAIRS = [("dog", "Hund"), ("cat", "Katze")]


@pytest.fixture
def book(tmp_path):
    def save(*sheets, corner=(0, 0), hidden=None):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
            for number, rows in enumerate(sheets):
                sheet = workbook.add_worksheet()
                for line, row in enumerate(rows):
                    sheet.write_row(corner[0] + line, corner[1], row)
                if number == hidden:
                    sheet.hide()
        return tmp_path / "a.xlsx"

    return save


def test_a_sheet_is_a_table(book, write):
    path = book([["Our words"], [], *ROWS], corner=(2, 1))
    for source in (path, write("packed", gzip.compress(path.read_bytes()))):
        assert (Parallel(source).langs, list(Parallel(source).texts())) == (("en", "de"), PAIRS)
        assert list(Text(source, lang="de").texts()) == ["Hund", "Katze"]


def test_numbers_are_as_they_are_shown(book):
    text = Text(book([["id", "text"], [7, 0.1 + 0.2], ["007", "a\nb"], [10**12, None]]), id_column="id")
    assert (list(text.texts()), text.ids) == (["0.3", "a b", ""], ["7", "007", "1000000000000"])


def test_an_empty_row_keeps_its_place(book):
    assert list(Text(book([[], ["One here."], [], ["Two there."]])).texts()) == ["", "One here.", "", "Two there."]
    assert list(Text(book([]))) == []


def test_dictionaries_and_evaluation_files(book):
    assert read_dictionary(book(ROWS), ("de", "en")) == [pair[::-1] for pair in PAIRS]
    assert read_scored_pairs(book([["a", "b", 7], ["c", "d", 2.5]])) == [("a", "b", 7), ("c", "d", 2.5)]
    assert read_labelled(book([["text", "label"], ["a dog", 1]])) == [("1", "a dog")]
    assert read_analogies(book([[": s"], list("wxyz")])) == [("s", "w", "x", "y", "z")]
    with pytest.raises(InputError, match="sheet Sheet2, line 2: the score"):
        read_scored_pairs(book([], [["a", "b", 7], ["c", "d", "?"], ["e", "f", 1]]))


def test_several_sheets(book):
    with pytest.warns(UserWarning, match="Sheet1 is left out"):
        path = book([["Read me"]], ROWS, [], [["More"], *ROWS[:2]], ROWS, hidden=4)
        assert list(Parallel(path).texts()) == [*PAIRS, PAIRS[0]]
    with pytest.warns(UserWarning, match="Sheet2 is read as one table with Sheet1"):
        assert list(Parallel(book(ROWS[1:2], ROWS[2:])).texts()) == PAIRS


@pytest.mark.filterwarnings("error")
def test_our_own_results_are_read_back(tmp_path, monkeypatch):
    monkeypatch.setattr("multivec.data.io.formats.workbooks.writing._MAX_ROWS", 2)
    write_results(path := tmp_path / "a.xlsx", ["word", "translation", "score"], [(*pair, 0.5) for pair in PAIRS])
    assert read_dictionary(path) == PAIRS
    write_results(path, ["score", "first_text", "second_text"], [(0.5, *pair) for pair in PAIRS])
    assert list(Parallel(path).texts()) == PAIRS


def test_opendocument(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert list(Parallel(path).texts()) == PAIRS


def test_refusals(book, write):
    with pytest.raises(InputError, match="as a spreadsheet"):
        list(Text(write("cut.xlsx", book(ROWS).read_bytes()[:-200])))
    with pytest.raises(InputError, match="one column"):
        list(Parallel(book([["dog"], ["cat"]])))
    with pytest.raises(InputError, match="limit"):
        list(Text(book([["a"], *[[]] * 500_000, [None] * 16_000 + ["b"]])))


def test_a_sheet_for_each_language_is_not_merged(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for name in ("German", "French"):
        book.create_sheet(name).append(["Source", "Target"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="a sheet for each language"):
        list(Parallel(tmp_path / "a.xlsx"))


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B1", ROWS[0])
        sheet.merge_range("B2:B4", "dog")
        sheet.write_column("C2", ["Hund", None, "Köter"])
    assert list(Parallel(tmp_path / "a.xlsx").texts()) == [("dog", "Hund"), ("dog", "Köter")]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("stray", "rows"), [(" ", 2), ("x", 1_048_576)])
def test_a_stray_cell_in_the_last_row_costs_no_memory(tmp_path, stray, rows):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "The dog sleeps."])
        sheet.write("J1048576", stray)
    code = (
        "from multivec.data.io.formats.workbooks import read_workbook\n"
        "print(sum(1 for _ in read_workbook(open('a.xlsx', 'rb').read(), 'a.xlsx')))\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    count, peak_kilobytes = map(int, done.stdout.split())
    assert count == rows and peak_kilobytes < 150_000


@pytest.mark.parametrize("inline_strings", [False, True])
def test_a_mostly_empty_sheet_is_read_like_any_other(tmp_path, inline_strings):
    def read(stray):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"constant_memory": inline_strings}) as book:
            sheet, date = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
            sheet.write_row("C2", ["a & b", None, 2.5, True])
            sheet.write_blank("A4", None, date)
            sheet.write_datetime("D4", datetime.date(2024, 5, 6), date)
            sheet.write_formula("E4", "=C2", None, "a")
            sheet.write("XFD1048576", stray)
        return [(row.line, row.cells) for row in read_workbook((tmp_path / "a.xlsx").read_bytes(), "a.xlsx")]

    empty = [""] * 4
    expected = [(1, empty), (2, ["a & b", "", "2.5", "true"]), (3, empty), (4, ["", "2024-05-06", "a", ""])]
    assert read(None) == read(" ") == expected
