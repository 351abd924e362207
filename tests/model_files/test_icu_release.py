"""A file records the ICU release that split its text, so that another release cannot split it differently unnoticed."""

import warnings
from pathlib import Path

import pytest

import multivec
from multivec.base.text import segmenter
from multivec.data.model_files import native
from multivec.data.model_files.arrays import read_arrays

STORED = Path(__file__).parents[1] / "data/models"
ENGLISH = [f"word{number}" for number in range(200)]


@pytest.fixture
def later_icu(monkeypatch):
    return lambda: monkeypatch.setattr(segmenter, "ICU_RELEASE", "99")


@pytest.fixture
def saved(make_space, tmp_path):
    def save(words, tokenizer="unicode"):
        native.write(make_space(words, tokenizer=tokenizer), tmp_path / "model")
        return tmp_path / "model"

    return save


def test_a_model_that_needs_other_dictionaries_is_refused(saved, later_icu):
    path = saved(["学校", "老师"])
    assert read_arrays(path)[1]["icu"] == segmenter.ICU_RELEASE
    later_icu()
    with pytest.raises(multivec.InputError, match=r"ICU \d+, but this MultiVec has ICU 99"):
        multivec.load(path)


def test_a_few_stray_words_only_cause_a_warning(saved, later_icu):
    path = saved([*ENGLISH, "学校"])
    later_icu()
    with pytest.warns(UserWarning, match="only a few such words"):
        assert "学校" in multivec.load(path)


@pytest.mark.parametrize(("words", "tokenizer"), [(ENGLISH, "unicode"), (["学"], "words"), (["学校"], "spaces")])
def test_a_model_that_needs_no_dictionary_opens_under_any_release(words, tokenizer, saved, later_icu):
    path = saved(words, tokenizer)
    later_icu()
    with warnings.catch_warnings(action="error"):
        assert multivec.load(path).words() == words


@pytest.mark.parametrize("kind", ["classifier", "index"])
def test_a_job_file_without_the_record_is_of_release_78_and_gains_one(kind, later_icu, tmp_path):
    path = STORED / f"{kind}-4.multivec"
    assert "icu" not in read_arrays(path)[1]
    later_icu()
    with pytest.warns(UserWarning, match=f"ICU 78.*if the {kind} is for such a language"):
        loaded = multivec.load(path)
    loaded.save(tmp_path / "again")
    assert read_arrays(tmp_path / "again")[1]["icu"] == "99"
