import io
import json
import pickle
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

import multivec

TABLE = 'name,id,price\r\n"Red\r\nlamp",x,-5\r\n\r\n=Chair,y,7\r\n"red\nlamp!",z,-5\r\n"Table", w,9\r\n'
TEXTS = ["The dog sleeps.", "I drink water.", "the dog sleeps!"]
read_excel = partial(pd.read_excel, engine="openpyxl")


def test_groups_keep_the_ids_and_columns(run):
    Path("a.csv").write_bytes(TABLE.encode())
    assert run("duplicates a.csv").rows[1] == ["1", "z", "red lamp!", "-5", "1.0000"]
    assert run("duplicates a.csv -o groups.xlsx").status == 0
    assert list(read_excel("groups.xlsx")) == ["group", "id", "name", "price", "similarity"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unique_copies_the_other_rows_exactly(run, encoding):
    Path("a.csv").write_bytes(TABLE.encode(encoding))
    done = run("duplicates a.csv --unique b.csv")
    assert done.out == "" and "Saved b.csv: 3 rows" in done.err
    assert Path("b.csv").read_bytes() == TABLE.replace('"red\nlamp!",z,-5\r\n', "").encode(encoding)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("xlsx", "xlsx"),
        ("parquet", "parquet"),
        ("jsonl", "jsonl"),
        ("parquet", "csv"),
        ("xlsx", "jsonl"),
        ("jsonl", "tsv"),
    ],
)
def test_unique_in_each_format(run, source, output):
    frame = pd.DataFrame({"text": TEXTS, "price": [1.25, 2.123456, 1.25]})
    if source == "jsonl":
        frame.to_json("a.jsonl", orient="records", lines=True)
    else:
        (frame.to_excel if source == "xlsx" else frame.to_parquet)(f"a.{source}", index=False)
    assert run(f"duplicates a.{source} --unique b.{output}").status == 0
    read = {"xlsx": read_excel, "parquet": pd.read_parquet, "csv": pd.read_csv, "tsv": pd.read_table}.get(output)
    kept = read(f"b.{output}") if read else pd.read_json("b.jsonl", lines=True, precise_float=True)
    assert kept.to_dict("list") == frame[:2].to_dict("list")


def test_mixed_line_ends_do_not_shift_the_rows_that_are_removed(run):
    Path("a.csv").write_bytes(b"id,text\n1,red car\r2,Red car\n3,old man\n4,big dog\n")
    assert run("duplicates a.csv --unique b.csv").status == 0
    assert pd.read_csv("b.csv")["id"].tolist() == [1, 3, 4]


def test_against_removes_the_overlap_with_a_test_set(run):
    Path("train.txt").write_text("\n".join(["", *TEXTS, TEXTS[1], ""]))
    Path("test.csv").write_text("id,text\nq1,The Dog Sleeps\n")
    assert run("duplicates train.txt --against test.csv --unique clean.txt -o overlap.json").status == 0
    assert Path("clean.txt").read_text() == "\nI drink water.\nI drink water.\n"
    overlap = json.loads(Path("overlap.json").read_text())
    assert [(row["line"], row["match id"]) for row in overlap] == [(2, "q1"), (4, "q1")]


def test_no_output_replaces_an_input_or_the_other_output(run):
    Path("a.txt").write_text("\n".join(TEXTS))
    for flags in ("--unique a.txt", "--against sample.en --unique sample.en", "--unique b.txt -o b.txt"):
        assert "would be overwritten" in run(f"duplicates a.txt {flags}").err
    assert "--against" in run("duplicates a.txt sample.en").err


@pytest.mark.parametrize(
    ("name", "lines", "heading", "expected"),
    [
        ("a.csv", ["id,text", *(f"{n},{text}" for n, text in enumerate(TEXTS, 1))], "id", ["1", "3"]),
        ("a.csv", ["text", *TEXTS], "line", [2, 4]),
        ("a.txt", TEXTS, "line", [1, 3]),
    ],
)
def test_a_model_or_a_saved_index_may_be_given(run, model, name, lines, heading, expected):
    Path(name).write_text("\n".join(lines))
    assert run(f"search m {name} --to en --save a.index").status == 0
    for source in (name, f"m {name} --lang en", "a.index"):
        assert [row[heading] for row in json.loads(run(f"duplicates {source} --json").out)] == expected
    assert f"leave out {name}" in run(f"duplicates a.index {name}").err


def test_a_table_in_a_pipe(run, monkeypatch):
    piped = io.BufferedReader(io.BytesIO(b'id,text\n7,"The dog\nsleeps."\n8,I drink water.\n9,the dog sleeps\n'))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    assert run("duplicates - --unique -").rows == [["id", "text"], ["7", "The dog sleeps."], ["8", "I drink water."]]


def test_a_workbooks_numbers_keep_their_types_and_formats(run):
    with xlsxwriter.Workbook("a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["id", "name", "zip"])
        for row in (1, 2):
            sheet.write_row(row, 0, [row, "Ann Lee"])
            sheet.write(row, 2, 1067, workbook.add_format({"num_format": "00000"}))
    assert run("duplicates a.xlsx --unique b.csv -o groups.jsonl").status == 0
    assert Path("b.csv").read_text().splitlines()[1] == "1,Ann Lee,01067"
    assert '"id": 1, "name": "Ann Lee", "zip": 1067,' in Path("groups.jsonl").read_text()
    found = multivec.duplicates("a.xlsx")
    assert pickle.loads(pickle.dumps(found)) == found
