import csv
import dataclasses
import json
import random

import numpy as np
import openpyxl
import pytest
from gensim.models import KeyedVectors
from hypothesis import example, given, settings
from hypothesis import strategies as st

from multivec.base.errors import InputError
from multivec.base.text.tokenizers import rules_for, tokenize
from multivec.data import model_files
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.storage import Storage
from multivec.model import Model

WORDS = ["the", "a", "brücke", "οδός", "日", ",", "=1+1", "10\xa0km", "Apple"]
TEXTS = ["The BRÜCKE, a\u3000ΟΔΌΣ 日本 apple", "", "aunknown", "Apple =1+1", "the " * 600 + "a " * 600]


@pytest.fixture
def space(make_space):
    return make_space(WORDS, tokenizer="words")


@pytest.mark.parametrize("name", ["v.vec", "v.TXT", "v.vec.gz", "v.bin", "v.w2v.bz2"])
@pytest.mark.parametrize("weights", ["input", "output", "sum", "concat"])
def test_gensim_reads_the_same_numbers(space, tmp_path, name, weights):
    model_files.export(space, tmp_path / name, lang="en", weights=weights)
    read = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name.startswith(("v.bin", "v.w2v")))
    assert read.index_to_key == WORDS
    assert np.array_equal(read.vectors, space.languages["en"].weights.matrix(weights))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    words=st.lists(st.text(max_size=5) | st.sampled_from(["1", "nan", "2.5"]), min_size=1, max_size=4, unique=True),
    name=st.sampled_from(["v.vec", "v.bin", "v.npy", "v.npy.gz", "v.vec.zip"]),
    dim=st.integers(1, 3),
)
def test_an_export_loads_again_or_is_refused(words, name, dim, make_space, tmp_path_factory):
    space, folder = make_space(words, dim), tmp_path_factory.mktemp("export")
    try:
        model_files.export(space, folder / name, lang="en")
    except InputError:
        assert not all(word.isalnum() for word in words)
        assert not list(folder.iterdir())
    else:
        loaded = model_files.load(folder / name).languages["und"]
        assert loaded.vocabulary.words == words
        assert np.array_equal(loaded.weights.input[:], space.languages["en"].weights.input[:])


def test_a_smaller_file(space, tmp_path):
    expected = space.languages["en"].weights.input[:3].astype(np.float16)
    for name in ("v.npy", "v.vec"):
        model_files.export(space, tmp_path / name, lang="en", limit=3, float16=True)
    assert np.load(tmp_path / "v.npy").tobytes() == expected.tobytes()
    assert (tmp_path / "v.words.txt").read_text("utf-8") == "the\na\nbrücke\n"
    assert np.array_equal(KeyedVectors.load_word2vec_format(tmp_path / "v.vec").vectors.astype(np.float16), expected)


@pytest.mark.parametrize(
    ("word", "name", "options", "message"),
    [
        ("new york", "v.vec", {}, "cannot hold 'new york'"),
        ("new york", "v.bin", {}, "cannot hold"),
        ("a\nb", "v.npy", {}, "cannot hold"),
        ("\xa0", "v.tsv", {}, "cannot hold"),
        ("\udc80", "v", {"format": "model2vec"}, "cannot hold"),
        ("b", "v.bin", {"float16": True}, "only float32"),
        ("b", "v.npy", {"float16": True}, "too large for float16"),
        ("b", "v.xyz", {}, "set format"),
        ("b", "v.vec", {"format": "xyz"}, "no format"),
        ("b", "missing/v.vec", {}, "folder"),
    ],
)
def test_refusals_write_nothing(word, name, options, message, make_space, tmp_path):
    space = make_space(["a", word])
    space.languages["en"].weights.input[:][0, 0] = 1e6
    with pytest.raises(InputError, match=message):
        model_files.export(space, tmp_path / name, lang="en", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("lang", "expected"), [("de-CH", "de"), ("und", "xx")])
def test_spacy(lang, expected, make_space, tmp_path):
    spacy = pytest.importorskip("spacy")
    space = make_space(WORDS, tokenizer="words", lang=lang)
    model_files.export(space, tmp_path / "pipeline", lang=lang, format="spacy")
    pipeline = spacy.load(tmp_path / "pipeline")
    assert pipeline.lang == expected
    assert np.array_equal(
        [token.vector for token in pipeline("The Brücke,")], space.languages[lang].weights.input[[0, 2, 5]]
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("tokenizer", ["unicode", "words", "spaces"])
@pytest.mark.parametrize("float16", [False, True])
@pytest.mark.parametrize("tool", ["model2vec", "sentence_transformers"])
def test_static_models_give_our_mean(tool, tokenizer, float16, make_space, tmp_path):
    module, space = pytest.importorskip(tool), make_space(WORDS, tokenizer=tokenizer)
    model_files.export(space, tmp_path, lang="en", format=tool, float16=float16)
    load = module.StaticModel.from_pretrained if tool == "model2vec" else module.SentenceTransformer
    texts = [text.replace("日本", "日 本") for text in TEXTS]
    expected = Model(space).embed([tokenize(text, tokenizer) for text in texts], method="mean")
    np.testing.assert_allclose(load(str(tmp_path)).encode(texts), expected, atol=5e-3 if float16 else 1e-4)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    text=st.text(
        "aA_1ΣσΟİßǅ\u0301\u030cJ\u200c\u200d日のカー々한कि😀.'▁ \t\n\x1c\x85\xa0\u2028\u200b\ufeff", max_size=30
    ),
    tokenizer=st.sampled_from(["words", "spaces"]),
)
@example(text=". A\u200cΣ Σ\u0301Σ Ο'Σ", tokenizer="words")
def test_the_exported_tokenizer_is_ours(text, tokenizer, make_space, tmp_path_factory):
    tokens, folder = tokenize(text, tokenizer), tmp_path_factory.getbasetemp() / "tokenizer"
    words = list(dict.fromkeys(["a", *tokens[1:]]))
    model_files.export(make_space(words, tokenizer=tokenizer), folder, lang="en", format="model2vec")
    ids = pytest.importorskip("tokenizers").Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids
    assert ids == [words.index(token) for token in tokens if token in words]


