"""Count each term's translations, merge their inflected forms, and choose the form that a dictionary would list."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from multivec.jobs.terms import constants
from multivec.jobs.terms.boundaries import Occurrences
from multivec.jobs.terms.spans import Spans, extract_translations, ngrams, stand_alone
from multivec.jobs.terms.token_classes import TaggedSide


class TermTranslation(NamedTuple):
    """One translation of a term.

    After its inflected forms are merged, `frequency` is the sum over all of them. The other fields describe only the
    citation form, which is the one that a dictionary would list.
    """

    words: tuple[str, ...]
    base_words: tuple[str, ...]  # `words`, less the Japanese endings that are tokens of their own
    frequency: int  # how often the term has this translation
    starts: np.ndarray  # the first token of each occurrence in the target
    stands_alone: bool  # some pair consists of just the term and this translation
    occurs_bare: bool  # it occurs somewhere without an article or a preposition before it


class TermEntry(NamedTuple):
    """A sequence of source words that may be a term."""

    words: tuple[str, ...]
    starts: np.ndarray  # the first token of each occurrence in the source, translated or not
    translations: list[TermTranslation]  # the most frequent first

    @property
    def frequency(self) -> int:
        return len(self.starts)


def look_up(source: TaggedSide, target: TaggedSide, terms: list[tuple[str, ...]]) -> Iterator[TermEntry]:
    """Yield the entries of those of the `terms` that are translated anywhere, however rare they are."""
    word_ids = {word: index for index, word in enumerate(source.words)}
    unknown = len(word_ids)
    for length in {len(words) for words in terms} - {0}:
        tokens = np.array([word_ids.get(word, unknown) for words in terms if len(words) == length for word in words])
        starts = np.arange(0, len(tokens), length)
        wanted_hashes = Spans(starts, starts + length).hashes(tokens)
        spans = ngrams(source, length)
        is_wanted = np.isin(spans.hashes(source.tokens), wanted_hashes)
        spans, term_ids = group_by_words(spans.take(is_wanted), source, min_count=1)
        yield from (entry for _, entry in build_entries(spans, term_ids, source, target, min_count=1))


def group_by_words(spans: Spans, side: TaggedSide, min_count: int) -> tuple[Spans, np.ndarray]:
    """Group the spans that have the same words into terms, and keep the terms with at least `min_count` spans.

    Returns:
        The kept spans, sorted by term, and the term id of each.
    """
    _, term_ids, counts = np.unique(spans.hashes(side.tokens), return_inverse=True, return_counts=True)
    kept = np.flatnonzero(counts[term_ids] >= min_count)
    kept = kept[np.argsort(term_ids[kept], kind="stable")]
    _, consecutive_ids = np.unique(term_ids[kept], return_inverse=True)
    return spans.take(kept), consecutive_ids


def build_entries(
    spans: Spans, term_ids: np.ndarray, source: TaggedSide, target: TaggedSide, min_count: int
) -> Iterator[tuple[int, TermEntry]]:
    """Yield the id and the entry of each term that is translated `min_count` times. The spans are sorted by term."""
    translated, translations = extract_translations(spans, source, target)
    occurrences = Occurrences(spans.take(translated), term_ids[translated], source, target)
    translations = occurrences.extend(occurrences.trim(translations))
    is_faithful = ~occurrences.are_opposites(translations)
    translated, translations = translated[is_faithful], translations.take(is_faithful)
    if not len(translated):
        return
    stands_alone = stand_alone(spans.take(translated), source) & stand_alone(translations, target)
    forms = _count_forms(term_ids[translated], translations, stands_alone, target, min_count)
    term_count = term_ids[-1] + 1
    term_starts = np.searchsorted(term_ids, np.arange(term_count + 1)).tolist()  # the last item ends the last term
    for term_id, term_forms in forms.items():
        start, end = term_starts[term_id], term_starts[term_id + 1]
        words = _words(source, spans.starts[start], spans.ends[start])
        yield term_id, TermEntry(words, spans.starts[start:end], _merge_inflections(term_forms))


def are_inflections(one: Sequence[str], other: Sequence[str], max_ending: int = constants.MAX_ENDING) -> bool:
    """Tell whether two sequences of words differ only in the last `max_ending` letters of their words."""
    if len(one) != len(other):
        return False
    for a, b in zip(one, other, strict=True):
        stem_length = max(len(a) - max_ending, len(b) - max_ending, constants.MIN_STEM)
        if a[:stem_length] != b[:stem_length]:
            return False
    return True


def _count_forms(
    term_ids: np.ndarray, translations: Spans, stands_alone: np.ndarray, target: TaggedSide, min_count: int
) -> dict[int, list[TermTranslation]]:
    """List the distinct forms of each term's translations. The arrays have an item for each translated occurrence."""
    hashes = translations.hashes(target.tokens)
    order = np.lexsort([hashes, term_ids])
    term_ids, hashes, translations = term_ids[order], hashes[order], translations.take(order)
    is_function_word = np.append(target.is_usable & ~target.is_content, False)  # the index -1 reads the added False
    starts = translations.starts
    is_bare = ~is_function_word[starts - 1] | target.starts_line[starts] | ~target.follows_space[starts]

    # Each form is a run of the sorted occurrences. From here on, the arrays have an item for each form.
    run_starts = np.flatnonzero(np.append(True, (np.diff(term_ids) != 0) | (np.diff(hashes) != 0)))
    frequencies, form_terms = np.diff(run_starts, append=len(order)), term_ids[run_starts]
    ever_alone = np.logical_or.reduceat(stands_alone[order], run_starts)
    ever_bare = np.logical_or.reduceat(is_bare, run_starts)
    top_frequencies = np.zeros(term_ids[-1] + 1, np.int64)  # for each term
    np.maximum.at(top_frequencies, form_terms, frequencies)
    is_kept = np.bincount(term_ids)[form_terms] >= min_count
    is_kept &= frequencies >= constants.MIN_FORM_SHARE * top_frequencies[form_terms]

    forms: dict[int, list[TermTranslation]] = {}
    first_occurrences = translations.take(run_starts)
    columns = (
        form_terms,
        run_starts,
        frequencies,
        first_occurrences.starts,
        first_occurrences.ends,
        ever_alone,
        ever_bare,
    )
    rows = zip(*(column[is_kept].tolist() for column in columns), strict=True)
    for term_id, run_start, frequency, start, end, alone, bare in rows:
        words = _words(target, start, end)
        base_words = tuple(compress(words, ~target.is_suffix[start:end]))
        form = TermTranslation(words, base_words, frequency, starts[run_start : run_start + frequency], alone, bare)
        forms.setdefault(term_id, []).append(form)
    return forms


