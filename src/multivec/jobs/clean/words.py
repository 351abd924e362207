"""Words and their stems, for the checks that compare spellings."""

import re
from collections.abc import Callable
from functools import lru_cache

from multivec.base.text.languages import language_named

words_of = re.compile(r"[^\W\d_]+").findall


def stemmer_for(lang: str) -> Callable[[str], str] | None:
    """Give Snowball's stemmer for a language, if it has one. A stemmer must stay with one thread."""
    import Stemmer

    try:
        return lru_cache(100_000)(Stemmer.Stemmer((language_named(lang) or "").partition("-")[0]).stemWord)
    except KeyError:
        return None
