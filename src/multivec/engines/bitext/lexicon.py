"""Induce a bilingual lexicon: translate single words by their vectors and by the aligner's counts.

    score(word, translation) = CSLS(word, translation) + weight * sqrt(the share of the word's links that go to it)

CSLS is the cosine, corrected for hubs (Conneau et al., 2018). The second term needs a translation table, and only
reranks the best candidates by CSLS. `benchmarks/glossary.py` measures the precision on the MUSE dictionaries.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from multivec.base.checks import check_count, check_limit, check_threshold
from multivec.base.errors import UnknownWordError, warn
from multivec.base.system import progress
from multivec.base.text.lines import slices
from multivec.base.text.tokenizers import has_letter
from multivec.data.space import Space
from multivec.data.vectors.csls import SHORTLIST, by_csls
from multivec.engines.alignment.keys import WORD, word_keys
from multivec.engines.bitext.aligner import WordAligner

_BLOCK_RESULTS = 1 << 17  # candidates that are held at a time
_LINK_WEIGHT = 1.0  # the formula's weight
# In a model that was trained further, the earlier text's links outnumber the new text's, and would hide its senses.
_LINK_WEIGHT_IF_CONTINUED = 0.2


def lexicon(
    space: Space,
    lang: str,
    to: str,
    words: Iterable[str] | None = None,
    k: int = 1,
    threshold: float | None = None,
    limit: int | None = None,
) -> Iterator[tuple[str, str, float]]:
    """Yield (word, translation, score) for the `k` best translations of each word that score at least `threshold`.

    By default the words are all those with a letter, the most frequent first. `limit` is the most words to take.
    """
    check_count("k", k)
    check_threshold(threshold)
    check_limit(limit)
    if words is None:
        vocabulary = space.languages[lang].vocabulary
        lettered = (word for word in vocabulary.frequent_words(None) if vocabulary.integers or has_letter(word))
        sources = list(islice(lettered, limit))
    else:
        sources = _in_vocabulary(space, lang, list(words)[:limit])
    return _translations(space, lang, to, sources, k, -math.inf if threshold is None else threshold)


def _in_vocabulary(space: Space, lang: str, words: list[str]) -> list[str]:
    """Keep only the words of the vocabulary. By its n-grams, any other would get a look-alike with a high score."""
    rows = space.lookup(lang).rows(words).tolist()
    known = [word for word, row in zip(words, rows, strict=True) if row >= 0]
    unknown = list(dict.fromkeys(word for word, row in zip(words, rows, strict=True) if row < 0))
    if unknown:
        examples = ", ".join(map(repr, unknown[:3]))
        if not known:
            raise UnknownWordError(
                f"the model has none of the words in {lang}, such as {examples}; "
                "if they are in another language, name it with --lang (in Python, lang=)"
            )
        warn(f"{len(unknown):,} of the words are not in the model's {lang} and were left out, such as {examples}")
    return known


class _KeysByRow:
    """The keys by which a translation table knows some words. Each is hashed only when it is first needed."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._keys = np.empty(len(words), np.uint32)
        self._is_hashed = np.zeros(len(words), bool)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        new_rows = list(set(rows[~self._is_hashed[rows]].tolist()))
        self._keys[new_rows] = word_keys([self._words[row] for row in new_rows])[:-1, WORD]
        self._is_hashed[new_rows] = True
        return self._keys[rows]


def _translations(
    space: Space, lang: str, to: str, words: list[str], k: int, threshold: float
) -> Iterator[tuple[str, str, float]]:
    source, target = space.languages[lang], space.languages[to]
    aligner = WordAligner.of(space, lang, to)
    table = aligner.pair.table if aligner.pair else None
    source_keys, target_keys = _KeysByRow(source.vocabulary.words), _KeysByRow(target.vocabulary.words)
    is_continued = space.settings and space.settings.anchor
    link_weight = _LINK_WEIGHT_IF_CONTINUED if is_continued else _LINK_WEIGHT
    with progress.task("Translating", len(words), "words") as task:
        for run in slices(len(words), max(1, _BLOCK_RESULTS // max(k, SHORTLIST))):
            block = words[run]
            source_rows, vectors, _ = space.lookup(lang).find(block)
            best = by_csls(vectors, source, target, max(k, SHORTLIST) if table else k)
            if table:
                source_side = int(aligner.swapped)
                link_shares = table.link_shares(source_side, source_keys[source_rows[:, None]], target_keys[best.rows])
                best = best.reranked(best.scores + link_weight * np.sqrt(link_shares), k)
            is_listed = (best.scores >= threshold) & vectors.any(axis=1, keepdims=True)
            for word, rank in zip(*np.nonzero(is_listed), strict=True):
                yield block[word], target.vocabulary.words[best.rows[word, rank]], float(best.scores[word, rank])
            task.advance(len(block))
