import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import multivec
from multivec.base.errors import InputError
from multivec.data.io.sources import Text
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.subwords import NgramIndex, Subwords
from multivec.engines.embedding import texts
from multivec.engines.embedding.similarity import similarities
from multivec.engines.embedding.texts import embed
from multivec.model import Model

pytestmark = pytest.mark.filterwarnings("ignore:.*no known word")


def reference(language, line, method):
    vocabulary = language.vocabulary
    rows = [vocabulary.rows[word] for word in line.split() if word in vocabulary.rows]
    if not rows:
        return np.zeros(language.vectors.dim)
    weights = {
        "mean": np.ones(len(rows)),
        "idf": np.log((vocabulary.lines + 1) / vocabulary.document_frequency[rows]),
        "sif": 3e-3 / (3e-3 + vocabulary.counts[rows] / vocabulary.counts.sum()),
    }
    return np.average(language.vectors[rows].astype(float), axis=0, weights=weights[method])


@pytest.mark.parametrize("method", ["mean", "idf", "sif"])
def test_vectors_match_a_plain_reference(counted, lines, method):
    language = counted.languages["de"]
    expected = np.array([reference(language, line, method) for line in lines])
    if method == "sif":
        common = language.statistics.common
        assert abs(common[0] @ np.linalg.svd(expected, full_matrices=False)[2][0]) > 0.999
        expected -= expected @ common.T @ common
    found = embed(counted, [line.upper() for line in lines], "de", method)
    assert found.dtype == np.float32 and found.flags.writeable
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_sif_removes_each_languages_own_offset(counted, lines):
    mean, sif = (similarities(counted, lines, lines, "en", "de", method).mean() for method in ("mean", "sif"))
    assert mean < 0.5 < 0.8 < sif


@pytest.fixture(scope="module")
def trained(lines):
    return multivec.train(Text(lines, lang="en"), dim=12, epochs=1, subwords=True, threads=1, progress=False).space


@pytest.mark.parametrize("method", ["mean", "idf", "sif", "infer"])
def test_a_vector_depends_on_nothing_but_its_text(trained, lines, method, monkeypatch, tmp_path):
    lines = [*lines[:150], "", "w1234 w1"]
    whole = Model(trained).embed(lines, method=method, threads=1)
    assert whole[:150].any(axis=1).mean() > 0.9 and not whole[150].any()
    for index in (0, 7, -1):
        assert Model(trained).embed([lines[index]], method=method).tobytes() == whole[index].tobytes()
    monkeypatch.setattr(texts, "_BLOCK_NUMBERS", 200)
    (tmp_path / "texts.txt").write_text("\n".join(lines[::-1]))
    assert Model(trained).embed(tmp_path / "texts.txt", method=method, threads=3)[::-1].tobytes() == whole.tobytes()
    assert Model(trained).embed(map(str.split, lines), method=method, threads=2).tobytes() == whole.tobytes()


def test_texts_without_a_known_word_get_zeros_and_one_warning(vector_file, monkeypatch):
    monkeypatch.setattr(texts, "_BLOCK_NUMBERS", 2)
    space = vector_file({"a": [0, 1], "b": [2, 0]})
    with pytest.warns(UserWarning, match="2 of 4 texts had no known word") as caught:
        assert Model(space).embed(["a x", "", "x", "a\nb"]).tolist() == [[0, 1], [0, 0], [0, 0], [1, 0.5]]
    assert len(caught) == 1
    assert Model(space).embed([]).shape == (0, 2)


def test_an_exact_key_wins(vector_file):
    space = vector_file({"New York": [4], "New": [1], "new": [7], "York": [2]})
    assert Model(space).embed(["New York", "York New", "new"]).tolist() == [[4], [1.5], [7]]


def test_an_unseen_word_is_made_of_its_ngrams_and_weighs_as_the_rarest(counted):
    subwords = Subwords(
        NgramIndex(50, 3, 4), Storage(np.random.default_rng(0).normal(size=(50, 21)).astype(np.float32))
    )
    language = counted.languages["en"]
    words, matrix = [*language.vocabulary.words[:-1], "unseen"], language.vectors[:].copy()
    matrix[-1] = subwords.compose(["unseen"])[0]
    renamed = Language.of(replace(language.vocabulary, words=words), matrix)
    renamed = Space({"en": replace(renamed, statistics=language.statistics)})
    for method in ("mean", "idf", "sif"):
        found = embed(replace(counted, subwords=subwords), ["w1 unseen"], "en", method)
        assert found.tolist() == embed(renamed, ["w1 unseen"], "en", method).tolist()


def test_the_default_is_the_best_method_with_statistics(counted, trained, vector_file):
    bare = Space({lang: Language.of(part.vocabulary, part.vectors[:]) for lang, part in counted.languages.items()})
    file = vector_file({"a": [1]})
    selected = Space({"en": counted.languages["en"]})
    defaults = [space.default_method for space in (counted, selected, trained, bare, file)]
    assert defaults == ["idf", "idf", "learned", "idf", "mean"]
    for method in ("idf", "sif"):
        with pytest.raises(InputError, match=f"'{method}' needs statistics.*use 'mean'"):
            Model(file).embed(["a"], method=method)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": "a red car " * 1000}, r"no file.*\[text\]"),
        ({"method": "wer"}, "idf, sif, mean, infer"),
        ({"method": "infer"}, "output weights"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_arguments_are_reported_at_the_call(counted, arguments, message):
    with pytest.raises(InputError, match=message):
        Model(counted).embed_blocks(**{"texts": ["a"], "lang": "en"} | arguments)


def test_a_very_long_text_loses_no_precision(vector_file):
    assert Model(vector_file({"a": [0.1]})).embed(["a " * 2_000_000])[0, 0] == np.float32(0.1)


def test_memory_is_little_more_than_the_result(vector_file, tmp_path):
    space = vector_file({"a": np.ones(256)})
    (tmp_path / "texts.txt").write_text("a\n" * 100_000)
    Model(space).embed(["a"] * 500)
    tracemalloc.start()
    size = Model(space).embed(tmp_path / "texts.txt", threads=2).nbytes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == 100_000 * 1024 and peak < 1.25 * size


def test_one_huge_token_takes_little_memory(trained):
    model, token = Model(trained), "w123" * 1_250_000
    model.embed(["w1234"])
    tracemalloc.start()
    vectors = model.embed([token])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert vectors.any() and peak < 24 * len(token)  # of which 16 are only reserved
