import pytest

from multivec import InputError
from multivec.data.io.glossary import read_glossary, read_terms, write_glossary
from multivec.jobs.terms.glossary import Term

GLOSSARY = [("hard disk", ["Festplatte", "Platte"]), ("file", ["Datei"])]

TBX_2008 = """<martif type="TBX" xml:lang="en"><text><body>
<termEntry><langSet xml:lang="de-DE"><tig><term>Festplatte</term></tig>
  <ntig><termGrp><term>Platte</term><termNote type="administrativeStatus">admitted</termNote></termGrp></ntig>
  <ntig><termGrp><term>Harddisk</term><termNote type="normativeAuthorization">deprecatedTerm</termNote></termGrp></ntig>
  </langSet><langSet xml:lang="en"><tig><term>hard <hi>disk</hi></term><note>obsolete since SSDs</note></tig>
  <tig><term>fixed disk</term><termNote type="administrativeStatus">supersededTerm-admn-sts</termNote></tig></langSet>
</termEntry>
<termEntry><langSet xml:lang="en"><tig><term>file</term></tig></langSet>
  <langSet xml:lang="de-DE"><tig><term>Datei</term></tig>
  <tig><term>File</term><termNote type="forbidden">true</termNote></tig></langSet></termEntry>
<termEntry><langSet xml:lang="en"><tig><term>alone</term></tig></langSet></termEntry></body></text></martif>"""
TBX_2019 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min" xml:lang="en"><body>
<conceptEntry><langSec xml:lang="en"><termSec><term>hard disk</term></termSec></langSec>
  <langSec xml:lang="de"><termSec><term>Festplatte</term></termSec><termSec><term>Harddisk</term>
  <min:administrativeStatus>deprecatedTerm-admn-sts</min:administrativeStatus></termSec></langSec></conceptEntry>
<conceptEntry><langSec xml:lang="en"><termSec><term>hard disk</term></termSec></langSec>
  <langSec xml:lang="de"><termSec><term>Platte</term></termSec></langSec></conceptEntry>
<conceptEntry><langSec xml:lang="en"><termSec><term>file</term></termSec></langSec>
  <langSec xml:lang="de"><termSec><term>Datei</term></termSec></langSec></conceptEntry></body></tbx>"""


@pytest.mark.parametrize("langs", [("en", "de"), ("src", "tgt")])
@pytest.mark.parametrize("content", [TBX_2008, TBX_2019, TBX_2019.encode("utf-16")], ids=["2008", "2019", "utf-16"])
def test_tbx_gives_only_approved_terms(write, content, langs):
    assert read_glossary(write("a.tbx", content), langs) == GLOSSARY


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "hard disk\n\nfile\r\n alone \n"),
        ("a.txt", "hard disk\tFestplatte\nfile\tDatei\nalone\n"),
        ("a.tsv", "hard disk\tFestplatte\nfile\tDatei\nalone\t\n"),
        ("a.csv", "hard disk\nfile\nalone\n"),
        ("a.csv", "German;English\nFestplatte;hard disk\nDatei;file\n;alone\n"),
        ("a.csv", "Term,Translation\nhard disk,\nfile,\nalone,\n"),
        ("a.tbx", TBX_2008),
    ],
)
def test_terms_are_read_with_or_without_translations(write, name, content):
    assert read_terms(write(name, content), ("en", "de")) == ["hard disk", "file", "alone"]


def test_a_termbase_of_terms_to_look_up_needs_only_the_source_language(write):
    assert read_terms(write("a.tbx", TBX_2008), ("en", "fr")) == ["hard disk", "file", "alone"]
    with pytest.raises(InputError, match="has no terms in fr; its languages are de-DE, en"):
        read_terms(write("a.tbx", TBX_2008), ("fr", "en"))


def test_langs_chooses_the_direction(write):
    assert read_glossary(write("a.tbx", TBX_2008), ("de", "en"))[0] == ("Festplatte", ["hard disk"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "hard disk\tFestplatte\nhard disk\tPlatte\n\nfile\tDatei\nfile\tDatei\n"),
        ("a.csv", "Term,Translation\nhard disk,Festplatte\nhard disk,Platte\nfile,Datei\nalone,\n"),
        ("a.csv", "fr;German;English\na;Festplatte;hard disk\nb;Platte;hard disk\nc;Datei;file\n"),
    ],
)
def test_tables(write, name, content):
    assert read_glossary(write(name, content), ("en", "de")) == GLOSSARY


@pytest.mark.parametrize("kind", ["tbx", "tsv", "csv", "xlsx", "json", "jsonl"])
def test_what_terms_writes_is_read_back(tmp_path, kind):
    examples = "The file is on the hard disk.", "Die Datei ist auf der Festplatte."
    rows = [Term(term, one, 3, 0.75, *examples) for term, translations in GLOSSARY for one in translations]
    write_glossary(path := tmp_path / f"a.{kind}", Term._fields, rows, ("en", "de"), force=False)
    assert read_glossary(path, ("en", "de")) == GLOSSARY


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tbx", TBX_2019, "not in both en and fr; its languages are en, de"),
        ("a.tbx", TBX_2019[:-40], r"a.tbx, line \d: cannot read this XML"),
        ("a.tmx", "<tmx/>", "no TBX entries"),
        ("a.txt", "file\nfolder\n", "needs two columns"),
        ("a.csv", "en,fr\nfile,\n", "no term with an approved translation"),
        ("a.tbx", "\n", "is empty"),
    ],
    ids=["language", "truncated", "tmx", "one column", "no translation", "empty"],
)
def test_refusals(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_glossary(write(name, content), ("en", "fr"))


def test_a_tag_that_fits_both_sides_goes_to_the_one_that_names_it(write):
    terms = {"en-US": "color", "en-GB": "colour"}
    entry = "".join(
        f'<langSet xml:lang="{tag}"><tig><term>{term}</term></tig></langSet>' for tag, term in terms.items()
    )
    path = write("a.tbx", f"<martif><text><body><termEntry>{entry}</termEntry></body></text></martif>")
    assert read_glossary(path, ("en", "en-US")) == [("colour", ["color"])]
