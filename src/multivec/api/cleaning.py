"""`multivec.clean` finds the faulty units of a translation memory."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from multivec.api.arguments import check_probability, spool_pairs
from multivec.base.errors import InputError
from multivec.base.system import progress as reporting
from multivec.base.system.files import PathLike
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.jobs.clean import Cleaned
    from multivec.model.types import Pairs


def clean(
    pairs: Pairs,
    model: Model | PathLike | None = None,
    *,
    threshold: float = 0.5,
    noise: float | None = None,
    keep: Collection[str] = (),
    strict: bool = False,
    glossary: PathLike | Mapping[str, str | Iterable[str]] | None = None,
    progress: bool = True,
) -> Cleaned:
    """Check each unit of a translation memory, and keep it, keep it for review, or reject it.

    Only a near-certain fault, such as a changed number or placeholder, rejects a unit. A possible one, such as a lost
    negation, lists it for review.

    Args:
        pairs: A `Parallel`, the path of a file that has both sides, or pairs of texts. The first side is the source.
        model: A bilingual model or its path. By default the words' translations are learned from the pairs.
        threshold: A pair is doubtful if its probability of being a translation, judged by its words, is below this.
        noise: The share of bad pairs to expect, from 0 to 1. By default it is estimated.
        keep: The reasons to ignore, such as "duplicate". A single word, such as "number", stands for every reason
            whose name has that word.
        strict: Whether to reject the doubtful units too, as for the training data of machine translation.
        glossary: The path of a TBX file or a table, or a mapping from each source term to its approved translations.
            A unit that has a term but none of its translations is listed for review.
        progress: Whether to show progress.

    Returns:
        A `Cleaned`, which lists the rejected and the doubtful units and can write the cleaned file.

    Example:
        >>> pairs = [("Take 5 mg.", "Nehmen Sie 5000 mg."), ("It costs $8.", "Es kostet 8 €."), ("Yes", "Ja")]
        >>> cleaned = multivec.clean(multivec.Parallel(pairs, langs=("en", "de")), progress=False)
        >>> cleaned.kept.tolist(), cleaned.review.tolist()
        ([False, True, True], [False, True, False])
        >>> [(finding.reason, finding.detail) for finding in cleaned.findings()]
        [('changed number', '"5 mg" became "5000 mg"'), ('changed unit', '"$8" became "8 €"')]
    """
    from multivec.engines.bitext.score import check_noise
    from multivec.jobs.clean import cleaning
    from multivec.jobs.clean.checks import checks_without

    check_probability(threshold)
    check_noise(noise)
    checks = checks_without(keep)
    with reporting.shown(progress):
        corpus, spooled, space = spool_pairs(pairs, model)
        terms = _approved_terms(glossary, spooled.langs)
        return cleaning.clean(corpus, spooled, space, cleaning.CleaningOptions(checks, threshold, noise, strict, terms))


def _approved_terms(
    glossary: PathLike | Mapping[str, str | Iterable[str]] | None, langs: Sequence[str]
) -> list[tuple[str, list[str]]]:
    from multivec.data.io.glossary import read_glossary

    if glossary is None:
        return []
    if isinstance(glossary, str | os.PathLike):
        return read_glossary(glossary, langs)
    if not isinstance(glossary, Mapping):
        raise InputError('glossary is the path of a TBX file or a table, or a mapping such as {"file": "Datei"}')
    return [(term, [approved] if isinstance(approved, str) else list(approved)) for term, approved in glossary.items()]
