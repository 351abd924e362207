import pytest

from multivec.base.errors import InputError
from multivec.data.io.datasets import read_analogies, read_dictionary, read_labelled, read_scored_pairs
from multivec.data.io.formats.links import read_gold_links, read_links, read_sentence_links

pytestmark = pytest.mark.filterwarnings("ignore:.*is taken for a")


@pytest.mark.parametrize(
    "content",
    [
        "word Wort\ndog  Hund\n#tag #tag\n",
        "word\tWort\ndog Hund\n\n#tag\t#tag\n",
        "# from my notes\nword Wort\n# animals\ndog Hund\n#tag #tag",
        "My own glossary\n\nGerman;English\nWort;word\nHund;dog\n#tag;#tag\n",
        "source, target\nword, Wort\ndog, Hund\n#tag, #tag\n",
        "word\tWort\t0.9\ndog\tHund\t0.8\n#tag\t#tag\t0.1\n",
        "word\ttranslation\tscore\nword\tWort\t0.9\ndog\tHund\t0.8\n#tag\t#tag\t0.1\n",
    ],
)
def test_dictionary(write, content):
    assert read_dictionary(write("a.txt", content), ("en", "de")) == [
        ("word", "Wort"),
        ("dog", "Hund"),
        ("#tag", "#tag"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "word term 7.5\nsun moon 3\nold new -0.25\n",
        "word term 7,5\nsun moon 3,0\nold new -0,25\n",
        "7,5;word;term\n3;sun;moon\n-0,25;old;new\n",
        "# A test set\n# Word 1\tWord 2\tHuman (mean)\nword\tterm\t7.5\n# more\nsun\tmoon\t3\nold\tnew\t-.25\n",
        'A title\n\nWord 2,Word 1,Score\nterm,word,"7,5"\n,,\nmoon,sun,3\nnew,old,-0.25\n',
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\nword\tterm\tN\t7.5\t1.5\nsun\tmoon\tN\t3\t2\nold\tnew\tA\t-0.25\t2\n",
        "eins,zwei,Wert\nword,term,7.5\nsun,moon,3\nold,new,-0.25\n",
        "0\tword\tterm\t7.5\n1\tsun\tmoon\t3\n2\told\tnew\t-0.25\n",
    ],
)
def test_scored_pairs(write, content):
    assert read_scored_pairs(write("a.txt", content)) == [
        ("word", "term", 7.5),
        ("sun", "moon", 3),
        ("old", "new", -0.25),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "1\tGood, very good.\n0\tBad film.\n1\tFine work.\n0\tDull stuff.\n",
        "Good, very good.;1\nBad film.;0\nFine work.;1\nDull stuff.;0\n",
        'id,Text,Label\na,"Good, very good.",1\nb,Bad film.,0\nc,Fine work.,1\nd,Dull stuff.,0\n',
        "plot\tstars\nGood, very good.\t1\nBad film.\t0\nFine work.\t1\nDull stuff.\t0\n",
        "__label__1 Good, very good.\n__label__0 Bad film.\n__label__1 Fine work.\n__label__0 Dull stuff.\n",
        "Good, very good. 1\nBad film. 0\nFine work. 1\nDull stuff. 0\n",
    ],
)
def test_labelled(write, content):
    expected = [("1", "Good, very good."), ("0", "Bad film."), ("1", "Fine work."), ("0", "Dull stuff.")]
    assert read_labelled(write("a.txt", content)) == expected


@pytest.mark.parametrize(
    "content",
    [
        ": family\nboy girl man woman\n",
        "// Our questions\n\n:family\n# a b c\nboy\tgirl\tman\twoman\t\n",
        "a;b;c;d\n: family;;;\nboy;girl;man;woman\n;;;\n",
        '": family"\nboy, girl, man, woman\n',
    ],
)
def test_analogies(write, content):
    assert read_analogies(write("a.txt", content)) == [("family", "boy", "girl", "man", "woman")]


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (read_dictionary, "dog Hund\nice cream Eis\ncat Katze\n", "line 2"),
        (read_dictionary, "ice cream Eis\ndog Hund\ncat Katze\n", None),
        (read_dictionary, "dog\ncat\n", "needs 2 columns"),
        (read_scored_pairs, "a\tb\tNaN\nc\td\t1\ne\tf\t2\n", "line 1: the score 'NaN'"),
        (read_scored_pairs, "a,b,7,5\nc,d,3,25\n", "7.5, not 7,5"),
        (read_labelled, "label,text\n", "needs rows"),
        (read_labelled, "Only some text here\nand some more\n", "no labels"),
        (read_labelled, "__label__a __label__b text\n", "line 1"),
        (read_analogies, ": s\na b c d e\n", "line 2"),
        (read_gold_links, "0-0\n0-1 1:2\n", "line 2: '1:2'"),
    ],
)
def test_doubt_is_reported(write, reader, content, message):
    with pytest.raises(InputError, match=message) if message else pytest.warns(UserWarning, match="line 1"):
        reader(write("a.txt", content))


@pytest.mark.parametrize("more_titles", ["", "Version 2\n\n"])
def test_title_of_four_words_above_the_sections_is_no_question(write, more_titles):
    path = write("a", f"Google analogy test set\n{more_titles}: capitals\nAthens Greece Oslo Norway\n")
    with pytest.warns(UserWarning, match="line 1 is taken for a title"):
        assert read_analogies(path) == [("capitals", "Athens", "Greece", "Oslo", "Norway")]


def test_many_questions_above_the_first_section_are_read(write):
    questions = read_analogies(write("a", "man king woman queen\n" * 4 + ": capitals\nAthens Greece Oslo Norway\n"))
    assert [question[0] for question in questions] == ["", "", "", "", "capitals"]


def test_first_entry_that_spells_two_rare_languages_is_an_entry(write):
    assert read_dictionary(write("a", "to zu\nmy mein\n"), ("en", "de")) == [("to", "zu"), ("my", "mein")]


def test_links(write):
    assert list(read_links(write("a", "0-0 12-3 \r\n\r\n1-1\t2p2\r\n"))) == [[(0, 0), (12, 3)], [], [(1, 1), (2, 2)]]


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("0-0 1p2\n\n2-1\n", None),
        ("1-1 2?3\n\n3-2\n", None),
        ("1-1-S 2-3-P\n\n3-2-S\n", 1),
        ("0001 1 1 S\n0001 2 3 P\n0001 4 0 S\n0003 3 2\n", None),
    ],
)
def test_gold_links(write, content, first):
    expected = [({(0, 0)}, {(0, 0), (1, 2)}), (set(), set()), ({(2, 1)}, {(2, 1)})]
    assert read_gold_links(write("a", content), first) == expected


def test_sentence_links_in_another_encoding(write):
    assert list(read_sentence_links(write("a", "[0, 1]:[0]\n".encode("utf-16-le")), "utf-16-le")) == [([1, 2], [1])]
