"""A workbook comes back without its rejected pairs and without any copy of their texts, and otherwise as it was."""

import io
import zipfile

import openpyxl
import pytest
import xlsxwriter

from multivec import InputError, Parallel
from multivec.data.io.formats.workbooks.references import move_formula
from multivec.data.io.rewrite.files import Rewriter

pytestmark = pytest.mark.filterwarnings("ignore")


def cut(corpus, output):
    opened = corpus.open("spaces", records=True)
    pairs = zip(list(opened.texts()), opened.records, strict=False)
    Rewriter(corpus, [output]).write({record.place: "why" for texts, record in pairs if "bad" in "".join(texts)})


ROWS = [("en", "de", "size"), ("bad", "a", 1), ("good", "gut", 2), ("bad", "b", 3), ("fine", "fein", 4)]


def cut_workbook(tmp_path, add, rows=ROWS):
    """The table begins at B1. Charts and other sheets must stay byte for byte."""
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("pairs")
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row, book.add_format({"bold": number == 4}))
        add(book, sheet)
    cut(Parallel(tmp_path / "a.xlsx", langs=("en", "de")), tmp_path / "b.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b.xlsx") as new:
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert {name for name in changed if name.count("/") > 1} <= {
        "xl/worksheets/sheet1.xml",
        "xl/_rels/workbook.xml.rels",
    }
    return openpyxl.load_workbook(tmp_path / "b.xlsx")["pairs"]


def values(sheet):
    return list(sheet.iter_rows(min_col=2, max_col=4, values_only=True))


def test_the_rows_of_a_plain_workbook_close_up_with_their_formats(tmp_path):
    sheet = cut_workbook(tmp_path, lambda book, sheet: (sheet.set_row(4, 33), book.add_worksheet().write("A2", "x")))
    assert values(sheet) == ROWS[::2] and sheet["B3"].font.bold and sheet.row_dimensions[3].height == 33
    assert sheet.parent.worksheets[1]["A2"].value == "x"


def add_chart(book, _sheet):
    (chart := book.add_chart({"type": "line"})).add_series({"values": "=pairs!$D$2:$D$5"})
    book.add_worksheet().insert_chart("A1", chart)


@pytest.mark.parametrize(
    "add",
    [
        lambda _, sheet: sheet.write("E2", "=D5"),
        lambda book, _: book.add_worksheet().write("A1", "=pairs!D5"),
        lambda book, _: book.define_name("last", "=pairs!$D$5"),
        lambda _, sheet: sheet.merge_range("E2:E3", "both"),
        lambda _, sheet: sheet.write_url("B5", "internal:pairs!B3", string="fine"),
        lambda _, sheet: sheet.write_comment("B5", "checked"),
        lambda _, sheet: sheet.data_validation("D5", {"validate": "list", "source": [4]}),
        lambda _, sheet: sheet.conditional_format("D5", {"type": "data_bar"}),
        lambda _, sheet: sheet.autofilter("B1:D5"),
        lambda _, sheet: sheet.add_table("B1:D5", {"columns": [{"header": name} for name in ROWS[0]]}),
        add_chart,
    ],
)
def test_no_row_moves_in_a_workbook_that_goes_by_rows(tmp_path, add):
    assert values(cut_workbook(tmp_path, add)) == [(None, None, row[2]) if "bad" in row else row for row in ROWS]


def test_a_workbook_of_several_languages_loses_only_the_translation(tmp_path):
    rows = [("en", "de", "fr"), ("bad", "a", None), ("bad", "b", "bon")]
    assert values(cut_workbook(tmp_path, lambda *_: None, rows)) == [rows[0], ("bad", None, "bon")]


