"""`Text` and `Parallel`: a corpus as the user has it, read as blocks of lines."""

import copy
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from multivec.errors import InputError, warn
from multivec.inputs.blocks import count_lines, in_step, item_blocks, pair_blocks, raw_lines, token_lists
from multivec.inputs.columns import TABLE_EXTENSIONS, read_column
from multivec.inputs.frames import frame_sides, is_frame, series
from multivec.inputs.pairs import XML_EXTENSIONS, PairFile, open_pairs
from multivec.inputs.paths import Origin, file_language, pair_languages
from multivec.system.files import PathLike, display_name, extension, read_text
from multivec.text.languages import UNNAMED, UNNAMED_PAIR
from multivec.text.tokenizers import Block, Tokenizer

Source = PathLike | Iterable[Any]
Corpus = TypeVar("Corpus", "Text", "Parallel")


class Text:
    """Lines in one language; iterating gives each line's tokens.

    `source` is a path (a file, a folder, or `-` for standard input), a list of `Path` objects, or an iterable of
    strings or token lists. `column` and `id_column` are headings of a table, or numbers from 1. `ids` names the lines.
    """

    def __init__(
        self,
        source: Source,
        lang: str | None = None,
        encoding: str | None = None,
        column: str | int | None = None,
        id_column: str | int | None = None,
        ids: Iterable[Any] | None = None,
    ) -> None:
        if isinstance(source, Parallel):
            raise InputError("this needs text in one language, not a parallel corpus")
        if isinstance(source, Text):  # read its source, not its tokens, so that the tokenizer still has a say
            lang, encoding, column = lang or source.lang, encoding or source.encoding, column or source.column
            if ids is None and id_column is None:
                ids, id_column = (None, source.id_column) if source.id_column else (source.ids, None)
        elif is_frame(source):
            source, ids = series(source, column), ids if id_column is None else series(source, id_column)
            column = id_column = None
        elif isinstance(source, Mapping):
            ids, source = list(source) if ids is None else ids, list(source.values())
        self.origin: Origin = source.origin if isinstance(source, Text) else Origin(source)
        if not self.origin.paths and (column, id_column) != (None, None):
            raise InputError("column and id_column are for tables; name the lines of an iterable with ids")
        named = {file_language(path) for path in self.origin.paths}
        self.named_lang: str | None = named.pop() if len(named) == 1 else None  # whatever `lang` says
        self.lang: str = _tag(lang) if lang is not None else self.named_lang or UNNAMED
        self.lang_given: bool = lang is not None
        self.encoding: str | None = encoding
        self.column: str | int | None = column
        self.id_column: str | int | None = id_column
        self.ids: list[str] | None = _ids(ids, id_column)

    @property
    def name(self) -> str:
        return self.origin.name

    @property
    def size(self) -> int | None:
        """Bytes to read, if known."""
        return self.origin.size

    def __repr__(self) -> str:
        return f"<Text {self.lang}: {self.name}>"

    def __iter__(self) -> Iterator[list[str]]:
        return (tokens for block in self.blocks() for tokens in token_lists(block))

    def texts(self) -> Iterator[str]:
        """Each line as it was written."""
        return (line for block in self.blocks("spaces") for line in raw_lines(block))

    def blocks(self, tokenizer: Tokenizer = "words") -> Iterator[Block]:
        """The tokenizer is used only for strings that stand among token lists."""
        lines = 0
        for _, blocks in self._pieces(tokenizer):
            for block in blocks:
                lines += 0 if self.ids is None else count_lines(block)
                yield block
        _check_ids(self.ids, lines, self.name)

    def _pieces(self, tokenizer: Tokenizer) -> list[tuple[str, Iterator[Block]]]:
        """Each file's name and blocks."""
        self.origin.start_pass()
        if self.id_column is not None:
            self.ids = []
        files = [(display_name(path), self._file_blocks(path, tokenizer)) for path in self.origin.paths]
        return files or [(self.name, item_blocks(self.origin.items, tokenizer))]

    def _file_blocks(self, path: str, tokenizer: Tokenizer) -> Iterator[Block]:
        if extension(path) in XML_EXTENSIONS:
            raise InputError(f"{path} holds translations; read it with --pairs (in Python, Parallel)")
        if extension(path) in TABLE_EXTENSIONS or (self.column, self.id_column) != (None, None):
            cells = read_column(path, self.encoding, self.column, self.id_column, self.lang)
            return item_blocks(_keeping_ids(cells, None if self.id_column is None else self.ids), tokenizer)
        return read_text(path, self.encoding)


