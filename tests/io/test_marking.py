"""In PO and XLIFF a rejected unit stays in the file, marked for review, and every other byte stays as it was."""

import re
import shutil
import subprocess

import pytest

from multivec import InputError, Parallel
from multivec.data.io.rewrite.files import Rewriter

pytestmark = pytest.mark.filterwarnings("ignore")

NAMESPACE = "urn:oasis:names:tc:xliff:document"
REVIEW = ' state="needs-review-translation"'

# ⟦old⟧ is only in the input, and «new» is only in the output. A pair with the word "bad" is rejected.
FILES = {
    "de.po": """# A title\nmsgid ""\nmsgstr ""\n"Language: de\\n"\n"Content-Type: text/plain; charset=CHARSET\\n"
"Plural-Forms: nplurals=2; plural=n != 1;\\n"\n
# Ann's note\n«# MultiVec: why\n»#. from the code\n#: a.c:1\n«#, fuzzy\n»#| msgid "old"\nmsgid "bad"\nmsgstr ""\n"a"\n
#, fuzzy\nmsgid "bad and vague"\nmsgstr "vage"\n
«# MultiVec: why\n»#,« fuzzy,» c-format\nmsgctxt "c"\nmsgid "bad %d"\nmsgid_plural "bad %d"
msgstr[0] "%s"\nmsgstr[1] "b"\n
# MultiVec: mended since\nmsgid "good"\nmsgstr "schön"
#, fuzzy\n#~ msgid "old"\n#~ msgstr "alt"\n
⟦# MultiVec: an earlier reason\n⟧«# MultiVec: why\n»#= no-wrap\n«#, fuzzy\n»msgid "bad too"\nmsgstr "b"
«# MultiVec: why\n#, fuzzy\n»msgid "bad at the end"\nmsgstr "c\"""",
    "1.2.xlf": f"""<x:xliff xmlns:x="{NAMESPACE}:1.2"><x:file source-language="en" target-language="de">
  <!-- <x:trans-unit/> -->
  <x:trans-unit id="1>" resname=" approved='yes'" approved='⟦yes⟧«no»'>
    <x:source>bad</x:source>
    <x:target state = "⟦final⟧«needs-review-translation»">schön</x:target>«
    <x:note from="MultiVec">why</x:note>»
    <x:alt-trans><x:target state="final">b</x:target></x:alt-trans>
  </x:trans-unit>
  <x:trans-unit id="2" approved="yes"><x:source>good</x:source><x:target>gut</x:target></x:trans-unit>
  <x:trans-unit id="3"><x:source>-</x:source>
    <x:seg-source><x:mrk mtype="seg" mid="1">good</x:mrk> <x:mrk mtype="seg" mid="2">bad</x:mrk></x:seg-source>
    <x:target«{REVIEW}» ><x:mrk mtype="seg" mid="1">gut</x:mrk> <x:mrk mtype="seg" mid="2">b<x:x/></x:mrk></x:target>
    <x:note>Ann's note</x:note>⟦
    <x:note from="MultiVec">Segment 1: mended since</x:note>⟧«
    <x:note from="MultiVec">Segment 2: why</x:note>»
  </x:trans-unit></x:file></x:xliff>\n""",
    "2.0.xlf": f"""<xliff xmlns="{NAMESPACE}:2.0" xmlns:m="urn:m" version="2.0" srcLang="en" trgLang="de"><file id="f">
<unit id="1">
  <m:metadata/>
  «<notes><note category="MultiVec" appliesTo="target">Segment 1: why</note></notes>
  »<originalData><data id="d">b</data></originalData>
  <segment state="⟦final⟧«initial»"⟦ subState="m:x"⟧><source><sc id="1"/>bad</source>
    <target order="2"><sc id="1"/>schön</target></segment>
  <segment state="final"><source>good<ec startRef="1"/></source><target order="1">gut</target></segment>
</unit>
<unit id="2"><notes><note>Ann's</note>«<note category="MultiVec" appliesTo="target">why</note>»</notes>
  <segment« state="initial"»><source>bad</source><target>a</target></segment></unit></file></xliff>""",
    "a.sdlxliff": f"""<xliff xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"><file><trans-unit><source>-</source>
<seg-source><mrk mtype="seg" mid="1">good</mrk><mrk mtype="seg" mid="2_x0020_a">bad</mrk></seg-source>
<target«{REVIEW}»><mrk mtype="seg" mid="1">a</mrk><mrk mtype="seg" mid="2_x0020_a">b</mrk></target>«
<note from="MultiVec">Segment 2: why</note>»<sdl:seg-defs><sdl:seg id="1" conf="Translated"/>
<sdl:seg id="2 a" conf="⟦ApprovedSignOff⟧«RejectedTranslation»"/></sdl:seg-defs></trans-unit></file></xliff>""",
    "a.mqxliff": f"""<xliff xmlns:q="MQXliff"><trans-unit><source>good</source><target>a</target></trans-unit>
<trans-unit q:status="⟦ManuallyConfirmed⟧«PartiallyEdited»"><source>bad</source><target«{REVIEW}»>a</target>\
«<note from="MultiVec">why</note>»<q:minorversions/></trans-unit></xliff>""",
    "a.mxliff": f"""<xliff xmlns:m="http://www.memsource.com/mxlf/2.0"><trans-unit m:confirmed="⟦1⟧«0»">
<source>bad</source><target«{REVIEW}»>a</target>«<note from="MultiVec">why</note>»</trans-unit>
<trans-unit m:confirmed="1"><source>good</source><target>a</target></trans-unit></xliff>""",
}


