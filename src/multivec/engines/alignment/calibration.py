"""Fit the noise model: for each kind of noise, a logistic regression that tells it from a translation.

There are no labels. The negative examples are corrupted copies of a sample of the corpus, as in Bicleaner
(Sánchez-Cartagena et al., 2018), and the positive ones are the sample itself. But the sample has noise of its own, so
expectation maximisation alternates between two steps:

1. Fit the regressions, with each pair and its corrupted copy weighted by the probability that the pair is right.
2. Estimate those probabilities again, and with them the share of each kind of noise in the corpus.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from multivec.base.system.threads import in_order, one_blas_thread
from multivec.base.text.lines import Lines
from multivec.data.vectors.logistic import fit_binary_logistic
from multivec.data.vectors.noise_model import NOISE_KINDS, ArraysByNoiseKind, NoiseModel, WordProfile
from multivec.data.vectors.translation_table import TranslationTable
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.alignment import corruptions
from multivec.engines.alignment.batch import Batch, BatchVocabulary
from multivec.engines.alignment.features import (
    all_features,
    content_features,
    copy_features,
    language_features,
    log_length_ratios,
)
from multivec.engines.alignment.hmm import LexicalModel
from multivec.engines.alignment.keys import WORD, word_keys
from multivec.engines.alignment.sampling import read_lines, sample_lines
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.corpus.encoded import Bitext

_FIT_TOKENS = 40_000  # of each side, in the sample that the regressions are fitted on
_SURVEY_TOKENS = 400_000  # of each side, in the sample that gives the foreign words and the usual ratio of lengths
_MAX_LENGTH = 200  # tokens; only the start of a longer pair is used
_CORE_WORDS = 15  # a language's core words are its most frequent ones, and nearly every line has some
_FOREIGN_CORE_RATIO = 0.4  # a word is foreign if its lines have less than this share of the expected core words
_NEAR_MISS_SHARE = 0.2  # the weight of near misses, which are partly right, among the wrong translations
_EM_ROUNDS = 10
_RIDGE = 0.3  # the L2 penalty


def fit_noise_model(
    bitext: Bitext,
    table: TranslationTable,
    vocabularies: Sequence[Vocabulary],
    earlier: NoiseModel | None,
    threads: int,
) -> NoiseModel | None:
    """Fit the model, unless no pair has two sides. Only the languages' profiles build on the `earlier` model."""
    survey = _sample(bitext, _SURVEY_TOKENS)
    if not survey[0].lines.line_count:
        return None
    profiles = tuple(
        _profile(vocabularies[side], foreign_words, earlier.profiles[side] if earlier else None)
        for side, foreign_words in enumerate(_foreign_words(survey))
    )
    unfitted = NoiseModel(profiles, float(np.median(log_length_ratios(*survey))), {})
    # The discount is subtracted from the table's counts. Scoring uses 1, which is like leave-one-out. With 2, a
    # training pair is treated as scoring treats a pair that the table never saw.
    return fit_coefficients(unfitted, bitext, [TableLexicon(table, discount) for discount in (1, 2)], threads)


