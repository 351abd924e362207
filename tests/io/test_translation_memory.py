import pytest

from multivec.base.errors import InputError
from multivec.data.io.sources import Parallel, Text

XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en-US" target-language="de-DE"><header><note>x</note></header><body><group>
<trans-unit id="a"><source>One<x ctype="lb"/>t<g>w</g>o<ph>&lt;b&gt;<sub>alt</sub></ph></source>
  <target>Eins zwei</target><alt-trans><source>no</source><target>nein</target></alt-trans></trans-unit>
<trans-unit id="b"><source>A. B.</source>
  <seg-source><mrk mtype="seg" mid="1">A.</mrk> <mrk mtype="seg" mid="2">B.</mrk></seg-source>
  <target><mrk mtype="seg" mid="2">Be.</mrk> <mrk mtype="seg" mid="1">Ah.</mrk></target></trans-unit>
<trans-unit id="c"><source>Open</source><alt-trans><target>Offen</target></alt-trans></trans-unit>
<trans-unit id="d"><source>Copy</source><target state="needs-translation">Copy</target></trans-unit>
</group><group translate="no"><trans-unit id="e"><source>x</source><target>x</target></trans-unit></group>
</body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" xmlns:m="urn:oasis:names:tc:xliff:matches:2.0"
version="2.1" srcLang="en" trgLang="de"><file id="f">
<unit id="a"><m:matches><m:match><source>no</source><target>nein</target></m:match></m:matches>
  <originalData><data id="d">code</data></originalData>
  <segment><source>One<ph id="1" subType="xlf:lb"/><pc id="2">two</pc></source>
  <target>Eins zwei</target></segment></unit>
<unit id="b"><segment><source>A.</source><target>Ah.</target></segment><ignorable><source> </source></ignorable>
  <segment><source><sc id="1"/>B.<ec startRef="1"/></source><target><mrk id="m">Be.</mrk></target></segment></unit>
