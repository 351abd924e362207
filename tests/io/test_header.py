"""No row that could be data is lost without a warning, and what the user says wins."""

import re
import warnings
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from multivec import InputError, Parallel, Text
from multivec.data.io.datasets import read_analogies, read_dictionary, read_labelled, read_scored_pairs
from multivec.data.io.sources import secondary_text

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
seeded = settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=list(HealthCheck))

DATA = [("dog", "Hund"), ("Good morning.", "Guten Morgen."), ("red car", "rotes Auto")]
LOOKALIKES = [("it", "es"), ("word", "translation"), ("en", "de"), ("text", "label"), ("English", "German")]


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def filled(corpus):
    return [pair for pair in corpus.texts() if any(pair)]


@contextmanager
def says(*decisions):
    """Asserts that there are exactly these warnings, in any order, such as "line 1 is taken for a title"."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    said = {re.search(r"line \d+ [a-z ]+", str(warning.message))[0] for warning in caught}
    assert said == set(decisions)


@seeded
@given(st.sampled_from(DATA), st.lists(st.sampled_from([*DATA, *LOOKALIKES, ()]), max_size=9))
def test_no_row_vanishes_below_a_row_of_data(write, first, rest):
    path, rows = write("a.tsv", tsv([first, *rest])), [first, *filter(None, rest)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert filled(Parallel(path)) == read_dictionary(path) == rows
    assert all(" is read as " in str(warning.message) for warning in caught)


@seeded
@given(st.lists(st.sampled_from([*DATA, *LOOKALIKES]), min_size=1, max_size=6))
def test_without_a_header_every_row_is_data(write, rows):
    path = write("a.tsv", tsv(rows))
    assert filled(Parallel(path, header=False)) == read_dictionary(path, ("en", "de"), header=False) == rows
    assert list(Text(path, column=2, header=False).texts()) == [row[1] for row in rows]


def test_a_row_like_a_header_below_sentences_is_reported(write):
    rows = [("The dog sleeps.", "Der Hund schläft."), DATA[1], ("it", "es"), ("The house.", "Das Haus.")]
    with pytest.warns(UserWarning, match="line 4 is read as data"):
        assert filled(Parallel(write("a.tsv", tsv([*rows[:2], (), *rows[2:]])))) == rows


def test_other_readers_keep_the_rows_above(write):
    lines = ["Good morning.", "", "review", "The house is old."]
    with says("line 3 is read as data"):
        assert list(Text(write("a.tsv", "\n".join(lines))).texts()) == lines
    rows = [("pos", "A fine film."), ("neg", "A dull film."), ("label", "text"), ("pos", "Good fun.")]
    with says("line 4 is read as data"):
        assert read_labelled(write("b.tsv", tsv([*rows[:2], (), *rows[2:]]))) == rows
    assert read_labelled(write("c.tsv", "pos\t\npos\tGood fun.\nneg\tA dull film.\n"))[0] == ("pos", "")
    assert read_analogies(write("d", "word words sentence sentences\n"))[0][1] == "word"
    assert len(read_scored_pairs(write("e", "sun\tmoon\t3\n\nit\tes\t1\n"))) == 2


def test_data_above_a_header_that_the_user_names_is_refused(write):
    path = write("a.tsv", tsv([DATA[1], DATA[0], (), ("en", "de"), DATA[2]]))
    with pytest.raises(InputError, match="line 4: this is the header, but line 1 above it looks like data; delete"):
        filled(Parallel(path, langs="en,de"))


@pytest.mark.parametrize(
    ("title", "options"),
    [
        ("Glossary", {}),
        ("Glossary,", {}),
        ("Exported,2024-05-01", {}),
        ("Project,Alpha", {"header": True}),
        ("Project,Alpha", {"langs": "en,de"}),
    ],
)
def test_titles_are_skipped(write, title, options):
    corpus = Parallel(write("a.csv", f"{title}\n\nen,de\ndog,Hund\ncat,Katze\n"), **options)
    with says(*(["line 1 is taken for a title"] if title == "Project,Alpha" else [])):
        assert (corpus.langs, filled(corpus)) == (("en", "de"), [("dog", "Hund"), ("cat", "Katze")])


def test_a_title_with_the_shape_of_the_data_needs_the_users_word(write):
    with says("line 2 is read as data"):
        assert len(filled(Parallel(write("a.csv", "Project,Alpha\nen,de\ndog,Hund\n")))) == 3


@pytest.mark.parametrize("header", [",Remark", ",0"])
def test_pandas_index_column(write, header):
    with says("line 1 is taken for a header"):
        assert list(Text(write("a.csv", f"{header}\n0,dog\n1,cat\n")).texts()) == ["dog", "cat"]


def test_pandas_index_column_beside_known_headings(write):
    assert list(Text(write("a.csv", ",text\n0,dog\n1,cat\n")).texts()) == ["dog", "cat"]
    assert filled(Parallel(write("b.csv", ",en,de\n0,dog,Hund\n"))) == [("dog", "Hund")]


def test_a_header_of_two_rows_with_an_empty_corner(write):
    with says("line 1 is taken for a title"):
        assert filled(Parallel(write("a.csv", ",Ours,Theirs\nid,en,de\n1,dog,Hund\n"))) == [("dog", "Hund")]


def test_unknown_names_above_pairs_of_sentences_are_read_and_reported(write):
    rows = [("Our wording", "Their wording"), DATA[1], ("The house.", "Das Haus.")]
    with says("line 1 is read as text"):
        assert filled(Parallel(write("a.tsv", tsv(rows)))) == rows


@pytest.mark.parametrize("options", [{}, {"header": True}, {"langs": "de,en"}])
def test_captions_above_the_header(write, options):
    corpus = Parallel(write("a.csv", "Project:,Website\nDate:,2024-01-01\nde,en\nName:,Name:\nHund,dog\n"), **options)
    assert (corpus.langs, filled(corpus)) == (("de", "en"), [("Name:", "Name:"), ("Hund", "dog")])


def test_gettexts_headings(write):
    assert filled(Parallel(write("a.csv", "msgstr,msgid\nHund,dog\n"))) == [("dog", "Hund")]


def test_a_title_above_a_word_list_has_several_words_and_an_empty_row_below(write):
    with says("line 1 is taken for a title", "line 3 is taken for a header"):
        assert list(Text(write("a.csv", "Animal report\n\nword\nred car\ncat\n")).texts()) == ["red car", "cat"]
    with says("line 1 is read as text", "line 3 is read as data"):
        assert list(Text(write("a.csv", "cow\n\nword\ndog\n")).texts()) == ["cow", "", "word", "dog"]


def test_any_row_can_be_declared_a_header(write):
    assert list(Text(write("a.csv", "animal\ndog\ncat\n"), header=True).texts()) == ["dog", "cat"]
    assert filled(Parallel(write("a.txt", "links;rechts\ndog;Hund\n"), header=True)) == [("dog", "Hund")]
    with pytest.raises(InputError, match="header is True"):
        Text(["a"], header=0)


def test_a_repeated_header_stays_only_if_it_could_be_data(write):
    assert filled(Parallel(write("a.tsv", tsv([DATA[0], DATA[2], DATA[0]])), header=True)) == [DATA[2], DATA[0]]
    with pytest.warns(UserWarning, match="line 3 repeats the header"):
        assert filled(Parallel(write("b.tsv", tsv([("en", "de"), DATA[0]] * 2)))) == [DATA[0]] * 2


@pytest.mark.parametrize(
    "row", ["to,zu", "to,te", "my,mon", "so,si", "be,ser", "cat,kat", "the,de", "man,run", "in,en", "it is,no es"]
)
def test_ordinary_words_are_no_languages(write, row):
    corpus = Parallel(write("a.csv", f"{row}\ndog,Hund\n"))
    assert (corpus.langs, filled(corpus)) == (("src", "tgt"), [tuple(row.split(",")), ("dog", "Hund")])


@pytest.mark.parametrize(
    ("header", "langs"),
    [
        ("en,fil", ("en", "fil")),
        ("eng_Latn,arb_Arab", ("eng", "arb")),
        ("English,Irish", ("en", "ga")),
        ("en-US,ca-ES-valencia", ("en", "ca")),
        ("en,my", ("en", "my")),
        ("de,hsb", ("de", "hsb")),
        ("ga,cy", ("ga", "cy")),
        ("zh-CN,zh-TW", ("zh-CN", "zh-TW")),
        ("sr-Latn,sr-Cyrl", ("sr-Latn", "sr-Cyrl")),
        ("Serbian (Latin),Serbian (Cyrillic)", ("sr-Latn", "sr-Cyrl")),
        ("Chinese (Simplified),Chinese (Hong Kong SAR)", ("zh-Hans", "zh-HK")),
        ("Portuguese (Brazil),Portuguese (Portugal)", ("pt-BR", "pt-PT")),
        ("English (United States),German (reviewed)", ("en", "de")),
        ("EN,JP", ("en", "ja")),
        ("en,id", ("en", "id")),
        ("English [en],French [fr]", ("en", "fr")),
        ("英語,日本語", ("en", "ja")),
        ("en-US,pt-PT", ("en", "pt-PT")),
    ],
)
def test_any_language_heads_a_column(write, header, langs):
    path = write("a.csv", f"{header}\na b,c d\n")
    assert (Parallel(path).langs, filled(Parallel(path))) == (langs, [("a b", "c d")])
    assert filled(Parallel(path, langs=langs[::-1])) == [("c d", "a b")]


@pytest.mark.parametrize("texts", [["dog", "red car", "cat"], ["The dog sleeps.", "It is red."]])
@pytest.mark.parametrize(
    "heading", ["comment", "word", "review", "Terms", "title", "query", "search_query", "English", "Begriff", "术语"]
)
def test_a_usual_heading_of_one_column_is_dropped_only_with_a_warning(write, heading, texts):
    path = write("a.csv", "\n".join([heading, *texts]))
    with says("line 1 is taken for a header"):
        assert list(Text(path).texts()) == texts
    assert list(Text(path, header=True).texts()) == list(Text(path, column=heading).texts()) == texts
    assert list(Text(path, header=False).texts()) == [heading, *texts]


def test_a_separator_at_the_end_of_each_line_makes_no_second_column(write):
    with says("line 1 is taken for a header"):
        assert list(Text(write("a.csv", "comment,\ndog,\ncat,\n")).texts()) == ["dog", "cat"]


def test_the_heading_that_the_warning_advises_settles_it(write):
    with pytest.warns(UserWarning, match='such as "text"$'):
        list(secondary_text(write("a.csv", "comment\ndog\n")))
    assert list(Text(write("a.csv", "text\ncomment\ndog\n")).texts()) == ["comment", "dog"]


@pytest.mark.parametrize("words", [["English", "German", "French"], ["question", "answer"], ["dog", "name", "cat"]])
def test_a_heading_among_its_like_is_data(write, words):
    with pytest.warns(UserWarning, match=r"line [12] is read as"):
        assert list(Text(write("a.csv", "\n".join(words))).texts()) == words


def test_a_text_column_that_is_chosen_by_its_length_is_reported(write):
    path = write("a.csv", "id,label,author,remark\n1,a,Al,The bridge is very old.\n2,b,Bo,The dog sleeps all day.\n")
    with pytest.warns(UserWarning, match="only column 'remark' is read.*--column"):
        assert next(Text(path).texts()) == "The bridge is very old."
