"""The paragraphs of HTML and Markdown, as a reader sees them. Blocks of code are left out."""

import re
from collections.abc import Iterator
from itertools import pairwise

import webencodings
from lxml import etree

from multivec.text.sentences import joint

HTML_EXTENSIONS, MARKDOWN_EXTENSIONS = ("html", "htm", "xhtml"), ("md", "markdown", "mdx")

_START = re.compile(rb"(?is)\W*?(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html)\b")
_CHARSET = re.compile(rb"""(?i)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?(?!utf|unicode)([\w-]+)""")
_FRONT_MATTER = re.compile(r"(?s)\A(---|\+\+\+)[ \t]*\n[\w-]+\s*[:=].*?\n\1[ \t]*\n")
_LINE_END = re.compile(r"[ \t]*+\n\s*")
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

    return html_paragraphs(MarkdownIt().enable(["table", "strikethrough"]).render(_FRONT_MATTER.sub("", text)))


def html_paragraphs(text: str) -> Iterator[str]:
    parser = etree.HTMLParser(target=_Paragraphs(), encoding="utf-8", no_network=True, huge_tree=True)
    parser.feed(text.encode() or b" ")
    return filter(None, map(_unwrapped, parser.close()))


def _unwrapped(text: str) -> str:
    lines = _LINE_END.split(re.sub(r"[ \t]+", " ", text).strip())
    return "".join([lines[0], *(joint(before, line) + line for before, line in pairwise(lines))])


class _Paragraphs:
    """Takes the parser's events. No tree is built, so tags that are never closed cannot make it too deep."""

    def __init__(self) -> None:
        self._found: list[list[str]] = [[]]
        self._unseen = 0

    def start(self, tag: str, _attributes: object) -> None:
        self._passed(tag, 1)

    def end(self, tag: str) -> None:
        self._passed(tag, -1)

    def _passed(self, tag: str, step: int) -> None:
        self._unseen += step * (tag in _UNSEEN)
        if tag in _BLOCKS and self._found[-1]:
            self._found.append([])

    def data(self, text: str) -> None:
        if not self._unseen:
            self._found[-1].append(text)

    def close(self) -> list[str]:
        return list(map("".join, self._found))
