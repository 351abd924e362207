"""Read subtitles: SubRip (.srt), WebVTT (.vtt), SubStation Alpha (.ass, .ssa) and YouTube's SBV.

Each cue becomes one line of text, without its number, times and markup. Every format loses only its own markup, so a
backslash is text in WebVTT, and angle brackets are text in SubStation Alpha. That format calls its files scripts, and
so do the names here.
"""

import html
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from multivec.base.errors import InputError
from multivec.base.text.cues import Cue, Subtitles

EXTENSIONS = ("srt", "vtt", "ass", "ssa", "sbv")

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3}))?"  # the groups are hours, minutes, seconds and fraction
_ARROW_TIMING = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?!\S)")
_SBV_TIMING = re.compile(rf"(?m)\s*(?=\d+:\d\d:\d\d\.){_TIME},{_TIME}\s*$")
# A malformed timing line, which is a time followed by an arrow. "10:30 -> lunch" does not match, since it may be text.
_BROKEN_TIMING = re.compile(r"\d+:\d\d(\S*\s*--+>|[:,.]\d\S*\s*->)")
# A line with only one time. It is a malformed timing line if it stands where one is expected.
_LONE_TIME = re.compile(r"\d+:\d\d:\d\d[,.]\d+[\s-]*$")

_SUBRIP_OR_WEBVTT_START = re.compile(rf"\s*(WEBVTT(?!\S)|\d+\s+{_ARROW_TIMING.pattern})")
_SCRIPT_START = re.compile(r"(?i)\s*\[Script Info]")
_SCRIPT_EVENTS = re.compile(r"(?m)^\[Events]\s*Format:")

_HTML_BREAK = re.compile(r"(?i)<br ?/?>")
_RUBY_TEXT = r"<rt\b[^<>]*>[^<]*"  # spells out the reading of the characters before it
_WEBVTT_TAG = re.compile(rf"{_RUBY_TEXT}|</?[a-zA-Z][^<>]*>|<\d[\d:.]+>")
# SubRip cannot escape "<", so only HTML's formatting tags count as markup. Players also obey {\an8} and {y:i}.
_SUBRIP_TAG = re.compile(
    rf"(?i){_RUBY_TEXT}|</?(?:[bius]|font|span|em|strong|su[bp]|ruby|rt|c(?:\.[\w.-]+)?)(?:\s+[\w-]+\s*=[^<>]*)?\s*>"
    r"|\{(?:\\|y:)[^{}]*\}"
)
_SBV_BREAK = re.compile(r"(?i)\[br]")
_SCRIPT_BREAK = re.compile(r"\\[Nnh]")
_SCRIPT_DRAWING = r"\{[^{}]*\\p[1-9][^{}]*\}.*?(?=\{[^{}]*\\p0|$)"  # the text from \p1 to \p0 is drawing commands
_SCRIPT_OVERRIDE = re.compile(rf"{_SCRIPT_DRAWING}|\{{[^{{}}]*\}}")

# Captions are rolling (see `_without_rolling_repeats`) if more than this share of the cues lasts under so many seconds.
_ROLLING_SHARE = 0.25
_INSTANT = 0.02


class _CueFormat(NamedTuple):
    """A format in which each cue is a timing line followed by lines of text."""

    timing: re.Pattern[str]
    example: str  # a timing line, for error messages
    expects_timing: Callable[[list[str]], bool]  # whether a timing line must follow these lines
    text: Callable[[list[str], bool], str]  # takes the lines up to the next timing line, and whether the cue is last


def are_subtitles(head: str) -> bool:
    """Tell whether a text begins as a subtitle file does."""
    return any(start.match(head[:1000]) for start in (_SUBRIP_OR_WEBVTT_START, _SCRIPT_START, _SBV_TIMING))


def read_subtitles(content: str, name: str) -> Subtitles:
    """Parse a whole file. Its content decides the format, and `name` is used in messages."""
    if _SCRIPT_START.match(content) or _SCRIPT_EVENTS.search(content):
        cues, texts = _read_script(content, name)
    elif content.lstrip().startswith("WEBVTT"):
        cues, texts = _read_cues(content, name, _WEBVTT)
    else:
        cues, texts = _read_cues(content, name, _SBV if _SBV_TIMING.match(content) else _SUBRIP)
        if not cues and content.strip():
            raise InputError(
                f"{name}, line 1: these are not subtitles, since no line has a cue's two times; "
                "if the file is plain text, give it a name that ends in .txt"
            )
    return Subtitles(name, list(texts), cues)


def check_same_cues(first: Subtitles, second: Subtitles) -> None:
    """Refuse two files whose cues cannot be paired in order.

    Translators cut a film's speech differently, so equal numbers of cues prove nothing. Two paired cues must overlap
    for more than half of the shorter one's time.
    """
    for one, other in zip(first.cues, second.cues, strict=False):
        if (one.start, one.end) == (other.start, other.end):
            continue
        overlap = min(one.end, other.end) - max(one.start, other.start)
        shorter = min(one.end - one.start, other.end - other.start)
        if overlap <= shorter / 2:
            raise InputError(
                f"{first.name}, line {one.line} and {second.name}, line {other.line} are not shown at the same time, "
                "so their cues cannot be paired in order; first match their sentences with `multivec pair`"
            )


