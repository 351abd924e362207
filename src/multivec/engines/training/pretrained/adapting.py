"""Train a static model, or one that was adapted before, on a corpus."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from multivec.base.errors import InputError
from multivec.base.text.languages import UNNAMED
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.statistics import LEARNED, TextStatistics
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WordWeights
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.epochs import initial_state
from multivec.engines.training.pretrained import constants
from multivec.engines.training.pretrained.settings import complete_settings
from multivec.engines.training.pretrained.starting import as_words, text_statistics
from multivec.engines.training.recipe import Recipe
from multivec.engines.training.text_level.stage import train_text_level
from multivec.engines.training.vocabularies import choose_words


def adapt(corpus: Corpus, fixed: Mapping[str, Any], start: Space, threads: int, device: Device | None) -> Space:
    """Return the adapted model.

    Args:
        corpus: The corpus, in one language.
        fixed: The result of `pretrained_settings`.
        start: A static model, or one that was adapted from one.
        threads: The number of threads.
        device: The GPU, or None to train on the processor.
    """
    lang = _only_language(corpus, start)
    settings = complete_settings(fixed, corpus, lang)
    if start.is_static:
        start = as_words(start, corpus, lang, settings)
    [old], pieces = start.languages.values(), start.pieces
    assert old.weights.text is not None and pieces
    start = replace(start, languages={lang: old})
    corpus, vocabularies = choose_words(corpus, Recipe(settings, {lang: settings.min_count}, {}, ()), start)
    vocabulary = vocabularies[lang]
    whole_words = pieces.whole_words()
    is_split = np.array([word not in whole_words for word in vocabulary.words])

    # A new word starts from the vectors that it had as an unseen word.
    new_words = vocabulary.words[len(old.vocabulary) :]
    word_vectors = np.vstack([old.vectors[:], pieces.compose(new_words)])
    text_vectors = np.vstack([old.weights.text[:], pieces.compose(new_words, with_spelling=True)])

    # Training sees only the pieces' dimensions. Training the spelling vectors too was slower and no better.
    dim = pieces.vectors.dim
    trained = Space(
        {lang: _for_training(vocabulary, text_vectors[:, :dim])}, corpus.tokenizer, replace(settings, dim=dim)
    )
    if settings.text_steps:
        before = replace(start, languages={lang: _for_training(old.vocabulary, old.weights.text[:][:, :dim])})
        seed = initial_state(settings, checkpoint=None).seed
        by_spans = np.where(is_split, constants.MAX_SPLIT_WORD_CHANGE, constants.MAX_WHOLE_WORD_CHANGE)
        max_changes = by_spans, constants.MAX_CHANGE_BY_PAIRS
        trained = train_text_level(trained, corpus, before, seed, threads, device, max_changes)
    text_vectors[:, :dim] = trained.text_lookup(lang, LEARNED).language.vectors[:]

    # A word that the static model knows whole keeps its word vector, since training for texts blurs word similarity.
    # The sum of a rarer word's pieces says less about it than its texts do.
    word_vectors[is_split, :dim] = text_vectors[is_split, :dim]

    weights = WordWeights(Storage(word_vectors), text=Storage(text_vectors))
    statistics = text_statistics(TextStatistics.fit(vocabulary, weights.input, corpus.texts(lang)))
    return replace(
        trained, languages={lang: Language(vocabulary, weights, statistics)}, settings=settings, pieces=pieces
    )


def _for_training(vocabulary: Vocabulary, vectors: np.ndarray) -> Language:
    """Make a language whose word vectors and text-level vectors are both these."""
    weights = WordWeights(Storage(vectors), text=Storage(vectors))
    return Language(vocabulary, weights, text_statistics(TextStatistics.count(vocabulary)))


def _only_language(corpus: Corpus, start: Space) -> str:
    """Return the name of the corpus's language, and refuse a corpus that the model cannot take."""
    langs = [*dict.fromkeys([*corpus.vocabularies, *(lang for lang in start.languages if lang != UNNAMED)])]
    if len(langs) > 1:
        raise InputError(
            f"a pretrained init is adapted in one language, not in {' and '.join(langs)}; if it knows them all, "
            "give every text the same lang"
        )
    if corpus.vocabularies[langs[0]].integers:
        raise InputError("a pretrained init needs words, but the tokens are integers; leave init out")
    return langs[0]
