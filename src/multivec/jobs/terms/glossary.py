"""Run term extraction on a translation memory, and give the result as a `Glossary`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system.files import PathLike
from multivec.base.text.tokenizers import Rules, tokenize
from multivec.data.io.glossary import write_glossary
from multivec.data.space import Space
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.bitext.spool import SpooledPairs
from multivec.jobs.terms import constants
from multivec.jobs.terms.aligned_corpus import align_corpus
from multivec.jobs.terms.entries import TermEntry, TermTranslation, look_up
from multivec.jobs.terms.selection import select_terms
from multivec.jobs.terms.spelling import Speller
from multivec.jobs.terms.token_classes import TaggedSide, tag

_MAX_EXAMPLES_COMPARED = 100
_TERMS_IN_REPR = 3


class Term(NamedTuple):
    """One row of a glossary: a term with one of its translations.

    Attributes:
        term: The term, as the memory's first side writes it.
        translation: The translation, in the least inflected form that the memory has.
        count: How often the term has this translation, in any inflected form.
        score: `count / (occurrences + 1)`, where `occurrences` is how often the term occurs. It is below 1.
        example: A text of the first side that has the term.
        example_translation: That text's translation.
    """

    term: str
    translation: str
    count: int  # type: ignore[assignment]  # it hides tuple.count
    score: float
    example: str
    example_translation: str


class Glossary(list[Term]):
    """The result of `multivec.terms`: a list of `Term`.

    Frequent terms come first, and a term's best translation comes before its others. `pandas.DataFrame(glossary)` has
    a column for each field of a term.

    Args:
        terms: The rows.
        langs: The language of the terms, and that of the translations.

    Attributes:
        langs: The two languages, as a tuple.

    Example:
        >>> from multivec import sample
        >>> memory = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
        >>> glossary = multivec.terms(memory, words=["dog", "horse"], progress=False)
        >>> glossary
        <multivec.Glossary, en to de: 2 rows, 'dog' = 'Hund', 'horse' = 'Pferd'>
        >>> glossary[0].count
        41
        >>> glossary.save("glossary.tbx")
    """

    def __init__(self, terms: Sequence[Term], langs: Sequence[str]) -> None:
        super().__init__(terms)
        self.langs = tuple(langs)

    def __repr__(self) -> str:
        parts = [f"{len(self):,} rows", *(f"{row.term!r} = {row.translation!r}" for row in self[:_TERMS_IN_REPR])]
        if len(self) > _TERMS_IN_REPR:
            parts.append("...")
        return f"<multivec.Glossary, {' to '.join(self.langs)}: {', '.join(parts)}>"

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the glossary to a file.

        Args:
            path: The file to write. Its extension sets the format: `.tbx`, `.xlsx`, `.csv`, `.json`, or else TSV.
            force: Whether to replace an existing file that is of another kind.

        Raises:
            InputError: If the format is TBX and the languages have no names.
        """
        write_glossary(path, Term._fields, self, self.langs, force)


def find_terms(pairs: SpooledPairs, space: Space | None, words: list[str] | None, k: int, min_count: int) -> Glossary:
    """List up to `k` translations of each term: of all that occur `min_count` times, or else of those in `words`."""
    aligner = pairs.aligner(space)
    source, target = _tagged_sides(pairs, aligner)
    if words is None:
        entries = select_terms(source, target, min_count)
    else:
        source_rules, _ = aligner.reordered(aligner.rules)
        entries = _requested_entries(words, source_rules, source, target, pairs.name)

    source_speller, target_speller = Speller(source), Speller(target)
    rows, example_lines = [], []
    for entry in entries:
        term = source_speller.spell(entry.starts, len(entry.words))
        alternatives = [translation for translation in entry.translations[1:k] if _is_alternative(translation, entry)]
        for translation in [entry.translations[0], *alternatives]:
            text = target_speller.spell_uninflected(translation.starts, len(translation.words))
            rows.append((term, text, translation.frequency, translation.frequency / (entry.frequency + 1)))
            example_lines.append(_example_line(target, translation.starts))

    needed_lines = set(example_lines)
    examples = {line: record.texts for line, record in enumerate(pairs.records()) if line in needed_lines}
    return Glossary([Term(*row, *examples[line]) for row, line in zip(rows, example_lines, strict=True)], pairs.langs)


def _tagged_sides(pairs: SpooledPairs, aligner: WordAligner) -> list[TaggedSide]:
    sides = align_corpus(pairs, aligner)
    if not all(side.words for side in sides):
        raise InputError(f"{pairs.name} has no pair with words on both sides; check that neither side is empty")
    return tag(sides)


def _requested_entries(
    words: list[str], rules: Rules, source: TaggedSide, target: TaggedSide, memory_name: str
) -> list[TermEntry]:
    """Look up the user's terms, in their order, and warn of those that have no translation."""
    requested = {tuple(tokenize(text, rules)): text for text in words}
    entries = {
        entry.words: entry
        for entry in look_up(source, target, list(requested))
        if entry.translations[0].frequency >= constants.MIN_LOOKUP_SHARE * entry.frequency
    }
    if missing := [text for tokens, text in requested.items() if tokens not in entries]:
        examples = ", ".join(map(repr, missing[:3]))
        warn(f"{memory_name} has no translation for {len(missing):,} of the terms, such as {examples:.200}")
    return [entries[tokens] for tokens in requested if tokens in entries]


def _is_alternative(translation: TermTranslation, entry: TermEntry) -> bool:
    """Tell whether a translation is worth listing after the best one.

    It must be common and not a copy of the term. It may neither contain the best one nor be contained in it.
    """
    min_frequency = max(constants.MIN_ALTERNATIVE_COUNT, constants.MIN_ALTERNATIVE_SCORE * (entry.frequency + 1))
    text, best = " ".join(translation.words), " ".join(entry.translations[0].words)
    is_distinct = translation.words != entry.words and text not in best and best not in text
    return translation.frequency >= min_frequency and is_distinct


def _example_line(side: TaggedSide, starts: np.ndarray) -> int:
    """Choose a line with one of these occurrences, whose length is closest to that of a short sentence."""
    lines = side.line_of(starts[:_MAX_EXAMPLES_COMPARED])
    return int(lines[np.abs(side.lines.lengths[lines] - constants.EXAMPLE_TOKENS).argmin()])
