"""Build a run's `ModelLayout`: give every vector its row of the weight matrix, and every language its tables."""

from dataclasses import replace

import numpy as np

from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.phrases import phrases_of
from multivec.data.vectors.statistics import smooth_inverse_frequency
from multivec.data.vectors.subwords import NgramIndex
from multivec.data.vectors.tree import huffman
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.kernels.inputs import InputTables
from multivec.engines.training.kernels.sampling import keep_table
from multivec.engines.training.kernels.steps import OutputTables
from multivec.engines.training.layout import LanguageLayout, ModelLayout
from multivec.engines.training.objectives.subwords import (
    MAX_RARE_WORDS,
    SubwordLanguage,
    SubwordRows,
    add_subwords,
    choose_ngrams,
)
from multivec.engines.training.objectives.word_ngrams import WordNgramTables, choose_word_ngrams
from multivec.engines.training.recipe import Recipe

# The contrastive objective weights a word of probability p by a / (a + p) (Arora et al., 2017). This is a.
SIF_SMOOTHING = 1e-3


class RowAllocator:
    """Hands out consecutive ranges of rows."""

    def __init__(self) -> None:
        self.used = 0

    def take(self, rows: int) -> slice:
        self.used += rows
        return slice(self.used - rows, self.used)


def plan_layout(
    corpus: Corpus, vocabularies: dict[str, Vocabulary], recipe: Recipe, start: Space | None, threads: int
) -> ModelLayout:
    """Lay out the weight matrix for the model's `vocabularies`, which come from `choose_words`."""
    settings, allocator = recipe.settings, RowAllocator()
    old_languages = start.languages if start else {}

    # In a model from `map`, each language has its own n-grams, so shared n-grams could serve only a new language.
    is_mapped = bool(start and start.has_subwords and not start.subwords)
    has_new_language = vocabularies.keys() != old_languages.keys()
    has_subwords = settings.subwords and (has_new_language or not is_mapped)

    languages = {
        lang: _plan_language(
            allocator, corpus, lang, vocabulary, recipe, old_languages.get(lang), has_subwords, threads
        )
        for lang, vocabulary in vocabularies.items()
    }

    subwords = None
    if has_subwords:
        subword_languages = {
            lang: SubwordLanguage(
                tables=language.input_tables,
                words=corpus.vocabularies[lang].words[: len(language.counts)],
                counts=language.counts,
                uses=language.subsampled_counts,
                inherited=len(old_languages[lang].vocabulary) if lang in old_languages else 0,
            )
            for lang, language in languages.items()
        }
        index = _ngram_index(subword_languages, settings, start, has_new_language, threads)
        subwords = SubwordRows(index, allocator.take(index.size))
        tables = add_subwords(subwords, subword_languages, threads)
        languages = {lang: replace(language, input_tables=tables[lang]) for lang, language in languages.items()}

    documents = allocator.take(corpus.line_count if settings.documents else 0)
    return ModelLayout(settings, languages, subwords, documents, plasticity=np.ones(allocator.used, np.float32))


def _plan_language(
    allocator: RowAllocator,
    corpus: Corpus,
    lang: str,
    vocabulary: Vocabulary,
    recipe: Recipe,
    old: Language | None,
    has_subwords: bool,
    threads: int,
) -> LanguageLayout:
    settings, sample = recipe.settings, recipe.samples.get(lang, 0)
    size, counts = len(vocabulary), corpus.vocabularies[lang].frequencies
    # Negative samples are drawn by the counts in all text that the model has seen. With the new text's counts alone,
    # its typical words would be repelled.
    all_counts = counts[:size] if vocabulary.counts is None else vocabulary.counts

    inputs = allocator.take(size)
    outputs = allocator.take(size if settings.negative else 0)

    word_ngrams = word_ngram_tables = None
    if settings.word_ngrams > 1:
        word_ngrams = choose_word_ngrams(corpus, lang, size, settings.word_ngrams, threads)
        item_counts = np.append(all_counts, word_ngrams.counts[:, 0])
        word_ngram_tables = WordNgramTables.of(
            word_ngrams.members, item_counts, sample, settings.noise_exponent, outputs.start
        )
        allocator.take(len(word_ngrams.members))

    nodes = allocator.take(size - 1 if settings.hs else 0)
    tree = _huffman_tree(all_counts, old) if settings.hs else None

    counts = counts[: size + MAX_RARE_WORDS if has_subwords else size]
    sentence_weights = smooth_inverse_frequency(counts, SIF_SMOOTHING)
    input_tables = InputTables.without_subwords(inputs.start, sentence_weights)._replace(size=size)
    if has_subwords:
        residuals, composed = allocator.take(size), allocator.take(size)
        input_tables = input_tables._replace(first_residual=residuals.start, first_composed=composed.start)

    return LanguageLayout(
        size=size,
        counts=counts,
        inputs=inputs,
        outputs=outputs,
        nodes=nodes,
        tree=tree,
        keep=keep_table(counts[:size], sample),
        input_tables=input_tables,
        output_tables=OutputTables.of(all_counts, settings.noise_exponent, tree, outputs.start, nodes.start),
        phrases=phrases_of(vocabulary),
        word_ngrams=word_ngrams,
        word_ngram_tables=word_ngram_tables,
    )


def _ngram_index(
    languages: dict[str, SubwordLanguage], settings: Settings, start: Space | None, has_new_language: bool, threads: int
) -> NgramIndex:
    old_index = start.subwords.index if start and start.subwords else None
    if old_index and settings.freeze and not has_new_language:
        return old_index  # A new n-gram would change the vector of every unseen word that has it.
    word_lists = [language.words for language in languages.values()]
    return choose_ngrams(word_lists, settings.shortest_ngram, old_index, threads)


def _huffman_tree(counts: np.ndarray, old: Language | None) -> np.ndarray:
    """Keep the continued model's tree if no word was added, and otherwise build a new one."""
    if old and old.weights.tree is not None and len(old.vocabulary) == len(counts):
        return old.weights.tree
    return huffman(counts + 1)
