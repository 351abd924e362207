"""Reading gettext catalogues as pairs, with one for each translated message and each of its plural forms.

A project has a catalogue for each language. Its messages (msgid) are in the source language, which is English unless
the header says otherwise. A pair is a message and its translation, or two translations of the same message.
"""

import gettext
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from multivec.base.errors import InputError, NoPairsError, warn
from multivec.base.system.decoding import find_codec
from multivec.base.system.files import PathLike, display_name, extension
from multivec.base.text import languages
from multivec.base.text.languages import CHOOSING_TWO, PLACEHOLDERS, UNNAMED_PAIR, match_language
from multivec.data.io.file_names import catalogue_language, stated_locale
from multivec.data.io.formats.gettext import mo, po
from multivec.data.io.formats.gettext.message import Message, declared_charset
from multivec.data.io.records import Place, Record
from multivec.data.io.tables.layout import Request

EXTENSIONS = ("po", "pot", "mo")

# Translators answer these messages with their own names, not with a translation.
_CREDITS = {"translator-credits", "translator_credits", "Your names", "Your emails"}

# A message with its distinct (source, translation) pairs. It has several only if it has plural forms.
_Translated = tuple[Message, list[tuple[str, str]]]


def is_catalogue(head: bytes) -> bool:
    return mo.is_mo(head) or po.is_po(head)


def catalogue_paths(paths: list[str]) -> list[str]:
    """Pick the PO and MO files, but no MO file beside the PO file that it was compiled from."""
    compiled = {Path(path).with_suffix(".mo") for path in paths if extension(path) == "po"}
    return [path for path in paths if extension(path) in ("po", "mo") and Path(path) not in compiled]


@dataclass(frozen=True)
class Catalogue:
    """A PO or MO file whose header has been read."""

    name: str
    content: bytes
    header: dict[str, str]  # the header's fields, by their names in lower case
    lang: str | None  # the language of the translations
    source_lang: str | None  # the language of the messages, if the header names it

    @classmethod
    def open(cls, path: PathLike, chunks: Iterator[bytes]) -> "Catalogue":
        name, content = display_name(path), b"".join(chunks)
        header = mo.read_header(content, name) if mo.is_mo(content) else po.read_header(content)
        lang = catalogue_language(path, header.get("language", ""))
        if lang == "sr":  # gettext calls Serbian in Latin letters sr@latin
            lang = "sr-Cyrl"
        return cls(name, content, header, lang, stated_locale(header.get("x-source-language", "")))

    def messages(self, encoding: str | None) -> list[Message]:
        encoding = encoding or declared_charset(self.header) or "utf-8"
        try:
            find_codec(encoding)
        except InputError as error:
            raise self._charset_error(error) from None
        read = mo.read_messages if mo.is_mo(self.content) else po.read_messages
        try:
            return list(read(self.content, self.name, encoding))
        except UnicodeError as error:
            raise self._charset_error(error) from None

    def singular_form(self) -> int:
        """Return the index of the plural form that is used for 1. In Arabic it is not the first."""
        rule = self.header.get("plural-forms", "").rpartition("plural=")[2].strip("; ")
        with suppress(ValueError, ArithmeticError):  # a template's rule is only a placeholder
            return gettext.c2py(rule)(1)
        return 0

    def _charset_error(self, error: Exception) -> InputError:
        return InputError(f"cannot read {self.name} ({error}); check its charset, or give --encoding")


def read_catalogues(catalogues: list[Catalogue], request: Request) -> tuple[tuple[str, str], Iterator[Record]]:
    """Return the two languages and their pairs. Catalogues in other languages are skipped."""
    name = catalogues[0].name + (f" and {len(catalogues) - 1} more" if len(catalogues) > 1 else "")
    source_lang = catalogues[0].source_lang or "en"
    tags = list(dict.fromkeys(catalogue.lang for catalogue in catalogues if catalogue.lang))
    if tags and (unnamed := [catalogue.name for catalogue in catalogues if not catalogue.lang]):
        warn(
            f"catalogues that name no language were left out: {', '.join(unnamed):.300}; fill in their Language header"
        )
        catalogues = [catalogue for catalogue in catalogues if catalogue.lang]
    langs = request.langs or _default_languages(source_lang, tags, request.model_langs, name)

    # If neither language is that of the messages, two catalogues are joined, as de.po and fr.po for de and fr.
    includes_source = match_language(source_lang, langs) or PLACEHOLDERS & {*langs}
    if not includes_source and all(languages.matching_tags(lang, tags) for lang in langs):
        sides = [_translated(_in_language(catalogues, lang, tags), request.encoding, name) for lang in langs]
        return langs, _numbered(_joined_by_message(*sides), name)

    translation_side = _translation_side(langs, source_lang, tags, name)
    if request.langs or (request.model_langs and len(tags) > 1):
        catalogues = _in_language(catalogues, langs[translation_side], tags)
    catalogues = [
        catalogue for catalogue in catalogues if match_language(catalogue.source_lang or source_lang, [source_lang])
    ]
    return langs, _numbered(_records(_translated(catalogues, request.encoding, name), translation_side), name)


