"""A document as its sentences: from running text, Markdown, HTML, subtitles, or a sentence on each line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.decoding import whole_lines
from multivec.base.system.files import display_name, extension, with_head
from multivec.base.text.sentences import goes_on, joint, paragraphs, sentences
from multivec.data.io.formats import pages, subtitles
from multivec.data.io.parallel_files import is_xml
from multivec.data.io.tables.files import TABLE_EXTENSIONS
from multivec.data.io.texts import refuse_translations

_LONGEST_PAUSE = 3  # seconds between two cues of one sentence


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    sentences: list[str]  # none is blank; each has what parted it from the next, or a space
    numbers: list[int]  # from 1; those of the lines, if the sentences were given as such
    opens: np.ndarray  # whether each begins a paragraph
    times: np.ndarray = field(default_factory=lambda: np.empty(0))  # of subtitles: when each begins, in seconds

    def text(self, start: int, end: int) -> str:
        return "".join(self.sentences[start:end]).strip()


def read_document(path: str, lang: str, encoding: str | None, by_lines: bool) -> Document:
    name, named, (head, chunks) = display_name(path), extension(path), with_head(path)
    refuse_translations(path, head)
    is_html = not by_lines and (named in pages.HTML_EXTENSIONS or pages.is_html(head))
    text = "".join(whole_lines(chunks, name, encoding or (pages.declared_encoding(head) if is_html else None)))
    if named in subtitles.EXTENSIONS or subtitles.are_subtitles(text):
        return _of_subtitles(subtitles.read_subtitles(text, name), lang, by_lines)
    if by_lines:
        return of_lines(name, text.split("\n"))
    if is_html:
        return of_paragraphs(name, pages.html_paragraphs(text), lang)
    if named in pages.MARKDOWN_EXTENSIONS:
        return of_paragraphs(name, pages.markdown_paragraphs(text), lang)
    if named in TABLE_EXTENSIONS or (is_xml(head) and not text.lstrip().startswith("<!--")):
        raise InputError(f"{name} is a table or XML, not a document; give plain text, Markdown, HTML or subtitles")
    return of_paragraphs(name, paragraphs(text.splitlines()), lang)


def of_lines(name: str, lines: Iterable[str]) -> Document:
    """An empty line keeps its number, and parts two paragraphs."""
    numbered = [(number, text) for number, line in enumerate(lines, 1) if (text := _one_line(line))]
    numbers, texts = [number for number, _ in numbered], [text for _, text in numbered]
    return Document(name, list(_spaced(texts)), numbers, np.diff(numbers, prepend=-1) > 1)


def of_paragraphs(name: str, texts: Iterable[str], lang: str) -> Document:
    found = [list(sentences(text, lang)) for text in _spaced(filter(None, map(_one_line, texts)))]
    opens = np.array([not place for paragraph in found for place in range(len(paragraph))], bool)
    return Document(name, [text for paragraph in found for text in paragraph], list(range(1, len(opens) + 1)), opens)


def _one_line(text: str) -> str:
    return " ".join(text.splitlines()).replace("\t", " ").strip()


def _spaced(texts: Iterable[str]) -> Iterator[str]:
    return (text + joint(text, following) for text, following in pairwise([*texts, ""]))


def _of_subtitles(shown: subtitles.Subtitles, lang: str, by_lines: bool) -> Document:
    """A sentence may run through several cues. One that begins within a cue gets a time by its place there."""
    lines = shown.split("\n")[:-1]
    cues, texts = [cue for cue, line in zip(shown.cues, lines, strict=True) if line], list(filter(None, lines))
    if by_lines or not texts:
        document = of_lines(shown.name, lines)
    else:
        speeches = [[texts[0]]]
        for (before, cue), (text, following) in zip(pairwise(cues), pairwise(texts), strict=True):
            if cue.start - before.end < _LONGEST_PAUSE and goes_on(text, following):
                speeches[-1] += [joint(text, following), following]
            else:
                speeches.append([following])
        document = of_paragraphs(shown.name, map("".join, speeches), lang)
    if not texts:
        return document
    edges, starts = (np.array([0, *accumulate(map(len, side))]) for side in (_spaced(texts), document.sentences))
    places = np.column_stack([edges[:-1], edges[1:] - 0.5]).ravel()
    times = np.interp(starts[:-1], places, np.array([cue[1:] for cue in cues]).ravel())
    return replace(document, times=times, opens=np.zeros(len(times), bool))  # cues are cut too freely for paragraphs
