"""Count each term's translations.

Terms and translations are sequences of lemmas, so their inflected forms are counted together. The lemmas can be wrong
or missing. So translations that differ only in their last letters are merged as well.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import runs
from multivec.jobs.terms import constants
from multivec.jobs.terms.boundaries import Occurrences
from multivec.jobs.terms.spans import Spans, extract_translations, ngrams, stand_alone
from multivec.jobs.terms.token_classes import TaggedSide

_MIN_RUN_SPANS = 200_000
_MAX_RUNS = 6  # Each run also makes some passes over all the tokens, so there are few.


class TermTranslation(NamedTuple):
    """One translation of a term.

    If forms with different lemmas are merged, `frequency` is their sum. The other fields describe only one of them.
    """

    words: tuple[str, ...]  # its lemmas
    base_words: tuple[str, ...]  # `words`, less the Japanese endings that are tokens of their own
    frequency: int  # how often the term has this translation
    starts: np.ndarray  # the first token of each occurrence in the target
    is_alone: np.ndarray  # for each occurrence, whether its pair is just the term and this translation

    @property
    def stands_alone(self) -> bool:
        return bool(self.is_alone.any())


class TermEntry(NamedTuple):
    """A sequence of source words that may be a term."""

    words: tuple[str, ...]  # its lemmas
    starts: np.ndarray  # the first token of each occurrence in the source, translated or not
    translations: list[TermTranslation]  # the most frequent first
    is_one_form: bool = False  # it stands for one inflected form, such as a plural that the user asked for
    expects_compound: bool = False  # the target language often has one word for a phrase

    @property
    def frequency(self) -> int:
        return len(self.starts)

    def has_compound(self, translation: TermTranslation) -> bool:
        """Tell whether the term is a phrase, and its translation one word that is likely to hold all of it."""
        is_long = len(translation.words[0]) >= constants.MIN_COMPOUND_LENGTH_RATIO * len("".join(self.words))
        return len(self.words) > len(translation.words) == 1 and (is_long or self.expects_compound)


def look_up(source: TaggedSide, target: TaggedSide, terms: list[tuple[str, ...]]) -> dict[tuple[str, ...], TermEntry]:
    """Find the entries of those of the `terms` that are translated anywhere, however rare they are.

    A term in its base form also finds its inflected forms. An inflected one finds only itself.
    """
    entries = {}
    for length in {len(words) for words in terms} - {0}:
        known = [words for words in terms if len(words) == length and source.word_ids.keys() >= set(words)]
        word_ids = np.array([source.word_ids[word] for words in known for word in words], np.int32)
        wanted = Spans(np.arange(len(known)) * length, np.arange(1, len(known) + 1) * length)
        wanted_hashes = wanted.hashes(word_ids)
        is_base = wanted_hashes == wanted.hashes(source.word_lemmas[word_ids])
        by_hash = dict(zip(wanted_hashes.tolist(), known, strict=True))
        for tokens, hashes in ((source.lemmas, wanted_hashes[is_base]), (source.tokens, wanted_hashes[~is_base])):
            spans = ngrams(source, length, np.isin(tokens, word_ids[wanted.starts]))
            spans, term_ids = group_by_words(spans.take(np.isin(spans.hashes(tokens), hashes)), tokens, min_count=1)
            for _, entry in build_entries(spans, term_ids, source, target, min_count=1):
                [term_hash] = Spans(entry.starts[:1], entry.starts[:1] + length).hashes(tokens).tolist()
                entries[by_hash[term_hash]] = entry._replace(is_one_form=tokens is source.tokens)
    return entries


def group_by_words(spans: Spans, tokens: np.ndarray, min_count: int) -> tuple[Spans, np.ndarray]:
    """Group the spans that have the same words into terms, and keep the terms with at least `min_count` spans.

    Returns:
        The kept spans, sorted by term, and the term id of each.
    """
    _, term_ids, counts = np.unique(spans.hashes(tokens), return_inverse=True, return_counts=True)
    kept = np.flatnonzero(counts[term_ids] >= min_count)
    kept = kept[np.argsort(term_ids[kept], kind="stable")]
    _, consecutive_ids = np.unique(term_ids[kept], return_inverse=True)
    return spans.take(kept), consecutive_ids


def build_entries(
    spans: Spans, term_ids: np.ndarray, source: TaggedSide, target: TaggedSide, min_count: int
) -> Iterator[tuple[int, TermEntry]]:
    """Yield the id and the entry of each term that is translated `min_count` times. The spans are sorted by term."""
    # The work takes far more memory than the spans do, so it is done for one run of terms at a time.
    run_size = max(_MIN_RUN_SPANS, len(term_ids) // _MAX_RUNS)
    for terms in runs(np.bincount(term_ids), run_size):
        run = slice(*np.searchsorted(term_ids, [terms.start, terms.stop]))
        yield from _build_run(Spans(spans.starts[run], spans.ends[run]), term_ids[run], source, target, min_count)


def _build_run(
    spans: Spans, term_ids: np.ndarray, source: TaggedSide, target: TaggedSide, min_count: int
) -> Iterator[tuple[int, TermEntry]]:
    translated, translations = extract_translations(spans, source, target)
    occurrences = Occurrences(spans.take(translated), term_ids[translated], source, target)
    translations = occurrences.extend(translations)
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


def are_inflections(one: Sequence[str], other: Sequence[str]) -> bool:
    """Tell whether two sequences of words differ only in the last few letters of their words."""
    if len(one) != len(other):
        return False
    for a, b in zip(one, other, strict=True):
        stem_length = max(len(a) - constants.MAX_ENDING, len(b) - constants.MAX_ENDING, constants.MIN_STEM)
        if a[:stem_length] != b[:stem_length]:
            return False
    return True


def _count_forms(
    term_ids: np.ndarray, translations: Spans, stands_alone: np.ndarray, target: TaggedSide, min_count: int
) -> dict[int, list[TermTranslation]]:
    """List the distinct forms of each term's translations. The arrays have an item for each translated occurrence."""
    hashes = translations.hashes(target.lemmas)
    order = np.lexsort([hashes, term_ids])
    term_ids, hashes, translations = term_ids[order], hashes[order], translations.take(order)
    starts, stands_alone = translations.starts, stands_alone[order]

    # Each form is a run of the sorted occurrences. From here on, the arrays have an item for each form.
    run_starts = np.flatnonzero(np.append(True, (np.diff(term_ids) != 0) | (np.diff(hashes) != 0)))
    frequencies, form_terms = np.diff(run_starts, append=len(order)), term_ids[run_starts]
    is_kept = np.bincount(term_ids)[form_terms] >= min_count

    forms: dict[int, list[TermTranslation]] = {}
    first_occurrences = translations.take(run_starts)
    columns = (
        form_terms,
        run_starts,
        frequencies,
        first_occurrences.starts,
        first_occurrences.ends,
    )
    rows = zip(*(column[is_kept].tolist() for column in columns), strict=True)
    for term_id, run_start, frequency, start, end in rows:
        words = _words(target, start, end)
        base_words = tuple(compress(words, ~target.is_suffix[start:end]))
        run = slice(run_start, run_start + frequency)
        form = TermTranslation(words, base_words, frequency, starts[run], stands_alone[run])
        forms.setdefault(term_id, []).append(form)
    return forms


