"""What is to be trained: the model's rows, and the tables that every worker reads."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from multivec.corpus.encoded import Corpus
from multivec.settings import Settings
from multivec.space import Space
from multivec.training.contrast import word_weights
from multivec.training.kernels.arithmetic import stride_of
from multivec.training.kernels.plan import WORDS_TOGETHER, Targets
from multivec.training.kernels.sampling import keep_table, noise_table
from multivec.training.kernels.update import Shape, tile_size
from multivec.training.kernels.walk import Objectives
from multivec.training.ngrams import Ngrams, plan_ngrams
from multivec.vectors.tree import huffman, paths

RARE_WORDS = 300_000  # of each language: below min_count, they still train their n-grams


@dataclass(frozen=True)
class Words:
    """One language. Its ids below `size` are the model's words; the rest of `counts` are rare words."""

    size: int
    counts: np.ndarray
    inputs: slice  # rows of the model
    outputs: slice
    nodes: slice
    tree: np.ndarray | None
    keep: np.ndarray
    weights: np.ndarray  # of each word in its sentence
    targets: Targets


@dataclass(frozen=True)
class Job:
    """Languages, n-grams and documents are row ranges of one matrix."""

    settings: Settings
    languages: dict[str, Words]
    ngrams: Ngrams | None
    documents: slice
    frozen: np.ndarray  # bool for each row

    @property
    def rows(self) -> int:
        return len(self.frozen)

    @property
    def objectives(self) -> Objectives:
        settings = self.settings
        windows = settings.train_words or settings.documents != "dbow"
        dm, dbow = (settings.documents == kind for kind in ("dm", "dbow"))
        return Objectives(windows, dm, dbow, settings.beta * windows, skip_linked=settings.preset == "paper")

    @property
    def shape(self) -> Shape:
        settings = self.settings
        pooled = settings.architecture == "cbow" or not self.objectives.windows
        tile = tile_size(settings.negative, settings.hs, 1 if self.objectives.windows else WORDS_TOGETHER)
        return Shape(stride_of(settings.dim), tile, pooled, frozen=False)

    @property
    def longest_path(self) -> int:
        return max(longest_path(words.targets) for words in self.languages.values())

    def uses(self) -> Iterator[tuple[slice, np.ndarray]]:
        """About how often an epoch touches the rows of each range."""
        for lang, words in self.languages.items():
            kept = words.counts[: words.size] * (words.keep / 2**32)
            yield words.inputs, kept
            if self.settings.negative:
                noise = words.counts[: words.size] ** 0.75
                yield words.outputs, kept + noise * (self.settings.negative * kept.sum() / max(noise.sum(), 1))
            if self.settings.hs:
                visits = np.repeat(kept, np.diff(words.targets.path_starts))
                yield words.nodes, np.bincount(words.targets.paths >> 1, visits, words.size - 1)
            if self.ngrams:
                starts = self.ngrams.parts.starts[self.ngrams.first_word[lang] :][: words.size + 1]
                items = self.ngrams.parts.items[starts[0] : starts[-1]]
                yield (
                    self.ngrams.rows,
                    np.bincount(items, np.repeat(kept, np.diff(starts)) * self.ngrams.shares[items], self.ngrams.size),
                )


def targets_of(counts: np.ndarray, tree: np.ndarray | None, first_output: int, first_node: int) -> Targets:
    steps = (np.empty(0, np.int32), np.zeros(1, np.int64)) if tree is None else paths(tree)
    return Targets(first_output, first_node, noise_table(counts), *steps)


def longest_path(targets: Targets) -> int:
    return int(np.diff(targets.path_starts).max(initial=0))


def plan_job(corpus: Corpus, sizes: dict[str, int], settings: Settings, start: Space | None, piece_words: int) -> Job:
    """`sizes` are the model's vocabularies. Those of `start`, a model to continue, come first in the corpus's."""
    used = 0

    def take(rows: int) -> slice:
        nonlocal used
        used += rows
        return slice(used - rows, used)

    languages = {}
    for lang, size in sizes.items():
        counts = corpus.vocabularies[lang].counts
        assert counts is not None
        inputs, outputs, nodes = take(size), take(size * bool(settings.negative)), take((size - 1) * settings.hs)
        old = start.languages.get(lang) if start else None
        noise = counts[:size]
        if old and old.vocabulary.counts is not None:  # else what is typical of the new text would count as noise
            noise = noise + np.pad(old.vocabulary.counts, (0, size - len(old.vocabulary)))
        tree = None
        if settings.hs:
            fits = old and old.tree is not None and len(old.vocabulary) == size
            tree = old.tree if old and fits else huffman(noise + 1)
        targets = targets_of(noise, tree, outputs.start, nodes.start)
        keep = keep_table(counts[:size], settings.sample)
        counts = counts[: size + RARE_WORDS * settings.subwords]
        languages[lang] = Words(size, counts, inputs, outputs, nodes, tree, keep, word_weights(counts), targets)

    ngrams = None
    if settings.subwords:
        spellings = {lang: corpus.vocabularies[lang].words[: len(words.counts)] for lang, words in languages.items()}
        inputs_by_language = {lang: words.inputs for lang, words in languages.items()}
        counts = np.concatenate([words.counts for words in languages.values()])
        ngrams = plan_ngrams(
            spellings, counts * (piece_words / counts.sum()), inputs_by_language, used, start, settings.freeze
        )
        take(ngrams.size)
    documents = take(sum(part.sides[0].lines for part in corpus.parts) if settings.documents else 0)
    return Job(settings, languages, ngrams, documents, np.zeros(used, bool))
