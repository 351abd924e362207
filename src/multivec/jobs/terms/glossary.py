"""From a translation memory to its glossary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system.files import PathLike
from multivec.base.text.tokenizers import tokenize
from multivec.data.io.glossary import write_glossary
from multivec.data.space import Space
from multivec.engines.bitext.spool import SpooledPairs
from multivec.jobs.terms.aligned_corpus import LinkedSide, link
from multivec.jobs.terms.entries import Entry, looked_up
from multivec.jobs.terms.selection import all_terms
from multivec.jobs.terms.spelling import Speller
from multivec.jobs.terms.token_classes import classify

_OTHER, _LEAST_OTHER = 0.2, 3  # the score and the count of a further translation
_LEAST_ASKED = 0.05
_EXAMPLE_TOKENS = 10


class Term(NamedTuple):
    term: str
    translation: str
    count: int  # type: ignore[assignment]  # how often it is translated so
    score: float  # that, as a share of its occurrences and one more
    example: str
    example_translation: str


class Glossary(list[Term]):
    """Frequent terms first, and a term's best translation before its others."""

    def __init__(self, terms: Sequence[Term], langs: Sequence[str]) -> None:
        super().__init__(terms)
        self.langs = tuple(langs)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """As TBX, xlsx, CSV, TSV or JSON, by the extension."""
        write_glossary(path, Term._fields, self, self.langs, force)


def find_terms(held: SpooledPairs, space: Space | None, asked: list[str] | None, k: int, min_count: int) -> Glossary:
    pairing = held.pairing(space)
    sides = link(held, pairing)
    if not all(len(side.tokens) for side in sides):
        raise InputError(f"{held.name} has no pair with words on both sides; check that neither side is empty")
    classes = classify(sides)
    if asked is None:
        entries = all_terms(sides, classes, min_count)
    else:
        wanted = {tuple(tokenize(text, pairing.turned(pairing.rules)[0])): text for text in asked}
        found = looked_up(sides, classes, list(wanted))
        known = {entry.words: entry for entry in found if entry.choices[0].votes >= _LEAST_ASKED * len(entry.starts)}
        if missing := [text for words, text in wanted.items() if words not in known]:
            warn(f"{len(missing):,} of the terms have no translation in {held.name}, such as {missing[:3]!r:.200}")
        entries = [known[words] for words in wanted if words in known]
    source, target = map(Speller, sides, classes)
    rows = []
    for entry in entries:
        term, size = source.spelt(entry.starts, len(entry.words)), len(entry.starts) + 1
        others = [one for one in entry.choices[1:k] if one.votes >= max(_LEAST_OTHER, _OTHER * size)]
        for choice in [entry.choices[0], *(one for one in others if _is_another(one.words, entry))]:
            translation = target.uninflected(choice.starts, len(choice.words))
            rows.append((term, translation, choice.votes, choice.votes / size, _example(sides[1], choice.starts)))
    lines = {row[-1] for row in rows}
    examples = {line: record.texts for line, record in enumerate(held.records()) if line in lines}
    return Glossary([Term(*row[:-1], *examples[row[-1]]) for row in rows], held.langs)


def _is_another(words: tuple[str, ...], entry: Entry) -> bool:
    """Not a copy of the term, nor its best translation with a word more or less."""
    text, best = " ".join(words), " ".join(entry.choices[0].words)
    return words != entry.words and text not in best and best not in text


def _example(side: LinkedSide, starts: np.ndarray) -> int:
    """The line that is nearest to a short sentence in length."""
    lines = side.line_of(starts[:100])
    return int(lines[np.abs(side.forms.lengths[lines] - _EXAMPLE_TOKENS).argmin()])
