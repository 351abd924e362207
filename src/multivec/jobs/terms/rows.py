"""Turn entries into the rows of a glossary: cite both sides, leave out the doubtful rows, and rank the terms."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from multivec.jobs.terms import constants
from multivec.jobs.terms.citation import Citation, Citer
from multivec.jobs.terms.entries import TermEntry, TermTranslation
from multivec.jobs.terms.scores import NounShares, specificity, translation_scores
from multivec.jobs.terms.token_classes import TaggedSide


class GlossaryRow(NamedTuple):
    """A `Term` whose example is still a line's number."""

    term: str
    translation: str
    frequency: int
    score: float
    example_line: int


def glossary_rows(
    entries: list[TermEntry], source: TaggedSide, target: TaggedSide, k: int, *, are_requested: bool
) -> list[GlossaryRow]:
    """List up to `k` translations of each entry. Requested entries keep their order and their best translations."""
    candidates = [
        (entry, translation)
        for entry in entries
        for rank, translation in enumerate(entry.translations[:k])
        if rank == 0 or _is_alternative(translation, entry)
    ]
    scored = zip(candidates, translation_scores(candidates, target).tolist(), strict=True)
    source_citer, target_citer, noun_shares = Citer(source, target), Citer(target, source), NounShares(source, target)

    terms: list[tuple[float, list[GlossaryRow]]] = []  # each one's specificity, and its rows
    for _, group in groupby(scored, lambda candidate: id(candidate[0][0])):
        rows: list[GlossaryRow] = []
        for (entry, translation), score in group:
            noun_share = noun_shares.of(entry, translation)
            is_required = are_requested and not rows
            if not is_required and not _is_sure_enough(entry, translation, score, noun_share):
                break
            term = source_citer.cite(entry.starts, len(entry.words), keep_ending=entry.is_one_form)
            is_beside = np.isin(target.line_of(translation.starts), source.line_of(term.starts))
            cited = _cite_translation(translation, term, is_beside, target_citer)
            if not is_required and _lacks_citation_form(term, cited, translation):
                break
            if not rows:
                terms.append((specificity(entry, translation, score, noun_share), rows))
            if all(row.translation != cited.text for row in rows):
                line = _example_line(target, cited.starts)
                rows.append(GlossaryRow(term.text, cited.text, translation.frequency, score, line))
    if not are_requested:
        terms.sort(key=lambda term: -term[0])
    return [row for _, rows in terms for row in rows]


def _is_alternative(translation: TermTranslation, entry: TermEntry) -> bool:
    """Tell whether a translation is worth listing after the best one.

    It must be common and not a copy of the term. It may neither contain the best one nor be contained in it.
    """
    min_frequency = max(constants.MIN_RECURRENCES, constants.SOMETIMES * (entry.frequency + 1))
    text, best = " ".join(translation.words), " ".join(entry.translations[0].words)
    is_distinct = translation.words != entry.words and text not in best and best not in text
    return translation.frequency >= min_frequency and is_distinct


def _is_sure_enough(entry: TermEntry, translation: TermTranslation, score: float, noun_share: float) -> bool:
    """Verbs and adjectives are translated more freely than nouns, and are seldom terms. So they need a higher score."""
    # The score is low if synonyms share a translation, as "fire brigade" and "fire department" share "Feuerwehr".
    if translation.stands_alone or entry.has_compound(translation):
        return score >= constants.MIN_SYNONYM_SCORE
    if noun_share < constants.MIN_NOUN_SHARE:
        return len(entry.words) == 1 and score >= constants.MIN_VERB_SCORE
    is_frequent = translation.frequency >= constants.SURE_COUNT
    return score >= (constants.MIN_SYNONYM_SCORE if is_frequent else constants.MIN_SCORE)


def _cite_translation(translation: TermTranslation, term: Citation, is_beside: np.ndarray, citer: Citer) -> Citation:
    """Cite a translation so that it fits its term. `is_beside` marks the occurrences beside the term's cited form."""
    starts, length = translation.starts, len(translation.words)
    if (is_alone := is_beside & translation.is_alone).any():  # Nothing inflects a whole line, such as a UI string.
        return citer.cite(starts, length, is_alone, keep_ending=True)._replace(is_uninflected=True)
    preferred = None if length == 1 and term.is_uninflected else is_beside  # A lemma may be taken from anywhere.
    return citer.cite(starts, length, preferred, keep_ending=not term.is_uninflected)


def _lacks_citation_form(term: Citation, cited: Citation, translation: TermTranslation) -> bool:
    """Tell whether a rare phrase occurs only inflected."""
    is_rare = translation.frequency < constants.SURE_COUNT
    return is_rare and len(translation.words) > 1 and not cited.is_uninflected


def _example_line(side: TaggedSide, starts: np.ndarray) -> int:
    """Choose a line with one of these occurrences, whose length is closest to that of a short sentence."""
    lines = side.line_of(starts[: constants.MAX_SAMPLES])
    lengths = side.lines.starts[lines + 1] - side.lines.starts[lines]
    return int(lines[np.abs(lengths - constants.EXAMPLE_TOKENS).argmin()])
