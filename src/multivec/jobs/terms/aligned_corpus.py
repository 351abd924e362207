"""Align the words of a translation memory, and keep each side as flat arrays of tokens, spellings and links.

A word is a token as the tokenizer normalises it, such as "file". A spelling is how the text wrote it, such as "File".
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from multivec.base.system import progress
from multivec.base.text.block import Block, TextBlock
from multivec.base.text.inline import masked
from multivec.base.text.lines import Lines
from multivec.engines.alignment.hmm import Candidates, decode
from multivec.engines.bitext.align import MIN_LINK_AGREEMENT
from multivec.engines.bitext.aligner import TokenizedBlock, WordAligner
from multivec.engines.bitext.spool import SpooledPairs
from multivec.jobs.terms import constants

_CODE_REPLACEMENT = " \ufffc "  # replaces a tag or a placeholder; it is not a word, so no term spans it
NO_FIRST_LINK = np.iinfo(np.int32).max  # the neutral value for a minimum of positions

_Spelling = tuple[str, str]  # a spelling, and its word


@dataclass(frozen=True, eq=False)
class AlignedSide:
    """One side of the memory. A token's index counts through the side, and a position from the start of its line."""

    words: list[str]
    spellings: list[str]
    spelling_words: np.ndarray  # for each spelling, the index of its word
    lines: Lines  # their tokens are indices into `spellings`
    # The rest have an item for each token.
    follows_space: np.ndarray  # whether white space comes before it
    first_link: np.ndarray  # the first position in the other side's line that it is linked to, or NO_FIRST_LINK
    last_link: np.ndarray  # the last such position, or -1
    best_link: np.ndarray  # the position of its most probable link, or -1

    @cached_property
    def tokens(self) -> np.ndarray:
        """Each token's index into `words`."""
        return self.spelling_words[self.lines.tokens]

    @cached_property
    def counts(self) -> np.ndarray:
        """Each word's number of occurrences."""
        return np.bincount(self.tokens, minlength=len(self.words))

    @cached_property
    def starts_line(self) -> np.ndarray:
        """Whether each token is the first of its line. One more item stands for the end of the side."""
        starts_line = np.zeros(len(self.tokens) + 1, bool)
        starts_line[self.lines.starts] = True
        return starts_line

    def matching(self, pattern: str) -> np.ndarray:
        """Mark the tokens whose whole word matches a regular expression."""
        return np.array(list(map(re.compile(pattern).fullmatch, self.words)), bool)[self.tokens]

    def sum_by_word(self, values: np.ndarray) -> np.ndarray:
        """Add up, for each word, the values of its tokens."""
        return np.bincount(self.tokens, values, len(self.words))

    def line_of(self, tokens: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.lines.starts, tokens, "right") - 1


class _AlignedBlock(NamedTuple):
    """One side of one block of pairs. The fields are those of `AlignedSide`."""

    lines: Lines
    follows_space: np.ndarray
    first_link: np.ndarray
    last_link: np.ndarray
    best_link: np.ndarray


def align_corpus(pairs: SpooledPairs, aligner: WordAligner) -> list[AlignedSide]:
    """Return the source side and the target side."""
    lexicon = aligner.lexicon()

    def align_block(*blocks: Block) -> tuple[tuple[list[_Spelling], _AlignedBlock], ...]:
        texts = [masked(block.text(), _CODE_REPLACEMENT) for block in _without_untranslated_lines(*blocks)]
        reads = aligner.read(*map(TextBlock, texts))
        first, second = (read.batch for read in reads)
        candidates = decode(lexicon.emissions(first, second), first.lines, second.lines, constants.MIN_AGREEMENT)
        best_partners = [
            candidates.partners(side, len(reads[side].batch.lines.tokens), MIN_LINK_AGREEMENT) for side in (0, 1)
        ]
        links = _symmetrised_links(candidates, best_partners)
        first_block = _aligned_block(reads[0], texts[0], second.lines, links, best_partners[0])
        second_block = _aligned_block(reads[1], texts[1], first.lines, links[::-1], best_partners[1])
        return aligner.reordered([first_block, second_block])

    spelling_ids: list[dict[_Spelling, int]] = [{}, {}]
    blocks: list[list[_AlignedBlock]] = [[], []]
    with progress.task("Aligning", pairs.count, "pairs") as task:
        for both_sides in aligner.stream((block.sides for block in pairs), align_block):
            for side, (spellings, block) in enumerate(both_sides):
                ids = spelling_ids[side]
                new_ids = np.array([ids.setdefault(spelling, len(ids)) for spelling in spellings], np.int32)
                blocks[side].append(block._replace(lines=block.lines.renumbered(new_ids)))
            task.advance(blocks[0][-1].lines.line_count)
    return [_joined(list(spelling_ids[side]), blocks[side]) for side in (0, 1)]


def _without_untranslated_lines(first: Block, second: Block) -> list[Block]:
    """Empty each line that has no translation. It would count against the terms in it."""
    pairs = [
        (one, other) if one.strip() and other.strip() else ("", "")
        for one, other in zip(first.lines(), second.lines(), strict=True)
    ]
    return [TextBlock.of(pair[side] for pair in pairs) for side in (0, 1)]


def _symmetrised_links(candidates: Candidates, best_partners: list[np.ndarray]) -> np.ndarray:
    """Take the links on which both directions agree. Add one direction's links for the tokens that then have none."""
    is_link = candidates.agreement > MIN_LINK_AGREEMENT
    backward = candidates.agreement / candidates.forward  # the agreement is the product of the two posteriors
    for side, posteriors in enumerate((candidates.forward, backward)):
        is_unlinked = best_partners[side][candidates.places[side]] < 0
        is_link |= is_unlinked & (posteriors > constants.ONE_WAY_POSTERIOR)
    return candidates.places[:, is_link]


def _aligned_block(
    read: TokenizedBlock, text: str, other_lines: Lines, links: np.ndarray, best_partners: np.ndarray
) -> tuple[list[_Spelling], _AlignedBlock]:
    """Return the block's distinct spellings, and its arrays. `links` has this side's tokens in its first row."""
    starts, ends = read.spans(text)
    written = map(text.__getitem__, map(slice, starts.tolist(), ends.tolist()))
    ids: dict[tuple[str, int], int] = {}
    tokens = [ids.setdefault(key, len(ids)) for key in zip(written, read.batch.lines.tokens.tolist(), strict=True)]
    spellings = [(spelling, read.batch.vocabulary.words[word]) for spelling, word in ids]
    lines = Lines(np.array(tokens, np.int32), read.batch.lines.starts)
    previous_ends = np.append(-1, ends)[:-1]
    follows_space = starts > previous_ends

    other_positions = np.append(other_lines.positions, -1).astype(np.int32)  # the partner -1 gets the position -1
    first_link, last_link = np.full(len(tokens), NO_FIRST_LINK, np.int32), np.full(len(tokens), -1, np.int32)
    np.minimum.at(first_link, links[0], other_positions[links[1]])
    np.maximum.at(last_link, links[0], other_positions[links[1]])
    return spellings, _AlignedBlock(lines, follows_space, first_link, last_link, other_positions[best_partners])


def _joined(spellings: list[_Spelling], blocks: list[_AlignedBlock]) -> AlignedSide:
    word_ids: dict[str, int] = {}
    spelling_words = np.array([word_ids.setdefault(word, len(word_ids)) for _, word in spellings], np.int32)
    lines, *arrays = zip(*blocks, strict=True)
    written = [spelling for spelling, _ in spellings]
    return AlignedSide(list(word_ids), written, spelling_words, Lines.joined(lines), *map(np.concatenate, arrays))