def before(text):
    return re.sub("(?s)«.*?»|[⟦⟧]", "", text)


def after(text):
    return re.sub("(?s)⟦.*?⟧|[«»]", "", text)


def mark(path, reason="why", word="bad", encoding=None):
    corpus, out = Parallel(path, encoding=encoding), path.with_name(f"out.{path.name}")
    opened = corpus.open("spaces", records=True)
    pairs = zip(list(opened.texts()), opened.records, strict=False)
    rewriter = Rewriter(corpus, [out])
    assert rewriter.keeps_rejected
    rewriter.write({record.place: reason for texts, record in pairs if word in texts[0]})
    return out


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_only_the_marks_change_and_only_once(write, monkeypatch, name, encoding, end):
    monkeypatch.setattr("multivec.data.io.formats.xml_editing.BLOCK_SIZE", 5)
    text, named = FILES[name].replace("\n", end), encoding if encoding == "cp1252" else None
    out = mark(write(name, before(text).encode(encoding)), encoding=named)
    assert out.read_bytes() == after(text).encode(encoding)
    assert mark(out, "another reason", encoding=named).read_bytes() == out.read_bytes()


@pytest.mark.parametrize("name", FILES)
def test_a_marked_unit_is_not_read(write, name):
    assert {source for source, _ in Parallel(write(name, after(FILES[name]))).texts()} == {"good"}


def test_a_unit_is_read_again_once_its_state_is_changed(write):
    mended = after(FILES["2.0.xlf"]).replace('"initial"', '"translated"')
    assert [source for source, _ in Parallel(write("a.xlf", mended)).texts()] == ["bad", "good", "bad"]


def test_a_second_rejection_in_a_unit_keeps_the_first(write):
    out = mark(write("a.xlf", after(FILES["1.2.xlf"])), "also", word="good")
    assert re.findall("Segment.*?(?=<)", out.read_text("utf-8")) == ["Segment 2: why", "Segment 1: also"]


@pytest.mark.parametrize(("charset", "arrow"), [("UTF-8", "→"), ("ISO-8859-1", "&#8594;")])
def test_a_reason_is_escaped_for_xml(write, charset, arrow):
    content = f'<?xml version="1.0" encoding="{charset}"?>{before(FILES["a.mqxliff"])}'
    out = mark(write("a.xlf", content.encode(charset)), "<b> & \x01März\n→ Mai")
    assert f">&lt;b&gt; &amp; März {arrow} Mai<" in out.read_text(charset)


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize(("charset", "arrow"), [("UTF-8", "→"), ("ISO-8859-1", "\\u2192")])
def test_msgfmt_accepts_the_marks_and_leaves_out_the_messages(write, charset, arrow):
    content = before(FILES["de.po"]).replace("CHARSET", charset)
    out = mark(write("de.po", content.encode(charset)), 'März\nmsgid "x" → C:\\')
    assert f'# MultiVec: März msgid "x" {arrow} C:\\.\n' in out.read_text(charset)
    subprocess.run(["msgfmt", "-c", out, "-o", out.with_suffix(".mo")], check=True, capture_output=True)
    assert list(Parallel(out.with_suffix(".mo")).texts()) == [("good", "schön")]


def test_an_entity_that_holds_elements_is_refused(write):
    unit = "<trans-unit><source>bad &e;</source><target>a</target><note>b</note></trans-unit>"
    with pytest.raises(InputError, match="entities that hold elements"):
        mark(write("a.xlf", f'<!DOCTYPE xliff [<!ENTITY e "<g>x</g>">]><xliff>{unit}</xliff>'))


def test_other_formats_lose_their_rejected_units(write, tmp_path):
    for path in write("a.tmx", "<tmx><tu/></tmx>"), write("a.tsv", "a\tb\n"):
        assert not Rewriter(Parallel(path), [tmp_path / f"out{path.suffix}"]).keeps_rejected
