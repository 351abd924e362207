import bz2
import json
import lzma
import os
import pickle
import random
import struct
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from hypothesis import given, settings
from hypothesis import strategies as st

import multivec
from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.data import model_files
from multivec.data.model_files import native, word2vec_text
from multivec.data.model_files.loading import load_any
from multivec.data.model_files.text_kernel import parse_rows
from multivec.engines.neighbours.words import find_all

INPUTS = Path(__file__).parents[1] / "data/inputs"
CASES = json.loads((INPUTS / "vector-cases.json").read_text("utf-8"))


def contents(path, **options):
    [language] = model_files.load(path, **options).languages.values()
    assert language.weights.input[:].dtype == np.float32
    return language.vocabulary.words, language.weights.input[:].tolist()


def binary(rows, end=b"\n", count=None):
    body = b"".join(key + b" " + np.array(row, "<f4").tobytes() + end for key, row in rows)
    return b"%d %d\n" % (count or len(rows), len(rows[0][1])) + body


@pytest.fixture(params=["python", "compiled"])
def parser(request, monkeypatch):
    if request.param == "compiled":
        monkeypatch.setattr(word2vec_text, "_BLOCKS_WITHOUT_COMPILER", 0)


@pytest.fixture
def stored(tmp_path):
    def store(content):
        (tmp_path / "vectors").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "vectors"

    return store


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_awkward_files(case, parser):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if "error" in case:
            with pytest.raises(InputError) as error:
                contents(INPUTS / case["files"][0])
            assert all(part.lower() in str(error.value).lower() for part in case["error"])
        else:
            expected = case["expect"]["keys"], np.float32(case["expect"]["vectors"]).tolist()
            assert contents(INPUTS / case["files"][0]) == expected
    assert len(caught) == ("warning" in case)
    assert all(part.lower() in str(caught[0].message).lower() for part in case.get("warning", []))


PLAIN = "2 2\notter 0.5 1.0\nBrücke -2.0 3.0\n"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\n\n"),
        PLAIN.replace(" ", "  "),
        PLAIN.replace(" ", "\t").replace("2\n", "2\t\n"),
        "\n " + PLAIN.replace("\n", "\n  "),
        PLAIN.strip(),
        PLAIN.encode("utf-16"),
        lzma.compress(PLAIN.encode()),
        bz2.compress(binary([(b"otter", [0.5, 1]), ("Brücke".encode(), [-2, 3])])),
        binary([(b"otter", [0.5, 1]), ("Brücke".encode(), [-2, 3])])[:-1],
    ],
)
def test_other_ways_to_save_the_same(content, stored, parser):
    assert contents(stored(content)) == (["otter", "Brücke"], [[0.5, 1], [-2, 3]])


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("new york 0.5 1.0", "new york"),
        ("route 66 0.5 1.0", "route 66"),
        ("web 2.0\t0.5\t1", "web 2.0"),
        ("  0.5 1.0", " "),
        (" 0.5 1.0", ""),
        ("<html> 0.5 1.0", "<html>"),
        ("\x00\x01 0.5 1.0", "\x00\x01"),
    ],
)
@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_odd_words_in_the_first_row(header, line, word, stored, parser):
    assert contents(stored(f"{header}{line}\na 1 2\nb 3 4\n")) == ([word, "a", "b"], [[0.5, 1], [1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("0 300\n", "no vectors"),
        ("3 2\n", "0 vectors.* 3"),
        ("1 2\na 1 2\nb 3 4\n", "2 vectors.* 1"),
        ("a 1 2\n\nb 0.5 3 4\nc 1 2\n", "line 3: 3 number"),
        ("a 1 2\nb 1 3 4\nc 1 2\n", "line 2: 3 number"),
        ("2 3\nä 1 2\nb 3 4\n", "line 2: 2 number"),
        ("2 2\nä 0,5 2,0\nb 3,0 4,0\n", "line 2: '2,0' is not a number"),
        ("a 1 2\nb 1e39 2\n", "line 2: '1e39'"),
        ("a 1 2\nb 1 inf\n", "line 2: 'inf'"),
        ("a 1 2\nb 1 2e\n", "line 2: '2e'"),
        ("a 1 2\nb 1-2\n", "line 2"),
        ("a\t1\t2\nb\tnoun\t1\t2\n", "line 2: more than 2 column"),
        ("0.5 1.0 2.0\n0.25 3.0 4.0\n", "no words"),
        ("This is a corpus.\nIt has lines.\n", "not a model or a vector file"),
        ("2 2\na 1 2\ncafé 3 4\n".encode("cp1252"), "line 3.*encoding"),
        (binary([(b"Br\xfccke", [1, 2])]), "word 1.*encoding"),
        (binary([(b"a", [1, 2]), (b"b", [np.nan, 1])]), "NaN.* vector 2"),
        (binary([(b"a", [1, 2]), (b"b", [3, 4])], count=3), "truncated.* 2 .* 3"),
        (binary([(b"a", [1, 2]), (b"b", [3, 4])], count=1), "more follows"),
        (binary([(b"a", [1, 2]), (b"b c", [3, 4]), (b"d", [5, 6])]), "holds a space"),
        (pickle.dumps({"a": [1.0]}), "pickle"),
        ("<?xml version='1.0'?>\n<HTML lang='en'>", "HTML"),
    ],
)
def test_faults_are_named(content, message, stored, parser):
    with pytest.raises(InputError, match=message):
        model_files.load(stored(content))


def test_encoding(stored):
    assert contents(stored(PLAIN.encode("cp1252")), encoding="cp1252")[0] == ["otter", "Brücke"]
    assert contents(stored(binary([(b"Br\xfccke", [1, 2])])), encoding="cp1252")[0] == ["Brücke"]
    with pytest.raises(InputError, match="no encoding"):
        model_files.load(stored(PLAIN), encoding="klingon")
    with pytest.warns(UserWarning, match="UTF-8"):
        assert contents(stored("маяк".encode()[:-1] + b" 1 2\n"))[0] == ["мая\ufffd"]


@pytest.mark.parametrize(
    "content",
    ["9 2\na 1 2\n\nb 3 4\nc x\n", "a 1 2\nb 3 4\nc 5 6\n", binary([(b"a", [1, 2]), (b"b", [3, 4])], count=9)],
)
def test_limit_reads_no_further(content, stored, parser):
    assert contents(stored(content), limit=2) == (["a", "b"], [[1, 2], [3, 4]])


@pytest.mark.parametrize("limit", [0, -1, 1.5, True])
def test_a_bad_limit(limit, stored):
    with pytest.raises(InputError, match="limit"):
        model_files.load(stored(PLAIN), limit=limit)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[PLAIN.encode()], daemon=True).start()
    assert contents(pipe)[0] == ["otter", "Brücke"]


