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


def differences(write, unit):
    """Whether the codes differ, for each pair of a unit."""
    opened = Parallel(write("a.xlf", f"<xliff {PHRASE}>{unit}</xliff>")).open("spaces", records=True)
    return [next(opened.records).codes_differ for _ in list(opened.texts())]


BOLD = '<bpt i="{0}">&lt;b></bpt>a<ept i="{0}">&lt;/b></ept>'.format


@pytest.mark.parametrize(
    ("source", "target", "differ"),
    [
        ('<pc id="1">a</pc>', '<sc id="1"/>a<ec startRef="1"/>', False),
        ('<pc id="1">a</pc>', '<pc id="1">a</pc><pc id="2" copyOf="1">b</pc>', False),
        ('<pc id="1">a</pc>', '<pc id="2">a</pc>', True),
        ('<pc id="1">a</pc>', '<sc id="1"/>a', True),
        ('<g id="1">a</g>', '<bx id="1"/>a<ex id="2" rid="1"/>', False),
        ('<g id="1">a %s</g>', '<g id="1">a</g> %s', False),
        ('<x id="1"/>a<x id="2"/>', '<x id="2"/>a<x id="1"/>', False),
        ('<x id="1"/>a<x id="2"/>', '<x id="2"/>a', True),
        ("a", 'a<x id="1"/>', True),
        ("a", '<pc id="1" type="fmt" subType="xlf:i">a</pc>', False),
        ("a", BOLD(1), False),
        (BOLD(1), "a", True),
        (BOLD(1) + BOLD(2), BOLD(1), False),
        ("a", "a<ph>%s</ph>", True),
        ("<ph>&lt;img/></ph>a<ph>&lt;img/></ph>", "<ph>&lt;img/></ph>a", True),
        ('<ph>&lt;a href="%s"></ph>a', '<ph>&lt;a href="%d"></ph>a', True),
        ('a<x id="1" ctype="lb"/>b', "a b", False),
        ("a b", "a<ph>&amp;nbsp;</ph>b", False),
        ('a<x id="1"/>', 'a<mrk mtype="x-sdl-deleted"><x id="1"/></mrk>', True),
        ("a", 'a<mrk mtype="x-sdl-deleted"><x id="1"/></mrk>', False),
        ("a{1}", "a", True),
        ("a", "{i>a&lt;i}", False),
    ],
)
def test_codes_differ_only_if_one_is_lost_or_cannot_be_merged(write, source, target, differ):
    assert differences(write, f"<trans-unit><source>{source}</source><target>{target}</target></trans-unit>") == [
        differ
    ]


@pytest.mark.parametrize(("second_target", "differ"), [('b<ph id="1"/>', [False, False]), ("b", [True, False])])
def test_a_code_may_move_to_another_segment_of_its_unit(write, second_target, differ):
    segment = "<segment><source>{}</source><target>{}</target></segment>".format
    segments = segment('a<ph id="1"/>', "a") + segment("b", second_target)
    assert differences(write, f"<unit>{segments}</unit>") == differ
