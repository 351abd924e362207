import csv
from pathlib import Path

import pytest

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nLanguage: {}\\n"\n\n'


def catalogue(path, lang, *pairs):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    messages = "".join(f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in pairs)
    Path(path).write_text(HEADER.format(lang) + messages, "utf-8")


@pytest.fixture
def locales(folder):
    catalogue("locales/de/app.po", "de", ("Open the file", "Akte öffnen"), ("It costs $8.", "Es kostet 8 €."))
    catalogue("locales/fr/app.po", "fr", ("Open the file", "Ouvrir le fichier"))
    catalogue("locales/it/app.po", "it", ("Open the file", ""))
    catalogue("locales/app.pot", "", ("Open the file", ""))
    Path("locales/README.txt").write_text("Not a catalogue.\n")


def test_check_passes_a_folder_with_only_warnings_and_writes_nothing(run, locales):
    before = sorted(Path().rglob("*"))
    done = run("clean locales --check")
    assert (done.status, done.out) == (0, f'{Path("locales/de/app.po")}:7: warning: changed unit: "$8" became "8 €"\n')
    assert (
        "in 2 of the folder's files" in done.err
        and "too small to learn" not in done.err
        and sorted(Path().rglob("*")) == before
    )
    assert run("clean locales --check --strict").status == 3
    assert run("clean locales --check --strict --langs en,fr").status == 0


def test_check_exits_with_3_on_a_fault(run, locales):
    catalogue("locales/es/app.po", "es", ("Yes", "Sí"), ("Take 5 mg.", "Tome 5000 mg."))
    for target in ("locales", "locales/es/app.po"):
        done = run(f"clean {target} --check")
        assert done.status == 3 and 'app.po:7: error: changed number: "5 mg" became "5000 mg"' in done.out


def test_check_enforces_a_glossary_in_the_languages_that_it_has(run, locales):
    Path("terms.csv").write_text("en,de\nfile,Datei\n", "utf-8")
    done = run("clean locales --check --glossary terms.csv")
    errors = [line for line in done.out.splitlines() if ": error: " in line]
    assert done.status == 3 and errors == [f'{Path("locales/de/app.po")}:4: error: glossary: "file" should be "Datei"']


def test_check_goes_on_after_a_broken_file_and_fails(run, locales):
    Path("locales/cs.po").write_text(HEADER.format("cs") + 'msgid "Open\nmsgstr ""\n')
    done = run("clean locales --check")
    assert done.status == 1 and "cs.po, line 4" in done.err and "changed unit" in done.out


def test_check_refuses_a_folder_without_translations_and_any_output(run, locales):
    assert "has no PO, XLIFF or TMX file" in run("clean locales/it --check").err
    assert run("clean locales --check -o out.po").status == run("clean locales/de/app.po").status == 2


def test_check_gives_the_line_of_two_files(run):
    Path("a.en").write_text("Yes\n3 dogs\n")
    Path("a.de").write_text("Ja\n4 Hunde\n")
    assert run("clean a.en a.de --check").out.startswith("a.de:2: error: changed number")


def test_a_catalogue_keeps_its_rejects_and_the_review_list_says_why(run, folder):
    catalogue("de.po", "de", ("Take 5 mg.", "Nimm 5 g."), ("It costs $8.", "Es kostet 8 €."))
    done = run("clean de.po -o clean.po --review review.csv")
    written = Path("clean.po").read_text("utf-8")
    assert "marked in the file" in done.err and written.count("fuzzy") == 1 and "Nimm 5 g." in written
    assert 'changed unit ("5 mg" became "5 g")' in written
    [row] = csv.DictReader(Path("review.csv").read_text("utf-8-sig").splitlines())
    assert (row["reason"], row["detail"]) == ("changed unit", '"$8" became "8 €"')


def test_no_output_is_replaced_if_one_cannot_be_written(run, folder):
    """A reject is too long for a spreadsheet's cell."""
    Path("a.en").write_text("Yes\n" + "3 dogs and " * 4000 + "\n")
    Path("a.de").write_text("Ja\n\n")
    Path("clean.en").write_text("old\n")
    done = run("clean a.en a.de -o clean.en -o clean.de --review review.csv --rejects rejects.xlsx")
    assert done.status == 1 and Path("clean.en").read_text() == "old\n"
    assert not any(Path(name).exists() for name in ("clean.de", "review.csv", "rejects.xlsx"))
