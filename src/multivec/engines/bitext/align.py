"""Link the words of any sentence pairs, whether or not the model was trained on them.

Two tokens are linked if the product of their posteriors in the two directions exceeds MIN_LINK_AGREEMENT (Liang et
al., 2006). A function word that has no counterpart, such as an article, is then attached to the link of the word after
it. `benchmarks/alignment.py` measures the constants.
"""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from multivec.base.text.block import Block, TextBlock
from multivec.data.io.sources import Opened
from multivec.data.space import Space
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.hmm import LexicalModel, decode_drifting
from multivec.engines.bitext import link_kernels
from multivec.engines.bitext.aligner import TokenizedBlock, WordAligner

MIN_LINK_AGREEMENT = 0.1


class WordLink(NamedTuple):
    """A link between two tokens, as `Model.align(..., spans=True)` gives it.

    Attributes:
        first_start: The offset in the first text at which its token starts, in characters from 0.
        first_end: The offset at which it ends, so that the token is `first_text[first_start:first_end]`.
        second_start: The offset in the second text at which its token starts.
        second_end: The offset at which it ends.
        confidence: The geometric mean of the link's probabilities in the two directions, from 0 to 1. A function word
            that only shares the link of the word after it gets half of that link's confidence.
    """

    first_start: int
    first_end: int
    second_start: int
    second_end: int
    confidence: float


def align(space: Space, pairs: Opened) -> Iterator[list[tuple[int, int]]]:
    """Yield each pair's sorted links (i, j) between its white-space-separated words, counted from 0."""
    aligner = WordAligner.of(space, *pairs.langs)
    lexicon = aligner.lexicon()

    def align_block(*blocks: Block) -> list[list[tuple[int, int]]]:
        first, second = aligner.read(*blocks)
        places, _, link_starts = _token_links(lexicon, first.batch, second.batch)
        left, right = aligner.reordered([_word_positions(first)[places[0]], _word_positions(second)[places[1]]])
        is_kept = (left | right) >= 0
        links = list(zip(left[is_kept].tolist(), right[is_kept].tolist(), strict=True))
        bounds = is_kept.nonzero()[0].searchsorted(link_starts).tolist()
        # Several links between tokens may give the same one between words.
        return [sorted(dict.fromkeys(links[start:end])) for start, end in pairwise(bounds)]

    return chain.from_iterable(aligner.stream(pairs.blocks, align_block))


def align_spans(space: Space, pairs: Opened) -> Iterator[list[WordLink]]:
    """Yield each pair's sorted links between its tokens, with their offsets in the texts as they were written."""
    aligner = WordAligner.of(space, *pairs.langs)
    lexicon = aligner.lexicon()

    def align_block(*blocks: Block) -> list[list[WordLink]]:
        written = [TextBlock.of(block.raw_lines()) for block in blocks]
        texts = [block.text() for block in written]
        first, second = aligner.read(*written)
        places, confidences, link_starts = _token_links(lexicon, first.batch, second.batch)
        lines = first.batch.lines.line_ids[places[0]]
        spans = []
        for side, text, tokens in zip((first, second), texts, places, strict=True):
            line_starts = np.cumsum([0, *(len(line) + 1 for line in text.split("\n"))])
            spans.append([offsets[tokens] - line_starts[lines] for offsets in side.spans(text)])
        (first_starts, first_ends), (second_starts, second_ends) = aligner.reordered(spans)
        order = np.lexsort([second_starts, first_starts, lines])
        columns = first_starts, first_ends, second_starts, second_ends, confidences
        links = list(map(WordLink, *(column[order].tolist() for column in columns)))
        return [links[start:end] for start, end in pairwise(link_starts.tolist())]

    return chain.from_iterable(aligner.stream(pairs.blocks, align_block))


def _token_links(lexicon: LexicalModel, first: Batch, second: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the links' two tokens, in the shape (2, links), their confidences, and where each line's links start."""
    emissions = lexicon.emissions(first, second)
    candidates = decode_drifting(emissions, first.lines, second.lines, MIN_LINK_AGREEMENT)
    most_links = len(candidates.agreement) + len(first.traits) + len(second.traits)
    first_links, places = np.empty((2, most_links), np.int64), np.empty((2, most_links), np.int64)
    confidences, link_starts = np.empty(most_links, np.float32), np.empty_like(first.lines.starts)
    tokens = (
        (first.traits, second.traits),
        (first.lines.starts, second.lines.starts),
        emissions.novelty,
        emissions.null_odds,
    )
    count = link_kernels.attach_function_words(
        candidates.places, candidates.agreement, *tokens, first_links, places, confidences, link_starts
    )
    return places[:, :count], confidences[:count], link_starts


def _word_positions(read: TokenizedBlock) -> np.ndarray:
    """Give each token its word's position in the line, or -1 if it is punctuation that is attached to a word."""
    positions = np.empty(len(read.batch.traits), np.int64)
    link_kernels.linkable_positions(read.batch.traits, read.token_counts, read.word_lines.starts, positions)
    return positions
