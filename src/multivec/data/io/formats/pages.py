"""The paragraphs of HTML and Markdown, as a reader sees them. Blocks of code are left out."""

import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple

import webencodings

from multivec.base.text.sentences import joint

HTML_EXTENSIONS, MARKDOWN_EXTENSIONS = ("html", "htm", "xhtml"), ("md", "markdown", "mdx")

_START = re.compile(rb"(?is)\W*?(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html)\b")
_CHARSET = re.compile(rb"""(?i)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?(?!utf|unicode)([\w-]+)""")
_FRONT_MATTER = re.compile(r"(?s)\A(---|\+\+\+)[ \t]*\n[\w-]+\s*[:=].*?\n\1[ \t]*\n")
_LINE_END = re.compile(r"[ \t]*+\n\s*")
_EXTENDED_MARKS = re.compile(r"(?m)\[\^[\w-]+]:?|(?<=[-*+] )\[[ xX]] |^:::.*$")  # footnotes, tasks and boxes
_BOXED = re.compile(r"(?m)^(?:!!!|\?\?\?).*(\n(?: {4}.*\n|\n)*)")  # its text is indented, but is no code
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_UNSEEN = {"script", "style", "template", "noscript", "svg", "rt", "rp", "pre", "textarea"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "br", "button", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr"),
    *("legend", "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary", "table", "td", "th", "title"),
    *("tr", "ul"),
}


def is_html(head: bytes) -> bool:
    return bool(_START.match(head[:2000]))


def declared_encoding(head: bytes) -> str | None:
    known = (found := _CHARSET.search(head[:2000])) and webencodings.lookup(found[1].decode())
    return known.codec_info.name if known else None


def markdown_paragraphs(text: str) -> Iterator[str]:
    from markdown_it import MarkdownIt

    plain = _EXTENDED_MARKS.sub("", _BOXED.sub(lambda box: dedent(box[1]), _FRONT_MATTER.sub("", text)))
    return html_paragraphs(MarkdownIt().enable(["table", "strikethrough"]).render(plain))


def html_paragraphs(text: str) -> Iterator[str]:
    from lxml import etree

    parser = etree.HTMLParser(target=_Paragraphs(), encoding="utf-8", no_network=True, huge_tree=True)
    parser.feed(text.encode() or b" ")
    return filter(None, map(_unwrapped, parser.close()))


def _unwrapped(text: str) -> str:
    lines = _LINE_END.split(re.sub(r"[ \t]+", " ", text).strip())
    return "".join([lines[0], *(joint(before, line) + line for before, line in pairwise(lines))])


class _Element(NamedTuple):
    is_seen: bool
    is_raised: bool


class _Paragraphs:
    """Takes the parser's events. No tree is built, so tags that are never closed cannot make it too deep."""

    def __init__(self) -> None:
        self._found: list[list[str]] = [[]]
        self._open = [_Element(True, False)]
        self._after_link = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        outer = self._open[-1]
        is_seen = outer.is_seen and tag not in _UNSEEN and "hidden" not in attributes
        self._open.append(_Element(is_seen, outer.is_raised or tag == "sup"))
        self._break_if(tag in _BLOCKS or (tag == "a" and self._after_link))  # a menu's links touch each other

    def end(self, tag: str) -> None:
        self._open.pop()
        self._after_link |= tag == "a" and bool(self._found[-1]) and self._found[-1][-1][-1:].isalnum()
        self._break_if(tag in _BLOCKS)

    def _break_if(self, is_break: bool) -> None:
        if is_break and self._found[-1]:
            self._found.append([])

    def data(self, text: str) -> None:
        if self._open[-1].is_seen:
            self._found[-1].append(text.translate(_RAISED) if self._open[-1].is_raised else text)
            self._after_link = False

    def close(self) -> list[str]:
        return list(map("".join, self._found))