def _words(side: TaggedSide, start: int, end: int) -> tuple[str, ...]:
    return tuple(side.words[word] for word in side.lemmas[start:end].tolist())


def _merge_inflections(forms: list[TermTranslation]) -> list[TermTranslation]:
    """Make one translation of the forms that differ only in their endings, and sort the result by frequency."""
    paradigms: list[list[TermTranslation]] = []
    for form in sorted(forms, key=lambda form: (-form.frequency, form.words))[: constants.MAX_FORMS]:
        for paradigm in paradigms:
            differs_in_spaces = "".join(paradigm[0].words) == "".join(form.words)
            if differs_in_spaces or are_inflections(paradigm[0].base_words, form.base_words):
                paradigm.append(form)
                break
        else:
            paradigms.append([form])
    merged = [
        _least_inflected(paradigm)._replace(frequency=sum(form.frequency for form in paradigm))
        for paradigm in paradigms
    ]
    return sorted(merged, key=lambda translation: (-translation.frequency, len(translation.words)))


def _least_inflected(paradigm: list[TermTranslation]) -> TermTranslation:
    """Choose the least inflected of some forms, which come most frequent first.

    A form that makes up a whole line is taken as uninflected. Without one, the shortest form is chosen, since endings
    add letters.
    """
    if alone := [form for form in paradigm if form.stands_alone]:
        return alone[0]
    common = [form for form in paradigm if form.frequency >= constants.SOMETIMES * paradigm[0].frequency]
    return min(common, key=lambda form: sum(map(len, form.base_words)))
