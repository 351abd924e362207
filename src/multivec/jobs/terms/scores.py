"""Score how sure a translation is, and how specific its term is.

    score       = count / (max(occurrences of the term, occurrences of the translation) + SCORE_PRIOR)
    specificity = count * score * words * noun_share ** 2

The score is high only if the term and the translation each predict the other, and if there is enough evidence. As in
the C-value (Frantzi, Ananiadou and Mima, 2000), a term is more specific if it is frequent and has several words. As in
Justeson and Katz (1995), it should be a noun phrase. `noun_share` is the share of its occurrences that stand as one.
"""

import numpy as np

from multivec.jobs.terms import constants
from multivec.jobs.terms.entries import TermEntry, TermTranslation
from multivec.jobs.terms.spans import Spans, ngrams
from multivec.jobs.terms.token_classes import TaggedSide

# An English word before one of these is a verb or a preposition.
_STARTS_OBJECT = "an?|the|this|these|that|your|their|its?|them|you|any|all|some|how"
# An English word after one of these is a verb or an adjective.
_BEFORE_PREDICATE = "to|is|are|was|were|be|been|not|can|may|will|should|must|you|we|it|they|also|more|very"


def translation_scores(pairs: list[tuple[TermEntry, TermTranslation]], target: TaggedSide) -> np.ndarray:
    rows = [
        (translation.frequency, entry.frequency, translation.starts[0], len(translation.words))
        for entry, translation in pairs
    ]
    counts, term_frequencies, starts, lengths = np.array(rows, np.int64).reshape(-1, 4).T
    translation_frequencies = _frequencies(Spans(starts, starts + lengths), target)
    return counts / (np.maximum(term_frequencies, translation_frequencies) + constants.SCORE_PRIOR)


def _frequencies(spans: Spans, side: TaggedSide) -> np.ndarray:
    """Count how often each span occurs in the whole side, in any inflected form."""
    counts, hashes = np.zeros(len(spans.starts), np.int64), spans.hashes(side.lemmas)
    for length in np.unique(spans.lengths).tolist():
        has_length = spans.lengths == length
        candidates = ngrams(side, length, np.isin(side.lemmas, side.lemmas[spans.starts[has_length]]))
        found, wanted = np.sort(candidates.hashes(side.lemmas)), hashes[has_length]
        counts[has_length] = np.searchsorted(found, wanted, "right") - np.searchsorted(found, wanted, "left")
    return counts


def specificity(entry: TermEntry, translation: TermTranslation, score: float, noun_share: float) -> float:
    return translation.frequency * score * len(entry.words) * noun_share**2


class NounShares:
    """Measures how often a term stands as a noun phrase. That is read from the English side, if there is one."""

    def __init__(self, source: TaggedSide, target: TaggedSide) -> None:
        self._reads_target = target.is_english and not source.is_english
        side = target if self._reads_target else source
        self._may_start = np.ones(len(side.tokens), bool)
        self._may_end = ~side.next_is(side.is_content)
        if side.is_english:
            self._may_start = ~side.previous_is(side.matching(_BEFORE_PREDICATE))
            # "Loading firmware" is a clause, but "the operating system" is a noun phrase.
            self._may_start &= (
                ~side.matching(".*ing")
                | ~side.next_is(side.is_content)
                | side.previous_is(side.matching(_STARTS_OBJECT))
            )
            self._may_end &= ~side.next_is(side.matching(_STARTS_OBJECT)) & ~side.matching(".*[^e]ed")
            is_adverb = np.array([word.endswith("ly") and word[:-2] in side.word_ids for word in side.words])
            self._may_end &= ~is_adverb[side.tokens]

    def of(self, entry: TermEntry, translation: TermTranslation) -> float:
        phrase = translation if self._reads_target else entry
        stands_as_noun = self._may_start[phrase.starts] & self._may_end[phrase.starts + len(phrase.words) - 1]
        return float(stands_as_noun.mean())
