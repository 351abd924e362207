import pytest

import multivec
from multivec import InputError, Parallel, Text
from multivec.data.io.naming import name_languages


def names(*langs, existing=()):
    sources = [Parallel([], langs=lang) if "," in (lang or "") else Text([], lang) for lang in langs]
    return [",".join(source.langs) for source in name_languages(sources, existing)]


@pytest.mark.parametrize("tags", [("pt-BR", "pt-PT"), ("zh-CN", "zh-TW"), ("sr-Latn", "sr-Cyrl")])
@pytest.mark.filterwarnings("ignore:no parallel corpus")
def test_languages_that_the_user_names_stay_apart(tags):
    texts = (Text(["a b c d"] * 20, lang=tag) for tag in tags)
    assert multivec.train(*texts, epochs=1, dim=8, sample=0, threads=1, progress=False).languages == tags
    assert names(tags[1], existing=tags[:1]) == [tags[1]]


def test_a_language_keeps_its_first_spelling():
    assert names("en,de", "EN", "German,en-US") == ["en,de", "en", "de,en"]
    assert names("English", "deu,fr", existing=["de", "en"]) == ["en", "de,fr"]


def test_the_sides_of_a_pair_and_a_models_languages_never_meet():
    assert names("en,en-GB", "eng") == ["en,en-GB", "en"]
    assert names("en,eng") == ["en,eng"]
    assert names("en-gb", existing=["en", "en-GB"]) == ["en-GB"]


def test_a_text_without_a_language():
    assert names(None) == names(None, existing=["und"]) == ["und"]
    assert names(None, "de") == ["de", "de"]
    assert names(None, existing=["en"]) == ["en"]
    with pytest.raises(InputError, match="in de or en"):
        names(None, "en,de")
    with pytest.raises(InputError, match="init has the languages en, de"):
        names(None, existing=["en", "de"])
