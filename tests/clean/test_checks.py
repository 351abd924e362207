"""Each check, on a wrong pair beside the right one."""

import itertools
import random

import numpy as np
import pytest

import multivec
from multivec import Parallel
from multivec.jobs.clean.checks import CHECKS
from multivec.jobs.clean.word_scores import _likeliest_stretches

pytestmark = pytest.mark.filterwarnings("ignore:.*(too few|too small to learn)")

# A made-up memory that is regular enough for the checks to learn from.
PEOPLE = {"the nurse": "die Pflegerin", "the doctor": "der Arzt", "the pilot": "der Flieger", "the clerk": "der Beamte"}
VERBS = {"opens": "öffnet", "closes": "schließt", "cleans": "putzt", "paints": "malt", "checks": "prüft"}
THINGS = {
    f"{english}ox{n}": f"{german}ung{n}"
    for english, german in zip("bcdfghjk", "lmnprstv", strict=True)
    for n in "aeiouy"
}
PLACES = {"Cologne": "Köln", "Venice": "Venedig", "Geneva": "Genf", "Warsaw": "Warschau", "Denmark": "Dänemark"}


def sentence(chance):
    person, verb, thing, place = (chance.choice(list(words.items())) for words in (PEOPLE, VERBS, THINGS, PLACES))
    if chance.random() < 0.2:
        return (
            f"{person[0]} does not {verb[0][:-1]} {thing[0]} in {place[0]}",
            f"{person[1]} {verb[1]} {thing[1]} nicht in {place[1]}",
        )
    return f"{person[0]} {verb[0]} {thing[0]} in {place[0]}", f"{person[1]} {verb[1]} {thing[1]} in {place[1]}"


def memory(size=1500):
    chance = random.Random(0)
    clauses = ([sentence(chance) for _ in range(chance.randint(1, 4))] for _ in range(size))
    return [
        tuple(f"{', '.join(side).capitalize()[0]}{', '.join(side)[1:]}." for side in zip(*each, strict=True))
        for each in clauses
    ]


START = (
    "The nurse cleans boxa in Geneva, the pilot paints coxe in Venice",
    "Die Pflegerin putzt lunga in Genf, der Flieger malt munge in Venedig",
)
WRONG = {
    "negation": ("the doctor does not open doxi in Warsaw", "der Arzt öffnet nungi in Warschau"),
    "opposite": ("the doctor opens doxi in Warsaw", "der Arzt schließt nungi in Warschau"),
    "changed name": ("the doctor opens doxi in Warsaw", "der Arzt öffnet nungi in Dänemark"),
    "no counterpart": ("the doctor opens doxi in Warsaw", "der Arzt öffnet in Warschau"),
}


def findings(pairs, langs=("en", "de"), **options):
    cleaned = multivec.clean(Parallel(pairs, langs=langs), progress=False, **{"keep": ["duplicate"]} | options)
    return {finding.id - 1: finding for finding in cleaned.findings()}


@pytest.mark.parametrize("langs", [("en", "de"), None])
def test_subtle_errors_are_listed_and_right_pairs_are_not(langs, monkeypatch):
    monkeypatch.setattr("multivec.jobs.clean.checks.counterparts.COMMONEST_WORDS", 5)  # The memory has few words.
    monkeypatch.setattr("multivec.jobs.clean.checks.counterparts.RELIABLE_LINK_RATE", 0.97)
    wrong = [(f"{START[0]}, {english}.", f"{START[1]}, {german}.") for english, german in WRONG.values()]
    added = (f"{START[0]}, the clerk checks foxo.", f"{START[1]}, der Beamte prüft pungo nicht.")
    found = findings([*wrong, added, *memory()], langs, threshold=0)
    assert [found[row].reason for row in range(5)] == [*WRONG, "negation"]
    assert (
        found[1].detail == '"schließt" may mean "closes", not "opens"'
        and found[2].detail == '"warsaw" became "dänemark"'
    )
    assert not any(finding.is_rejected for finding in found.values()) and len(found) < 5 + 15


