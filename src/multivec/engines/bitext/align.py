"""Link the words of any sentence pairs, whether or not the model was trained on them.

Two tokens are linked if the product of their posteriors in the two directions exceeds MIN_LINK_AGREEMENT (Liang et
al., 2006). A function word that has no counterpart, such as an article, is then attached to the link of the word after
it. `benchmarks/alignment.py` measures the constants.
"""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from multivec.base.text.block import Block, TextBlock
from multivec.data.io.sources import Opened
from multivec.data.space import Space
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.hmm import LexicalModel, decode_drifting
from multivec.engines.bitext.aligner import WordAligner

MIN_LINK_AGREEMENT = 0.1
_FUNCTION_WORD_NULL_ODDS = 0.2  # a well-known word with higher odds of having no link counts as a function word
_MIN_HEAD_CONFIDENCE = 0.85  # a function word is attached only to a link that is surer than this
_ATTACHED_CONFIDENCE = 0.5  # the share of that link's confidence that it gets

_AnyLink = TypeVar("_AnyLink")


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
        (i, j), _ = _token_links(lexicon, first.batch, second.batch)
        first_words, second_words = first.word_positions(), second.word_positions()
        is_kept = _represents_word(first.batch, first_words)[i] & _represents_word(second.batch, second_words)[j]
        i, j = i[is_kept], j[is_kept]
        # Each column is (line, word, word). Several links between tokens may give the same one.
        links = np.stack([first.batch.lines.line_ids[i], *aligner.reordered([first_words[i], second_words[j]])])
        links = links[:, np.lexsort(links[::-1])]  # lexsort sorts by its last row first.
        is_distinct = np.diff(links, prepend=-1).any(axis=0)
        lines, left, right = links[:, is_distinct]
        return _by_line(list(zip(left.tolist(), right.tolist(), strict=True)), lines, first.batch.lines.line_count)

    return chain.from_iterable(aligner.stream(pairs.blocks, align_block))


def align_spans(space: Space, pairs: Opened) -> Iterator[list[WordLink]]:
    """Yield each pair's sorted links between its tokens, with their offsets in the texts as they were written."""
    aligner = WordAligner.of(space, *pairs.langs)
    lexicon = aligner.lexicon()

    def align_block(*blocks: Block) -> list[list[WordLink]]:
        written = [TextBlock.of(block.raw_lines()) for block in blocks]
        texts = [block.text() for block in written]
        first, second = aligner.read(*written)
        places, confidences = _token_links(lexicon, first.batch, second.batch)
        lines = first.batch.lines.line_ids[places[0]]
        spans = []
        for side, text, tokens in zip((first, second), texts, places, strict=True):
            line_starts = np.cumsum([0, *(len(line) + 1 for line in text.split("\n"))])
            spans.append([offsets[tokens] - line_starts[lines] for offsets in side.spans(text)])
        (first_starts, first_ends), (second_starts, second_ends) = aligner.reordered(spans)
        order = np.lexsort([second_starts, first_starts, lines])
        columns = first_starts, first_ends, second_starts, second_ends, confidences
        links = list(map(WordLink, *(column[order].tolist() for column in columns)))
        return _by_line(links, lines[order], first.batch.lines.line_count)

    return chain.from_iterable(aligner.stream(pairs.blocks, align_block))


def _token_links(lexicon: LexicalModel, first: Batch, second: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Return the two tokens of each link, in an array of the shape (2, links), and each link's confidence."""
    emissions = lexicon.emissions(first, second)
    candidates = decode_drifting(emissions, first.lines, second.lines)
    is_link = candidates.agreement > MIN_LINK_AGREEMENT
    places, confidences = candidates.places[:, is_link], np.sqrt(candidates.agreement[is_link]).clip(max=1)

    batches = first, second
    is_unlinked_word = [batch.vocabulary.has_letter[batch.lines.tokens] for batch in batches]
    is_unlinked_word[0][places[0]] = is_unlinked_word[1][places[1]] = False
    all_places, all_confidences = [places], [confidences]
    for side, other in ((0, 1), (1, 0)):
        batch = batches[side]
        is_function_word = emissions.null_odds[side] * (1 - emissions.novelty[side]) > _FUNCTION_WORD_NULL_ODDS
        # A head is a linked token. A function word just before it may be attached to the head's first link.
        heads, links = np.unique(places[side], return_index=True)
        is_firm = batch.vocabulary.is_alphanumeric[batch.lines.tokens[heads]] & (
            confidences[links] > _MIN_HEAD_CONFIDENCE
        )
        follows_function_word = _follows(is_unlinked_word[side] & is_function_word, batch)[heads]
        # An unlinked word before the head's partner is probably the function word's own translation.
        has_counterpart = _follows(is_unlinked_word[other], batches[other])[places[other, links]]
        links = links[is_firm & follows_function_word & ~has_counterpart]
        attached = places[:, links].copy()
        attached[side] -= 1  # from the head to the function word
        all_places.append(attached)
        all_confidences.append(confidences[links] * _ATTACHED_CONFIDENCE)
    return np.hstack(all_places), np.hstack(all_confidences)


def _follows(is_marked: np.ndarray, batch: Batch) -> np.ndarray:
    """Tell whether each token comes right after a marked token of its line."""
    return np.roll(is_marked, 1) & (batch.lines.positions > 0)


def _represents_word(batch: Batch, word_positions: np.ndarray) -> np.ndarray:
    """Mark the tokens whose links count as links of their white-space-separated word.

    Those are all but the punctuation attached to a word. Two linked full stops must not link the words before them.
    """
    is_meaningful = batch.vocabulary.is_alphanumeric[batch.lines.tokens]
    starts_word = (np.diff(word_positions, prepend=-1) != 0) | (batch.lines.positions == 0)
    word_numbers = np.cumsum(starts_word)
    word_is_all_punctuation = np.bincount(word_numbers, is_meaningful)[word_numbers] == 0
    return is_meaningful | word_is_all_punctuation


def _by_line(links: list[_AnyLink], lines: np.ndarray, line_count: int) -> list[list[_AnyLink]]:
    """Split links that are sorted by their `lines` into a list for each line."""
    bounds = np.searchsorted(lines, np.arange(line_count + 1)).tolist()
    return [links[start:end] for start, end in pairwise(bounds)]
