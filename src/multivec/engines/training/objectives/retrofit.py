"""Retrofit the trained vectors to the word links (Faruqui et al., 2015): move each word towards its translations.

The other objectives leave a word among all its translations and their inflections. This step makes the usual
translation the nearest. For words x and y that were linked c times:

    pull(x, y) = retrofit * c / (c + 2) * (c / highest count of x) * (c / highest count of y)
    new direction of x = unit(x) + sum over y of pull(x, y) * unit(y)

It is a single step, and a vector keeps its length, because that is the word's weight in a text.
`tests/training/test_retrofit.py` works an example by hand, and `benchmarks/bilingual.py` measures the result.
"""

from collections.abc import Iterator

import numpy as np

from multivec.base.text.lines import slices
from multivec.data.vectors.storage import unit
from multivec.engines.alignment.tally import Tally
from multivec.engines.corpus.encoded import Bitext, Corpus, Side
from multivec.engines.training.layout import ModelLayout

# A pair of words that was linked this often gets half of the pull.
_SMOOTHING = 2.0
# A weaker pull is left out.
_MIN_PULL = 0.02
# The most pairs of words that are counted, which bounds the memory.
_MAX_PAIRS = 4_000_000
# Links are counted for this many lines at a time.
_BLOCK_LINES = 20_000
# Pulls are added up this many at a time.
_BLOCK_PULLS = 16_384


def retrofit(layout: ModelLayout, weights: np.ndarray, corpus: Corpus) -> None:
    """Rotate the input vectors in `weights` towards those of their linked words."""
    edges = []
    for langs, bitext in corpus.bitexts().items():
        first_words, second_words, pulls = _pulls(layout, bitext, langs)
        first_rows = first_words + layout.languages[langs[0]].inputs.start
        second_rows = second_words + layout.languages[langs[1]].inputs.start
        edges += [(first_rows, second_rows, pulls), (second_rows, first_rows, pulls)]
    if not edges:
        return
    rows, partners, pulls = map(np.concatenate, zip(*edges, strict=True))
    pulls *= layout.plasticity[rows]

    moved_rows, indices = np.unique(rows, return_inverse=True)
    directions = unit(weights[moved_rows])
    for block in slices(len(rows), _BLOCK_PULLS):
        np.add.at(directions, indices[block], pulls[block, None] * unit(weights[partners[block]]))
    vectors = unit(directions) * np.linalg.norm(weights[moved_rows], axis=1, keepdims=True)
    is_free = ~layout.frozen[moved_rows]  # Rounding alone would change a frozen row's bits.
    weights[moved_rows[is_free]] = vectors[is_free]


def _pulls(layout: ModelLayout, bitext: Bitext, langs: tuple[str, str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the pairs of words that pull each other: the first language's word, the second's, and their pull."""
    first_size, second_size = (layout.languages[lang].size for lang in langs)
    tally = Tally(_MAX_PAIRS)
    for sides in bitext.parts:
        for side, other in (sides, sides[::-1]):
            for words, partners in _linked_words(side, other):
                first, second = (words, partners) if side.lang == langs[0] else (partners, words)
                first, second = first.astype(np.uint32), second.astype(np.uint32)  # -1 wraps to 2**32 - 1.
                known = (first < first_size) & (second < second_size)
                # Links go in both directions, so each counts half.
                tally.add(first[known], second[known], np.full(known.sum(), 0.5, np.float32))

    first, second, counts = tally.largest(_MAX_PAIRS)
    pulls = layout.settings.retrofit * counts / (counts + _SMOOTHING)
    for words, size in ((first, first_size), (second, second_size)):
        highest_counts = np.zeros(size, counts.dtype)
        np.maximum.at(highest_counts, words, counts)
        pulls *= counts / highest_counts[words]
    is_strong = pulls > _MIN_PULL
    return first[is_strong], second[is_strong], pulls[is_strong].astype(np.float32)


def _linked_words(side: Side, other: Side) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield blocks of the side's tokens that have a link, beside the other side's tokens that they are linked to."""
    if side.links is None:
        return
    for block in slices(side.lines.line_count, _BLOCK_LINES):
        starts = side.lines.starts[block.start : block.stop + 1]
        tokens, links = side.lines.tokens[starts[0] : starts[-1]], side.links[starts[0] : starts[-1]]
        partner_positions = np.repeat(other.lines.starts[block], np.diff(starts)) + links
        is_linked = links >= 0
        yield tokens[is_linked], other.lines.tokens[partner_positions[is_linked]]
