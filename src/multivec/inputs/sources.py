"""`Text` and `Parallel`: a corpus as the user has it, read as blocks of lines."""

import itertools
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from multivec.checks import is_integer
from multivec.errors import InputError, warn
from multivec.inputs.blocks import count_lines, in_step, item_blocks, pair_blocks, raw_lines, token_lists
from multivec.inputs.file_names import check_order, file_language, pair_languages, twins
from multivec.inputs.frames import as_frame, frame_columns, is_frame, row_labels
from multivec.inputs.layout import Request, text_layout
from multivec.inputs.origin import Origin
from multivec.inputs.pairs import PairFile, asking, read_frame_pairs, read_pair_files
from multivec.inputs.records import Place, Record
from multivec.inputs.shortcuts import without_shortcuts
from multivec.inputs.texts import is_table, read_column, read_prose, refuse_translations
from multivec.system.files import PathLike, display_name, with_head
from multivec.text.languages import UNNAMED, UNNAMED_PAIR, checked_pair, checked_tag
from multivec.text.tokenizers import DEFAULT_TOKENIZER, Block, Tokenizer
from multivec.vectors.stored import Name

CorpusLike = PathLike | Iterable[Any]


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


class Text:
    """Lines in one language; iterating gives each line's tokens.

    `source` is a path (a file, a folder, or `-` for standard input), a list of `Path` objects, or an iterable of
    strings, token lists or gensim's tagged documents. `column` and `id_column` are headings of a table, or numbers
    from 1. `ids` names the lines. `header` says whether a table's first row is one; by default its content decides.
    """

    def __init__(
        self,
        source: CorpusLike,
        lang: str | None = None,
        encoding: str | None = None,
        column: str | int | None = None,
        id_column: str | int | None = None,
        ids: Iterable[Any] | None = None,
        header: bool | None = None,
    ) -> None:
        if isinstance(source, Parallel):
            raise InputError("this needs text in one language, not a parallel corpus")
        lang = None if lang is None else checked_tag(lang)
        if isinstance(source, Text):  # read its source, not its tokens, so that the tokenizer still has a say
            said = source._request
            lang, encoding, column = lang or source.lang, encoding or said.encoding, column or said.column
            header = said.header if header is None else header
            if ids is None and id_column is None:
                ids, id_column = (None, said.id_column) if said.id_column else (source.ids, None)
        elif is_frame(source := as_frame(source)):
            request = Request(column=column, id_column=id_column, lang=lang or UNNAMED)
            source, *named = frame_columns(source, text_layout, request)[1]
            ids, column, id_column = named[0] if named else ids, None, None
        elif isinstance(source, Mapping):
            ids, source = list(source) if ids is None else ids, list(source.values())
        self.origin: Origin = source.origin if isinstance(source, Text) else Origin(source)
        if not self.origin.paths and (column, id_column) != (None, None):
            raise InputError("column and id_column are for tables; name the lines of an iterable with ids")
        marked = set(map(file_language, self.origin.paths))
        self.name: str = self.origin.name
        self.mark: tuple[str, str | None] = self.name, marked.pop() if len(marked) == 1 else None  # whatever lang says
        self.lang: str = lang or self.mark[1] or UNNAMED
        self.lang_given: bool = lang is not None
        self.ids: list[Name] | None = _ids(ids, id_column)
        self._ids_given = ids is not None
        self._request: Request = Request(encoding, header, column, id_column, self.lang)

    @property
    def size(self) -> int | None:
        """Bytes to read, if known."""
        return self.origin.size

    def __repr__(self) -> str:
        return f"<Text {self.lang}: {self.name}>"

    def __iter__(self) -> Iterator[list[Any]]:
        return (tokens for block in self.blocks() for tokens in token_lists(block, self.lang))

    def texts(self) -> Iterator[str]:
        """Each line as it was written."""
        return (line for block in self.blocks("spaces") for line in raw_lines(block))

    def blocks(self, tokenizer: Tokenizer = DEFAULT_TOKENIZER) -> Iterator[Block]:
        return (sides[0] for sides in self.open(tokenizer).blocks)

    def open(self, tokenizer: Tokenizer, lang: str | None = None) -> Opened:
        """The tokenizer is for strings among token lists. `lang` picks a table's column if the text has no language."""
        lang = self.lang if self.lang_given or lang is None else lang
        blocks = zip(itertools.chain.from_iterable(self._files(self.origin.paths, tokenizer, lang)))
        return Opened(self.name, (lang,), _counted(blocks, self))

    def _files(self, paths: list[str], tokenizer: Tokenizer, lang: str) -> Iterator[Iterator[Block]]:
        """Each file's blocks."""
        self.origin.start_pass()
        request = replace(self._request, lang=lang)
        if request.id_column is not None:
            self.ids = []
        if not paths:
            yield item_blocks(self._untagged(self.origin.items), tokenizer)
        for path in paths:
            yield self._file(path, request, tokenizer)

    def _file(self, path: str, request: Request, tokenizer: Tokenizer) -> Iterator[Block]:
        head, chunks = with_head(path)
        refuse_translations(path, head)
        if is_table(path, head, request):
            yield from item_blocks(_keeping_ids(read_column(path, head, chunks, request), request, self.ids), tokenizer)
        else:
            yield from read_prose(path, chunks, request.encoding)

    def _untagged(self, items: Iterable[Any]) -> Iterator[Any]:
        """A tagged document's words are a line, and its first tag is the id."""
        tags: list[Name] = []
        for item in items:
            if isinstance(item, tuple) and getattr(item, "_fields", ())[:2] == ("words", "tags"):
                item, names = item[:2]
                tags += map(_id, [names] if isinstance(names, str) or is_integer(names) else names[:1])
                self.ids = self.ids if self._ids_given else tags
            yield item


