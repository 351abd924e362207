from pathlib import Path

import numpy as np
import pytest

from multivec.settings import Settings
from multivec.vectors.language import Language
from multivec.space import Space
from multivec.vectors.subwords import Subwords
from multivec.vectors.tree import huffman
from multivec.vectors.vocabulary import Vocabulary


@pytest.fixture(scope="session")
def originals():
    return Path(__file__).parents[1] / "data/original"


@pytest.fixture
def full_space():
    """Every part that a model can have, with matrices that are strided as training leaves them."""
    random = np.random.default_rng(1)

    def matrix(rows):
        return random.normal(size=(rows, 16)).astype(np.float32)[:, :3]

    def language(words):
        counts = np.arange(len(words), 0, -1)
        statistics = {"common": matrix(1), "scalar": np.array(0.5), "flags": np.array([True]), "no": np.zeros((0, 2))}
        vocabulary = Vocabulary(words, counts, counts // 2, 9)
        size = len(words)
        return Language(vocabulary, matrix(size), matrix(size), matrix(size - 1), huffman(counts), statistics)

    return Space(
        {"en": language(["a", "", "new\nline", "\0", '"', "\udc80", "😀"]), "de/CH": language(["ä", "b c"])},
        "words",
        Settings(dim=3, hs=True, seed=2**62, documents="dbow", subwords=True),
        Subwords(matrix(4), 3, 6, np.array([1, 5, 9, 2**32 - 1], np.uint32)),
        matrix(2),
        ["1000000000000", "tab\tbed"],
        (2.5, 1.25),
        {("en", "de/CH"): {"keys": np.arange(5, dtype=np.int16), "odds": np.ones(3, np.float16)}, ("de/CH", "en"): {}},
    )


@pytest.fixture(scope="session")
def fasttext_file(tmp_path_factory, originals):
    """Trains with fastText itself, and returns its model and the saved file."""
    fasttext = pytest.importorskip("fasttext")

    def make(corpus=originals / "toy.fr", **settings):
        path = tmp_path_factory.mktemp("fasttext") / "model.bin"
        settings = {"dim": 5, "bucket": 50, "minCount": 1, "epoch": 1, "thread": 1, "verbose": 0} | settings
        model = fasttext.train_unsupervised(str(corpus), **settings)
        model.save_model(str(path))
        return model, path

    return make
