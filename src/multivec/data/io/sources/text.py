"""`Text`: a corpus in one language."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from multivec.base.checks import is_integer
from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, display_name, with_head
from multivec.base.text.languages import UNNAMED, checked_tag, match_language
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Block, Tokenizer
from multivec.data.io.blocks import item_blocks, lines_of, pair_blocks, token_lists
from multivec.data.io.file_names import file_language
from multivec.data.io.origin import Origin
from multivec.data.io.parallel_files import PairFile, holds_translations, read_pairs
from multivec.data.io.shortcuts import without_shortcuts
from multivec.data.io.sources.ids import as_id, counted, keeping_ids, listed_ids, warn_of_repeats
from multivec.data.io.sources.opened import Opened
from multivec.data.io.tables.columns import listed
from multivec.data.io.tables.frames import as_frame, frame_columns, is_frame, joined_cells
from multivec.data.io.tables.layout import Request, text_layout
from multivec.data.io.texts import is_table, read_column, read_prose, refuse_translations
from multivec.data.vectors.stored import Name

CorpusLike = PathLike | Iterable[Any]


class Text:
    """Lines in one language; iterating gives each line's tokens.

    `source` is a path (a file, a folder, or `-` for standard input), a list of `Path` objects, or an iterable of
    strings, token lists or gensim's tagged documents. `column` and `id_column` are headings of a table, or numbers
    from 1; the cells of a list of columns are joined. `ids` names the lines. `header` says whether a table's first row
    is one; by default its content decides.
    """

    def __init__(
        self,
        source: CorpusLike,
        lang: str | None = None,
        encoding: str | None = None,
        column: str | int | Sequence[str | int] | None = None,
        id_column: str | int | None = None,
        ids: Iterable[Any] | None = None,
        header: bool | None = None,
    ) -> None:
        if hasattr(type(source), "langs"):  # Parallel is built on this class
            raise InputError("this needs text in one language, not a parallel corpus")
        lang = None if lang is None else checked_tag(lang)
        if isinstance(source, Text):  # read its source, not its tokens, so that the tokenizer still has a say
            said = source._request
            lang = lang or (source.lang if source.lang_given else None)
            encoding = encoding or said.encoding
            column = column or [*listed(said.column), *said.more_columns] or None
            header = said.header if header is None else header
            if ids is None and id_column is None:
                ids, id_column = (None, said.id_column) if said.id_column else (source.ids, None)
        elif is_frame(source := as_frame(source)):
            request = Request(id_column=id_column, lang=lang or UNNAMED).with_columns(listed(column))
            columns = frame_columns(source, text_layout, request)[1]
            ids = ids if id_column is None else columns.pop()
            source, column, id_column = joined_cells(columns), None, None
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
        self.ids: list[Name] | None = listed_ids(ids, id_column)
        self._ids_given = ids is not None
        self._request: Request = Request(encoding, header, None, id_column, self.lang).with_columns(listed(column))

    def name_rows_by_line(self) -> None:
        """If it is one table with no ids, whose header and empty rows would make a text's number another."""
        if self.ids is None and len(self.origin.paths) == 1:
            self._request = replace(self._request, names_by_line=True)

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
        return lines_of(self.blocks("spaces"))

    def blocks(self, tokenizer: Tokenizer = DEFAULT_TOKENIZER) -> Iterator[Block]:
        return (sides[0] for sides in self.open(tokenizer).blocks)

    def open(self, tokenizer: Tokenizer, lang: str | None = None) -> Opened:
        """The tokenizer is for strings among token lists. `lang` picks a column or side, unless the text has one."""
        lang = self.lang if self.lang_given else lang
        blocks = zip(itertools.chain.from_iterable(self._files(self.origin.paths, tokenizer, lang)))
        return Opened(self.name, (lang or self.lang,), counted(blocks, self))

    def _files(self, paths: list[str], tokenizer: Tokenizer, lang: str | None) -> Iterator[Iterator[Block]]:
        """Each file's blocks. `lang` is one that the user named: app.de.po alone does not ask for one side."""
        self.origin.start_pass()
        request = replace(self._request, lang=lang or self.lang)
        if request.id_column is not None:
            self.ids = []
        if not paths:
            yield item_blocks(self._untagged(self.origin.items), tokenizer)
        for path in paths:
            yield self._file(path, request, tokenizer, lang not in (None, UNNAMED))
        warn_of_repeats(self.name, self.ids or [])

    def _file(self, path: str, request: Request, tokenizer: Tokenizer, is_named: bool) -> Iterator[Block]:
        head, chunks = with_head(path)
        if is_named and holds_translations(path, head):
            yield from self._side(path, read_pairs(path, head, chunks, request), request, tokenizer)
            return
        refuse_translations(path, head, ", or name the side to read with --lang (in Python, lang=)")
        if is_table(path, head, request):
            self.ids = [] if request.names_by_line else self.ids
            yield from item_blocks(keeping_ids(read_column(path, head, chunks, request), request, self.ids), tokenizer)
        else:
            yield from read_prose(path, head, chunks, request.encoding)

    def _side(self, path: str, found: PairFile, request: Request, tokenizer: Tokenizer) -> Iterator[Block]:
        langs = found.langs or ()
        if not (lang := match_language(request.lang, langs)):
            raise InputError(f"{display_name(path)} has no side in {request.lang}, but in {' and '.join(langs)}")
        pairs = pair_blocks(keeping_ids((record[:2] for record in found.pairs), request, self.ids), tokenizer)
        return (sides[langs.index(lang)] for sides in without_shortcuts(pairs, found.is_software))

    def _untagged(self, items: Iterable[Any]) -> Iterator[Any]:
        """A tagged document's words are a line, and its first tag is the id."""
        tags: list[Name] = []
        for item in items:
            if isinstance(item, tuple) and getattr(item, "_fields", ())[:2] == ("words", "tags"):
                item, names = item[:2]
                tags += map(as_id, [names] if isinstance(names, str) or is_integer(names) else names[:1])
                self.ids = self.ids if self._ids_given else tags
            yield item


def as_text(texts: Any, lang: str | None = None) -> Text:
    """For an argument that is easily taken for a single text."""
    if isinstance(texts, str) and texts != "-" and not os.path.exists(texts):  # noqa: PTH110 (Path's fails on a long text)
        shown = texts if len(texts) <= 60 else texts[:57] + "..."
        raise InputError(f"there is no file {shown!r}; a string is a path, so put a single text in a list: [text]")
    return texts if isinstance(texts, Text) else Text(texts, lang)
