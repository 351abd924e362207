"""What stands in a text without being language: tags, placeholders and addresses. A translation carries them over."""

import itertools
import re

_HTML = (
    "a|b|big|blockquote|br|code|div|em|h[1-6]|hr|i|img|kbd|li|ol|p|pre|s|small|span|strong|sub|sup|table|td|th|tr"
    "|tt|u|ul"
)
# A bare <file> is a word to translate, as in a command's usage.
_TAG = rf"<(?:/[A-Za-z][\w:.-]*|(?i:{_HTML})|[A-Za-z][\w:.-]*(?: ?/| +[\w:-]+ ?=[^<>\n]{{0,2000}}))>"
_LENGTH = "(?:hh?|ll?|[LjzZt])?"
_AMOUNT = r"(?:\d+|\*(?:\d+\$)?)"
_PRINTF = (  # and strftime
    r"(?!%(?!0)[-\d]+(?!l[du])[a-z]{3})"  # but %-encoding and %1custom are words
    rf"%(?:\d+\$|\(\w+\))?(?:[-+#0']|[_^](?=\d?O?[A-Za-z]\b)|I(?=[\d.']*{_LENGTH}[dfgiu]|[\d.]*<PRI)){{0,9}}"
    rf"{_AMOUNT}?(?:\.{_AMOUNT})?(?:<PRI\w+>|E[cCxXyY]|O[bBCdeHImMpSuUVwWy]|{_LENGTH}[A-Za-z@])"
)
_NAMED = r"%(?!I?l*[cdsu]\w*%I?l*[cdsu])[A-Za-z_]{3,}%|%(?!I\d)[A-Z][A-Z_\d]{2,}"  # but %lux%lu is two numbers
_PLACEHOLDER = (
    rf"%%|{_NAMED}|%\{{\w+\}}|(?:(?<!\d)|(?=%s\b|%\d\$)){_PRINTF}|%<\w+>|(?<![\d%])%\d(?![\dA-F])"
    r"|\$\([\w.]+\)|\$\{[\w.]+\}|\$[A-Za-z]\w*\$|\{\{ ?[\w.]+ ?\}\}"
    r"|(?<!\\[Nx])\{(?!\.\.)[\w.]*(?:![rs])?(?::[^\s{}]{1,20})?\}"  # but \x{HEX} and {...} explain a syntax
)
_ADDRESS = r"(?:https?://|ftp://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)]|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w"
_INLINE = re.compile(f"({_TAG})|{_ADDRESS}|({_PLACEHOLDER})")
_DATE_PARTS = set("AbBHIjklmMRTyYZ")
_DATE, _WHOLE_DATE = "a date", re.compile("%E?[cDFrxX]")
_SAME_TYPES = str.maketrans("iX", "dx")
_SIGNS = re.compile(r"[<%${@]|://|www\.")
_CHOICE = re.compile(r"\{ ?(\w+) ?, ?(?:plural|select)")  # ICU's, in whose branches braces hold text
_SETTING = re.compile(r"([a-z][a-z_:]*):[A-Za-z\d]+")
_OPENED = re.compile(r"<([A-Za-z][\w:.-]*)>")


def masked(text: str, filler: str = " ") -> str:
    """With the filler in place of each. Lines stay in their places."""
    if not _SIGNS.search(text):
        return text
    return "\n".join(_masked_line(line, filler) if _SIGNS.search(line) else line for line in text.split("\n"))


def _masked_line(line: str, filler: str) -> str:
    return _INLINE.sub(filler, _OPENED.sub(lambda tag: filler if f"</{tag[1]}>" in line else tag[0], line))


def placeholders(line: str) -> list[str]:
    """The placeholders and the tags' names, in a form that a right translation shares."""
    if not _SIGNS.search(line):
        return []
    if choices := _CHOICE.findall(line):
        return sorted(set(choices))
    found = [f"<{name.lower()}" for name in _OPENED.findall(line) if f"</{name}>" in line and not _is_html(name)]
    formats = []
    for tag, placeholder in _INLINE.findall(line):
        if tag:
            found.append(re.split(r"(?<=\w)[ />]", tag)[0].lower())
        elif re.fullmatch(_PRINTF, placeholder) and "(" not in placeholder:
            formats.append(placeholder)
        elif placeholder and placeholder != "%%":
            found.append(placeholder.replace(" ", ""))
    return sorted(found + _arguments(formats))


def placeholders_differ(first: str, second: str) -> bool:
    one, other = placeholders(first), placeholders(second)
    if one == other:
        return False
    lines = [first, second]
    if _DATE in one + other:  # only beside a date is %X a time, not a number
        lines = [_WHOLE_DATE.sub("%Y", line) for line in lines]
    return placeholders(_as_help(lines[0])) != placeholders(_as_help(lines[1]))


def _as_help(line: str) -> str:
    """In "$NAME or ${NAME}" the capitals are a word to translate."""
    words = set(re.findall(r"\b\w++(?!})", line))
    return re.sub(r"\{(\w+)}", lambda name: "{WORD}" if name[1].isupper() and name[1] in words else name[0], line)


def are_one_setting(first: str, second: str) -> bool:
    """As calendar:week_start:0 and calendar:week_start:1 are: the translator chooses the value."""
    one, other = _SETTING.fullmatch(first), _SETTING.fullmatch(second)
    return bool(one and other and one[1] == other[1])


def _arguments(formats: list[str]) -> list[str]:
    """Each printf format's argument and type, and a number's precision. A date has the parts that its language uses."""
    if any(format[-1] in _DATE_PARTS for format in formats):
        return [_DATE]
    found, following = set(), itertools.count(1)
    for format in formats:
        format = re.sub(r"<PRI(.).*", r"\1", format)
        for star in re.findall(r"\*(\d+(?=\$))?", format):  # a width that is an argument too
            found.add(f"%{star or next(following)}$d")
        number = own[1] if (own := re.match(r"%(\d+)\$", format)) else next(following)
        found.add(f"%{number}$" + "".join(re.findall(r"\.\d+(?!\d*s)|.$", format)).translate(_SAME_TYPES))
    return list(found)


def _is_html(name: str) -> bool:
    return bool(re.fullmatch(_HTML, name.lower()))
