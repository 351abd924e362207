"""Shrink a model so that it answers nearly as before in a fraction of the bytes. The result cannot be trained further.

The vectors are quantised to 8 bits, and the output layers are dropped unless inference needs them. Character n-grams
only serve unseen words, so only the most useful are kept, at 4 bits. The aligner loses its weakest links.
"Search and small files" in docs/benchmarks.md shows what this costs.
"""

from dataclasses import replace

import numpy as np

from multivec.base.text.lines import slices
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.subwords import Subwords

_FEWEST_NGRAMS = 20_000  # As many n-grams are kept as there are words, but at least this many.
_CANDIDATE_WORDS = 500_000  # Only the n-grams of this many frequent words of each language can be kept.
_NGRAM_BITS = 4  # The n-gram vectors are quantised to this many bits for each value.
_BLOCK_WORDS = 20_000  # The number of words that are hashed at a time.


def compacted(space: Space) -> Space:
    """Return the compact form of a model."""
    if space.is_compact:
        return space
    space = space.without_training()
    return replace(
        space,
        languages={lang: _compact_language(language) for lang, language in space.languages.items()},
        subwords=space.subwords and _compact_subwords(space.subwords, list(space.languages.values())),
        text_subwords=space.text_subwords and _compact_subwords(space.text_subwords, list(space.languages.values())),
        pieces=space.pieces and replace(space.pieces, vectors=space.pieces.vectors.quantised()),
        documents=space.documents and replace(space.documents, vectors=space.documents.vectors.quantised()),
        pairs={langs: replace(pair, table=pair.table.pruned()) for langs, pair in space.pairs.items()},
    )


def _compact_language(language: Language) -> Language:
    vocabulary, weights, ngrams = language.vocabulary, language.weights, language.word_ngrams
    output = weights.output and weights.output.quantised()
    nodes = weights.nodes and weights.nodes.quantised()
    text = weights.text and weights.text.quantised()
    # The idf weights are stored apart, so only training and paragraph vector inference need the document frequencies.
    # Neither can run without output weights.
    if output is None:
        vocabulary = replace(vocabulary, document_frequency=None)
    return replace(
        language,
        vocabulary=vocabulary,
        weights=replace(weights, input=weights.input.quantised(), output=output, nodes=nodes, text=text),
        word_ngrams=ngrams and replace(ngrams, output=ngrams.output.quantised()),
        subwords=language.subwords and _compact_subwords(language.subwords, [language]),
    )


def _compact_subwords(subwords: Subwords, languages: list[Language]) -> Subwords:
    """Keep the most useful n-grams. Usefulness is an n-gram's count in the vocabulary times its vector's length."""
    if not subwords.index.size:
        return subwords
    words = [word for language in languages for word in language.vocabulary.frequent_words(_CANDIDATE_WORDS)]
    all_hashes = np.concatenate([subwords.index.hashed(words[block])[1] for block in slices(len(words), _BLOCK_WORDS)])
    hashes, counts = np.unique(all_hashes, return_counts=True)
    rows, known = subwords.index.find(hashes)
    inverse_lengths = subwords.vectors.scales[rows]  # 1 / length, or 0 for a zero vector
    usefulness = np.where(known & (inverse_lengths > 0), counts / np.maximum(inverse_lengths, 1e-9), 0)
    size = min(max(len(words), _FEWEST_NGRAMS), known.sum())
    kept = np.sort(np.argsort(-usefulness, kind="stable")[:size])
    index = replace(subwords.index, size=len(kept), hashes=hashes[kept])
    return Subwords(index, subwords.vectors.take(rows[kept]).quantised(_NGRAM_BITS))
