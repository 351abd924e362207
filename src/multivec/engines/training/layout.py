"""What is to be trained: the model's rows, and the tables that every worker reads."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from multivec.base.simd.arithmetic import width_of
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.phrases import Phrases, phrases_of
from multivec.data.vectors.statistics import smooth_inverse_frequency
from multivec.data.vectors.tree import huffman
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.corpus.sequences import Counted
from multivec.engines.training.kernels.inputs import Inputs
from multivec.engines.training.kernels.sampling import keep_table, noise_weights
from multivec.engines.training.kernels.steps import WORDS_TOGETHER, Targets
from multivec.engines.training.kernels.update import Shape, tile_size
from multivec.engines.training.kernels.walk import Objectives
from multivec.engines.training.objectives.subwords import (
    RARE_WORDS,
    Ngrams,
    choose_ngrams,
    compose,
    ngram_uses,
    spelt_inputs,
)
from multivec.engines.training.objectives.word_ngrams import NgramTargets, choose_word_ngrams
from multivec.engines.training.recipe import Recipe

_SMOOTHING = 1e-3  # of the weights of a sentence's words


@dataclass(frozen=True)
class LanguageRows:
    """One language. Its ids below `size` are the model's words; the rest of `counts` are rare words."""

    size: int
    counts: np.ndarray  # in this corpus
    inputs: slice  # rows of the model
    outputs: slice
    nodes: slice
    tree: np.ndarray | None
    keep: np.ndarray
    spelling: Inputs
    targets: Targets
    phrases: Phrases | None
    word_ngrams: Counted | None
    ngram_targets: NgramTargets | None  # what a document predicts, if not just the words

    @property
    def ngram_outputs(self) -> slice:
        return slice(self.outputs.stop, self.nodes.start)

    @property
    def own(self) -> slice:
        """Like `composed`, it is only for models with subwords; see `Inputs`."""
        return slice(self.spelling.first_own, self.spelling.first_composed)

    @property
    def composed(self) -> slice:
        return slice(self.own.stop, 2 * self.own.stop - self.own.start)

    @property
    def kept(self) -> np.ndarray:
        """How often an epoch uses each word."""
        return self.counts[: self.size] * (self.keep / 2**32)


@dataclass(frozen=True)
class Job:
    """Languages, n-grams and documents are row ranges of one matrix."""

    settings: Settings
    languages: dict[str, LanguageRows]
    ngrams: Ngrams | None
    documents: slice
    plasticity: np.ndarray  # float32 for each row: 1 if it is new, and 0 if it must keep an earlier model's value

    @property
    def rows(self) -> int:
        return len(self.plasticity)

    @cached_property
    def frozen(self) -> np.ndarray:
        return self.plasticity == 0

    @property
    def objectives(self) -> Objectives:
        settings = self.settings
        dm, beta = settings.documents == "dm", settings.beta * settings.train_words
        return Objectives(settings.train_words, dm, beta, settings.skip_linked, settings.contrast, settings.rate)

    @property
    def words_per_step(self) -> int:
        """That a tile is sized for."""
        return 1 if self.settings.train_words else WORDS_TOGETHER

    @property
    def shape(self) -> Shape:
        settings = self.settings
        pooled = settings.architecture == "cbow" or not settings.train_words
        tile = tile_size(settings.negative, settings.hs, self.words_per_step)
        return Shape(width_of(settings.dim), tile, pooled, frozen=False)

    @property
    def longest_path(self) -> int:
        return max(words.targets.longest_path for words in self.languages.values())

    def with_plasticity(self, plasticity: np.ndarray) -> "Job":
        """A frozen n-gram takes no share of any change."""
        languages = {}
        for lang, words in self.languages.items():
            shares = words.spelling.shares * (plasticity[: len(words.spelling.shares)] > 0)
            languages[lang] = replace(words, spelling=words.spelling._replace(shares=shares))
        return replace(self, languages=languages, plasticity=plasticity)

    def compose(self, weights: np.ndarray) -> None:
        """Renew all words that are made of n-grams."""
        if self.ngrams:
            compose((words.spelling for words in self.languages.values()), weights)

    def uses(self) -> np.ndarray:
        """About how often an epoch touches each row."""
        uses = np.zeros(self.rows, np.float32)
        for words in self.languages.values():
            uses[words.inputs] = kept = words.kept
            if self.settings.negative:
                noise = noise_weights(words.counts[: words.size], self.settings.noise_exponent)
                uses[words.outputs] = kept + noise * (self.settings.negative * kept.sum() / max(noise.sum(), 1))
            if words.word_ngrams:
                uses[words.ngram_outputs] = words.word_ngrams.counts[:, 0]
            if self.settings.hs:
                paths = words.targets.paths
                uses[words.nodes] = np.bincount(paths.tokens >> 1, np.repeat(kept, paths.lengths), words.size - 1)
            if self.ngrams:
                uses[: self.ngrams.rows.stop] += ngram_uses(words.spelling, kept)
        return uses


