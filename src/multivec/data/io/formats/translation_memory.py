"""Reading the pairs of two chosen languages in a TMX or XLIFF file, whose units may hold any number of languages."""

import functools
import itertools
from collections.abc import Iterable, Iterator

from multivec.base.errors import InputError, NoPairsError, warn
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
from multivec.data.io.formats import tmx
from multivec.data.io.formats.inline_codes import codes_differ
from multivec.data.io.formats.units import TranslationUnit, stream_units
from multivec.data.io.formats.xliff import XliffReader
from multivec.data.io.formats.xml_parsing import local_name
from multivec.data.io.records import Place, Record
from multivec.data.io.tables.layout import Request

# The file's languages are taken from this many translated units at its start.
_SAMPLE_SIZE = 1000
# The most texts of one unit that are searched for the two languages.
_MAX_TEXTS = 200


class _UnitIds:
    """Gives a unit without an id one that does not pass for another unit's.

    In a file without ids, that is the pair's number. Beside units that have ids, it is a phrase such as "unit 7".
    """

    def __init__(self, name: str, has_own_ids: bool) -> None:
        self._name, self._has_own_ids = name, has_own_ids

    def of(self, unit: TranslationUnit, pair_number: int) -> str:
        if not unit.id:
            return f"unit {unit.number}" if self._has_own_ids else str(pair_number)
        if not self._has_own_ids:  # The file is read as a stream, so the earlier pairs have their numbers already.
            self._has_own_ids = True
            warn(
                f"{self._name}, line {unit.line}: this is the first unit with an id, so the {pair_number - 1:,} pairs "
                "before it go by their numbers, which may equal later ids; give every unit an id"
            )
        return unit.id


def read_memory(chunks: Iterator[bytes], name: str, request: Request) -> tuple[tuple[str, str], Iterator[Record]]:
    """Return the two languages and their pairs. Units that lack one of them are skipped, with a warning."""
    units = _read_units(chunks, name, request.encoding)
    sample: list[TranslationUnit] = []
    untranslated = 0
    for unit in units:
        if len(unit.texts) < 2:
            untranslated += 1
            continue
        sample.append(unit)
        if len(sample) == _SAMPLE_SIZE:
            break
    if not sample:
        raise NoPairsError(
            f"{name} is XML, but holds no translations: TMX or XLIFF units with a source and a finished target"
        )
    tags = list(dict.fromkeys(text.lang for unit in sample for text in unit.texts if text.lang))
    langs = request.langs or _default_languages(tags, sample[0], name, request)
    ids = _UnitIds(name, has_own_ids=any(unit.id for unit in sample))
    return langs, _records(itertools.chain(sample, units), langs, tags, name, untranslated, ids)


