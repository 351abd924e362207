"""Words in the scripts that write no spaces, from ICU's dictionaries."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from multivec.errors import MissingExtraError

# Dictionaries change between ICU's releases, and a stored model must split text as it did when it was trained.
ICU_RELEASE = "78"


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
    start = 0
    for word in _breaker()(run):  # ICU's own offsets count UTF-16 units
        yield start, start + len(word)
        start += len(word)