class Parallel:
    """Lines and their translations; iterating gives each pair's two token lists.

    `source` and `target` are each what `Text` takes. Without `target`, `source` holds both sides: TSV, CSV, JSON Lines,
    `a ||| b`, TMX, XLIFF, or an iterable of pairs. `langs` and `encoding` may be pairs. `links` is a file of i-j links.
    """

    def __init__(
        self,
        source: Source,
        target: Source | None = None,
        langs: Sequence[str] | None = None,
        encoding: str | Sequence[str | None] | None = None,
        links: PathLike | None = None,
        id_column: str | int | None = None,
        ids: Iterable[Any] | None = None,
    ) -> None:
        self._wanted = _language_pair(langs)
        encodings = [encoding] * 2 if encoding is None or isinstance(encoding, str) else list(encoding)
        if len(encodings) != 2 or (target is None and encodings[0] != encodings[1]):
            raise InputError(f"encoding must be one name, or a pair of names for two files, not {encoding!r}")
        headed = None
        if target is None and is_frame(source):
            names, headed = frame_sides(source, self._wanted, id_column)
            self._wanted = self._wanted or headed
            ids, id_column = ids if id_column is None else series(source, id_column), None
            source, target = series(source, names[0]), series(source, names[1])
        self.links, self.id_column, self.ids = links, id_column, _ids(ids, id_column)
        self._encoding = encodings[0]
        self.sides: list[Text] = []
        self.among: Sequence[str] = ()  # a model's languages, which choose the sides of a file that has more than two
        self._opened: PairFile | None = None  # a pipe whose head has been read for its languages
        if target is None:
            self._origins = [Origin(source.items() if isinstance(source, Mapping) else source)]
            if id_column is not None and not self._origins[0].paths:
                raise InputError("id_column is for tables; name the pairs of an iterable with ids")
        else:
            self.sides = [Text(source, None, encodings[0], id_column=id_column), Text(target, None, encodings[1])]
            self._origins = [side.origin for side in self.sides]
            if headed:
                self.sides[0].named_lang, self.sides[1].named_lang = headed
            if self._origins[0].paths == self._origins[1].paths == ["-"] or (
                source is target and self._origins[0].once
            ):
                raise InputError(f"{self._origins[0].name} can be read only once, so it cannot be both sides")

    @cached_property
    def langs(self) -> tuple[str, str]:
        """As given, else from the files' names or content, else src and tgt."""
        return self._wanted or self._found_languages() or UNNAMED_PAIR

    @property
    def name(self) -> str:
        return " and ".join(dict.fromkeys(origin.name for origin in self._origins))

    @property
    def size(self) -> int | None:
        """Bytes to read, if known."""
        sizes = [origin.size for origin in self._origins]
        return None if None in sizes else sum(filter(None, sizes))

    def __repr__(self) -> str:
        return f"<Parallel: {self.name}>"

    def __iter__(self) -> Iterator[tuple[list[str], list[str]]]:
        for first, second in self.blocks():
            yield from zip(token_lists(first), token_lists(second), strict=True)

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each pair as it was written."""
        for first, second in self.blocks("spaces"):
            yield from zip(raw_lines(first), raw_lines(second), strict=True)

    def blocks(self, tokenizer: Tokenizer = "words") -> Iterator[tuple[Block, Block]]:
        """Blocks of equal line counts. The tokenizer is used only for strings that stand among token lists."""
        lines = 0
        for pair in self._zipped(tokenizer) if self.sides else pair_blocks(self._pairs(), tokenizer):
            lines += 0 if self.ids is None else count_lines(pair[0])
            yield pair
        _check_ids(self.ids, lines, self.name)

    def _zipped(self, tokenizer: Tokenizer) -> Iterator[tuple[Block, Block]]:
        pieces = [side._pieces(tokenizer) for side in self.sides]
        if self.id_column is not None:
            self.ids = self.sides[0].ids
        if len(pieces[0]) != len(pieces[1]):  # only the totals can be compared
            pieces = [[(side.name, _chained(piece))] for side, piece in zip(self.sides, pieces, strict=True)]
        for (first_name, first), (second_name, second) in zip(*pieces, strict=True):
            names = (first_name, second_name) if first_name != second_name else ("the source", "the target")
            yield from in_step(first, second, names)

    def _pairs(self) -> Iterator[Any]:
        origin, langs = self._origins[0], self.langs
        origin.start_pass()
        yield from origin.items
        if self.id_column is not None:
            self.ids = []
        for number, path in enumerate(origin.paths):
            file = self._opened or self._open(path, langs if number else self._wanted)  # later files follow the first
            self._opened = None
            yield from _keeping_ids(file.pairs, None if self.id_column is None else self.ids)

    def _open(self, path: str, langs: tuple[str, str] | None) -> PairFile:
        return open_pairs(path, None if langs == UNNAMED_PAIR else langs, self._encoding, self.id_column, self.among)

    def _found_languages(self) -> tuple[str, str] | None:
        paths = [origin.paths for origin in self._origins]
        if not self.sides:
            file = self._open(paths[0][0], None) if paths[0] else None
            self._opened = file if self._origins[0].once else None
            return file.langs if file and file.langs and file.langs[0] != file.langs[1] else None
        first, second = (side.lang for side in self.sides)
        if UNNAMED not in (first, second) and first != second:
            return first, second
        found = set(map(pair_languages, *paths))
        return found.pop() if len(found) == 1 else None


def with_blocks(corpus: Corpus, blocks: Iterator[Any]) -> Corpus:
    """A stand-in for one pass over a corpus whose reading has begun, as a pipe's cannot begin again."""
    if isinstance(corpus, Parallel):
        _ = corpus.langs  # found once, for both
    stand_in = copy.copy(corpus)
    vars(stand_in)["blocks"] = lambda _tokenizer=None: blocks
    return stand_in


