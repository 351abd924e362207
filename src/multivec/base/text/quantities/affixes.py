"""Look up the words and symbols that stand directly before or after a number, such as "million", "mg" or "$"."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

import regex

Meaning = TypeVar("Meaning", bound=Hashable)

_LONGEST_NAME = 28  # characters
_SHORTEST_STEM = 3  # A shorter name is a symbol, which takes no ending.
_LONGEST_ENDING = 5  # characters
_GAPS = (" ", "-", "‐", "‑")  # A space or a hyphen may stand between a number and its name.
# A single letter is not a unit's symbol if this follows it, as in H1N1, d'euros or a.m.
_CONTINUATION = regex.compile(r"\d|['’.]\p{L}")
_BEFORE_FRACTION = regex.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_WITHOUT_SUPERSCRIPTS = regex.compile(r"[^²³¹⁰-₟]+")
_INVISIBLE = regex.compile(r"\p{Cf}")
_LETTERS = regex.compile(r"[\p{L}\p{M}]*")
_LETTERS_BEFORE = regex.compile(r"(?r)[\p{L}\p{M}]*")  # (?r) matches backwards.
# In these scripts a word may run straight into the next word or a particle.
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def folded(text: str) -> str:
    """Give a text the spelling in which names are looked up: plain spaces and digits, lower case, no soft hyphens."""
    if not text.isascii():
        if not unicodedata.is_normalized("NFKC", text):
            text = _BEFORE_FRACTION.sub(" ", text)  # 1½ is to become 1 1/2, not 11/2.
            # The superscripts stay, or 10² would become 102.
            text = _WITHOUT_SUPERSCRIPTS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
        text = text.replace("\u2044", "/").replace("\u093c", "")  # Hindi is written with and without its nukta.
        if not text.isprintable():
            text = _INVISIBLE.sub("", text)
    return text.lower()


class Affix(NamedTuple, Generic[Meaning]):
    """A name that was found at `text[start:end]`, with everything that it can mean."""

    meanings: frozenset[Meaning]
    start: int
    end: int
    is_inflected: bool = False  # Only its stem is in the dictionary, so it may be another word.


class Affixes(Generic[Meaning]):
    """Finds the longest name beside a number. All texts must be `folded`."""

    def __init__(self) -> None:
        self._before: dict[str, set[Meaning]] = defaultdict(set)
        self._after: dict[str, set[Meaning]] = defaultdict(set)
        self._stems: dict[str, set[Meaning]] = defaultdict(set)
        # These act as tries. A search moves away from the number only while some name could still match.
        self._prefixes: set[str] = set()  # of the names that follow a number
        self._suffixes: set[str] = set()  # of the names that precede one

    def add(self, pattern: str, meaning: Meaning) -> None:
        """Learn a CLDR pattern, in which {0} stands for the number."""
        before, number, after = (part.strip(" .") for part in folded(pattern).partition("{0}"))
        if number and after:
            self._after[after].add(meaning)
            self._prefixes.update(accumulate(after[:_LONGEST_NAME]))
            # Inflection may replace a longer name's last letter, so the name without it is a stem too.
            for stem in (after, after[:-1]) if len(after) > _SHORTEST_STEM + 1 else (after,):
                self._stems[stem].add(meaning)
        elif number and before:
            self._before[before].add(meaning)
            self._suffixes.update(before[start:] for start in range(len(before))[-_LONGEST_NAME:])

    def fall_back_on(self, other: "Affixes[Meaning]") -> None:
        """Take over the other's names, except those that already have a meaning here."""
        self._before, self._after = other._before | self._before, other._after | self._after
        self._prefixes, self._suffixes = other._prefixes | self._prefixes, other._suffixes | self._suffixes

    def after(self, text: str, position: int) -> Affix[Meaning] | None:
        """Find the name that follows a number which ends at `position`. The name may have an inflectional ending."""
        start = last_end = position + text.startswith(_GAPS, position)
        while last_end < len(text) and text[start : last_end + 1] in self._prefixes:
            last_end += 1
        for end in range(last_end, start, -1):
            name = text[start:end]
            if name not in self._after and name not in self._stems:
                continue
            ending = _LETTERS.match(text, end)[0]
            if len(name) == 1 and name.isascii() and name.isalpha() and _CONTINUATION.match(text, end):
                continue
            if name in self._after and not _run_together(name[-1], ending[:1]):
                return Affix(frozenset(self._after[name]), start, end)
            if name in self._stems and len(name) >= _SHORTEST_STEM and len(ending) <= _LONGEST_ENDING:
                return Affix(frozenset(self._stems[name]), start, end + len(ending), is_inflected=True)
        return None

    def before(self, text: str, position: int) -> Affix[Meaning] | None:
        """Find the name that precedes a number which starts at `position`."""
        end = first_start = position - text.endswith(" ", 0, position)
        while first_start > 0 and text[first_start - 1 : end] in self._suffixes:
            first_start -= 1
        for start in range(first_start, end):
            name = text[start:end]
            if name not in self._before:
                continue
            previous_letter = _LETTERS_BEFORE.match(text, 0, start)[0][-1:]
            if not _run_together(previous_letter, name[0]):
                return Affix(frozenset(self._before[name]), start, end)
        return None


def _run_together(left: str, right: str) -> bool:
    """Tell whether two characters belong to one word."""
    return bool(left and right and _LETTERS.fullmatch(left + right) and not UNSPACED.search(left + right))