def test_many_blocks_keep_their_order_and_line_numbers(stored, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_SIZE", 100)
    words = [f"w {row}x" if row % 50 == 7 else f"w{row}" for row in range(500)]
    text = "".join(f"{word} {row} -{row}.5\n" for row, word in enumerate(words))
    with pytest.warns(UserWarning, match="duplicate"):
        loaded = contents(stored(text.replace("w300 ", "w1 0 0\nw300 ")))
    assert loaded == (words, [[row, -row - 0.5] for row in range(500)])
    with pytest.raises(InputError, match="line 401:"):
        model_files.load(stored(text.replace("w400 400", "w400")))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(
        st.builds(
            str.__mod__,
            st.sampled_from(["%r", "%.9g", "%.4f", "%+.18e", "%.30f", "%E"]),
            st.floats(width=32, allow_nan=False, allow_infinity=False),
        )
        | st.text("0123456789+-.eE", min_size=1, max_size=6),
        min_size=1,
        max_size=4,
    )
)
def test_the_kernel_agrees_with_python_or_declines(numbers):
    data = np.frombuffer(f"word {' '.join(numbers)}\n".encode(), np.uint8)
    values, key_ends = np.empty((1, len(numbers)), np.float32), np.empty(1, np.int64)
    parse_rows(data, np.array([0, len(data)]), values, key_ends)
    if key_ends[0] >= 0:
        assert (key_ends[0], values.tobytes()) == (4, np.float32([float(number) for number in numbers]).tobytes())


def test_the_kernel_takes_ordinary_rows():
    data = np.frombuffer(b"a -0.0123 1e-05\t+7. -1.234567890123456789e-02 \r\n", np.uint8)
    values, key_ends = np.empty((1, 4), np.float32), np.empty(1, np.int64)
    parse_rows(data, np.array([0, len(data)]), values, key_ends)
    assert (key_ends[0], values[0].tolist()) == (1, np.float32([-0.0123, 1e-5, 7, -0.01234567890123456789]).tolist())


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize("dim", [1, 2, 50])
def test_what_gensim_exports(is_binary, dim, tmp_path):
    vectors = KeyedVectors(dim)
    vectors.add_vectors(["a", "7", "маяк"], np.random.default_rng(dim).normal(size=(3, dim)))
    vectors.save_word2vec_format(tmp_path / "vectors", binary=is_binary)
    assert contents(tmp_path / "vectors") == (vectors.index_to_key, vectors.vectors.tolist())