def _read_units(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[TranslationUnit]:
    source_lang, xliff_reader = "", XliffReader()
    for element, number, line in stream_units(chunks, name, encoding):
        kind = local_name(element)
        if kind == "header":
            source_lang = element.get("srclang", "")
            xliff_reader.read_header(element)
        elif kind == "tu":
            yield tmx.read_unit(element, number, line, source_lang)
        else:
            yield from xliff_reader.read_unit(element, number, line)


def _default_languages(tags: list[str], first_unit: TranslationUnit, name: str, request: Request) -> tuple[str, str]:
    """Choose the languages when the user names none."""
    without_regions = list(dict.fromkeys(languages.common_names(map(short_tag, tags)).values()))
    if len(without_regions) == 2:
        return without_regions[0], without_regions[1]
    full_tags = list(dict.fromkeys(language_named(tag) or tag for tag in tags))
    if len(full_tags) == 2:  # two regions of one language
        return languages.short_tags(*full_tags)
    if len(full_tags) > 2:
        return _two_of_many(full_tags, name, request)
    source_lang, target_lang = first_unit.texts[0].lang, first_unit.texts[1].lang
    if source_lang and target_lang:  # both sides have the same tag
        return UNNAMED_PAIR
    return short_tag(source_lang) or UNNAMED_PAIR[0], short_tag(target_lang) or UNNAMED_PAIR[1]


def _two_of_many(tags: list[str], name: str, request: Request) -> tuple[str, str]:
    """Choose two of a file's many languages: the one that a `Text` asks for and any other, or else the model's two."""
    if request.lang != UNNAMED:
        # Only this side is read, so any other will do. The first is the source, which most units have.
        return request.lang, next(tag for tag in tags if tag != match_language(request.lang, tags))
    shared_langs = list(
        dict.fromkeys(lang for tag in tags for lang in request.model_langs if tag in matching_tags(lang, tags))
    )
    if len(shared_langs) != 2:
        raise InputError(f"{name} has the languages {', '.join(tags)}; choose two with {CHOOSING_TWO}")
    return shared_langs[0], shared_langs[1]


def _records(
    units: Iterable[TranslationUnit],
    langs: tuple[str, str],
    file_tags: list[str],
    name: str,
    skipped: int,
    ids: _UnitIds,
) -> Iterator[Record]:
    """Yield a record for each unit that has both languages. `skipped` units have already been left out."""
    seen_tags = dict.fromkeys(file_tags)  # an ordered set, for the error message

    @functools.lru_cache(1000)
    def positions(unit_tags: tuple[str, ...]) -> tuple[int, int] | None:
        seen_tags.update(dict.fromkeys(filter(None, unit_tags)))
        return _language_positions(unit_tags, langs, file_tags)

    count = 0
    for unit in units:
        if pair := positions(tuple([text.lang for text in unit.texts[:_MAX_TEXTS]])):
            count += 1
            yield _record(unit, pair, ids.of(unit, count))
        else:
            skipped += 1
    if not count:
        raise NoPairsError(
            f"{name} has no unit in both {' and '.join(langs)}; its languages are {', '.join(seen_tags):.300}"
        )
    if skipped:
        warn(
            f"{name}: {skipped:,} of {count + skipped:,} units lack {' or '.join(langs)}, or are marked as not "
            "translated or as rejected, and were not read"
        )


def _language_positions(
    unit_tags: tuple[str, ...], langs: tuple[str, str], file_tags: list[str]
) -> tuple[int, int] | None:
    """Find which two of a unit's texts are in the wanted languages. A text without a tag can stand for either."""
    if len(unit_tags) == 2 and unit_tags[0].lower() == unit_tags[1].lower() and len(file_tags) < 2:
        return 0, 1  # The file gives both sides the same tag, so only their order tells them apart.
    candidates = []
    for lang in langs:
        # The match is made among the whole file's tags, so that zh-TW is never read as a zh-CN that other units have.
        acceptable = [*matching_tags(lang, [*file_tags, *unit_tags]), ""]
        candidates.append([unit_tags.index(tag) for tag in acceptable if tag in unit_tags])
    return next(((first, second) for first, second in itertools.product(*candidates) if first != second), None)


def _record(unit: TranslationUnit, positions: tuple[int, int], unit_id: str) -> Record:
    first, second = unit.texts[positions[0]], unit.texts[positions[1]]
    source, translation = (first, second) if positions[0] < positions[1] else (second, first)
    # A unit is a duplicate only if its inline codes and its other languages repeat too.
    context = unit.context
    if first.codes.in_segment:
        context += str([code.identity for code in first.codes.in_segment])
    if len(unit.texts) > 2:
        others = (text for position, text in enumerate(unit.texts) if position not in positions)
        context += str(sorted((text.lang, text.text, text.codes.in_segment) for text in others))
    return Record(
        (first.text, second.text),
        unit_id,
        Place(unit.number, translation.part, row_stays=bool(translation.part)),
        context,
        codes_differ(source.codes, translation.codes),
        third_source=unit.texts[0].lang if unit.has_source and 0 not in positions else "",
        line=unit.line,
        plural_group=unit.plural_group,
    )
