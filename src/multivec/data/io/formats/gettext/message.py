"""A message of a gettext catalogue, as both the PO reader and the MO reader return it."""

import re
from dataclasses import dataclass, field


@dataclass(slots=True)
class Message:
    """One entry of a catalogue. The catalogue's header is the message whose `msgid` is empty."""

    context: str | None = None  # msgctxt
    msgid: str = ""
    msgid_plural: str | None = None
    translations: dict[int, str] = field(default_factory=dict)  # msgstr by plural form, or at 0 if there is no plural
    flags: list[str] = field(default_factory=list)  # such as "fuzzy" and "c-format"
    first_line: int = 0  # the line of its msgctxt or else its msgid; 0 in an MO file
    msgid_line: int = 0

    @property
    def format_flag(self) -> str:
        """The flag that names the syntax of its placeholders, or "". "c-format" wins over "no-python-format"."""
        # msgfmt treats xgettext's guesses ("possible-c-format") like the plain flags.
        flags = [
            flag.removeprefix("possible-").replace("impossible-", "no-")
            for flag in self.flags
            if flag.endswith("-format")
        ]
        positive = [flag for flag in flags if not flag.startswith("no-")]
        return next(iter(positive or flags), "")


def header_fields(header: str) -> dict[str, str]:
    """Split a catalogue's header into its `Name: value` fields. The names are lowercased."""
    return {name.lower(): value.strip() for name, value in re.findall(r"(?m)^([\w-]+):(.*)", header)}


def declared_charset(fields: dict[str, str]) -> str | None:
    """Return the charset that the header names. A template has the placeholder CHARSET, which names none."""
    charset = re.search(r"charset=(?!CHARSET)([\w.:-]+)", fields.get("content-type", ""))
    return charset[1] if charset else None
