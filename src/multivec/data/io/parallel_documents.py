"""Which documents are to be paired, and their languages."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.system.files import display_name, extension
from multivec.base.text.languages import UNNAMED_PAIR, checked_pair, match_language
from multivec.data.io.documents import Document, of_lines, of_paragraphs, read_document
from multivec.data.io.file_matching import check_order, matched_by_name
from multivec.data.io.file_names import file_language, folder_languages, pair_languages, warn_of_other_marks
from multivec.data.io.formats import pages, subtitles
from multivec.data.io.origin import Origin
from multivec.data.io.sources import two_encodings

_EXTENSIONS = ("", "txt", "text", "rst", *pages.HTML_EXTENSIONS, *pages.MARKDOWN_EXTENSIONS, *subtitles.EXTENSIONS)
_NAMED_AT_MOST = 20


class DocumentPairs:
    """Each side is a file, a folder, a list of Paths, or the paragraphs of one document."""

    def __init__(self, first: Any, second: Any, langs: Sequence[str] | None) -> None:
        self._origins, self._sources = [Origin(first), Origin(second)], (first, second)
        self.name = " and ".join(map(_name, self._sources, self._origins))
        given = None if langs is None else checked_pair(langs)
        if given and given[0].lower() == given[1].lower():
            raise InputError(f"langs must be two different names, such as en,de, not {langs!r}")
        paths = [origin.paths for origin in self._origins]
        self._is_one_folder = paths[0] == paths[1]
        if all(origin.is_listing and origin.paths for origin in self._origins):
            paths = self._twins(given)
        elif len(paths[0] or [""]) != len(paths[1] or [""]):
            raise InputError(f"{self.name} differ in their number of files; give two documents, or two folders")
        else:
            check_order(*paths)
        if paths[0] and paths[0] == paths[1]:
            raise InputError(
                f"both sides are {self._origins[0].name}; give a document and its translation, or for files such as "
                "a.en.html and a.de.html in one folder, choose with --langs en,de (in Python, langs=)"
            )
        self.paths, self.langs_given = paths, bool(given)
        if given and all(paths):
            warn_of_other_marks([(side[0], file_language(side[0])) for side in paths], given, given)
        self.langs = given or pair_languages(*paths) or folder_languages(*paths) or UNNAMED_PAIR

    def read(self, encoding: str | Sequence[str | None] | None, by_lines: bool) -> Iterator[tuple[Document, Document]]:
        langs, encodings = self.langs, two_encodings(encoding)

        def side(number: int) -> Iterator[Document]:
            if not self.paths[number]:
                texts, name = list(self._origins[number].items), f"the {('first', 'second')[number]} text"
                if not all(isinstance(text, str) for text in texts):
                    raise InputError(f"{name} must be a path, a list of Paths, or a list of strings")
                yield of_lines(name, texts) if by_lines else of_paragraphs(name, texts, langs[number])
            for path in self.paths[number]:
                yield read_document(path, langs[number], encodings[number], by_lines)

        return zip(side(0), side(1), strict=True)

    def short_name(self, document: Document) -> str:
        """Of a first side's document: its file's name, with the folders below the one that was given."""
        source = self._sources[0]
        if isinstance(source, str | os.PathLike) and self._origins[0].is_listing:
            return Path(document.name).relative_to(source).as_posix()
        return Path(document.name).name

    def _twins(self, langs: tuple[str, str] | None) -> list[list[str]]:
        """A manual's folder also holds pictures and style sheets, and may hold several languages."""
        sides = []
        for number, origin in enumerate(self._origins):
            paths = [
                path for path in origin.paths if extension(path) in _EXTENSIONS or file_language(f"a.{extension(path)}")
            ]
            marks = [match_language(file_language(path) or "", langs or ()) for path in paths]
            if langs and (len(set(map(file_language, paths)) - {None}) > 1 or self._is_one_folder):
                own = langs[number] if langs[number] in marks else None  # the original is often not marked
                paths = [
                    path
                    for path, mark in zip(paths, marks, strict=True)
                    if (mark if own else file_language(path)) == own
                ]
            sides.append(paths)
            if not sides[-1]:
                raise InputError(
                    f"{_name(self._sources[number], origin)} has no document; their names end in .txt, .md, .html, "
                    ".srt, .vtt, .ass, .sbv or a language, such as .de"
                )
        twins, alone = matched_by_name(*sides)
        if not twins:
            raise InputError(f"no file has a twin of its name in {self.name}, such as {alone[0]}; name them alike")
        warn_of_left_out("the other side has no file of the name", alone)
        return [list(twins), list(twins.values())]


def warn_of_left_out(reason: str, names: Sequence[str]) -> None:
    if names:
        more = f" and {len(names) - _NAMED_AT_MOST:,} more" if names[_NAMED_AT_MOST:] else ""
        warn(f"left out, since {reason}: {', '.join(names[:_NAMED_AT_MOST])}{more}")


def _name(source: Any, origin: Origin) -> str:
    return display_name(source) if isinstance(source, str | os.PathLike) else origin.name
