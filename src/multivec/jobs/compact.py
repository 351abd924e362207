"""A model that answers nearly as before in a fraction of the bytes, and can no longer be trained."""

from dataclasses import replace

import numpy as np

from multivec.base.text.lines import slices
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.subwords import Subwords

_FEWEST_NGRAMS = 20_000  # that are kept; above that, as many as there are words
_SPELT, _BLOCK = 500_000, 20_000  # frequent words whose n-grams are the candidates


def compacted(space: Space) -> Space:
    if space.is_compact:
        return space
    space = space.without_training()
    return replace(
        space,
        languages={lang: _language(language) for lang, language in space.languages.items()},
        subwords=space.subwords and _subwords(space.subwords, list(space.languages.values())),
        documents=space.documents and replace(space.documents, vectors=space.documents.vectors.quantised()),
        pairs={langs: replace(pair, table=pair.table.pruned()) for langs, pair in space.pairs.items()},
    )


def _language(language: Language) -> Language:
    weights, ngrams = language.weights, language.word_ngrams
    output, nodes = (own and own.quantised() for own in (weights.output, weights.nodes))
    return replace(
        language,
        vocabulary=replace(language.vocabulary, line_counts=None) if output is None else language.vocabulary,
        weights=replace(weights, input=weights.input.quantised(), output=output, nodes=nodes),
        word_ngrams=ngrams and replace(ngrams, output=ngrams.output.quantised()),
        subwords=language.subwords and _subwords(language.subwords, [language]),
    )


def _subwords(subwords: Subwords, languages: list[Language]) -> Subwords:
    """They only serve unseen words, so the n-grams that many words have and that weigh most stay, in four bits."""
    if not subwords.index.size:
        return subwords
    words = [word for language in languages for word in language.vocabulary.frequent_words(_SPELT)]
    every = np.concatenate([subwords.index.hashed(words[run])[1] for run in slices(len(words), _BLOCK)])
    hashes, counts = np.unique(every, return_counts=True)
    rows, known = subwords.index.find(hashes)
    worth = known * counts / np.maximum(subwords.vectors.scales[rows], 1e-9) * (subwords.vectors.scales[rows] > 0)
    kept = np.sort(np.argsort(-worth, kind="stable")[: min(max(len(words), _FEWEST_NGRAMS), known.sum())])
    index = replace(subwords.index, size=len(kept), hashes=hashes[kept])
    return Subwords(index, subwords.vectors.take(rows[kept]).quantised(4))