def _default_languages(source_lang: str, tags: list[str], model_langs: Sequence[str], name: str) -> tuple[str, str]:
    """Choose the languages when the user names none. Among several target languages, a model's language wins."""
    if not tags:
        return languages.short_tag(source_lang), UNNAMED_PAIR[1]
    if len(set(languages.common_names(tags).values())) == 1:
        return languages.short_tags(source_lang, tags[0])
    shared = [
        lang for lang in model_langs if languages.matching_tags(lang, tags) and not match_language(source_lang, [lang])
    ]
    if len(shared) != 1:
        raise InputError(
            f"{name} have the languages {source_lang}, {', '.join(tags):.300}; choose two with {CHOOSING_TWO}"
        )
    return languages.short_tags(source_lang, shared[0])


def _translation_side(langs: tuple[str, str], source_lang: str, tags: list[str], name: str) -> int:
    """Decide which of the two languages is that of the translations (msgstr): 0 or 1."""
    # The source language is read from the msgids, even if there is also a catalogue for it, such as en.po.
    side = 0 if match_language(source_lang, langs) == langs[1] else 1
    with_catalogue = [lang for lang in langs if lang in PLACEHOLDERS or languages.matching_tags(lang, tags)]
    if tags and langs[side] not in with_catalogue:
        if not with_catalogue or match_language(source_lang, langs):
            raise NoPairsError(
                f"{name} is not in both {' and '.join(langs)}, but in {source_lang} and {', '.join(tags):.300}"
            )
        side = 1 - side
    msgid_lang = langs[1 - side]
    if not match_language(source_lang, [msgid_lang]) and msgid_lang not in PLACEHOLDERS:
        warn(f"{name} has no translations into {msgid_lang}, so its messages (msgid) are read as that language")
    return side


def _in_language(catalogues: list[Catalogue], lang: str, tags: list[str]) -> list[Catalogue]:
    """Return the catalogues in a language, and those that name none. If no tag matches the language, return all."""
    wanted = [lang] if lang in tags else languages.matching_tags(lang, tags) or tags
    return [catalogue for catalogue in catalogues if catalogue.lang in (None, *wanted)]


def _translated(catalogues: list[Catalogue], encoding: str | None, name: str) -> Iterator[_Translated]:
    """Yield the messages that have a finished translation, and warn of the others."""
    total = skipped = 0
    for catalogue in catalogues:
        singular_form = catalogue.singular_form()
        for message in catalogue.messages(encoding):
            if not message.msgid.strip() or message.msgid in _CREDITS:
                continue
            total += 1
            pairs = [pair for pair in _pairs(message, singular_form) if pair[1].strip()]
            if pairs and "fuzzy" not in message.flags:
                yield message, list(dict.fromkeys(pairs))
            else:
                skipped += 1
    if 0 < skipped < total:
        warn(f"{name}: {skipped:,} of {total:,} messages are fuzzy or untranslated and were left out")


def _pairs(message: Message, singular_form: int) -> list[tuple[str, str]]:
    """Pair the msgid with the singular form, and the msgid_plural with the others. A lone form translates both."""
    forms = message.translations
    if message.msgid_plural is None:
        return [(message.msgid, forms.get(0, ""))]
    plurals = [text for form, text in forms.items() if form != singular_form or len(forms) == 1]
    return [(message.msgid, forms.get(singular_form, "")), *((message.msgid_plural, text) for text in plurals)]


def _records(messages: Iterator[_Translated], translation_side: int) -> Iterator[Record]:
    for number, (message, pairs) in enumerate(messages, 1):
        for form, pair in enumerate(pairs):
            yield Record(
                pair if translation_side == 1 else pair[::-1],
                id="",
                place=Place(message.first_line, message.first_line),
                context=f"{number}/{form}",  # the program uses every message, so none is a duplicate
                line=message.msgid_line,
                format_flag=message.format_flag,
                plural_group=0 if message.msgid_plural is None else number,
            )


def _joined_by_message(firsts: Iterator[_Translated], seconds: Iterator[_Translated]) -> Iterator[Record]:
    """Pair the translations that two languages have for the same message."""
    # Where several plural forms translate one source, the first is used.
    second_texts = {(message.context, source): text for message, pairs in seconds for source, text in reversed(pairs)}
    for number, (message, pairs) in enumerate(firsts, 1):
        plural_group = 0 if message.msgid_plural is None else number
        for source, first_text in pairs:
            if second_text := second_texts.get((message.context, source)):
                yield Record((first_text, second_text), "", format_flag=message.format_flag, plural_group=plural_group)


def _numbered(records: Iterator[Record], name: str) -> Iterator[Record]:
    """Give each record its number from 1 as its id. It is an error if there are none."""
    count = 0
    for count, record in enumerate(records, 1):
        yield record._replace(id=str(count))
    if not count:
        raise NoPairsError(
            f"{name} has no finished translations, as a template (POT) has none; give a translated PO or MO file"
        )
