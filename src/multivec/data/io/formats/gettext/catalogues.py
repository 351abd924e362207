"""gettext catalogues, PO and MO: a pair for each translated message, and for each of its plural forms."""

import gettext
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from multivec.base.errors import InputError, warn
from multivec.base.system.decoding import find_codec, whole_lines
from multivec.base.system.files import PathLike, display_name, extension
from multivec.base.text import languages
from multivec.base.text.languages import CHOOSING_TWO, PLACEHOLDERS, UNNAMED_PAIR, match_language
from multivec.data.io.file_names import catalogue_language, stated_locale
from multivec.data.io.records import Place, Record
from multivec.data.io.tables.layout import Request

EXTENSIONS = ("po", "pot", "mo")

_MO_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
_PO_START = re.compile(rb'\W{0,3}?(?:#.*\s++)*+\s*+(?:msgctxt ".*"\s++)?msgid ".*"\s++(?:".*"\s++)*+msg(str|id_plural)')
_PO_HEADER = re.compile(r'msgid\s+""\s*msgstr((?:\s*"(?:[^"\\]|\\.)*+")++)')
_UNCLOSED = re.compile(r'(?m)^[ \t]*(?:msg\S*[ \t]+)?"(?:[^"\\\n]|\\.)*+\\?$')
_BYTE = r"\\(?:[0-3]?[0-7]{1,2}|x[\da-fA-F]{2}|a)"  # the escapes that polib leaves as they are
_ESCAPES = re.compile(rf'(\\\\)|{_BYTE}(?:(?:"\s+")?{_BYTE})*')
_NOT_LINE_ENDS = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")  # but polib would end a line there
_CREDITS = {"translator-credits", "translator_credits", "Your names", "Your emails"}  # their translations are names
_LAST_LINE = 2**62


class _Message(NamedTuple):
    context: str | None
    forms: list[tuple[str, str]]  # each with its translation
    place: Place
    is_plural: bool

    def records(self, side: int) -> Iterator[Record]:
        """`side` is that of the translation. No two messages are duplicates: each has its use."""
        for number, form in enumerate(self.forms):
            yield Record(
                form if side else form[::-1], "", self.place, f"{self.place.first}/{number}", is_plural=self.is_plural
            )


def is_compiled(head: bytes) -> bool:
    return head[:4] in _MO_BYTE_ORDERS


def is_catalogue(head: bytes) -> bool:
    return is_compiled(head) or bool(_PO_START.match(head[:20_000].replace(b"\0", b"")))


def without_compiled(paths: list[str]) -> list[str]:
    """The catalogues among some files, but no MO beside the PO that it was made from."""
    sources = {Path(path).with_suffix(".mo") for path in paths if extension(path) == "po"}
    return [path for path in paths if extension(path) in ("po", "mo") and Path(path) not in sources]


@dataclass(frozen=True)
class Catalogue:
    name: str
    content: bytes
    header: dict[str, str]
    lang: str | None  # of the translations
    source: str | None  # of the messages, if the header says

    @classmethod
    def of(cls, path: PathLike, chunks: Iterator[bytes]) -> "Catalogue":
        name, content = display_name(path), b"".join(chunks)
        text = _mo_header(content, name) if is_compiled(content) else _po_header(content)
        header = {key.lower(): value.strip() for key, value in re.findall(r"(?m)^([\w-]+):(.*)", text)}
        lang = catalogue_language(path, header.get("language", ""))
        source = stated_locale(header.get("x-source-language", ""))
        return cls(name, content, header, "sr-Cyrl" if lang == "sr" else lang, source)

    def entries(self, encoding: str | None) -> Any:
        import polib

        declared = re.search(r"charset=(?!CHARSET)([\w.:-]+)", self.header.get("content-type", ""))
        encoding = encoding or (declared[1] if declared else "utf-8")
        try:
            find_codec(encoding)
            if is_compiled(self.content):
                return polib.mofile(self.content, encoding=encoding)
        except (ValueError, OSError) as error:
            raise InputError(f"cannot read {self.name} ({error}); check its charset, or give --encoding") from None
        text = "".join(whole_lines(iter([self.content]), self.name, encoding))
        text = _NOT_LINE_ENDS.sub(" ", _ESCAPES.sub(lambda run: run[1] or _spelt_out(run[0], encoding), text))
        if unclosed := _UNCLOSED.search(text):
            raise self._broken(text.count("\n", 0, unclosed.start()) + 1)
        try:
            return polib.pofile(text + "#\n", encoding="utf-8")  # a comment makes it keep the last entry
        except OSError as error:
            raise self._broken(int(re.findall(r"\(line (\d+)\)", str(error))[-1])) from None

    def singular_form(self) -> int:
        """Which plural form is that for 1. In Arabic it is not the first."""
        with suppress(ValueError, ArithmeticError):  # a template's rule is only a placeholder
            return gettext.c2py(self.header.get("plural-forms", "").rpartition("plural=")[2].strip("; "))(1)
        return 0

    def _broken(self, line: int) -> InputError:
        return InputError(f"{self.name}, line {line}: this is not gettext's PO syntax; `msgfmt --check` tells more")