def plan_job(
    corpus: Corpus, vocabularies: dict[str, Vocabulary], recipe: Recipe, start: Space | None, threads: int
) -> Job:
    settings, earlier, used = recipe.settings, start.languages if start else {}, 0

    # Mapped languages bring their own n-grams, so shared ones could serve only a new language.
    is_mapped = bool(start and start.has_subwords and not start.subwords)
    has_new_language = vocabularies.keys() != earlier.keys()
    has_ngrams = settings.subwords and (has_new_language or not is_mapped)

    def take(rows: int) -> slice:
        nonlocal used
        used += rows
        return slice(used - rows, used)

    languages = {}
    for lang, vocabulary in vocabularies.items():
        size, counts = len(vocabulary), corpus.vocabularies[lang].frequencies
        inputs, outputs, sample = take(size), take(size * bool(settings.negative)), recipe.samples.get(lang, 0)
        # From all text, or what is typical of the new one would count as noise.
        noise = counts[:size] if vocabulary.counts is None else vocabulary.counts
        word_ngrams = ngram_targets = None
        if settings.word_ngrams > 1:
            word_ngrams = members, found = choose_word_ngrams(corpus, lang, size, settings.word_ngrams, threads)
            both = np.append(noise, found[:, 0])
            ngram_targets = NgramTargets.of(members, both, sample, settings.noise_exponent, outputs.start)
            take(len(members))
        nodes = take((size - 1) * settings.hs)
        tree = _tree(noise, earlier.get(lang)) if settings.hs else None
        targets = Targets.of(noise, settings.noise_exponent, tree, outputs.start, nodes.start)
        keep = keep_table(counts[:size], sample)
        counts = counts[: size + RARE_WORDS * has_ngrams]
        spelling = Inputs.plain(inputs.start, smooth_inverse_frequency(counts, _SMOOTHING))._replace(size=size)
        if has_ngrams:
            spelling = spelling._replace(first_own=take(size).start, first_composed=take(size).start)
        sequences = phrases_of(vocabulary), word_ngrams, ngram_targets
        languages[lang] = LanguageRows(size, counts, inputs, outputs, nodes, tree, keep, spelling, targets, *sequences)
    ngrams = None
    if has_ngrams:
        spellings = {lang: corpus.vocabularies[lang].words[: len(words.counts)] for lang, words in languages.items()}
        old = start.subwords.index if start and start.subwords else None
        # One more n-gram would change the vector of every unseen word that has it.
        is_fixed = settings.freeze and not has_new_language
        index = old if old and is_fixed else choose_ngrams(spellings, settings.shortest_ngram, old, threads)
        ngrams = Ngrams(index, take(index.size))
        spelt = spelt_inputs(
            ngrams,
            {lang: words.spelling for lang, words in languages.items()},
            spellings,
            {lang: words.counts for lang, words in languages.items()},
            {lang: words.kept for lang, words in languages.items()},
            {lang: len(language.vocabulary) for lang, language in earlier.items()},
            threads,
        )
        languages = {lang: replace(words, spelling=spelt[lang]) for lang, words in languages.items()}
    documents = take(corpus.line_count if settings.documents else 0)
    return Job(settings, languages, ngrams, documents, np.ones(used, np.float32))


def _tree(counts: np.ndarray, old: Language | None) -> np.ndarray:
    if old and old.weights.tree is not None and len(old.vocabulary) == len(counts):
        return old.weights.tree
    return huffman(counts + 1)
