"""`Index.duplicates`, which knows only each text's set of words."""

import random
from pathlib import Path

import pytest
from duplicates.texts import BODIES, FOOTER, PATH

import multivec


@pytest.mark.parametrize(
    ("texts", "groups"),
    [
        (["ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ", "وصل القطار في موعده", "ذهب الولد إلى المدرسة"], [[0, 2]]),
        ([f"{body} {FOOTER}" for body in BODIES], []),
        ([f"Great talk {PATH}", f"Awful sound {PATH}"], []),
        ([*(f"{body} {FOOTER}" for body in BODIES), *(f"word{number}" for number in range(300))], []),
        ([FOOTER, "", f"{FOOTER} Thanks.", ""], [[0, 2]]),
    ],
)
def test_only_what_tells_texts_apart_counts(small_model, texts, groups):
    assert small_model.index(texts, lang="en").duplicates() == groups


def test_copies_are_found_among_texts_of_one_template(small_model):
    """Each copy shares 73% of its words with its original, and 63% with the other texts."""
    chance = random.Random(0)

    def fields(count):
        return ["".join(chance.choices("abcdefg", k=9)) for _ in range(count)]

    template = fields(20)
    originals = [template + fields(6) for _ in range(200)]
    copies = [words[:22] + fields(4) for words in originals[:60]]
    index = small_model.index([" ".join(words) for words in originals + copies], lang="en")
    assert index.duplicates() == [[row, 200 + row] for row in range(60)]
    assert index.duplicates(0.75) == []


def test_an_index_of_format_4():
    index = multivec.Index.load(Path(__file__).parent.parent / "data/models/index-4.multivec")
    groups = index.duplicates(0.1)
    assert index.duplicates(1) == [] and groups and {text_id for group in groups for text_id in group} <= set(index.ids)
