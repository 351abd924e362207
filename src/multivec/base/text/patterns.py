"""What the tokenizers match. Stored models depend on these for good.

The explore page and the model2vec export run them too, so they keep to what Python, JavaScript and Oniguruma share.
"""

from html.entities import name2codepoint

HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3041-\u3096\u3099\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff"
KATAKANA = "[\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff]"
_THAI_LAO = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecf\u0edc-\u0edf"
_BURMESE_KHMER = "\u1000-\u103f\u1050-\u108f\u109a-\u109d\u1780-\u17d3\u17d7\u17dc\u17dd"
UNSPACED = f"[{HAN}{_KANA}{_THAI_LAO}{_BURMESE_KHMER}]"  # scripts that write no spaces between words
_SPACE = "\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_JOINERS = "\u200c\u200d"  # part of a word's spelling in Persian and the scripts of India

_LETTER = rf"(?:(?!{UNSPACED})[\p{{L}}\p{{M}}\p{{N}}_])"
_PICTURE = "\\p{Extended_Pictographic}[\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
_EMOJI = f"[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\u20e3|{_PICTURE}(?:\u200d{_PICTURE})*"
# SKU-3, user/7, A12-XL: parts joined by signs, up to the last that has a digit. But 20-year-old is three words.
_CODE = f"(?:{_LETTER}+[-/:#]){{0,15}}(?={_LETTER}*[0-9]){_LETTER}+(?:-[A-Za-z]{{1,2}}(?!{_LETTER}))?"
_APOSTROPHE_SCRIPTS = "[\u0400-\u052f\u05d0-\u05ea]"  # in Cyrillic and Hebrew it is part of a word's spelling
_WORDS_LETTER = r"(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_])"


def _unicode(apostrophe: str) -> str:
    word = f"{_LETTER}+(?:(?:[{_JOINERS}]+|[\u05f3\u05f4]|{apostrophe}){_LETTER}+)*"  # with Hebrew's geresh
    return f"{_EMOJI}|{UNSPACED}{{1,2000}}|{_CODE}|{word}|[^{_SPACE}{_JOINERS}]"


TOKEN = {
    "unicode": _unicode(f"(?<={_APOSTROPHE_SCRIPTS})'(?={_APOSTROPHE_SCRIPTS})"),
    "glottal": _unicode("'"),
    "words": f"{_WORDS_LETTER}+(?:[{_JOINERS}]+{_WORDS_LETTER}+)*|[^{_SPACE}]",
    "spaces": f"[^{_SPACE}]+",
}

# How the `unicode` tokenizer respells a text first. The escapes come before all else.
XML_ESCAPES = {"lt": "<", "gt": ">", "quot": '"', "apos": "'", "nbsp": " ", "amp": "&"}
NAMED_ESCAPES = {name: chr(point) for name, point in name2codepoint.items()} | XML_ESCAPES  # HTML 4's, a closed list
ESCAPE = f"&(?:amp;)*({'|'.join(NAMED_ESCAPES)}|#[0-9]{{1,7}}|#[xX][0-9a-fA-F]{{1,6}});"
FOR_LANGUAGES = {"turkic": ("I(?![\u0300-\u036f])", "ı"), "glottal": ("[\u02bb\u02bc]", "'")}
REPLACEMENTS = {
    # Soft hyphens, tatweel, marks of direction, variation selectors; and joiners in Latin, Greek and Cyrillic.
    "[\xad\u034f\u061c\u0640\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff"
    "\U000e0100-\U000e01ef]+": "",
    f"(?<=[0-\u052f\u1e00-\u1fff])[{_JOINERS}]+": "",
    f"[\u2018\u2019\uff07]|(?<={_APOSTROPHE_SCRIPTS})\u02bc": "'",
    "[\u2010\u2011\uff0d]": "-",
}
# These take their NFKC form, which other characters must not: it would make a word of Windows™, and 22 of 2².
COMPATIBLE = (
    "[\u0132\u0133\u0587\u2f00-\u2fd5\uf900-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff]"  # ligatures and other shapes
    "|[\u3041-\u30fa][\u3099\u309a]|[\uff61-\uffdc][\uff9e\uff9f]?"  # kana
    "|[\uff01-\uff0f\uff1a-\uff20]{0,9}[\uff10-\uff19\uff21-\uff3a\uff41-\uff5a][\uff01-\uff5e]*"  # full-width words
)

# What may cling to a word in running text. The signs of C++, $5 and .NET are not among them.
OPENING = "\"'([{<«»‹›‘’‚“”„¿¡「『（*"
CLOSING = "\"')]}>«»‹›‘’“”.,;:!?…。、，；：！？」』）،؛؟।*"
