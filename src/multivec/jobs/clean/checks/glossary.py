"""Check that the terms of the user's glossary are translated in an approved way.

A term is found in the source by its exact stems. Its translation is looked for more leniently, so that an
inflected form or a compound is not reported.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

from multivec.base.text.quantities.affixes import UNSPACED, folded
from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.memory import Memory, ScoredBlock
from multivec.jobs.clean.words import stemmer_for

# In a script without spaces, each character is a token, so that a term is found inside a longer word.
_TOKEN = regex.compile(rf"(?V1){UNSPACED.pattern}|[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED.pattern}]+")
# The words in --ca-certificate and max_file_size are not translated.
_OPTION_OR_IDENTIFIER = regex.compile(r"(?<![\w-])--?[a-z][\w-]*|\b[a-z]\w*_\w+")
_SHORTEST_ROOT = 4  # letters; a shorter root would be found in the middle of many unrelated words
_LONGEST_ENDING = 2  # letters


class _TermMatcher:
    """Finds terms in one language, whatever their inflection."""

    def __init__(self, lang: str) -> None:
        self._stem = stemmer_for(lang)

    def tokenize(self, text: str) -> list[str]:
        return _TOKEN.findall(folded(text).replace("i̇", "i"))  # The lower case of the Turkish İ keeps its dot.

    def stems(self, tokens: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self._stem, tokens)) if self._stem else tuple(tokens)

    def contains_term(self, text: str, tokens: list[str], term: str) -> bool:
        """Tell whether a text has all the words of a term, in any order, inflected or as parts of compounds."""
        words = self.tokenize(term)
        if not words:  # The term is a symbol, such as "%".
            return term in text
        if UNSPACED.search(term):
            return "".join(words) in "".join(tokens)
        stems = self.stems(tokens)
        for word, stem in zip(words, self.stems(words), strict=True):
            # The root is the shorter of the stem and the word without its ending. The second is needed because an
            # ending may change the letter before it, which a stemmer does not undo: teczka, teczce.
            without_ending = word[: max(len(word) - _LONGEST_ENDING, _SHORTEST_ROOT)]
            root = min(stem, without_ending, key=len)
            if len(root) >= _SHORTEST_ROOT:
                is_there = any(root in form for form in (*tokens, *stems))
            else:  # A short word must match a whole stem, or start or end a token.
                is_there = stem in stems or any(token.startswith(word) or token.endswith(word) for token in tokens)
            if not is_there:
                return False
        return True


class GlossaryTerm(Check):
    """The source has a term of the glossary, and the translation has none of its approved translations."""

    name, tier = "glossary", Tier.REVIEW

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self._source, self._target = map(_TermMatcher, memory.langs)
        self._entries: dict[tuple[str, ...], tuple[str, list[str]]] = {}  # (term, translations) by stems
        self._lengths_by_first_stem: dict[str, set[int]] = defaultdict(set)
        for term, translations in memory.glossary:
            if stems := self._source.stems(self._source.tokenize(term)):
                _, approved = self._entries.setdefault(stems, (term, []))  # Terms with the same stems share an entry.
                approved.extend(translations)
                self._lengths_by_first_stem[stems[0]].add(len(stems))

    def read(self, block: ScoredBlock) -> Iterator[Fault]:
        if not self._entries:
            return
        for row, (source, target) in enumerate(zip(*block.prose, strict=True)):
            if not (entries := list(self._terms_in(source))):
                continue
            tokens = self._target.tokenize(target)
            messages = [
                f'"{term}" should be ' + " or ".join(f'"{translation}"' for translation in translations)
                for term, translations in entries
                if not any(self._target.contains_term(target, tokens, translation) for translation in translations)
            ]
            if messages:
                yield Fault(row, "; ".join(dict.fromkeys(messages)))  # A term that recurs is reported once.

    def _terms_in(self, text: str) -> Iterator[tuple[str, list[str]]]:
        """Find the terms from left to right. The longest wins, so "hard disk" hides "disk"."""
        stems, start = self._source.stems(self._source.tokenize(_OPTION_OR_IDENTIFIER.sub(" ", text))), 0
        while start < len(stems):
            lengths = sorted(self._lengths_by_first_stem.get(stems[start], ()), reverse=True)
            length = next((length for length in lengths if stems[start : start + length] in self._entries), 0)
            if length:
                yield self._entries[stems[start : start + length]]
            start += max(length, 1)
