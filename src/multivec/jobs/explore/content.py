"""What the page knows of a model: its frequent words, their vectors, and their places on the map."""

import base64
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


def page_content(space: Space, words: int) -> dict[str, Any]:
    """Arrays run through all languages, one after another. page/space.js reads them."""
    sizes = shares([len(language.vocabulary) for language in space.languages.values()], words)
    shown = [(name, language, size) for (name, language), size in zip(space.languages.items(), sizes, strict=True)]
    shown = [entry for entry in shown if entry[2]]
    vectors = [unit(language.frequent_vectors(size)) for _, language, size in shown]
    with progress.task("Drawing the map", 2 + len(shown)) as task:
        points = [centred(part, part) for part in vectors]
        graph = neighbour_graph(points)
        task.advance(1)
        places = lay_out(graph, principal_plane(np.concatenate(points)))
        task.advance(1)
        languages = []
        for name, language, size in shown:
            rows = np.arange(len(language.vocabulary))[language.vocabulary.frequent(size)]
            frequent = language.vocabulary.take(rows)
            languages.append(
                {
                    "name": "" if name == UNNAMED and len(shown) == 1 else name,
                    "rules": space.lookup(name).rules,
                    "rawRules": rules_for("unicode", name),
                    "words": frequent.words,
                    "total": len(language.vocabulary),
                    "counts": None if frequent.counts is None else frequent.counts.tolist(),
                    "trust": None if (trust := space.trust(name)) is None else _packed(trust[rows], "<f4"),
                    "hubness": [
                        None if other is language else _packed(word_hubness(language, rows, other), "<f4")
                        for _, other, _ in shown
                    ],
                }
            )
            task.advance(1)
    return {
        "dim": space.dim,
        "patterns": _PATTERNS,
        "languages": languages,
        "vectors": _packed(np.concatenate([_quantised(part) for part in vectors]), "i1"),
        "places": _packed(places, "<f4"),
        "order": _packed(_label_order(list(map(len, vectors)), graph.translations), "<i4"),
    }


def shares(sizes: Sequence[int], words: int) -> list[int]:
    """Divide `words` evenly among languages of these sizes. What a small one cannot use goes to the others."""
    given = [0] * len(sizes)
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        given[index] = min(sizes[index], -((sum(given) - words) // (len(sizes) - done)))
    return given


def _quantised(vectors: np.ndarray) -> np.ndarray:
    """A byte for each number. The page needs only directions, so each row takes the scale that suits it."""
    peaks = np.abs(vectors).max(axis=1, keepdims=True)
    return np.rint(vectors * (127 / np.where(peaks > 0, peaks, 1))).astype(np.int8)


def _label_order(sizes: Sequence[int], translations: np.ndarray) -> np.ndarray:
    """Frequent words get their labels first, each followed at once by its translations."""
    ranks = np.concatenate([np.arange(size) + index / len(sizes) for index, size in enumerate(sizes)])
    joint = ranks.copy()
    np.minimum.at(joint, translations, ranks[translations[:, ::-1]])
    return np.argsort(joint, kind="stable")


def _packed(array: np.ndarray, dtype: str) -> str:
    return base64.b64encode(array.astype(dtype).tobytes()).decode()
