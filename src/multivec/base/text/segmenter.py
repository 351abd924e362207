"""Word segmentation for the scripts that put no spaces between words, with ICU's dictionaries."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from multivec.base.errors import MissingExtraError
from multivec.base.text.patterns import KATAKANA, UNSPACED

# The dictionaries change between ICU's releases, so every stored file records this value. Update it together with
# the pinned version of icu4py. `model_files.icu_release` then detects the files that were made with another release.
ICU_RELEASE = "78"

# This matches two or more whole words of katakana. It begins with a character class, which `re` finds quickly.
_KATAKANA_WORDS = re.compile(f"{KATAKANA}(?<![^ ].){KATAKANA}*(?: {KATAKANA}+)+(?![^ ])")
_SHORTEST_LOANWORD = 3  # A piece with fewer kana is taken for a fragment of a longer word.


def segment(runs: Sequence[str]) -> list[str]:
    """Put spaces between the words of each run of text. All runs go to ICU at once, since a call is costly."""
    if not runs:
        return []
    spaced = " ".join(_word_breaker()("\n".join(runs)))  # ICU always takes a line feed for a word of its own.
    return _KATAKANA_WORDS.sub(_rejoin_loanword, spaced).split(" \n ")


def unspaced_share(words: Sequence[str]) -> float:
    """Return the share of the words that are written in a script without spaces."""
    return sum(1 for _ in filter(re.compile(UNSPACED).match, words)) / max(len(words), 1)


@cache
def _word_breaker() -> Callable[[str], Any]:
    import icu4py
    from icu4py.breakers import WordBreaker
    from icu4py.locale import Locale

    if icu4py.icu_version.split(".")[0] != ICU_RELEASE:
        raise MissingExtraError(
            f"this text needs the dictionaries of ICU {ICU_RELEASE}, but icu4py has {icu4py.icu_version}; "
            "pip install icu4py==1.2.0"
        )
    return partial(WordBreaker, locale=Locale("en"))


def _rejoin_loanword(match: re.Match[str]) -> str:
    """Undo the way that ICU breaks up a katakana loanword that its dictionary lacks, as in ダイ|ア|ログ."""
    pieces = match[0].split(" ")
    return "".join(pieces) if min(map(len, pieces)) < _SHORTEST_LOANWORD else match[0]
