"""Find the parts of a text that a translation copies unchanged: tags, placeholders, URLs and email addresses.

Nothing here knows which program a text is for, so the patterns cover the common syntaxes at once. Where a PO file names
the syntax, `format_strings` is exact.
"""

import itertools
import re

_HTML_NAME = (
    "a|b|big|blockquote|br|code|div|em|h[1-6]|hr|i|img|kbd|li|ol|p|pre|s|small|span|strong|sub|sup|table|td|th|tr"
    "|tt|u|ul"
)
_TAG_NAME = r"[A-Za-z][\w:.-]*"
_ATTRIBUTES = r" +[\w:-]+ ?=[^<>\n]{0,2000}"
# A tag is </name>, <name/>, <name key=...> or one of HTML's. A bare <file> is a word to translate, as in a usage line.
_TAG = rf"<(?:/{_TAG_NAME}|(?i:{_HTML_NAME})|{_TAG_NAME}(?: ?/|{_ATTRIBUTES}))>"

# A directive of printf or strftime is %[number$ or (name)][flags][width][.precision][size]conversion.
_SIZE = "(?:hh?|ll?|[LjzZt])?"
_WIDTH = r"(?:\d+|\*(?:\d+\$)?)"
_PADDING_FLAG = r"[_^](?=\d?O?[A-Za-z]\b)"  # strftime's %_d and %^a
_LOCAL_DIGITS_FLAG = rf"I(?=[\d.']*{_SIZE}[dfgiu]|[\d.]*<PRI)"  # glibc's %Id
_FLAG = rf"[-+#0']|{_PADDING_FLAG}|{_LOCAL_DIGITS_FLAG}"
_LOCAL_DATE_FIELD = "E[cCxXyY]|O[bBCdeHImMpSuUVwWy]"  # strftime's %Ey and %Od
_CONVERSION = rf"<PRI\w+>|{_LOCAL_DATE_FIELD}|{_SIZE}[A-Za-z@]"  # gettext writes C's macro PRIu64 as %<PRIu64>
_NOT_A_WORD = r"(?!%(?!0)[-\d]+(?!l[du])[a-z]{3})"  # This keeps %-encoding and %1custom from being directives.
_PRINTF = rf"{_NOT_A_WORD}%(?:\d+\$|\(\w+\))?(?:{_FLAG}){{0,9}}{_WIDTH}?(?:\.{_WIDTH})?(?:{_CONVERSION})"

# After a number, % is a percent sign, as in "5%off" and "50 %-Steuer", unless it begins %s or %1$s.
_NOT_A_PERCENTAGE = r"(?:(?<!\d)(?!(?<=\d\s)%-[A-Za-z]{2})|(?=%s\b|%\d\$))"

_PLACEHOLDER = "|".join(
    [
        "%%",
        r"%(?!I?l*[cdsu]\w*%I?l*[cdsu])[A-Za-z_]{3,}%",  # %count%, but not the two numbers %lux%lu
        r"%(?!I\d)[A-Z][A-Z_\d]{2,}",  # %PRODUCTNAME
        r"%\{\w+\}",  # Ruby's %{name}
        rf"{_NOT_A_PERCENTAGE}{_PRINTF}",
        r"%<\w+>",  # Ruby's %<name>
        r"(?<![\d%])%\d(?![\dA-F])",  # Qt's %1, but not the %2F of a URL
        r"\$\([\w.]+\)",  # $(NAME)
        r"\$\{[\w.]+\}",  # ${NAME}
        r"\$[A-Za-z]\w*\$",  # $NAME$
        r"\{\{ ?[\w.]+ ?\}\}",  # {{ name }}
        r"(?<!\\[Nx])\{(?!\.\.)[\w.]*(?:![rs])?(?::[^\s{}]{1,20})?\}",  # {name}, but not \x{HEX} or {...}
    ]
)
_URL = r"(?:https?://|ftp://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)]"
_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w"
_INLINE = re.compile(f"({_TAG})|{_URL}|{_EMAIL}|({_PLACEHOLDER})")
_OPENING_TAG = re.compile(f"<({_TAG_NAME})>")

# Translators may change the fields of a date, so all date formats reduce to this one code.
_DATE = "a date"
_DATE_CONVERSIONS = set("AbBHIjklMRTyYZ")
# These are conversions of printf too. They count as fields of a date only if either text has an unambiguous one.
_AMBIGUOUS_DATE = re.compile("%[-_]?[EO]?[cDFmrxX]")
_EQUIVALENT_CONVERSIONS = str.maketrans("iX", "dx")

_ICU_CHOICE = re.compile(r"\{ ?\w+ ?, ?(?:plural|select)")
_ICU_PLURAL_KEYWORD = re.compile(r"zero|one|two|few|many|other|=\d+|offset: ?\d+")
_SETTING = re.compile(r"([a-z][a-z_:]*):[A-Za-z\d]+")


