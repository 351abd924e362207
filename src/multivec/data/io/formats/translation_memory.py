"""Pairs in two chosen languages from the units of a translation memory, TMX or XLIFF."""

import functools
import itertools
from collections.abc import Iterable, Iterator

from multivec.base.errors import InputError, warn
from multivec.base.text import languages
from multivec.base.text.languages import (
    CHOOSING_TWO,
    UNNAMED,
    UNNAMED_PAIR,
    language_named,
    match_language,
    matching_tags,
    short_tag,
)
from multivec.data.io.formats import tmx, xliff
from multivec.data.io.formats.inline_codes import trados_codes
from multivec.data.io.formats.xml_parsing import UNITS, Unit, elements, local_name
from multivec.data.io.parallel_files import PairFile
from multivec.data.io.records import Place, Record
from multivec.data.io.tables.layout import Request

_SAMPLE = 1000  # translated units that tell the languages


def read_memory(chunks: Iterator[bytes], name: str, request: Request) -> PairFile:
    units = _units(chunks, name, request.encoding)
    sample: list[Unit] = []
    untranslated = 0
    for unit in units:
        if len(unit.texts) < 2:
            untranslated += 1
            continue
        sample.append(unit)
        if len(sample) == _SAMPLE:
            break
    if not sample:
        raise InputError(f"{name} is XML, but holds no translations: TMX or XLIFF units with a source and a target")
    tags = list(dict.fromkeys(text.lang for unit in sample for text in unit.texts if text.lang))
    langs = request.langs or _only_languages(tags, sample[0], name, request)
    return PairFile(langs, _pairs(itertools.chain(sample, units), langs, tags, name, untranslated))


def _units(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[Unit]:
    source, codes, number = "", {}, 0
    for element in elements(chunks, name, encoding, ("header", *UNITS)):
        if (kind := local_name(element)) == "header":
            source, codes = element.get("srclang", ""), trados_codes(element)
        elif not any(local_name(outer) in UNITS for outer in element.iterancestors()):
            number += 1
            yield from [tmx.unit(element, number, source)] if kind == "tu" else xliff.units(element, number, codes)


def _only_languages(tags: list[str], first: Unit, name: str, request: Request) -> tuple[str, str]:
    spelt = list(dict.fromkeys(language_named(tag) or tag for tag in tags))
    short = list(dict.fromkeys(languages.common_names(map(short_tag, tags)).values()))
    if len(short) == 2:
        return short[0], short[1]
    if len(spelt) == 2:
        return languages.short_tags(*spelt)
    if len(spelt) > 2:
        if request.lang != UNNAMED:  # only that side is read, so any other will do, and the source is in most units
            return request.lang, next(tag for tag in spelt if tag != match_language(request.lang, spelt))
        known = [lang for tag in spelt for lang in request.among if tag in matching_tags(lang, spelt)]
        if len(known := list(dict.fromkeys(known))) == 2:
            return known[0], known[1]
        raise InputError(f"{name} has the languages {', '.join(spelt)}; choose two with {CHOOSING_TWO}")
    source, target = first.texts[0].lang, first.texts[1].lang
    if source and target:
        return UNNAMED_PAIR
    return short_tag(source) or UNNAMED_PAIR[0], short_tag(target) or UNNAMED_PAIR[1]


def _pairs(units: Iterable[Unit], langs: tuple[str, str], tags: list[str], name: str, skipped: int) -> Iterator[Record]:
    seen = dict.fromkeys(tags)

    @functools.lru_cache(1000)
    def places(has: tuple[str, ...]) -> tuple[int, int] | None:
        seen.update(dict.fromkeys(filter(None, has)))
        if len(has) == 2 and has[0].lower() == has[1].lower() and len(tags) < 2:
            return 0, 1
        # Matched against the whole file's tags, so that zh-TW never stands in for a zh-CN that is there.
        choices = [
            [has.index(tag) for tag in [*matching_tags(lang, [*tags, *has]), ""] if tag in has] for lang in langs
        ]
        return next(((first, second) for first, second in itertools.product(*choices) if first != second), None)

    pairs = 0
    for unit in units:
        if place := places(tuple(text.lang for text in unit.texts[:200])):
            pairs += 1
            first, second = unit.texts[place[0]], unit.texts[place[1]]
            part = unit.texts[max(place)].part  # never the source
            further = sorted(text[:3] for n, text in enumerate(unit.texts) if n not in place) if part else ""
            yield Record(
                (first.text, second.text),
                unit.id or str(pairs),
                Place(unit.number, part, segments=unit.segments, row_stays=bool(part)),
                f"{first.codes}{unit.context}{further}",
                first.codes != second.codes,
                third_source=unit.texts[0].lang if unit.has_source and 0 not in place else "",
            )
        else:
            skipped += 1
    if not pairs:
        raise InputError(f"{name} has no unit in both {' and '.join(langs)}; its languages are {', '.join(seen):.300}")
    if skipped:
        warn(
            f"{name}: {skipped:,} of {pairs + skipped:,} units lack {' or '.join(langs)}, or are marked as not "
            "translated, and were not read"
        )
