import gzip
import io
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import multivec
from multivec.base.errors import InputError
from multivec.base.text.block import TokenBlock
from multivec.data.io.sources import Parallel, Text

seeded = settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
LINE = st.text("ab é上\u2028", max_size=20)


def test_each_item_is_one_line():
    items = ["Two\nlines.", None, float("nan"), ["Kept", "as is"], (), 42]
    assert list(Text(items)) == [["two", "lines", "."], [], [], ["Kept", "as is"], [], ["42"]]


def test_strings_among_token_lists_use_the_given_tokenizer():
    assert list(Text(["A b.", ["C"]]).blocks("spaces")) == [TokenBlock([["A", "b."], ["C"]], had_strings=True)]


def test_generator_may_reuse_its_list_but_is_read_once():
    def lines():
        tokens = []
        for word in "ab":
            tokens[:] = [word]
            yield tokens

    text = Text(lines())
    assert list(text) == [["a"], ["b"]]
    with pytest.raises(InputError, match="only once"):
        list(text)


@pytest.mark.parametrize("item", [b"bytes", {"text": "a"}, ["a", 1], [["a"]], object()])
def test_bad_item_is_named(item):
    with pytest.raises(InputError, match="item 2"):
        list(Text(["fine", item]))


def test_pandas():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"key": ["07", "x"], "en": pandas.array(["A b", None], "string"), "de": ["c", "d"]})
    assert list(Text(frame["en"])) == [["a", "b"], []]
    assert Text(frame, column="en", id_column="key").ids == ["07", "x"]
    assert list(Text(frame.set_axis([0, 1, 2], axis=1), column=[1, 2])) == [["a", "b", "c"], ["d"]]
    assert list(Parallel(frame, langs=("de", "en")).texts()) == [("c", "A b"), ("d", "")]
    with pytest.raises(InputError, match="'key', 'en', 'de'"):
        Text(frame)


def test_folder_is_read_in_order_without_hidden_files(write, tmp_path):
    for name in ("b.de", "a.de", "c/d.de", ".hidden", ".git/config"):
        write(name, name)
    text = Text(tmp_path)
    assert (list(text.texts()), text.lang, text.size) == (["a.de", "b.de", "c/d.de"], "de", 14)
    assert list(Text(tmp_path.glob("?.de")).texts()) == ["a.de", "b.de"]


def test_a_string_in_a_list_is_a_text_even_if_a_file_has_that_name(write):
    paths = [write("a", "x"), write("b", "y")]
    assert list(Text(paths)) == [["x"], ["y"]]
    assert list(Text(list(map(str, paths))).texts()) == list(map(str, paths))


def test_queries_and_texts_to_label_may_be_names_of_files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = ["The dog sleeps.", "I drink water.", "The cat eats.", "Edit config.yaml and restart."]
    index = multivec.train(texts * 20, dim=16, threads=1, progress=False).index(texts)
    classifier = multivec.classifier(texts, ["pets", "other"] * 2, progress=False)
    before = index.search("config.yaml"), classifier.predict(["dog.jpg"])
    write("config.yaml", "a: 1\n"), write("dog.jpg", "x")
    assert (index.search("config.yaml"), classifier.predict(["dog.jpg"])) == before


@pytest.mark.parametrize("path", ["missing.txt", "https://example.invalid/a.txt", "a sentence " * 100, "a\0", ""])
def test_missing_file_is_reported_at_once(path):
    with pytest.raises(InputError, match=r"cannot read|empty"):
        Text(path)


def test_ids_must_match_the_lines():
    assert Text({"x": "a", 7: "b"}).ids == ["x", 7]
    with pytest.raises(InputError, match="2 lines, but there are 1 ids"):
        list(Text(["a", "b"], ids=["x"]))


def test_text_of_a_text_keeps_its_settings(write):
    text = Text(Text(write("a.csv", "n,body\n01,Café".encode("cp1252")), "fr", "cp1252", "body", "n"))
    assert (list(text.texts()), text.lang, text.ids) == (["Café"], "fr", ["01"])


@pytest.mark.parametrize(
    ("first", "second", "langs"),
    [
        ("news.EN", "news.de.gz", ("en", "de")),
        ("train.de-en.en", "train.de-en.de", ("en", "de")),
        ("a.pt_BR.txt", "a.en.txt", ("pt-BR", "en")),
        ("a.de", "a.hsb", ("de", "hsb")),
        ("news_en.txt", "news_fr.txt", ("en", "fr")),
        ("english.txt", "german.txt", ("en", "de")),
        ("a.txt", "b.txt", ("src", "tgt")),
        ("a.en", "b.en", ("src", "tgt")),
        ("a", "b", ("src", "tgt")),
    ],
)
def test_languages_from_names(write, first, second, langs):
    paths = write(first, "a"), write(second, gzip.compress(b"b"))
    assert Parallel(*paths).langs == langs
    assert Parallel(*paths, langs=("x", "y")).langs == ("x", "y")


