"""Decide which documents `pair` reads as translations of each other, and in which languages."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from multivec.base.errors import InputError, warn
from multivec.base.system.files import display_name, extension, unpacked_name
from multivec.base.text.languages import UNNAMED_PAIR, checked_pair, match_language
from multivec.data.io.documents import Document, read_document
from multivec.data.io.file_matching import check_order, common_folder, match_by_name
from multivec.data.io.file_names import (
    file_language,
    folder_languages,
    pair_languages,
    part_language,
    warn_of_other_marks,
)
from multivec.data.io.formats import pages, subtitles
from multivec.data.io.origin import Origin
from multivec.data.io.sources import two_encodings

# The extensions of the files in a folder that are read as documents.
_EXTENSIONS = ("txt", "text", "rst", *pages.HTML_EXTENSIONS, *pages.MARKDOWN_EXTENSIONS, *subtitles.EXTENSIONS)
_MAX_NAMES_IN_WARNING = 20


class DocumentPairs:
    """Documents and their translations. Each side is a file, a folder, a list of Paths, or one document's paragraphs.

    Attributes:
        name: What messages call the two sides.
        paths: Each side's files, in matching order. A side that was given as paragraphs has none.
        langs: The two languages, from the caller or else from the names of the files or folders.
        langs_given: Whether the caller named the languages.
    """

    def __init__(self, first: Any, second: Any, langs: Sequence[str] | None) -> None:
        self._sources = first, second
        self._origins = Origin(first), Origin(second)
        self.name = f"{self._side_name(0)} and {self._side_name(1)}"
        chosen = None if langs is None else checked_pair(langs)
        if chosen and chosen[0].lower() == chosen[1].lower():
            raise InputError(f"langs must be two different names, such as en,de, not {langs!r}")
        self.paths = self._matched_paths(chosen)
        if chosen and all(self.paths):
            warn_of_other_marks([(side[0], file_language(side[0])) for side in self.paths], chosen, chosen)
        self.langs = chosen or pair_languages(*self.paths) or folder_languages(*self.paths) or UNNAMED_PAIR
        self.langs_given = bool(chosen)

    @property
    def were_matched(self) -> bool:
        """Whether the files came from folders or lists, so that the user cannot see which ones are paired."""
        return len(self.paths[0]) > 1 or any(origin.is_listing for origin in self._origins)

    def read(self, encoding: str | Sequence[str | None] | None, by_lines: bool) -> Iterator[tuple[Document, Document]]:
        """Yield each document with its translation. With `by_lines`, each line or string is one sentence."""
        first, second = two_encodings(encoding)
        return zip(self._read_side(0, first, by_lines), self._read_side(1, second, by_lines), strict=True)

    def short_name(self, document: Document) -> str:
        """Name a document of the first side by its path within the given folder, or the one that the files share."""
        source = self._sources[0]
        if isinstance(source, str | os.PathLike) and self._origins[0].is_listing:
            return Path(document.name).relative_to(source).as_posix()
        if len(self.paths[0]) < 2:
            return Path(document.name).name
        return Path(document.name).absolute().relative_to(self._shared_folder).as_posix()

    @cached_property
    def _shared_folder(self) -> str:
        return common_folder(self.paths[0])

    def _side_name(self, side: int) -> str:
        source = self._sources[side]
        return display_name(source) if isinstance(source, str | os.PathLike) else self._origins[side].name

    def _read_side(self, side: int, encoding: str | None, by_lines: bool) -> Iterator[Document]:
        lang = self.langs[side]
        if self.paths[side]:
            yield from (read_document(path, lang, encoding, by_lines) for path in self.paths[side])
            return
        name = ("the first text", "the second text")[side]
        texts = list(self._origins[side].items)
        if not all(isinstance(text, str) for text in texts):
            raise InputError(f"{name} must be a path, a list of Paths, or a list of strings")
        yield Document.from_lines(name, texts) if by_lines else Document.from_paragraphs(name, texts, lang)

    def _matched_paths(self, langs: tuple[str, str] | None) -> list[list[str]]:
        """Return each side's files in matching order. Folders are matched by name, and lists by position."""
        firsts, seconds = (origin.paths for origin in self._origins)
        if all(origin.is_listing and origin.paths for origin in self._origins):
            matched, unmatched = match_by_name(self._documents_in_folder(0, langs), self._documents_in_folder(1, langs))
            if not matched:
                raise InputError(
                    f"no file in {self.name} has a counterpart of its name on the other side, such as {unmatched[0]}; "
                    "give each document and its translation the same name"
                )
            warn_of_left_out("the other side has no file of the name", unmatched)
            firsts, seconds = [first for first, _ in matched], [second for _, second in matched]
        elif max(len(firsts), 1) != max(len(seconds), 1):  # a side without paths is one document
            raise InputError(f"{self.name} differ in their number of files; give two documents, or two folders")
        else:
            check_order(firsts, seconds)
        if firsts and firsts == seconds:
            raise InputError(
                f"both sides are {self._origins[0].name}; give a document and its translation, or for files such as "
                "a.en.html and a.de.html in one folder, choose with --langs en,de (in Python, langs=)"
            )
        return [firsts, seconds]

    def _documents_in_folder(self, side: int, langs: tuple[str, str] | None) -> list[str]:
        """List a side's documents, without the pictures, scripts and other languages that its folder may hold."""
        files, other_files = self._origins[side].paths, self._origins[1 - side].paths
        is_one_folder = set(map(os.path.realpath, files)) == set(map(os.path.realpath, other_files))
        # An extension that both folders have is not a language, even if it looks like one, as in build.sh.
        shared_extensions = set() if is_one_folder else set(map(extension, other_files))
        paths = [path for path in files if _is_document(path, shared_extensions, langs)]
        # Among documents, a file without an extension is a Makefile or a LICENSE.
        paths = paths or [path for path in files if not extension(path)]
        if langs and (is_one_folder or len(set(map(file_language, paths)) - {None}) > 1):
            paths = _in_language(paths, langs, side, is_one_folder)
        if not paths:
            raise InputError(
                f"{self._side_name(side)} has no document; give its documents names that end in .txt, .md, .html, "
                ".srt, .vtt, .ass, .sbv or a language, such as .de"
            )
        return paths


