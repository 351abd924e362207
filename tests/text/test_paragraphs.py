import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec import sample
from multivec.base.text.paragraphs import paragraphs

START, END = "Der Bauer fährt mit seinem alten Auto zum", "Markt und kauft Brot."


@pytest.mark.parametrize(
    ("page_break", "others"),
    [
        ("\n\f", []),
        ("\n\n7\n\n\f", []),
        ("\n- 7 -\n\f", []),
        ("\n\nSeite 7 von 9\n\f", []),
        ("\r\n\r\n\f  viii\r\n\r\n", []),
        ("\n\n7\n\n\f2.1. DER MARKT\n\n", ["2.1. DER MARKT"]),
        ("\n\n1 Eine Fußnote.\n\n7\n\n\f", ["1 Eine Fußnote."]),
    ],
)
def test_a_sentence_runs_over_a_page_break(page_break, others):
    assert list(paragraphs(f"{START}{page_break}{END}\n\nEnde.")) == [f"{START} {END}", *others, "Ende."]


def test_a_header_of_which_only_one_half_recurs():
    text = f"Teil 1     Der Hof\n{START}\n\fTeil 1       Der Markt\n{END}"
    assert list(paragraphs(text)) == [f"{START} {END}"]


def test_a_table_of_contents_loses_its_page_numbers():
    text = "Preface . . . . . .  ix\nthe farm........12\nThe market. . . . . . .\nAnd so......"
    assert list(paragraphs(text)) == ["Preface", "the farm", "The market", "And so......"]


def test_the_width_is_found_though_some_lines_are_twice_as_long():
    lines = [START, START, f"{START} {START}", START, START, END]
    assert list(paragraphs("\n".join(lines))) == [" ".join(lines)]


def test_a_list_is_not_wrapped_text():
    assert list(paragraphs("\n".join([START] * 5))) == [START] * 5


def test_a_chapter_starts_on_a_new_page():
    assert list(paragraphs("Das war alles.\n\n7\n\fKapitel 2\n\nEs regnet.")) == [
        "Das war alles.",
        "Kapitel 2",
        "Es regnet.",
    ]


@pytest.mark.parametrize("width", [50, 120])
def test_a_printed_book_gives_its_paragraphs_back(width):
    sentences = sample.GERMAN.read_text("utf-8").splitlines()
    texts = [" ".join(sentences[start : start + 12]) for start in range(0, 180, 12)]
    lines = "\n\n".join(textwrap.fill(text, width) for text in texts).split("\n")
    pages = [
        f"{('Das Buch', f'Teil 1    {number}')[number % 2]}\n\n"
        + "\n".join(lines[start : start + 9])
        + "\n\n© Verlag\n"
        for number, start in enumerate(range(0, len(lines), 9), 5)
    ]
    assert " ".join(paragraphs("\f".join(pages))) == " ".join(texts)
    assert all(text[-1] in ".?!" for text in paragraphs("\f".join(pages)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("new regula-\ntions", "new regulations"),
        ("new regula\u2010\n  tions", "new regulations"),
        ("Mc\u00ad\nDonald", "McDonald"),
        ("new re\u00adgu\u00ad-\n  la\u00adtions", "new regulations"),
        ("some new regulaPage 7\n\ftions.\n\nPage 8\n\f", "some new regulations."),
        ("some new\n\n7\n\fregula8\n\ftions.\n\n9\n\f", "some new regulations."),
        ("regu\u00ad\nla\u00ad\ntions of non-\nmedical use", "regulations of non-medical use"),
        ("новые пра-\n\n7\n\n\fвила", "новые правила"),
        ("well-known and well-\nknown", "well-known and well-known"),
        ("Debian-\nPaket, COVID-\n19, e-\nmail", "Debian-Paket, COVID-19, e-mail"),
        ("Frauen und Frau-\nen, Ein-\nund Ausgang", "Frauen und Frauen, Ein- und Ausgang"),
        ("a-b c-d e-f a-\nb c-\nd e-\nf long-\nterm", "a-b c-d e-f a-b c-d e-f long-term"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(text, expected):
    assert list(paragraphs(text)) == [expected]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["\n", "\n\n", "\f", " ", "-", ".", "7", "1 Note.", START, "und"]), max_size=25))
def test_any_pages_give_paragraphs_of_their_own_letters(parts):
    found = list(paragraphs("".join(parts)))
    assert all(map(str.strip, found)) and "".join(found).count("und") <= parts.count("und")
    if "\f" not in parts:
        assert [*filter(str.isalnum, "".join(found))] == [*filter(str.isalnum, "".join(parts))]