def peek(corpus: Corpus, tokenizer: Tokenizer) -> tuple[list[Any], Corpus]:
    """A list of the first block, if there is one, and a stand-in that still gives every block."""
    blocks = corpus.blocks(tokenizer)
    head = list(itertools.islice(blocks, 1))
    return head, with_blocks(corpus, itertools.chain(head, blocks))


def _chained(pieces: list[tuple[str, Iterator[Block]]]) -> Iterator[Block]:
    return (block for _, blocks in pieces for block in blocks)


def _keeping_ids(rows: Iterable[tuple[Any, str]], ids: list[str] | None) -> Iterator[Any]:
    for content, name in rows:
        if ids is not None:
            ids.append(name)
        yield content


def _ids(ids: Iterable[Any] | None, id_column: str | int | None) -> list[str] | None:
    if ids is None:
        return None if id_column is None else []
    if id_column is not None or isinstance(ids, str) or not isinstance(ids, Iterable):
        raise InputError("give either ids, a list with a name for each line, or id_column, the heading of a column")
    return [str(name) for name in ids]


def _check_ids(ids: list[str] | None, lines: int, name: str) -> None:
    if ids is not None and len(ids) != lines:
        raise InputError(f"{name} has {lines} lines, but there are {len(ids)} ids; give one for each line")


def _tag(lang: Any) -> str:
    if not isinstance(lang, str) or not lang.strip():
        raise InputError(f'a language is a tag such as "en" or "pt-BR", not {lang!r}')
    return lang.strip()


def _language_pair(langs: Any) -> tuple[str, str] | None:
    if langs is None:
        return None
    tags = langs.split(",") if isinstance(langs, str) else list(langs) if isinstance(langs, Iterable) else []
    if len(tags) != 2:
        raise InputError(f"langs must be two languages, such as en,de, not {langs!r}")
    first, second = map(_tag, tags)
    if first.lower() == second.lower():
        warn(f"both sides are given as {first}; they are called {' and '.join(UNNAMED_PAIR)} to tell them apart")
        return UNNAMED_PAIR
    return first, second
