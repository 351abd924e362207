"""A text goes by its table's id, and never by a number that could be another row's id."""

import pytest

import multivec
from multivec import InputError, Parallel, Text
from multivec.data.io.sources import secondary_text

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def read(text):
    list(text.texts())
    return text.ids, text.has_own_ids


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n007,a dog\n3,a cat\n"),
        ("a.csv", "text,Doc ID\na dog,007\na cat,3\n"),
        ("a.csv", "index,ID,text\n0,007,a dog\n1,3,a cat\n"),
        ("a.jsonl", '{"id": "007", "text": "a dog"}\n{"id": 3, "text": "a cat"}\n'),
    ],
)
def test_a_tables_id_column_gives_the_ids(write, name, content):
    text = Text(write(name, content))
    text.name_rows_by_line()
    assert read(text) == read(text) == read(Text(text)) == (["007", "3"], True)


def test_a_frames_id_column_gives_the_ids():
    table = {"id": [7, 3], "text": ["a dog", "a cat"]}
    assert read(Text(table)) == read(Text(Text(table))) == ([7, 3], True)
    assert read(Text(table, ids=["x", "y"])) == (["x", "y"], True)


@pytest.mark.parametrize("header", ["text,year", "text,id", "en,id"])
def test_line_numbers_are_not_passed_off_as_ids(write, header):
    cell = {"text,year": "1999", "text,id": "", "en,id": "seekor anjing"}[header]
    text = Text(write("a.csv", f"{header}\na dog,{cell}\n\na cat,{cell}\n"), "en")
    assert read(text) == (None, False)
    text.name_rows_by_line()
    assert read(text) == ([2, 4], False)


def test_files_have_ids_only_if_each_has(write):
    first, second = write("a.csv", "id,text\n1,a dog\n"), write("b.csv", "id,text\n2,a cat\n")
    plain = write("c.txt", "a cow\n")
    assert read(Text([first, second])) == (["1", "2"], True)
    assert read(Text([first, plain, second])) == read(Text([plain, first])) == (None, False)


def test_repeated_and_empty_ids_are_kept_and_reported(write):
    with pytest.warns(UserWarning, match="texts 1 and 2 have the id '1'"):
        assert read(Text(write("a.csv", "id,text\n1,a dog\n1,a cat\n"))) == (["1", "1"], True)
    with pytest.warns(UserWarning, match="text 2 has no id"):
        assert read(Text(write("a.csv", "id,text\n2,a dog\n,a cat\n"))) == (["2", ""], True)


@pytest.mark.filterwarnings("ignore::UserWarning")  # the corpus is tiny
def test_trained_documents_go_by_row_unless_ids_are_asked_for(write):
    table = {"id": list(range(100, 140)), "text": [f"a b w{number % 9}" for number in range(40)]}
    path = write("a.csv", "id,text\n" + "".join(map("{},{}\n".format, *table.values())))
    for source, first_id in ((path, "100"), (table, 100)):
        settings = {"documents": "dbow", "dim": 8, "epochs": 1, "progress": False}
        text = Text(source)
        assert multivec.train(text, **settings).document_ids is None
        assert read(text)[0][0] == first_id
        assert multivec.train(Text(source, id_column="id"), **settings).document_ids[0] == first_id


def test_several_columns_make_one_text(write):
    text = Text(write("a.csv", "id,subject,body\n7,printer jam,it is stuck\n"), column=["body", "subject"])
    assert (list(text.texts()), text.ids) == (["it is stuck printer jam"], ["7"])


def test_only_options_that_the_caller_has_are_advised(write):
    path = write("a.csv", "en,de\na dog,ein Hund\na cat,eine Katze\n")
    with pytest.raises(InputError, match="--column"):
        list(Text(path))
    for corpus in (secondary_text(path), Parallel(path, path)):
        with pytest.raises(InputError, match=r'the heading "text"$'):
            list(corpus)
    with pytest.raises(InputError, match=r"Text\(table, id_column="):
        Text(["a"], ids="id")


def test_a_catalogues_name_does_not_mark_the_side_that_is_read(write):
    assert Text(write("app.de.po", 'msgid "Open"\nmsgstr "Öffnen"\n'), "en").name_lang[1] is None
    assert Text(write("app.de", "Öffnen\n"), "en").name_lang[1] == "de"