def _words(side: TaggedSide, start: int, end: int) -> tuple[str, ...]:
    return tuple(side.words[word] for word in side.tokens[start:end].tolist())


def _merge_inflections(forms: list[TermTranslation]) -> list[TermTranslation]:
    """Make one translation of the forms that differ only in their endings, and sort the result by frequency."""
    paradigms: list[list[TermTranslation]] = []
    for form in sorted(forms, key=lambda form: (-form.frequency, form.words))[: constants.MAX_FORMS]:
        for paradigm in paradigms:
            if are_inflections(paradigm[0].base_words, form.base_words):
                paradigm.append(form)
                break
        else:
            paradigms.append([form])
    merged = [
        _citation_form(paradigm)._replace(frequency=sum(form.frequency for form in paradigm)) for paradigm in paradigms
    ]
    return sorted(merged, key=lambda translation: (-translation.frequency, len(translation.words)))


def _citation_form(paradigm: list[TermTranslation]) -> TermTranslation:
    """Choose the least inflected of some forms, which come most frequent first.

    A form that makes up a whole line is taken as uninflected. Without one, the shortest form is chosen, since endings
    add letters.
    """
    common = [form for form in paradigm if form.frequency >= constants.MIN_FORM_SHARE * paradigm[0].frequency]
    if alone := [form for form in common if form.stands_alone]:
        return alone[0]
    # An article changes the ending of the adjective after it, so a phrase that occurs without one is preferred.
    common = [form for form in common if form.occurs_bare and len(form.base_words) > 1] or common
    # If the term is a plural, its translation should stay one, although the singular is shorter. So a form whose last
    # word differs from that of the most frequent form must be fairly frequent itself.
    last_word = common[0].words[-1]
    min_frequency = constants.MIN_SHARE_TO_CHANGE_LAST_WORD * common[0].frequency
    eligible = [form for form in common if form.words[-1] == last_word or form.frequency >= min_frequency]
    return min(eligible, key=lambda form: sum(map(len, form.base_words)))
