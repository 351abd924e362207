import pytest

from multivec import sample
from multivec.base.text.sentences import sentences


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("de", ["Dr. Meier trinkt Wasser. ", "Die Tür ist gelb. ", "Vgl. Nr. 5 im Anhang."]),
        ("en", ["Mr. Smith works for NATO. ", "He likes it."]),
        ("ru", ["Это мой стул. ", "Он стоит на ул. Мира."]),
    ],
)
def test_a_word_that_merely_ends_like_an_abbreviation_ends_a_sentence(lang, expected):
    assert list(sentences("".join(expected), lang)) == expected


@pytest.mark.parametrize(("path", "lang"), [(sample.ENGLISH, "en"), (sample.GERMAN, "de")])
def test_the_joined_sample_is_split_into_its_lines(path, lang):
    lines = path.read_text("utf-8").splitlines()
    assert [sentence.strip() for sentence in sentences(" ".join(lines), lang)] == lines


@pytest.mark.parametrize(
    ("lang", "marked"),
    [
        ("en", "It is old.[1] /It is deep.[2][note 3] /It is wide.¹,² /It is long.12 /It is red.* /So. [4] /No.†"),
        ("en", "See Fig.3 Below, or python3.9 Docs. /See Section 5.3. /Open file.[ch] now."),
        ("zh", "桥很老。[1]/他说：“好。”/“行。”/（她走了。）"),
        ("fr", "Il part. /« Il pleut. » /Elle rit. /«\u202fQuoi\u202f?\u202f» dit-il. /« Non !\u00a0»"),
        ("de", "Sie ging. /»Ja.« /Dann nicht. /„Gut.“ /Ende."),
        ("en", '"Why?" he asked. /- Hello. /- Good day! /"Why?" /He left.'),
        ("ru", "— Привет! — сказал он. /— Пока."),
        ("src", "Դպրոցը բացվել է 1995-ին:/Ժամը 10:30 է։ /Այն ունի Linux:"),
        ("en", "The capital is Yerevan (Armenian: Երևան), as he said: It is old."),
        ("src", "Τι κάνεις; /Καλά είμαι."),
        ("am", "ሰላም ነው:: /እሺ ነው፡፡ /ደህና።"),
        ("hi", "वह आया| /ठीक है | /हाँ।"),
    ],
)
def test_marks_stay_with_their_sentence(lang, marked):
    assert list(sentences(marked.replace("/", ""), lang)) == marked.split("/")
