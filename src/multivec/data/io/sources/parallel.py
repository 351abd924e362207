"""`Parallel`: a corpus of translations, from one source or from one for each side."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.system.files import PathLike, display_name
from multivec.base.text.languages import UNNAMED, UNNAMED_PAIR, checked_pair
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Block, Tokenizer
from multivec.data.io.blocks import in_step, pair_blocks, token_lists
from multivec.data.io.file_matching import check_order, twins
from multivec.data.io.file_names import pair_languages
from multivec.data.io.origin import Origin
from multivec.data.io.parallel_files import PairFile, asking, read_frame_pairs, read_pair_files
from multivec.data.io.records import Place, Record
from multivec.data.io.shortcuts import without_shortcuts
from multivec.data.io.sources.ids import check_id_count, check_same_order, collect_ids, initial_ids
from multivec.data.io.sources.opened import Opened
from multivec.data.io.sources.text import Bilingual, CorpusLike, Text
from multivec.data.io.tables.frames import as_frame, is_frame, row_labels
from multivec.data.io.tables.layout import Request


class Parallel(Bilingual):
    """Lines and their translations; iterating gives each pair's two token lists.

    `source` and `target` are each what `Text` takes. Without `target`, `source` holds both sides: a table, `a ||| b`,
    TMX, XLIFF, PO, MO, or an iterable of pairs. `langs` and `encoding` may be pairs. `links` is a file of i-j links.
    `header` says whether a table's first row is one; by default its content decides.
    """

    def __init__(
        self,
        source: CorpusLike,
        target: CorpusLike | None = None,
        langs: Sequence[str] | None = None,
        encoding: str | Sequence[str | None] | None = None,
        links: PathLike | None = None,
        id_column: str | int | None = None,
        ids: Iterable[Any] | None = None,
        header: bool | None = None,
    ) -> None:
        encodings = two_encodings(encoding, in_one_file=target is None)
        self._request = Request(encodings[0], header, id_column=id_column, langs=_two_languages(langs))
        self.links, self.ids = links, initial_ids(ids, id_column)
        source = as_frame(source) if target is None else source
        self._frame = source if target is None and is_frame(source) else None
        self._sides: list[Text] = []
        self._begun: PairFile | None = None  # a pipe whose head has been read for its languages
        if target is not None:
            self._sides = [
                Text(source, None, encodings[0], id_column=id_column, header=header).without_table_ids(),
                Text(target, None, encodings[1], header=header).without_table_ids(),
            ]
            for side in self._sides:
                side.offer_options(["header"])
            check_same_order(
                *(row_labels(given) or side.ids for given, side in zip((source, target), self._sides, strict=True))
            )
        whole = source.items() if isinstance(source, Mapping) else source
        self._origins = [side.origin for side in self._sides] or [Origin(whole)]
        first, last = self._origins[0], self._origins[-1]
        if self._sides and (first.paths == last.paths == ["-"] or (source is target and first.once)):
            raise InputError(f"{first.name} can be read only once, so it cannot be both sides")
        if id_column is not None and not (self._sides or first.paths or self._frame is not None):
            raise InputError("id_column is for tables; name the pairs of an iterable with ids")
        if self._frame is not None and langs is not None:
            read_frame_pairs(self._frame, self._request)  # reports a missing column at once
        by_name = self._sides and all(origin.is_listing and origin.paths[1:] for origin in self._origins)
        if self._sides and not by_name:
            check_order(first.paths, last.paths)
        self._paths = [first.paths, twins(first.paths, last.paths) if by_name else last.paths]
        self.name: str = " and ".join(dict.fromkeys(origin.name for origin in self._origins))
        self.marks = [side.mark for side in self._sides]

    @cached_property
    def langs(self) -> tuple[str, str]:
        """As given, else from the files' names or content, else src and tgt."""
        if self._request.langs:
            return self._request.langs
        if not self._sides:
            first = self._one_source(self._request)
            self._begun = first if self._origins[0].once else None
            return _side_names(first.langs)
        one, other = (side.lang for side in self._sides)
        return _side_names((one, other) if UNNAMED != one != other != UNNAMED else pair_languages(*self._paths))

    @property
    def size(self) -> int | None:
        """Bytes to read, if known."""
        sizes = [origin.size for origin in self._origins]
        return None if None in sizes else sum(filter(None, sizes))

    def __repr__(self) -> str:
        return f"<Parallel: {self.name}>"

    def __iter__(self) -> Iterator[tuple[list[Any], list[Any]]]:
        opened = self.open(DEFAULT_TOKENIZER)
        for first, second in opened.blocks:
            yield from zip(token_lists(first, opened.langs[0]), token_lists(second, opened.langs[1]), strict=True)

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each pair as it was written."""
        yield from self.open("spaces").texts()

    def blocks(self, tokenizer: Tokenizer = DEFAULT_TOKENIZER) -> Iterator[Sequence[Block]]:
        yield from self.open(tokenizer).blocks

    def open(
        self,
        tokenizer: Tokenizer,
        langs: tuple[str, str] | None = None,
        among: Sequence[str] = (),
        records: bool = False,
    ) -> Opened:
        """If the corpus names no languages, `langs`, or else those `among` a model's, pick the sides of a file."""
        if self._sides:
            numbered = (Record((), line, Place(line, line)) for line in itertools.count(1))
            return Opened(
                self.name,
                self.langs,
                check_id_count(without_shortcuts(self._zipped(tokenizer)), self),
                self._named(numbered),
            )
        request = replace(self._request, langs=self._request.langs or langs, among=among)
        self._origins[0].start_pass()
        found, waiting = self._begun or self._one_source(request), deque[Record](maxlen=None if records else 0)
        if request.id_column is not None:
            self.ids = []

        def noted() -> Iterator[tuple[Any, Any]]:
            for record in found.pairs:
                waiting.append(record)
                yield record[:2]

        pairs = pair_blocks(collect_ids(noted(), None if request.id_column is None else self.ids), tokenizer)
        blocks = check_id_count(without_shortcuts(pairs, found.is_software), self)
        return Opened(
            self.name, request.langs or _side_names(found.langs), blocks, self._named(iter(waiting.popleft, None))
        )

    def files(self) -> list[tuple[str, str | None]]:
        """The one file, or each side's, with its encoding. Empty for any other source."""
        if any(len(origin.paths) != 1 or origin.is_listing for origin in self._origins):
            return []
        requests = [side._request for side in self._sides] or [self._request]
        return [(origin.paths[0], request.encoding) for origin, request in zip(self._origins, requests, strict=True)]

    def _named(self, records: Iterator[Record]) -> Iterator[Record]:
        """The user's ids win."""
        for number, record in enumerate(records):
            yield record._replace(id=self.ids[number]) if self.ids and number < len(self.ids) else record

    def _one_source(self, request: Request) -> PairFile:
        request = asking(request, request.langs)
        if self._frame is not None:
            return read_frame_pairs(self._frame, request)
        if self._paths[0]:
            return read_pair_files(self._paths[0], request, self._origins[0].is_listing)
        return PairFile(None, map(Record, self._origins[0].items, itertools.count(1)))

    def _zipped(self, tokenizer: Tokenizer) -> Iterator[tuple[Block, Block]]:
        sides = list(zip(self._sides, self._paths, strict=True))
        files = [
            list(side.blocks_by_file(paths, tokenizer, side.lang if side.lang_given else None)) for side, paths in sides
        ]
        names = [list(map(display_name, paths)) or [side.name] for side, paths in sides]
        if self._request.id_column is not None:
            self.ids = self._sides[0].ids
        if len(files[0]) != len(files[1]):  # only the totals can be compared
            files, names = [[itertools.chain(*side)] for side in files], [[side.name] for side in self._sides]
        for first, second, one, other in zip(*files, *names, strict=True):
            yield from in_step(first, second, (one, other) if one != other else ("the source", "the target"))
        check_same_order(self._sides[0].ids, self._sides[1].ids)  # a column of ids is known only now


def two_encodings(encoding: str | Sequence[str | None] | None, in_one_file: bool = False) -> list[str | None]:
    encodings = [encoding] * 2 if encoding is None or isinstance(encoding, str) else list(encoding)
    if len(encodings) != 2 or (in_one_file and encodings[0] != encodings[1]):
        raise InputError(f"encoding must be one name, or a pair of names for two files, not {encoding!r}")
    return encodings


def _side_names(langs: tuple[str, str] | None) -> tuple[str, str]:
    return langs if langs and langs[0] != langs[1] else UNNAMED_PAIR


def _two_languages(langs: Sequence[str] | None) -> tuple[str, str] | None:
    pair = None if langs is None else checked_pair(langs)
    if pair and pair[0].lower() == pair[1].lower():
        warn(f"both sides are given as {pair[0]}; they are called {' and '.join(UNNAMED_PAIR)} to tell them apart")
        return UNNAMED_PAIR
    return pair
