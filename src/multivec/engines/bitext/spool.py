"""Pairs that are read once and kept in a scratch file, for a job that goes through them several times."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice, starmap
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.scratch import ScratchFile, scratch_folder
from multivec.base.text.inline import masked
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, rules_for
from multivec.data.io.blocks import raw_lines
from multivec.data.io.records import Place, Record
from multivec.data.io.sources import Opened, Parallel
from multivec.data.space import Space
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.training.links import learn_pair


class SpooledBlock(NamedTuple):
    texts: Sequence[str]  # each side's lines, without the marks of shortcuts
    records: list[Record]  # with their texts as they were written


def _record(texts: list[str], name: str | int, place: list[Any], *rest: Any) -> Record:
    """JSON has no tuples."""
    return Record(tuple(texts), name, Place._make([*place[:-1], tuple(place[-1])]), *rest)


class SpooledPairs:
    def __init__(self, pairs: Opened) -> None:
        """`pairs` must be opened with their records."""
        self.name, self.langs, self.count = pairs.name, pairs.langs, 0
        self._file, self._places = ScratchFile(scratch_folder(None)), list[tuple[int, int]]()
        with progress.task("Reading", None, "pairs") as task:
            for blocks in pairs.blocks:
                written = list(zip(*map(raw_lines, blocks), strict=True))
                records = [
                    (texts, *record[1:])
                    for texts, record in zip(written, islice(pairs.records, len(written)), strict=True)
                ]
                texts = [b if isinstance(b, str) else "".join(f"{line}\n" for line in raw_lines(b)) for b in blocks]
                data = np.frombuffer(json.dumps([texts, records]).encode(), np.uint8)
                self._places.append((self._file.size, len(data)))
                self._file.append(data)
                self.count += len(written)
                task.advance(len(written))
        if not self.count:
            raise InputError(f"{self.name} has no pairs")

    def __iter__(self) -> Iterator[SpooledBlock]:
        for place in self._places:
            texts, records = json.loads(self._file.read(*place, np.uint8).tobytes())
            yield SpooledBlock(texts, list(starmap(_record, records)))

    def records(self) -> Iterator[Record]:
        return (record for block in self for record in block.records)

    def pairing(self, space: Space | None) -> WordAligner:
        """The model's aligner, or else one that is learned from these pairs."""
        if space:
            return WordAligner.of(space, *self.langs)
        pair = learn_pair(Parallel(self._distinct(), langs=self.langs))
        if not pair.scorer:
            raise InputError(f"{self.name} has no pair with words on both sides")
        return WordAligner(pair, [rules_for(DEFAULT_TOKENIZER, lang) for lang in self.langs])

    def _distinct(self) -> Iterator[tuple[str, str]]:
        """A pair that came twice would vouch for itself."""
        seen: set[int] = set()
        for block in self:
            for first, second in zip(*(masked(text).split("\n")[:-1] for text in block.texts), strict=True):
                if (key := hash((first.lower(), second.lower()))) not in seen:
                    seen.add(key)
                    yield first, second
