"""`Opened`: one pass over a corpus, which is the form in which every job takes its input."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from multivec.base.text.block import Block
from multivec.data.io.records import Record


@dataclass(frozen=True)
class Opened:
    """One pass over a corpus whose languages are decided. A `Text` has one side, and a `Parallel` has two."""

    name: str
    langs: tuple[str, ...]  # one for each side
    blocks: Iterator[Sequence[Block]]  # each item has a block for each side, with equal numbers of lines
    # The id and place of each pair, if the caller asked for them. A record is available once its block has been read.
    records: Iterator[Record] = field(default_factory=lambda: iter(()))

    def texts(self) -> Iterator[Any]:
        """Yield each line as a tuple of its sides, as they were written."""
        return (line for sides in self.blocks for line in zip(*(side.raw_lines() for side in sides), strict=True))

    def peek(self) -> tuple[Sequence[Block], "Opened"]:
        """Return the first block of each side, and a pass that still starts with them, as a pipe is read only once."""
        head = list(itertools.islice(self.blocks, 1))
        return head[0] if head else (), replace(self, blocks=itertools.chain(head, self.blocks))