def _read_cues(content: str, name: str, cue_format: _CueFormat) -> tuple[list[Cue], Iterable[str]]:
    lines = content.split("\n")
    cues: list[Cue] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if timing := cue_format.timing.match(line):
            cues.append(_cue(number, timing))
        elif _BROKEN_TIMING.match(line) or (
            _LONE_TIME.match(line) and cue_format.expects_timing(lines[cues[-1].line if cues else 0 : number - 1])
        ):
            raise InputError(f"{name}, line {number}: cannot read the cue's times; write them as {cue_format.example}")
    # A cue's text lies between its timing line and the next. Lines count from 1, so `lines[start]` follows the first.
    bounds = itertools.pairwise([*(cue.line for cue in cues), len(lines) + 1])
    texts = (cue_format.text(lines[start : end - 1], end > len(lines)) for start, end in bounds)
    instant_cue_count = sum(0 < cue.end - cue.start < _INSTANT for cue in cues)
    return cues, _without_rolling_repeats(texts) if instant_cue_count > _ROLLING_SHARE * len(cues) else texts


def _read_script(content: str, name: str) -> tuple[list[Cue], Iterable[str]]:
    """Read SubStation Alpha, which lists its dialogue in any order and repeats a line for each layer of an effect."""
    distinct: dict[tuple[float, float, str], Cue] = {}
    fields: list[str] = []
    for number, line in enumerate(content.split("\n"), 1):
        kind, _, values = line.strip().partition(":")
        if kind == "Format":
            fields = [field.strip().lower() for field in values.split(",")]
        elif kind == "Dialogue":
            event = dict(zip(fields, values.split(",", len(fields) - 1), strict=False))
            timing = _ARROW_TIMING.match(f"{event.get('start')}-->{event.get('end')}".strip())
            if "text" not in event or not timing:
                raise InputError(
                    f"{name}, line {number}: this Dialogue lacks a Start, End or Text; give it the fields of the "
                    "Format line above it, with times such as 0:00:01.00"
                )
            cue = _cue(number, timing)
            text = _single_spaced(_SCRIPT_BREAK.sub(" ", _SCRIPT_OVERRIDE.sub("", event["text"])))
            if text:
                distinct.setdefault((cue.start, cue.end, text), cue)
    in_order = sorted(distinct, key=lambda key: distinct[key].start)
    return [distinct[key] for key in in_order], [text for _, _, text in in_order]


def _without_rolling_repeats(texts: Iterator[str]) -> Iterator[str]:
    """Remove from each cue the text that the one before it has shown.

    YouTube's automatic captions show each line three times: as it is spoken, for an instant, and above the next.
    """
    shown = ""
    for text in texts:
        new = f"{text} ".removeprefix(f"{shown} ").strip()
        shown = new or shown
        yield new


def _cue(line: int, timing: re.Match[str]) -> Cue:
    parts = timing.groups(default="0")
    start, end = parts[:4], parts[4:]
    return Cue(line, _seconds(*start), _seconds(*end))


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")


def _subrip_text(lines: list[str], is_last: bool) -> str:
    lines = [line for line in lines if line.strip()]
    if not is_last and _ends_with_number(lines):  # that is the next cue's number
        lines.pop()
    return _without_tags(" ".join(lines), _SUBRIP_TAG)


def _webvtt_text(lines: list[str], _is_last: bool) -> str:
    """A cue ends at an empty line. Notes, styles and the next cue's name may follow that."""
    if not lines or not lines[0].strip("\r"):  # a first line of one space, as YouTube writes, is not empty
        return ""
    return _without_tags(" ".join([lines[0], *itertools.takewhile(str.strip, lines[1:])]), _WEBVTT_TAG)


def _sbv_text(lines: list[str], _is_last: bool) -> str:
    return _single_spaced(html.unescape(_SBV_BREAK.sub(" ", " ".join(lines))))


def _without_tags(text: str, tag: re.Pattern[str]) -> str:
    return _single_spaced(html.unescape(tag.sub("", _HTML_BREAK.sub(" ", text))))


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _ends_with_number(lines: list[str]) -> bool:
    return next(filter(None, map(str.strip, reversed(lines))), "").isdecimal()


def _ends_with_empty_line(lines: list[str]) -> bool:
    return bool(lines) and not lines[-1].strip()


_SUBRIP = _CueFormat(_ARROW_TIMING, "00:00:01,000 --> 00:00:03,000", _ends_with_number, _subrip_text)
_SBV = _CueFormat(_SBV_TIMING, "0:00:01.000,0:00:03.000", _ends_with_empty_line, _sbv_text)
# In WebVTT, any line without an arrow is text, a note or a cue's name.
_WEBVTT = _CueFormat(_ARROW_TIMING, "00:00:01.000 --> 00:00:03.000", lambda _: False, _webvtt_text)