@one_blas_thread  # so that the sums round alike on any number of cores
def fit_coefficients(model: NoiseModel, bitext: Bitext, lexicons: Sequence[LexicalModel], threads: int) -> NoiseModel:
    """Fit the regressions, the shares of noise and the AUC. The sample is aligned with each of two lexicons."""
    sample, next_pairs = _sample(bitext, _FIT_TOKENS), _sample(bitext, _FIT_TOKENS, shift=1)
    real, corrupted = _examples(model, lexicons, sample, next_pairs, threads)
    # Too low a share of noise would confirm itself, so the estimate starts high and comes down.
    noise_shares = dict.fromkeys(NOISE_KINDS, 1 / (len(NOISE_KINDS) + 1))
    p_translation = np.ones(len(real["shifted"]))
    for em_round in range(_EM_ROUNDS):
        coefficients = {
            kind: _fit([real[kind], corrupted[kind]], [p_translation] * 2, model.coefficients.get(kind))
            for kind in NOISE_KINDS
        }
        model = replace(model, coefficients=coefficients)
        p_translation, *p_noise = model.probabilities(real, np.array(list(noise_shares.values()))[:, None])
        if em_round >= _EM_ROUNDS // 2:  # The first half of the rounds keeps the high starting shares.
            noise_shares = {
                kind: _noise_share(posteriors, real[kind] @ coefficients[kind], corrupted[kind] @ coefficients[kind])
                for kind, posteriors in zip(NOISE_KINDS, p_noise, strict=True)
            }
    auc = _paired_auc(real["shifted"], corrupted["shifted"], coefficients["shifted"], p_translation)

    # Near misses are added only after EM. They are too like translations to help it find the corpus's own noise.
    partly_wrong = corruptions.partly_replaced(sample[1], np.random.default_rng(0))
    near_misses = np.vstack([content_features(lexicon, model, sample[0], partly_wrong) for lexicon in lexicons])
    shifted = _fit(
        [real["shifted"], corrupted["shifted"], near_misses],
        [p_translation, (1 - _NEAR_MISS_SHARE) * p_translation, _NEAR_MISS_SHARE * p_translation],
        coefficients["shifted"],
    )
    noise = tuple(map(float, noise_shares.values()))
    return replace(model, coefficients=coefficients | {"shifted": shifted}, noise=noise, auc=auc)


def _fit(examples: list[np.ndarray], weights: list[np.ndarray], start: np.ndarray | None) -> np.ndarray:
    """Fit the log odds of noise. The first block of examples is translations, and the others are noise."""
    is_noise = np.arange(sum(map(len, examples))) >= len(examples[0])
    return fit_binary_logistic(np.vstack(examples), is_noise, _RIDGE, np.concatenate(weights), start)


def _noise_share(posteriors: np.ndarray, real_log_odds: np.ndarray, corrupted_log_odds: np.ndarray) -> float:
    """Estimate one kind's share of the corpus, as the lower of two estimates.

    The first is the mean posterior, which is too high if loose translations are taken for noise. The second is an upper
    bound. Half of all noise scores worse than the median corrupted pair, and few loose translations do. So the noise is
    at most twice the share of the pairs that score so badly.
    """
    mean_posterior = posteriors.sum() / (len(posteriors) + 1)
    return min(mean_posterior, 2 * np.mean(real_log_odds >= np.median(corrupted_log_odds)))


def _paired_auc(real: np.ndarray, shifted: np.ndarray, coefficients: np.ndarray, p_translation: np.ndarray) -> float:
    """Measure how often a pair looks better than its copy with a wrong side. A tie counts half.

    Only the second half of the examples is used. Their wrong sides were swapped by length, so length is no clue.
    """
    half = len(real) // 2
    right, wrong = real[half:] @ coefficients, shifted[half:] @ coefficients
    wins = np.select([right < wrong, right == wrong], [1, 0.5])
    return float(np.average(wins, weights=p_translation[half:] + 1e-9))


