from dataclasses import replace

import numpy as np

from multivec import Model
from multivec.base.text.lines import Lines
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.vocabulary import Vocabulary


def test_a_corpus_of_one_line_keeps_its_vector():
    ones = np.ones(2, np.int64)
    language = Language.of(Vocabulary(["a", "b"], ones, ones, 1), np.eye(2, dtype=np.float32))
    statistics = TextStatistics.fit(language.vocabulary, language.vectors, [Lines.of_lengths(np.arange(2), [2])])
    space = Space({"en": replace(language, statistics=statistics)})
    assert Model(space).embed(["a b"], method="sif").tolist() == [[0.5, 0.5]]
