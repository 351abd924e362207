"""SubRip and WebVTT: a cue is a line, without its number, times and tags."""

import html
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from multivec.errors import InputError

EXTENSIONS = ("srt", "vtt")

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3}))?"
_TIMES = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?!\S)")
_BROKEN_TIMES = re.compile(r"\d+:\d\d\S*\s*-+>|\d+:\d\d:\d\d[,.]\d+[\s-]*$")
_START = re.compile(rf"\s*(WEBVTT(?!\S)|\d+\s+{_TIMES.pattern})")
_BREAK = re.compile(r"(?i)<br ?/?>|\\[Nh]")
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
    return bool(_START.match(head[:1000]))


def read_subtitles(content: str, name: str) -> Subtitles:
    lines = content.split("\n")
    cues = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if times := _TIMES.match(line):
            cues.append(Cue(number, _seconds(*times.groups("0")[:4]), _seconds(*times.groups("0")[4:])))
        elif _BROKEN_TIMES.match(line):
            raise InputError(f"{name}, line {number}: a cue's times are written 00:00:01,000 --> 00:00:03,000")
    is_webvtt = content.lstrip().startswith("WEBVTT")
    if not cues and not is_webvtt and content.strip():
        raise InputError(f"{name}, line 1: these are not subtitles, since no line has times with --> between them")
    bounds = itertools.pairwise([*(cue.line for cue in cues), len(lines) + 1])
    texts: Iterator[str] = (_text(lines[start : end - 1], is_webvtt, end > len(lines)) for start, end in bounds)
    if 4 * sum(0 < cue.end - cue.start < 0.02 for cue in cues) > len(cues):
        texts = _unrolled(texts)
    subtitles = Subtitles("".join(f"{text}\n" for text in texts))
    subtitles.name, subtitles.cues = name, cues
    return subtitles


def _unrolled(texts: Iterator[str]) -> Iterator[str]:
    """YouTube's automatic captions show each line three times: as it is spoken, for an instant, and above the next."""
    shown = ""
    for text in texts:
        new = f"{text} ".removeprefix(f"{shown} ").strip()
        shown = new or shown
        yield new


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")


def _text(lines: list[str], is_webvtt: bool, is_last: bool) -> str:
    """Of the lines between a cue's times and the next one's."""
    if is_webvtt:  # notes, styles and the next cue's name follow an empty line
        first = [line for line in lines[:1] if line.strip("\r")]  # YouTube begins a cue with a line of one space
        lines = first and first + list(itertools.takewhile(str.strip, lines[1:]))
    elif (lines := list(filter(None, map(str.strip, lines)))) and not is_last and lines[-1].isdecimal():
        lines.pop()
    return " ".join(html.unescape(_TAG.sub("", _BREAK.sub(" ", " ".join(lines)))).split())


def check_same_cues(first: Subtitles, second: Subtitles) -> None:
    """Translators cut a film's speech differently, so equal counts prove nothing: cues must share half their time."""
    for one, other in zip(first.cues, second.cues, strict=False):
        shared = min(one.end, other.end) - max(one.start, other.start)
        if one[1:] != other[1:] and 2 * shared <= min(one.end - one.start, other.end - other.start):
            raise InputError(
                f"{first.name}, line {one.line} and {second.name}, line {other.line} are not shown at the same time, "
                "so their cues cannot be paired in order; give both files the same cues, or find pairs with `mine`"
            )
