"""Tests of word vectors: analogies and translations."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from multivec.base.checks import check_limit
from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.base.text.language_guesser import CLEAR_RATIO
from multivec.data.io.datasets import read_analogies, read_dictionary
from multivec.data.io.file_names import table_languages
from multivec.data.space import Space
from multivec.data.vectors.csls import by_csls
from multivec.data.vectors.lookup import known_pairs
from multivec.data.vectors.storage import unit
from multivec.data.vectors.top_k import by_cosine
from multivec.engines.language_choice import Direction, choose_direction, choose_language, guesser_for
from multivec.evaluation.foreign import check_dictionary
from multivec.evaluation.inputs import percent, rows_of
from multivec.model import Model

_SYNTACTIC_SECTION = re.compile("gram|syn|noun|verb|adjective", re.IGNORECASE)


@dataclass(frozen=True)
class Accuracy:
    accuracy: float | None  # percent of the covered questions; None if there are none
    covered: int
    total: int


@dataclass(frozen=True)
class Analogy:
    sections: dict[str, Accuracy]
    semantic: Accuracy
    syntactic: Accuracy
    total: Accuracy


@dataclass(frozen=True)
class Lexicon:
    """Percent of the covered source words with a right translation among the first 1, 5 and 10."""

    lang: str
    to: str
    precision_at_1: float
    precision_at_5: float
    precision_at_10: float
    covered: int
    total: int


def analogy(
    model: Model,
    questions: PathLike | Iterable[tuple[str, str, str, str, str]],
    lang: str | None = None,
    *,
    limit: int | None = None,
    encoding: str | None = None,
) -> Analogy:
    """Questions are (section, a, b, c, d): is d, of all words but those three, the nearest to b - a + c?

    A question is covered if the model has all four words; with `limit`, among that many of its most frequent.
    """
    lang = choose_language(model.space, lang)
    check_limit(limit)
    name, items = rows_of(questions, partial(read_analogies, encoding=encoding), "section", "a", "b", "c", "d")
    language = model.space.languages[lang]
    rows = model.space.lookup(lang).rows([word for item in items for word in item[1:]]).reshape(-1, 4)
    allowed = language.vocabulary.frequent(limit)
    covered = np.isin(rows, np.arange(len(language.vocabulary))[allowed]).all(axis=1)
    if not covered.any():
        raise InputError(f"the model knows all four words of no question in {name}; check the language")
    asked = rows[covered]
    a, b, c = (unit(language.vectors[column]) for column in asked.T[:3])
    found = by_cosine(b - a + c, language.vectors, 4, allowed).rows
    new = (found[:, :, None] != asked[:, None, :3]).all(axis=2)
    right = np.zeros(len(rows), bool)
    right[covered] = new.any(axis=1) & (found[np.arange(len(found)), new.argmax(axis=1)] == asked[:, 3])

    def accuracy(chosen: np.ndarray) -> Accuracy:
        hits = right[chosen & covered]
        return Accuracy(percent(hits) if len(hits) else None, len(hits), int(chosen.sum()))

    sections = np.array([item[0] for item in items])
    syntactic = np.array([bool(_SYNTACTIC_SECTION.match(item[0])) for item in items])
    by_section = {section: accuracy(sections == section) for section in dict.fromkeys(sections.tolist())}
    return Analogy(by_section, accuracy(~syntactic), accuracy(syntactic), accuracy(np.ones(len(rows), bool)))


def lexicon(
    model: Model,
    dictionary: PathLike | Iterable[tuple[str, str]],
    lang: str | None = None,
    to: str | None = None,
    *,
    encoding: str | None = None,
    header: bool | None = None,
) -> Lexicon:
    """Translations ranked by CSLS. A source word is covered if the model has it and one of its translations."""
    space = model.space
    is_said = bool(lang or to)
    labels = table_languages(dictionary) if isinstance(dictionary, str | os.PathLike) and not is_said else None
    chosen = choose_direction(space, lang, to, labels)
    read = partial(read_dictionary, langs=chosen, encoding=encoding, header=header)
    name, pairs = rows_of(dictionary, read, "word", "translation")
    check_dictionary(space, name, chosen, pairs)
    lang, to = _direction_of_words(space, pairs, name, chosen, is_said)
    known = known_pairs(space.lookup(lang), space.lookup(to), pairs).tolist()
    if not known:
        raise InputError(f"the model knows both words of no pair in {name}; check that it translates {lang} to {to}")
    gold = defaultdict(set)
    for row, translation in known:
        gold[row].add(translation)
    source = space.languages[lang]
    found = by_csls(source.vectors[np.array(list(gold))], source, space.languages[to], 10).rows
    right = np.array([[row in rows for row in line] for line, rows in zip(found.tolist(), gold.values(), strict=True)])
    words = [word for word, _ in pairs]
    rows = space.lookup(lang).rows(words).tolist()
    total = len({word.lower() if row < 0 else row for word, row in zip(words, rows, strict=True)})
    at_1, at_5, at_10 = (percent(right[:, :k].any(axis=1)) for k in (1, 5, 10))
    return Lexicon(lang, to, at_1, at_5, at_10, len(gold), total)


def _direction_of_words(
    space: Space, pairs: Sequence[tuple[str, str]], name: str, direction: Direction, is_named: bool
) -> Direction:
    """Reverse the direction if the dictionary's words fit the model better that way, unless the user named it."""
    lang, to = direction
    first, second = (guesser_for(space).scores(map(str, column)) for column in zip(*pairs, strict=True))
    score, reversed_score = first[lang] + second[to], first[to] + second[lang]
    if not is_named and reversed_score > score:
        return Direction(to, lang)
    if reversed_score > CLEAR_RATIO * score:
        raise InputError(
            f"{name} seems to translate {to} to {lang}, not the reverse; swap lang and to, "
            "or the languages in its name or header"
        )
    return direction
