import gzip
import shutil
import subprocess

import polib
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from multivec import InputError, Parallel, Text

OPEN = 'msgid "Open"\nmsgstr "Öffnen"\n'


def po(body=OPEN, lang="de", charset="UTF-8", more=""):
    fields = f'"Language: {lang}\\n"\n"Content-Type: text/plain; charset={charset}\\n"\n"{more}"'
    return f'# A title\n#, fuzzy\nmsgid ""\nmsgstr ""\n{fields}\n\n{body}'


def mo(text, encoding="utf-8"):
    return polib.pofile(text, encoding=encoding).to_binary()


def pairs(source, **options):
    return list(Parallel(source, **options).texts())


def test_only_finished_translations_are_pairs(write):
    body = (
        'msgctxt "menu"\nmsgid "Cl_ose file"\nmsgstr ""\n"Datei "\n"s_chließen"\n\n#, c-format, fuzzy\nmsgid "Open"\n'
        'msgstr "Drucken"\n\nmsgid "Save"\nmsgstr ""\n\n#~ msgid "Old"\n#~ msgstr "Alt"\n'
    )
    with pytest.warns(UserWarning, match="2 of 3 messages"):
        assert list(Parallel(write("de.po", po(body)))) == [(["close", "file"], ["datei", "schließen"])]


@pytest.mark.parametrize(
    ("rule", "forms", "expected"),
    [
        ("n != 1", "ab", [("file", "a"), ("files", "b")]),
        ("0", "a", [("file", "a"), ("files", "a")]),
        ("n==0 ? 0 : n==1 ? 1 : 2", "abc", [("file", "b"), ("files", "a"), ("files", "c")]),
        ("EXPRESSION", "abb", [("file", "a"), ("files", "b")]),
    ],
)
@pytest.mark.parametrize("save", [str, mo])
def test_plurals(write, save, rule, forms, expected):
    body = 'msgid "file"\nmsgid_plural "files"\n' + "".join(f'msgstr[{n}] "{form}"\n' for n, form in enumerate(forms))
    assert pairs(write("a", save(po(body, more=f"Plural-Forms: nplurals={len(forms)}; plural={rule};\\n")))) == expected


@pytest.mark.parametrize(
    "content",
    [
        po(charset="ISO-8859-1").encode("latin-1"),
        mo(po(charset="ISO-8859-1"), "latin-1"),
        po(charset="CHARSET").encode(),
        po().encode("utf-16"),
        po().encode("utf-8-sig"),
        po().replace("\n", "\r\n").encode(),
        po().replace("\n", "\r").encode(),
        gzip.compress(po(OPEN + "\n#.").encode()),
    ],
    ids=["latin-1", "mo", "placeholder", "utf-16", "bom", "crlf", "cr", "gzip"],
)
def test_however_it_was_saved(write, content):
    path = write("messages.po", content)
    assert (Parallel(path).langs, pairs(path)) == (("en", "de"), [("Open", "Öffnen")])


@pytest.mark.parametrize(
    ("name", "lang", "expected"),
    [
        ("fr.po", "de_DE.UTF-8", "de"),
        ("a.po", "sr@latin", "sr-Latn"),
        ("a.po", "zh_TW", "zh-TW"),
        ("a.po", "en_GB", "en-GB"),
        ("de.po", "", "de"),
        ("my-app.zh_TW.po", "", "zh-TW"),
        ("my-app-fr.po", "", "fr"),
        ("fr/LC_MESSAGES/it.po", "", "fr"),
        ("messages.po", "", "tgt"),
    ],
)
def test_the_language(write, name, lang, expected):
    corpus = Parallel(write(name, po(lang=lang)))
    assert (corpus.langs, list(corpus.texts())) == (("en", expected), [("Open", "Öffnen")])


def test_langs_orders_the_sides_and_names_the_source(write):
    path = write("de.po", po())
    assert pairs(path, langs=("de", "en")) == [("Öffnen", "Open")]
    with pytest.warns(UserWarning, match="no translations into fr"):
        assert pairs(path, langs=("fr", "de")) == [("Open", "Öffnen")]
    with pytest.raises(InputError, match="but in en and de"):
        pairs(path, langs=("en", "fr"))


def test_a_projects_folder(write, tmp_path):
    for lang in ("de", "pt", "pt_BR", "en_GB"):
        write(f"{lang}.po", po(OPEN.replace("Öffnen", lang), lang))
    write("de.mo", mo(po())), write("app.pot", po("")), write("LINGUAS", "de\n"), write("new/de.po", po(""))
    for lang in ("de", "pt", "pt_BR", "en_GB"):
        assert pairs(tmp_path, langs=("en", lang)) == [("Open", lang)]
    with pytest.raises(InputError, match="choose two"):
        pairs(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("app.pot", po('msgid "Open"\nmsgstr ""\n', ""), "template"),
        ("a.po", po(OPEN[:-3]), "line 10"),
        ("a.po", po(OPEN + "what\n"), "line 11"),
        ("a.po", po(OPEN + 'msgid "Cut"\n'), "line 11"),
        ("a.po", po(OPEN + 'msgstr "Auf"\n'), "line 11"),
        ("a.po", po(OPEN[:-1] + " " + OPEN), "line 10: a message must begin on a line of its own"),
        ("a.po", po().encode("latin-1"), "line 10: not valid"),
        ("a.po", po(charset="nothing"), "a.po.*charset"),
        ("a.mo", mo(po())[:-3], "truncated"),
        ("a.mo", mo(po())[:8] + b"\xff" * 40, "truncated"),
    ],
    ids=["template", "cut", "syntax", "no msgstr", "two msgstr", "one line", "bytes", "charset", "cut mo", "huge mo"],
)
def test_refusals(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        pairs(write(name, content))


def test_a_catalogue_is_no_text(write):
    with pytest.raises(InputError, match="Parallel"):
        list(Text(write("messages", po())))


MESSAGE = st.text('ab é"\\#\u2028\n\t', min_size=1, max_size=120).filter(str.strip)


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(MESSAGE, MESSAGE, min_size=1, max_size=4))
def test_what_is_written_is_read_back(write, messages):
    def quoted(text):
        return f'"{polib.escape(text)}"'

    body = "".join(f"msgid {quoted(first)}\nmsgstr {quoted(second)}\n\n" for first, second in messages.items())
    found = pairs(write("de.po", po(body)))
    assert [list(map(str.split, pair)) for pair in found] == [list(map(str.split, pair)) for pair in messages.items()]


