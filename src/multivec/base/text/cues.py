"""Subtitles as lines of text, each with the time at which it is shown."""

from typing import NamedTuple


class Cue(NamedTuple):
    """When one line of text is shown."""

    line: int  # where its times stand in the file, from 1
    start: float  # in seconds
    end: float


class Subtitles(NamedTuple):
    """A whole file of subtitles."""

    name: str  # what messages call the file
    lines: list[str]  # the text of each cue
    cues: list[Cue]