def test_gensims_pickles_say_how_to_convert(tmp_path):
    for model in (KeyedVectors(3), Word2Vec()):
        model.save(str(tmp_path / "model"))
        with pytest.raises(InputError, match="save_word2vec_format"):
            model_files.load(tmp_path / "model")


def fasttext_vector(model, word):
    """As fastText defines it. Some builds' get_word_vector also scales it to length 1."""
    return model.get_input_matrix()[model.get_subwords(word)[1]].mean(axis=0)


@pytest.mark.parametrize("options", [{}, {"minn": 1, "maxn": 2, "loss": "hs"}, {"maxn": 0}])
def test_fasttext_gives_fasttexts_numbers(options, fasttext_file):
    model, path = fasttext_file(**options)
    space = model_files.load(path)
    language, has_ngrams = space.languages["und"], options.get("maxn") != 0
    words, counts = model.get_words(include_freq=True)
    assert (language.vocabulary.words, language.vocabulary.counts.tolist()) == (words, list(counts))
    words += ["gâteaux", "日本語"] * has_ngrams
    np.testing.assert_allclose(
        find_all(space, "und", words).vectors, [fasttext_vector(model, word) for word in words], atol=1e-6
    )
    assert (space.subwords is not None) == has_ngrams
    assert (
        language.weights.output is None
        if "loss" in options
        else np.array_equal(language.weights.output[:], model.get_output_matrix())
    )
    assert contents(path, limit=3) == (words[:3], language.weights.input[:3].tolist())


def test_fasttext_in_another_encoding(fasttext_file, originals, tmp_path):
    (tmp_path / "corpus").write_bytes((originals / "toy.fr").read_text("utf-8").encode("cp1252"))
    model, path = fasttext_file(tmp_path / "corpus", minn=1)
    words, vectors = contents(path, encoding="cp1252")
    expected = model["élève".encode("cp1252")]
    vectors = [np.array(vector) * np.linalg.norm(expected) / np.linalg.norm(vector) for vector in vectors]
    np.testing.assert_allclose(vectors[words.index("élève")], expected, atol=1e-6)


def test_fasttext_as_gensim_writes_it(originals, tmp_path):
    trained = FastText(corpus_file=str(originals / "toy.fr"), vector_size=4, bucket=30, min_count=1, workers=1)
    save_facebook_model(trained, str(tmp_path / "model.bin"))
    expected = load_facebook_vectors(tmp_path / "model.bin")
    words = [*expected.index_to_key, "gâteaux"]
    vectors = find_all(model_files.load(tmp_path / "model.bin"), "und", words).vectors
    np.testing.assert_allclose(vectors, expected[words], atol=1e-6)


def test_a_fasttext_classifier_loads_unless_it_is_quantised(tmp_path):
    fasttext = pytest.importorskip("fasttext")
    (tmp_path / "corpus").write_text("".join(f"__label__{row % 2} w{row} x\n" for row in range(300)))
    model = fasttext.train_supervised(str(tmp_path / "corpus"), dim=4, wordNgrams=2, bucket=9, thread=1, verbose=0)
    model.save_model(str(tmp_path / "model"))
    assert contents(tmp_path / "model") == (model.words, model.get_input_matrix()[: len(model.words)].tolist())
    model.quantize()
    model.save_model(str(tmp_path / "model"))
    with pytest.raises(InputError, match="quantised"):
        model_files.load(tmp_path / "model")


def test_npy_of_other_types_and_orders(tmp_path):
    np.save(tmp_path / "v.npy", np.asfortranarray(np.arange(6).reshape(3, 2), ">f8"))
    with pytest.raises(InputError, match=r"v\.words\.txt"):
        model_files.load(tmp_path / "v.npy")
    (tmp_path / "v.words.txt").write_bytes(b"a\r\nb c\r\nd\r\n\r\n")
    assert contents(tmp_path / "v.npy") == (["a", "b c", "d"], [[0, 1], [2, 3], [4, 5]])
    assert contents(tmp_path / "v.npy", limit=2) == (["a", "b c"], [[0, 1], [2, 3]])
    (tmp_path / "v.words.txt").write_text("a\nb\n")
    with pytest.raises(InputError, match=r"3 rows.* 2 lines"):
        model_files.load(tmp_path / "v.npy")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap")
