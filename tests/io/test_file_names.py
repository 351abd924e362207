import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec import InputError, Parallel
from multivec.data.io.file_matching import in_matching_order
from multivec.data.io.file_names import file_language, table_languages

STYLES = [
    ("en/doc{}.txt", "de/doc{}.txt.gz"),
    ("a/news{}.en", "b/news{}.de"),
    ("a/{}.de-en.en", "b/{}.de-en.de"),
    ("a/source_{}.txt", "b/target_{}.txt"),
    ("a/{}/english.txt", "b/{}/german.txt"),
    ("a/{}.txt", "b/de_{}.txt"),
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(STYLES), *[st.sets(st.integers(0, 12), min_size=2)] * 2)
def test_files_pair_by_name_or_not_at_all(style, numbers, others):
    firsts, seconds = ([name.format(number) for number in sorted(numbers)] for name in style)
    assert in_matching_order(firsts, seconds[::-1]) == seconds
    if numbers != others:
        with pytest.raises(InputError, match="no file named like"):
            in_matching_order(firsts, [style[1].format(number) for number in others])


def test_names_that_differ_only_in_punctuation_pair_with_their_like():
    assert in_matching_order(["en/a-1.txt", "en/a_1.txt"], ["de/a_1.txt", "de/a-1.txt"]) == ["de/a-1.txt", "de/a_1.txt"]


def test_a_file_may_be_listed_twice(write):
    english, german = write("en/a.txt", "one\n"), write("de/a.txt", "eins\n")
    assert len(list(Parallel([english] * 2, [german] * 2))) == 2


def test_a_file_without_its_twin_is_named(write, tmp_path):
    for lang, missing in (("en", 2), ("de", 18)):
        for number in {*range(20)} - {missing}:
            write(f"{lang}/doc{number:02}.txt", f"{lang} {number}\n")
    folders = tmp_path / "en", tmp_path / "de"
    for sides in (folders, [folder.glob("*") for folder in folders]):
        with pytest.raises(InputError, match=r"doc18\.txt, .*doc02\.txt;"):
            Parallel(*sides)
    assert len(list(Parallel(*(sorted(folder.iterdir()) for folder in folders)))) == 19


def test_folders_that_sort_differently(write, tmp_path):
    for name in ("en/a.en", "en/a.eb.en", "de/a.de", "de/a.eb.de"):
        write(name, name)
    corpus = Parallel(tmp_path / "en", tmp_path / "de")
    assert (corpus.langs, [*corpus.texts()]) == (("en", "de"), [("en/a.eb.en", "de/a.eb.de"), ("en/a.en", "de/a.de")])


@pytest.mark.parametrize("extension", ["in", "bak", "bin", "new", "src", "ref", "may", "cat", "log", "train", "test"])
def test_an_ordinary_extension_is_no_language(extension):
    assert file_language(f"corpus.{extension}") is None


def test_lists_in_an_order_that_their_names_contradict(write):
    a_en, b_en, a_de, b_de = (write(name, f"{name}\n") for name in ("a.en", "b.en", "a.de", "b.de"))
    assert list(Parallel([b_en, a_en], [b_de, a_de]).texts()) == [("b.en", "b.de"), ("a.en", "a.de")]
    with pytest.raises(InputError, match="sort both lists"):
        Parallel([a_en, b_en], [b_de, a_de])


@pytest.mark.parametrize(
    ("name", "langs"),
    [
        ("news-commentary-v16.de-en.tsv.gz", "de en"),
        ("fr-it/en-de.test.tsv", "en de"),
        ("Glossary EN_FR (2).xlsx", "en fr"),
        ("eng-deu.txt", "eng deu"),
        ("en-US_de-DE.csv", "en de"),
        ("tm_en_zh-TW.csv", "en zh-TW"),
        ("en-pt-br.tsv", "en pt-BR"),
        ("English to German.xlsx", "en de"),
        ("en-my.tsv", "en my"),
        ("de-it.tsv", "de it"),
        *[(name, "") for name in ("strings_no_id.tsv", "IT_HR.tsv", "manual_de_mt.tsv")],
        *[(name, "") for name in ("de_DE.tsv", "de-de.tsv", "pt-br.tsv", "es_AR.csv", "en-de-fr.tsv", "a.en.de.tsv")],
        *[(name, "") for name in ("to-do.csv", "my-ml.tsv", "new-bin.tsv", "standard input")],
    ],
)
def test_the_languages_in_a_tables_name(name, langs):
    assert " ".join(table_languages(name) or ()) == langs


def test_a_tables_name_stands_in_for_headings(write):
    path = write("news.de-en.tsv", "Der Hund schläft.\tThe dog sleeps.\n")
    assert (Parallel(path).langs, file_language("news.en-de.tsv")) == (("de", "en"), None)
    for langs, first in [(("en", "de"), "The"), (("en", "gsw"), "The"), (("fr", "en"), "Der")]:
        with pytest.warns(UserWarning, match="is named for de and en"):
            assert next(Parallel(path, langs=langs).texts())[0].startswith(first)
    assert Parallel(write("a.de-en.tsv", "en\tde\ndog\tHund\n")).langs == ("en", "de")
    reordered = Parallel(write("b.de-en.tsv", "target\tsource\ndog\tHund\n"))
    assert (reordered.langs, next(reordered.texts())) == (("de", "en"), ("Hund", "dog"))


def test_a_folder_of_tables_in_both_directions(write, tmp_path):
    write("a.de-en.tsv", "Hund\tdog\n"), write("b.en-de.tsv", "cat\tKatze\n")
    with pytest.warns(UserWarning, match="b.en-de.tsv is named"):
        assert list(Parallel(tmp_path).texts()) == [("Hund", "dog"), ("Katze", "cat")]