def test_english_may_be_the_translation():
    found = findings(
        [pair[::-1] for pair in [WRONG["negation"], WRONG["opposite"], *memory()]], ("de", "en"), threshold=0
    )
    assert [found[row].reason for row in (0, 1)] == ["negation", "opposite"]


def test_an_omitted_clause_is_listed():
    found = findings([(f"{START[0]}, the clerk checks foxo in Denmark.", f"{START[1]}."), *memory()], threshold=0)
    assert found[0].reason == "omitted clause" and not found[0].is_rejected


def test_a_misaligned_stretch_is_rejected_and_its_neighbours_are_not(cipher):
    rows = cipher.pairs(2000)
    pairs = [(row[0], rows[n + 1][1] if 500 <= n < 560 else row[1]) for n, row in enumerate(rows)]
    kept = multivec.clean(pairs, progress=False).kept
    assert kept[500:560].sum() <= 2 and kept[:500].all() and kept[560:].all()


@pytest.mark.parametrize("start", [0, 400])
def test_a_file_that_is_mostly_shifted_says_so_first(cipher, start):
    rows = cipher.pairs(1500)
    pairs = [(row[0], rows[n - 2][1] if n >= start else row[1]) for n, row in enumerate(rows)]
    with pytest.warns(UserWarning) as warned:
        cleaned = multivec.clean(pairs, progress=False)
    assert (cleaned.review | ~cleaned.kept)[start:].mean() > 0.95
    assert "looks misaligned" in str(warned[0].message) and "second side is 2 lines behind" in str(warned[0].message)


def test_a_memory_too_small_to_learn_from_loses_nothing_for_its_words(cipher):
    assert multivec.clean([row[:2] for row in cipher.pairs(60)], noise=0.8, progress=False).kept.all()


def test_the_likeliest_stretches_are_those_of_a_search_through_all():
    chance = np.random.default_rng(0)
    for _ in range(100):
        evidence = chance.normal(0, 2, 9)

        def total(states, evidence=evidence):
            return evidence @ states - 1.5 * np.abs(np.diff([0, *states, 0])).sum()

        assert _likeliest_stretches(evidence, 1.5).tolist() == list(max(itertools.product([0, 1], repeat=9), key=total))


@pytest.mark.parametrize(
    ("pair", "lang", "reason", "is_rejected"),
    [
        (("Take 5 mg every day.", "Nehmen Sie täglich 5000 mg."), "de", "changed number", True),
        (("Take 5 mg every day.", "Nehmen Sie täglich 5 g."), "de", "changed unit", True),
        (("The fine is $750.", "Die Strafe beträgt 750 €."), "de", "changed unit", False),
        (("It opens on 2 March.", "Es öffnet am 2. Mai."), "de", "changed date", True),
        (("Wait 30 seconds first.", "Warten Sie erst einige Sekunden."), "de", "missing number", False),
        (
            ("{n, plural, one {a guest} other {{n} guests}}", "{n, plural, one {ein Gast} other {{Zahl} Gäste}}"),
            "de",
            "placeholder or tag",
            True,
        ),
        (
            ("{n, plural, one {a guest} other {{n} guests}}", "{n, plural, eins {ein Gast} other {{n} Gäste}}"),
            "de",
            "placeholder or tag",
            True,
        ),
        (("{name} left. Call {name}.", "{name} ist weg. Rufen Sie an."), "de", "placeholder or tag", False),
        (("For the dog", "FÃ¼r den Hund"), "de", "garbled encoding", True),
        (("Well\x85 yes", "Nun\x85 ja"), "de", "garbled encoding", False),
        (("Prices rose by 5% last year.", "Fiyatlar geçen yıl %7 arttı."), "tr", "changed number", True),
        (("Open %1 now.", "%2 dosyasını aç."), "tr", "placeholder or tag", True),
        (("Prices rose by 5% last year.", "Fiyatlar geçen yıl %5 arttı."), "tr", None, False),
        (("Prices rose by 2.5% last year.", "Fiyatlar geçen yıl %2,5 arttı."), "tr", None, False),
        (('Choose "TOMORROW".', "Escolha “AMANHÃ”."), "pt", "garbled encoding", False),  # It only looks so.
    ],
)
def test_a_single_pair(pair, lang, reason, is_rejected):
    found = findings([pair], ("en", lang), threshold=0)
    assert [(each.reason, each.is_rejected) for each in found.values()] == ([(reason, is_rejected)] if reason else [])


