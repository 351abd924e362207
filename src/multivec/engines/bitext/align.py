"""Word links for any pairs, seen in training or not."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from multivec.base.text.tokenizers import Block
from multivec.data.io.blocks import raw_lines
from multivec.data.io.sources import Opened
from multivec.data.space import Space
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.hmm import LexicalModel, decode_drifting
from multivec.engines.bitext.aligner import Read, WordAligner

LINKED = 0.1  # the product of a link's two posteriors
_OFTEN_UNLINKED = 0.2  # a word's odds of having no link
_FIRM = 0.85  # the confidence of a link that a word may lean on
_LEANING = 0.5  # of a link's confidence goes to a word that only leans on it


class Link(NamedTuple):
    """Between two tokens. Each is `text[start:end]` of its side."""

    first_start: int
    first_end: int
    second_start: int
    second_end: int
    confidence: float


def align(space: Space, pairs: Opened) -> Iterator[list[tuple[int, int]]]:
    """For each pair, the sorted links (i, j) between its white-space-separated words, counted from 0."""
    pairing = WordAligner.of(space, *pairs.langs)
    lexicon = pairing.lexicon()

    def work(*blocks: Block) -> list[list[Any]]:
        first, second = pairing.read(*blocks)
        (i, j), _ = _links(lexicon, first.batch, second.batch)
        words = first.word_positions(), second.word_positions()
        kept = _stands_for_word(first.batch, words[0])[i] & _stands_for_word(second.batch, words[1])[j]
        links = np.stack([first.batch.lines.owners[i[kept]], *pairing.turned([words[0][i[kept]], words[1][j[kept]]])])
        links = links[:, np.lexsort(links[::-1])]
        lines, left, right = links[:, np.diff(links, prepend=-1).any(axis=0)]
        return _by_line(list(zip(left.tolist(), right.tolist(), strict=True)), lines, first)

    return chain.from_iterable(pairing.stream(pairs.blocks, work))


def align_spans(space: Space, pairs: Opened) -> Iterator[list[Link]]:
    """For each pair, the sorted links between its tokens, with their places in the texts as they were written."""
    pairing = WordAligner.of(space, *pairs.langs)
    lexicon = pairing.lexicon()

    def work(*blocks: Block) -> list[list[Any]]:
        texts = ["".join(f"{line}\n" for line in raw_lines(block)) for block in blocks]
        sides = pairing.read(*texts)
        places, confidences = _links(lexicon, sides[0].batch, sides[1].batch)
        lines, spans = sides[0].batch.lines.owners[places[0]], []
        for side, text, tokens in zip(sides, texts, places, strict=True):
            line_starts = np.cumsum([0, *(len(line) + 1 for line in text.split("\n"))])
            spans.append([edges[tokens] - line_starts[lines] for edges in side.spans(text)])
        columns = [*chain(*pairing.turned(spans)), confidences]
        order = np.lexsort([columns[2], columns[0], lines])
        return _by_line(list(map(Link, *(column[order].tolist() for column in columns))), lines[order], sides[0])

    return chain.from_iterable(pairing.stream(pairs.blocks, work))


def _links(lexicon: LexicalModel, first: Batch, second: Batch) -> tuple[np.ndarray, np.ndarray]:
    """The two tokens of each link, and its confidence.

    An article or preposition that the other language does without leans on the word after it, and shares its link.
    """
    emissions = lexicon.emissions(first, second)
    found = decode_drifting(emissions, first.lines, second.lines)
    chosen = found.agreement > LINKED
    places, confidences = found.places[:, chosen], np.sqrt(found.agreement[chosen]).clip(max=1)
    all_places, all_confidences = [places], [confidences]
    unlinked = [batch.wording.lettered[batch.lines.tokens] for batch in (first, second)]
    unlinked[0][places[0]] = unlinked[1][places[1]] = False
    for side, (batch, other) in enumerate(((first, second), (second, first))):
        leans = unlinked[side] & (emissions.nulls[side] * (1 - emissions.rarities[side]) > _OFTEN_UNLINKED)
        heads, firsts = np.unique(places[side], return_index=True)
        is_head = batch.wording.meaningful[batch.lines.tokens[heads]] & (confidences[firsts] > _FIRM)
        is_matched = _follow(unlinked[1 - side], other)[places[1 - side, firsts]]  # by a word of the other language
        firsts = firsts[is_head & _follow(leans, batch)[heads] & ~is_matched]
        all_places.append(places[:, firsts] - np.eye(2, dtype=int)[side, :, None])
        all_confidences.append(confidences[firsts] * _LEANING)
    return np.hstack(all_places), np.hstack(all_confidences)


def _follow(marked: np.ndarray, batch: Batch) -> np.ndarray:
    """Whether each token comes right after a marked one of its line."""
    return np.roll(marked, 1) & (batch.lines.positions > 0)


def _by_line(links: list[Any], lines: np.ndarray, side: Read) -> list[list[Any]]:
    return [links[a:b] for a, b in pairwise(np.searchsorted(lines, np.arange(side.spaced.line_count + 1)).tolist())]


def _stands_for_word(batch: Batch, words: np.ndarray) -> np.ndarray:
    """False for punctuation that clings to a word: two full stops must not link the words before them."""
    meaningful = batch.wording.meaningful[batch.lines.tokens]
    numbers = np.cumsum((np.diff(words, prepend=-1) != 0) | (batch.lines.positions == 0))
    return meaningful | (np.bincount(numbers, meaningful)[numbers] == 0)
