"""Decide which entries are terms, and not fragments, free phrases, inflected forms or untranslated copies."""

import re
from collections import Counter
from itertools import compress

import numpy as np

from multivec.jobs.terms import constants
from multivec.jobs.terms.entries import (
    TermEntry,
    TermTranslation,
    are_inflections,
    build_entries,
    group_by_words,
    look_up,
)
from multivec.jobs.terms.spans import Spans, are_well_formed, ngrams
from multivec.jobs.terms.token_classes import TaggedSide

_ENGLISH_WORDS_WITHIN_TERMS = {"of", "and"}  # any other function word makes a phrase, such as "open the file"
_PARTICIPLE = re.compile("(.{3,}|us)(ed|ing)")
_NO_WORD = -1

_EntriesByWords = dict[tuple[str, ...], TermEntry]


def select_terms(source: TaggedSide, target: TaggedSide, min_count: int) -> list[TermEntry]:
    """Return the entries of all terms, the most frequent first."""
    entries: _EntriesByWords = {}  # shorter ones are made first, so that an entry can be compared with its parts
    candidates = []
    for length in range(1, constants.MAX_TERM_TOKENS + 1):
        spans = ngrams(source, length, source.is_content)
        spans = spans.take(are_well_formed(spans, source, source.is_content))
        spans, term_ids = group_by_words(spans, source.lemmas, min_count)
        is_fragment = _are_fragments(term_ids, _content_neighbours(spans, source))
        if length > 1:  # every single word needs its entry, as a part of longer terms
            is_kept = ~is_fragment[term_ids]
            spans, term_ids = spans.take(is_kept), term_ids[is_kept]
        for term_id, entry in build_entries(spans, term_ids, source, target, min_count):
            entries[entry.words] = _without_rare_translations(entry)
            entry = _without_partial_translations(entry, entries)
            if entry.translations and not is_fragment[term_id]:
                candidates.append(_without_rare_translations(entry))

    expects_compound = _often_has_compounds(candidates)

    def terms_among(entries: list[TermEntry]) -> list[TermEntry]:
        marked = (entry._replace(expects_compound=expects_compound) for entry in entries)
        return [entry for entry in marked if _is_term(entry, source, target, min_count)]

    terms = terms_among(candidates)
    if source.is_english:
        terms += terms_among(_plurals(terms, source, target))
    return sorted(terms, key=lambda entry: (-entry.frequency, entry.words))


def _often_has_compounds(entries: list[TermEntry]) -> bool:
    """Tell whether the target has long compounds for many common phrases, as German does and Czech does not."""
    common = [
        entry
        for entry in entries
        if len(entry.words) == 2 and entry.translations[0].frequency >= constants.SETTLED_COUNT
    ]
    compounds = sum(entry.has_compound(entry.translations[0]) for entry in common)
    return compounds > constants.MIN_COMPOUNDING_SHARE * len(common)


def _plurals(terms: list[TermEntry], source: TaggedSide, target: TaggedSide) -> list[TermEntry]:
    """Make entries for the plurals of the phrases that are translated by one word, such as "human rights".

    Dictionaries list many such phrases in the plural, and the counts do not show which.
    """
    plurals = []
    for entry in terms:
        if len(entry.words) > len(entry.translations[0].words) == 1:
            tokens = source.tokens[entry.starts[:, None] + np.arange(len(entry.words))].tolist()
            forms = Counter(tuple(source.words[word] for word in form) for form in tokens)
            if forms.pop(entry.words, 0):  # Without a singular, the entry itself is cited in the plural.
                plurals += [form for form, count in forms.items() if count >= constants.SETTLED_COUNT]
    return [entry for entry in look_up(source, target, plurals).values() if len(entry.translations[0].words) == 1]


def _content_neighbours(spans: Spans, side: TaggedSide) -> tuple[np.ndarray, np.ndarray]:
    """Return the content word directly before each span and the one directly after it, or _NO_WORD."""
    # The added item is read before the side's first token and after its last.
    content_words = np.append(np.where(side.is_content, side.lemmas, _NO_WORD), _NO_WORD)
    before = np.where(side.starts_line[spans.starts], _NO_WORD, content_words[spans.starts - 1])
    after = np.where(side.starts_line[spans.ends], _NO_WORD, content_words[spans.ends])
    return before, after


