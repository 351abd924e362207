"""`Parallel`: a corpus of translations, from one source or from one for each side."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.system.files import PathLike, display_name
from multivec.base.text.block import Block
from multivec.base.text.languages import UNNAMED, UNNAMED_PAIR, checked_pair
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Tokenizer
from multivec.data.io.blocks import in_step, pair_blocks, token_lists
from multivec.data.io.file_matching import check_order, in_matching_order
from multivec.data.io.file_names import pair_languages
from multivec.data.io.origin import Origin
from multivec.data.io.parallel_files import PairFile, read_frame_pairs, read_pair_files, with_languages
from multivec.data.io.records import Place, Record
from multivec.data.io.shortcuts import without_shortcuts
from multivec.data.io.sources.ids import check_id_count, check_same_order, collect_ids, initial_ids
from multivec.data.io.sources.opened import Opened
from multivec.data.io.sources.text import Bilingual, CorpusLike, Text
from multivec.data.io.tables.frames import as_frame, is_frame, row_labels
from multivec.data.io.tables.layout import Request


class Parallel(Bilingual):
    """A corpus of texts and their translations. Iterating over it gives the two token lists of each pair.

    Args:
        source: With `target`, the first side: anything that `Text` takes. Without `target`, both sides: a table, a
            file of `a ||| b` lines, TMX, XLIFF, PO or MO, a folder of such files, or an iterable of pairs.
        target: The second side, whose line n translates line n of `source`.
        langs: The two languages, as `("en", "de")` or `"en,de"`. They also pick and order the columns of a table, or
            the languages of a translation memory. By default they come from the files' names or content.
        encoding: The encoding of the files if it is not UTF-8, or a pair of encodings for two sides.
        links: A file of word alignments to train with, which has a line of `i-j` links for each pair.
        id_column: The column of a table that holds the ids, as a heading or as a number counted from 1.
        ids: An id for each pair, in place of `id_column`.
        header: Whether a table has a header. By default it is detected.

    Attributes:
        name: What messages call the corpus.
        ids: The id of each pair if `ids` or `id_column` was given, or else None. Ids from a file are known once it
            has been read.

    Example:
        >>> pairs = multivec.Parallel(["Good morning!"], ["Guten Morgen!"], langs=("en", "de"))
        >>> list(pairs)
        [(['good', 'morning', '!'], ['guten', 'morgen', '!'])]
        >>> table = multivec.Parallel({"German": ["Hund"], "English": ["dog"]})
        >>> table.langs, list(table.texts())
        (('de', 'en'), [('Hund', 'dog')])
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
        self.links = links
        self.ids = initial_ids(ids, id_column)
        self._request = Request(encodings[0], header, id_column=id_column, langs=_two_languages(langs))
        self._sides: list[Text] = []  # empty if one source holds both sides
        self._frame: Any = None
        self._opened_pipe: PairFile | None = None  # a pipe whose start has been read to find its languages
        if target is None:
            self._use_one_source(as_frame(source))
        else:
            self._use_two_sources(source, target, encodings)
        self.name: str = " and ".join(dict.fromkeys(origin.name for origin in self._origins))
        # Each side's name and the language in its file name, for a warning if the sides are read in other languages.
        self.name_langs = [side.name_lang for side in self._sides]

    def _use_one_source(self, source: Any) -> None:
        origin = Origin(source.items() if isinstance(source, Mapping) else source)
        self._origins, self._paths = [origin], [origin.paths]
        if is_frame(source):
            self._frame = source
            if self._request.langs is not None:
                read_frame_pairs(source, self._request)  # This reports a missing column at once.
        elif self._request.id_column is not None and not origin.paths:
            raise InputError("id_column is for tables; name the pairs of an iterable with ids")

    def _use_two_sources(self, source: CorpusLike, target: CorpusLike, encodings: list[str | None]) -> None:
        header, id_column = self._request.header, self._request.id_column
        first = Text(source, None, encodings[0], id_column=id_column, header=header).without_table_ids()
        second = Text(target, None, encodings[1], header=header).without_table_ids()
        self._sides, self._origins = [first, second], [first.origin, second.origin]
        for side in self._sides:
            side.offer_options(["header"])
        check_same_order(row_labels(source) or first.ids, row_labels(target) or second.ids)
        first_paths, second_paths = first.origin.paths, second.origin.paths
        if first_paths == second_paths == ["-"] or (source is target and first.origin.is_single_pass):
            raise InputError(f"{first.name} can be read only once, so it cannot be both sides")
        # The files of two folders are matched by name. Lists keep the user's order.
        if all(origin.is_listing and len(origin.paths) > 1 for origin in self._origins):
            second_paths = in_matching_order(first_paths, second_paths)
        else:
            check_order(first_paths, second_paths)
        self._paths = [first_paths, second_paths]

    def in_one_language(self, columns: Sequence[str | int]) -> "Parallel":
        """Take the sides for related texts and not for translations. `columns` may name them in a table."""
        self._request = replace(self._request, is_bilingual=False).with_columns(columns)
        return self

    @cached_property
    def langs(self) -> tuple[str, str]:
        """The two languages: as given, or else from the files' names or content, or else "src" and "tgt"."""
        if self._request.langs:
            return self._request.langs
        if not self._sides:
            pair_file = self._read_one_source(self._request)
            if self._origins[0].is_single_pass:
                self._opened_pipe = pair_file
            return _side_names(pair_file.langs)
        first, second = (side.lang for side in self._sides)
        if first != second and UNNAMED not in (first, second):
            return first, second
        return _side_names(pair_languages(*self._paths))

    @property
    def size(self) -> int | None:
        """The number of bytes to read, or None if that is unknown, as for a pipe or a compressed file."""
        sizes = [origin.size for origin in self._origins]
        return None if None in sizes else sum(filter(None, sizes))

    def __repr__(self) -> str:
        return f"<Parallel: {self.name}>"

    def __iter__(self) -> Iterator[tuple[list[Any], list[Any]]]:
        opened = self.open(DEFAULT_TOKENIZER)
        for first, second in opened.blocks:
            yield from zip(token_lists(first, opened.langs[0]), token_lists(second, opened.langs[1]), strict=True)

    def texts(self) -> Iterator[tuple[str, str]]:
        """Read the pairs without tokenising them.

        Returns:
            An iterator over the pairs of texts as they were written, with a space in place of each line break.
        """
        yield from self.open("spaces").texts()

    def blocks(self, tokenizer: Tokenizer = DEFAULT_TOKENIZER) -> Iterator[Sequence[Block]]:
        """Read the pairs in blocks of many lines, one block for each side."""
        yield from self.open(tokenizer).blocks

    def open(
        self,
        tokenizer: Tokenizer,
        langs: tuple[str, str] | None = None,
        among: Sequence[str] = (),
        records: bool = False,
    ) -> Opened:
        """Start a pass over the pairs.

        Args:
            tokenizer: How to split the strings that are mixed in among token lists.
            langs: The languages to pick from a table or translation memory, unless the corpus was given its own.
            among: A model's languages, which pick the sides of a file with more than two if nothing else does.
            records: Whether to keep each pair's id and place for `Opened.records`.
        """
        if self._sides:
            return self._open_two_sources(tokenizer)
        request = replace(self._request, langs=self._request.langs or langs, model_langs=among)
        self._origins[0].start_pass()
        pair_file = self._opened_pipe.ordered(request.langs) if self._opened_pipe else self._read_one_source(request)
        if request.id_column is not None:
            self.ids = []
        # A pair's record is queued when its block is read, until the caller takes it. `maxlen=0` discards them all.
        pending = deque[Record](maxlen=None if records else 0)

        def texts_and_ids() -> Iterator[tuple[Any, Any]]:
            for record in pair_file.pairs:
                pending.append(record)
                yield record.texts, record.id

        pairs = collect_ids(texts_and_ids(), None if request.id_column is None else self.ids)
        blocks = check_id_count(without_shortcuts(pair_blocks(pairs, tokenizer), pair_file.is_software), self)
        side_names = request.langs or _side_names(pair_file.langs)
        queued_records = iter(pending.popleft, None)  # Each step takes the oldest record from the queue.
        return Opened(self.name, side_names, blocks, self._with_user_ids(queued_records))

    def files(self) -> list[tuple[str, str | None]]:
        """Return the one file, or each side's one file, with its encoding. Any other source gives an empty list."""
        if any(len(origin.paths) != 1 or origin.is_listing for origin in self._origins):
            return []
        encodings = [side.encoding for side in self._sides] or [self._request.encoding]
        return [(origin.paths[0], encoding) for origin, encoding in zip(self._origins, encodings, strict=True)]

    def _open_two_sources(self, tokenizer: Tokenizer) -> Opened:
        is_from_files = bool(self._paths[0])
        # Pair n is line n of both sides, so its record needs nothing from the files.
        records = (Record((), n, Place(n, n), line=n if is_from_files else 0) for n in itertools.count(1))
        blocks = check_id_count(without_shortcuts(self._blocks_in_step(tokenizer)), self)
        return Opened(self.name, self.langs, blocks, self._with_user_ids(records))

    def _with_user_ids(self, records: Iterator[Record]) -> Iterator[Record]:
        """Replace the ids that the file gives by those that the user asked for, if any."""
        for index, record in enumerate(records):
            yield record._replace(id=self.ids[index]) if self.ids and index < len(self.ids) else record

    def _read_one_source(self, request: Request) -> PairFile:
        request = with_languages(request, request.langs)
        if self._frame is not None:
            return read_frame_pairs(self._frame, request)
        origin = self._origins[0]
        if origin.paths:
            return read_pair_files(origin.paths, request, origin.is_listing)
        return PairFile(None, map(Record, origin.items, itertools.count(1)))

    def _blocks_in_step(self, tokenizer: Tokenizer) -> Iterator[tuple[Block, Block]]:
        """Read both sides together. Line counts are compared file by file, since errors could cancel in the totals."""
        files: list[list[Iterator[Block]]] = []
        names: list[list[str]] = []
        for side, paths in zip(self._sides, self._paths, strict=True):
            files.append(list(side.blocks_by_file(paths, tokenizer, side.lang if side.lang_given else None)))
            names.append(list(map(display_name, paths)) or [side.name])
        if self._request.id_column is not None:
            self.ids = self._sides[0].ids
        if len(files[0]) != len(files[1]):  # Only the totals can be compared.
            files = [[itertools.chain(*side_files)] for side_files in files]
            names = [[side.name] for side in self._sides]
        for first, second, first_name, second_name in zip(*files, *names, strict=True):
            pair_names = (first_name, second_name) if first_name != second_name else ("the source", "the target")
            yield from in_step(first, second, pair_names)
        check_same_order(self._sides[0].ids, self._sides[1].ids)  # A column of ids is known only after reading.


def two_encodings(encoding: str | Sequence[str | None] | None, in_one_file: bool = False) -> list[str | None]:
    """Return an encoding for each side, from one name or a pair of names."""
    encodings = [encoding] * 2 if encoding is None or isinstance(encoding, str) else list(encoding)
    if len(encodings) != 2 or (in_one_file and encodings[0] != encodings[1]):
        raise InputError(f"encoding must be one name, or a pair of names for two files, not {encoding!r}")
    return encodings


def _side_names(langs: tuple[str, str] | None) -> tuple[str, str]:
    """Return two languages if they differ, or else "src" and "tgt"."""
    return langs if langs and langs[0] != langs[1] else UNNAMED_PAIR


def _two_languages(langs: Sequence[str] | None) -> tuple[str, str] | None:
    """Check the `langs` argument."""
    pair = None if langs is None else checked_pair(langs)
    if pair and pair[0].lower() == pair[1].lower():
        warn(f"both sides are given as {pair[0]}; they are called {' and '.join(UNNAMED_PAIR)} to tell them apart")
        return UNNAMED_PAIR
    return pair
