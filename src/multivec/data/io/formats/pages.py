"""Read the paragraphs of HTML and Markdown as a reader sees them. Scripts and blocks of code are left out."""

import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple

import webencodings

from multivec.base.text.sentences import separator

HTML_EXTENSIONS = ("html", "htm", "xhtml")
MARKDOWN_EXTENSIONS = ("md", "markdown", "mdx")

# The start of a page: perhaps an XML declaration and a comment, and then the doctype or <html>.
_HTML_START = re.compile(rb"(?is)\W*?(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html)\b")
# An encoding other than Unicode, in a <meta> tag or an XML declaration.
_CHARSET = re.compile(rb"""(?i)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?(?!utf|unicode)([\w-]+)""")
_LINE_BREAK = re.compile(r"[ \t]*+\n\s*")

# Extensions of Markdown that the parser does not know.
_FRONT_MATTER = re.compile(r"(?s)\A(---|\+\+\+)[ \t]*\n[\w-]+\s*[:=].*?\n\1[ \t]*\n")
# MkDocs indents the text of a note or a tab, but it is not code. The groups are the title and that text.
_ADMONITION = re.compile(r'(?m)^(?:!!!|\?\?\?|===(?= "))[^"\n]*(?:"(.*)")?.*(\n(?:(?: {4}.*)?(?:\n|\Z))*)')
_ATTRIBUTE = r"""(?:[#.][^\s{}]+|[\w-]+=(?:"[^"\n]*"|[^\s{}"]+))"""  # an id, a class, or a key with its value
_ATTRIBUTES = rf"\\?\{{:? *{_ATTRIBUTE}(?: +{_ATTRIBUTE})* *\\?}}"
_UNSEEN_MARKS = [
    r"\[\^[\w-]+]:?",  # footnotes
    r"(?<=[-*+] )\[[ xX]] ",  # task lists
    r"(?<=>) *\[![\w-]+][+-]?",  # alerts, as in "> [!NOTE]"
    rf"(?<=[])`*]){_ATTRIBUTES}|{_ATTRIBUTES}(?=[ #]*$)",  # as in "[link](url){.wide}" and "## Title {#id}"
    r"\{%[^{}]*%}|\{\{[<%][^{}]*}}|\{/\*[^{}]*\*/}",  # the tags of Jekyll and Hugo, and the comments of MDX
    r"^(?:import .* from ['\"].*|\[+_?(?i:toc)_?]+|\*\[.+]:.*|\([\w:.-]+\)=)$",  # imports, contents and labels
    r"^ *:::.*$",  # containers
    r"^\$\$[^$]+\$\$",  # displayed formulas
]
# Inline code is matched first, as the group, so that it can be kept whatever it holds.
_CODE_OR_UNSEEN = re.compile("(?m)" + "|".join([r"(`[^`\n]+`)", *_UNSEEN_MARKS]))

_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_SKIPPED_TAGS = {"script", "style", "template", "noscript", "svg", "rt", "rp", "pre", "textarea"}
_BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "body", "br", "button", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr"),
    *("legend", "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary", "table", "td", "th", "title"),
    *("tr", "ul"),
}


def is_html(head: bytes) -> bool:
    """Tell whether a file's first bytes open an HTML page."""
    return bool(_HTML_START.match(head[:2000]))


def declared_encoding(head: bytes) -> str | None:
    """Return the codec that a page declares, as browsers read its name. Unicode encodings are left to detection."""
    declaration = _CHARSET.search(head[:2000])
    encoding = webencodings.lookup(declaration[1].decode()) if declaration else None
    return encoding.codec_info.name if encoding else None


def markdown_paragraphs(text: str) -> Iterator[str]:
    """Yield the visible text of each block, by way of HTML."""
    from markdown_it import MarkdownIt

    text = _FRONT_MATTER.sub("", text)
    text = _ADMONITION.sub(lambda admonition: f"{admonition[1] or ''}\n{dedent(admonition[2])}", text)
    text = _CODE_OR_UNSEEN.sub(r"\1", text)
    return html_paragraphs(MarkdownIt().enable(["table", "strikethrough"]).render(text))


def html_paragraphs(text: str) -> Iterator[str]:
    """Yield the visible text of each block, on one line."""
    from lxml import etree

    parser = etree.HTMLParser(target=_ParagraphCollector(), encoding="utf-8", no_network=True, huge_tree=True)
    parser.feed(text.encode() or b" ")  # lxml refuses an empty document
    return filter(None, map(_unwrapped, parser.close()))


def _unwrapped(text: str) -> str:
    """Join a paragraph's lines into one, with a space between them if their script uses spaces."""
    lines = _LINE_BREAK.split(re.sub(r"[ \t]+", " ", text).strip())
    return "".join([lines[0], *(separator(before, line) + line for before, line in pairwise(lines))])


def _is_unseen(tag: str, attributes: dict[str, str]) -> bool:
    is_permalink = "headerlink" in attributes.get("class", "")  # the ¶ that Sphinx and MkDocs add to each heading
    return tag in _SKIPPED_TAGS or "hidden" in attributes or is_permalink


class _OpenElement(NamedTuple):
    is_visible: bool
    is_superscript: bool


class _ParagraphCollector:
    """A parser target for lxml. It builds no tree, so tags that are never closed cannot make one too deep."""

    def __init__(self) -> None:
        self._paragraphs: list[list[str]] = [[]]  # each is a list of pieces of text
        self._open_elements = [_OpenElement(is_visible=True, is_superscript=False)]
        self._follows_link = False  # whether the last piece was a word that ended a link

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self._open_elements[-1]
        is_visible = parent.is_visible and not _is_unseen(tag, attributes)
        self._open_elements.append(_OpenElement(is_visible, parent.is_superscript or tag == "sup"))
        # The links of a menu touch each other, and would be read as one word.
        if tag in _BLOCK_TAGS or (tag == "a" and self._follows_link):
            self._end_paragraph()

    def end(self, tag: str) -> None:
        self._open_elements.pop()
        pieces = self._paragraphs[-1]
        if tag == "a" and pieces and pieces[-1][-1:].isalnum():
            self._follows_link = True
        if tag in _BLOCK_TAGS:
            self._end_paragraph()

    def data(self, text: str) -> None:
        element = self._open_elements[-1]
        if element.is_visible:
            self._paragraphs[-1].append(text.translate(_SUPERSCRIPTS) if element.is_superscript else text)
            self._follows_link = False

    def close(self) -> list[str]:
        return ["".join(pieces) for pieces in self._paragraphs]

    def _end_paragraph(self) -> None:
        if self._paragraphs[-1]:
            self._paragraphs.append([])
