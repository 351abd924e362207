"""Mend the words that are hyphenated across two lines. The rest of the text serves as the dictionary."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import regex

_SOFT_HYPHEN = "\u00ad"
_HYPHENS = ("-", "\u2010", "\u058a", _SOFT_HYPHEN)  # the ASCII, Unicode, Armenian and soft hyphens
# A soft hyphen matters only at the end of a line. There a PDF may also have the hyphen that was printed for it.
_UNUSED_SOFT_HYPHEN = regex.compile(r"\xad(?=\w)|(?<=\xad)[-\u2010](?=[ \r]*[\n\f])")
_WORD = regex.compile(r"\w+(?:-\w+)*")
_FIRST_HALF = regex.compile(r"(?r)(\w+).")  # (?r) matches from the end
_SECOND_HALF = regex.compile(r"\s*(\w+)")
# After a hyphen these begin a new word, as in "pre- and post-war".
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "sowie", "en", "of", "og", "och", "eller", "ja", "és", "и", "или"}
# A text was wrapped without hyphenation if its broken words are compounds this many times more often than not.
_COMPOUND_ODDS = 4


def tidy_soft_hyphens(text: str) -> str:
    """Remove the soft hyphens within words, and leave a single one where a line breaks at it."""
    return _UNUSED_SOFT_HYPHEN.sub("", text) if _SOFT_HYPHEN in text else text


def broken_word(line: str, following: str) -> tuple[str, str, str] | None:
    """Return the first half, the hyphen and the second half, if the line ends in a hyphen between two words."""
    if not line.endswith(_HYPHENS):
        return None
    first, second = _FIRST_HALF.match(line), _SECOND_HALF.match(following)
    return (first[1], line[-1], second[1]) if first and second else None


class Hyphenation:
    """Decides for each hyphen at the end of a line whether the typesetter added it."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    def joint(self, first: str, hyphen: str, second: str) -> str:
        """Return what belongs between the two halves: nothing, the hyphen, or the hyphen and a space."""
        if hyphen == _SOFT_HYPHEN:
            return ""
        if (is_compound := self._is_compound_elsewhere(first, second)) is not None:
            return hyphen if is_compound else ""
        if second in _CONJUNCTIONS:
            return f"{hyphen} "
        # A typesetter breaks a word between two letters of the same case, and leaves at least two on the line.
        may_be_typeset = (
            len(first) > 1 and (first[-1] + second[0]).isalpha() and first[-1].isupper() == second[0].isupper()
        )
        return "" if may_be_typeset and not self._breaks_only_compounds else hyphen

    def _is_compound_elsewhere(self, first: str, second: str) -> bool | None:
        """Tell whether the word mostly has a hyphen within a line, or return None if it does not occur there."""
        hyphenated, solid = (self._word_counts[f"{first}{joint}{second}".lower()] for joint in ("-", ""))
        return hyphenated > solid if hyphenated or solid else None

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(_WORD.findall("\n".join(self._lines).lower()))

    @cached_property
    def _breaks_only_compounds(self) -> bool:
        words = list(filter(None, map(broken_word, self._lines, self._lines[1:])))
        if 2 * sum(hyphen == _SOFT_HYPHEN for _, hyphen, _ in words) > len(words):  # The typesetter's hyphens are soft.
            return True
        verdicts = Counter(self._is_compound_elsewhere(first, second) for first, _, second in words)
        return verdicts[True] > _COMPOUND_ODDS * (verdicts[False] + 0.5)
