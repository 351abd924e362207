from dataclasses import replace

import numpy as np
import pytest

from multivec.data.io.naming import name_languages
from multivec.data.io.sources import Parallel
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encode import encode


@pytest.fixture(scope="session")
def lines():
    random = np.random.default_rng(0)
    return [" ".join(f"w{rank % 300}" for rank in random.zipf(1.3, random.integers(1, 15))) for _ in range(600)]


@pytest.fixture(scope="session")
def counted(lines, tmp_path_factory):
    """Random vectors for the 100 most frequent words of two languages, each language shifted its own way."""
    source = Parallel(lines, lines, langs=("en", "de"))
    corpus = encode(
        name_languages([source]), tmp_path_factory.mktemp("scratch"), tokenizer=None, threads=1, max_words=200_000
    )
    random = np.random.default_rng(1)
    meanings = random.normal(size=(100, 21))
    languages = {
        lang: Language.of(vocabulary.take(slice(100)), (meanings + 2 * random.normal(size=21)).astype(np.float32))
        for lang, vocabulary in corpus.vocabularies.items()
    }
    for lang, language in languages.items():
        statistics = TextStatistics.fit(language.vocabulary, language.vectors, corpus.texts(lang))
        languages[lang] = replace(language, statistics=statistics)
    return Space(languages, "words")


@pytest.fixture
def vector_file():
    def make(vectors, **fields):
        return Space(
            {"und": Language.of(Vocabulary(list(vectors)), np.array([*vectors.values()], np.float32))}, **fields
        )

    return make