def _examples(
    model: NoiseModel, lexicons: Sequence[LexicalModel], sample: list[Batch], next_pairs: list[Batch], threads: int
) -> tuple[ArraysByNoiseKind, ArraysByNoiseKind]:
    """Return the features of the sample, and for each kind of noise those of the same pairs corrupted in that way.

    Each pair comes twice, once for each lexicon, and most kinds of noise are made in two ways:

    - A wrong side is first the next pair's, and then that of a pair of similar length.
    - A copy is first of the first side, and then of the second.
    - A foreign side is first the pair's other side, and then an imitation of a third language.
    """
    random = np.random.default_rng(0)
    first, second = sample
    truncated_first, truncated_second = (corruptions.truncated(batch, random) for batch in sample)
    foreign_first, foreign_second = (corruptions.in_third_language(batch, random) for batch in sample)
    wrong_seconds = next_pairs[1], corruptions.swapped_by_length(first, second)

    def examples_of(turn: int) -> tuple[ArraysByNoiseKind, ArraysByNoiseKind]:
        lexicon = lexicons[turn]
        return all_features(lexicon, model, first, second), {
            "shifted": content_features(lexicon, model, first, wrong_seconds[turn]),
            "cut_first": content_features(lexicon, model, truncated_first, second),
            "cut_second": content_features(lexicon, model, first, truncated_second),
            "copied": copy_features(model, sample[turn], sample[turn]),
            "foreign_first": language_features(model, 0, (second, foreign_first)[turn]),
            "foreign_second": language_features(model, 1, (first, foreign_second)[turn]),
        }

    real, corrupted = zip(*in_order(examples_of, range(len(lexicons)), threads), strict=True)
    return _stacked(real), _stacked(corrupted)


def _stacked(turns: Sequence[ArraysByNoiseKind]) -> ArraysByNoiseKind:
    return {kind: np.vstack([features[kind] for features in turns]) for kind in NOISE_KINDS}


def _sample(bitext: Bitext, tokens: int, shift: int = 0) -> list[Batch]:
    """Read evenly spaced pairs that have both sides, or the pairs `shift` lines after those."""
    blocks = []
    for part, lines in sample_lines(bitext.parts, tokens, _MAX_LENGTH):
        sides = bitext.parts[part]
        has_both_sides = np.all([side.lines.starts[lines + 1] > side.lines.starts[lines] for side in sides], axis=0)
        blocks.append(read_lines(sides, (lines[has_both_sides] + shift) % sides[0].lines.line_count, _MAX_LENGTH))
    batches = []
    for side, vocabulary in enumerate(bitext.words):
        word_ids, joined = Lines.joined(block[side] for block in blocks).compacted()
        batches.append(
            Batch(BatchVocabulary([vocabulary[word] if word >= 0 else "" for word in word_ids.tolist()]), joined)
        )
    return batches


def _profile(vocabulary: Vocabulary, foreign_words: list[str], earlier: WordProfile | None) -> WordProfile:
    foreign_keys = word_keys(foreign_words)[:-1, WORD]  # without the extra row for unknown tokens
    if earlier is None:
        return WordProfile.of(vocabulary, foreign_keys)
    was_unfamiliar = np.isinf(earlier.rank(foreign_words))  # a word that the language is known to have is not foreign
    return earlier.continued(WordProfile.of(vocabulary, foreign_keys[was_unfamiliar]))


def _foreign_words(sample: list[Batch]) -> list[list[str]]:
    """Find each side's words of a third language.

    The lines with such a word have few core words. The other sides of those pairs show how many to expect.
    """
    core_shares = []  # for each side, each line's share of all occurrences of its core words
    for batch in sample:
        is_lettered, tokens = batch.vocabulary.has_letter, batch.lines.tokens
        counts = np.where(is_lettered, np.bincount(tokens, minlength=len(is_lettered)), 0)
        is_core = np.isin(tokens, np.argsort(-counts, kind="stable")[:_CORE_WORDS])
        core_shares.append(batch.lines.sums(is_core) / max(is_core.sum(), 1))
    smoothing = 2 / sample[0].lines.line_count  # as if each word had been in two more, ordinary lines
    foreign_words = []
    for side, batch in enumerate(sample):
        observed = np.bincount(batch.lines.tokens, core_shares[side][batch.lines.line_ids]) + smoothing
        expected = np.bincount(batch.lines.tokens, core_shares[1 - side][batch.lines.line_ids]) + smoothing
        is_foreign = observed < _FOREIGN_CORE_RATIO * expected
        foreign_words.append([batch.vocabulary.words[word] for word in np.flatnonzero(is_foreign)])
    return foreign_words
