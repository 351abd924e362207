"""Find text that was left untranslated. Names and commands are also the same on both sides, but rightly so."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from multivec.base.text.languages import are_one_language
from multivec.engines.alignment.features import is_rarer
from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.constants import FAR_MORE_OFTEN, LEAST_PROSE
from multivec.jobs.clean.memory import ScoredBlock
from multivec.jobs.clean.words import words_of

# A run of printable ASCII, [!-~], is code if it starts like an option or has the punctuation of a path or identifier.
_OPTION_START = r"[\"'(]?-"  # as in --force, perhaps within quotes or brackets
_CODE_MARK = r"[/\\|=<>\[\]{}_$@~*^\d]|\w[-.:,]\w"  # as in /usr, max_size, x86 or setup.py
_CODE = re.compile(rf"(?a)(?<![!-~])(?:{_OPTION_START}|[!-~]*?(?:{_CODE_MARK}))[!-~]*")


class Untranslated(Check):
    """One side is empty, or both have the same prose: words that one of the languages uses and the other does not."""

    name, tier, score_factor = "untranslated", Tier.REJECT, 0

    def read(self, block: ScoredBlock) -> Iterator[Fault]:
        is_source_empty, is_target_empty = block.hashes == 0  # An empty text has the hash 0.
        for row in np.flatnonzero(is_source_empty != is_target_empty).tolist():
            yield Fault(row, "one side is empty")
        copies = np.flatnonzero(block.is_copy)
        if len(copies) and not are_one_language(*self.memory.langs):  # Most of en-US is right in en-GB.
            sources, targets = ([side[row] for row in copies] for side in block.prose)
            yield from map(Fault, copies[self._are_prose(sources, targets)].tolist())

    def _are_prose(self, sources: list[str], targets: list[str]) -> np.ndarray:
        """Tell for each copied pair whether it is ordinary language, as opposed to names or code."""
        shared_words = list(map(_shared_words, sources, targets))
        lengths = np.array([len(words_of(source)) for source in sources])
        changed_words = np.array([len({*words_of(a)} ^ {*words_of(b)}) for a, b in zip(sources, targets, strict=True)])
        # Each word that was changed suggests that a translator has been here, so more evidence is needed.
        needed = LEAST_PROSE * (1 + changed_words)
        lower_case_words = list(map(_without_names, shared_words))
        is_prose = np.zeros(len(sources), bool)
        for side in (0, 1):
            # A third of the words must belong to one language, not counting capitalised words, which may be names.
            # Those count too if every word belongs to the language, as in the menu item "Save All Files".
            is_prose |= self._count_words_of_language(side, lower_case_words) >= np.maximum(needed, lengths / 3)
            is_prose |= self._count_words_of_language(side, shared_words) >= np.maximum(needed, lengths)
        return is_prose

    def _count_words_of_language(self, side: int, lines: list[list[str]]) -> np.ndarray:
        """Count each line's words that are far more frequent on that side than on the other.

        Any other word counts half if the other side never has it.
        """
        batch = self.memory.tokenize(side, [" ".join(words) for words in lines]).batch
        words = batch.vocabulary.words
        here, there = (np.array([self._word_counts[s][word] for word in words]) for s in (side, 1 - side))
        # A small file's counts say little, so a word's frequency ranks in the two languages are asked too.
        is_typical_by_rank = is_rarer(self.memory.ranks(1 - side, words), self.memory.ranks(side, words)) & (there == 0)
        is_typical = (here > FAR_MORE_OFTEN * there + 1) | is_typical_by_rank
        weights = np.select([is_typical, there == 0], [1, 0.5])
        return batch.lines.sums(weights[batch.lines.tokens])

    @cached_property
    def _word_counts(self) -> list[Counter[str]]:
        """How often each side uses each word, outside code, in the pairs that are translated."""
        counts = []
        for side, lines in enumerate(self.memory.sample):
            batch = self.memory.tokenize(side, [_CODE.sub(" ", line) for line in lines]).batch
            frequencies = np.bincount(batch.lines.tokens).tolist()
            counts.append(Counter(dict(zip(batch.vocabulary.words, frequencies, strict=True))))
        return counts


def _without_names(words: list[str]) -> list[str]:
    """Leave out the capitalised words, unless the only capital begins the sentence."""
    lower_case = [word for word in words if word == word.lower()]
    return words if lower_case == words[1:] else lower_case


def _shared_words(source: str, target: str) -> list[str]:
    """List the words that both sides have outside code. A single ASCII letter does not count."""
    target_words = set(words_of(_CODE.sub(" ", target)))
    return [word for word in words_of(_CODE.sub(" ", source)) if word in target_words and len(word.encode()) > 1]
