import gzip
import sys

import pytest

from multivec import InputError, Parallel, Text
from multivec.base.errors import MissingExtraError
from multivec.data.io.datasets import read_labelled

arrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")


@pytest.fixture(
    params=[parquet.ParquetWriter, arrow.ipc.new_file, arrow.ipc.new_stream], ids=["parquet", "file", "stream"]
)
def save(request, tmp_path):
    def save(**columns):
        table = arrow.table(columns)
        with request.param(str(tmp_path / "data"), table.schema) as writer:
            writer.write_table(table)
        return tmp_path / "data"

    return save


def test_nested_translations(save):
    corpus = Parallel(
        save(id=[7, 8], translation=[{"de": "Hund", "en": "dog"}, None]), langs=("en", "de"), id_column="id"
    )
    assert (list(corpus.texts()), corpus.ids) == ([("dog", "Hund"), ("", "")], ["7", "8"])


def test_text_beside_other_columns(save, write):
    words = [["a", str(number)] for number in range(5000)]
    path = save(
        image=[b"\xff"] * 5000, vector=[[0.5]] * 5000, words=words, label=arrow.array(["x"] * 5000).dictionary_encode()
    )
    assert list(Text(path)) == list(Text(write("packed", gzip.compress(path.read_bytes())))) == words
    assert read_labelled(path)[-1] == ("x", "a 4999")


def test_truncated_file(save, write):
    with pytest.raises(InputError, match="as Parquet or Arrow"):
        list(Text(write("cut", save(text=["a dog"] * 50).read_bytes()[:-40])))


def test_the_extra_is_named(save, monkeypatch):
    path = save(text=["a"])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(MissingExtraError, match=r"\[parquet\]"):
        list(Text(path))


def test_text_that_was_written_as_bytes(save):
    assert list(Text(save(id=["a"], text=["A café".encode()])).texts()) == ["A café"]


def test_tables_in_memory():
    table = arrow.table({"id": [7], "translation": [{"de": "ein Hund", "en": "a dog"}]})
    for source in (table, table.to_pandas(), table.to_pylist()):
        assert list(Parallel(source, langs="en,de").texts()) == [("a dog", "ein Hund")]
    assert list(Text(arrow.table({"a": ["a dog"]})["a"]).texts()) == ["a dog"]


def test_a_data_sets_folder(save, write, tmp_path):
    save(en=["a dog"], de=["ein Hund"]), write("state.json", '{"a": "b c", "d": "e f"}\n'), write("_SUCCESS", "")
    assert list(Parallel(tmp_path).texts()) == [("a dog", "ein Hund")]
