"""Measure how much of a test set's texts is in the model's vocabulary."""

from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import has_letter
from multivec.data.space import Space
from multivec.engines.embedding.reading import have_words, join_phrases, read_words
from multivec.engines.embedding.similarity import TextList, as_block
from multivec.evaluation.foreign import refuse_foreign_texts
from multivec.evaluation.scores import percent


class Coverage(NamedTuple):
    """Which tokens of some texts are in a model's vocabulary."""

    rows: Lines  # each token's row in the vocabulary, or -1 if it is out of vocabulary
    has_known_word: np.ndarray  # a boolean for each text

    @property
    def percent_of_tokens(self) -> float:
        """The percentage of the tokens that are in the vocabulary."""
        return percent(self.rows.tokens >= 0)


def measure_coverage(space: Space, name: str, lang: str, texts: TextList) -> Coverage:
    """Look up the tokens of the test set `name`, and refuse it if it does not seem to be in `lang`."""
    lookup = space.lookup(lang)
    scanned = join_phrases(lookup, read_words(lookup, as_block(space, lang, texts)))
    rows = lookup.token_rows(scanned.words)
    has_known_word = have_words(scanned, rows >= 0)
    if not has_known_word.any():
        raise InputError(f"the model knows no word of {name} in {lang}; check the language and the encoding")
    is_word = np.fromiter(map(has_letter, scanned.words), bool)
    words_only = scanned.lines.where(is_word[scanned.lines.tokens])  # without numbers and punctuation
    refuse_foreign_texts(space, name, lang, words_only.renumbered(rows))
    return Coverage(scanned.lines.renumbered(rows), has_known_word)
