import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec import InputError
from multivec.data.io.documents import Document, read_document

PARAGRAPHS = [
    ["2.1. The First Heading"],
    [
        "Mr. Smith came to London on a Monday in March, as he had promised Anna Brown.",
        "It rained all day.",
        "Nobody minded.",
    ],
    ["He bought 3.5 kg of apples, e.g. Boskoop, for J. Miller and for the Queen of Denmark.", "Was that wise?"],
    [
        "Later that week the Royal Society met in Burlington House to discuss Newton, Hooke and Halley.",
        "Café prices rose.",
    ],
]
TEXTS = list(map(" ".join, PARAGRAPHS))
FASTTEXT_LABEL = [text.replace("London", "<b>London</b>").replace(" to ", "\n  to ") for text in TEXTS]
FORMS = {
    "lines.txt": "\n".join(TEXTS),
    "spaced.txt": "\r\n \r\n".join(TEXTS).encode("utf-16"),
    **{f"wrapped{n}.txt": "\n\n".join(textwrap.fill(text, n) for text in TEXTS) for n in (40, 55, 72)},
    "a.md": "---\ntitle: x\n---\n## " + "\n\n".join(TEXTS).replace("London", "[*London*](a.html)") + "\n```\ncode\n```",
    "a.HTML": "<script>a < b</script><h1>"
    + "</h1><p>".join(FASTTEXT_LABEL).replace("é", "&eacute;")
    + "<pre>code</pre>",
    "page": ('<!DOCTYPE html><meta charset="iso-8859-1">' + "<br><!-- no -->".join(FASTTEXT_LABEL)).encode("latin-1"),
    "deep.html": "<div>" * 5000 + "<div>".join(TEXTS),
}


def paragraphs_of(document):
    found = []
    for text, opens in zip(document.sentences, document.starts_paragraph, strict=True):
        found += [[]] * int(opens)
        found[-1].append(text.strip())
    return found


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_sentences(write, name):
    assert paragraphs_of(read_document(str(write(name, FORMS[name])), "en", None, False)) == PARAGRAPHS


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("de", ["Er kam z.B. Am 3. Mai nach Hause. ", "Gut. "]),
        ("ja", ["彼は来た。", "「そうだ」と言った。 "]),
        ("hi", ["वह आया। ", "ठीक है। "]),
    ],
)
def test_other_languages(lang, sentences):
    assert Document.from_paragraphs("", ["".join(sentences)], lang).sentences == sentences


def test_lines_without_spaces_are_joined_without(write):
    assert (
        read_document(str(write("a.md", "他来\n了。好。\n\n再见。")), "zh", None, False).text(0, 3)
        == "他来了。好。再见。"
    )


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('aB3.!?。「」"( \t\n\u2028😀好', max_size=30), max_size=4))
def test_no_character_is_lost_and_no_sentence_is_blank(texts):
    document = Document.from_paragraphs("", texts, "en")
    assert "".join("".join(document.sentences).split()) == "".join("".join(texts).split())
    assert all(text.strip() and "\n" not in text for text in document.sentences)


def test_a_sentence_runs_through_cues(write):
    cues = "1\n00:00:01,000 --> 00:00:03,000\nI went\n\n2\n00:00:03,000 --> 00:00:05,000\nhome now. It was late.\n\n"
    document = read_document(
        str(write("a.srt", cues + "3\n00:00:09,000 --> 00:00:10,000\n<i>Yes</i>\n")), "en", None, False
    )
    assert document.sentences == ["I went home now. ", "It was late. ", "Yes "]
    assert document.times == pytest.approx([1, 3.9, 9], abs=0.1)


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "a,b\n"), ("a.xml", "<?xml version='1.0'?><a/>"), ("a.pdf", "%PDF-1")]
)
def test_other_files_are_refused(write, name, content):
    with pytest.raises(InputError, match="plain text"):
        read_document(str(write(name, content)), "en", None, False)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.html",
            "<a>Home</a><a>About</a><p hidden>No<p>10<sup>2</sup> <a>a</a> <a>b</a>",
            ["Home", "About", "10² a b"],
        ),
        ("a.md", "!!! note\n    Mind this[^1].\n\n- [ ] Check\n\n[^1]: Why", ["Mind this.", "Check", "Why"]),
        ("a.txt", "Flour\nsalt\ntwo eggs", ["Flour", "salt", "two eggs"]),
        (
            "a.txt",
            "Der Bundesrat sprach vom Bundes-\nrat und von seinen eigenen Ein-\nund Ausgaben in unserer e-\nmail",
            ["Der Bundesrat sprach vom Bundesrat und von seinen eigenen Ein- und Ausgaben in unserer e-mail"],
        ),
    ],
)
def test_words_are_neither_glued_nor_torn(write, name, content, expected):
    assert list(map(str.strip, read_document(str(write(name, content)), "en", None, False).sentences)) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "## Dogs {#dogs}\n# Cats { #cats .wide } #\n## Mice {/* #mice */}\nCows\n{: .note}",
            ["Dogs", "Cats", "Mice", "Cows"],
        ),
        ("> [!NOTE]\n> Mind this.\n\n> [!tip]- Hint", ["Mind this.", "Hint"]),
        ('!!! note "Hint"\n    Mind this.\n\n=== "Linux"\n\n    Type it.', ["Hint", "Mind this.", "Linux", "Type it."]),
        (
            "import A from './a'\n\n[TOC]\n\n{{< tabs >}}\n{% raw %}See [it](a){target=_blank}.\n\n$$\nx\n$$",
            ["See it."],
        ),
        ("Type `[^a]`, `{#id}` or {name}, if {x=1} holds.", ["Type [^a], {#id} or {name}, if {x=1} holds."]),
        ('<h1>The ﬁrst Bundes&shy;rat<a class="headerlink">¶</a></h1>', ["The first Bundesrat"]),
    ],
)
def test_markdown_that_no_reader_sees(write, content, expected):
    assert list(map(str.strip, read_document(str(write("a.md", content)), "en", None, False).sentences)) == expected


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        *[(cue, []) for cue in ("[door slams]", "(crowd cheering)", "♪ ♪", "（笑）", "* Musik *", "- [a] - [b]")],
        ("- [sighs] - JOHN: Come in. (LAUGHS)", ["- Come in."]),
        ("[Anna] Yes. (sobbing) I [coughs] know.", ["Yes.", "I know."]),
        ("MAN 2 (on radio): Come in.", ["Come in."]),
        ("♪ Let it be ♪", ["Let it be"]),
        *[(cue, [cue]) for cue in ("(I love you.)", "He (my son) left (NATO).", "ZUTRITT: VERBOTEN")],
    ],
)
def test_sound_captions_are_left_out(write, cue, expected):
    path = write("a.srt", f"1\n00:00:01,000 --> 00:00:03,000\n{cue}\n")
    assert list(map(str.strip, read_document(str(path), "en", None, False).sentences)) == expected
