"""Choose the citation form of a term or a translation, which is the form that a dictionary would list.

A single word is cited as its lemma. The words of a phrase must agree with each other, so a phrase is cited in a form
that the memory has, if possible one whose head is uninflected.
"""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from multivec.jobs.terms import constants
from multivec.jobs.terms.spelling import Speller
from multivec.jobs.terms.token_classes import TaggedSide

_Form = tuple[int, ...]  # the words of one inflected form


class Citation(NamedTuple):
    """How a term or a translation is listed."""

    text: str
    is_uninflected: bool
    starts: np.ndarray  # the first tokens of the occurrences that have this form


class Citer:
    """Writes the citation forms of one side. A term is given by the first tokens of its occurrences, and its length."""

    def __init__(self, side: TaggedSide, other: TaggedSide) -> None:
        self._side, self._speller = side, Speller(side)
        self._is_head = side.ends_phrase
        linked, partners = side.best_links(other)
        self._translates_inflected = np.zeros_like(self._is_head)  # whether a token is linked to an inflected word
        self._translates_inflected[linked] = other.tokens[partners] != other.lemmas[partners]
        if other.is_english and not side.is_english:  # An English noun phrase ends in its head.
            self._is_head = np.zeros_like(self._is_head)
            self._is_head[linked] = other.ends_phrase[partners] & side.is_content[linked]

    def cite(
        self, starts: np.ndarray, length: int, preferred: np.ndarray | None = None, *, keep_ending: bool = False
    ) -> Citation:
        """Cite a term in a form that its `preferred` occurrences have, if that marks any.

        With `keep_ending` a single word is not replaced by its lemma, so that a plural stays one.
        """
        forms = self._forms(starts[preferred] if preferred is not None and preferred.any() else starts, length)
        citation = self._cite_word(forms, keep_ending) if length == 1 else self._cite_phrase(forms, starts)
        text = citation.text
        last_word = self._side.words[self._side.tokens[citation.starts[0] + length - 1]]
        if self._side.is_english and text.endswith("s") and re.sub("ie$", "y", last_word[:-1]) in self._side.word_ids:
            citation = citation._replace(is_uninflected=False)  # a plural that is its own lemma, such as "rights"
        if text[0].isupper() and text[1:].islower() and self._speller.starts_in_lower_case(starts):
            return citation._replace(text=text[0].lower()[0] + text[1:])  # The lower case of İ has two characters.
        return citation

    def _cite_word(self, forms: dict[_Form, np.ndarray], keep_ending: bool) -> Citation:
        side = self._side
        min_count = constants.SOMETIMES * max(map(len, forms.values()))
        common = [word for [word], starts in forms.items() if len(starts) >= min_count]
        word = min(common, key=lambda word: (len(side.words[word]), -len(forms[word,])))
        starts, lemma = forms[word,], int(side.word_lemmas[word])
        if (lemma,) in forms and not keep_ending:
            return Citation(self._speller.spell(forms[lemma,], 1), True, forms[lemma,])
        # A frequent noun that never has its lemma only looks inflected, as German "Daten" ("data") looks like "dates".
        # But a word that has other forms, and mostly translates a plural, is a plural itself.
        is_plural = len(forms) > 1 and self._translates_inflected[starts].mean() > constants.MOSTLY
        is_invariant = self._is_head[starts].sum() >= constants.MIN_INVARIANT_COUNT and not is_plural
        text = self._speller.spell(starts, 1)
        if (keep_ending or is_invariant) and not side.has_separable_endings:
            return Citation(text, word == lemma, starts)
        return Citation(self._without_ending(text, word), True, starts)

    def _cite_phrase(self, forms: dict[_Form, np.ndarray], starts: np.ndarray) -> Citation:
        side, length = self._side, len(next(iter(forms)))
        lemmas = side.lemmas[starts[0] : starts[0] + length]
        head = length - 1
        if not side.has_separable_endings:
            head = int(self._is_head[starts[:, None] + np.arange(length)].sum(axis=0).argmax())

        def preference(form: _Form) -> tuple[int, ...]:
            is_lemma, count = lemmas == form, len(forms[form])
            if side.is_english:  # Only its head is inflected.
                return is_lemma[head], count
            return is_lemma[head], self._occurs_bare(forms[form]), is_lemma.sum(), count

        form = max(forms, key=preference)
        text = self._speller.spell(forms[form], length)
        if side.has_separable_endings:
            return Citation(self._without_ending(text, form[-1]), True, forms[form])
        is_lemma = lemmas == form
        is_uninflected = is_lemma[head] and (side.is_english or is_lemma.all() or self._occurs_bare(forms[form]))
        return Citation(text, bool(is_uninflected), forms[form])

    def _forms(self, starts: np.ndarray, length: int) -> dict[_Form, np.ndarray]:
        """Group the occurrences by their words."""
        starts = starts[:: len(starts) // constants.MAX_SAMPLES + 1]
        rows = self._side.tokens[starts[:, None] + np.arange(length)].tolist()
        forms = defaultdict(list)
        for start, words in zip(starts.tolist(), rows, strict=True):
            forms[tuple(words)].append(start)
        return {form: np.array(form_starts) for form, form_starts in forms.items()}

    def _occurs_bare(self, starts: np.ndarray) -> bool:
        """Tell whether a phrase ever occurs without a function word before it, which may change its endings."""
        side = self._side
        return bool((side.starts_line[starts] | side.is_content[starts - 1] | ~side.is_usable[starts - 1]).any())

    def _without_ending(self, text: str, last_word: int) -> str:
        """Replace the last word of a text by its lemma, which takes over the word's capitals."""
        word, lemma = self._side.words[last_word], self._side.words[self._side.word_lemmas[last_word]]
        if word == lemma:
            return text
        before, spelling = text[: -len(word)], text[-len(word) :]
        letters = [old if old.lower() == new else new for old, new in zip(spelling, lemma, strict=False)]
        if spelling[0].isupper() and letters[0].islower():
            letters[0] = letters[0].upper()
        return before + "".join(letters) + lemma[len(letters) :]