def _are_fragments(term_ids: np.ndarray, neighbours: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Tell, for each term, whether it nearly always has the same content word beside it, as "Los" has "Angeles"."""
    frequencies = np.bincount(term_ids)
    commonest_neighbour = np.zeros(len(frequencies), np.int64)  # its count
    for words in neighbours:
        # Count each pair of a term and its neighbour, packed into one integer with the term in the high bits.
        pairs, counts = np.unique((term_ids << 32 | words)[words != _NO_WORD], return_counts=True)
        np.maximum.at(commonest_neighbour, pairs >> 32, counts)
    return commonest_neighbour >= np.maximum(constants.ALL_BUT_ALWAYS * frequencies, 2)


def _without_rare_translations(entry: TermEntry) -> TermEntry:
    """Keep the best translation and those that recur. The others are never listed, and would take much memory."""
    best, *others = entry.translations
    recurring = [translation for translation in others if translation.frequency >= constants.MIN_RECURRENCES]
    return entry._replace(translations=[best, *recurring])


def _without_partial_translations(entry: TermEntry, entries: _EntriesByWords) -> TermEntry:
    complete = [candidate for candidate in entry.translations if not _translates_only_a_part(candidate, entry, entries)]
    return entry._replace(translations=complete)


def _translates_only_a_part(translation: TermTranslation, entry: TermEntry, entries: _EntriesByWords) -> bool:
    """Tell whether a part of the term has this translation far more often, as with Konflikte for "merge conflicts"."""
    min_frequency = max(constants.SETTLED_COUNT, constants.MOSTLY * entry.frequency)
    if translation.stands_alone or translation.frequency >= min_frequency:
        return False
    length = len(entry.words)
    parts = (entry.words[start : start + size] for size in range(1, length) for start in range(length - size + 1))
    return any(
        rival.frequency > constants.PART_TRANSLATION_RATIO * translation.frequency
        and are_inflections(rival.base_words, translation.base_words)
        for part in parts
        if part in entries
        for rival in entries[part].translations[:3]  # its three most frequent ones
    )


def _is_term(entry: TermEntry, source: TaggedSide, target: TaggedSide, min_count: int) -> bool:
    """Tell whether an entry is a term. The less it looks like one, the more consistent its translation must be."""
    best = entry.translations[0]
    is_copy = best.words == entry.words
    if best.frequency < min_count or (is_copy and not _is_loanword(entry, source, target)):
        return False
    if len(entry.words) == 1:
        if best.stands_alone:
            return True
        consistent_count = min(constants.CONSISTENT_SHARE * (entry.frequency + 1), constants.SURE_COUNT)
        return best.frequency >= max(consistent_count, min_count + 1) and not _is_participle(entry, source)

    tokens = slice(entry.starts[0], entry.starts[0] + len(entry.words))
    function_words = set(compress(entry.words, ~source.is_content[tokens] & ~source.continues_word[tokens]))
    if source.is_english and not function_words <= _ENGLISH_WORDS_WITHIN_TERMS:
        return False
    if best.stands_alone:
        return True
    # What the other language has one word for is a term. But a rare, short word may translate only a part of it.
    if len(best.base_words) == 1 and (entry.has_compound(best) or best.frequency > min_count + 1):
        return entry.frequency > min_count
    # A phrase that is translated by a phrase may just happen to recur, so it needs a few more occurrences.
    return best.frequency >= constants.CONSISTENT_SHARE * entry.frequency and entry.frequency >= min_count + 3


def _is_loanword(entry: TermEntry, source: TaggedSide, target: TaggedSide) -> bool:
    """Tell whether the target often gives a copy of the term its own endings, as Czech makes "disku" of "disk".

    Separable endings show nothing, because they are added to any name or command.
    """
    best = entry.translations[0]
    source_forms = {source.words[word] for word in source.tokens[entry.starts + len(entry.words) - 1].tolist()}
    source_forms.add(entry.words[-1])
    last_words = target.tokens[best.starts + len(best.words) - 1].tolist()
    # The occurrences that `starts` lacks were merged with it because they differ only in their endings.
    inflected = best.frequency - sum(target.words[word] in source_forms for word in last_words)
    is_often_inflected = inflected >= constants.OFTEN * best.frequency and best.frequency >= constants.SURE_COUNT
    return is_often_inflected and not target.has_separable_endings


def _is_participle(entry: TermEntry, source: TaggedSide) -> bool:
    """Tell whether an English word is a participle of a verb that the memory has.

    A word in -ing with a settled translation is a noun instead, such as "setting".
    """
    [word] = entry.words
    if not source.is_english or not (participle := _PARTICIPLE.fullmatch(word)):
        return False
    if word.endswith("ing") and entry.translations[0].frequency >= constants.SURE_COUNT:
        return False
    stem = participle[1]  # The verb may have lost an e, changed its y, or doubled its last letter.
    verbs = (stem, f"{stem}e", re.sub("i$", "y", stem), re.sub(r"(.)\1$", r"\1", stem))
    return any(verb in source.word_ids for verb in verbs)
