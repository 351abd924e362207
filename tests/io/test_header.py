"""No row that could be data is lost, and what the user says wins."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from multivec import InputError, Parallel, Text
from multivec.data.io.datasets import read_analogies, read_dictionary, read_labelled, read_scored_pairs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
seeded = settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=list(HealthCheck))

DATA = [("dog", "Hund"), ("Good morning.", "Guten Morgen."), ("red car", "rotes Auto")]
LOOKALIKES = [("it", "es"), ("word", "translation"), ("en", "de"), ("text", "label"), ("English", "German")]


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def filled(corpus):
    return [pair for pair in corpus.texts() if any(pair)]


@seeded
@given(st.sampled_from(DATA), st.lists(st.sampled_from([*DATA, *LOOKALIKES, ()]), max_size=9))
def test_no_row_vanishes_below_a_row_of_data(write, first, rest):
    path, rows = write("a.tsv", tsv([first, *rest])), [first, *filter(None, rest)]
    assert filled(Parallel(path)) == read_dictionary(path) == rows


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
    assert list(Text(write("a.tsv", "\n".join(lines))).texts()) == lines
    rows = [("pos", "A fine film."), ("neg", "A dull film."), ("label", "text"), ("pos", "Good fun.")]
    assert read_labelled(write("b.tsv", tsv([*rows[:2], (), *rows[2:]]))) == rows
    assert read_labelled(write("c.tsv", "pos\t\npos\tGood fun.\nneg\tA dull film.\n"))[0] == ("pos", "")
    assert read_analogies(write("d", "word words sentence sentences\n"))[0][1] == "word"
    assert len(read_scored_pairs(write("e", "sun\tmoon\t3\n\nit\tes\t1\n"))) == 2


def test_data_above_a_header_that_the_user_names_is_kept(write):
    path = write("a.tsv", tsv([DATA[1], DATA[0], (), ("en", "de"), DATA[2]]))
    assert filled(Parallel(path, langs="en,de")) == [DATA[1], DATA[0], DATA[2]]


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
    assert (corpus.langs, filled(corpus)) == (("en", "de"), [("dog", "Hund"), ("cat", "Katze")])


@pytest.mark.parametrize("options", [{}, {"header": True}, {"langs": "de,en"}])
def test_captions_above_the_header(write, options):
    corpus = Parallel(write("a.csv", "Project:,Website\nDate:,2024-01-01\nde,en\nName:,Name:\nHund,dog\n"), **options)
    assert (corpus.langs, filled(corpus)) == (("de", "en"), [("Name:", "Name:"), ("Hund", "dog")])


def test_gettexts_headings(write):
    assert filled(Parallel(write("a.csv", "msgstr,msgid\nHund,dog\n"))) == [("dog", "Hund")]


def test_a_title_above_a_word_list_is_told_by_its_length(write):
    assert list(Text(write("a.csv", "Animal report\n\nword\ndog\ncat\n")).texts()) == ["dog", "cat"]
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


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("heading", ["word", "Terms", "title", "query", "search_query", "English", "Begriff", "术语"])
def test_a_usual_heading_above_words_is_known(write, heading):
    assert list(Text(write("a.csv", f"{heading}\ndog\nred car\ncat\n")).texts()) == ["dog", "red car", "cat"]


@pytest.mark.parametrize("words", [["English", "German", "French"], ["question", "answer"], ["dog", "name", "cat"]])
def test_a_heading_among_its_like_is_data(write, words):
    assert list(Text(write("a.csv", "\n".join(words))).texts()) == words
