import dataclasses
import gzip
import io
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from multivec import Model
from multivec.base.errors import InputError
from multivec.base.system.decoding import read_lines
from multivec.base.system.outputs import check_output
from multivec.base.system.signatures import FileKind, is_model_or_checkpoint, kind_of_head
from multivec.data import model_files
from multivec.data.io.results import write_results
from multivec.data.model_files import native
from multivec.data.model_files.arrays import write_arrays
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.storage import Storage

ORIGINAL = Path(__file__).parents[1] / "data/original/mono-ns.bin"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def space(make_space):
    return make_space(["one", "2", "drei"], documents=Documents(Storage(np.full((2, 4), 0.5, np.float32)), ["a", "b"]))


def tar(path):
    with tarfile.open(path, "w:xz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"), io.BytesIO())


def zip_of(*names):
    def write(path):
        with zipfile.ZipFile(path, "w") as archive:
            for name in names:
                archive.writestr(name, "text")

    return write


@pytest.fixture
def makers(space):
    """For each kind of file: how to make one, and the formats that may replace it."""
    results = {"tsv", "csv", "json", "jsonl"}

    def holding(content):
        return lambda path: Path(path).write_bytes(content)

    def exported(format):
        return lambda path: model_files.export(space, path, lang="en", format=format)

    return {
        "model": (lambda path: native.write(space, path), {"model"}),
        "checkpoint": (lambda path: write_arrays(path, {}, {"checkpoint": 1}), set()),
        "original": (lambda path: shutil.copy(ORIGINAL, path), {"original"}),
        "vec": (exported("text"), {"text"}),
        "glove": (holding(b"the 0.1 -0.2 0.3\nof 1.5 2.5 3.5\n"), {"text"}),
        "binary": (exported("binary"), {"binary"}),
        "npy": (exported("npy"), {"npy"}),
        "projector": (exported("projector"), {"projector", "numbers", *results}),
        "prose": (holding(b"Chapter 1\nIt was 1984\n"), results),
        "labels": (holding(b"0\n1\n1\n"), results),
        "wide": (holding("Größe\n".encode("utf-16")), results),
        "packed": (holding(gzip.compress(b"A corpus.\n")), results),
        "web": (holding(b"<!doctype html><title>Mine</title>"), results),
        "picture": (holding(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), set()),
        "tar": (tar, set()),
        "zip": (zip_of("a", "b"), set()),
        "xlsx": (
            lambda path: (write_results("t.xlsx", ["a"], [[1]]), shutil.move("t.xlsx", path)),
            {"xlsx"},
        ),
    }


def is_allowed(*arguments, **options):
    try:
        check_output(*arguments, **options)
    except InputError as error:
        assert "force" in str(error)
        return False
    return True


def test_what_replaces_what(makers):
    every_format = set().union(*(allowed for _, allowed in makers.values()), {"page", "matrix"})
    for name, (make, allowed) in makers.items():
        make(name)
        assert {format for format in every_format if is_allowed(name, format)} == allowed, name
        assert is_allowed(name, "model", force=True)
        assert is_model_or_checkpoint(name) == (name in ("model", "checkpoint", "original"))
    Path("empty").touch()
    assert all(is_allowed("empty", format) for format in every_format)


def test_a_zip_of_one_file_is_an_archive_unless_it_is_named_after_it():
    zip_of("corpus.txt")("corpus.zip")
    zip_of("found.tsv")("found.tsv.zip")
    assert not is_allowed("corpus.zip", "tsv") and is_allowed("found.tsv.zip", "tsv")


@pytest.mark.parametrize(
    ("name", "format"),
    [
        *((f"x.{end}", "tsv") for end in ("TMX", "xml", "html", "npy", "multivec", "parquet", "docx", "tar.gz")),
        *(("x.html", "model"), ("x.checkpoint", "model"), ("x.multivec", "original"), ("x.pdf", "page")),
        *(("x.gz", "checkpoint"), ("x.multivec", "checkpoint"), ("x.csv", "json"), ("x.bin", "text")),
    ],
)
def test_even_force_writes_nothing_under_another_formats_name(name, format):
    with pytest.raises(InputError, match="name"):
        check_output(name, format, force=True)