def warn_of_left_out(reason: str, names: Sequence[str]) -> None:
    """Name the documents that are not paired, if there are any."""
    if not names:
        return
    listed = ", ".join(names[:_MAX_NAMES_IN_WARNING])
    if len(names) > _MAX_NAMES_IN_WARNING:
        listed += f" and {len(names) - _MAX_NAMES_IN_WARNING:,} more"
    warn(f"left out, since {reason}: {listed}")


def _is_document(path: str, shared_extensions: set[str], langs: tuple[str, str] | None) -> bool:
    suffix = extension(path)
    if lang := file_language(f"a.{suffix}"):  # as in book.de
        return suffix not in shared_extensions or bool(match_language(lang, langs or ()))
    return suffix in _EXTENSIONS


def _in_language(paths: list[str], langs: tuple[str, str], side: int, is_one_folder: bool) -> list[str]:
    """Choose one side's documents from a folder with several languages.

    An original often has no language in its name, as a.html has beside a.de.html. Such a file belongs to the side that
    lacks its document. If both sides of one folder lack it, it goes to one of them, so that a warning names it.
    """
    marked = [[path for path in paths if match_language(file_language(path) or "", langs) == lang] for lang in langs]
    here, there = ({_without_language(path) for path in marked[index]} for index in (side, 1 - side))
    takes_the_rest = not is_one_folder or (len(here), side) < (len(there), 1 - side)
    unmarked = {path: _without_language(path) for path in paths if file_language(path) is None}
    originals = [path for path, name in unmarked.items() if name not in here and (name in there or takes_the_rest)]
    chosen = {*marked[side], *originals}
    return [path for path in paths if path in chosen]


def _without_language(path: str) -> Path:
    """Name the document that a file is a version of: book/a for book/a.de.txt, book/a.de and book/a.txt."""
    stem, *extensions = unpacked_name(path).split(".")
    kept = [part for part in extensions if part not in _EXTENSIONS and not part_language(part)]
    return Path(path).parent / ".".join([stem, *kept])
