import datetime
import json
from pathlib import Path

import openpyxl
import pytest

TICKETS = "text;Category\n" + "My dog sleeps;pets\nThe cat eats;pets\nBread and milk;=food\nI drink water;=food\n" * 3


def test_from_a_table_to_labels(run):
    Path("tickets.csv").write_text(TICKETS)
    assert "held-out" in run("classifier tickets.csv -o a.multivec").err
    Path("new.txt").write_text("a dog\n\nmilk\n")
    done = run("classify a.multivec new.txt -k 2")
    assert [row[0] for row in done.rows[::2]] == ["pets", "=food"] and "1 of 3" in done.err
    assert done.rows[1][1::2] == ["0.5000", "0.5000"]
    assert run("classify a.multivec new.txt --explain -o a.csv").status == 0
    header, *rows = (line.split(",") for line in Path("a.csv").read_text("utf-8-sig").splitlines())
    assert header == ["label", "probability", "words", "text"] and (rows[2][0], *rows[2][2:]) == (
        "'=food",
        "milk",
        "milk",
    )
    assert "100.0" in run("evaluate classification a.multivec tickets.csv").out
    assert "pets" in run("info a.multivec").out


def test_suspects_unsure_texts_and_the_full_table(run):
    rows = [f"T{n},{word} number {n},{word}s\n" for n, word in enumerate(["dog", "bread"] * 20)]
    Path("a.csv").write_text("".join(["id,text,label\n", *rows, "T40,=my dog,breads\n"]))
    done = run("classifier a.csv --balanced --suspects s.csv -o a.multivec")
    assert "macro F1" in done.err and "right for 51.2%" in done.err and "1  breads taken for dogs" in done.err
    header, suspect = (line.split(",") for line in Path("s.csv").read_text("utf-8-sig").splitlines())
    assert header == ["id", "label", "suggested", "probability", "text"]
    assert [*suspect[:3], suspect[4]] == ["T40", "breads", "dogs", "'=my dog"]
    assert run("evaluate classification a.multivec a.csv").out.splitlines()[3].split()[:3] == [
        "label",
        "precision",
        "recall",
    ]

    Path("new.csv").write_text("id,text\nA,dog number 2\nB,number\n")
    assert [row[0] for row in run("classify a.multivec new.csv --min-probability 0.8").rows] == ["dogs", ""]
    found = json.loads(run("classify a.multivec new.csv --min-probability 0.8 --json").out)
    assert [(row["id"], row["label"]) for row in found] == [("A", "dogs"), ("B", None)]


def test_a_column_for_each_label_and_texts_with_none(run):
    rows = [
        f"{text} {n},{marks}\n" for n in range(9) for text, marks in (("dog", "1,0"), ("milk", "0,1"), ("hello", "0,0"))
    ]
    Path("a.csv").write_text("".join(["text,pets,food\n", *rows]))
    assert run("classifier a.csv -o a.multivec").status == 0
    assert [row[0] for row in run("classify a.multivec a.csv").rows[:3]] == ["pets", "food", ""]
    scores = json.loads(run("evaluate classification a.multivec a.csv --json").out)
    assert scores["accuracy"] == 100 and [row["label"] for row in scores["by_label"]] == ["food", "pets"]


def test_in_another_language(run, model):
    Path("tickets.csv").write_text(TICKETS)
    Path("new.de").write_text("Der Hund schläft.\nWasser und Brot\n", "utf-8")
    assert run("classifier tickets.csv --model m --lang en --text de sample.de -o a.multivec").status == 0
    assert [row[0] for row in run("classify a.multivec new.de").rows] == ["pets", "=food"]
    Path("both.txt").write_text("Der Hund schläft.\nI drink water\n", "utf-8")
    assert run("classify a.multivec both.txt").rows == [
        run(f"classify a.multivec both.txt --lang {lang}").rows[line] for line, lang in enumerate(("de", "en"))
    ]


