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
