"""`multivec.terms` extracts a bilingual glossary from a parallel corpus."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from multivec.api.arguments import spool_pairs
from multivec.base.checks import check_count
from multivec.base.system import progress as reporting
from multivec.base.system.files import PathLike
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.jobs.terms import Glossary
    from multivec.model.types import Pairs


def terms(
    pairs: Pairs,
    model: Model | PathLike | None = None,
    *,
    words: Iterable[str] | None = None,
    k: int = 3,
    min_count: int = 2,
    progress: bool = True,
) -> Glossary:
    """Extract the terms of a translation memory, with their translations.

    Args:
        pairs: The parallel corpus: a `Parallel`, or an iterable of (text, translation). The terms come from its
            first side. Name its languages, so that a dictionary can give the base forms of their words.
        model: A bilingual model, or its path, with which to align the words. By default an aligner is trained on
            the pairs themselves. A model is better for a corpus of fewer than a few thousand pairs.
        words: The terms to look up, however rare they are. By default the terms are found in the corpus.
        k: The most translations to list for each term.
        min_count: How often a translation must occur to be listed.
        progress: Whether to show progress bars and notes on standard error.

    Returns:
        A `Glossary`: a list of `Term`, with the most specific terms first. Its `save` writes TBX or a table.

    Example:
        >>> from multivec import sample
        >>> pairs = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
        >>> glossary = multivec.terms(pairs, words=["horse"], progress=False)
        >>> glossary[0].term, glossary[0].translation
        ('horse', 'Pferd')
    """
    from multivec.jobs.terms import find_terms

    check_count("k", k)
    check_count("min_count", min_count)
    if isinstance(words, str):
        words = [words]
    with reporting.shown(progress):
        _, spooled, space = spool_pairs(pairs, model)
        return find_terms(spooled, space, None if words is None else list(words), k, min_count)
