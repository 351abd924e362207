"""A corpus as linked tokens that know how they were written."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from multivec.base.system import progress
from multivec.base.text.inline import masked
from multivec.base.text.lines import Lines
from multivec.engines.alignment.hmm import decode
from multivec.engines.bitext.align import LINKED
from multivec.engines.bitext.aligner import Read, WordAligner
from multivec.engines.bitext.spool import SpooledPairs

_IN_PLACE_OF_A_CODE = " \ufffc "  # a sign, so that no term spans it
_ONE_WAY = 0.5  # the posterior at which a word without a link joins another's, as the parts of a compound do
_LEAST = 3e-4


class _Tokens(NamedTuple):
    """Of one block."""

    forms: list[tuple[str, str]]  # distinct: a spelling, and its word
    lines: Lines
    spaced: np.ndarray
    reach: np.ndarray
    partners: np.ndarray


@dataclass(frozen=True, eq=False)
class LinkedSide:
    """All arrays but `form_words` have an entry for each token. Positions count from the start of a line."""

    words: list[str]
    spellings: list[str]
    form_words: np.ndarray  # each spelling's word
    forms: Lines  # of spellings
    spaced: np.ndarray  # whether white space comes before the token
    reach: np.ndarray  # (2, tokens): the first and last position that it is linked to; the last is -1 if there is none
    partners: np.ndarray  # the position of its surest link, or -1

    @cached_property
    def tokens(self) -> np.ndarray:
        return self.form_words[self.forms.tokens]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.tokens, minlength=len(self.words))

    @cached_property
    def opens(self) -> np.ndarray:
        """Whether a token is the first of its line. One more entry stands for the end."""
        opens = np.zeros(len(self.tokens) + 1, bool)
        opens[self.forms.starts] = True
        return opens

    def matching(self, pattern: str) -> np.ndarray:
        """Whether a token's word is just that."""
        return np.array(list(map(re.compile(pattern).fullmatch, self.words)), bool)[self.tokens]

    def line_of(self, tokens: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.forms.starts, tokens, "right") - 1


def link(held: SpooledPairs, pairing: WordAligner) -> list[LinkedSide]:
    """The first side and the second."""
    lexicon = pairing.lexicon()

    def work(*blocks: str) -> tuple[_Tokens, _Tokens]:
        texts = [masked(block, _IN_PLACE_OF_A_CODE) for block in _translated(*blocks)]
        sides = pairing.read(*texts)
        first, second = (side.batch for side in sides)
        found = decode(lexicon.emissions(first, second), first.lines, second.lines, _LEAST)
        partners = [found.partners(side, len(batch.lines.tokens), LINKED) for side, batch in enumerate((first, second))]
        chosen = found.agreement > LINKED
        for side, posteriors in enumerate((found.forward, found.agreement / found.forward)):
            chosen |= (posteriors > _ONE_WAY) & (partners[side][found.places[side]] < 0)
        links = found.places[:, chosen]
        return pairing.turned(
            [_tokens(sides[s], texts[s], sides[1 - s], links[[s, 1 - s]], partners[s]) for s in (0, 1)]
        )

    numbers: list[dict[tuple[str, str], int]] = [{}, {}]
    parts: list[list[_Tokens]] = [[], []]
    with progress.task("Aligning", held.count, "pairs") as task:
        for both in pairing.stream((block.texts for block in held), work):
            for known, kept, tokens in zip(numbers, parts, both, strict=True):
                renumbered = np.array([known.setdefault(form, len(known)) for form in tokens.forms], np.int32)
                kept.append(tokens._replace(forms=[], lines=tokens.lines.renumbered(renumbered)))
            task.advance(both[0].lines.line_count)
    return list(map(_joined, numbers, parts))


def _translated(first: str, second: str) -> list[str]:
    """A line without a translation becomes empty: it would count against the terms in it."""
    pairs = zip(first.split("\n"), second.split("\n"), strict=True)
    return list(map("\n".join, zip(*(pair if all(map(str.strip, pair)) else ("", "") for pair in pairs), strict=True)))


def _tokens(own: Read, text: str, other: Read, links: np.ndarray, partners: np.ndarray) -> _Tokens:
    (starts, ends), lines, words = own.spans(text), own.batch.lines, own.batch.wording.words
    numbers: dict[tuple[str, int], int] = {}
    written = zip(map(text.__getitem__, map(slice, starts.tolist(), ends.tolist())), lines.tokens.tolist(), strict=True)
    forms = np.array([numbers.setdefault(form, len(numbers)) for form in written], np.int32)
    positions = np.append(other.batch.lines.positions, -1).astype(np.int32)
    reach = np.array([[np.iinfo(np.int32).max], [-1]], np.int32).repeat(len(forms), axis=1)
    np.minimum.at(reach[0], links[0], positions[links[1]])
    np.maximum.at(reach[1], links[0], positions[links[1]])
    spaced = starts > np.append(-1, ends[:-1])[: len(starts)]
    return _Tokens(
        [(text, words[word]) for text, word in numbers], Lines(forms, lines.starts), spaced, reach, positions[partners]
    )


def _joined(forms: dict[tuple[str, str], int], parts: list[_Tokens]) -> LinkedSide:
    words: dict[str, int] = {}
    form_words = np.array([words.setdefault(word, len(words)) for _, word in forms], np.int32)
    _, lines, *arrays = zip(*parts, strict=True)
    return LinkedSide(
        list(words), [text for text, _ in forms], form_words, Lines.joined(lines), *map(np.hstack, arrays)
    )
