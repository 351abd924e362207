"""Run `clean` from start to end: score the pairs, run the checks, and settle each pair's outcome."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.errors import warn
from multivec.base.system import progress
from multivec.base.system.threads import in_order
from multivec.data.io.sources import Parallel
from multivec.data.space import Space
from multivec.engines.bitext.score import PairScorer
from multivec.engines.bitext.spool import SpooledPairs
from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.checks.translation import NotATranslation
from multivec.jobs.clean.constants import ENOUGH_PAIRS
from multivec.jobs.clean.memory import ApprovedTerms, Memory
from multivec.jobs.clean.misalignment import find_shifts, misalignment_warning
from multivec.jobs.clean.result import Cleaned
from multivec.jobs.clean.verdicts import Verdicts


class CleaningOptions(NamedTuple):
    checks: Sequence[type[Check]]  # those that are turned on
    threshold: float  # A pair whose words score below this is doubted.
    noise: float | None  # the share of bad pairs to expect, or None to estimate it
    strict: bool  # whether to reject the pairs that would only be listed for review
    glossary: ApprovedTerms


def clean(corpus: Parallel, pairs: SpooledPairs, space: Space | None, options: CleaningOptions) -> Cleaned:
    """Check `pairs`, which were read from `corpus`. Without a model's `space`, the aligner learns from the pairs."""
    scorer = PairScorer(pairs.aligner(space), options.noise, crawl_prior=False, langs=pairs.langs)
    memory = Memory(pairs, scorer, options.threshold, options.glossary)
    checks = [check(memory) for check in options.checks]
    verdicts = Verdicts(pairs.count, options.checks)
    lengths = np.zeros((2, pairs.count), np.int32)
    plural_groups = np.zeros(pairs.count, np.int64)  # The plural forms of a message share an id. Other pairs have 0.
    has_third_source = np.zeros(pairs.count, bool)  # whether both sides are translations from a third language

    start = 0
    with progress.task("Checking", pairs.count, "pairs") as task:
        for block in in_order(memory.score, pairs, None):
            memory.word_scores.read(block)
            for check in checks:
                verdicts.add(check, check.read(block), start)
            rows = slice(start, start + len(block))
            lengths[:, rows] = [[len(text) for text in side] for side in block.lines]
            plural_groups[rows] = [record.plural_group for record in block.records]
            has_third_source[rows] = [bool(record.third_source) for record in block.records]
            start += len(block)
            task.advance(len(block))
    for check in checks:
        verdicts.add(check, check.conclude(verdicts.tiers == Tier.REJECT))

    shifts = find_shifts(lengths)
    if misaligned := misalignment_warning(pairs.name, shifts, memory.word_scores.is_doubted):
        warn(misaligned)
        for check in checks:
            if isinstance(check, NotATranslation):
                rows_out_of_step = np.flatnonzero(shifts).tolist()
                verdicts.add(check, (Fault(row, "the sides are out of step", False) for row in rows_out_of_step))
    elif memory.is_too_small:
        warn(
            f"{pairs.name} is too small to learn from, so wrong translations may go unnoticed; give at least "
            f"{ENOUGH_PAIRS} pairs, or a model that was trained on more (--model)"
        )
    else:
        scorer.warn_if_weak(pairs.langs)

    if options.strict:
        verdicts.tiers[verdicts.tiers == Tier.REVIEW] = Tier.REJECT
    refusal = ""  # the reason why no cleaned copy may be saved, if there is one
    if has_third_source.all():
        refusal = f"{pairs.name}: {_advice_for_third_source(pairs)}"
    elif has_third_source.any():
        verdicts.tiers[has_third_source] = Tier.KEEP
        advice = _advice_for_third_source(pairs)
        warn(f"{pairs.name}: {has_third_source.sum():,} units were kept unchecked. In them, {advice}")
    verdicts.reject_together(plural_groups)

    scores = (memory.word_scores.scores * verdicts.score_factors).astype(np.float32)
    may_vary = (verdicts.tiers != Tier.REJECT) & (plural_groups == 0)
    sources, targets = memory.word_scores.hashes
    variant_groups = _variant_groups(sources, targets, may_vary)
    return Cleaned(corpus, pairs, scores, verdicts, variant_groups, refusal)


def _advice_for_third_source(pairs: SpooledPairs) -> str:
    source = next(record.third_source for record in pairs.records() if record.third_source)
    first, second = pairs.langs
    return (
        f"{first} and {second} both translate {source}, so a bad pair does not show which of them to remove; clean "
        f"with --langs {source},{first}, and then the result with --langs {source},{second} (in Python, langs=)"
    )


def _variant_groups(sources: np.ndarray, targets: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Give each pair a group id, shared by the pairs whose source is translated in more than one way.

    The ids count from 1 in the order of the file, and other pairs get 0. `sources` and `targets` hold a hash of each
    text, and only the pairs marked in `among` are considered.
    """
    rows = np.flatnonzero(among)
    _, first_places, source_ids = np.unique(sources[rows], return_index=True, return_inverse=True)
    first_rows = rows[first_places[source_ids]]  # for each pair, the first pair with its source
    has_variants = np.isin(first_rows, first_rows[targets[rows] != targets[first_rows]])
    groups = np.zeros(len(sources), np.int64)
    groups[rows[has_variants]] = np.unique(first_rows[has_variants], return_inverse=True)[1] + 1
    return groups
