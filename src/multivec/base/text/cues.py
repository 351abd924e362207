"""Hold subtitles as lines of text, each with the time at which it is shown."""

from typing import NamedTuple


class Cue(NamedTuple):
    """When one line of text is shown."""

    line: int  # the number, from 1, of the file's line that gives these times
    start: float  # in seconds
    end: float


class Subtitles(NamedTuple):
    """A whole file of subtitles."""

    name: str  # the file's name in messages
    lines: list[str]  # the text of each cue
    cues: list[Cue]
