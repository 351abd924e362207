"""Turn a user's file of word links into a link for each token.

The file has a line of `i-j` links for each pair of lines, as word aligners write them. Its numbers count the *words*
that white space separates. But the tokenizer may split a word into several *tokens*, or into none.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import display_name
from multivec.base.text.block import Block, TextBlock
from multivec.base.text.scan import scan_packed
from multivec.base.text.tokenizers import Rules
from multivec.data.io.formats.links import read_links
from multivec.data.io.sources import Parallel, Related, Text


class WordLinks(NamedTuple):
    """The links of one block of pairs."""

    file: str  # the file's name, for error messages
    first_line: int  # the block's first line in the file, counted from 1
    lines: np.ndarray  # for each link, its line within the block
    pairs: np.ndarray  # for each link, its i and its j


def links_files(sources: Sequence[Text | Parallel | Related], setting: str | None) -> list[str | None]:
    """Return each source's file of links, or None. `setting` is the `links` setting, if that names a file."""
    files = [os.fspath(source.links) if isinstance(source, Parallel) and source.links else None for source in sources]
    if not setting:
        return files
    parallel = [index for index, source in enumerate(sources) if isinstance(source, Parallel)]
    if len(parallel) != 1:
        remedy = "add one, or leave links out"
        if parallel:
            remedy = "leave links out, or in Python give each its own, as Parallel(..., links=FILE)"
        raise InputError(f"links={setting} is for one parallel corpus, but there are {len(parallel)}; {remedy}")
    [index] = parallel
    if files[index] not in (None, setting):
        raise InputError(f"the parallel corpus has two files of links, {files[index]} and {setting}; give only one")
    if setting != "-" and not Path(setting).exists():
        raise InputError(f"links must be diagonal, learned or a file of i-j links, and there is no file {setting}")
    files[index] = setting
    return files


def with_links(
    block_pairs: Iterable[Sequence[Block]], file: str | None
) -> Iterator[tuple[Sequence[Block], WordLinks | None]]:
    """Yield each pair of blocks with its links from the file, and refuse a file of another length than the corpus."""
    if file is None:
        yield from ((blocks, None) for blocks in block_pairs)
        return
    block_pairs, link_lines, name = iter(block_pairs), read_links(file), display_name(file)
    lines_done = 0
    for blocks in block_pairs:
        line_count = len(blocks[0])
        links = list(islice(link_lines, line_count))
        if len(links) < line_count:
            later_pairs = sum(len(later[0]) for later in block_pairs)
            raise _length_error(name, lines_done + len(links), lines_done + line_count + later_pairs)
        pairs = np.fromiter(chain.from_iterable(chain.from_iterable(links)), np.int64).reshape(-1, 2)
        lines = np.repeat(np.arange(line_count), list(map(len, links)))
        yield blocks, WordLinks(name, lines_done + 1, lines, pairs)
        lines_done += line_count
    # Empty lines at the end of the file are allowed.
    extra_lines = (number for number, links in enumerate(link_lines, lines_done + 1) if links)
    if last_line := max(extra_lines, default=0):
        raise _length_error(name, last_line, lines_done)


def _length_error(name: str, lines: int, pairs: int) -> InputError:
    return InputError(
        f"{name}, line {min(lines, pairs) + 1}: the file has {lines:,} lines of links, but the corpus has {pairs:,} "
        "pairs; each pair needs a line, an empty one if it has no links"
    )


class _WordSpans(NamedTuple):
    """How one side of a block divides into words and tokens. Both are numbered through the whole block."""

    line_starts: np.ndarray  # each line's first word, and then the number of words
    word_starts: np.ndarray  # each word's first token, and then the number of tokens

    @classmethod
    def of(cls, block: Block, rules: Rules) -> "_WordSpans":
        distinct_words, word_ids, line_starts = scan_packed(block, "spaces")
        if block.is_tokenized:  # In a list of tokens, each item is one word and one token.
            return cls(line_starts, np.arange(len(word_ids) + 1))
        word_per_line = TextBlock(distinct_words.text())
        _, _, token_starts = scan_packed(word_per_line, rules)
        token_counts = np.diff(token_starts)[word_ids]
        return cls(line_starts, np.concatenate([[0], np.cumsum(token_counts)]))

    @property
    def token_counts(self) -> np.ndarray:
        return np.diff(self.word_starts)


def token_links(blocks: Sequence[Block], rules: Sequence[Rules], links: WordLinks) -> list[np.ndarray]:
    """Return an array for each side, which holds each token's linked position in the other side's line, or -1."""
    first, second = map(_WordSpans.of, blocks, rules)
    line_lengths = np.column_stack([np.diff(side.line_starts)[links.lines] for side in (first, second)])
    invalid = np.flatnonzero((links.pairs >= line_lengths).any(axis=1))
    if len(invalid):
        (i, j), (m, n) = links.pairs[invalid[0]], line_lengths[invalid[0]]
        raise InputError(
            f"{links.file}, line {links.first_line + links.lines[invalid[0]]}: the link {i}-{j} is outside "
            f"its sentences, which have {m} and {n} words; links count white-space-separated words from 0, "
            "the first side's first"
        )
    first_words = first.line_starts[links.lines] + links.pairs[:, 0]
    second_words = second.line_starts[links.lines] + links.pairs[:, 1]
    return [
        _link_tokens(first, second, _middle_partners(first, second, first_words, second_words)),
        _link_tokens(second, first, _middle_partners(second, first, second_words, first_words)),
    ]


def _middle_partners(side: _WordSpans, other: _WordSpans, words: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """Choose one partner for each word of the side: the middle one of those that it is linked to, or -1."""
    has_tokens = other.token_counts[partners] > 0  # A word of invisible characters has none.
    words, partners = words[has_tokens], partners[has_tokens]

    # Sort the links by word and then by partner, and drop any repeats.
    base = len(other.word_starts)
    keys = np.sort(words * base + partners)
    words, partners = np.divmod(keys[np.diff(keys, prepend=-1) > 0], base)

    first_links = np.flatnonzero(np.diff(words, prepend=-1))
    link_counts = np.diff(first_links, append=len(words))
    partner_of = np.full(len(side.word_starts) - 1, -1)
    partner_of[words[first_links]] = partners[first_links + (link_counts - 1) // 2]
    return partner_of


def _link_tokens(side: _WordSpans, other: _WordSpans, partner_of: np.ndarray) -> np.ndarray:
    """Spread each word's tokens evenly over its partner's tokens, and return each token's linked position or -1."""
    token_counts = side.token_counts
    word_of_token = np.repeat(np.arange(len(token_counts)), token_counts)
    linked_tokens = np.flatnonzero(partner_of[word_of_token] >= 0)
    words = word_of_token[linked_tokens]
    partners = partner_of[words]

    # The middle of token k of m lies at (k + 1/2) / m of its word. It goes to the partner's token at that point.
    index_in_word = linked_tokens - side.word_starts[words]
    index_in_partner = ((2 * index_in_word + 1) * other.token_counts[partners] - 1) // (2 * token_counts[words])

    line_of_word = np.repeat(np.arange(len(other.line_starts) - 1), np.diff(other.line_starts))
    first_token_of_line = other.word_starts[other.line_starts[line_of_word[partners]]]
    links = np.full(len(word_of_token), -1, np.int32)
    links[linked_tokens] = other.word_starts[partners] + index_in_partner - first_token_of_line
    return links
