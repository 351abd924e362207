import numpy as np
import pytest

from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.vocabulary import Vocabulary

WORDS, DIM = 1200, 32


@pytest.fixture(scope="session")
def space():
    """Two languages in which e7 translates to d7."""
    random = np.random.default_rng(0)
    meanings = random.standard_normal((WORDS, DIM)) * np.linspace(1.3, 0.7, DIM)
    counts = 100_000 // np.arange(10, WORDS + 10)
    languages = {
        lang: Language.of(
            Vocabulary([f"{lang[0]}{row}" for row in range(WORDS)], counts, counts // 2, 20_000),
            (meanings + 0.15 * random.standard_normal(meanings.shape)).astype(np.float32),
        )
        for lang in ("en", "de")
    }
    return Space(languages, "words")
