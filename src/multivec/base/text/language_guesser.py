"""Guess which of several languages a text is in, from each language's words in order of frequency.

This is a naive Bayes classifier over words. By Zipf's law, the probability of the word of rank r (from 0) is
proportional to 1 / (r + 3). A word that a language lacks is given the rank 300,000. So the score of a text is

    score(text, language) = sum over the text's words of log(300,000 / (rank + 3))

which is its log likelihood, up to a constant. The difference of two scores is the log odds of one language against
the other. Ranks stand in for counts because vector files have no counts. In a short text, a word that no language
has is judged by its character trigrams.

`benchmarks/language_guessing.py` measures how often the guesses are right.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from operator import sub
from typing import NamedTuple

import numpy as np

from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import has_letter

# The most frequent words that are kept of each language. Rarer ones are mostly names and foreign words.
PROFILE_WORDS = 100_000
# The rank of a word that a language lacks.
_UNKNOWN_RANK = 300_000
# Mandelbrot's offset in Zipf's law, which flattens the first ranks.
_RANK_OFFSET = 3
# A word's rank times its share of a text, by Zipf's law.
_ZIPF_CONSTANT = 0.1
# The most frequent words from which a language's character trigrams are counted.
_SPELLING_WORDS = 10_000
# An unknown word counts for a language if its trigrams favour that language by more than these log odds.
_SPELLING_LOG_ODDS = 4
# The score of such a word, which is that of a word of rank 30,000.
_SPELLING_SCORE = math.log(_UNKNOWN_RANK / 30_000)
# The prior log odds that a query is in the language of the texts that it searches.
_QUERY_LOG_ODDS = 1.5
# A text contradicts its expected language if another one leads by these log odds, both in all and for each word.
_CONTRADICTION_LOG_ODDS = 20
_CONTRADICTION_LOG_ODDS_PER_WORD = 1.5
# One score is clearly higher than another if it is more than this many times as high.
CLEAR_RATIO = 1.5


class SearchedTexts(NamedTuple):
    """What a search index knows of the words of some queries."""

    lang: str  # the language of the indexed texts
    document_frequencies: np.ndarray  # for each word of the queries, the number of indexed texts that have it
    total: int  # the sum of the document frequencies of all words in the index


class LanguageGuesser:
    """Tells which of several languages a text is in. Letter case is ignored, and so are tokens without a letter.

    Args:
        frequent_words: For each language, its words from the most frequent to the rarest. If a text fits several
            languages equally well, it is taken for the first of them.
    """

    def __init__(self, frequent_words: Mapping[str, Sequence[str]]) -> None:
        self.languages = list(frequent_words)
        self._profiles = [_Profile(words) for words in frequent_words.values()]
        self._leads: dict[str, dict[str, float]] = {}  # by the expected language

    def scores(self, tokens: Iterable[str]) -> dict[str, float]:
        """Return the score of one text in each language. It is 0 in a language that has none of the text's words."""
        return self._scores(_words_of(tokens))

    def of_text(self, tokens: Iterable[str], expected: str | None = None) -> str:
        """Return the likeliest language of one text, or `expected` unless the text clearly contradicts that."""
        words = _words_of(tokens)
        scores = self._scores(words)
        best = max(scores, key=scores.__getitem__)
        if expected is None:
            return best
        needed = max(_CONTRADICTION_LOG_ODDS, _CONTRADICTION_LOG_ODDS_PER_WORD * len(words))
        return best if scores[best] - scores[expected] >= needed else expected

    def may_contradict(self, tokens: Iterable[str], expected: str) -> bool:
        """Tell quickly whether `of_text` could give another language than `expected`. It seldom can."""
        if (leads := self._leads.get(expected)) is None:
            leads = self._leads[expected] = self._leads_over(self._profiles[self.languages.index(expected)])
        return sum(filter(None, map(leads.get, map(str.lower, tokens)))) >= _CONTRADICTION_LOG_ODDS

    def _leads_over(self, expected: "_Profile") -> dict[str, float]:
        """For each word that another language favours, give the most by which one does."""
        leads: dict[str, float] = {}
        for profile in self._profiles:
            words = profile.words if profile is not expected else []
            for word, lead in zip(words, map(sub, profile.scores(words), expected.scores(words)), strict=True):
                if lead > leads.get(word, 0):
                    leads[word] = lead
        return leads

    def clear_language(self, tokens: Iterable[str]) -> str | None:
        """Return the language in which one text scores clearly higher than in any other, if there is one."""
        scores = self.scores(tokens)
        best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
        return best if all(scores[best] > CLEAR_RATIO * scores[other] for other in others) else None

    def of_line(self, words: Sequence[str]) -> int:
        """Do what `of_lines` does for the tokens of one text. A text that no spelling could change needs no arrays."""
        plain_words = [word for word in map(str.lower, words) if _is_plain_word(word)]
        word_scores = [list(profile.scores(plain_words)) for profile in self._profiles]
        unknown_count = sum(not any(scores) for scores in zip(*word_scores, strict=True))
        line_scores = list(map(sum, word_scores))
        second_best, best = sorted(line_scores)[-2:]
        if best - second_best > _SPELLING_SCORE * unknown_count:
            return line_scores.index(best)
        return int(self.of_lines(words, Lines.of_lengths(np.arange(len(words)), [len(words)]))[0])

    def of_lines(self, words: Sequence[str], lines: Lines, searched: SearchedTexts | None = None) -> np.ndarray:
        """Guess the language of each of many short texts. No text's answer depends on the others.

        Args:
            words: The distinct tokens of the texts.
            lines: The texts, as indices into `words`.
            searched: If the texts are queries, what is known of the texts that they search. A query is then taken
                for their language unless its words say otherwise, and their jargon is no evidence.

        Returns:
            For each text, an index into `languages`.
        """
        if len(self.languages) == 1:
            return np.zeros(lines.line_count, int)
        words = list(map(str.lower, words))
        word_scores = np.array([np.fromiter(profile.scores(words), float, len(words)) for profile in self._profiles])
        is_evidence = np.fromiter(map(_is_plain_word, words), bool, len(words))
        is_unknown = is_evidence & ~word_scores.any(axis=0)
        priors = np.zeros((len(self.languages), 1))
        if searched:
            home = self.languages.index(searched.lang)
            priors[home] = _QUERY_LOG_ODDS
            is_evidence &= ~_is_jargon(word_scores, home, searched)
            is_unknown &= searched.document_frequencies == 0
        word_scores[:, ~is_evidence] = 0
        line_scores = priors + _sums_by_line(word_scores, lines)

        # Judging a spelling is slow, so it is done only in the texts whose language it could change.
        second_best, best = np.sort(line_scores, axis=0)[-2:]
        is_undecided = best - second_best <= _SPELLING_SCORE * lines.sums(is_unknown[lines.tokens])
        undecided_rows = np.flatnonzero(is_undecided)
        undecided = lines.take(undecided_rows)
        spelling_scores = np.zeros_like(word_scores)
        for index in np.unique(undecided.tokens[is_unknown[undecided.tokens]]).tolist():
            if (language := self._by_spelling(words[index])) is not None:
                spelling_scores[language, index] = _SPELLING_SCORE
        line_scores[:, undecided_rows] += _sums_by_line(spelling_scores, undecided)
        return line_scores.argmax(axis=0)

    def _scores(self, words: Sequence[str]) -> dict[str, float]:
        return {lang: sum(profile.scores(words)) for lang, profile in zip(self.languages, self._profiles, strict=True)}

    def _by_spelling(self, word: str) -> int | None:
        """Return the index of the language whose trigrams fit a word far better than any other's, if there is one."""
        trigrams = _trigrams(word)
        fits = [profile.trigram_log_likelihood(trigrams) for profile in self._profiles]
        second_best, best = sorted(fits)[-2:]
        return fits.index(best) if best - second_best > _SPELLING_LOG_ODDS else None


