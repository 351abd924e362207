"""Which entries are terms: not fragments, phrases, inflected forms or copies."""

from itertools import compress

import numpy as np

from multivec.jobs.terms.aligned_corpus import LinkedSide
from multivec.jobs.terms.entries import ENDING, LEAST_STEM, Choice, Entry, are_forms, entries_of, grouped
from multivec.jobs.terms.spans import LONGEST, Spans, are_wellformed, spans_of_length
from multivec.jobs.terms.token_classes import Classes

_BEST, _SURE, _VERY_SURE = 0.15, 0.45, 0.6  # shares of a term's occurrences that have its best translation
_LEAST_SURE = 5  # occurrences
_MOSTLY_ELSEWHERE = 3
_FRAGMENT = 0.95  # of its occurrences have one neighbour
_BOUNDED = 0.15  # of a term's occurrences, at least, have no content word before them; and as many none after
_ENGLISH_ENDINGS = ("s", "es", "ies", "ed", "ied", "ing")


def all_terms(sides: list[LinkedSide], classes: list[Classes], min_count: int) -> list[Entry]:
    found: dict[tuple[str, ...], Entry] = {}
    terms = []
    for length in range(1, LONGEST + 1):
        spans = spans_of_length(sides[0], length)
        spans, groups = grouped(spans.take(are_wellformed(spans, classes[0])), sides[0], min_count)
        is_whole, is_free = _standing(spans, groups, sides[0], classes[0])
        wanted = (is_whole | (length == 1))[groups]
        for group, entry in entries_of(spans.take(wanted), groups[wanted], sides, classes, min_count):
            found[entry.words] = entry
            entry = entry._replace(choices=[one for one in entry.choices if not _translates_a_part(one, entry, found)])
            if is_whole[group] and entry.choices and _is_term(entry, classes[0], is_free[group], min_count):
                terms.append(entry)
    terms = _without_inflections(terms, set(sides[0].words) if classes[0].is_english else set())
    return sorted(terms, key=lambda entry: (-len(entry.starts), entry.words))


def _standing(spans: Spans, groups: np.ndarray, side: LinkedSide, classes: Classes) -> tuple[np.ndarray, np.ndarray]:
    """For each group: whether it is no fragment of something longer, and whether it often has no content beside it."""
    counts, neighbours = np.bincount(groups), _neighbours(spans, side, classes)
    tied = np.maximum(*(_commonest(groups, words) for words in neighbours))
    free = np.minimum(*(np.bincount(groups, words < 0, len(counts)) for words in neighbours))
    return tied < np.maximum(_FRAGMENT * counts, 2), free >= _BOUNDED * counts


def _neighbours(spans: Spans, side: LinkedSide, classes: Classes) -> tuple[np.ndarray, np.ndarray]:
    """The content word before each span and the one after it, or -1."""
    words = np.append(np.where(classes.content, side.tokens, -1), -1)
    before = np.where(side.opens[spans.starts], -1, words[spans.starts - 1])
    return before, np.where(side.opens[spans.ends], -1, words[spans.ends])


def _commonest(groups: np.ndarray, words: np.ndarray) -> np.ndarray:
    """For each group, how often its commonest word comes."""
    pairs, counts = np.unique((groups << 32 | words)[words >= 0], return_counts=True)
    most = np.zeros(groups.max(initial=-1) + 1, np.int64)
    np.maximum.at(most, pairs >> 32, counts)
    return most


def _translates_a_part(choice: Choice, entry: Entry, found: dict[tuple[str, ...], Entry]) -> bool:
    """As Konflikte does of "merge conflicts"."""
    words = entry.words
    parts = (
        found.get(words[a:b]) for a in range(len(words)) for b in range(a + 1, len(words) + 1) if b - a < len(words)
    )
    is_sure = choice.stands_alone or choice.votes >= max(_LEAST_SURE, _VERY_SURE * len(entry.starts))
    return not is_sure and any(
        one.votes > _MOSTLY_ELSEWHERE * choice.votes and are_forms(one.stems, choice.stems)
        for part in filter(None, parts)
        for one in part.choices[:3]
    )


def _is_term(entry: Entry, classes: Classes, is_free: bool, min_count: int) -> bool:
    best, count, length = entry.choices[0], len(entry.starts), len(entry.words)
    is_copy = " ".join(best.words).replace(" - ", " ") == " ".join(entry.words).replace(" - ", " ")
    if is_copy or best.votes < max(min_count, _BEST * (count + 1)):
        return False
    if best.stands_alone:
        return True
    if length == 1:
        return best.votes >= max(_SURE * (count + 1), min_count + 1)
    inside = slice(entry.starts[0], entry.starts[0] + length)
    linking = set(compress(entry.words, ~(classes.content[inside] | classes.joined[inside])))
    if classes.is_english and not linking <= {"of", "and"}:  # "open the file" is a phrase
        return False
    if len(best.stems) == 1:  # what one language has a word for is a term
        return count > min_count and (is_free or best.votes >= _VERY_SURE * count)
    # Otherwise it may be anything that happens to recur, and in any grammatical case.
    is_plain = best.is_bare or "-" in best.words or (bool(linking) and best.votes >= _VERY_SURE * count)
    return is_free and is_plain and best.votes >= _SURE * count and count >= min_count + 3


def _without_inflections(terms: list[Entry], english: set[str]) -> list[Entry]:
    """`english` is the vocabulary, if it is English. Verbs in a sentence's form go then, too: "opens a dialog"."""
    singles = {entry.words[0]: entry for entry in terms if len(entry.words) == 1}

    def is_inflected(entry: Entry) -> bool:
        word, best = entry.words[0], entry.choices[0]
        stems = [(word[:-cut], word[-cut:]) for cut in (1, 2, 3) if len(word) - cut >= LEAST_STEM]
        bases = [(stem + letter, end) for stem, end in stems for letter in ("", "e", "y") if len(letter) < len(end)]
        is_verb = not best.stands_alone and any(base in english and end in _ENGLISH_ENDINGS for base, end in bases)
        if len(entry.words) > 1:
            return is_verb and len(best.stems) > 1
        others = [one for base, _ in bases if base in singles for one in singles[base].choices[:2]]
        if any(are_forms(best.stems, one.stems, ENDING + 1) for one in others):
            return True
        is_noun = word.endswith("ing") and best.votes >= max(_VERY_SURE * len(entry.starts), 2 * _LEAST_SURE)
        return is_verb and not is_noun

    return [entry for entry in terms if not is_inflected(entry)]
