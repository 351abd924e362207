import pytest

from multivec.base.text.languages import common_names, language_named, match_language, short_tags


@pytest.mark.parametrize(
    ("wanted", "available", "found"),
    [
        ("EN", ["de", "en"], "en"),
        ("en_US", ["en-GB", "en-us", "en"], "en-us"),
        ("en-US", ["en", "en-GB"], "en"),
        ("en", ["eng_Latn", "de"], "eng_Latn"),
        ("German", ["en", "de-DE"], "de-DE"),
        ("en", ["en-US", "en-GB"], None),
        ("e", ["en"], None),
        ("Irish", ["en", "gle"], "gle"),
        ("ar", ["eng_Latn", "arb_Arab"], "arb_Arab"),
        ("zh-Hant", ["zh-CN", "zh-TW"], "zh-TW"),
        ("Simplified Chinese", ["zh-TW", "zh-CN"], "zh-CN"),
        ("zh-TW", ["en", "zh-CN"], None),
        ("zh", ["en", "zh-TW"], "zh-TW"),
        ("sr-Latn", ["sr-Cyrl"], None),
        ("Germany", ["de"], None),
        ("sc", ["src", "tgt"], None),
    ],
)
def test_match_language(wanted, available, found):
    assert match_language(wanted, available) == found


@pytest.mark.parametrize(
    ("label", "tag"),
    [("EN_us", "en-US"), ("Deutsch", "de"), ("fil", "fil"), ("ca-es-VALENCIA", "ca-ES-valencia"), ("русский", "ru")],
)
def test_language_named(label, tag):
    assert language_named(label) == tag


@pytest.mark.parametrize("label", ["", "the", "and", "in", "src", "und", "dog", "Polishing", "de-nada", "é-", "x-y"])
def test_no_language_named(label):
    assert language_named(label) is None


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("Hindi", "hi"),
        ("Englisch", "en"),
        ("allemand", "de"),
        ("简体中文", "zh-Hans"),
        ("Farsi", "fa"),
        ("Chinese (Traditional)", "zh-Hant"),
        ("Serbian-Latin-Serbia", "sr-Latn-RS"),
        ("Chinese_Hong_Kong", "zh-HK"),
    ],
)
def test_a_language_may_be_named_in_any_language(name, tag):
    assert language_named(name) == tag


def test_a_short_tag_keeps_its_script():
    assert short_tags("en-US", "de-DE") == ("en", "de")
    assert short_tags("en-US", "zh-TW") == ("en", "zh-TW")
    assert short_tags("eng-Latn", "sr-Latn") == ("eng", "sr-Latn")


@pytest.mark.parametrize(
    ("tags", "names"),
    [
        ("en EN en-US eng English", "en en en en en"),
        ("pt pt-BR pt-PT PT_br", "pt pt-BR pt-PT pt-BR"),
        ("zh-TW zh-Hant", "zh-TW zh-TW"),
        ("fa prs", "fa prs"),
        ("en-legal en-medical", "en-legal en-medical"),
    ],
)
def test_common_names(tags, names):
    assert list(common_names(tags.split()).values()) == names.split()
