import pytest

from multivec import InputError, Parallel, Text


def test_wikiextractors_tags_are_empty_lines(write):
    path = write("wiki_00", '<doc id="1" url="https://a.invalid" title="A > B">\nA\nthe </doc> tag\n</doc>\n')
    assert list(Text(path).texts()) == ["", "A", "the </doc> tag", ""]


def test_wikiextractors_json_has_no_extension(write):
    assert list(Text(write("wiki_00", '{"id": "12", "title": "A", "text": "A caf\\u00e9."}\n')).texts()) == ["A café."]


def memory(*langs):
    variant = '<tuv xml:lang="{0}"><seg>{0} {1}</seg></tuv>'.format
    units = (f'<tu tuid="u{n}">{"".join(variant(lang, n) for lang in langs)}</tu>' for n in (1, 2))
    return f'<?xml version="1.0"?>\n<tmx><header srclang="en"/><body>{"".join(units)}</body></tmx>'


@pytest.mark.parametrize("langs", [("en", "de-DE"), ("en", "fr", "de-DE")])
def test_lang_picks_a_side_of_a_memory(write, langs):
    path = write("memory.xml", memory(*langs))
    text = Text(path, "German", id_column="id")
    assert (list(text.texts()), text.ids) == (["de-DE 1", "de-DE 2"], ["u1", "u2"])
    assert list(Text(path).open("spaces", "en").texts()) == [("en 1",), ("en 2",)]
    with pytest.raises(InputError, match=r"has no (side|unit) in .*es"):
        list(Text(path, "es"))
    with pytest.raises(InputError, match="name the side"):
        list(Text(path))


def test_lang_picks_a_side_of_a_catalogue_but_its_name_does_not(write):
    path = write("app.de.po", 'msgid "_Open"\nmsgstr "Ö_ffnen"\n')
    assert [list(Text(path, lang)) for lang in ("en", "de")] == [[["open"]], [["öffnen"]]]
    for corpus in (Text(path), Text(Text(path)), Parallel(path, path)):
        with pytest.raises(InputError, match="holds translations"):
            list(corpus)


@pytest.mark.parametrize("content", ['<?xml version="1.0"?>\n<martif/>', "<!DOCTYPE html>\n<p>a", "<html>\n<body>a"])
def test_other_markup_is_no_prose(write, content):
    with pytest.raises(InputError, match="XML or HTML"):
        list(Text(write("a", content), "en"))


def test_a_web_page_is_its_paragraphs(write):
    page = '<meta charset="latin1"><script>a()</script><h1>Café</h1><p>One <b>bold</b>\nword.'.encode("latin-1")
    assert list(Text(write("a.html", page)).texts()) == ["Café", "One bold word."]