def test_two_translations_are_joined_by_message(write, tmp_path):
    write("de.po", po(f'{OPEN}\nmsgctxt "state"\nmsgid "Open"\nmsgstr "Offen"\n\nmsgid "Cut"\nmsgstr "Schnitt"\n'))
    write("fr.po", po(f'msgctxt "state"\nmsgid "Open"\nmsgstr "Ouvert"\n\n{OPEN.replace("Öffnen", "Ouvrir")}', "fr"))
    assert pairs(tmp_path, langs=("de", "fr")) == [("Öffnen", "Ouvrir"), ("Offen", "Ouvert")]


def test_serbians_scripts_stay_apart(write):
    paths = [write(f"{folder}/LC_MESSAGES/a.po", po(lang="sr")) for folder in ("sr", "sr@latin")]
    assert [Parallel(path).langs[1] for path in paths] == ["sr-Cyrl", "sr-Latn"]


@pytest.mark.parametrize(
    ("charset", "written", "text"),
    [
        ("UTF-8", r"\303\226ffnen \xc3\xa4", "Öffnen ä"),
        ("UTF-8", '\\303"\n"\\226ffnen', "Öffnen"),
        ("ISO-8859-1", r"\326ffnen", "Öffnen"),
        ("UTF-8", r"\42a\12b\x5cn C:\\303\\\101", r'"a b\n C:\303\A'),
    ],
)
def test_escapes_are_bytes_in_the_charset(write, charset, written, text):
    path = write("de.po", po(f'#: src\\377\\12.c\nmsgid "Open"\nmsgstr "{written}"\n', charset=charset))
    assert pairs(path) == [("Open", text)]


@pytest.mark.parametrize(
    ("name", "lang", "more"),
    [
        ("ang/LC_MESSAGES/a.po", "ang", ""),
        ("gez/LC_MESSAGES/a.po", "", ""),
        ("ta/LC_MESSAGES/a.po", "de", ""),
        ("po/nah.po", "nah", ""),
        ("po/de.po", "de", "X-Source-Language: es\\n"),
    ],
)
def test_a_catalogue_in_another_language_never_gets_in(write, tmp_path, name, lang, more):
    write("de/LC_MESSAGES/a.po", po()), write("fr/LC_MESSAGES/a.po", po(OPEN.replace("Öffnen", "Ouvrir"), "fr"))
    write(name, po('msgid "Abrir"\nmsgstr "Other"\n', lang, more=more))
    assert pairs(tmp_path, langs=("en", "de")) == [("Open", "Öffnen")]
    assert pairs(tmp_path, langs=("fr", "de")) == [("Ouvrir", "Öffnen")]


def test_a_rare_language_is_one_like_any_other(write):
    path = write("ang/LC_MESSAGES/a.po", po(lang="ang"))
    assert Parallel(path).langs == ("en", "ang")
    with pytest.raises(InputError, match="but in en and ang"):
        pairs(path, langs=("en", "de"))


@pytest.mark.parametrize("langs", [None, ("en", "de")])
def test_a_catalogue_of_no_language_does_not_join_the_others(write, tmp_path, langs):
    write("de.po", po()), write("gez.po", po(OPEN.replace("Öffnen", "Other"), ""))
    with pytest.warns(UserWarning, match=r"left out: .*gez\.po"):
        assert pairs(tmp_path, langs=langs) == [("Open", "Öffnen")]


@pytest.mark.parametrize(
    "comment", ["#= c-format", "#checked", '#msgid "Old"', "#:main.c:12", "#,c-format", "#|", "#~"]
)
def test_any_line_that_begins_with_a_hash_is_a_comment(write, comment):
    assert pairs(write("de.po", po(f"{comment}\n{OPEN}{comment}"))) == [("Open", "Öffnen")]


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize("endianness", ["little", "big"])
def test_system_dependent_messages_are_read_as_in_the_po_file(write, tmp_path, endianness):
    body = (
        f'{OPEN}\n#, c-format\nmsgctxt "c"\nmsgid "%<PRIu64> file"\nmsgid_plural "%<PRIu64> of %<PRId32> files"\n'
        'msgstr[0] "%<PRIu64> Datei"\nmsgstr[1] "%<PRIu64> von %<PRId32>"\n\n#, c-format\nmsgid "%d"\nmsgstr "%Id"\n'
    )
    source = write("de.po", po(body, more="Plural-Forms: nplurals=2; plural=n != 1;\\n"))
    subprocess.run(["msgfmt", f"--endianness={endianness}", source, "-o", tmp_path / "de.mo"], check=True)
    assert pairs(tmp_path / "de.mo") == pairs(source) and len(pairs(source)) == 4
    with pytest.raises(InputError, match="truncated"):
        pairs(write("cut.mo", (tmp_path / "de.mo").read_bytes()[:-2]))
