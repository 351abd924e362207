"""Tags, placeholders and addresses: the parts of a text that are not language, and that a translation carries over.

Nothing here knows which program a text is for, so the patterns cover the common syntaxes at once. Where a PO file names
the syntax, `format_strings` is exact.
"""

import itertools
import re

_HTML_NAME = (
    "a|b|big|blockquote|br|code|div|em|h[1-6]|hr|i|img|kbd|li|ol|p|pre|s|small|span|strong|sub|sup|table|td|th|tr"
    "|tt|u|ul"
)
# A bare <file> is no tag. It is a word to translate, as in a command's usage.
_TAG = rf"<(?:/[A-Za-z][\w:.-]*|(?i:{_HTML_NAME})|[A-Za-z][\w:.-]*(?: ?/| +[\w:-]+ ?=[^<>\n]{{0,2000}}))>"

# The directives of printf and strftime.
_SIZE = "(?:hh?|ll?|[LjzZt])?"
_WIDTH = r"(?:\d+|\*(?:\d+\$)?)"
_FLAG = rf"[-+#0']|[_^](?=\d?O?[A-Za-z]\b)|I(?=[\d.']*{_SIZE}[dfgiu]|[\d.]*<PRI)"
_CONVERSION = rf"<PRI\w+>|E[cCxXyY]|O[bBCdeHImMpSuUVwWy]|{_SIZE}[A-Za-z@]"
_NOT_A_WORD = r"(?!%(?!0)[-\d]+(?!l[du])[a-z]{3})"  # as %-encoding and %1custom are
_PRINTF = rf"{_NOT_A_WORD}%(?:\d+\$|\(\w+\))?(?:{_FLAG}){{0,9}}{_WIDTH}?(?:\.{_WIDTH})?(?:{_CONVERSION})"

_PLACEHOLDER = "|".join(
    [
        "%%",
        r"%(?!I?l*[cdsu]\w*%I?l*[cdsu])[A-Za-z_]{3,}%",  # %count%, but not the two numbers %lux%lu
        r"%(?!I\d)[A-Z][A-Z_\d]{2,}",  # %PRODUCTNAME
        r"%\{\w+\}",
        rf"(?:(?<!\d)|(?=%s\b|%\d\$)){_PRINTF}",  # but not 5%off
        r"%<\w+>",
        r"(?<![\d%])%\d(?![\dA-F])",  # Qt's %1, but not the %2F of an address
        r"\$\([\w.]+\)",
        r"\$\{[\w.]+\}",
        r"\$[A-Za-z]\w*\$",
        r"\{\{ ?[\w.]+ ?\}\}",
        r"(?<!\\[Nx])\{(?!\.\.)[\w.]*(?:![rs])?(?::[^\s{}]{1,20})?\}",  # {name}, but not \x{HEX} or {...}
    ]
)
_ADDRESS = r"(?:https?://|ftp://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)]|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w"
_INLINE = re.compile(f"({_TAG})|{_ADDRESS}|({_PLACEHOLDER})")
_MAY_HAVE_INLINE = re.compile(r"[<%${@]|://|www\.")  # a quick test, which most texts fail
_OPENING_TAG = re.compile(r"<([A-Za-z][\w:.-]*)>")

_DATE = "a date"  # stands for all the directives of a date format, since each language has parts of its own
_DATE_CONVERSIONS = set("AbBHIjklMRTyYZ")
_AMBIGUOUS_DATE = re.compile("%[-_]?[EO]?[cDFmrxX]")  # These are parts of a date only beside another.
_EQUIVALENT_CONVERSIONS = str.maketrans("iX", "dx")

_ICU_CHOICE = re.compile(r"\{ ?\w+ ?, ?(?:plural|select)")
_ICU_PLURAL_KEYWORD = re.compile(r"zero|one|two|few|many|other|=\d+|offset: ?\d+")
_SETTING = re.compile(r"([a-z][a-z_:]*):[A-Za-z\d]+")


def masked(text: str, filler: str = " ") -> str:
    """Replace each tag, placeholder and address with the filler. The lines keep their places."""
    if not _MAY_HAVE_INLINE.search(text):
        return text
    return "\n".join(_masked_line(line, filler) if _MAY_HAVE_INLINE.search(line) else line for line in text.split("\n"))