@seeded
@given(st.lists(st.tuples(LINE, LINE), max_size=12))
def test_sides_stay_in_step(write, tiny_blocks, pairs):
    sides = [[pair[side] for pair in pairs] for side in (0, 1)]
    paths = [write(f"side{number}", "".join(f"{line}\n" for line in side)) for number, side in enumerate(sides)]
    for corpus in (Parallel(*paths), Parallel(paths[0], sides[1]), Parallel(pairs), Parallel(*sides)):
        assert list(corpus.texts()) == pairs
        assert all(len(first) == len(second) for first, second in corpus.blocks())
    tokens = [[line.split() for line in side] for side in sides]
    assert list(Parallel(*tokens)) == list(zip(*tokens, strict=True))


def test_each_pair_of_files_must_be_even_though_the_totals_are(write, tiny_blocks):
    english, german = [write("a.en", "1\n" * 9), write("b.en", "1\n")], [write("a.de", "1\n"), write("b.de", "1\n" * 9)]
    with pytest.raises(InputError, match=r"a\.en has 9 lines and .*a\.de has 1"):
        list(Parallel(english, german))
    assert len(list(Parallel(english, write("all.de", "1\n" * 10)))) == 10


def test_extra_empty_lines_are_named_as_the_cause(write):
    with pytest.raises(InputError, match="ends in empty lines"):
        list(Parallel(write("a.en", "a\n"), write("a.de", "b\n\n")))


@pytest.mark.parametrize("item", ["ab", ("a",), ("a", "b", "c"), {"a", "b"}])
def test_item_that_is_no_pair(item):
    with pytest.raises(InputError, match="item 1 is not a pair"):
        list(Parallel([item]))


def test_an_encoding_for_each_side(write):
    paths = write("a.fr", "é".encode("cp1252")), write("a.ru", "я".encode("koi8-r"))
    assert list(Parallel(*paths, encoding=("cp1252", "koi8-r"))) == [(["é"], ["я"])]


def test_a_pipe_whose_languages_were_read_still_gives_them_in_the_order_asked_for(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"en,de\ndog,Hund\n")))
    corpus = Parallel("-")
    assert corpus.langs == ("en", "de")
    assert list(corpus.open("spaces", langs=("de", "en")).texts()) == [("Hund", "dog")]


def test_pairs_on_standard_input_tell_their_languages(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"en,de\ndog,Hund\n")))
    corpus = Parallel("-")
    assert (corpus.langs, corpus.size, list(corpus.texts())) == (("en", "de"), None, [("dog", "Hund")])
    with pytest.raises(InputError, match="both sides"):
        Parallel("-", "-")


def test_sentences_given_as_tokens_are_reported():
    with pytest.warns(UserWarning, match=r"Parallel\(first, second\)"):
        assert list(Text(zip(["a red car"], ["ein rotes Auto"], strict=True))) == [["a red car", "ein rotes Auto"]]


def test_a_frame_of_two_columns_is_a_parallel_corpus():
    frame = pytest.importorskip("pandas").DataFrame({"German": ["Hund"], "English": ["dog"]})
    assert (Parallel(frame).langs, list(Parallel(frame).texts())) == (("de", "en"), [("Hund", "dog")])
    assert list(Parallel(frame, langs="en,de").texts()) == [("dog", "Hund")]
    assert list(Parallel(frame.set_axis(["a", "b"], axis=1), langs="de,en").texts()) == [("Hund", "dog")]
    with pytest.raises(InputError, match="en and fr"):
        Parallel(frame, langs="en,fr")


def test_sides_with_the_same_ids_in_another_order(write):
    first, second = {"a": "dog", "b": "car"}, {"b": "Auto", "a": "Hund"}
    tables = [
        write(f"{n}.csv", "id,text\n" + "".join(map("%s,%s\n".__mod__, side.items())))
        for n, side in enumerate((first, second))
    ]
    columns = map(pytest.importorskip("pandas").Series, (first, second))
    for sides in ((first, second), [Text(path, id_column="id") for path in tables], columns):
        with pytest.raises(InputError, match="'a' would be paired with 'b'"):
            list(Parallel(*sides))


def test_a_repeated_id_is_reported_and_never_looked_up():
    texts, ids = [f"a b w{number % 9}" for number in range(100)], [*range(97), 7, None, None]
    with pytest.warns(UserWarning, match=r"texts 8 and 98 have the id 7 \(repeated ids: 1\)"):
        model = multivec.train(Text(texts, ids=ids), documents="dbow", dim=16)
    assert model.nearest_documents(document=6)
    for name in (7, "7"):
        with pytest.raises(InputError, match="2 documents have the id"):
            model.nearest_documents(document=name)
    with pytest.warns(UserWarning, match="texts 1 and 2 have the id 'a'"):
        assert len(model.index(texts[:2], ids=["a", "a"])) == 2


def test_a_generator_of_dicts_is_a_table():
    def rows():
        row = {}
        for row["id"], row["en"], row["de"] in [("a", "dog", "Hund"), ("b", "cat", "Katze")]:
            yield row

    text = Text(rows(), "de", id_column="id")
    assert (list(text.texts()), text.ids) == (["Hund", "Katze"], ["a", "b"])
    assert list(Parallel(rows()).texts()) == [("dog", "Hund"), ("cat", "Katze")]


def test_a_vector_is_not_read_as_one_text_for_each_number(small_model):
    vector = small_model.embed(["the dog"], "en")[0]
    for numbers in (vector, vector.tolist()):
        with pytest.raises(InputError, match="such as a vector"):
            small_model.embed(numbers, "en")
