"""Word segmentation for the scripts that put no spaces between words, with ICU's dictionaries."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from multivec.base.errors import MissingExtraError
from multivec.base.text.patterns import KATAKANA, UNSPACED

# The dictionaries change between ICU's releases, so every stored file records this value. Update it together with
# the pinned version of icu4py. `model_files.icu_release` then detects the files that were made with another release.
ICU_RELEASE = "78"

_KATAKANA_RUN = re.compile(f"{KATAKANA}+")
_SHORTEST_LOANWORD = 3  # A piece with fewer kana is taken for a fragment of a longer word.


def word_spans(run: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each word in a run of text without spaces."""
    words = _word_breaker()(run)
    if _KATAKANA_RUN.search(run):
        words = _rejoin_loanwords(words)
    start = 0
    for word in words:  # ICU's own offsets are of no use here, because they count UTF-16 units.
        yield start, start + len(word)
        start += len(word)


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


def _rejoin_loanwords(words: Iterable[str]) -> Iterator[str]:
    """Undo the way that ICU breaks up a katakana loanword that its dictionary lacks, as in ダイ|ア|ログ."""
    for is_katakana, group in itertools.groupby(words, lambda word: bool(_KATAKANA_RUN.fullmatch(word))):
        pieces = list(group)
        if is_katakana and min(map(len, pieces)) < _SHORTEST_LOANWORD:
            yield "".join(pieces)
        else:
            yield from pieces
