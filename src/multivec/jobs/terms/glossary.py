"""Run term extraction on a translation memory, and give the result as a `Glossary`."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.system.files import PathLike
from multivec.base.text.languages import language_named
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Rules, rules_for, tokenize
from multivec.data.io.glossary import write_glossary
from multivec.data.space import Space
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.bitext.spool import SpooledPairs
from multivec.jobs.terms import constants
from multivec.jobs.terms.entries import TermEntry, look_up
from multivec.jobs.terms.lemmas import Lemmatizer
from multivec.jobs.terms.links import AlignedSide, align_by_model, align_lemmas
from multivec.jobs.terms.rows import glossary_rows
from multivec.jobs.terms.sampling import choose_pairs, chosen_blocks
from multivec.jobs.terms.selection import select_terms
from multivec.jobs.terms.sides import tokenize_sides
from multivec.jobs.terms.token_classes import TaggedSide, is_english, tag

_TERMS_IN_REPR = 3


class Term(NamedTuple):
    """One row of a glossary: a term with one of its translations.

    Attributes:
        term: The term, in its base form.
        translation: The translation, in its base form if that is known.
        count: How often the term has this translation, in any inflected form. A very large corpus is sampled, and
            this is the count in the sample.
        score: How sure the row is, from 0 to 1. It is `count / (occurrences + 2)`, where `occurrences` is how often
            the term occurs, or how often the translation does if that is more.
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

    The most specific terms come first, and a term's best translation comes before its others.
    `pandas.DataFrame(glossary)` has a column for each field of a term.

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
    aligner = WordAligner.of(space, *pairs.langs) if space else None
    rules = (
        aligner.reordered(aligner.rules) if aligner else [rules_for(DEFAULT_TOKENIZER, lang) for lang in pairs.langs]
    )
    is_chosen = choose_pairs(pairs, words)
    source, target = tag(_aligned_sides(pairs, is_chosen, rules, aligner))
    if words is None:
        entries = select_terms(source, target, min_count)
    else:
        entries = _requested_entries(words, rules[0], source, target, pairs.name)
    rows = glossary_rows(entries, source, target, k, are_requested=words is not None)
    needed_lines = {row.example_line for row in rows}
    chosen = compress((texts for block in pairs for texts in block.written_texts()), is_chosen)
    examples = {line: texts for line, texts in enumerate(chosen) if line in needed_lines}
    return Glossary([Term(*row[:-1], *examples[row.example_line]) for row in rows], pairs.langs)


def _aligned_sides(
    pairs: SpooledPairs, is_chosen: np.ndarray, rules: Sequence[Rules], aligner: WordAligner | None
) -> list[AlignedSide]:
    """Tokenise the chosen pairs, find the lemmas of their words, and link the words."""
    sides = tokenize_sides(chosen_blocks(pairs, is_chosen), rules)
    if not all(side.words for side in sides):
        raise InputError(f"{pairs.name} has no pair with words on both sides; check that neither side is empty")
    if any(not language_named(lang) and not is_english(side) for side, lang in zip(sides, pairs.langs, strict=True)):
        progress.note("Name the languages with --langs (in Python, langs=), or many words will keep their endings.")
    lemmatizers = [Lemmatizer(side, lang) for side, lang in zip(sides, pairs.langs, strict=True)]
    sides = [lemmatizer.before_alignment() for lemmatizer in lemmatizers]
    aligned = align_by_model(sides, aligner) if aligner else align_lemmas(sides)
    return [lemmatizers[this].after_alignment(aligned[this], aligned[1 - this]) for this in (0, 1)]


def _requested_entries(
    words: list[str], rules: Rules, source: TaggedSide, target: TaggedSide, memory_name: str
) -> list[TermEntry]:
    """Look up the user's terms, in their order, and warn of those that have no translation."""
    requested = {tuple(tokenize(text, rules)): text for text in words}
    entries = {
        tokens: entry
        for tokens, entry in look_up(source, target, list(requested)).items()
        if entry.translations[0].frequency >= constants.MIN_LOOKUP_SHARE * entry.frequency
    }
    if missing := [text for tokens, text in requested.items() if tokens not in entries]:
        examples = ", ".join(map(repr, missing[:3]))
        warn(f"{memory_name} has no translation for {len(missing):,} of the terms, such as {examples:.200}")
    return [entries[tokens] for tokens in requested if tokens in entries]