class _Profile:
    """The scores of one language's words, and the counts of its character trigrams."""

    def __init__(self, frequent_words: Sequence[str]) -> None:
        self.words = list(map(str.lower, frequent_words[:PROFILE_WORDS]))
        scores = _score_of_rank(np.arange(len(self.words)) + _RANK_OFFSET).tolist()
        # The order is reversed so that of Haus and haus, the more frequent sets the score.
        self._scores = dict(zip(reversed(self.words), reversed(scores), strict=True))

    def scores(self, words: Iterable[str]) -> Iterator[float]:
        return map(self._scores.get, words, repeat(0.0))

    def trigram_log_likelihood(self, trigrams: Iterable[str]) -> float:
        known, unseen = self._trigram_log_probabilities
        return sum(map(known.get, trigrams, repeat(unseen)))

    @cached_property
    def _trigram_log_probabilities(self) -> tuple[dict[str, float], float]:
        """The log probability of each trigram, with 0.5 added to its count, and that of an unseen trigram."""
        counts = Counter(trigram for word in self.words[:_SPELLING_WORDS] for trigram in _trigrams(word))
        total = counts.total() + 1
        return {trigram: math.log((count + 0.5) / total) for trigram, count in counts.items()}, math.log(0.5 / total)


def _score_of_rank(ranks: np.ndarray) -> np.ndarray:
    return np.log(_UNKNOWN_RANK / ranks)


def _words_of(tokens: Iterable[str]) -> list[str]:
    return [token.lower() for token in tokens if token.isalpha() or has_letter(token)]  # The first test is for speed.


def _is_plain_word(token: str) -> bool:
    """Tell whether a token has a letter and no digit. Codes such as x86 are spelt alike in all languages.

    `isalpha` is only a shortcut. By itself it would refuse words with Hindi's vowel signs.
    """
    return token.isalpha() or (has_letter(token) and not any(map(str.isdigit, token)))


def _trigrams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + 3] for start in range(len(word))]


def _sums_by_line(word_scores: np.ndarray, lines: Lines) -> np.ndarray:
    """Add up a matrix of languages by words into one of languages by lines."""
    return np.array([lines.sums(scores[lines.tokens]) for scores in word_scores])


def _is_jargon(word_scores: np.ndarray, home: int, searched: SearchedTexts) -> np.ndarray:
    """Mark the words that point to another language, but are more frequent in the searched texts than in that language.

    An example is "commit" in a German manual. One occurrence is not counted, since it may be a quotation. `home` is
    the index of the searched texts' language.
    """
    repeats = searched.document_frequencies - 1
    ranks_in_texts = _ZIPF_CONSTANT * searched.total / repeats.clip(min=1)  # estimated by Zipf's law
    scores_in_texts = _score_of_rank(ranks_in_texts + _RANK_OFFSET)
    scores_elsewhere = np.delete(word_scores, home, axis=0).max(axis=0)
    return (repeats > 0) & (scores_elsewhere > word_scores[home]) & (scores_in_texts > scores_elsewhere)
