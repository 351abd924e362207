"""Fit the scorer: a logistic model for each kind of noise, on a sample of the corpus against spoilt copies of it."""

from dataclasses import replace

import numpy as np

from multivec.alignment.sampling import read, samples
from multivec.alignment.spelling import spell
from multivec.alignment.tables import SIDES
from multivec.bitext.evidence import (
    KINDS,
    Features,
    all_features,
    content_features,
    copy_features,
    language_features,
    length_ratios,
)
from multivec.bitext.pairing import Batch, Pairing, Wording
from multivec.bitext.score import chances
from multivec.corpus.encoded import Corpus, Side
from multivec.space import Arrays, Space
from multivec.text.lines import Lines

_FIT_TOKENS, _SURVEY_TOKENS = 40_000, 400_000  # of a side: to fit on, and to look for foreign words in
_LONGEST = 200  # tokens; of a longer pair only the start is used
_CORE = 15  # the commonest words, which nearly every line of a language has some of
_ROUNDS, _NEWTON_STEPS, _RIDGE = 10, 2, 0.3


def calibrated(space: Space, corpus: Corpus) -> Space:
    """The model with the scorer's coefficients for each language pair that has tables and occurs in the corpus."""
    for langs in space.pairs:
        if (bitexts := _bitexts(corpus, langs)) and len((survey := _sample(corpus, bitexts, _SURVEY_TOKENS))[0].lines):
            space = _with(space, langs, _statistics(*survey))
            space = _with(space, langs, coefficients(space, corpus, langs))
    return space


def coefficients(space: Space, corpus: Corpus, langs: tuple[str, str]) -> Arrays:
    """`langs` are in the order of `Pairing.langs`."""
    sample, following = (_sample(corpus, _bitexts(corpus, langs), _FIT_TOKENS, shift) for shift in (0, 1))
    return _fit(*_examples(space, langs, sample, following))


def _bitexts(corpus: Corpus, langs: tuple[str, str]) -> list[tuple[Side, ...]]:
    parts = (part.sides for part in corpus.parts if sorted(side.lang for side in part.sides) == sorted(langs))
    return [sides if sides[0].lang == langs[0] else sides[::-1] for sides in parts]


def _with(space: Space, langs: tuple[str, str], arrays: Arrays) -> Space:
    return replace(space, pairs=space.pairs | {langs: space.pairs[langs] | arrays})


def _sample(corpus: Corpus, bitexts: list[tuple[Side, ...]], tokens: int, shift: int = 0) -> list[Batch]:
    """Evenly spaced pairs that have both sides, or with `shift`, the pairs after those."""
    taken = []
    for part, lines in samples(bitexts, tokens, _LONGEST):
        sides = bitexts[part]
        lines = lines[np.all([side.starts[lines + 1] > side.starts[lines] for side in sides], axis=0)]
        taken.append(read(sides, (lines + shift) % sides[0].lines, _LONGEST))
    batches = []
    for number, side in enumerate(bitexts[0]):
        rows, ids = np.unique(np.concatenate([[], *(t[number].tokens for t in taken)]).astype(int), return_inverse=True)
        words = corpus.vocabularies[side.lang].words
        starts = np.cumsum(np.concatenate([[0], *(t[number].lengths for t in taken)]))
        batches.append(Batch(Wording([words[row] if row >= 0 else "" for row in rows.tolist()]), Lines(ids, starts)))
    return batches


def _statistics(first: Batch, second: Batch) -> Arrays:
    """The usual length ratio, and the keys of words that belong to some other language.

    Such words come in lines that lack their side's commonest words although the other side has its own.
    """
    shares = []
    for batch in (first, second):
        lettered, tokens = batch.wording.lettered, batch.lines.tokens
        counts = np.bincount(tokens, minlength=len(lettered)) * lettered
        core = np.isin(tokens, np.argsort(-counts, kind="stable")[:_CORE])
        shares.append(batch.lines.sums(core) / max(core.sum(), 1))
    arrays = {"length_ratio": np.array([np.median(length_ratios(first, second))])}
    doubt = 2 / len(first.lines)  # as if each word had been in two more, ordinary lines
    for side, batch in enumerate((first, second)):
        own, other = (np.bincount(batch.lines.tokens, shares[s][batch.lines.owners]) for s in (side, 1 - side))
        foreign = np.flatnonzero(own + doubt < 0.4 * (other + doubt))
        arrays[f"{SIDES[side]}_foreign"] = np.unique(spell([batch.wording.words[row] for row in foreign])[:-1, 0])
    return arrays


