"""Find words and their stems, for the checks that compare spellings."""

import re
from collections.abc import Callable
from functools import lru_cache

from multivec.base.text.languages import language_named

words_of = re.compile(r"[^\W\d_]+").findall  # This lists the runs of letters in a text.


def stemmer_for(lang: str) -> Callable[[str], str] | None:
    """Give Snowball's stemmer for a language, if it has one. A stemmer must stay with one thread."""
    import Stemmer

    code, _, _region = (language_named(lang) or "").partition("-")
    try:
        stemmer = Stemmer.Stemmer(code)
    except KeyError:
        return None
    return lru_cache(100_000)(stemmer.stemWord)
