"""Word links for any pairs, seen in training or not."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from multivec.alignment.batch import Batch
from multivec.alignment.hmm import decode
from multivec.alignment.table_lexicon import TableLexicon
from multivec.alignment.vector_lexicon import VectorLexicon
from multivec.bitext.pairing import Pairing
from multivec.inputs.sources import Opened
from multivec.space import Space
from multivec.text.tokenizers import Block

_LINKED = 0.1  # the product of a link's two posteriors


def align(space: Space, pairs: Opened) -> Iterator[list[tuple[int, int]]]:
    """For each pair, the sorted links (i, j) between its white-space-separated words, counted from 0."""
    pairing = Pairing(space, *pairs.langs)
    lexicon = TableLexicon(pairing.pair.table) if pairing.pair else VectorLexicon(pairing.lookups)

    def work(*blocks: Block) -> list[list[tuple[int, int]]]:
        (first, first_words), (second, second_words) = pairing.read(*blocks)
        found = decode(lexicon.emissions(first, second), first.lines, second.lines)
        i, j = found.places[:, found.agreement > _LINKED]
        kept = _stands_for_word(first, first_words)[i] & _stands_for_word(second, second_words)[j]
        words = [first_words[i[kept]], second_words[j[kept]]]
        links = np.stack([first.lines.owners[i[kept]], words[pairing.swapped], words[not pairing.swapped]])
        links = links[:, np.lexsort(links[::-1])]
        lines, left, right = links[:, np.diff(links, prepend=-1).any(axis=0)]
        listed = list(zip(left.tolist(), right.tolist(), strict=True))
        return [
            listed[a:b] for a, b in pairwise(np.searchsorted(lines, np.arange(first.lines.line_count + 1)).tolist())
        ]

    return pairing.stream(pairs, work)


def _stands_for_word(batch: Batch, words: np.ndarray) -> np.ndarray:
    """False for punctuation that clings to a word: two full stops must not link the words before them."""
    meaningful = batch.wording.meaningful[batch.lines.tokens]
    numbers = np.cumsum((np.diff(words, prepend=-1) != 0) | (batch.lines.positions == 0))
    return meaningful | (np.bincount(numbers, meaningful)[numbers] == 0)
