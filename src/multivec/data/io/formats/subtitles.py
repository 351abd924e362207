"""SubRip, WebVTT, SubStation Alpha and YouTube's SBV: a cue is a line, without its number, times and tags."""

import html
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from multivec.base.errors import InputError

EXTENSIONS = ("srt", "vtt", "ass", "ssa", "sbv")

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3}))?"
_TIMES = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?!\S)")
_BROKEN_TIMES = re.compile(r"\d+:\d\d\S*\s*-+>|\d+:\d\d:\d\d[,.]\d+[\s-]*$")
_SBV_TIMES = re.compile(rf"(?m)\s*(?=\d+:\d\d:\d\d\.){_TIME},{_TIME}\s*$")
_SCRIPT = re.compile(r"(?i)\s*\[Script Info]")
_START = re.compile(rf"\s*(WEBVTT(?!\S)|\d+\s+{_TIMES.pattern})")
_BREAK = re.compile(r"(?i)<br ?/?>|\[br]|\\[Nh]")
_OVERRIDE = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}.*?(?=\{[^{}]*\\p0|$)|\{[^{}]*\}")  # \p1 to \p0 is a drawing
_TAG = re.compile(r"<rt\b[^<>]*>[^<]*|</?[a-zA-Z][^<>]*>|<\d[\d:.]+>|\{(\\|[yY]:)[^{}]*\}")  # rt spells out a reading


class Cue(NamedTuple):
    line: int
    start: float
    end: float


class Subtitles(str):
    """A whole file as one block, which knows when each line is shown."""

    name: str
    cues: list[Cue]


def are_subtitles(head: str) -> bool:
    return any(start.match(head[:1000]) for start in (_START, _SCRIPT, _SBV_TIMES))


def read_subtitles(content: str, name: str) -> Subtitles:
    is_script = _SCRIPT.match(content) or re.search(r"(?m)^\[Events]\s*Format:", content)
    cues, texts = _events(content, name) if is_script else _cues(content, name)
    subtitles = Subtitles("".join(f"{text}\n" for text in texts))
    subtitles.name, subtitles.cues = name, cues
    return subtitles


def _cues(content: str, name: str) -> tuple[list[Cue], Iterable[str]]:
    """Of the formats that give the times a line of their own."""
    lines, cues = content.split("\n"), []
    is_webvtt, is_sbv = content.lstrip().startswith("WEBVTT"), bool(_SBV_TIMES.match(content))
    for number, line in enumerate(map(str.strip, lines), 1):
        if times := (_SBV_TIMES if is_sbv else _TIMES).match(line):
            cues.append(_cue(number, times))
        elif _BROKEN_TIMES.match(line):
            right = "0:00:01.000,0:00:03.000" if is_sbv else "00:00:01,000 --> 00:00:03,000"
            raise InputError(f"{name}, line {number}: a cue's times are written {right}")
    if not cues and not is_webvtt and content.strip():
        raise InputError(f"{name}, line 1: these are not subtitles, since no line has a cue's two times")
    bounds = itertools.pairwise([*(cue.line for cue in cues), len(lines) + 1])
    texts = (_text(lines[start : end - 1], is_webvtt, not is_sbv and end <= len(lines)) for start, end in bounds)
    return cues, _unrolled(texts) if 4 * sum(0 < cue.end - cue.start < 0.02 for cue in cues) > len(cues) else texts


def _events(content: str, name: str) -> tuple[list[Cue], Iterable[str]]:
    """A script lists its dialogue in any order, and repeats a line for each layer of an effect."""
    found: dict[tuple[float, float, str], Cue] = {}
    fields: list[str] = []
    for number, line in enumerate(content.split("\n"), 1):
        kind, _, values = line.strip().partition(":")
        if kind == "Format":
            fields = [field.strip().lower() for field in values.split(",")]
        elif kind == "Dialogue":
            event = dict(zip(fields, values.split(",", len(fields) - 1), strict=False))
            if "text" not in event or not (times := _TIMES.match(f"{event.get('start')}-->{event.get('end')}".strip())):
                raise InputError(f"{name}, line {number}: a Dialogue needs the Start, End and Text of its Format line")
            cue = _cue(number, times)
            found.setdefault((cue.start, cue.end, _plain(_OVERRIDE.sub("", event["text"]))), cue)
    shown = sorted((key for key in found if key[2]), key=lambda key: key[0])
    return [found[key] for key in shown], [text for *_, text in shown]


def _unrolled(texts: Iterator[str]) -> Iterator[str]:
    """YouTube's automatic captions show each line three times: as it is spoken, for an instant, and above the next."""
    shown = ""
    for text in texts:
        new = f"{text} ".removeprefix(f"{shown} ").strip()
        shown = new or shown
        yield new


def _cue(line: int, times: re.Match[str]) -> Cue:
    return Cue(line, _seconds(*times.groups("0")[:4]), _seconds(*times.groups("0")[4:]))


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")


def _text(lines: list[str], is_webvtt: bool, before_number: bool) -> str:
    """Of the lines between a cue's times and the next one's."""
    if is_webvtt:  # notes, styles and the next cue's name follow an empty line
        first = [line for line in lines[:1] if line.strip("\r")]  # YouTube begins a cue with a line of one space
        lines = first and first + list(itertools.takewhile(str.strip, lines[1:]))
    elif (lines := list(filter(None, map(str.strip, lines)))) and before_number and lines[-1].isdecimal():
        lines.pop()
    return _plain(" ".join(lines))


def _plain(text: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", _BREAK.sub(" ", text))).split())


def check_same_cues(first: Subtitles, second: Subtitles) -> None:
    """Translators cut a film's speech differently, so equal counts prove nothing: cues must share half their time."""
    for one, other in zip(first.cues, second.cues, strict=False):
        shared = min(one.end, other.end) - max(one.start, other.start)
        if one[1:] != other[1:] and 2 * shared <= min(one.end - one.start, other.end - other.start):
            raise InputError(
                f"{first.name}, line {one.line} and {second.name}, line {other.line} are not shown at the same time, "
                "so their cues cannot be paired in order; give both files the same cues, or find pairs with `mine`"
            )
