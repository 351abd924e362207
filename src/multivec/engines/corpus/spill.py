"""Write one side of a corpus to scratch files while it is read. Those files are called its spill."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from multivec.base.system.scratch import ScratchFile
from multivec.base.text.interning import Words, WordTable
from multivec.base.text.lines import Lines
from multivec.engines.corpus.counting import WordCounts
from multivec.engines.corpus.encoded import Side


class SpilledBlock(NamedTuple):
    """What is recorded of one block of text, beside its tokens."""

    counts: WordCounts  # the block's own vocabulary
    first_token: int  # where its tokens start among the side's
    token_count: int
    line_ends: np.ndarray  # where its lines end among the side's tokens


class Spill:
    """Writes one side's blocks to disk. Iterating over it reads the blocks back.

    The final vocabulary is not known until all text has been counted. So tokens are first written as indices into
    their own block's words, and `renumber` later rewrites them in place.
    """

    def __init__(self, folder: Path, lang: str, *, linked: bool) -> None:
        """`linked` says whether the blocks come with word links."""
        self.lang = lang
        self.line_count = self.token_count = 0
        # A corpus may have hundreds of sides, and their files all stay open. So a block's other arrays share one file.
        self._tokens, self._blocks = ScratchFile(folder), ScratchFile(folder)
        self._links = ScratchFile(folder) if linked else None

    def append(self, counts: WordCounts, tokens: np.ndarray, starts: np.ndarray, links: np.ndarray | None) -> None:
        words, line_ends = counts.words, starts[1:] + self.token_count
        header = np.array([words.size, len(words.data), len(line_ends), self.token_count, len(tokens)], np.int64)
        self._blocks.append(header, words.data, words.ends, counts.counts, line_ends)
        self._tokens.append(tokens)
        if self._links and links is not None:
            self._links.append(links)
        self.line_count += len(line_ends)
        self.token_count += len(tokens)

    def __iter__(self) -> Iterator[SpilledBlock]:
        offset = 0

        def read(count: int, dtype: type[np.integer] = np.int64) -> np.ndarray:
            nonlocal offset
            array = self._blocks.read(offset, count, dtype)
            offset += array.nbytes
            return array

        while offset < self._blocks.size:
            word_count, spelling_bytes, line_count, first_token, token_count = read(5).tolist()  # the header
            words = Words.packed(read(spelling_bytes, np.uint8), read(word_count))
            counts = read(2 * word_count).reshape(word_count, 2)
            yield SpilledBlock(WordCounts(words, counts), first_token, token_count, read(line_count))

    def renumber(self, vocabulary: WordTable, block: SpilledBlock) -> None:
        """Rewrite a block's tokens as rows of the final vocabulary. Several threads may each do a block at once."""
        offset = 4 * block.first_token  # in bytes, since tokens are int32
        tokens = self._tokens.read(offset, block.token_count, np.int32)
        self._tokens.write(offset, vocabulary.find(block.counts.words).take(tokens))

    def finish(self) -> Side:
        """Return the side as memory maps of the files. Every block must have been renumbered."""
        starts = ScratchFile(self._blocks.folder)
        starts.append(np.zeros(1, np.int64))
        for block in self:
            starts.append(block.line_ends)
        self._blocks.close()
        links = self._links.finish(np.int32) if self._links else None
        return Side(self.lang, Lines(self._tokens.finish(np.int32), starts.finish(np.int64)), links)
