"""Collects the data that the page holds of a model: its frequent words, their vectors and their places on the map."""

import base64
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from multivec.base.system import progress
from multivec.base.text import patterns
from multivec.base.text.languages import UNNAMED
from multivec.base.text.tokenizers import rules_for
from multivec.data.space import Space
from multivec.data.vectors.csls import word_hubness
from multivec.data.vectors.storage import unit
from multivec.jobs.explore.graph import neighbour_graph
from multivec.jobs.explore.layout import lay_out
from multivec.jobs.explore.projection import centred, principal_plane

# The tokenizer's patterns, with which page/text.js splits typed text as the model does.
_PATTERNS = {
    "token": patterns.TOKEN,
    "unspaced": patterns.UNSPACED,
    "katakana": patterns.KATAKANA,
    "escape": patterns.ESCAPE,
    "named": patterns.NAMED_ESCAPES,
    "forLanguages": patterns.FOR_LANGUAGES,
    "compatible": patterns.COMPATIBLE,
    "replacements": list(patterns.REPLACEMENTS.items()),
    "opening": patterns.OPENING,
    "closing": patterns.CLOSING,
}


def page_content(space: Space, word_count: int) -> dict[str, Any]:
    """Give the data that page/space.js reads. Its arrays list the words of all languages, one after another."""
    vocabulary_sizes = [len(language.vocabulary) for language in space.languages.values()]
    quotas = words_per_language(vocabulary_sizes, word_count)
    sizes = {lang: size for lang, size in zip(space.languages, quotas, strict=True) if size}
    vectors = [unit(space.languages[lang].frequent_vectors(size)) for lang, size in sizes.items()]
    with progress.task("Drawing the map", 2 + len(sizes)) as task:  # the graph, the layout, and each language
        points = [centred(language_vectors, sample=language_vectors) for language_vectors in vectors]
        graph = neighbour_graph(points)
        task.advance(1)
        places = lay_out(graph, start=principal_plane(np.concatenate(points)))
        task.advance(1)
        languages = []
        for lang, size in sizes.items():
            languages.append(_language_content(space, lang, size, shown_langs=list(sizes)))
            task.advance(1)
    return {
        "dim": space.dim,
        "patterns": _PATTERNS,
        "languages": languages,
        "vectors": _base64(np.concatenate([_quantised(language_vectors) for language_vectors in vectors]), "i1"),
        "places": _base64(places, "<f4"),
        "order": _base64(_label_order(list(sizes.values()), graph.translations), "<i4"),
    }


def words_per_language(vocabulary_sizes: Sequence[int], word_count: int) -> list[int]:
    """Divide `word_count` evenly among the languages. What a small vocabulary cannot use goes to the others."""
    quotas = [0] * len(vocabulary_sizes)
    smallest_first = sorted(range(len(vocabulary_sizes)), key=vocabulary_sizes.__getitem__)
    for done, language in enumerate(smallest_first):
        even_share = math.ceil((word_count - sum(quotas)) / (len(vocabulary_sizes) - done))
        quotas[language] = min(vocabulary_sizes[language], even_share)
    return quotas


def _language_content(space: Space, lang: str, size: int, shown_langs: Sequence[str]) -> dict[str, Any]:
    """Give a language's `size` most frequent words, and what the page needs to rank neighbours as the model does."""
    language = space.languages[lang]
    rows = np.arange(len(language.vocabulary))[language.vocabulary.frequent(size)]
    frequent = language.vocabulary.take(rows)
    rare_word_factors = space.rare_word_factors(lang)
    return {
        "name": "" if lang == UNNAMED and len(shown_langs) == 1 else lang,
        "rules": space.lookup(lang).rules,
        "rawRules": rules_for("unicode", lang),  # These split typed text if the model's own rules are "spaces".
        "words": frequent.words,
        "total": len(language.vocabulary),
        "counts": None if frequent.counts is None else frequent.counts.tolist(),
        "trust": None if rare_word_factors is None else _base64(rare_word_factors[rows], "<f4"),
        "hubness": [
            None if other == lang else _base64(word_hubness(language, rows, space.languages[other]), "<f4")
            for other in shown_langs
        ],
    }


def _quantised(vectors: np.ndarray) -> np.ndarray:
    """Quantise vectors to int8. The page needs only directions, so each row is scaled to fill the range."""
    peaks = np.abs(vectors).max(axis=1, keepdims=True)
    return np.rint(vectors * (127 / np.where(peaks > 0, peaks, 1))).astype(np.int8)


def _label_order(sizes: Sequence[int], translations: np.ndarray) -> np.ndarray:
    """Order the words for labelling on the map: frequent words first, each together with its translations.

    `sizes` has the number of words of each language, and `translations` has rows of two words.
    """
    # The fraction makes the languages take turns among words of the same rank.
    ranks = np.concatenate([np.arange(size) + language / len(sizes) for language, size in enumerate(sizes)])
    best_ranks = ranks.copy()
    partners = translations[:, ::-1]
    np.minimum.at(best_ranks, translations, ranks[partners])
    return np.argsort(best_ranks, kind="stable")


def _base64(array: np.ndarray, dtype: str) -> str:
    return base64.b64encode(array.astype(dtype).tobytes()).decode()