def po_message(flag, source, target):
    if isinstance(source, str):
        return f'#, {flag}\nmsgid "{source}"\nmsgstr "{target}"\n'
    forms = "".join(f'msgstr[{number}] "{form}"\n' for number, form in enumerate(target))
    return f'#, {flag}\nmsgid "{source[0]}"\nmsgid_plural "{source[1]}"\n{forms}'


@pytest.mark.parametrize(
    ("flag", "source", "target", "is_kept"),
    [
        ("no-c-format", "You get 5% off.", "Sie erhalten 5%s Rabatt.", True),
        ("python-format", "%(name)s left. Call %(name)s.", "%(name)s ist weg. Rufen Sie an.", True),
        ("c-format", "Took %f seconds.", "Dauerte %.1g Sekunden.", True),
        ("c-format", "Cannot open %s: %m", "Kann %d nicht öffnen: %m", False),
        ("c-format", "Copied %ld files.", "%d Dateien kopiert.", False),
        ("c-format", "Copied <b>%d</b> files.", "<b>%d Dateien kopiert.", False),
        ("c-format", ("%d file", "%d files"), ("eine Datei", "%d Dateien"), True),
        ("c-format", ("One file", "%d files"), ("%d Datei", "%d Dateien"), True),
        ("c-format", ("%d file", "%d files"), ("eine Datei", "Dateien"), False),
        ("c-format", ("%d file", "%d files"), ("%s Datei", "%d Dateien"), False),
    ],
)
def test_placeholders_follow_a_po_flag(write, flag, source, target, is_kept):
    cleaned = multivec.clean(Parallel(write("de.po", po_message(flag, source, target))), threshold=0, progress=False)
    assert set(cleaned.kept) == {is_kept} and not cleaned.review.any()


@pytest.mark.parametrize(
    ("lang", "term", "approved", "source", "right", "wrong"),
    [
        ("de", "file", "Datei", "Open the files.", "Öffnen Sie die Textdateien.", "Öffnen Sie die Akten."),
        ("de", "hard disk", ["Platte", "Festplatte"], "Two hard disks", "Zwei Festplatten", "Zwei Laufwerke"),
        ("ru", "hard disk", "жёсткий диск", "on the hard disk", "на жёстком диске", "на винчестере"),
        ("pl", "folder", "teczka", "in the folder", "w teczce", "w katalogu"),
        ("uk", "network", "мережа", "in the network", "у мережі", "у системі"),
        ("tr", "account", "hesap", "Your account", "Hesabınız", "Profiliniz"),
        ("ko", "kernel", "커널", "Load the kernel.", "커널을 읽습니다.", "핵심을 읽습니다."),
        ("zh", "file", "文件", "Open the file", "打开该文件夹", "打开档案"),
    ],
)
def test_a_glossary_allows_for_inflection(lang, term, approved, source, right, wrong):
    found = findings([(source, right), (source, wrong)], ("en", lang), glossary={term: approved}, threshold=0)
    assert [(row, each.reason, each.is_rejected) for row, each in found.items()] == [(1, "glossary", False)]


def test_a_term_within_an_option_or_an_identifier_is_not_checked():
    pair = ("Use --ca-certificate or max_certificate_size.", "Nutze --ca-certificate oder max_certificate_size.")
    assert findings([pair], glossary={"certificate": "Zertifikat"}, threshold=0, keep=["untranslated"]) == {}


def test_a_longer_term_hides_a_shorter_one():
    glossary = {"disk": "Scheibe", "hard disk": "Festplatte"}
    assert findings([("The hard disk is full.", "Die Festplatte ist voll.")], glossary=glossary, threshold=0) == {}


def test_every_check_is_in_the_manual_under_a_name_of_its_own(request):
    manual = (request.config.rootpath / "docs" / "reference" / "cleaning.md").read_text("utf-8")
    assert [check.name for check in CHECKS if f"| `{check.name}` |" not in manual] == []
    assert len({check.name for check in CHECKS}) == len(CHECKS)