@pytest.mark.parametrize("lang", ["en", "tr", "uz"])
def test_the_exported_unicode_tokenizer_is_ours(lang, make_space, tmp_path):
    chance, units = random.Random(0), [*"aIl1_ΣΟİß\u0301\u200c\u200d\xadमि한😀🇩🏽.,-'’ʼжﬁ \xa0", "&amp;", "&apos;"]
    units = [unit for unit in units if unit != "Σ" or lang != "uz"]  # whose lower case looks past an apostrophe
    texts = ["".join(chance.choices(units, k=8)) for _ in range(500)]
    expected = [tokenize(text, rules_for("unicode", lang)) for text in texts]
    words = list(dict.fromkeys(token for tokens in expected for token in tokens))
    model_files.export(make_space(words, tokenizer="unicode", lang=lang), tmp_path, lang=lang, format="model2vec")
    exported = pytest.importorskip("tokenizers").Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert [[words[row] for row in exported.encode(text).ids] for text in texts] == expected


def test_an_export_says_that_it_cannot_split_chinese(make_space, tmp_path):
    with pytest.warns(UserWarning, match="cannot find words in text that has no spaces"):
        model_files.export(make_space(["学校", "去"], tokenizer="unicode"), tmp_path, lang="en", format="model2vec")


def test_a_folder_keeps_the_users_files(space, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "config.json").write_text("mine")
    with pytest.raises(InputError, match=r"config\.json"):
        model_files.export(space, tmp_path, lang="en", format="model2vec")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"notes.txt": "mine", "config.json": "mine"}
    (tmp_path / "config.json").unlink()
    for weights in ("input", "concat"):
        model_files.export(space, tmp_path, lang="en", format="model2vec", weights=weights)
    assert json.loads((tmp_path / "config.json").read_text())["hidden_dim"] == 8
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_tensorboards_projector(space, tmp_path):
    projector = pytest.importorskip("tensorboard.plugins.projector.projector_plugin")
    from tensorboard.plugins.base_plugin import TBContext
    from werkzeug.test import Client

    model_files.export(space, tmp_path / "v.tsv", lang="en")
    (tmp_path / "projector_config.pbtxt").write_text(
        'embeddings { tensor_name: "v" tensor_path: "v.tsv" metadata_path: "v.metadata.tsv" }'
    )
    plugin = projector.ProjectorPlugin(TBContext(logdir=str(tmp_path)))
    tensor, labels = (
        Client(plugin.get_plugin_apps()[route]).get("?run=.&name=v") for route in ("/tensor", "/metadata")
    )
    assert tensor.data == space.languages["en"].weights.input[:].tobytes()
    assert labels.text.split("\n")[:-1] == WORDS


def test_documents(space, tmp_path):
    with pytest.raises(InputError, match="no paragraph vectors"):
        model_files.export_documents(space, tmp_path / "d.npy")
    space = dataclasses.replace(space, documents=Documents(Storage(space.languages["en"].weights.output[:2][:, :3])))
    model_files.export_documents(space, tmp_path / "d.txt")
    assert np.array_equal(np.loadtxt(tmp_path / "d.txt", np.float32), space.documents.vectors[:])
    assert len(list(tmp_path.iterdir())) == 1
    model_files.export_documents(
        dataclasses.replace(space, documents=Documents(space.documents.vectors, ["7", "a b"])), tmp_path / "d.npy"
    )
    assert np.array_equal(np.load(tmp_path / "d.npy"), space.documents.vectors[:])
    assert (tmp_path / "d.ids.txt").read_text() == "7\na b\n"


CELLS = ["=1+1", "-2", "@a", "007", 'ä "b", c', "http://example.org", "<r><t>x</t></r>", "{=1}"]


def test_csv_holds_no_formula(tmp_path):
    model_files.write_table(tmp_path / "t.csv", ["word", "score"], ((cell, -0.5) for cell in CELLS))
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["\ufeffword", "score"], *([cell, "-0.5"] for cell in ["'=1+1", "'-2", "'@a", *CELLS[3:]])]


def test_xlsx_keeps_text_as_text_and_continues_on_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr("multivec.data.io.formats.workbooks.writing._MAX_ROWS", 5)
    model_files.write_table(tmp_path / "t.xlsx", ["word", "score"], ((cell, np.float32(0.1)) for cell in CELLS))
    sheets = [
        [[(cell.value, cell.data_type) for cell in row] for row in sheet]
        for sheet in openpyxl.load_workbook(tmp_path / "t.xlsx")
    ]
    header, rows = [("word", "s"), ("score", "s")], [[(cell, "s"), (0.1, "n")] for cell in CELLS]
    assert sheets == [[header, *rows[:4]], [header, *rows[4:]]]
