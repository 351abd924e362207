import csv
import dataclasses
import json

import numpy as np
import openpyxl
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec.base.errors import InputError
from multivec.data import model_files
from multivec.data.io.results import write_results
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.storage import Storage

WORDS = ["the", "a", "brücke", "οδός", "日", ",", "=1+1", "10\xa0km", "Apple"]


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


def test_spacy_still_finds_capitals_once_it_has_saved_the_pipeline(make_space, tmp_path):
    spacy = pytest.importorskip("spacy")
    space = make_space(["hund", "brücke", "katze"], tokenizer="unicode", lang="de")
    vectors = space.languages["de"].vectors
    model_files.export(space, tmp_path / "exported", lang="de", format="spacy")
    spacy.load(tmp_path / "exported").to_disk(tmp_path / "saved")
    pipeline = spacy.load(tmp_path / "saved")
    assert np.array_equal([token.vector for token in pipeline("Hund BRÜCKE katze")], vectors[:])
    nearest_keys, _, _ = pipeline.vocab.vectors.most_similar(vectors[:1])
    assert pipeline.vocab.strings[nearest_keys[0, 0]] == "hund"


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
    write_results(tmp_path / "t.csv", ["word", "score"], ((cell, -0.5) for cell in CELLS))
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["\ufeffword", "score"], *([cell, "-0.5"] for cell in ["'=1+1", "'-2", "'@a", *CELLS[3:]])]


def test_xlsx_keeps_text_as_text_and_continues_on_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr("multivec.data.io.formats.workbooks.writing._MAX_ROWS", 5)
    write_results(tmp_path / "t.xlsx", ["word", "score"], ((cell, np.float32(0.1)) for cell in CELLS))
    sheets = [
        [[(cell.value, cell.data_type) for cell in row] for row in sheet]
        for sheet in openpyxl.load_workbook(tmp_path / "t.xlsx")
    ]
    header, rows = [("word", "s"), ("score", "s")], [[(cell, "s"), (0.1, "n")] for cell in CELLS]
    assert sheets == [[header, *rows[:4]], [header, *rows[4:]]]
