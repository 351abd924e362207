"""The word translation test, or bilingual lexicon induction, with the protocol of MUSE (Conneau et al., 2018).

For each source word of a dictionary, the whole target vocabulary is ranked by

    CSLS(x, y) = 2 cos(x, y) - r(x) - r(y)

where r is a word's mean cosine to its ten nearest words in the other language. Precision at k is the share of source
words that have one of their translations among the first k.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.base.text.language_guesser import CLEAR_RATIO
from multivec.data.io.datasets import read_dictionary
from multivec.data.io.file_names import table_languages
from multivec.data.space import Space
from multivec.data.vectors.csls import by_csls
from multivec.data.vectors.lookup import Lookup, known_pairs
from multivec.engines.language_choice import Direction, choose_direction, guesser_for
from multivec.evaluation.foreign import refuse_foreign_dictionary
from multivec.evaluation.inputs import read_test_set
from multivec.evaluation.scores import Scores, percent
from multivec.model import Model
from multivec.model.types import DataFrame


@dataclass(frozen=True, repr=False)
class LexiconScores(Scores):
    """The result of `lexicon`.

    Attributes:
        lang: The language of the source words.
        to: The language of the translations.
        precision_at_1: The percentage of the covered source words whose best candidate is a right translation.
        precision_at_5: The percentage that have a right translation among the first 5 candidates.
        precision_at_10: The percentage that have one among the first 10.
        covered: The number of source words that the model knows together with one of their translations.
        total: The number of distinct source words.
    """

    lang: str
    to: str
    precision_at_1: float
    precision_at_5: float
    precision_at_10: float
    covered: int
    total: int


def lexicon(
    model: Model,
    dictionary: PathLike | Iterable[tuple[str, str]] | DataFrame,
    lang: str | None = None,
    to: str | None = None,
    *,
    encoding: str | None = None,
    header: bool | None = None,
) -> LexiconScores:
    """Measure how often a word's nearest words in another language, by CSLS, include a right translation.

    Args:
        model: A model of two languages or more.
        dictionary: A file, a data frame or rows, each with a word and one of its translations.
        lang: The language of the words. Without `lang` and `to`, the file's name and the words give the direction.
        to: The language of the translations.
        encoding: The encoding of the file. The default is UTF-8.
        header: Whether the file's first row is a header. By default its content decides.

    Returns:
        The precision at 1, 5 and 10 over the covered source words, and their number.

    Example:
        >>> from multivec import evaluation, sample
        >>> corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
        >>> model = multivec.train(corpus, seed=1, threads=1, progress=False)
        >>> scores = evaluation.lexicon(model, [("dog", "Hund"), ("horse", "Pferd"), ("zebra", "Zebra")], "en", "de")
        >>> scores.precision_at_1, scores.covered, scores.total
        (100.0, 2, 3)
    """
    space = model.space
    is_named = bool(lang or to)  # whether the user gave the direction
    langs_in_file = table_languages(dictionary) if isinstance(dictionary, str | os.PathLike) and not is_named else None
    expected = choose_direction(space, lang, to, langs_in_file)
    read = partial(read_dictionary, langs=expected, encoding=encoding, header=header)
    name, pairs = read_test_set(dictionary, read, "word", "translation")
    lang, to = _checked_direction(space, name, pairs, expected, is_named)

    translations_by_row = defaultdict(set)
    for row, translation_row in known_pairs(space.lookup(lang), space.lookup(to), pairs).tolist():
        translations_by_row[row].add(translation_row)
    if not translations_by_row:
        raise InputError(f"the model knows both words of no pair in {name}; check that it translates {lang} to {to}")
    source = space.languages[lang]
    rankings = by_csls(source.vectors[np.array(list(translations_by_row))], source, space.languages[to], 10).rows
    is_right = np.array(
        [
            [row in translations for row in ranking]
            for ranking, translations in zip(rankings.tolist(), translations_by_row.values(), strict=True)
        ]
    )
    at_1, at_5, at_10 = (percent(is_right[:, :k].any(axis=1)) for k in (1, 5, 10))
    total = _count_distinct(space.lookup(lang), [word for word, _ in pairs])
    return LexiconScores(lang, to, at_1, at_5, at_10, covered=len(translations_by_row), total=total)


def _checked_direction(
    space: Space, name: str, pairs: Sequence[tuple[str, str]], expected: Direction, is_named: bool
) -> Direction:
    """Return the direction that the dictionary's words fit better, unless the user named one.

    A named direction that the words clearly contradict is refused.
    """
    lang, to = expected
    # Each column gets a score for each language, which is higher if its words fit that language.
    first, second = (guesser_for(space).scores(map(str, column)) for column in zip(*pairs, strict=True))
    score, reversed_score = first[lang] + second[to], first[to] + second[lang]
    likelier = Direction(to, lang) if reversed_score > score else expected
    refuse_foreign_dictionary(space, name, likelier, pairs)
    if not is_named:
        return likelier
    if reversed_score > CLEAR_RATIO * score:
        raise InputError(
            f"{name} seems to translate {to} to {lang}, not the reverse; swap lang and to, "
            "or the languages in its name or header"
        )
    return expected


def _count_distinct(lookup: Lookup, words: Sequence[str]) -> int:
    """Count words, where spellings that the model takes for one word count once."""
    rows = lookup.rows(words).tolist()
    return len({word.lower() if row < 0 else row for word, row in zip(words, rows, strict=True)})