@pytest.mark.parametrize("name", ["m.multivec.gz", "m.multivec.zip", "m.zst"])
def test_a_model_is_compressed_if_its_name_says_so(space, name):
    for _ in range(2):
        native.write(space, name)
    assert b"__metadata__" not in Path(name).read_bytes()[:22] and model_files.load(name).documents.ids == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "format"), [("v.npy", "text"), ("v.vec", "binary"), ("v.zip", "model2vec"), ("v.vec", "model2vec")]
)
def test_a_format_that_contradicts_the_extension(space, name, format):
    with pytest.raises(InputError, match="name"):
        model_files.export(space, name, lang="en", format=format)
    assert not list(Path().iterdir())


def exported_words(name):
    if ".tsv" in name:
        words = Path("v.metadata.tsv").read_text().split()
        assert len(list(read_lines(name))) == len(words)
        return words
    return list(Model.load(name).words())


@pytest.mark.parametrize("name", ["v.vec", "v.txt.xz", "v.bin", "v.vec.zip", "v.npy", "v.npy.gz", "v.tsv", "v.tsv.bz2"])
def test_an_export_replaces_an_earlier_one(space, name):
    for limit in (None, 2, 1, None):
        model_files.export(space, name, lang="en", limit=limit)
        assert exported_words(name) == ["one", "2", "drei"][:limit]


@pytest.mark.parametrize("name", ["d.npy", "d.txt", "d.tsv"])
def test_an_export_of_documents_replaces_an_earlier_one(space, name):
    for ids, value in ((["a", "b"], 0.5), (["c", "d"], 0.25)):
        documents = Documents(Storage(np.full((2, 4), value, np.float32)), ids)
        model_files.export_documents(dataclasses.replace(space, documents=documents), name)
        [side] = [path for path in Path().iterdir() if path.name != name]
        assert side.read_text().split() == ids
        assert (np.load(name) if name.endswith(".npy") else np.loadtxt(name)).tolist() == [[value] * 4] * 2


@pytest.mark.parametrize(("name", "side"), [("v.npy", "v.words.txt"), ("v.tsv.gz", "v.metadata.tsv")])
def test_a_side_file_of_the_users_stays(space, name, side):
    Path(side).write_text("my\nown\nlist\n")
    with pytest.raises(InputError, match=side):
        model_files.export(space, name, lang="en")
    assert [path.read_text() for path in Path().iterdir()] == ["my\nown\nlist\n"]
    model_files.export(space, name, lang="en", force=True)
    assert Path(side).read_text() == "one\n2\ndrei\n"


def test_a_side_file_that_another_file_needs_stays(space):
    model_files.export(space, "v.npy.xz", lang="en")
    for _ in range(2):
        with pytest.raises(InputError, match=r"v\.words\.txt"):
            model_files.export(space, "v.npy", lang="en", limit=2)
        model_files.export(space, "v.npy", lang="en")  # with the same list
    assert model_files.load("v.npy.xz").dim == 4


def test_a_matrix_may_replace_the_vectors_of_its_own_input(space):
    model_files.export(space, "v.npy", lang="en")
    assert is_allowed("v.npy", "matrix", "v.words.txt") and not is_allowed("v.npy", "matrix", "other.txt")


def test_force_replaces_the_files_of_a_folder(space, write):
    config = write("static/config.json", "mine")
    model_files.export(space, "static", lang="en", format="model2vec", force=True)
    assert "hidden_dim" in config.read_text()


def test_force_never_replaces_an_input(write):
    with pytest.raises(InputError, match="also an input"):
        check_output(write("data/a.txt", "text"), "tsv", "data", force=True)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("1 2\nCafé au lait est bon.\nEncore une ligne de texte.\n", FileKind.TEXT),
        ("1.0E-3 2.0E-3\n3.0E-3 4.0E-3\n", FileKind.NUMBERS),
    ],
)
def test_a_text_that_starts_like_vectors(content, kind):
    assert kind_of_head(content.encode()) is kind
