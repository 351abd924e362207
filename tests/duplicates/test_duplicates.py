"""`multivec.duplicates` on texts and tables as people have them."""

import pickle
import random

import pandas as pd
import pytest
from duplicates.texts import BODIES, FOOTER, PATH

import multivec
from multivec import InputError, sample

SENTENCES = list(multivec.Text(sample.ENGLISH).texts())[:300]
CUSTOMERS = """\
Customer No,Name,Email,Street,City,Country,Phone
C1,John Smith,john.smith@example.com,12 Main Street,Springfield,US,(555) 123-4567
C2,Mary Smith,mary.smith@example.com,12 Main Street,Springfield,US,(555) 123-4567
C3,"Smith, John",JOHN.SMITH@example.com,12 Main St.,Springfield,US,5551234567
C4,John Smith,jsmith@example.org,9 Oak Avenue,Portland,US,555 987 6543
C5,José García,jose@example.net,4 Calle Mayor,Madrid,US,
C6,Jose Garcia,,4 Calle Mayor,Madrid,US,555 000 1111
C7,Jon Smith,john.smith@example.com,12 Main Street,Springfield,US,555-123-4567
C8,Anna Lee,,,Boston,US,
C9,,bob@example.org,,Boston,US,
"""


def groups(texts, *arguments, **options):
    return multivec.duplicates(texts, *arguments, progress=False, **options).groups


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The dog sleeps.", "the DOG\nsleeps!"),
        ("Café Müller", "Cafe Muller"),
        ("ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ", "ذهب الولد إلى المدرسة"),
        ("IŞIK yandı", "ışık yandı"),
        ("我喜欢喝茶和咖啡", "我喜欢喝茶和咖啡。"),
        ("See https://www.example.com/a/b.", "See http://example.com/a/b/"),
        ("1.50", "1.5"),
        ("1,200.50", "1200.5"),
        (":-)", ":-)"),
        ("WH-1000XM4", "wh1000xm4"),
        ("-$12.50", "($12.5)"),
        ("From Rome - 12 hours", "from Rome 12 hours"),
    ],
)
def test_spellings_of_one_text(first, second):
    assert groups([first, "", "Something else", second, ""]) == [[0, 3]]


@pytest.mark.parametrize(
    "texts",
    [
        [f"{body} {FOOTER}" for body in BODIES],
        [f"Great talk {PATH}", f"Awful sound {PATH}"],
        [f"Great talk https://example.com{PATH}", f"Awful sound https://example.com{PATH}"],
        ["Annual report of the Royal Society for 2018", "Annual report of the Royal Society for 2019"],
        ["Take 5 mg of this medicine twice a day after a meal", "Take 50 mg of this medicine twice a day after a meal"],
        [f"Order {number} has been shipped" for number in (1000, 10000, 1121, 1211)],
        ["C++", "C#", "C"],
        ["1.5", "5.1", "15", "-15", "1/2/2020", "2/1/2020", ":-)", ":-("],
        ["1,200.50", "-1,200.50", "$50", "-$50", "€50", "7,300.25", "(7,300.25)", "9,10", "9,10-"],
        ["-120.50 EUR", "120.50 EUR", "Store at -20 °C", "Store at 20 °C"],
    ],
)
def test_different_texts(texts):
    assert groups(texts) == []


def test_a_footer_that_few_texts_have_makes_no_duplicates():
    long_texts = [" ".join(SENTENCES[start : start + 3]) for start in range(0, 300, 3)]
    letters = [f"{body} {FOOTER}" for body in BODIES]
    assert groups([*letters, letters[1].upper(), *long_texts]) == [[1, 4]]


def test_copies_are_found_among_texts_of_one_template():
    chance = random.Random(0)
    originals = [[*FOOTER.split(), *("".join(chance.choices("abcdefg", k=9)) for _ in range(8))] for _ in range(1000)]
    copies = [[*words[:-1], "changed"] for words in originals[:300]]
    assert groups(list(map(" ".join, originals + copies))) == [[row, 1000 + row] for row in range(300)]


def test_customers_are_told_from_their_household_and_namesakes(write):
    path = write("customers.csv", CUSTOMERS)
    assert groups(path) == groups(pd.read_csv(path)) == [["C1", "C3", "C7"], ["C5", "C6"]]
    assert groups(path, column="phone", threshold=1) == [["C1", "C2", "C3", "C7"]]


def test_a_different_year_keeps_records_apart():
    paper = {"title": "Tides and currents", "authors": "Ng, A. and Roy, B.", "venue": "Oceans", "pages": "1-9"}
    assert groups([paper | {"year": 2018}, paper | {"year": 2019}]) == []
    assert groups([paper | {"year": 2018}, paper | {"year": None}]) == [[0, 1]]


