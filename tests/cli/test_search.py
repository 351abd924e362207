import json
from pathlib import Path

import pytest


def test_search(run, model):
    Path("a.csv").write_text("id,text\nx,The dog sleeps.\ny,I drink water.\nz,the dog sleeps!\n")
    assert run("search m a.csv Wasser --lang de --to en --id-column id --save a.index").rows[0][::2] == [
        "y",
        "I drink water.",
    ]
    assert [row[:2] for row in run("search a.index dog water -k 1").rows] == [["dog", "x"], ["water", "y"]]
    assert "texts             3" in run("info a.index").out
    Path("b.csv").write_text("id,text\n1,我喜欢喝茶\n1,I drink water.\n", "utf-8")
    assert [run(f"search m b.csv {word} --to en --id-column id").rows[0][2] for word in ("茶", "Wasser")] == [
        "我喜欢喝茶",
        "I drink water.",
    ]
    assert "search" in run("nearest a.index dog").err and "query" in run("search m a.csv").err


TEXTS = ["The dog sleeps.", "I drink water.", "the dog sleeps!"]


@pytest.mark.parametrize(
    ("name", "lines", "heading", "expected"),
    [
        ("a.csv", ["id,text", *(f"{n},{text}" for n, text in enumerate(TEXTS, 1))], "id", ["1", "2", "3"]),
        ("a.csv", ["text", *TEXTS], "line", [2, 3, 4]),
        ("a.txt", TEXTS, "line", [1, 2, 3]),
    ],
)
def test_only_a_tables_own_ids_are_headed_id(run, model, name, lines, heading, expected):
    Path(name).write_text("\n".join(lines))
    assert run(f"search m {name} --to en --save a.index").status == 0
    for source in (f"m {name}", "a.index"):
        [hit] = json.loads(run(f"search {source} water -k 1 --json").out)
        assert hit[heading] == expected[1]


def test_the_texts_of_an_index_from_python_go_by_their_row(run, model):
    model.index(TEXTS, "en").save("a.index")
    assert json.loads(run("search a.index water -k 1 --json").out)[0]["row"] == 1


def test_a_query_may_be_the_name_of_a_file(run, model):
    model.index(["Open sample.de now.", *TEXTS], "en").save("a.index")
    assert run("search a.index sample.de -k 1").rows[0][0] == "0"


def test_classify_refuses_an_index(run, model):
    model.index(TEXTS, "en").save("a.index")
    for command in ("classify", "evaluate classification"):
        refusal = run(f"{command} a.index sample.en")
        assert refusal.status == 1 and "search index" in refusal.err


def test_search_needs_no_languages(run, model):
    Path("a.txt").write_text("The dog sleeps in the garden.\nI drink water with my sister.\n")
    said = run("search m a.txt Wasser --lang de --to en").rows
    assert said[0][0] == "2"
    for flags in ("", "--lang de", "--to en"):
        assert (found := run(f"search m a.txt Wasser {flags}")).rows == said and "seems" not in found.err
    assert run("search m a.txt water --to en").rows == run("search m a.txt water --lang en").rows


def test_a_tables_rows_go_by_their_lines_and_columns_are_joined(run, model):
    Path("a.csv").write_text('Title,Body\nDog,"It sleeps\nin the garden."\n\nWater,I drink it.\n')
    assert run("search m a.csv water --to en --column title --column body --save a.index").rows[0][::2] == [
        "5",
        "Water I drink it.",
    ]
    assert run("search a.index garden").rows[0][0] == "2"


def test_a_quoted_word_does_not_decide_a_querys_language(run, model):
    Path("a.de").write_text(Path("sample.de").read_text("utf-8") + "Das Lied heißt Water.\n", "utf-8")
    done = run("search m a.de water -k 1")
    assert "Wasser" in done.rows[0][2] and "read as en" in done.err


def test_an_unknown_word_shows_its_language_by_its_spelling(run, model):
    assert "read as de" in run("search m sample.en Schwesternzeitung").err


def test_compact(run, model):
    assert run("compact m -o small").status == 0
    assert run("nearest small dog --lang en --to de").rows[0][0] == "hund"
    assert "also an input" in run("compact m -o m").err


def test_without_a_model_one_is_trained_on_the_texts(run):
    Path("a.csv").write_text("id,text\nx,The dog sleeps.\ny,I drink water.\n")
    done = run("search a.csv drinking --save a.index")
    assert done.rows[0][::2] == ["y", "I drink water."] and "Training a model" in done.err
    assert run("search a.index drinking").rows[0] == done.rows[0][:2]
    assert "also an input" in run("search a.csv dog -o a.csv").err
    assert run("search sample.en a.csv dog").status == 1  # A file follows, so the first must be a model.


def test_a_stored_index_shows_snippets_and_writes_rows(run, model):
    long_text = "The dog sleeps in the garden. " * 20 + "I drink water."
    Path("a.csv").write_text(f"id,text,score,shop\nx,The cat sleeps.,1,Leeds\ny,{long_text},2,York\n")
    Path("q.csv").write_text("id,text\nq1,cat\nq2,water\n")
    assert run("search m a.csv --to en --save a.index --store").status == 0
    rows = run("search a.index --queries q.csv -k 1").rows
    assert [row[:3] for row in rows] == [["q1", "cat", "x"], ["q2", "water", "y"]]
    assert rows[1][4].startswith("…") and rows[1][4].endswith("I drink water.")
    [hit] = json.loads(run("search a.index water -k 1 --json").out)
    assert hit | {"score": 0} == {"id": "y", "score": 0, "text": long_text, "score (table)": "2", "shop": "York"}


def test_a_translation_memory_shows_translations(run, model):
    units = [("The dog sleeps.", "Der Hund schläft."), ("I drink water.", "Ich trinke Wasser.")]
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
    body = "".join(unit.format(*pair) for pair in units)
    Path("a.tmx").write_text(f'<tmx version="1.4"><header srclang="en"/><body>{body}</body></tmx>', "utf-8")
    assert run("search m a.tmx -k 1 --save a.index", "The cat sleeps.").rows[0][2:] == [*units[0], "75"]
    assert run("search m a.tmx -k 1 --lang de", units[1][1]).rows[0][2:] == [*units[1][::-1], "100"]
    assert b"sleeps." not in Path("a.index").read_bytes()
