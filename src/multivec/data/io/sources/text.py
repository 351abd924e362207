"""`Text`: a corpus in one language, from files or from Python objects."""

import copy
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from multivec.base.checks import is_integer
from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, display_name, with_head
from multivec.base.text.block import Block
from multivec.base.text.languages import UNNAMED, checked_tag, match_language
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Tokenizer
from multivec.data.io.blocks import item_blocks, lines_of, pair_blocks, token_lists
from multivec.data.io.file_names import file_language
from multivec.data.io.origin import Origin
from multivec.data.io.parallel_files import PairFile, holds_translations, read_pairs
from multivec.data.io.shortcuts import without_shortcuts
from multivec.data.io.sources import ids as text_ids
from multivec.data.io.sources.not_texts import refuse_vector
from multivec.data.io.sources.opened import Opened
from multivec.data.io.tables.columns import listed
from multivec.data.io.tables.frames import as_frame, frame_records, frame_texts, is_frame
from multivec.data.io.tables.layout import Request
from multivec.data.io.texts import is_table, read_column, read_prose, refuse_translations
from multivec.data.vectors.stored import Name

CorpusLike = PathLike | Iterable[Any]


class Text:
    """A corpus in one language. Iterating over it gives the tokens of each text.

    Files are read as they are needed, so a corpus may be larger than memory. A generator or standard input can be
    read only once.

    Args:
        source: A path (a file, a folder, or `-` for standard input), a list of `Path` objects, a data frame, a dict
            from ids to texts, or an iterable of strings, of token lists or of gensim's `TaggedDocument`. A string
            inside a list is always a text, never a path.
        lang: The language of the texts, such as "en". It also picks that language's column of a table, or its side
            of a translation memory. By default it comes from a file name such as `news.en`.
        encoding: The encoding of the files, if it is not UTF-8.
        column: The column of a table that holds the texts, as a heading or as a number counted from 1. The cells of
            a list of columns are joined with a space. By default the column is detected.
        id_column: The column of a table that holds the ids. By default it is the column headed `id`, if there is one.
        ids: An id for each text, in place of `id_column`.
        header: Whether a table has a header. By default it is detected.

    Attributes:
        name: What messages call the corpus.
        lang: The language of the texts.
        ids: The id of each text, or None if the texts have none. Ids from a file are known once it has been read.

    Example:
        >>> text = multivec.Text({"id": ["a", "b"], "text": ["The dog sleeps.", "Good day!"]}, lang="en")
        >>> list(text)
        [['the', 'dog', 'sleeps', '.'], ['good', 'day', '!']]
        >>> text.ids
        ['a', 'b']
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
        if isinstance(source, Bilingual):
            raise InputError("this needs text in one language, not a parallel corpus")
        lang = None if lang is None else checked_tag(lang)
        request = Request(encoding, header, id_column=id_column, lang=lang or UNNAMED).with_columns(listed(column))
        self.ids: list[Name] | None = text_ids.initial_ids(ids, id_column)
        self._ids_given = ids is not None  # whether the ids came from the user, and so reading leaves them alone
        self._uses_table_ids = True  # whether a file's `id` column fills `ids` without being asked for
        self._names_rows_by_line = False  # whether line numbers may stand in for the ids that a table lacks
        self._ids_are_lines = False  # whether `ids` does hold line numbers
        self._ids_are_from_frame = False  # whether `ids` is a column of a data frame
        self._frame: Any = None  # the data frame that the texts came from, if any
        self._kept_rows: list[dict[str, Any]] | None = None  # where reading puts a table's rows, after `keep_rows`
        if isinstance(source, Text):  # Its source is read, not its tokens, so that a job can use its own tokenizer.
            lang = lang or (source.lang if source.lang_given else None)
            request = self._inherit(source, request)
            self.origin: Origin = source.origin
        else:
            request = self._load(as_frame(source), request)
        if not self.origin.paths and (request.column, request.id_column) != (None, None):
            raise InputError("column and id_column are for tables; name the lines of an iterable with ids")
        file_langs = set(map(file_language, self.origin.paths))
        file_lang = file_langs.pop() if len(file_langs) == 1 else None
        self.name: str = self.origin.name
        self.lang: str = lang or file_lang or UNNAMED
        self.lang_given: bool = lang is not None
        # `mark` is the corpus's name and the language in its file names, whatever `lang` says. A bilingual file such as
        # app.de.po has an English side too, so its name tells no language.
        is_bilingual = any(holds_translations(path, b"") for path in self.origin.paths)
        self.name_lang: tuple[str, str | None] = self.name, None if is_bilingual else file_lang
        self._request: Request = replace(request, lang=self.lang)

    def _inherit(self, other: "Text", request: Request) -> Request:
        """Take from another `Text` every option that this one was not given."""
        earlier, self._frame = other._request, other._frame
        if request.column is None:
            request = replace(request, column=earlier.column, more_columns=earlier.more_columns)
        self._uses_table_ids, self._ids_are_from_frame = other._uses_table_ids, other._ids_are_from_frame
        if self.ids is None and (earlier.id_column is not None or other._ids_given or not other.origin.paths):
            self.ids, self._ids_given = copy.copy(other.ids), other._ids_given
            request = replace(request, id_column=earlier.id_column)
        header = earlier.header if request.header is None else request.header
        return replace(request, encoding=request.encoding or earlier.encoding, header=header, options=earlier.options)

    def _load(self, source: Any, request: Request) -> Request:
        """Set `origin`. A data frame or dict is resolved to its texts and ids at once."""
        if is_frame(source):
            self._frame = source
            source, frame_ids = frame_texts(source, request)
            if frame_ids is not None and not self._ids_given:
                self.ids, self._ids_given = list(map(text_ids.as_id, frame_ids)), request.id_column is not None
                self._ids_are_from_frame = True
            request = replace(request, id_column=None).with_columns(())
        elif isinstance(source, Mapping):
            if not self._ids_given:
                self.ids, self._ids_given = list(map(text_ids.as_id, source)), True
            source = list(source.values())
        self.origin = Origin(source)
        return request

    @property
    def size(self) -> int | None:
        """The number of bytes to read, or None if that is unknown, as for a pipe or a compressed file."""
        return self.origin.size

    @property
    def encoding(self) -> str | None:
        """The encoding that was given for the files, if any."""
        return self._request.encoding

    @property
    def has_own_ids(self) -> bool:
        """Whether `ids` came from the user or from the table, as opposed to being line numbers or None."""
        return self.ids is not None and not self._ids_are_lines

    def __repr__(self) -> str:
        return f"<Text {self.lang}: {self.name}>"

    def __iter__(self) -> Iterator[list[Any]]:
        return (tokens for block in self.blocks() for tokens in token_lists(block, self.lang))

    def texts(self) -> Iterator[str]:
        """Read the texts without tokenising them.

        Returns:
            An iterator over the texts as they were written, with a space in place of each line break.
        """
        return lines_of(self.blocks("spaces"))

    def blocks(self, tokenizer: Tokenizer = DEFAULT_TOKENIZER) -> Iterator[Block]:
        """Read the texts in blocks of many lines."""
        return (sides[0] for sides in self.open(tokenizer).blocks)

    def open(self, tokenizer: Tokenizer, lang: str | None = None) -> Opened:
        """Start a pass over the texts.

        Args:
            tokenizer: How to split the strings that are mixed in among token lists.
            lang: The language whose column or side to read, unless this `Text` was given a language.
        """
        lang = self.lang if self.lang_given else lang
        blocks = itertools.chain.from_iterable(self.blocks_by_file(self.origin.paths, tokenizer, lang))
        sides = ((block,) for block in blocks)
        return Opened(self.name, (lang or self.lang,), text_ids.check_id_count(sides, self))

    def name_rows_by_line(self) -> None:
        """Let `ids` hold line numbers if the source is one table without ids.

        Because of a table's header and empty rows, its nth text is usually not on line n.
        """
        self._names_rows_by_line = len(self.origin.paths) == 1

    def keep_rows(self) -> list[dict[str, Any]]:
        """Return a list that holds every row of the table, as its cells by heading, once the texts have been read."""
        self._kept_rows = [] if self._frame is None else frame_records(self._frame)
        return self._kept_rows

    def offer_options(self, options: Sequence[str]) -> None:
        """Say which of "column" and "header" the user can set for this corpus, so that messages advise no other."""
        self._request = replace(self._request, options=options)

    def without_table_ids(self) -> "Text":
        """Return this corpus with only the ids that the user asked for, so that a table's `id` column is ignored.

        A job that reports no ids uses this, since collecting them takes memory for every row.
        """
        has_table = bool(self.origin.paths) or self._ids_are_from_frame
        if self._ids_given or self._request.id_column is not None or not has_table:
            return self
        text = copy.copy(self)
        text.ids, text._uses_table_ids = None, False
        return text

    def blocks_by_file(self, paths: list[str], tokenizer: Tokenizer, lang: str | None) -> Iterator[Iterator[Block]]:
        """Yield an iterator of blocks for each file, or a single one if the texts are in memory.

        `lang` must be a language that the user named, because the name app.de.po alone does not ask for one side.
        """
        self.origin.start_pass()
        request = replace(self._request, lang=lang or self.lang)
        if not paths:
            yield item_blocks(self._without_tags(self.origin.items), tokenizer)
        elif not self._ids_given:
            self.ids = [] if self._uses_table_ids or request.id_column is not None else None
        for path in paths:
            yield self._read_file(path, request, tokenizer, picks_side=lang not in (None, UNNAMED))
        if self.ids and self.has_own_ids:
            text_ids.warn_of_repeated_ids(self.name, self.ids)
            if not self._ids_given:
                text_ids.warn_of_empty_ids(self.name, self.ids)

    def _read_file(self, path: str, request: Request, tokenizer: Tokenizer, picks_side: bool) -> Iterator[Block]:
        head, chunks = with_head(path)
        if picks_side and holds_translations(path, head):
            yield from self._read_side(path, read_pairs(path, head, chunks, request), request, tokenizer)
            return
        refuse_translations(path, head, ", or name the side to read by its language")
        if not is_table(path, head, request):
            self._ids_to_fill(file_has_ids=False)
            yield from read_prose(path, head, chunks, request.encoding)
        elif column := read_column(path, head, chunks, request, self._kept_rows):
            self._ids_are_lines = self._names_rows_by_line and not (column.has_ids or self._ids_given)
            ids = self._ids_to_fill(column.has_ids or self._ids_are_lines)
            yield from item_blocks(text_ids.collect_ids(column.rows, ids), tokenizer)

    def _read_side(self, path: str, pair_file: PairFile, request: Request, tokenizer: Tokenizer) -> Iterator[Block]:
        """Read one language of a translation memory or catalogue."""
        langs = pair_file.langs or ()
        if not (lang := match_language(request.lang, langs)):
            raise InputError(f"{display_name(path)} has no side in {request.lang}, but in {' and '.join(langs)}")
        ids = self._ids_to_fill(file_has_ids=request.id_column is not None)
        pairs = text_ids.collect_ids(((record.texts, record.id) for record in pair_file.pairs), ids)
        blocks = without_shortcuts(pair_blocks(pairs, tokenizer), pair_file.is_software)
        return (sides[langs.index(lang)] for sides in blocks)

    def _ids_to_fill(self, file_has_ids: bool) -> list[Name] | None:
        """Return the list that a file's ids go into, if any. A corpus has ids only if each of its files has."""
        if self._ids_given:
            return None
        if not file_has_ids:
            self.ids = None
        return self.ids

    def _without_tags(self, items: Iterable[Any]) -> Iterator[Any]:
        """Replace each of gensim's tagged documents by its words, and keep its first tag as the id."""
        first_tags: list[Name] = []
        for item in items:
            if isinstance(item, tuple) and getattr(item, "_fields", ())[:2] == ("words", "tags"):
                item, tags = item[:2]
                first_tags += map(text_ids.as_id, [tags] if isinstance(tags, str) or is_integer(tags) else tags[:1])
                if not self._ids_given:
                    self.ids = first_tags
            yield item


class Bilingual:
    """The base class of `Parallel`. It lets `Text`, which `Parallel` is built on, recognise and refuse one."""


def as_text(texts: Any, lang: str | None = None) -> Text:
    """Convert an argument to `Text`, with a clear error if the caller passed one text where a corpus is expected."""
    if isinstance(texts, str) and texts != "-" and not os.path.exists(texts):  # noqa: PTH110 (Path.exists raises on a long string)
        shown = texts if len(texts) <= 60 else texts[:57] + "..."
        raise InputError(f"there is no file {shown!r}; a string is a path, so put a single text in a list: [text]")
    refuse_vector(texts, "give the texts themselves as strings")
    return texts if isinstance(texts, Text) else Text(texts, lang)


def secondary_text(source: CorpusLike, lang: str | None = None, encoding: str | None = None) -> Text:
    """Make a `Text` of an input that a command's table options do not apply to, such as a list of words or queries.

    Its messages advise changing the file, and name no flag. It collects no ids from a table.
    """
    text = Text(source, lang, encoding).without_table_ids()
    text.offer_options(())
    return text
