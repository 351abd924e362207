"""Which units of a translation memory are bad, and why."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
from ftfy import fix_encoding

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.system.files import PathLike
from multivec.base.system.threads import in_order
from multivec.base.text.inline import masked
from multivec.data.io.records import Record
from multivec.data.io.rewrite.files import Rewriter
from multivec.data.io.sources import Parallel
from multivec.data.space import Space
from multivec.data.vectors.noise_model import KINDS
from multivec.engines.bitext.score import CHANGED, PairScorer
from multivec.engines.bitext.spool import SpooledBlock, SpooledPairs
from multivec.jobs.clean.copies import Usage, is_copy

REASONS = (
    "not a translation",
    "cut off",
    "wrong language",
    "untranslated",
    "changed number",
    "placeholder or tag",
    "garbled encoding",
    "duplicate",
)
_WRONG, _CUT, _LANGUAGE, _UNTRANSLATED, _NUMBER, _PLACEHOLDER, _GARBLED, _DUPLICATE = range(len(REASONS))
_KEPT = -1
_ENOUGH = 500  # pairs
_FEW_UNFAMILIAR = 0.11  # of a file's words; up to there, even single words are judged
_HABIT, _LONGEST_LABEL = 3, 3  # times; words
_SURE = 10  # odds
_BY_KIND = {"shifted": _WRONG, "cut": _CUT, "copied": _UNTRANSLATED, "foreign": _LANGUAGE}
_KIND_REASONS = np.array([_BY_KIND[kind.split("_")[0]] for kind in KINDS])


class Reject(NamedTuple):
    id: str | int
    reason: str
    score: float
    first_text: str
    second_text: str


class Variant(NamedTuple):
    """A kept unit whose source has another translation in another."""

    group: int  # the same for one source
    id: str | int
    first_text: str
    second_text: str


class _Evidence(NamedTuple):
    """A value for each pair."""

    odds: np.ndarray  # by its words, of each kind of noise
    words: np.ndarray
    unfamiliar: np.ndarray
    untranslated: np.ndarray
    changed_numbers: np.ndarray
    changed_placeholders: np.ndarray
    garbled: np.ndarray
    units: np.ndarray  # hashes, like the next two
    sources: np.ndarray
    targets: np.ndarray
    places: np.ndarray  # a plural message's line, or 0
    have_third_source: np.ndarray


class Cleaned:
    """What `clean` found. Iterating gives the pairs that are kept."""

    def __init__(
        self, corpus: Parallel, held: SpooledPairs, scores: np.ndarray, reasons: np.ndarray, groups: np.ndarray
    ):
        self.scores, self.kept = scores, reasons == _KEPT
        self._corpus, self._held, self._reasons, self._groups = corpus, held, reasons, groups

    @property
    def counts(self) -> dict[str, int]:
        """Of the rejects, by reason."""
        return {REASONS[reason]: n for reason, n in Counter(self._reasons[~self.kept].tolist()).most_common()}

    @property
    def sources_with_variants(self) -> int:
        return int(self._groups.max())

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return (record.texts for record in compress(self._held.records(), self.kept))

    def __repr__(self) -> str:
        return f"<multivec.Cleaned: {self.kept.sum():,} of {len(self.kept):,} kept>"

    def rejects(self) -> Iterator[Reject]:
        for number, record in compress(enumerate(self._held.records()), ~self.kept):
            yield Reject(record.id, REASONS[self._reasons[number]], float(self.scores[number]), *record.texts)

    def variants(self) -> list[Variant]:
        found = compress(zip(self._groups.tolist(), self._held.records(), strict=True), self._groups)
        return sorted((Variant(group, r.id, *r.texts) for group, r in found), key=lambda variant: variant.group)

    def save(self, *paths: PathLike, force: bool = False) -> None:
        """Write the file, or the two, that the pairs came from, without the rejects."""
        cutter = Rewriter(self._corpus, paths, force)
        if all(record.third_source for record in self._held.records()):
            raise InputError(f"{self._held.name}: {_needing_the_source(self._held)}")
        rejected = compress(zip(self._held.records(), self._reasons, strict=True), ~self.kept)
        # A duplicate row or unit is one in its other languages too.
        cutter.write(
            {r.place._replace(row_stays=False) if why == _DUPLICATE else r.place: REASONS[why] for r, why in rejected}
        )


def checked_reasons(keep: Collection[str]) -> list[int]:
    """A reason may be named by any word that only it has."""
    found = []
    for name in [keep] if isinstance(keep, str) else keep:
        words = set(re.findall(r"\w+", str(name).lower()))
        if len(fitting := [n for n, reason in enumerate(REASONS) if words and words <= {*reason.split()}]) != 1:
            raise InputError(f"keep takes some of the reasons {', '.join(REASONS)}; not {name!r}")
        found += fitting
    return found


def clean(
    corpus: Parallel, held: SpooledPairs, space: Space | None, threshold: float, noise: float | None, keep: list[int]
) -> Cleaned:
    judge = PairScorer(held.pairing(space), noise, wary=False)
    if space is None and held.count < _ENOUGH:
        warn(f"{held.count} pairs are too few to learn which are no translations; give a model of more (--model)")
    else:
        judge.warn_if_weak(held.langs)
    judged, usage = [], Usage(held, judge)
    with progress.task("Checking", held.count, "pairs") as task:
        for block in in_order(lambda block: _evidence(block, judge, usage), held, None):
            judged.append(block)
            task.advance(len(block.words))
    found = _Evidence._make(map(np.concatenate, zip(*judged, strict=True)))
    scores, reasons = _verdicts(found, threshold, keep)
    units, sources, targets, places = found.units, found.sources, found.targets, found.places
    if _DUPLICATE not in keep:
        left = np.flatnonzero((reasons == _KEPT) & (sources != 0))
        reasons[np.delete(left, np.unique(units[left], return_index=True)[1])] = _DUPLICATE
    if 0 < (unjudged := found.have_third_source.sum()) < held.count:
        reasons[found.have_third_source] = _KEPT
        warn(f"{held.name}: {unjudged:,} units were kept unchecked. In them, {_needing_the_source(held)}")
    # The forms of a plural message share their lines, so they stay or go together.
    messages = np.cumsum((np.diff(places, prepend=0) != 0) | (places == 0))
    worst = np.full(messages[-1] + 1, _KEPT, reasons.dtype)
    np.maximum.at(worst, messages, reasons)
    reasons = np.where(reasons == _KEPT, worst[messages], reasons)
    return Cleaned(corpus, held, scores, reasons, _variant_groups(sources, targets, (reasons == _KEPT) & (places == 0)))


def _needing_the_source(held: SpooledPairs) -> str:
    source, (first, second) = next(r.third_source for r in held.records() if r.third_source), held.langs
    return (
        f"{first} and {second} both translate {source}, so a bad pair does not show which of them to remove; clean "
        f"with --langs {source},{first}, and then the result with --langs {source},{second} (in Python, langs=)"
    )


def _evidence(block: SpooledBlock, judge: PairScorer, usage: Usage) -> _Evidence:
    texts, records = judge.pairing.turned(block.texts), block.records
    found, lines = judge.findings(*texts), [masked(text).split("\n")[:-1] for text in texts]
    odds, untranslated = found.chances[1:] / found.chances[0].clip(min=1e-30), np.zeros(len(records), bool)
    if (copies := np.array(list(map(is_copy, *lines)))).any():
        untranslated[copies] = usage.are_untranslated(*(list(compress(side, copies)) for side in lines))
    odds[:, copies] = odds[_KIND_REASONS == _UNTRANSLATED] = 0  # the scorer takes a command for a copy
    sources, targets = (_hashes(text.split("\n")[:-1]) for text in block.texts)
    odds[:, (sources == 0) | (targets == 0)] = 0
    is_plural, codes_differ = (np.array([getattr(r, name) for r in records]) for name in ("is_plural", "codes_differ"))
    return _Evidence(
        odds.T.astype(np.float32),
        found.words,
        found.unfamiliar,
        untranslated | ((sources == 0) != (targets == 0)),
        found.changed_numbers,
        (found.changed_placeholders & ~is_plural) | codes_differ,
        np.array(list(map(_is_garbled, records))),
        _hashes(["\0".join([*(text.strip() for text in record.texts), record.context]) for record in records]),
        sources,
        targets,
        np.array([record.place.first for record in records]) * is_plural,
        np.array([bool(record.third_source) for record in records]),
    )


def _verdicts(found: _Evidence, threshold: float, keep: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's score and reason."""
    odds = _trusted_odds(found)
    by_words = np.where(found.untranslated, 0, 1 / (1 + odds.sum(axis=1)))
    reason_by_words = np.where(found.untranslated, _UNTRANSLATED, _KIND_REASONS[odds.argmax(axis=1)])
    faults = {_NUMBER: found.changed_numbers, _PLACEHOLDER: found.changed_placeholders, _GARBLED: found.garbled}
    reasons, scores = np.full(len(by_words), _KEPT, np.int8), by_words.astype(np.float32)
    for reason, has_it in faults.items():
        scores[has_it] *= CHANGED
        reasons[has_it & (reason not in keep)] = reason
    doubted = (by_words < threshold) & ~np.isin(reason_by_words, keep) & (reasons != _GARBLED)
    reasons[doubted] = reason_by_words[doubted]
    return scores, reasons


