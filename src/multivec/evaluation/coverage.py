"""Test texts as the model sees them, and how much of them it knows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multivec.embedding.reading import have_words, join_phrases, read_words
from multivec.errors import InputError
from multivec.evaluation.inputs import percent
from multivec.space import Space
from multivec.text.lines import Lines


class Coverage(NamedTuple):
    rows: Lines  # in the model, or -1
    texts: np.ndarray  # whether each has a word of the vocabulary

    @property
    def tokens(self) -> float:
        """Percent of them that are in the vocabulary."""
        return percent(self.rows.tokens >= 0)


def coverage(space: Space, name: str, lang: str, texts: Sequence[str]) -> Coverage:
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"a text must be a string, not {text!r:.80}")
    block = "".join(text.replace("\n", " ") + "\n" for text in texts)
    scanned = join_phrases(space.lookup(lang), read_words(space.lookup(lang), block))
    rows = space.lookup(lang).token_rows(scanned.words)
    if not (covered := have_words(scanned, rows >= 0)).any():
        raise InputError(f"the model knows no word of {name} in {lang}; check the language and the encoding")
    return Coverage(scanned.lines.renumbered(rows), covered)
