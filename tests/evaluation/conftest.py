import numpy as np
import pytest

from multivec import Model
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.vocabulary import Vocabulary

# The axes are: male, female, royal, plural, animal.
VECTORS = [
    ("man", "mann", [1, 0, 0, 0, 0]),
    ("woman", "frau", [0, 1, 0, 0, 0]),
    ("king", "könig", [1, 0, 1, 0, 0]),
    ("queen", "königin", [0, 1, 1, 0, 0]),
    ("men", "männer", [1, 0, 0, 1, 0]),
    ("women", "frauen", [0, 1, 0, 1, 0]),
    ("dog", "hund", [0, 0, 0, 0, 1]),
    ("dogs", "hunde", [0, 0, 0, 1, 1]),
]


@pytest.fixture(scope="session")
def model():
    english, german, matrix = zip(*VECTORS, strict=True)
    sides = {"en": english, "de": german}
    languages = {
        lang: Language.of(Vocabulary(list(words)), np.array(matrix, np.float32)) for lang, words in sides.items()
    }
    return Model(Space(languages, "words"))