def test_a_formula_that_was_filled_down_survives_its_first_cell(tmp_path):
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(ROWS[:3]):
            sheet.write(number, 0, row[0])
            sheet.write_formula(number, 1, f"=F{number}", None, row[1])
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b"<f>F1", b'<f t="shared" ref="B2:B3" si="0">UPPER(A2)')
            new.writestr(name, part.replace(b"<f>F2", b'<f t="shared" si="0">'))
        new.writestr("xl/calcChain.xml", '<calcChain><c r="B2" i="1"/></calcChain>')
    cut(Parallel(tmp_path / "a.xlsx"), tmp_path / "b.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "b.xlsx").active.values)[1:] == [(None, None), ("good", "=UPPER(A3)")]
    with zipfile.ZipFile(tmp_path / "b.xlsx") as new:
        assert "xl/calcChain.xml" not in new.namelist()


def test_one_formula_for_many_texts_is_refused(tmp_path):
    with pytest.raises(InputError, match="texts in C2:C5; paste them as values"):
        cut_workbook(tmp_path, lambda _, sheet: sheet.write_array_formula("C2:C5", "{=UPPER(B2:B5)}", None, "a"))


@pytest.mark.parametrize(
    ("formula", "moved"),
    [
        ("A1&$A1&A$1&$A$1", "B3&$A3&B$1&$A$1"),
        ("SUM(Z9:AA10,A:$C,1:$2)", "SUM(AA11:AB12,B:$C,3:$2)"),
        ('LOG10(A1)*1E5&"A1""A1"', 'LOG10(B3)*1E5&"A1""A1"'),
        ("'Q1 A1'!A1&Q1.x!A1&TAB1[A1]&my_A1", "'Q1 A1'!B3&Q1.x!B3&TAB1[A1]&my_A1"),
    ],
)
def test_a_formula_moves_as_in_excel(formula, moved):
    assert move_formula(formula, (1, 1), (3, 2)) == moved


SECRET = "bad zyxw contract"


def add_formulas(book, sheet):
    other = book.add_worksheet()
    other.write_formula("A1", "=MID(pairs!A2,5,4)", None, "zyxw")
    other.write_formula("A2", "=UPPER(A1)", None, "ZYXW")
    other.write_formula("A3", '=TEXTJOIN(" ",1,pairs!A:A)', None, f"en {SECRET} good")
    sheet.write_formula("B3", '=VLOOKUP("good",words,2)', None, "gut")


def add_cached_chart(book, sheet):
    (chart := book.add_chart({"type": "bar"})).add_series({"categories": "=pairs!A2:A3", "values": "=pairs!D2:D3"})
    sheet.insert_chart("F1", chart)


@pytest.mark.parametrize(
    "add",
    [
        lambda *_: None,
        lambda _, sheet: (sheet.write_comment("A2", "Who is zyxw?"), sheet.write_comment("A3", "checked")),
        lambda _, sheet: sheet.write_url("B2", "https://zyxw.example", string="a", tip="zyxw"),
        lambda _, sheet: (sheet.autofilter("A1:C3"), sheet.filter_column_list("A", [SECRET, "good"])),
        add_formulas,
        add_cached_chart,
    ],
    ids=["plain", "comment", "hyperlink", "filter", "formulas", "chart"],
)
def test_a_removed_row_leaves_no_text_behind(tmp_path, add):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("pairs")
        for number, row in enumerate([("en", "de", "note"), (SECRET, "a", "from zyxw"), ("good", "gut", "a")]):
            sheet.write_row(number, 0, row)
        add(book, sheet)
    cut(Parallel(tmp_path / "a.xlsx"), out := tmp_path / "b.xlsx")
    with zipfile.ZipFile(out) as archive:
        assert [name for name in archive.namelist() if b"zyxw" in archive.read(name).lower()] == []
        boxes = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".vml"))
    sheet = openpyxl.load_workbook(out, data_only=True)["pairs"]
    assert list(sheet.values)[-1] == ("good", "gut", "a")
    assert [cell.comment.text for cell in sheet["A"] if cell.comment] == ["checked"] * boxes.count(b"<x:Row>")


def test_a_filter_loses_a_removed_text_but_keeps_one_that_a_formula_only_shares(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        pairs, other = book.add_worksheet("pairs"), book.add_worksheet("other")
        for number, row in enumerate(ROWS):
            pairs.write_row(number, 0, row)
        other.hide()
        other.write_column("A1", ["status", "open", "done"])
        other.write_formula("D1", '=IF(pairs!B2="","done","open")', None, "open")
        other.autofilter("A1:B3")
        other.filter_column_list(0, ["open"])
        other.filter_column(1, "x != bad")
    cut(Parallel(tmp_path / "a.xlsx", langs=("en", "de")), tmp_path / "b.xlsx")
    with zipfile.ZipFile(tmp_path / "b.xlsx") as archive:
        sheet = archive.read("xl/worksheets/sheet2.xml")
    assert b'<filter val="open"/>' in sheet and b"bad" not in sheet


def test_text_beside_the_table_stays_where_rows_do(tmp_path):
    sheet = cut_workbook(tmp_path, lambda _, sheet: (sheet.write("F2", "a legend"), sheet.autofilter("B1:D5")))
    assert (sheet["B2"].value, sheet["F2"].value) == (None, "a legend")


@pytest.mark.parametrize(
    ("targets", "left"),
    [
        (["bad", "gut"], [("one", None), (None, "gut")]),
        (["gut", "bad"], [("one", "gut"), (None, None)]),
        (["bad", "bad too"], [(None, None), (None, None)]),
        (["bad", None], [(None, None), (None, None)]),
    ],
)
def test_a_merged_source_stays_while_a_kept_row_needs_it(tmp_path, targets, left):
    rows = [("en", "de"), *((None, target) for target in targets), ("fine", "fein")]
    sheet = cut_workbook(tmp_path, lambda _, sheet: sheet.merge_range("B2:B3", "one"), rows)
    assert [row[:2] for row in values(sheet)[1:3]] == left


def test_a_stray_cell_does_not_shift_what_is_removed(tmp_path):
    sheet = cut_workbook(tmp_path, lambda _, sheet: sheet.write("J1048576", " "))
    assert list(sheet.iter_rows(1, 3, 2, 4, values_only=True)) == ROWS[::2]


def test_a_pivot_table_forgets_the_removed_texts(tmp_path):
    cut_workbook(tmp_path, lambda *_: None)
    part, items = "xl/pivotCache/pivotCacheDefinition1.xml", '<s v="{}"/><s v="good"/><s v="{}"/>'.format
    with zipfile.ZipFile(tmp_path / "a.xlsx", "a") as archive:
        archive.writestr(part, f"<sharedItems>{items('a', 'bad')}</sharedItems>")
    cut(Parallel(tmp_path / "a.xlsx"), tmp_path / "c.xlsx")
    with zipfile.ZipFile(tmp_path / "c.xlsx") as archive:
        assert items("(removed 1)", "(removed 3)") in archive.read(part).decode()
