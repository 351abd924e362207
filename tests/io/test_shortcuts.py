import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec import Parallel

MENU = [("_File", "_Datei"), ("&Edit", "&Bearbeiten"), ("~View", "~Ansicht")]


def read(pairs):
    return [pair for sides in Parallel(pairs).blocks() for pair in zip(*(side.lines() for side in sides), strict=True)]


@pytest.mark.parametrize("mark", "_&~")
@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (("Cl_ose file", "Datei s_chließen"), ("Close file", "Datei schließen")),
        (("_Open...", "開く(_O)..."), ("Open...", "開く...")),
        (("Open", "打开（_O）"), ("Open", "打开")),
        (("E_xtension", "Erweiterung"), ("Extension", "Erweiterung")),
        (("Na_vigation", "Na_vigation"), ("Navigation", "Navigation")),
        (("Show can_vas", "Leinwand an_zeigen"), ("Show canvas", "Leinwand anzeigen")),
        (("_Rename user_name", "user_name _ändern"), ("Rename user_name", "user_name ändern")),
        (("R&D _budget", "_Etat für F&E"), ("R&D budget", "Etat für F&E")),
    ],
)
def test_marks_are_no_part_of_words(mark, written, plain):
    marked = tuple(text.replace("_", mark).replace(f"user{mark}", "user_") for text in written)
    assert read([*MENU, marked])[-1] == plain


@pytest.mark.parametrize(
    "pair",
    [
        ("Use snake_case", "Nimm snake_case"),
        ("invalid user_name", "ungültiger benutzer_name"),
        ("Set PAGE_WIDTH", "SEITEN_BREITE setzen"),
        ("R&D at AT&T", "F&E bei AT&T"),
        ("Date&Time", "Datum & Zeit"),
        ("Takes ~5 min", "Dauert ~6 min"),
        ("See ~/.config or ~root", "Siehe ~/.config oder ~root"),
        ("Call _exit or __init__", "Rufe _exit oder __init__"),
        ("A&nbsp;b ?a=1&b=2", "C&nbsp;d ?a=1&c=2"),
        ("Be _very good_ now", "Sei _sehr gut_ jetzt"),
        ("fts_read failed", "fts_readに失敗"),
    ],
)
def test_what_only_looks_like_a_mark_stays(pair):
    assert read([*MENU, pair])[-1] == pair


def test_prose_is_left_alone():
    pairs = [("Ask ~Anna", "Frag ~Ben")] + [("a dog", "ein Hund")] * 300
    assert read(pairs) == pairs


def test_files_of_any_format_and_block_size(write, tiny_blocks):
    rows = [("No file.", "Keine Datei.")] * 20 + MENU
    units = "".join(f"<trans-unit><source>{a}</source><target>{b}</target></trans-unit>" for a, b in rows)
    for corpus in (
        Parallel(write("a.tsv", "".join(f"{a}\t{b}\n" for a, b in rows))),
        Parallel(write("a.xlf", f"<xliff>{units.replace('&', '&amp;')}</xliff>")),
        Parallel(*(write(str(side), "\n".join(row[side] for row in rows)) for side in (0, 1))),
    ):
        assert (list(corpus)[-2], list(corpus.texts())) == ((["edit"], ["bearbeiten"]), rows)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(*[st.text("aB 5_&~()開", max_size=8)] * 2), max_size=5))
def test_lines_stay_in_step_and_can_be_handed_back(pairs):
    assert list(Parallel(MENU + pairs).texts()) == MENU + pairs
    assert len(read(MENU + pairs)) == len(MENU + pairs)


def test_a_capitalised_name_within_a_sentence_keeps_its_underscore():
    corpus = Parallel(["_Open", "Set the Content_type header."], ["Ö_ffnen", "Setze Content_type."])
    assert [first for first, _ in corpus] == [["open"], ["set", "the", "content_type", "header", "."]]