def test_ids_times_and_constant_columns_change_nothing():
    texts = [" ".join(SENTENCES[start : start + 3]) for start in range(0, 90, 3)]
    texts += ["", "", f"{texts[0]} Thanks.", f"{texts[1][:40]} {SENTENCES[200]}"]
    rows = range(len(texts))
    table = {"message": texts, "shop": ["Main"] * len(texts), "user_id": [f"u{row * row}" for row in rows]}
    table["sent"] = [f"2024-05-01 10:{row:02}:00" for row in rows]
    assert groups(table) == groups(texts) == [[0, 32]]


def test_two_different_columns_keep_rows_of_a_wide_table_apart():
    first = {f"answer {number}": number for number in range(60)}
    assert groups([first, first | {"answer 0": 98, "answer 1": 99}, first | {"answer 2": 97}]) == [[0, 2]]


def test_a_first_column_that_counts_the_rows_is_not_compared(capsys):
    for serials in ([1, 2, 3], ["P-17", "P-20", "P-18"]):
        assert groups({"part": serials, "name": ["lamp", "desk", "Lamp"]}) == [[0, 2]]
    assert multivec.duplicates({"year": [2001, 2002, 2003], "name": ["lamp", "desk", "Lamp"]}).groups == []
    assert "Each row has its own 'year'" in capsys.readouterr().err


def test_payments_on_different_days_are_no_duplicates():
    payments = [{"day": f"2024-05-{day:02}", "shop": "Corner Cafe", "amount": 3.5 + day % 2} for day in range(1, 30)]
    assert groups(payments) == []


def test_amounts_beside_running_text_are_compared():
    text = " ".join(SENTENCES[:3])
    invoices = [{"id": row, "description": text + "!" * (row % 2), "amount": 99.5 + 7 * row} for row in range(24)]
    assert groups(invoices) == []


@pytest.mark.parametrize("amount", ["12.5", "1,200.50", "$12.50", "12%", "1.25E+01"])
def test_a_refund_or_another_amount_is_no_copy_of_a_payment(amount):
    payment = {"name": "Ann Lee", "town": "Rome", "day": "2024-05-01", "amount": amount}
    others = [payment | {"amount": other} for other in (f"-{amount}", amount.replace("2", "3"))]
    assert groups([payment, *others]) == []


def test_ids_of_other_things_are_compared():
    orders = {"order_id": [1, 2, 3], "customer_id": [613, 83, 8535], "item": ["bike", "sofa", "bike"]}
    assert groups(orders) == []
    assert groups({"Unnamed: 0": [0, 1, 2], "item_id": [613, 83, 8535], "item": orders["item"]}) == [[0, 2]]


def test_against_warns_of_columns_that_the_other_table_lacks():
    with pytest.warns(UserWarning, match="whatever they have in 'name'"):
        assert groups({"name": ["Ann", "Bob"], "town": ["Rome", "Oslo"]}, {"town": ["Oslo"]}) == [[0, 1]]


def test_the_result_is_a_table_with_the_inputs_columns():
    frame = pd.DataFrame({"text": ["a dog", "a cat", "A dog!"], "id": [7, 8, 9], "group": [1.5, 2.5, 1.5]})
    found = multivec.duplicates(frame, progress=False)
    assert pd.DataFrame(found).to_dict("list") == {
        "group": [1, 1],
        "id": [7, 9],
        "text": ["a dog", "A dog!"],
        "group (input)": [1.5, 1.5],
        "similarity": [1, 1],
    }
    assert frame[found.kept]["id"].tolist() == [7, 8]
    copy = pickle.loads(pickle.dumps(found))
    assert copy == found and copy.groups == [[7, 9]] and repr(copy) == "<multivec.Duplicates: 1 of 3 rows, in 1 group>"


def test_against_matches_only_across_the_tables():
    train, test = (
        ["a red car", "the old man", "A red car!", "the old man", ""],
        ["", "a big dog", "a red car", "a red car"],
    )
    found = multivec.duplicates(train, against=test, progress=False)
    assert found.kept.tolist() == [False, True, False, True, True] and found.groups == [[2, 0, 2]]
    assert found[1] == {
        "group": 1,
        "row": 2,
        "text": "A red car!",
        "similarity": 1,
        "match row": 2,
        "match text": "a red car",
    }


def test_against_pairs_columns_by_heading_and_joins_the_others():
    ours = {"first": ["Ann", "Bob"], "last": ["Lee", "Ray"], "town": ["Rome", "Oslo"]}
    theirs = {"Town": ["Oslo", "Rome", "Oslo"], "name": ["Eve Fox", "Ann Lee", "Ann Lee"]}
    assert groups(ours, theirs) == [[1, 0]]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["", " "], {}, "no words"),
        (["a"], {"against": []}, "no words"),
        (["a"], {"threshold": 70}, "threshold must be"),
        (["a"], {"column": "text"}, "for tables"),
        ({"a": ["x"], "b": []}, {}, "differ in length"),
        ([{"a": "x"}], {"column": "b"}, "no column 'b'"),
    ],
)
def test_bad_arguments(texts, options, message):
    with pytest.raises(InputError, match=message):
        groups(texts, **options)
