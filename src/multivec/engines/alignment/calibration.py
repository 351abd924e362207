"""Fit the scorer: a logistic model for each kind of noise, on a sample of the corpus against spoilt copies of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from multivec.base.system.threads import one_blas_thread
from multivec.base.text.lines import Lines
from multivec.data.vectors.logistic import fit_logistic
from multivec.data.vectors.noise_model import KINDS, ByKind, NoiseModel, Profile
from multivec.data.vectors.translation_table import TranslationTable
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.alignment.batch import Batch, Wording
from multivec.engines.alignment.features import (
    all_features,
    content_features,
    copy_features,
    language_features,
    length_ratios,
)
from multivec.engines.alignment.hmm import LexicalModel
from multivec.engines.alignment.keys import spell
from multivec.engines.alignment.sampling import read, samples
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.corpus.encoded import Bitext

_FIT_TOKENS, _SURVEY_TOKENS = 40_000, 400_000  # of a side: to fit on, and to look for foreign words in
_LONGEST = 200  # tokens; of a longer pair only the start is used
_CORE = 15  # the commonest words, which nearly every line of a language has some of
_NEAR_MISSES = 0.2  # their share among wrong lines
_ROUNDS, _RIDGE = 10, 0.3


def fit_scorer(
    bitext: Bitext, table: TranslationTable, vocabularies: Sequence[Vocabulary], earlier: NoiseModel | None
) -> NoiseModel | None:
    """The coefficients are those of this bitext alone; the profiles take in the `earlier` ones."""
    survey = _sample(bitext, _SURVEY_TOKENS)
    if not survey[0].lines.line_count:
        return None
    profiles = []
    for side, foreign in enumerate(_foreign_words(*survey)):
        old = earlier.profiles[side] if earlier else None
        keys = spell(foreign)[:-1, 0]
        profile = Profile.of(vocabularies[side], keys[np.isinf(old.rank(foreign))] if old else keys)
        profiles.append(old.continued(profile) if old else profile)
    scorer = NoiseModel(tuple(profiles), float(np.median(length_ratios(*survey))), {})
    # With one more count taken off, a training pair looks like one that the table never saw.
    return fit_coefficients(scorer, bitext, [TableLexicon(table, discount) for discount in (1, 2)])


def fit_coefficients(scorer: NoiseModel, bitext: Bitext, lexicons: Sequence[LexicalModel]) -> NoiseModel:
    """The sample is itself a mixture of translations and noise; expectation maximisation takes it apart."""
    sample, following = (_sample(bitext, _FIT_TOKENS, shift) for shift in (0, 1))
    found, spoilt = _examples(scorer, lexicons, sample, following)
    rows = {kind: np.vstack([found[kind], spoilt[kind]]) for kind in KINDS}
    good = np.ones(len(found[KINDS[0]]))
    # Too low a share of noise would confirm itself, so the estimate starts high and comes down.
    noise, labels = dict.fromkeys(KINDS, 1 / (len(KINDS) + 1)), np.repeat([0, 1], len(good))
    for number in range(_ROUNDS):
        with one_blas_thread:  # which rounds alike on any number of cores
            fitted = {
                kind: fit_logistic(rows[kind], labels, _RIDGE, np.tile(good, 2), scorer.coefficients.get(kind))[0]
                for kind in KINDS
            }
        scorer = replace(scorer, coefficients=fitted)
        good, *kinds = scorer.chances(found, np.array([*noise.values()])[:, None])
        if number >= _ROUNDS // 2:
            for kind, chance in zip(KINDS, kinds, strict=True):
                # Free translations pass for noise and raise its share, but few look as bad as the worse half of noise.
                real, made = np.split(rows[kind] @ fitted[kind], 2)
                noise[kind] = min(chance.sum() / (len(good) + 1), 2 * np.mean(real >= np.median(made)))
    # On the second way's pairs alone, whose lengths give nothing away.
    right, wrong = (np.split(rows["shifted"], 4)[part] @ scorer.coefficients["shifted"] for part in (1, 3))
    skill = np.average((right < wrong) + (right == wrong) / 2, weights=np.split(good, 2)[1] + 1e-9)
    # Near misses come in last: they are too like translations to tell the mixture apart by.
    near = [content_features(lexicon, scorer, sample[0], _near_misses(sample[1])) for lexicon in lexicons]
    weights = np.concatenate([good, (1 - _NEAR_MISSES) * good, _NEAR_MISSES * good])
    with one_blas_thread:
        examples, labels = np.vstack([rows["shifted"], *near]), np.repeat([0, 1, 1], len(good))
        fitted["shifted"] = fit_logistic(examples, labels, _RIDGE, weights, fitted["shifted"])[0]
    return replace(scorer, coefficients=fitted, noise=tuple(map(float, noise.values())), skill=float(skill))


def _sample(bitext: Bitext, tokens: int, shift: int = 0) -> list[Batch]:
    """Evenly spaced pairs that have both sides, or with `shift`, the pairs after those."""
    taken = []
    for part, lines in samples(bitext.parts, tokens, _LONGEST):
        sides = bitext.parts[part]
        lines = lines[np.all([side.lines.starts[lines + 1] > side.lines.starts[lines] for side in sides], axis=0)]
        taken.append(read(sides, (lines + shift) % sides[0].lines.line_count, _LONGEST))
    batches = []
    for side, words in enumerate(bitext.words):
        rows, joined = Lines.joined(both[side] for both in taken).compacted()
        batches.append(Batch(Wording([words[row] if row >= 0 else "" for row in rows.tolist()]), joined))
    return batches


def _foreign_words(first: Batch, second: Batch) -> list[list[str]]:
    """For each side, those that come in lines that lack its commonest words although the other side has its own."""
    shares, foreign = [], []
    for batch in (first, second):
        lettered, tokens = batch.wording.lettered, batch.lines.tokens
        counts = np.bincount(tokens, minlength=len(lettered)) * lettered
        core = np.isin(tokens, np.argsort(-counts, kind="stable")[:_CORE])
        shares.append(batch.lines.sums(core) / max(core.sum(), 1))
    doubt = 2 / first.lines.line_count  # as if each word had been in two more, ordinary lines
    for side, batch in enumerate((first, second)):
        own, other = (np.bincount(batch.lines.tokens, shares[s][batch.lines.owners]) for s in (side, 1 - side))
        foreign.append([batch.wording.words[row] for row in np.flatnonzero(own + doubt < 0.4 * (other + doubt))])
    return foreign


def _examples(
    scorer: NoiseModel, lexicons: Sequence[LexicalModel], sample: list[Batch], following: list[Batch]
) -> tuple[ByKind, ByKind]:
    """The features of the sample, and for each kind of noise those of the same pairs spoilt in that way.

    The sample is taken twice, with each of two lexicons, and most kinds are made in another way the second time.
    """
    random = np.random.default_rng(0)
    first, second = sample
    cuts, strangers = [_cut(batch, random) for batch in sample], [_stranger(batch, random) for batch in sample]
    found, spoilt = [], []
    for way, lexicon in enumerate(lexicons):
        found.append(all_features(lexicon, scorer, first, second))
        spoilt.append(
            {
                "shifted": content_features(lexicon, scorer, first, (following[1], _alike(first, second))[way]),
                "cut_first": content_features(lexicon, scorer, cuts[0], second),
                "cut_second": content_features(lexicon, scorer, first, cuts[1]),
                "copied": copy_features(scorer, sample[way], sample[way]),
                "foreign_first": language_features(scorer, 0, (second, strangers[0])[way]),
                "foreign_second": language_features(scorer, 1, (first, strangers[1])[way]),
            }
        )
    return {k: np.vstack([f[k] for f in found]) for k in KINDS}, {k: np.vstack([f[k] for f in spoilt]) for k in KINDS}


def _alike(first: Batch, second: Batch) -> Batch:
    """For each pair, the second side of another of about its length: a wrong line that only its words give away."""
    order = np.argsort(first.lines.lengths, kind="stable")
    return Batch(second.wording, second.lines.take(np.roll(order, 1)[np.argsort(order)]))


def _near_misses(batch: Batch) -> Batch:
    """Each line with a stretch of other words, as when a web page fills one template differently."""
    lines, random = batch.lines, np.random.default_rng(0)
    changed = np.ceil(lines.lengths * random.uniform(0.3, 0.7, lines.line_count))
    offsets = lines.positions - (random.random(lines.line_count) * (lines.lengths - changed + 1) // 1)[lines.owners]
    is_changed = (offsets >= 0) & (offsets < changed[lines.owners])
    return Batch(
        batch.wording, Lines(np.where(is_changed, random.permutation(lines.tokens), lines.tokens), lines.starts)
    )


def _cut(batch: Batch, random: np.random.Generator) -> Batch:
    """Each line less a quarter to three quarters: its end, what comes before its last token, or its start."""
    lines = batch.lines
    lost = np.minimum(np.ceil(lines.lengths * random.uniform(0.25, 0.75, lines.line_count)), lines.lengths - 1)
    begins = np.choose(
        random.choice(3, lines.line_count, p=[0.5, 0.3, 0.2]), [lines.lengths - lost, lines.lengths - lost - 1, 0]
    )
    kept = (lines.positions < begins[lines.owners]) | (lines.positions >= (begins + lost)[lines.owners])
    return Batch(batch.wording, lines.where(kept))


def _stranger(batch: Batch, random: np.random.Generator) -> Batch:
    """A third language: most words are unknown, and the rest are known by chance."""
    words, lines = batch.wording.words, batch.lines
    chance = random.random(len(lines.tokens)) / random.uniform(0.01, 1, lines.line_count)[lines.owners]
    # Up to a fifth stay, like the short words that related languages share; as many become any word at all.
    strangers = np.where(chance < 0.4, random.integers(len(words), size=len(chance)), len(words))
    tokens = np.where(batch.wording.lettered[lines.tokens] & (chance > 0.2), strangers, lines.tokens)
    return Batch(Wording([*words, "n?ne"]), Lines(tokens, lines.starts))
