"""Words in the scripts that write no spaces, from ICU's dictionaries."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

from multivec.base.errors import MissingExtraError
from multivec.base.text.patterns import KATAKANA

# Dictionaries change between ICU's releases, and a stored model must split text as it did when it was trained.
ICU_RELEASE = "78"
_KATAKANA = re.compile(f"{KATAKANA}+")


@cache
def _breaker() -> Callable[[str], Any]:
    import icu4py
    from icu4py.breakers import WordBreaker
    from icu4py.locale import Locale

    if icu4py.icu_version.split(".")[0] != ICU_RELEASE:
        raise MissingExtraError(
            f"this text needs the dictionaries of ICU {ICU_RELEASE}, but icu4py has {icu4py.icu_version}; "
            "pip install icu4py==1.2.0"
        )
    return partial(WordBreaker, locale=Locale("en"))


def word_spans(run: str) -> Iterator[tuple[int, int]]:
    words = _breaker()(run)
    start = 0
    for word in _whole_loanwords(words) if _KATAKANA.search(run) else words:  # ICU's own offsets count UTF-16 units
        yield start, start + len(word)
        start += len(word)


def _whole_loanwords(words: Iterable[str]) -> Iterator[str]:
    """ICU shreds a loanword that its dictionary lacks, as in ダイ|ア|ログ. Scraps of one or two kana give that away."""
    for is_katakana, group in itertools.groupby(words, lambda word: bool(_KATAKANA.fullmatch(word))):
        parts = list(group)
        yield from ["".join(parts)] if is_katakana and min(map(len, parts)) < 3 else parts
