from xml.sax.saxutils import escape

import pytest

from multivec import Parallel

PHRASE = 'xmlns:m="http://www.memsource.com/mxlf/2.0"'
TRADOS = {"1": "<br>", "2": "&amp;", "3": "<nonbreakinghyphen/>", "4": "<softbreak/>", "5": "<picture/>"}


def target(write, text, root="", header="", extra=""):
    unit = f"<trans-unit><source>a</source><target>{text}</target>{extra}</trans-unit>"
    path = write("a.xlf", f'<xliff xmlns:mq="MQXliff" {root}><file>{header}<body>{unit}</body></file></xliff>')
    return next(Parallel(path).texts())[1]


@pytest.mark.parametrize(("code", "text"), list(zip(TRADOS, ["a b", "a&b", "a-b", "a b", "ab"], strict=True)))
def test_trados_defines_its_codes_in_the_header(write, code, text):
    tags = "".join(f'<tag id="{key}"><ph>{escape(original)}</ph></tag>' for key, original in TRADOS.items())
    header = f'<header><tag-defs xmlns="http://sdl.com/FileTypes/SdlXliff/1.0">{tags}</tag-defs></header>'
    assert target(write, f'a<x id="{code}"/>b', header=header) == text


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ('<ph>&lt;mq:ch val="&#10;" /&gt;</ph>', "a b"),
        ('<ph>&lt;mq:ch val="é" /&gt;</ph>', "aéb"),
        ('<ph>&lt;mq:rxt displaytext="x" val="&amp;amp;eacute;" /&gt;</ph>', "aéb"),
        ('<ph>&lt;mq:rxt displaytext="x" val="{name}" /&gt;</ph>', "ab"),
        ('<mrk mtype="x-mq-tc" mq:tctype="del">x</mrk><mrk mtype="x-mq-tc" mq:tctype="ins">y</mrk>', "ayb"),
        ('<mrk mtype="x-sdl-deleted">x</mrk><mrk mtype="x-sdl-added">y</mrk>', "ayb"),
        ("<ph>&amp;#8217;</ph>", "a’b"),
        ('<x equiv-text="-"/>', "a-b"),
        ('<cp hex="0001"/>', "a b"),
        ("{1}", "a{1}b"),
    ],
)
def test_codes_that_speak_for_themselves(write, code, text):
    assert target(write, f"a{code}b") == text


def test_phrase_writes_its_codes_as_text(write):
    marks = '<m:tunit-metadata><m:mark id="2"><m:content>&lt;w:tab/></m:content></m:mark></m:tunit-metadata>'
    assert target(write, "{b>a&lt;b}{2}{3>b&lt;3}{1}{j}{name}", PHRASE, extra=marks) == "a b {name}"
