"""Of the ways in which the texts write a term, the one that owes least to a sentence's start or to a title."""

from collections import Counter
from itertools import repeat

import numpy as np

from multivec.jobs.terms.aligned_corpus import LinkedSide
from multivec.jobs.terms.entries import ENDING, LEAST_STEM
from multivec.jobs.terms.token_classes import Classes

_MOST_LOOKED_AT = 30
_SELDOM, _OFTEN = 0.15, 0.3


class Speller:
    def __init__(self, side: LinkedSide, classes: Classes) -> None:
        self._side, self._is_english = side, classes.is_english
        kinds = [(text[:1].isupper(), text[1:] != text[1:].lower()) for text in side.spellings]
        is_capital, has_more_capitals = np.array(kinds, bool).reshape(-1, 2)[side.forms.tokens].T
        in_running_text = np.repeat(side.forms.any(~is_capital & classes.content), side.forms.lengths)
        self._telling = ~is_capital | (in_running_text & (has_more_capitals | ~classes.begins_sentence))
        # A spelling counts a thousand times more where it tells, and a word in capitals is seldom the usual one.
        votes = np.bincount(side.forms.tokens, 1 + 999.0 * self._telling, len(side.spellings))
        order = np.argsort(votes * [0.2 if text.isupper() else 1 for text in side.spellings], kind="stable")
        self._usual = np.zeros(len(side.words), np.int64)
        self._usual[side.form_words[order]] = order
        at_a_break = side.opens[1:] | ~np.append(classes.usable[1:], False)[: len(side.tokens)]
        self._closing = np.bincount(side.tokens, at_a_break, len(side.words)) / np.maximum(side.counts, 1)
        self._numbers = {word: number for number, word in enumerate(side.words)}

    def uninflected(self, starts: np.ndarray, length: int) -> str:
        """Like `spelt`, but a word that needs another after it gives way to a stem that does not: stabil."""
        text, word = self.spelt(starts, length), self._side.tokens[starts[0]]
        if length > 1 or self._is_english or not text.islower() or self._closing[word] > _SELDOM:
            return text
        stems = (self._numbers.get(text[:-cut]) for cut in range(ENDING, 0, -1) if len(text) - cut > LEAST_STEM)
        forms = (self._side.spellings[self._usual[n]] for n in stems if n is not None and self._closing[n] > _OFTEN)
        return next(filter(str.islower, forms), text)

    def spelt(self, starts: np.ndarray, length: int) -> str:
        """As at one of the places where the term occurs; a single word may be spelt as it is elsewhere."""
        side, places = self._side, starts[:: -(-len(starts) // _MOST_LOOKED_AT), None] + np.arange(length)
        votes = list(map(self._votes, places.T))
        if length == 1:
            return side.spellings[max(votes[0], key=votes[0].__getitem__)]
        spaces = side.spaced[places] & (np.arange(length) > 0)
        ways = zip(side.forms.tokens[places].tolist(), spaces.tolist(), strict=True)
        written = Counter((tuple(forms), tuple(gaps)) for forms, gaps in ways)
        forms, gaps = max(written, key=lambda way: (sum(map(dict.get, votes, way[0], repeat(0))), written[way]))
        return "".join(" " * gap + side.spellings[form] for form, gap in zip(forms, gaps, strict=True))

    def _votes(self, places: np.ndarray) -> dict[int, float]:
        """For the spellings of one word."""
        side = self._side
        usual = int(self._usual[side.tokens[places[0]]])
        seen = side.forms.tokens[places[self._telling[places]]].tolist()
        votes = Counter([usual, usual, *seen])  # a name in a label or two must not outvote the whole corpus
        return {form: count * (0.5 if side.spellings[form].isupper() else 1) for form, count in votes.items()}
