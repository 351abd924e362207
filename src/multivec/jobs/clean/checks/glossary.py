"""A term of the user's glossary that is not translated in an approved way."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

from multivec.base.text.quantities.affixes import UNSPACED, folded
from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.memory import Memory, ScoredBlock
from multivec.jobs.clean.words import stemmer_for

# In a script without spaces, each character is a unit, so that a term is found inside a longer word.
_UNIT = regex.compile(rf"(?V1){UNSPACED.pattern}|[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED.pattern}]+")
_SHORTEST_ROOT = 4  # letters; a shorter one would be found inside unrelated words
_LONGEST_ENDING = 2  # letters


class _Language:
    """Reduces a language's words to roots that their inflected forms share."""

    def __init__(self, lang: str) -> None:
        self._stem = stemmer_for(lang)

    def units(self, text: str) -> list[str]:
        return _UNIT.findall(folded(text).replace("i̇", "i"))  # The lower case of the Turkish İ keeps its dot.

    def stems(self, units: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self._stem, units)) if self._stem else tuple(units)

    def has(self, units: list[str], term: list[str]) -> bool:
        """Tell whether a text has all the words of a term, in any order, inflected or as parts of compounds."""
        if UNSPACED.search("".join(term)):
            return "".join(term) in "".join(units)
        stems = self.stems(units)
        for word, stem in zip(term, self.stems(term), strict=True):
            # An ending may change the letter before it, which a stemmer does not undo: teczka, teczce.
            root = min(stem, word[: max(len(word) - _LONGEST_ENDING, _SHORTEST_ROOT)], key=len)
            if len(root) >= _SHORTEST_ROOT:
                is_there = any(root in form for form in (*units, *stems))
            else:
                is_there = stem in stems or any(unit.startswith(word) or unit.endswith(word) for unit in units)
            if not is_there:
                return False
        return True


class GlossaryTerm(Check):
    """The source has a term of the glossary, and the translation has none of its approved translations."""

    name, tier = "glossary", Tier.REVIEW

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self._source, self._target = map(_Language, memory.langs)
        self._entries: dict[tuple[str, ...], tuple[str, list[str]]] = {}  # by the stems of the term
        self._lengths: dict[str, set[int]] = defaultdict(set)  # of the terms that begin with a stem
        for term, translations in memory.glossary:
            if stems := self._source.stems(self._source.units(term)):
                self._entries.setdefault(stems, (term, []))[1].extend(translations)
                self._lengths[stems[0]].add(len(stems))

    def read(self, block: ScoredBlock) -> Iterator[Fault]:
        if not self._entries:
            return
        for row, (source, target) in enumerate(zip(*block.prose, strict=True)):
            if not (entries := list(self._terms_in(source))):
                continue
            units = self._target.units(target)
            broken = {
                f'"{term}" should be ' + " or ".join(f'"{translation}"' for translation in translations): None
                for term, translations in entries
                if not any(self._target.has(units, self._target.units(translation)) for translation in translations)
            }
            if broken:
                yield Fault(row, "; ".join(broken))

    def _terms_in(self, text: str) -> Iterator[tuple[str, list[str]]]:
        """Find the terms from left to right. The longest wins, so "hard disk" hides "disk"."""
        stems, start = self._source.stems(self._source.units(text)), 0
        while start < len(stems):
            lengths = sorted(self._lengths.get(stems[start], ()), reverse=True)
            length = next((length for length in lengths if stems[start : start + length] in self._entries), 0)
            if length:
                yield self._entries[stems[start : start + length]]
            start += max(length, 1)
