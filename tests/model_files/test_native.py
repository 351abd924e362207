import dataclasses
import gzip
import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec.base.errors import InputError
from multivec.data import model_files
from multivec.data.model_files import native
from multivec.data.model_files.arrays import read_arrays, write_arrays
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.vocabulary import Vocabulary


def plain(value):
    if isinstance(value, Storage):
        return plain(value[:])
    if isinstance(value, tuple):
        return list(map(plain, value))
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, value.tolist()
    if dataclasses.is_dataclass(value):
        return [plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    return [(key, plain(item)) for key, item in value.items()] if isinstance(value, dict) else value


@pytest.fixture
def safetensors():
    pytest.importorskip("safetensors.numpy")
    return sys.modules["safetensors"]


@pytest.fixture
def saved(full_space, tmp_path):
    native.write(full_space, tmp_path / "model")
    return tmp_path / "model"


def test_everything_comes_back_aligned_and_read_only(full_space, saved):
    assert plain(model_files.load(saved)) == plain(full_space)
    assert all(array.flags.aligned and not array.flags.writeable for array in read_arrays(saved)[0].values())


def test_a_compressed_model_loads(full_space, saved):
    saved.write_bytes(gzip.compress(saved.read_bytes()))
    assert plain(model_files.load(saved)) == plain(full_space)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(words=st.lists(st.text(), min_size=1, unique=True))
def test_any_words_come_back(words, make_space, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "words.multivec"
    native.write(make_space(words), path)
    assert native.read(path).languages["en"].vocabulary.words == words


def test_the_safetensors_library_reads_it(full_space, saved, safetensors):
    arrays = safetensors.numpy.load_file(saved)
    assert np.array_equal(arrays["languages/en/input"], full_space.languages["en"].weights.input[:])
    assert json.loads(arrays["languages/de/CH/words"].tobytes()) == ["ä", "b c"]
    with safetensors.safe_open(saved, "numpy") as file:
        assert json.loads(file.metadata()["multivec"])["format"] == native.VERSION


def test_saving_over_the_mapped_file(full_space, saved, make_space):
    mapped = native.read(saved)
    native.write(mapped, saved)
    assert plain(native.read(saved)) == plain(full_space)
    native.write(make_space(["other"]), saved)
    assert plain(mapped) == plain(full_space)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_diverged_model_replaces_nothing(full_space, saved, value):
    before = saved.read_bytes()
    with pytest.raises(InputError, match="NaN"):
        native.write(dataclasses.replace(full_space, losses=(value,)), saved)
    full_space.languages["en"].weights.output[:][3, 1] = value
    with pytest.raises(InputError, match="NaN"):
        native.write(full_space, saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_replaces_nothing(saved):
    before = saved.read_bytes()
    script = (
        "import multivec, resource, sys; model = multivec.load(sys.argv[1]);"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); model.save(sys.argv[1])"
    )
    run = subprocess.run([sys.executable, "-B", "-c", script, saved], capture_output=True, text=True)
    assert "InputError: cannot write" in run.stderr
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_every_truncation_is_reported(saved):
    content = saved.read_bytes()
    for size in [*range(10, len(content), 37), len(content) - 1]:
        saved.write_bytes(content[:size])
        with pytest.raises(InputError, match="truncated"):
            model_files.load(saved)


@pytest.mark.parametrize(
    "change",
    [
        {"languages/en/input": np.zeros((6, 3), np.float32)},
        {"languages/en/output": np.zeros((7, 3))},
        {"languages/en/tree": np.zeros(13, np.int32)},
        {"languages/en/words": np.frombuffer(b'[1,2,3,4,5,6,"a"]', np.uint8)},
        {"documents": np.zeros((3, 3), np.float32)},
        {"subwords/hashes": np.zeros(3, np.uint32)},
        {"languages/en/statistics/idf": np.zeros(7, np.float32)},
        {"pairs/en/de/CH/link_partners": np.array([0, 2], np.int32)},
        {"pairs/en/de/CH/against_copied": np.zeros(3)},
    ],
)
def test_parts_that_do_not_fit_are_refused(full_space, saved, change):
    arrays, metadata = native.pack(full_space)
    write_arrays(saved, arrays | change, metadata)
    with pytest.raises(InputError, match="damaged"):
        model_files.load(saved)


def test_newer_files(full_space, saved):
    arrays, metadata = native.pack(full_space)
    write_arrays(saved, arrays, metadata | {"settings": metadata["settings"] | {"added_later": 1}})
    assert model_files.load(saved).settings == full_space.settings
    write_arrays(saved, {}, {"format": 99})
    with pytest.raises(InputError, match="upgrade"):
        model_files.load(saved)


def test_another_tools_safetensors_is_refused(saved, safetensors):
    safetensors.numpy.save_file({"weights": np.zeros(3)}, saved)
    with pytest.raises(InputError, match="not written by MultiVec"):
        model_files.load(saved)


def test_limit_drops_what_needs_every_word(full_space, saved):
    space = model_files.load(saved, limit=3)
    assert space.languages["en"].vocabulary.words == ["a", "", "new\nline"]
    assert np.array_equal(space.languages["en"].weights.output[:], full_space.languages["en"].weights.output[:3])
    assert space.languages["en"].weights.tree is None
    assert plain(space.pairs) == plain(full_space.pairs)
    assert plain(space.languages["de/CH"]) == plain(full_space.languages["de/CH"])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reads a model into memory")
def test_a_strided_matrix_is_not_copied_to_be_saved_or_loaded(tmp_path):
    matrix = np.ones((1000, 10_016), np.float32)[:, :10_000]
    space = Space({"en": Language.of(Vocabulary(list(map(str, range(1000)))), matrix)})
    tracemalloc.start()
    native.write(space, tmp_path / "big")
    loaded = model_files.load(tmp_path / "big")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrix.nbytes / 3
    assert np.array_equal(loaded.languages["en"].weights.input[:], matrix)


def test_models_and_small_vector_files_load_without_numba(saved, originals):
    script = "import multivec, sys; [multivec.load(path) for path in sys.argv[1:]]; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, saved, originals / "mono-ns.vec"]).returncode == 0