def read_catalogues(catalogues: list[Catalogue], request: Request) -> tuple[tuple[str, str], Iterator[Record]]:
    """The languages, and the pairs with their ids. Catalogues in other languages are passed over."""
    name = catalogues[0].name + (f" and {len(catalogues) - 1} more" if catalogues[1:] else "")
    source = catalogues[0].source or "en"
    tags = list(dict.fromkeys(catalogue.lang for catalogue in catalogues if catalogue.lang))
    if tags and (unnamed := [catalogue.name for catalogue in catalogues if not catalogue.lang]):
        warn(
            f"catalogues that name no language were left out: {', '.join(unnamed):.300}; fill in their Language header"
        )
        catalogues = [catalogue for catalogue in catalogues if catalogue.lang]
    langs = request.langs or _own_languages(source, tags, request.among, name)
    translated = [lang for lang in langs if lang in PLACEHOLDERS or languages.matching_tags(lang, tags)]
    if len(translated) == 2 and not (match_language(source, langs) or PLACEHOLDERS & {*langs}):
        sides = [_messages(_in_language(catalogues, lang, tags), request.encoding, name) for lang in langs]
        return langs, _numbered(_joined(*sides), name)
    # English may have a catalogue too, and is the messages' language all the same.
    side = 0 if match_language(source, langs) == langs[1] else 1
    if tags and langs[side] not in translated:
        if not translated or match_language(source, langs):
            raise InputError(f"{name} is not in both {' and '.join(langs)}, but in {source} and {', '.join(tags):.300}")
        side = 1 - side
    if not match_language(source, [langs[1 - side]]) and langs[1 - side] not in PLACEHOLDERS:
        warn(f"{name} has no translations into {langs[1 - side]}, so its messages (msgid) are read as that language")
    if request.langs or (request.among and tags[1:]):
        catalogues = _in_language(catalogues, langs[side], tags)
    catalogues = [one for one in catalogues if match_language(one.source or source, [source])]
    messages = _messages(catalogues, request.encoding, name)
    return langs, _numbered((record for message in messages for record in message.records(side)), name)


def _in_language(catalogues: list[Catalogue], lang: str, tags: list[str]) -> list[Catalogue]:
    wanted = [lang] if lang in tags else languages.matching_tags(lang, tags) or tags
    return [catalogue for catalogue in catalogues if catalogue.lang in (None, *wanted)]


def _own_languages(source: str, tags: list[str], among: Sequence[str], name: str) -> tuple[str, str]:
    if len(set(languages.common_names(tags).values())) > 1:
        known = [lang for lang in among if languages.matching_tags(lang, tags) and not match_language(source, [lang])]
        if len(tags := known if len(known) == 1 else tags) > 1:
            raise InputError(
                f"{name} have the languages {source}, {', '.join(tags):.300}; choose two with {CHOOSING_TWO}"
            )
    return languages.short_tags(source, tags[0]) if tags else (languages.short_tag(source), UNNAMED_PAIR[1])


def _messages(catalogues: list[Catalogue], encoding: str | None, name: str) -> Iterator[_Message]:
    messages = skipped = 0
    for catalogue in catalogues:
        singular = catalogue.singular_form()
        entries = catalogue.entries(encoding)
        starts = [max(getattr(entry, "linenum", 0), 1) for entry in entries]
        for entry, (start, following) in zip(entries, pairwise([*starts, _LAST_LINE]), strict=True):
            if entry.obsolete or not entry.msgid.strip() or entry.msgid in _CREDITS:
                continue
            pairs = [] if "fuzzy" in entry.flags else [pair for pair in _forms(entry, singular) if pair[1].strip()]
            messages, skipped = messages + 1, skipped + (not pairs)
            yield _Message(
                entry.msgctxt, list(dict.fromkeys(pairs)), Place(start, following - 1), bool(entry.msgstr_plural)
            )
    if 0 < skipped < messages:
        warn(f"{name}: {skipped:,} of {messages:,} messages are fuzzy or untranslated and were left out")


def _joined(firsts: Iterator[_Message], seconds: Iterator[_Message]) -> Iterator[Record]:
    """Two translations of one message translate each other."""
    known = {(context, message): text for context, forms, *_ in seconds for message, text in reversed(forms)}
    for context, forms, *_ in firsts:
        yield from (Record((text, known[context, form]), "") for form, text in forms if (context, form) in known)


def _numbered(records: Iterator[Record], name: str) -> Iterator[Record]:
    count = 0
    for count, record in enumerate(records, 1):
        yield record._replace(id=str(count))
    if not count:
        raise InputError(f"{name} has no translations, as a template (POT) has none; give a translated PO or MO file")


def _forms(entry: Any, singular: int) -> list[tuple[str, str]]:
    if not (forms := entry.msgstr_plural):
        return [(entry.msgid, entry.msgstr)]
    plurals = [text for form, text in forms.items() if form != singular or len(forms) == 1]
    return [(entry.msgid, forms.get(singular, "")), *((entry.msgid_plural, text) for text in plurals)]


def _spelt_out(run: str, encoding: str) -> str:
    """Octal and hex escapes are bytes in the file's charset. A character may go on in the next line's string."""
    import polib

    spelt = re.sub(r'["\s]', "", run).encode().decode("unicode_escape").encode("latin-1")
    return polib.escape(spelt.decode(encoding, "replace")) + "".join(re.findall(r'"\s+"', run))


def _po_header(content: bytes) -> str:
    found = _PO_HEADER.search(content[:100_000].replace(b"\0", b"").decode("latin-1"))
    return re.sub(r'"\s*"', "", found[1]).strip().strip('"').replace("\\n", "\n") if found else ""


def _mo_header(content: bytes, name: str) -> str:
    """Also checks that the strings lie within the file, which polib does not."""
    order = _MO_BYTE_ORDERS[content[:4]]
    with suppress(struct.error):
        count, *tables = struct.unpack_from(f"{order}3I", content, 8)
        spans = [struct.unpack_from(f"{order}2I", content, table + 8 * n) for n in range(count) for table in tables]
        if max([sum(size for size, _ in spans), *map(sum, spans)]) < len(content):
            return content[spans[1][1] : sum(spans[1])].decode("latin-1") if spans and not spans[0][0] else ""
    raise InputError(f"{name} is a truncated or damaged MO file; compile or copy it again")
