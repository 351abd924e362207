"""The regular expressions of the tokenizers. Stored models depend on them, so what they match must never change.

The explore page and the model2vec export run them too, so they use only syntax that Python, JavaScript and Oniguruma
share.
"""

from html.entities import name2codepoint
from typing import NamedTuple

# These names hold the inside of a character class, without the brackets.
HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3041-\u3096\u3099\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff"
_THAI_LAO = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecf\u0edc-\u0edf"
_BURMESE_KHMER = "\u1000-\u103f\u1050-\u108f\u109a-\u109d\u1780-\u17d3\u17d7\u17dc\u17dd"
_SPACE = "\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_JOINERS = "\u200c\u200d"  # The zero-width joiners are part of a word's spelling in Persian and the scripts of India.

# Each of these matches one character.
KATAKANA = "[\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff]"
UNSPACED = f"[{HAN}{_KANA}{_THAI_LAO}{_BURMESE_KHMER}]"  # These scripts put no spaces between words.
CODE_SIGN = "[-/:#]"  # These signs join the parts of a code, such as SKU-3.
CYRILLIC_OR_HEBREW = "[\u0400-\u052f\u05d0-\u05ea]"
KEYCAP = "\u20e3"  # This mark makes an emoji of the digit before it.
_GERESH = "[\u05f3\u05f4]"  # Hebrew writes these marks within abbreviations.


class CharacterClasses(NamedTuple):
    """The patterns for the Unicode properties that the tokenizers need. Each matches one character."""

    spaced_letter: str  # a letter, mark, number or underscore that is not in `UNSPACED`
    non_cjk_letter: str  # a letter, mark, number or underscore that is not Han or kana
    pictograph: str


# JavaScript and Oniguruma get the classes by name, which is short but follows their Unicode release. Python uses the
# fixed classes in `characters`.
NAMED_CLASSES = CharacterClasses(
    spaced_letter=rf"(?:(?!{UNSPACED})[\p{{L}}\p{{M}}\p{{N}}_])",
    non_cjk_letter=r"(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_])",
    pictograph=r"\p{Extended_Pictographic}",
)


def token_pattern(rules: str, classes: CharacterClasses, *, split_compounds: bool = False) -> str:
    """Build the pattern that matches one token. `rules` names a tokenizer or a variant, as `tokenizers.Rules` does.

    The `unicode` tokenizer's pattern matches a whole run of text without spaces, which `segmenter` then splits. With
    `split_compounds`, codes and runs of Han characters are matched part by part instead.
    """
    if rules == "spaces":
        return f"[^{_SPACE}]+"
    if rules == "words":
        letter = classes.non_cjk_letter
        return f"{letter}+(?:[{_JOINERS}]+{letter}+)*|[^{_SPACE}]"
    letter = classes.spaced_letter
    apostrophe = "'" if rules == "glottal" else f"(?<={CYRILLIC_OR_HEBREW})'(?={CYRILLIC_OR_HEBREW})"
    word = f"{letter}+(?:(?:[{_JOINERS}]+|{_GERESH}|{apostrophe}){letter}+)*"
    whole_compounds = f"{UNSPACED}{{1,2000}}|{_code(letter)}"
    compound_parts = f"[{HAN}]|(?:(?![{HAN}]){UNSPACED})+|{_part_with_digit(letter)}"
    compounds = compound_parts if split_compounds else whole_compounds
    return f"{_emoji(classes.pictograph)}|{compounds}|{word}|[^{_SPACE}{_JOINERS}]"


def _emoji(pictograph: str) -> str:
    flag = "[\U0001f1e6-\U0001f1ff]{2}"
    keycap = f"[0-9#*]{KEYCAP}"
    with_skin_tone_or_tags = f"{pictograph}[\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
    return f"{flag}|{keycap}|{with_skin_tone_or_tags}(?:\u200d{with_skin_tone_or_tags})*"


def _code(letter: str) -> str:
    """Match a code such as SKU-3, user/7 or A12-XL, but not the whole of 20-year-old.

    A code is parts joined by `CODE_SIGN`, up to the last part that has a digit. One or two letters may follow.
    """
    leading_parts = f"(?:{letter}+{CODE_SIGN}){{0,15}}"
    short_suffix = f"(?:-[A-Za-z]{{1,2}}(?!{letter}))?"
    return leading_parts + _part_with_digit(letter) + short_suffix


def _part_with_digit(letter: str) -> str:
    return f"(?={letter}*[0-9]){letter}+"


TOKEN = {rules: token_pattern(rules, NAMED_CLASSES) for rules in ("unicode", "glottal", "words", "spaces")}

# Before it splits a text, the `unicode` tokenizer normalises it in four steps.

# Step 1 decodes XML and HTML escapes. The names are those of HTML 4, which is a closed list.
XML_ESCAPES = {"lt": "<", "gt": ">", "quot": '"', "apos": "'", "nbsp": " ", "amp": "&"}
NAMED_ESCAPES = {name: chr(point) for name, point in name2codepoint.items()} | XML_ESCAPES
ESCAPE = f"&(?:amp;)*({'|'.join(NAMED_ESCAPES)}|#[0-9]{{1,7}}|#[xX][0-9a-fA-F]{{1,6}});"

# Step 2 makes one replacement for some languages: the dotless i, or the letters that are written for an apostrophe.
FOR_LANGUAGES = {"turkic": ("I(?![\u0300-\u036f])", "ı"), "glottal": ("[\u02bb\u02bc]", "'")}

# Step 3 applies NFKC to these characters only. If it applied to all, Windows™ would be one word and 2² would be 22.
COMPATIBLE = (
    "[\u0132\u0133\u0587\u2f00-\u2fd5\uf900-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff]"  # ligatures and other shapes
    "|[\u3041-\u30fa][\u3099\u309a]|[\uff61-\uffdc][\uff9e\uff9f]?"  # kana
    "|[\uff01-\uff0f\uff1a-\uff20]{0,9}[\uff10-\uff19\uff21-\uff3a\uff41-\uff5a][\uff01-\uff5e]*"  # full-width words
)

# Step 4 removes invisible characters, and gives apostrophes and hyphens one form each.
REPLACEMENTS = {
    # These are soft hyphens, tatweel, marks of direction and variation selectors.
    "[\xad\u034f\u061c\u0640\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff"
    "\U000e0100-\U000e01ef]+": "",
    # A joiner after a Latin, Greek or Cyrillic letter only affects typesetting.
    f"(?<=[0-\u052f\u1e00-\u1fff])[{_JOINERS}]+": "",
    f"[\u2018\u2019\uff07]|(?<={CYRILLIC_OR_HEBREW})\u02bc": "'",
    "[\u2010\u2011\uff0d]": "-",
}

# Steps 3 and 4 change a text only if it has one of these characters. One search for them is much faster than the steps.
RESPELLED = (
    "[\xad\u0132\u0133\u02bc\u034f\u0587\u061c\u0640\u200b-\u2011\u2018\u2019\u202a-\u202e\u2060-\u2069\u2f00-\u2fd5"
    "\u3099\u309a\uf900-\ufe0f\ufe70-\ufeff\uff07\uff0d\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff61-\uffdc"
    "\U0001d400-\U0001d7ff\U000e0100-\U000e01ef]"
)

# The lookup strips this punctuation from the ends of an unknown word. The signs of C++, $5 and .NET are not in it.
OPENING = "\"'([{<«»‹›‘’‚“”„¿¡「『（*"
CLOSING = "\"')]}>«»‹›‘’“”.,;:!?…。、，；：！？」』）،؛؟।*"
