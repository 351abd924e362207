"""Pairs with the same words on both sides: text that was left untranslated, or names and commands, which are right."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from multivec.base.text.languages import are_one_language
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.features import is_rarer
from multivec.engines.bitext.aligner import Read
from multivec.engines.bitext.score import PairScorer
from multivec.engines.bitext.spool import SpooledPairs

_WORD = re.compile(r"[^\W\d_]+")
_CODE = re.compile(  # an option, a path, an identifier
    r"(?a)(?<![!-~])(?:[\"'(]?-|[!-~]*?(?:[/\\|=<>\[\]{}_$@~*^\d]|\w[-.:,]\w))[!-~]*"
)
_COPIED = 0.8  # of the words
_ENOUGH = 2  # words; one may be a loan word or the name of a key
_FAR_MORE = 4  # times


def is_copy(first: str, second: str) -> bool:
    one, other = (set(_WORD.findall(text.lower())) for text in (first, second))
    return 2 * len(one & other) > _COPIED * (len(one) + len(other))


class Usage:
    """Which words each language uses, by the pairs that are translated. Sides are in the aligner's order."""

    def __init__(self, held: SpooledPairs, judge: PairScorer) -> None:
        self._rules, self._profiles = judge.pairing.rules, judge.scorer.profiles
        self._counts, self._is_one_language = (Counter[str](), Counter[str]()), are_one_language(*held.langs)
        for block in held:
            lines = [text.split("\n") for text in judge.pairing.turned(block.texts)]
            translated = [pair for pair in zip(*lines, strict=True) if pair[0] != pair[1]]
            for side, counts in enumerate(self._counts):
                batch = self._read(side, [_CODE.sub(" ", pair[side]) for pair in translated])
                counts.update(dict(zip(batch.wording.words, np.bincount(batch.lines.tokens).tolist(), strict=True)))

    def are_untranslated(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        """Whether each copy is prose: enough of it is words that one language uses and the other does not."""
        shared = list(map(_shared_words, firsts, seconds))
        one, other = ([_WORD.findall(line) for line in side] for side in (firsts, seconds))
        # Each word that was changed speaks for a translator's having been there.
        enough = np.array([_ENOUGH + len({*a} ^ {*b}) * _ENOUGH for a, b in zip(one, other, strict=True)])
        lengths, found = np.array(list(map(len, one))), np.zeros(len(shared), bool)
        # Capitals make a name, unless every word is an ordinary one, as in a menu.
        uncapitalised = list(map(_without_names, shared))
        for side in (0, 1):
            found |= self._own_words(side, uncapitalised) >= np.maximum(enough, lengths / 3)
            found |= self._own_words(side, shared) >= np.maximum(enough, lengths)
        return found & (not self._is_one_language)

    def _own_words(self, side: int, lines: list[list[str]]) -> np.ndarray:
        """How many of each line's words are far more usual on that side. One that is not seen on the other is half."""
        batch = self._read(side, list(map(" ".join, lines)))
        words, sides = batch.wording.words, (side, 1 - side)
        own, other = (np.array([self._counts[s][word] for word in words]) for s in sides)
        own_rank, other_rank = (self._profiles[s].rank(words) for s in sides)  # a model knows more than a small file
        is_own = (own > _FAR_MORE * other + 1) | (is_rarer(other_rank, own_rank) & (other == 0))
        return batch.lines.sums(np.where(is_own, 1, (other == 0) / 2)[batch.lines.tokens])

    def _read(self, side: int, lines: list[str]) -> Batch:
        return Read.of("".join(f"{line}\n" for line in lines), self._rules[side]).batch


def _without_names(words: list[str]) -> list[str]:
    """A sentence's only capital is no sign of one."""
    lower = [word for word in words if word == word.lower()]
    return words if lower == words[1:] else lower


def _shared_words(first: str, second: str) -> list[str]:
    """Those outside code, and not a lone Latin letter."""
    one, other = (_WORD.findall(_CODE.sub(" ", text)) for text in (first, second))
    return [word for word in filter(set(other).__contains__, one) if len(word.encode()) > 1]