def _trusted_odds(found: _Evidence) -> np.ndarray:
    """The scorer's doubts count only as far as it knows the file's words.

    Where many are unfamiliar, a strange word shows no other language, and a few words without a known translation
    show no mistake. Nor is a label wrong that the file translates in that way again and again.
    """
    ignorance = max(found.unfamiliar.mean() / _FEW_UNFAMILIAR, 1)
    repeats, uses = _occurrences(found.sources * 31 + found.targets), _occurrences(found.sources)
    # In a file that holds everything twice, twice is no habit.
    is_habit = (repeats >= _HABIT * np.quantile(repeats, 0.25)) & (2 * repeats > uses) & (found.words <= _LONGEST_LABEL)
    # But if many of the sentences are wrong, so are many of the labels.
    is_sentence = found.words > 2 * _LONGEST_LABEL
    spoilt = np.sum(is_sentence & (found.odds[:, 0] > _SURE)) / max(is_sentence.sum(), 1)
    trust = np.where(is_habit, 0, np.maximum(found.words / ignorance**2, 2 * spoilt).clip(max=1) ** 2)
    return found.odds * trust[:, None] / np.where(_KIND_REASONS == _LANGUAGE, ignorance, 1)


def _occurrences(hashes: np.ndarray) -> np.ndarray:
    _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return counts[kinds]


def _hashes(lines: list[str]) -> np.ndarray:
    """0 for an empty line."""
    return np.array([hash(" ".join(line.split())) for line in lines], np.int64)


def _is_garbled(record: Record) -> bool:
    return any(not text.isascii() and ("\ufffd" in text or fix_encoding(text) != text) for text in record.texts)


def _variant_groups(sources: np.ndarray, targets: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each pair, a number from 1 if its source has several translations, and otherwise 0."""
    rows, groups = np.flatnonzero(among), np.zeros(len(sources), np.int64)
    _, firsts, kinds = np.unique(sources[rows], return_index=True, return_inverse=True)
    rows, leaders = (
        column[np.isin(kinds, kinds[targets[rows] != targets[rows[firsts[kinds]]]])] for column in (rows, firsts[kinds])
    )
    groups[rows] = np.unique(leaders, return_inverse=True)[1] + 1
    return groups
