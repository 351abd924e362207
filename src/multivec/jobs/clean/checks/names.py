"""Find a name that the translation replaced with another, as when "Paris" becomes "London"."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from multivec.base.text.languages import are_one_language
from multivec.engines.bitext.token_evidence import TokenEvidence, capitalised_within_sentences
from multivec.jobs.clean import constants
from multivec.jobs.clean.checks.check import Check, Fault, Tier, became
from multivec.jobs.clean.memory import ScoredBlock

_STEM_LETTERS = 3  # Words that begin with this many equal letters are taken for forms of one word.


class ChangedName(Check):
    """A name in the source is not translated, and in its place stands another name.

    A word of the translation is a name if the memory's sources have it as one, spelt the same or translated. That
    works for Chinese, which has no capitals, and for German, which gives them to every noun.
    """

    name, tier = "changed name", Tier.REVIEW

    def read(self, block: ScoredBlock) -> Iterator[Fault]:
        source, target = block.tokens
        # For each distinct word of the translations, these are the source language's names that it can translate.
        translated_names = [self._names_translated_by(word) for word in target.words]
        is_source_name = _by_token(source, (word in self._names for word in source.words)) & source.is_capitalised
        is_copied_name = _by_token(target, (word in self._names for word in target.words)) & target.is_capitalised
        for token in np.flatnonzero(is_source_name).tolist():  # A name that the translation repeats was not replaced.
            is_source_name[token] = source.word_at(token) not in block.prose[1][source.lines.line_ids[token]].lower()
        is_translated_name = _by_token(target, map(bool, translated_names)) & self._may_be_names(target)
        has_source_name = source.lines.any(is_source_name)[target.lines.line_ids]

        for token in np.flatnonzero((is_copied_name | is_translated_name) & has_source_name).tolist():
            row, substitute = int(target.lines.line_ids[token]), target.word_at(token)
            source_text, target_text = (side[row].lower() for side in block.prose)
            meanings = [substitute] if is_copied_name[token] else translated_names[target.lines.tokens[token]]
            new_names = [meaning for meaning in meanings if meaning not in source_text]
            for candidate in source.tokens_of(row, is_source_name):
                name = source.word_at(candidate)
                is_replaced = source.is_replaced_by(candidate, target, token)
                if is_replaced and self._is_another_name(name, substitute, new_names, target_text):
                    yield Fault(row, became(name, substitute))

    def _is_another_name(self, name: str, substitute: str, new_names: list[str], target_text: str) -> bool:
        """Tell whether `substitute`, which stands in the place of `name`, is another name and not its translation.

        `new_names` are the names that the substitute can mean and that the source text lacks.
        """
        dictionary = self.memory.dictionaries[0]
        translations = dictionary.meanings(name, constants.COMMON_TRANSLATION)
        if dictionary.may_mean(name, substitute) or any(translation in target_text for translation in translations):
            return False
        is_inflected_form = any(
            substitute[:_STEM_LETTERS] == translation[:_STEM_LETTERS] for translation in translations
        )
        if is_inflected_form or any(_are_alike(name, other) for other in new_names):
            return False
        # The aligner cannot link a rare name with its transliteration. So if the name has no known translation, the
        # substitute may be its transliteration, unless the substitute is itself a name in the sources.
        if new_names:
            return bool(translations) or substitute in new_names
        # The substitute means only names that the source has. That is suspect if this name has a dominant translation.
        return bool(dictionary.meanings(name, constants.DOMINANT_TRANSLATION))

    def _names_translated_by(self, word: str) -> list[str]:
        meanings = self.memory.dictionaries[1].meanings(word, constants.COMMON_TRANSLATION)
        return [meaning for meaning in meanings if meaning in self._names]

    @staticmethod
    def _may_be_names(side: TokenEvidence) -> np.ndarray:
        """Mark the tokens that are capitalised, or are in a script without capitals.

        A single character does not count, since in Chinese it is only a syllable of a name.
        """
        is_caseless = (len(word) > 1 and word.upper() == word.lower() for word in side.words)
        return side.is_capitalised | _by_token(side, is_caseless)

    @cached_property
    def _names(self) -> set[str]:
        """The words that are names in the sources."""
        names = self._capitalised_words(0)
        if not are_one_language(self.memory.langs[0], "de"):
            return names
        # German capitalises every noun, so there a name must also have a capital in the translations.
        in_translations = self._capitalised_words(1)
        dictionary = self.memory.dictionaries[0]
        return {
            name
            for name in names
            if not in_translations.isdisjoint([name, *dictionary.meanings(name, constants.DOMINANT_TRANSLATION)])
        }

    def _capitalised_words(self, side: int) -> set[str]:
        """Find the words that one side nearly always writes with a capital."""
        sample = self.memory.sample_tokens[side]
        lines, words = sample.batch.lines, sample.batch.vocabulary.words
        # Both counts leave out a line's first token, whose capital says nothing.
        capitalised = np.bincount(lines.tokens, capitalised_within_sentences(sample), len(words))
        within_sentences = np.bincount(lines.tokens, lines.positions > 0, len(words))
        is_name = (capitalised > 0) & (capitalised >= constants.NAME_SHARE * within_sentences)
        return {words[word] for word in np.flatnonzero(is_name).tolist()}


def _by_token(side: TokenEvidence, by_word: Iterable[bool]) -> np.ndarray:
    """Turn a flag for each distinct word into a flag for each token."""
    return np.fromiter(by_word, bool)[side.lines.tokens]


def _are_alike(name: str, other: str) -> bool:
    return SequenceMatcher(None, name, other).ratio() > constants.SIMILAR_SPELLING
