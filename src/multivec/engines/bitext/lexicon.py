"""A bilingual dictionary from the vectors and the aligner's counts."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from multivec.base.checks import check_count, check_limit, check_threshold
from multivec.base.errors import UnknownWordError, warn
from multivec.base.system import progress
from multivec.base.text.lines import slices
from multivec.base.text.tokenizers import has_letter
from multivec.data.space import Space
from multivec.data.vectors.csls import SHORTLIST, by_csls
from multivec.engines.alignment.keys import spell
from multivec.engines.bitext.aligner import WordAligner

_BLOCK_RESULTS = 1 << 17
# The weight of the root of the share of links. In a continued model, the earlier text's links outnumber the new one's.
_LINKS, _LINKS_IF_CONTINUED = 1.0, 0.2


def lexicon(
    space: Space,
    lang: str,
    to: str,
    words: Iterable[str] | None = None,
    k: int = 1,
    threshold: float | None = None,
    limit: int | None = None,
) -> Iterator[tuple[str, str, float]]:
    """The k best translations of each word, by CSLS and by the share of the word's links that go to each.

    The words are `words`, or else all that have a letter, the most frequent first; `limit` keeps the first so many.
    """
    check_count("k", k)
    check_threshold(threshold)
    check_limit(limit)
    if words is None:
        vocabulary = space.languages[lang].vocabulary
        lettered = (word for word in vocabulary.frequent_words(None) if vocabulary.integers or has_letter(word))
        sources = list(islice(lettered, limit))
    else:
        sources = _known(space, lang, list(words)[:limit])
    return _translations(space, lang, to, sources, k, -math.inf if threshold is None else threshold)


def _known(space: Space, lang: str, words: list[str]) -> list[str]:
    """Those of the vocabulary. Character n-grams would give any other word a look-alike, and with a high score."""
    rows = space.lookup(lang).rows(words).tolist()
    known = [word for word, row in zip(words, rows, strict=True) if row >= 0]
    if unknown := list(dict.fromkeys(word for word, row in zip(words, rows, strict=True) if row < 0)):
        examples = ", ".join(map(repr, unknown[:3]))
        if not known:
            raise UnknownWordError(f"the model has none of the words in {lang}, such as {examples}; check lang")
        warn(f"{len(unknown):,} of the words are not in the model's {lang} and were left out, such as {examples}")
    return known


def _translations(
    space: Space, lang: str, to: str, words: list[str], k: int, threshold: float
) -> Iterator[tuple[str, str, float]]:
    source, target = space.languages[lang], space.languages[to]
    pairing = WordAligner.of(space, lang, to)
    target_keys = spell(target.vocabulary.words if pairing.pair else [])[:, 0]
    weight = _LINKS_IF_CONTINUED if space.settings and space.settings.anchor else _LINKS
    size = max(1, _BLOCK_RESULTS // max(k, 64))
    with progress.task("Translating", len(words), "words") as task:
        for block in (words[run] for run in slices(len(words), size)):
            own, vectors, _ = space.lookup(lang).find(block)
            rows, scores = nearest = by_csls(vectors, source, target, max(k, SHORTLIST) if pairing.pair else k)
            if pairing.pair:
                keys = spell([source.vocabulary.words[row] for row in own.tolist()])[:-1, :1]
                shares = pairing.pair.table.link_shares(pairing.swapped, keys, target_keys[rows])
                rows, scores = nearest.reranked(scores + weight * np.sqrt(shares), k)
            for line, rank in zip(*np.nonzero((scores >= threshold) & vectors.any(axis=1, keepdims=True)), strict=True):
                yield block[line], target.vocabulary.words[rows[line, rank]], float(scores[line, rank])
            task.advance(len(block))
