"""Decide which entries are terms, and not fragments, free phrases, inflected forms or untranslated copies."""

from itertools import compress

import numpy as np

from multivec.jobs.terms import constants
from multivec.jobs.terms.entries import TermEntry, TermTranslation, are_inflections, build_entries, group_by_words
from multivec.jobs.terms.spans import Spans, are_well_formed, ngrams
from multivec.jobs.terms.token_classes import TaggedSide

_ENGLISH_ENDINGS = ("s", "es", "ies", "ed", "ied", "ing")
_ENGLISH_WORDS_WITHIN_TERMS = {"of", "and"}  # any other function word makes a phrase, such as "open the file"
_NO_WORD = -1

_EntriesByWords = dict[tuple[str, ...], TermEntry]


def select_terms(source: TaggedSide, target: TaggedSide, min_count: int) -> list[TermEntry]:
    """Return the entries of all terms, the most frequent first."""
    entries: _EntriesByWords = {}  # shorter ones are made first, so that an entry can be compared with its parts
    terms = []
    for length in range(1, constants.MAX_TERM_TOKENS + 1):
        spans = ngrams(source, length)
        spans = spans.take(are_well_formed(spans, source, source.is_content))
        spans, term_ids = group_by_words(spans, source, min_count)
        neighbours = _content_neighbours(spans, source)
        is_fragment, is_delimited = _are_fragments(term_ids, neighbours), _are_delimited(term_ids, neighbours)
        if length > 1:  # every single word needs its entry, as a part of longer terms
            is_kept = ~is_fragment[term_ids]
            spans, term_ids = spans.take(is_kept), term_ids[is_kept]
        for term_id, entry in build_entries(spans, term_ids, source, target, min_count):
            entries[entry.words] = entry
            complete = [
                translation
                for translation in entry.translations
                if not _translates_only_a_part(translation, entry, entries)
            ]
            entry = entry._replace(translations=complete)
            if complete and not is_fragment[term_id] and _is_term(entry, source, is_delimited[term_id], min_count):
                terms.append(entry)

    english_words = set(source.words) if source.is_english else set()
    single_words = {entry.words[0]: entry for entry in terms if len(entry.words) == 1}
    uninflected = [entry for entry in terms if not _is_inflected(entry, single_words, english_words)]
    return sorted(uninflected, key=lambda entry: (-entry.frequency, entry.words))


def _content_neighbours(spans: Spans, side: TaggedSide) -> tuple[np.ndarray, np.ndarray]:
    """Return the content word directly before each span and the one directly after it, or _NO_WORD."""
    # The added item is read before the side's first token and after its last.
    content_words = np.append(np.where(side.is_content, side.tokens, _NO_WORD), _NO_WORD)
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
    return commonest_neighbour >= np.maximum(constants.FRAGMENT_SHARE * frequencies, 2)


def _are_delimited(term_ids: np.ndarray, neighbours: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Tell, for each term, whether it often has no content word before it, and often none after it."""
    before, after = (np.bincount(term_ids, words == _NO_WORD) for words in neighbours)
    return np.minimum(before, after) >= constants.MIN_DELIMITED_SHARE * np.bincount(term_ids)


def _translates_only_a_part(translation: TermTranslation, entry: TermEntry, entries: _EntriesByWords) -> bool:
    """Tell whether a part of the term has this translation far more often, as with Konflikte for "merge conflicts"."""
    min_frequency = max(constants.MIN_CONSISTENT_COUNT, constants.VERY_CONSISTENT_SHARE * entry.frequency)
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


def _is_term(entry: TermEntry, source: TaggedSide, is_delimited: bool, min_count: int) -> bool:
    """Tell whether an entry is a term. The less it looks like one, the more consistent its translation must be.

    `is_delimited` is the entry's result from `_are_delimited`.
    """
    best = entry.translations[0]
    if _without_hyphens(best.words) == _without_hyphens(entry.words):  # it is left untranslated
        return False
    if best.frequency < max(min_count, constants.MIN_TRANSLATION_SHARE * (entry.frequency + 1)):
        return False
    if best.stands_alone:
        return True
    if len(entry.words) == 1:
        return best.frequency >= max(constants.CONSISTENT_SHARE * (entry.frequency + 1), min_count + 1)

    tokens = slice(entry.starts[0], entry.starts[0] + len(entry.words))
    function_words = set(compress(entry.words, ~source.is_content[tokens] & ~source.continues_word[tokens]))
    if source.is_english and not function_words <= _ENGLISH_WORDS_WITHIN_TERMS:
        return False
    is_consistent = best.frequency >= constants.CONSISTENT_SHARE * entry.frequency
    is_very_consistent = best.frequency >= constants.VERY_CONSISTENT_SHARE * entry.frequency
    if len(best.base_words) == 1:  # what the other language has one word for is a term
        return entry.frequency > min_count and (is_delimited or is_very_consistent)
    # A phrase that is translated by a phrase may just happen to recur, and in any grammatical case. So it needs every
    # sign of a term, and a few more occurrences.
    is_citation_form = best.occurs_bare or "-" in best.words or (bool(function_words) and is_very_consistent)
    return is_delimited and is_citation_form and is_consistent and entry.frequency >= min_count + 3


def _without_hyphens(words: tuple[str, ...]) -> str:
    return " ".join(words).replace(" - ", " ")


def _is_inflected(entry: TermEntry, single_words: dict[str, TermEntry], english_words: set[str]) -> bool:
    """Tell whether an entry is an inflected word, or a phrase that opens with a finite verb, such as "opens a dialog".

    `single_words` are the terms of one word. `english_words` is the source's vocabulary if that is English.
    """
    word, best = entry.words[0], entry.translations[0]
    analyses = _possible_lemmas(word)
    has_english_ending = not best.stands_alone and any(
        lemma in english_words and ending in _ENGLISH_ENDINGS for lemma, ending in analyses
    )
    if len(entry.words) > 1:
        return has_english_ending and len(best.base_words) > 1
    # In any language, a word is an inflection of another term if their translations are inflections too.
    for lemma, _ in analyses:
        lemma_translations = single_words[lemma].translations[:2] if lemma in single_words else []
        if any(
            are_inflections(best.base_words, other.base_words, constants.MAX_ENDING + 1) for other in lemma_translations
        ):
            return True
    # A word in -ing with a settled translation is a noun, such as "setting".
    min_frequency = max(constants.VERY_CONSISTENT_SHARE * entry.frequency, 2 * constants.MIN_CONSISTENT_COUNT)
    is_noun = word.endswith("ing") and best.frequency >= min_frequency
    return has_english_ending and not is_noun


def _possible_lemmas(word: str) -> list[tuple[str, str]]:
    """List (lemma, ending) for each ending of up to three letters. The lemma may have lost a final e or y to it."""
    analyses = []
    for letters in (1, 2, 3):
        stem, ending = word[:-letters], word[-letters:]
        if len(stem) >= constants.MIN_STEM:
            lemmas = [stem] if letters == 1 else [stem, f"{stem}e", f"{stem}y"]
            analyses += [(lemma, ending) for lemma in lemmas]
    return analyses
