"""Lookup for dictionaries and test sets, whose letter case seldom matches a model's."""

from collections.abc import Iterable, Sequence

from multivec.space import Space
from multivec.vectors.lookup import find_row


def known_rows(space: Space, lang: str, words: Iterable[str]) -> dict[str, int]:
    """The rows of those words that the model has. Failing `find_row`, the first word that differs only in case."""
    found = {word: find_row(space, lang, word) for word in words}
    missing = {word.lower() for word, row in found.items() if row is None}
    other_case: dict[str, int] = {}
    for row, known in enumerate(space.languages[lang].vocabulary.words if missing else []):
        if known.lower() in missing:
            other_case.setdefault(known.lower(), row)
    found = {word: other_case.get(word.lower()) if row is None else row for word, row in found.items()}
    return {word: row for word, row in found.items() if row is not None}


def find_pairs(space: Space, lang: str, to: str, pairs: Sequence[tuple[str, str]]) -> list[tuple[int, int]]:
    """The rows of those pairs whose words the model has both."""
    sources = known_rows(space, lang, (word for word, _ in pairs))
    targets = known_rows(space, to, (word for _, word in pairs))
    return [(sources[first], targets[second]) for first, second in pairs if first in sources and second in targets]