def _examples(
    space: Space, langs: tuple[str, str], sample: list[Batch], following: list[Batch]
) -> tuple[Features, Features]:
    """The features of the sample, and for each kind of noise those of the same pairs spoilt in that way."""
    random = np.random.default_rng(0)
    first, second = sample
    cuts, strangers = [_cut(batch, random) for batch in sample], [_stranger(batch, random) for batch in sample]
    found, spoilt = [], []
    # With one more count taken off, a training pair looks like one that the tables never saw.
    for discount in (1, 2):
        pairing = Pairing(space, *langs, discount)
        found.append(all_features(pairing, first, second))
        spoilt.append(
            {
                "shifted": content_features(pairing, first, (following[1], _alike(first, second))[discount - 1]),
                "cut_first": content_features(pairing, cuts[0], second),
                "cut_second": content_features(pairing, first, cuts[1]),
                "copied": copy_features(sample[discount - 1], sample[discount - 1]),
                "foreign_first": language_features(pairing, 0, (second, strangers[0])[discount - 1]),
                "foreign_second": language_features(pairing, 1, (first, strangers[1])[discount - 1]),
            }
        )
    return {k: np.vstack([f[k] for f in found]) for k in KINDS}, {k: np.vstack([f[k] for f in spoilt]) for k in KINDS}


def _alike(first: Batch, second: Batch) -> Batch:
    """For each pair, the second side of another of about its length: a wrong line that only its words give away."""
    order = np.argsort(first.lines.lengths, kind="stable")
    return Batch(second.wording, second.lines.take(np.roll(order, 1)[np.argsort(order)]))


def _cut(batch: Batch, random: np.random.Generator) -> Batch:
    """Each line less a quarter to three quarters: its end, what comes before its last token, or its start."""
    lines = batch.lines
    lost = np.minimum(np.ceil(lines.lengths * random.uniform(0.25, 0.75, len(lines))), lines.lengths - 1)
    begins = np.choose(
        random.choice(3, len(lines), p=[0.5, 0.3, 0.2]), [lines.lengths - lost, lines.lengths - lost - 1, 0]
    )
    kept = (lines.positions < begins[lines.owners]) | (lines.positions >= (begins + lost)[lines.owners])
    return Batch(batch.wording, Lines(lines.tokens[kept], np.append(0, np.cumsum(kept))[lines.starts]))


def _stranger(batch: Batch, random: np.random.Generator) -> Batch:
    """A third language: most words are unknown, and the rest are known by chance."""
    words, lines = batch.wording.words, batch.lines
    chance = random.random(len(lines.tokens)) / random.uniform(0.01, 1, len(lines))[lines.owners]
    # Up to a fifth stay, like the short words that related languages share; as many become any word at all.
    strangers = np.where(chance < 0.4, random.integers(len(words), size=len(chance)), len(words))
    tokens = np.where(batch.wording.lettered[lines.tokens] & (chance > 0.2), strangers, lines.tokens)
    return Batch(Wording([*words, "no such word"]), Lines(tokens, lines.starts))


def _fit(found: Features, spoilt: Features) -> Arrays:
    """The sample is itself a mixture of translations and noise; expectation maximisation takes it apart."""
    fitted = {f"against_{kind}": np.zeros(found[kind].shape[1]) for kind in KINDS}
    good = np.ones(len(found[KINDS[0]]))
    # Too low a share of noise would confirm itself, so the estimate starts high and comes down.
    noise = dict.fromkeys(KINDS, 1 / (len(KINDS) + 1))
    for number in range(_ROUNDS):
        for kind in KINDS:
            rows, weights = np.vstack([found[kind], spoilt[kind]]), np.tile(good, 2)
            _improve(fitted[f"against_{kind}"], rows, np.repeat([0, 1], len(good)), weights)
        good, *kinds = chances(found, fitted, noise)
        if number >= _ROUNDS // 2:
            noise = {kind: chance.sum() / (len(good) + 1) for kind, chance in zip(KINDS, kinds, strict=True)}
    return fitted


def _improve(fitted: np.ndarray, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
    """Newton's method. einsum, unlike BLAS, rounds alike at every thread count."""
    for _ in range(_NEWTON_STEPS):
        predicted = 0.5 + 0.5 * np.tanh(np.einsum("ij,j", rows, fitted) / 2)
        gradient = np.einsum("ij,i", rows, weights * (predicted - labels)) + _RIDGE * fitted
        curvature = np.einsum("ij,ik", rows * (weights * predicted * (1 - predicted))[:, None], rows)
        fitted -= np.linalg.solve(curvature + _RIDGE * np.eye(len(fitted)), gradient)
