import pytest

from multivec.text.languages import match_language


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
    ],
)
def test_match_language(wanted, available, found):
    assert match_language(wanted, available) == found