def _masked_line(line: str, filler: str) -> str:
    without_paired_tags = _OPENING_TAG.sub(lambda tag: filler if f"</{tag[1]}>" in line else tag[0], line)
    return _INLINE.sub(filler, without_paired_tags)


def placeholders(line: str) -> list[str]:
    """List the placeholders and the tags' names, in a form that a right translation shares. A tag begins with <."""
    if not _MAY_HAVE_INLINE.search(line):
        return []
    if _ICU_CHOICE.search(line):
        return _icu_arguments(line)
    paired_tags = [name for name in _OPENING_TAG.findall(line) if f"</{name}>" in line]
    codes = [f"<{name.lower()}" for name in paired_tags if not re.fullmatch(_HTML_NAME, name.lower())]
    directives = []
    for tag, placeholder in _INLINE.findall(line):
        if tag:
            codes.append(re.split(r"(?<=\w)[ />]", tag)[0].lower())
        elif re.fullmatch(_PRINTF, placeholder) and "(" not in placeholder:
            directives.append(placeholder)
        elif placeholder and placeholder != "%%":
            codes.append(placeholder.replace(" ", ""))
    return sorted(codes + _printf_arguments(directives))


def placeholders_differ(first: str, second: str) -> bool:
    one, other = placeholders(first), placeholders(second)
    if one == other:
        return False
    if _DATE in one + other:
        first, second = _AMBIGUOUS_DATE.sub("%Y", first), _AMBIGUOUS_DATE.sub("%Y", second)
    return placeholders(_without_metavariables(first)) != placeholders(_without_metavariables(second))


def are_one_setting(first: str, second: str) -> bool:
    """Recognise a message such as calendar:week_start:0, whose translator chooses the value."""
    one, other = _SETTING.fullmatch(first), _SETTING.fullmatch(second)
    return bool(one and other and one[1] == other[1])


def _without_metavariables(line: str) -> str:
    """In a help text such as "$NAME or ${NAME}", the capitals are a word to translate."""
    words = set(re.findall(r"\b\w++(?!})", line))
    return re.sub(r"\{(\w+)}", lambda name: "{WORD}" if name[1].isupper() and name[1] in words else name[0], line)


def _printf_arguments(directives: list[str]) -> list[str]:
    """Describe each argument by its number, its type and a number's precision: "%s of %.1f" gives %1$s and %2$.1f."""
    if any(directive[-1] in _DATE_CONVERSIONS for directive in directives):
        return [_DATE]
    arguments, next_number = set(), itertools.count(1)
    for written in directives:
        if written.endswith("m"):  # It prints the last error, and takes no argument.
            arguments.add("%m")
            continue
        directive = re.sub(r"<PRI(.).*", r"\1", written)
        for star_number in re.findall(r"\*(\d+(?=\$))?", directive):  # A width of * is an argument too.
            arguments.add(f"%{star_number or next(next_number)}$d")
        numbered = re.match(r"%(\d+)\$", directive)
        precision_and_type = "".join(re.findall(r"\.\d+(?!\d*s)|.$", directive)).translate(_EQUIVALENT_CONVERSIONS)
        arguments.add(f"%{numbered[1] if numbered else next(next_number)}${precision_and_type}")
    return list(arguments)


def _icu_arguments(message: str) -> list[str]:
    """List the arguments of an ICU message, and any plural keyword that ICU does not know.

    In "{n, plural, one {a guest} other {{n} guests}}", braces hold an argument and a branch's text in turn.
    """
    codes = set()
    open_braces: list[bool] = []  # for each, whether it opened a plural argument
    for brace, text in re.findall(r"([{}])([^{}]*)", message):
        if brace == "}":
            open_braces, keywords = open_braces[:-1], text
        else:
            name, kind, keywords = [*map(str.strip, text.split(",", 2)), "", ""][:3]
            is_argument = len(open_braces) % 2 == 0
            open_braces.append(is_argument and kind in ("plural", "selectordinal"))
            if is_argument:
                codes.add(f"{{{name}}}")
        if open_braces and open_braces[-1]:
            codes.update(_ICU_PLURAL_KEYWORD.sub("", keywords).split())
    return sorted(codes | ({"an unclosed {"} if open_braces else set()))
