"""Read pairs once and keep them in a scratch file, for a job that goes through them several times."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, islice, starmap
from typing import Any

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.scratch import ScratchFile, scratch_folder
from multivec.base.text.block import Block, TextBlock
from multivec.base.text.inline import masked
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, rules_for
from multivec.data.io.records import Place, Record
from multivec.data.io.sources import Opened, Parallel
from multivec.data.space import Space
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.training.links import learn_pair


class SpooledBlock:
    """A run of consecutive pairs, from two lines of JSON. Each is parsed only by the passes that need it."""

    def __init__(self, data: bytes) -> None:
        self._texts, _, self._fields = data.partition(b"\n")

    @cached_property
    def sides(self) -> Sequence[Block]:
        """Each side's lines, without the marks of keyboard shortcuts."""
        return list(map(TextBlock, json.loads(self._texts)))

    @cached_property
    def records(self) -> list[Record]:
        """A record for each pair, with its texts as they were written."""
        return list(starmap(_record_from_json, self.fields()))

    def fields(self) -> list[list[Any]]:
        return json.loads(self._fields)

    def written_texts(self) -> list[list[str]]:
        """Return only the texts of the records, which is much quicker."""
        return [fields[0] for fields in json.loads(self._fields)]


class SpooledPairs:
    """A parallel corpus in a scratch file. Each iteration reads it again, a block at a time."""

    def __init__(self, pairs: Opened) -> None:
        """Read all the pairs, which must have been opened with `records=True`."""
        self.name, self.langs, self.count = pairs.name, pairs.langs, 0
        self.characters = 0  # of both sides
        self._file = ScratchFile(scratch_folder(None))
        self._extents: list[tuple[int, int]] = []  # each block's offset and size in bytes
        with progress.task("Reading", None, "pairs") as task:
            for sides in pairs.blocks:
                pair_count = self._append(sides, pairs.records)
                self.count += pair_count
                task.advance(pair_count)
        if not self.count:
            raise InputError(f"{self.name} has no pairs")

    def _append(self, sides: Sequence[Block], records: Iterator[Record]) -> int:
        """Store one block of each side as JSON, with the pairs' records. Return the number of pairs."""
        written = list(zip(*(side.raw_lines() for side in sides), strict=True))
        # A record's first field is its texts, which are replaced by the lines as they were written.
        fields = [(texts, *record[1:]) for texts, record in zip(written, islice(records, len(written)), strict=True)]
        texts = [side.text() for side in sides]
        self.characters += sum(map(len, texts))
        data = np.frombuffer(f"{json.dumps(texts)}\n{json.dumps(fields)}".encode(), np.uint8)
        self._extents.append((self._file.size, len(data)))
        self._file.append(data)
        return len(written)

    def __iter__(self) -> Iterator[SpooledBlock]:
        for offset, size in self._extents:
            yield SpooledBlock(self._file.read(offset, size, np.uint8).tobytes())

    def records(self, is_wanted: Iterable[bool] | None = None) -> Iterator[Record]:
        """Yield the records of all pairs, or of the wanted ones."""
        fields = chain.from_iterable(block.fields() for block in self)
        return starmap(_record_from_json, fields if is_wanted is None else compress(fields, is_wanted))

    def aligner(self, space: Space | None) -> WordAligner:
        """Return the model's word aligner. Without a model, learn one from these pairs."""
        if space:
            return WordAligner.of(space, *self.langs)
        pair = learn_pair(Parallel(self._distinct_pairs(), langs=self.langs))
        if not pair.scorer:
            raise InputError(f"{self.name} has no pair with words on both sides")
        return WordAligner(pair, [rules_for(DEFAULT_TOKENIZER, lang) for lang in self.langs])

    def _distinct_pairs(self) -> Iterator[tuple[str, str]]:
        """Yield each pair once. An aligner that saw a wrong pair twice would take it for a right one."""
        seen: set[int] = set()
        for block in self:
            for first, second in zip(*(side.edited(masked).lines() for side in block.sides), strict=True):
                if (key := hash((first.lower(), second.lower()))) not in seen:
                    seen.add(key)
                    yield first, second


def _record_from_json(texts: list[str], pair_id: str | int, place: list[Any], *other_fields: Any) -> Record:
    """Rebuild a record from its fields, in which JSON has turned the tuples into lists."""
    *position, cells = place
    return Record(tuple(texts), pair_id, Place._make([*position, tuple(cells)]), *other_fields)