def as_text(texts: Any, lang: str | None = None) -> Text:
    """For an argument that is easily taken for a single text."""
    if isinstance(texts, str) and texts != "-" and not os.path.exists(texts):  # noqa: PTH110 (Path's fails on a long text)
        shown = texts if len(texts) <= 60 else texts[:57] + "..."
        raise InputError(f"there is no file {shown!r}; a string is a path, so put a single text in a list: [text]")
    return texts if isinstance(texts, Text) else Text(texts, lang)


class Parallel:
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
        self.links, self.ids = links, _ids(ids, id_column)
        source = as_frame(source) if target is None else source
        self._frame = source if target is None and is_frame(source) else None
        self._sides: list[Text] = []
        self._begun: PairFile | None = None  # a pipe whose head has been read for its languages
        if target is not None:
            self._sides = [
                Text(source, None, encodings[0], id_column=id_column, header=header),
                Text(target, None, encodings[1], header=header),
            ]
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
        found = {(one, other)} if UNNAMED != one != other != UNNAMED else set(map(pair_languages, *self._paths))
        return _side_names(found.pop() if len(found) == 1 else None)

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
                self.name, self.langs, _counted(without_shortcuts(self._zipped(tokenizer)), self), self._named(numbered)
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

        blocks = pair_blocks(_keeping_ids(noted(), request, self.ids), tokenizer)
        counted = _counted(without_shortcuts(blocks, found.is_software), self)
        return Opened(
            self.name, request.langs or _side_names(found.langs), counted, self._named(iter(waiting.popleft, None))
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
        files = [list(side._files(paths, tokenizer, side.lang)) for side, paths in sides]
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


def check_same_order(firsts: list[Any] | None, seconds: list[Any] | None) -> None:
    if firsts and seconds and firsts != seconds and Counter(firsts) == Counter(seconds):
        one, other = next(pair for pair in zip(firsts, seconds, strict=True) if pair[0] != pair[1])
        raise InputError(
            f"the two sides have the same ids, but {one!r} would be paired with {other!r}; sort both by id"
        )


def _side_names(langs: tuple[str, str] | None) -> tuple[str, str]:
    return langs if langs and langs[0] != langs[1] else UNNAMED_PAIR


def _two_languages(langs: Sequence[str] | None) -> tuple[str, str] | None:
    pair = None if langs is None else checked_pair(langs)
    if pair and pair[0].lower() == pair[1].lower():
        warn(f"both sides are given as {pair[0]}; they are called {' and '.join(UNNAMED_PAIR)} to tell them apart")
        return UNNAMED_PAIR
    return pair


def _ids(ids: Iterable[Any] | None, id_column: str | int | None) -> list[Name] | None:
    if ids is None:
        return None if id_column is None else []
    if id_column is not None or isinstance(ids, str) or not isinstance(ids, Iterable):
        raise InputError("give either ids, a list with a name for each line, or id_column, the heading of a column")
    return list(map(_id, ids))


def _id(name: Any) -> Name:
    return int(name) if is_integer(name) else str(name)


def _keeping_ids(rows: Iterable[tuple[Any, Any]], request: Request, ids: list[Name] | None) -> Iterator[Any]:
    for content, name in rows:
        if ids is not None and request.id_column is not None:
            ids.append(_id(name))
        yield content


def _counted(blocks: Iterable[Sequence[Block]], corpus: Text | Parallel) -> Iterator[Sequence[Block]]:
    """Checks at the end that each line has an id."""
    lines = 0
    for sides in blocks:
        lines += 0 if corpus.ids is None else count_lines(sides[0])
        yield sides
    if corpus.ids is not None and len(corpus.ids) != lines:
        raise InputError(
            f"{corpus.name} has {lines} lines, but there are {len(corpus.ids)} ids; give one for each line"
        )