def test_columns_are_joined_remembered_and_passed_on(run):
    rows = [f"{n},{word},Dear team and friends,{word}s\n" for n, word in enumerate(["dog", "bread"] * 6)]
    Path("a.csv").write_text("".join(["id,subject,body,queue\n", *rows]))
    done = run("classifier a.csv --column subject --column body --label-column queue -o a.multivec")
    assert "from 'queue', and the texts from 'subject', 'body'" in done.err
    assert run("classify a.multivec a.csv -o b.csv").status == 0
    lines = [line.split(",") for line in Path("b.csv").read_text("utf-8-sig").splitlines()]
    assert lines[0][2:] == ["id", "subject", "body", "queue"] and all(cells[0] == cells[-1] for cells in lines[1:])
    assert "100.0" in run("evaluate classification a.multivec a.csv").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("classify m sample.en", "not a classifier"),
        ("classifier sample.en -o a", "label"),
        ("classifier sample.en --text de sample.de -o a", "need a model"),
        ("classifier sample.en --suspects sample.en -o a", "also an input"),
        ("classifier sample.en --suspects a -o a", "another output"),
        ("classifier sample.en -o m", "holds a model"),
        ("classifier sample.en -o sample.en", "also an input"),
    ],
)
def test_refusals(run, model, line, cause):
    assert (done := run(line)).status and cause in done.err


def test_a_spreadsheet_keeps_numbers_and_dates_and_gets_all_labels(run):
    Path("a.txt").write_text("__label__pets dog\n__label__food milk\n__label__pets __label__food dog milk\n" * 9)
    run("classifier a.txt -o a.multivec")
    cells = [-1.23456789, datetime.datetime(2024, 5, 6), datetime.datetime(2024, 5, 6, 7, 8), "007", True]
    book = openpyxl.Workbook()
    book.active.append(["text", "amount", "day", "moment", "code", "open"])
    book.active.append(["dog milk", *cells])
    book.active.append(["dog", *cells])
    book.save("new.xlsx")
    assert run("classify a.multivec new.xlsx -o b.xlsx").status == run("classify a.multivec new.xlsx -o b.csv").status
    _, both, one = openpyxl.load_workbook("b.xlsx").active.values
    assert (sorted(both[2].split("|")), one[2], list(both[4:])) == (["food", "pets"], "pets", cells)
    assert ",-1.23456789,2024-05-06," in Path("b.csv").read_text("utf-8-sig")
    Path("new.jsonl").write_text('{"text": "dog milk", "tags": ["a b", "c"]}\n')
    assert sorted(json.loads(run("classify a.multivec new.jsonl --json").out)[0]["labels"]) == ["food", "pets"]
    assert run("classify a.multivec new.jsonl -o d.csv").status == 0 and "a b|c" in Path("d.csv").read_text("utf-8")
    Path("new.csv").write_text("text,amount\n-dog,-5.20\n")
    assert run("classify a.multivec new.csv -o c.csv").status == 0 and ",'-dog,-5.20" in Path("c.csv").read_text(
        "utf-8"
    )
    assert "is a classifier" in run("search a.multivec a.txt dog").err


def test_a_workbook_keeps_its_number_formats_and_what_it_hides(run):
    Path("a.txt").write_text("__label__pets dog\n__label__food milk\n" * 9)
    run("classifier a.txt -o a.multivec")
    formats = ["General", "00000", "0%", "dd.mm.yyyy", "[h]:mm", "General"]
    cells = ["dog", 1067, 0.25, datetime.datetime(2024, 5, 6), datetime.timedelta(hours=30), "salary"]
    sheet = openpyxl.Workbook().active
    for row in ["text", "postcode", "share", "day", "duration", "private"], cells, cells:
        sheet.append([None, *row])
    for cell, number_format in zip(sheet[2][1:], formats, strict=True):
        cell.number_format = number_format
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["G"].hidden = True
    sheet.parent.save("new.xlsx")
    assert run("classify a.multivec new.xlsx -o b.xlsx").status == 0
    sheet = openpyxl.load_workbook("b.xlsx").active
    assert [(cell.value, cell.number_format) for cell in sheet[2][2:]] == list(zip(cells, formats, strict=True))
    assert [number for number, row in sheet.row_dimensions.items() if row.hidden] == [3]
    assert [letter for letter, column in sheet.column_dimensions.items() if column.hidden] == ["H"]
    assert run("classify a.multivec new.xlsx -o b.csv").status == 0
    assert ",dog,01067,0.25," in Path("b.csv").read_text("utf-8-sig")