<unit id="c"><segment><source>Open</source></segment></unit>
<unit id="d"><segment state="initial"><source>Copy</source><target>Copy</target></segment></unit>
</file></xliff>"""


def tmx(*units, prolog=""):
    variants = (
        "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items()) for unit in units
    )
    return (
        f'{prolog}<tmx><header srclang="EN"/><body>\n' + "".join(f"<tu>{v}</tu>\n" for v in variants) + "</body></tmx>"
    )


@pytest.mark.parametrize("content", [XLIFF_1, XLIFF_2], ids=["1.2", "2.1"])
def test_xliff(write, content):
    corpus = Parallel(write("a.xlf", content), id_column="id")
    with pytest.warns(UserWarning, match="2 of 5 units"):
        assert list(corpus.texts()) == [("One two", "Eins zwei"), ("A.", "Ah."), ("B.", "Be.")]
        assert next(Parallel(write("b", content), langs=("de", "en")).texts()) == ("Eins zwei", "One two")
    assert (corpus.langs, corpus.ids) == (("en", "de"), ["a", "b/1", "b/2"])


@pytest.mark.parametrize(
    ("tags", "langs", "found"),
    [
        ('source-language="en"', None, ("en", "tgt")),
        ('source-language="en"', ("en", "de"), ("en", "de")),
        ('source-language="en" target-language="en"', None, ("src", "tgt")),
        ('source-language="en-US" target-language="en-GB"', None, ("en-US", "en-GB")),
        ("", None, ("src", "tgt")),
    ],
)
def test_xliff_without_two_plain_languages(write, tags, langs, found):
    unit = "<trans-unit><source>a</source><target>b</target></trans-unit>"
    corpus = Parallel(write("a.xlf", f"<xliff><file {tags}><body>{unit}</body></file></xliff>"), langs=langs)
    assert (corpus.langs, list(corpus.texts())) == (found, [("a", "b")])


def test_tmx_source_language_comes_first(write):
    corpus = Parallel(write("a.xml", tmx({"de_DE": "b", "en-US": "a"}, {"EN-GB": "c", "de": "d"})))
    assert (corpus.langs, list(corpus.texts())) == (("en", "de"), [("a", "b"), ("c", "d")])


def test_a_units_own_source_language_wins(write):
    content = tmx({"de": "b", "en": "a"}).replace('"EN"', '"*all*"').replace("<tu>", '<tu srclang="en">')
    corpus = Parallel(write("a.tmx", content))
    assert (corpus.langs, list(corpus.texts())) == (("en", "de"), [("a", "b")])


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ('<x ctype="pb"/>', "a b"),
        ('<ph type="cb"/>', "a b"),
        ('<x equiv-text=" "/>', "a b"),
        ("<ph>\n</ph>", "a b"),
        ('<ph dataRef="d1"/>', "a b"),
        ('<ph dataRef="d2"/>', "ab"),
        ('<sm id="m"/><em startRef="m"/>', "ab"),
    ],
)
def test_a_code_for_a_break_keeps_words_apart(write, code, text):
    data = '<originalData><data id="d1">&lt;br/></data><data id="d2">&lt;b></data></originalData>'
    unit = f"<unit>{data}<segment><source>a{code}b</source><target>c</target></segment></unit>"
    assert list(Parallel(write("a.xlf", f"<xliff><file>{unit}</file></xliff>")).texts()) == [(text, "c")]


@pytest.mark.parametrize(
    "unit",
    [
        '<trans-unit><source>red</source><target equiv-trans="no">voiture</target></trans-unit>',
        '<unit><segment state="initial"><source>Copy</source><target>Copy</target></segment></unit>',
    ],
    ids=["not equivalent", "initial"],
)
def test_a_target_that_is_no_translation_is_left_out(write, unit):
    same = "<trans-unit><source>OK</source><target>OK</target></trans-unit>"
    with pytest.warns(UserWarning, match="1 of 2 units .* marked as not translated"):
        assert list(Parallel(write("a.xlf", f"<xliff><file>{unit}{same}</file></xliff>")).texts()) == [("OK", "OK")]


def test_a_segmented_target_keeps_its_language(write):
    source, target = (f'<mrk mtype="seg" mid="1">{text}</mrk>' for text in "ab")
    unit = f'<source>a</source><seg-source>{source}</seg-source><target xml:lang="fr">{target}</target>'
    path = write("a.xlf", f'<xliff><file source-language="en"><trans-unit>{unit}</trans-unit></file></xliff>')
    assert Parallel(path).langs == ("en", "fr")


def test_tmx_of_many_languages(write):
    path = write("a.tmx", tmx({"en": "a", "zh-TW": "b", "zh-CN": "c", "de": "d"}, {"en": "e", "zh-TW": "f"}))
    with pytest.warns(UserWarning, match="1 of 2 units"):
        assert list(Parallel(path, langs=("en", "zh-CN")).texts()) == [("a", "c")]
    for langs in (None, ("en", "fr")):
        with pytest.raises(InputError, match="en, zh-TW, zh-CN, de"):
            list(Parallel(path, langs=langs))
    with pytest.raises(InputError, match="Parallel"):
        list(Text(path))


@pytest.mark.parametrize(("declared", "saved"), [("ISO-8859-1", "latin-1"), ("UTF-16", "utf-8"), ("UTF-8", "utf-16")])
def test_declared_and_resaved_encodings(write, declared, saved):
    content = tmx({"en": "a&#x1E;b", "fr": "é"}, prolog=f'<?xml version="1.0" encoding="{declared}"?>')
    assert list(Parallel(write("a.tmx", content.encode(saved))).texts()) == [("a b", "é")]


def test_truncated_file_names_its_line(write):
    with pytest.raises(InputError, match=r"a\.tmx, line \d+: cannot read this XML"):
        list(Parallel(write("a.tmx", tmx(*[{"en": "a", "de": "b"}] * 3000)[:-30])))


def test_entities_are_never_fetched_or_multiplied(write):
    secret, dtd = write("secret", "hidden"), write("a.dtd", '<!ENTITY e "hidden">')
    bomb = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for doctype in (
        f'[<!ENTITY e SYSTEM "{secret.as_uri()}">]',
        f'SYSTEM "{dtd.as_uri()}"',
        f'[{bomb}<!ENTITY e "&e9;">]',
        "",
    ):
        with pytest.raises(InputError, match="cannot read this XML"):
            list(Parallel(write("a.tmx", tmx({"en": "&e;", "de": "b"}, prolog=f"<!DOCTYPE tmx {doctype}>"))))
    harmless = tmx({"en": "&e;", "de": "b"}, prolog='<!DOCTYPE tmx [<!ENTITY e "a">]>')
    assert list(Parallel(write("a.tmx", harmless)).texts()) == [("a", "b")]


def test_other_xml_is_refused_before_it_fills_the_memory(write):
    with pytest.raises(InputError, match="not TMX or XLIFF"):
        list(Parallel(write("a.xml", '<?xml version="1.0"?><wiki>' + "<a/>" * 1_100_000)))


@pytest.mark.parametrize(("lang", "text"), [("zh-Hant", "繁"), ("zh-HK", "繁"), ("zh-Hans", "简"), ("zh", "简")])
def test_one_script_never_stands_in_for_another(write, lang, text):
    units = [{"en": "a", "zh-CN": "简", "zh-TW": "繁"}, {"en": "a", "zh-CN": "简"}, {"en": "a", "zh-TW": "繁"}]
    with pytest.warns(UserWarning, match="1 of 3 units"):
        assert list(Parallel(write("a.tmx", tmx(*units)), langs=("en", lang)).texts()) == [("a", text)] * 2
