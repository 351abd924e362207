"""The scratch files of one side of a corpus."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from multivec.base.system.scratch import ScratchFile
from multivec.base.text.interning import Words, WordTable
from multivec.base.text.lines import Lines
from multivec.engines.corpus.counting import WordCounts
from multivec.engines.corpus.encoded import Side


class Spilled(NamedTuple):
    """A block's words, the run of tokens that refer to them, and where its lines end."""

    tally: WordCounts
    first: int
    size: int
    line_ends: np.ndarray


class Spill:
    """Tokens are first written with each block's own numbers, and renumbered in place once all words are counted."""

    def __init__(self, folder: Path, lang: str, *, linked: bool) -> None:
        self.lang, self.lines, self.tokens = lang, 0, 0
        # No more files than these, since a corpus may have hundreds of sides and all stay open.
        self._tokens, self._blocks = ScratchFile(folder), ScratchFile(folder)
        self._links = ScratchFile(folder) if linked else None

    def append(self, tally: WordCounts, tokens: np.ndarray, starts: np.ndarray, links: np.ndarray | None) -> None:
        words, line_ends = tally.words, starts[1:] + self.tokens
        header = np.array([words.size, len(words.data), len(line_ends), self.tokens, len(tokens)], np.int64)
        self._blocks.append(header, words.data, words.ends, tally.counts, line_ends)
        self._tokens.append(tokens)
        if self._links and links is not None:
            self._links.append(links)
        self.lines += len(line_ends)
        self.tokens += len(tokens)

    def __iter__(self) -> Iterator[Spilled]:
        offset = 0

        def read(count: int, dtype: type[np.integer] = np.int64) -> np.ndarray:
            nonlocal offset
            array = self._blocks.read(offset, count, dtype)
            offset += array.nbytes
            return array

        while offset < self._blocks.size:
            words, spelling_bytes, lines, first, size = read(5).tolist()
            packed = Words.packed(read(spelling_bytes, np.uint8), read(words))
            yield Spilled(WordCounts(packed, read(2 * words).reshape(words, 2)), first, size, read(lines))

    def renumber(self, vocabulary: WordTable, block: Spilled) -> None:
        """Any thread may call this."""
        tokens = self._tokens.read(4 * block.first, block.size, np.int32)
        self._tokens.write(4 * block.first, vocabulary.find(block.tally.words).take(tokens))

    def finish(self) -> Side:
        starts = ScratchFile(self._blocks.folder)
        starts.append(np.zeros(1, np.int64))
        for block in self:
            starts.append(block.line_ends)
        self._blocks.close()
        links = self._links.finish(np.int32) if self._links else None
        return Side(self.lang, Lines(self._tokens.finish(np.int32), starts.finish(np.int64)), links)
