from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.language import Language
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.noise_model import NOISE_KINDS, NoiseModel, WordProfile
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.subwords import NgramIndex, Subwords
from multivec.data.vectors.translation_table import TranslationTable, Units
from multivec.data.vectors.tree import huffman
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WordWeights


@pytest.fixture(scope="session")
def originals():
    return Path(__file__).parents[1] / "data/original"


@pytest.fixture
def full_space():
    """Every part that a model can have, with matrices that are strided as training leaves them."""
    random = np.random.default_rng(1)

    def matrix(rows):
        return Storage(random.normal(size=(rows, 16)).astype(np.float32)[:, :3])

    def language(words):
        counts = np.arange(len(words), 0, -1)
        vocabulary, size = Vocabulary(words, counts, counts // 2, 9), len(words)
        weights = WordWeights(matrix(size), matrix(size), matrix(size - 1), huffman(counts), counts - 1)
        return Language(vocabulary, weights, replace(TextStatistics.count(vocabulary), common=matrix(1)[:]))

    units = Units(np.array([3, 8], np.uint32), *random.random((2, 2), np.float32))
    table = TranslationTable.of((units, units), np.array([0, 1]), np.array([1, 0]), np.ones(2), np.ones((2, 16)), 4)
    coefficients = {kind: random.random(size) for kind, size in zip(NOISE_KINDS, (28, 28, 28, 2, 8, 8), strict=True)}
    scorer = NoiseModel((WordProfile.of(Vocabulary(["a", "b"]), [7]),) * 2, 0.25, coefficients)
    return Space(
        {"en": language(["a", "", "new\nline", "\0", '"', "\udc80", "😀"]), "de/CH": language(["ä", "b c"])},
        "words",
        Settings(dim=3, hs=True, seed=2**62, documents="dbow", subwords=True),
        Subwords(NgramIndex(4, 3, 6, np.array([1, 5, 9, 2**32 - 1], np.uint32)), matrix(4)),
        Documents(matrix(2), ["1000000000000", "tab\tbed"]),
        (2.5, 1.25),
        {("en", "de/CH"): LanguagePair(table, scorer), ("de/CH", "en"): LanguagePair(table, None)},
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
