"""From a file of links between white-space-separated words to a link for each token."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import display_name
from multivec.base.text.scan import scan_packed
from multivec.base.text.tokenizers import Block, Rules
from multivec.data.io.blocks import count_lines
from multivec.data.io.formats.links import read_links
from multivec.data.io.sources import Parallel, Text


class WordLinks(NamedTuple):
    """The links of one block."""

    file: str
    first_line: int
    lines: np.ndarray  # for each link, its line within the block
    pairs: np.ndarray  # (links, 2)


def links_files(sources: Sequence[Text | Parallel], setting: str | None) -> list[str | None]:
    """Each source's file of links, if it has one. `setting` is a file that the settings name."""
    own = [os.fspath(source.links) if isinstance(source, Parallel) and source.links else None for source in sources]
    if setting:
        parallel = [index for index, source in enumerate(sources) if isinstance(source, Parallel)]
        if len(parallel) != 1:
            remedy = "give each its own, as Parallel(..., links=FILE)" if parallel else "add one, or leave links out"
            raise InputError(f"links={setting} is for one parallel corpus, but there are {len(parallel)}; {remedy}")
        if (other := own[parallel[0]]) not in (None, setting):
            raise InputError(f"the parallel corpus has two files of links, {other} and {setting}; give only one")
        if setting != "-" and not Path(setting).exists():
            raise InputError(f"links must be diagonal, learned or a file of i-j links, and there is no file {setting}")
        own[parallel[0]] = setting
    return own


def with_links(
    pairs: Iterable[Sequence[Block]], file: str | None
) -> Iterator[tuple[Sequence[Block], WordLinks | None]]:
    """Each pair of blocks with its lines of the file."""
    if file is None:
        yield from ((blocks, None) for blocks in pairs)
        return
    pairs, lines, name, done = iter(pairs), read_links(file), display_name(file), 0
    for blocks in pairs:
        wanted = count_lines(blocks[0])
        links = list(islice(lines, wanted))
        if len(links) < wanted:
            raise _mismatch(name, done + len(links), done + wanted + sum(count_lines(rest[0]) for rest in pairs))
        numbers = np.fromiter(chain.from_iterable(chain.from_iterable(links)), np.int64)
        owners = np.repeat(np.arange(wanted), list(map(len, links)))
        yield blocks, WordLinks(name, done + 1, owners, numbers.reshape(-1, 2))
        done += wanted
    if last := max((number for number, links in enumerate(lines, done + 1) if links), default=0):
        raise _mismatch(name, last, done)


def _mismatch(name: str, lines: int, pairs: int) -> InputError:
    return InputError(
        f"{name}, line {min(lines, pairs) + 1}: the file has {lines:,} lines of links, but the corpus has {pairs:,} "
        "pairs; each pair needs a line, an empty one if it has no links"
    )


class _WordSpans(NamedTuple):
    """How one side's words fall into lines and tokens."""

    line_starts: np.ndarray  # in words
    word_starts: np.ndarray  # in tokens

    @classmethod
    def of(cls, block: Block, rules: Rules) -> "_WordSpans":
        words, ids, line_starts = scan_packed(block, "spaces")
        if not isinstance(block, str):
            return cls(line_starts, np.arange(len(ids) + 1))
        sizes = np.diff(scan_packed(words.text(), rules)[2])
        return cls(line_starts, np.concatenate([[0], np.cumsum(sizes[ids])]))


def token_links(blocks: Sequence[Block], rules: Sequence[Rules], links: WordLinks) -> list[np.ndarray]:
    """For each token of each side: its position in the other side's line, or -1."""
    first, second = map(_WordSpans.of, blocks, rules)
    lengths = np.column_stack([np.diff(side.line_starts)[links.lines] for side in (first, second)])
    if len(outside := np.flatnonzero((links.pairs >= lengths).any(axis=1))):
        (i, j), (m, n) = links.pairs[outside[0]], lengths[outside[0]]
        raise InputError(
            f"{links.file}, line {links.first_line + links.lines[outside[0]]}: the link {i}-{j} is outside "
            f"its sentences, which have {m} and {n} words; links count white-space-separated words from 0, "
            "the first side's first"
        )
    sources, targets = links.pairs.T
    return [
        _directed(first, second, links.lines, sources, targets),
        _directed(second, first, links.lines, targets, sources),
    ]


def _directed(
    own: _WordSpans, other: _WordSpans, lines: np.ndarray, words: np.ndarray, partners: np.ndarray
) -> np.ndarray:
    """A word follows its middle link, and its tokens are spread evenly over those of the word there."""
    span = len(other.word_starts)
    has_tokens = np.diff(other.word_starts)[other.line_starts[lines] + partners] > 0  # an invisible word has none
    lines, words, partners = lines[has_tokens], words[has_tokens], partners[has_tokens]
    keys = np.sort((own.line_starts[lines] + words) * span + other.line_starts[lines] + partners)
    words, partners = np.divmod(keys[np.diff(keys, prepend=-1) > 0], span)
    firsts = np.flatnonzero(np.diff(words, prepend=-1))
    partner_of = np.full(len(own.word_starts) - 1, -1)
    partner_of[words[firsts]] = partners[firsts + (np.diff(firsts, append=len(words)) - 1) // 2]

    sizes = np.diff(own.word_starts)
    word_of = np.repeat(np.arange(len(sizes)), sizes)
    tokens = np.flatnonzero(partner_of[word_of] >= 0)
    words = word_of[tokens]
    partners = partner_of[words]
    within = ((2 * (tokens - own.word_starts[words]) + 1) * np.diff(other.word_starts)[partners] - 1) // (
        2 * sizes[words]
    )
    line_of = np.repeat(np.arange(len(other.line_starts) - 1), np.diff(other.line_starts))
    links = np.full(len(word_of), -1, np.int32)
    links[tokens] = other.word_starts[partners] + within - other.word_starts[other.line_starts[line_of[partners]]]
    return links