def masked(text: str, filler: str = " ") -> str:
    """Replace each tag, placeholder, URL and email address with the filler. No line break is removed."""
    if not _may_have_inline(text):
        return text
    return "\n".join(_masked_line(line, filler) if _may_have_inline(line) else line for line in text.split("\n"))


def _may_have_inline(text: str) -> bool:
    """Run a quick test, which most texts fail. It is five times as fast as a regular expression."""
    return "<" in text or "%" in text or "$" in text or "{" in text or "@" in text or "://" in text or "www." in text


def _masked_line(line: str, filler: str) -> str:
    without_paired_tags = _OPENING_TAG.sub(lambda tag: filler if f"</{tag[1]}>" in line else tag[0], line)
    return _INLINE.sub(filler, without_paired_tags)


def placeholders(line: str) -> list[str]:
    """List a line's placeholders and tags, normalised and sorted so that a correct translation gives an equal list.

    The code of a tag begins with "<", and that of a placeholder never does.
    """
    if not _may_have_inline(line):
        return []
    paired_tags = [name for name in _OPENING_TAG.findall(line) if f"</{name}>" in line]
    codes = [f"<{name.lower()}" for name in paired_tags if not re.fullmatch(_HTML_NAME, name.lower())]
    directives = []
    for tag, placeholder in _INLINE.findall(line):
        if tag:
            codes.append(re.split(r"(?<=\w)[ />]", tag)[0].lower())
        elif re.fullmatch(_PRINTF, placeholder) and "(" not in placeholder:
            directives.append(placeholder)
        elif placeholder.startswith("%("):
            codes.append(placeholder[:-1] + placeholder[-1].translate(_EQUIVALENT_CONVERSIONS))
        elif placeholder and placeholder != "%%":
            codes.append(placeholder.replace(" ", ""))
    if _ICU_CHOICE.search(line):  # Languages differ in their number of plural branches, so repeats do not count.
        return sorted(_icu_arguments(line) | {code for code in codes if code.startswith("<")})
    return sorted(codes + _printf_arguments(directives))


def placeholders_differ(first: str, second: str) -> bool:
    """Tell whether two texts differ in their placeholders or tags."""
    one, other = placeholders(first), placeholders(second)
    if one == other:
        return False
    # They are compared once more, allowing for the changes that a translator may rightly make.
    if _DATE in one + other:
        first, second = _AMBIGUOUS_DATE.sub("%Y", first), _AMBIGUOUS_DATE.sub("%Y", second)
    return placeholders(_without_metavariables(first)) != placeholders(_without_metavariables(second))


def are_one_setting(first: str, second: str) -> bool:
    """Recognise a message such as calendar:week_start:0, whose translator chooses the value."""
    one, other = _SETTING.fullmatch(first), _SETTING.fullmatch(second)
    return bool(one and other and one[1] == other[1])


def _without_metavariables(line: str) -> str:
    """Give one name to the variables of a help text such as "$NAME or ${NAME}", since translators translate them."""
    words = set(re.findall(r"\b\w++(?!})", line))
    return re.sub(r"\{(\w+)}", lambda name: "{WORD}" if name[1].isupper() and name[1] in words else name[0], line)


def _printf_arguments(directives: list[str]) -> list[str]:
    """Describe each argument by its number, its type and a number's precision: "%s of %.1f" gives %1$s and %2$.1f."""
    if any(directive[-1] in _DATE_CONVERSIONS for directive in directives):
        return [_DATE, *(directive for directive in directives if directive == "%s")]
    arguments, next_number = set(), itertools.count(1)
    for written in directives:
        if written.endswith("m"):  # It prints the last error, and takes no argument.
            arguments.add("%m")
            continue
        directive = re.sub(r"<PRI(.).*", r"\1", written)
        for star_number in re.findall(r"\*(\d+(?=\$))?", directive):  # A width of * is an argument too.
            arguments.add(f"%{star_number or next(next_number)}$d")
        numbered = re.match(r"%(\d+)\$", directive)
        number = numbered[1] if numbered else next(next_number)
        conversion = directive[-1].translate(_EQUIVALENT_CONVERSIONS)
        # A string's precision only limits its length, which a translator may change.
        precision = "" if conversion == "s" else "".join(re.findall(r"\.\d+", directive))
        arguments.add(f"%{number}${precision}{conversion}")
    return list(arguments)


def _icu_arguments(message: str) -> set[str]:
    """Collect the arguments of an ICU message, and any plural keyword that ICU does not know.

    In "{n, plural, one {a guest} other {{n} guests}}", braces at an odd depth hold an argument, and those at an even
    depth hold the text of a branch.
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
    if open_braces:
        codes.add("an unclosed {")  # No valid message has this code, so the two texts will differ.
    return codes
