"""Read a document as sentences: from running text, Markdown, HTML, subtitles, or a file with one on each line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from unicodedata import normalize

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.decoding import whole_lines
from multivec.base.system.files import display_name, extension, with_head
from multivec.base.text.captions import speech_only
from multivec.base.text.cues import Cue, Subtitles
from multivec.base.text.paragraphs import paragraphs
from multivec.base.text.sentences import sentence_continues, sentences, separator
from multivec.data.io.formats import pages, subtitles
from multivec.data.io.parallel_files import is_xml
from multivec.data.io.tables.files import TABLE_EXTENSIONS
from multivec.data.io.texts import refuse_translations

# A sentence does not run on from one subtitle cue to the next across a pause of this many seconds.
_MAX_PAUSE = 3
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PADDING = re.compile("  +")


@dataclass(frozen=True, eq=False)
class Document:
    """A document's sentences, and what its layout says about them."""

    name: str
    sentences: list[str]  # none is blank, and each keeps the white space that follows it
    numbers: list[int]  # each sentence's number from 1, which is its line if each line was read as a sentence
    starts_paragraph: np.ndarray  # a boolean for each sentence
    times: np.ndarray = field(default_factory=lambda: np.empty(0))  # in subtitles, the second at which each begins

    @classmethod
    def from_lines(cls, name: str, lines: Iterable[str]) -> "Document":
        """Take each line as a sentence. An empty line keeps its number, and separates two paragraphs."""
        numbered = {number: text for number, line in enumerate(lines, 1) if (text := _one_line(line))}
        numbers = list(numbered)
        follows_empty_line = np.diff(numbers, prepend=-1) > 1  # The -1 makes this true for the first line.
        return cls(name, list(_with_separators(numbered.values())), numbers, follows_empty_line)

    @classmethod
    def from_paragraphs(cls, name: str, texts: Iterable[str], lang: str) -> "Document":
        """Split each text into sentences, by the rules of the language."""
        all_sentences: list[str] = []
        starts_paragraph: list[bool] = []
        for paragraph in _with_separators(filter(None, (_one_line(_without_typesetting(text)) for text in texts))):
            for position, sentence in enumerate(sentences(paragraph, lang)):
                all_sentences.append(sentence)
                starts_paragraph.append(position == 0)
        return cls(name, all_sentences, list(range(1, len(all_sentences) + 1)), np.array(starts_paragraph, bool))

    def text(self, start: int, end: int) -> str:
        """Join the sentences from index `start` up to `end`."""
        return "".join(self.sentences[start:end]).strip()

    def passage(self, start: int, end: int) -> "Document":
        """Make a document of the sentences from index `start` up to `end`."""
        span = slice(start, end)
        return Document(
            self.name, self.sentences[span], self.numbers[span], self.starts_paragraph[span], self.times[span]
        )


def read_document(path: str, lang: str, encoding: str | None, by_lines: bool) -> Document:
    """Read a file of any supported format. With `by_lines`, each line or cue is one sentence."""
    name, suffix = display_name(path), extension(path)
    head, chunks = with_head(path)
    refuse_translations(path, head)
    is_html = not by_lines and (suffix in pages.HTML_EXTENSIONS or pages.is_html(head))
    if is_html and not encoding:
        encoding = pages.declared_encoding(head)
    text = "".join(whole_lines(chunks, name, encoding))
    if suffix in subtitles.EXTENSIONS or subtitles.are_subtitles(text):
        return _from_subtitles(subtitles.read_subtitles(text, name), lang, by_lines)
    if by_lines:
        return Document.from_lines(name, text.split("\n"))
    if is_html:
        return Document.from_paragraphs(name, pages.html_paragraphs(text), lang)
    if suffix in pages.MARKDOWN_EXTENSIONS:
        return Document.from_paragraphs(name, pages.markdown_paragraphs(text), lang)
    if suffix in TABLE_EXTENSIONS or (is_xml(head) and not text.lstrip().startswith("<!--")):
        raise InputError(f"{name} is a table or XML, not a document; give plain text, Markdown, HTML or subtitles")
    return Document.from_paragraphs(name, paragraphs(text), lang)


def _without_typesetting(text: str) -> str:
    """Remove soft hyphens and padding, and spell out ligatures such as "ﬁ", which would hide a word from a search."""
    text = _PADDING.sub(" ", text.replace("\u00ad", ""))
    return _LIGATURE.sub(lambda ligature: normalize("NFKC", ligature[0]), text)


def _one_line(text: str) -> str:
    return " ".join(text.splitlines()).replace("\t", " ").strip()


def _with_separators(texts: Iterable[str]) -> Iterator[str]:
    """Append to each text the space that belongs before the next one, if their script uses spaces."""
    return (text + separator(text, following) for text, following in pairwise([*texts, ""]))


def _from_subtitles(film: Subtitles, lang: str, by_lines: bool) -> Document:
    film = film._replace(lines=list(map(speech_only, film.lines)))
    cues = [cue for cue, line in zip(film.cues, film.lines, strict=True) if line]
    texts = [line for line in film.lines if line]
    if not texts:
        return Document.from_lines(film.name, [])
    if by_lines:
        document = Document.from_lines(film.name, film.lines)
    else:
        document = Document.from_paragraphs(film.name, _utterances(cues, texts), lang)
    times = _start_times(document.sentences, cues, texts)
    # Translators cut cues too freely for them to count as paragraphs.
    return replace(document, times=times, starts_paragraph=np.zeros(len(times), bool))


def _utterances(cues: list[Cue], texts: list[str]) -> list[str]:
    """Join the texts of consecutive cues wherever a sentence continues from one into the next."""
    utterances = [[texts[0]]]
    for (previous, cue), (text, following) in zip(pairwise(cues), pairwise(texts), strict=True):
        if cue.start - previous.end < _MAX_PAUSE and sentence_continues(text, following):
            utterances[-1] += [separator(text, following), following]
        else:
            utterances.append([following])
    return ["".join(parts) for parts in utterances]


def _start_times(sentence_texts: list[str], cues: list[Cue], cue_texts: list[str]) -> np.ndarray:
    """Estimate when each sentence begins. Within a cue, time is taken to pass evenly over the characters."""
    cue_offsets = np.array([0, *accumulate(map(len, _with_separators(cue_texts)))])
    sentence_offsets = np.array([0, *accumulate(map(len, sentence_texts))])[:-1]
    # A cue ends half a character before the next begins, so that the offsets rise strictly.
    known_offsets = np.column_stack([cue_offsets[:-1], cue_offsets[1:] - 0.5]).ravel()
    known_times = np.array([(cue.start, cue.end) for cue in cues]).ravel()
    return np.interp(sentence_offsets, known_offsets, known_times)
