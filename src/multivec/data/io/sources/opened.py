"""One pass over a corpus, as every job takes it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from multivec.base.text.tokenizers import Block
from multivec.data.io.blocks import raw_lines
from multivec.data.io.records import Record


@dataclass(frozen=True)
class Opened:
    """One pass over a corpus whose languages are decided."""

    name: str
    langs: tuple[str, ...]  # one for each side
    blocks: Iterator[Sequence[Block]]  # a block for each side, of equal line counts
    records: Iterator[Record] = field(default_factory=lambda: iter(()))  # if asked for: of the lines given so far

    def texts(self) -> Iterator[Any]:
        """For each line, a tuple of its sides as they were written."""
        return (line for sides in self.blocks for line in zip(*map(raw_lines, sides), strict=True))

    def peek(self) -> tuple[Sequence[Block], "Opened"]:
        """The first blocks, and a pass that still gives them: a pipe cannot be opened again."""
        head = list(itertools.islice(self.blocks, 1))
        return head[0] if head else (), replace(self, blocks=itertools.chain(head, self.blocks))