def test_files_past_a_limit_are_refused_under_a_memory_cap(tmp_path, originals, fasttext_file):
    original, fasttext = (originals / "mono-ns.bin").read_bytes(), fasttext_file()[1].read_bytes()
    refusals = {
        b"1000000000000 2\na 1 2\n": "memory limit",
        binary([(b"a", [1, 2])], count=10**8): "memory limit",
        b"1 1000000000\na 1 2\n": "dimension",
        b"a" + b" 1" * 70_000: "dimension",
        b"a 1 2\n" * 99 + b"x" * 6_000_000: "limit",
        binary([(b"a", [1, 2]), (b"x" * 2_000_000, [1, 2])]): "limit",
        original[:39] + (10**15).to_bytes(8, "little") + original[47:]: "memory limit",
        fasttext[:8] + (10**9).to_bytes(4, "little") + fasttext[12:]: "dimension",
    }
    paths = [tmp_path / str(number) for number in range(len(refusals))]
    for path, content in zip(paths, refusals, strict=True):
        path.write_bytes(content)
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
import multivec
for path in sys.argv[1:]:
    try:
        print(multivec.load(path))
    except multivec.InputError as error:
        print(error)
"""
    printed = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True).stdout
    for line, expected in zip(printed.splitlines(), refusals.values(), strict=True):
        assert expected in line


def mutated(content, chance):
    data = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(min(len(data), chance.choice([100, len(data)])) + 1)
        extreme = chance.choice([b"\xff" * 4, b"\xff\xff\xff\x7f", b"\0" * 4, b"9", b"-", b" ", b"\n"])
        patch = chance.choice([chance.randbytes(1), extreme])
        data[at : chance.choice([at, at + 1, len(data), *[at + len(patch)] * 6])] = patch
    return bytes(data)


@pytest.mark.filterwarnings("error", "ignore::UserWarning")
@pytest.mark.parametrize("kind", ["native", "fasttext", "original", "binary", "text", "npy"])
def test_damaged_files_give_a_model_or_an_input_error(kind, tmp_path, full_space, originals, fasttext_file):
    path = tmp_path / "file"
    if kind == "native":
        native.write(full_space, path)
    elif kind in ("binary", "text", "npy"):
        model_files.export(model_files.load(originals / "mono-ns.vec"), path, lang="und", format=kind)
    content = {"fasttext": lambda: fasttext_file()[1], "original": lambda: originals / "bi.bin"}.get(kind, lambda: path)
    content, chance, refused = content().read_bytes(), random.Random(kind), 0
    for _ in range(int(os.environ.get("MULTIVEC_FUZZ_RUNS", 250))):
        path.write_bytes(mutated(content, chance))
        try:
            space = model_files.load(path, limit=chance.choice([None, None, 3]))
        except InputError:
            refused += 1
            continue
        for language in space.languages.values():
            assert language.weights.input[:].shape == (len(language.vocabulary), space.dim)
            assert kind == "native" or np.isfinite(language.weights.input[:]).all()
    assert refused


FASTTEXT_SETTINGS = struct.pack("<11i", 100, 5, 5, 5, 5, 1, 2, 2, 2_000_000, 3, 6)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (struct.pack("<2i", 793712314, 12) + FASTTEXT_SETTINGS + struct.pack("<3id", 2, 2, 100, 1e-4), "floret"),
        (b"2 1 3 6 2 2166136261 < >\n0 0.5\n1 0.5\n", "floret"),
        (FASTTEXT_SETTINGS + struct.pack("<id", 100, 1e-4), "fastText model in the format from before"),
    ],
    ids=["floret", "floret's table", "old fastText"],
)
def test_relatives_of_fasttext_are_named(write, content, name):
    with pytest.raises(InputError, match=name):
        model_files.load(write("a", content))


def test_a_fasttext_classifier_of_only_ngrams_opens_but_has_no_word_vectors(write, tmp_path):
    fasttext = pytest.importorskip("fasttext")
    corpus = write("train.txt", "__label__a red car\n__label__b blue sky\n" * 5)
    options = {"minCount": 100, "minn": 2, "maxn": 3, "bucket": 100, "dim": 4, "thread": 1, "verbose": 0}
    fasttext.train_supervised(str(corpus), **options).save_model(str(tmp_path / "m.bin"))
    stored = load_any(tmp_path / "m.bin", None, None)
    assert (stored.words, len(stored.labels), len(stored.inputs)) == ([], 2, 100)
    with pytest.raises(InputError, match="only n-grams"):
        model_files.load(tmp_path / "m.bin")


def test_a_limit_does_not_hide_a_word_list_of_the_wrong_length(tmp_path):
    np.save(tmp_path / "x.npy", np.eye(3, dtype=np.float32))
    (tmp_path / "x.words.txt").write_text("header\na\nb\nc\n")
    with pytest.raises(InputError, match="has 4 lines"):
        multivec.load(tmp_path / "x.npy", limit=2)
