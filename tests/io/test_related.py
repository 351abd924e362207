"""Reading related pairs."""

import pytest

from multivec import InputError, Related, Text

PAIRS = [(["where", "is", "it", "?"], ["on", "the", "left", "."]), (["why", "not", "?"], ["it", "is", "late", "."])]


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.tsv", "Where is it?\tOn the left.\nWhy not?\tIt is late.\n"),
        ("a.txt", "Where is it? ||| On the left.\r\nWhy not? ||| It is late.\r\n"),
        ("a.csv", "Question;Answer\nWhere is it?;On the left.\nWhy not?;It is late.\n"),
        (
            "a.csv",
            "FAQ export\n\nid,query,clicked_title,clicks\n1,Where is it?,On the left.,7\n2,Why not?,It is late.,2\n",
        ),
        ("a.csv", "question1,question2\nWhere is it?,On the left.\nWhy not?,It is late.\n"),
        ("a.jsonl", '{"q": "Where is it?", "a": "On the left."}\n{"q": "Why not?", "a": "It is late."}\n'),
    ],
)
def test_a_file_is_read_as_people_save_it(write, name, content):
    assert list(Related(write(name, content))) == PAIRS


def test_columns_are_named_by_heading_or_number(write):
    path = write("a.csv", "body,note,title\nOn the left.,seen twice,Where is it?\nIt is late.,not yet seen,Why not?\n")
    assert list(Related(path, columns=("title", "body"))) == list(Related(path, columns=(3, 1))) == PAIRS
    with pytest.raises(InputError, match=r"which two columns.*--related-columns"):
        list(Related(path))


def test_a_table_that_also_lists_unrelated_pairs_is_refused(write):
    path = write("a.csv", "question1,question2,is_duplicate\nWhere is it?,On the left.,0\nWhy not?,Why so?,1\n")
    with pytest.raises(InputError, match=r"'is_duplicate'.*Keep only the related rows"):
        list(Related(path))


def test_a_file_of_single_texts_is_refused(write):
    with pytest.raises(InputError, match=r"line 1: no tab .* two related texts"):
        list(Related(write("a.txt", "Where is it?\nWhy not?\n")))


@pytest.mark.parametrize("header", ["query_id,query", "qid,question"])
def test_a_table_of_queries_keeps_its_ids(write, header):
    queries = Text(write("a.csv", f"{header}\nq7,Where is it?\nq9,Why not?\n"))
    assert len(list(queries)) == 2 and queries.ids == ["q7", "q9"]


def test_two_sides_and_a_frame():
    questions, answers = ["Where is it?", "Why not?"], ["On the left.", "It is late."]
    assert list(Related(questions, answers)) == list(Related({"q": questions, "a": answers})) == PAIRS
