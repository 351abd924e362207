"""Test texts as the model sees them, and how much of them it knows."""

from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import has_letter
from multivec.data.space import Space
from multivec.engines.embedding.reading import have_words, join_phrases, read_words
from multivec.engines.embedding.similarity import Texts, as_block
from multivec.evaluation.foreign import check_texts
from multivec.evaluation.inputs import percent


class Coverage(NamedTuple):
    rows: Lines  # in the model, or -1
    texts: np.ndarray  # whether each has a word of the vocabulary

    @property
    def tokens(self) -> float:
        """Percent of them that are in the vocabulary."""
        return percent(self.rows.tokens >= 0)


def coverage(space: Space, name: str, lang: str, texts: Texts) -> Coverage:
    scanned = join_phrases(space.lookup(lang), read_words(space.lookup(lang), as_block(space, lang, texts)))
    rows = space.lookup(lang).token_rows(scanned.words)
    if not (covered := have_words(scanned, rows >= 0)).any():
        raise InputError(f"the model knows no word of {name} in {lang}; check the language and the encoding")
    lettered = np.fromiter(map(has_letter, scanned.words), bool)
    check_texts(space, name, lang, scanned.lines.where(lettered[scanned.lines.tokens]).renumbered(rows))
    return Coverage(scanned.lines.renumbered(rows), covered)
