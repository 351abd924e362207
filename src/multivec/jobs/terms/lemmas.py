"""Find the base form of each word, so that the inflected forms of a term are counted together.

`dictionaries` covers about 50 languages. For the words that a dictionary lacks, and for other languages, the endings
are learned from the memory, in two steps:

1. Before the words are aligned, an ending is guessed if most of the words that have it also occur without it.
2. Afterwards, an ending is inflectional if the forms with and without it often translate the same word. So Korean
   커널을 and 커널이 are forms of 커널 ("kernel"), but 사용자 ("user") is not a form of 사용 ("use").
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from multivec.base.text.patterns import UNSPACED
from multivec.jobs.terms import constants
from multivec.jobs.terms.dictionaries import Analogies, dictionary_lemmas
from multivec.jobs.terms.links import AlignedSide
from multivec.jobs.terms.sides import TokenizedSide
from multivec.jobs.terms.token_classes import ENGLISH_FUNCTION_WORDS, is_word


class Lemmatizer:
    """Finds the lemmas of one side's words."""

    def __init__(self, side: TokenizedSide, lang: str) -> None:
        self._side = side
        self._listed = dictionary_lemmas(side, lang)
        # The tokenizer has already cut the endings off the words of a script without spaces.
        self._counts = {
            word: count
            for word, count in zip(side.words, side.counts.tolist(), strict=True)
            if is_word(word) and not re.match(UNSPACED, word[-1])
        }
        self._unlisted = sorted(self._counts.keys() - self._listed.keys(), key=lambda word: (len(word), word))
        splits = [(stem, ending) for word in self._counts for stem, ending in _splits(word) if _is_long(stem)]
        self._ending_counts = Counter(ending for _, ending in splits)  # the number of words that have each
        self._splits_at_words = [(stem, ending) for stem, ending in splits if stem in self._counts]
        self._stems_that_occur = Counter(ending for _, ending in self._splits_at_words)

    def before_alignment(self) -> TokenizedSide:
        """Give the side the dictionary's lemmas, and guess the others. A wrong guess does the aligner little harm."""
        endings = {ending for ending, count in self._stems_that_occur.items() if count >= constants.MIN_RECURRENCES}
        endings = {ending for ending in endings if self._separable_share([ending]) > constants.MOSTLY}
        lemmas = dict(self._listed)
        for word in self._unlisted:
            stems = [stem for stem, ending in _splits(word) if ending in endings and _is_long(stem)]
            if stem := next((stem for stem in stems if stem in self._counts), None):
                lemmas[word] = lemmas.get(stem, stem)
        return self._side.with_lemmas(lemmas)

    def after_alignment(self, side: AlignedSide, other: AlignedSide) -> AlignedSide:
        """Replace the guessed lemmas by those that the links confirm."""
        links = _links_by_word(side, other)
        translations = {word: stem for word, stems in links.items() if (stem := _majority(stems))}
        endings = self._inflectional_endings(translations)
        has_separable_endings = (
            not self._listed and bool(endings) and self._separable_share(endings) > constants.MIN_SEPARABLE_SHARE
        )
        likely_stems = self._words_with_forms(endings)

        def is_form_of(word: str, stem: str, ending: str) -> bool:
            if word in translations and translations[word] == translations.get(stem):
                return True
            if not has_separable_endings or not _is_long(stem) or word in likely_stems:
                return False
            return stem in self._counts or self._separable_share([ending]) > constants.MIN_SEPARABLE_SHARE

        def by_analogy(word: str) -> str:
            for lemma, is_sure in analogies.lemmas(word):
                is_confirmed = word in translations and translations[word] == translations.get(lemma)
                if (is_confirmed or (is_sure and lemma not in self._counts)) and lemmas.get(lemma) != word:
                    return lemma
            return word

        lemmas, analogies = self._confirmed_listed_lemmas(links), Analogies(self._listed)
        for word in self._unlisted:  # The shortest come first, so that a stem has its lemma before its forms do.
            stems = [stem for stem, ending in _splits(word) if ending in endings and is_form_of(word, stem, ending)]
            if stems:  # The longest stem that occurs is taken, or else the shortest.
                stem = next((stem for stem in reversed(stems) if stem in self._counts), stems[0])
            else:
                stem = by_analogy(word)
            lemmas[word] = lemmas.get(stem, stem)
        return replace(side.with_lemmas(lemmas), has_separable_endings=has_separable_endings)

    def _separable_share(self, endings: Collection[str]) -> float:
        """Find the share of the words with these endings that also occur without them."""
        with_stem = sum(self._stems_that_occur[ending] for ending in endings)
        return with_stem / sum(self._ending_counts[ending] for ending in endings)

    def _words_with_forms(self, endings: set[str]) -> set[str]:
        """Find the words that often take endings themselves. Their last letters only look like an ending."""
        form_counts = defaultdict(list)
        for word, count in self._counts.items():
            stems = (stem for stem, ending in _splits(word) if ending in endings and _is_long(stem))
            if stem := next((stem for stem in stems if stem in self._counts), None):
                form_counts[stem].append(count)
        return {
            stem
            for stem, counts in form_counts.items()
            if len(counts) > 1 and sum(counts) > constants.OFTEN * self._counts[stem]
        }

    def _inflectional_endings(self, translations: dict[str, str]) -> set[str]:
        agreements = Counter(
            ending
            for stem, ending in self._splits_at_words
            if stem in translations and translations[stem] == translations.get(stem + ending)
        )
        return {ending for ending, count in agreements.items() if count >= constants.MIN_RECURRENCES}

    def _confirmed_listed_lemmas(self, links: dict[str, Counter[str]]) -> dict[str, str]:
        """Let a word be its own lemma if it shares hardly any translation with the dictionary's.

        German "Daten" is "data", but "Datum" is "date". Compounds follow their last part, so "Benutzerdaten" stays too.
        """
        apart = {
            word
            for word, lemma in self._listed.items()
            if word != lemma and _are_translated_apart(links.get(word), links.get(lemma))
        }
        last_parts = tuple(word for word in apart if len(word) > constants.ROUGH_STEM)
        apart.update(word for word in self._listed if word.endswith(last_parts))
        return self._listed | {word: word for word in sorted(apart)}


def _splits(word: str) -> list[tuple[str, str]]:
    """List the ways to cut a word into a stem and an ending, with the shortest stem first."""
    return [(word[:cut], word[cut:]) for cut in range(max(len(word) - constants.MAX_LEARNED_ENDING, 1), len(word))]


def _is_long(stem: str) -> bool:
    """Tell whether a stem is too long to begin a word by chance. A Korean syllable counts as its letters."""
    return len(unicodedata.normalize("NFD", stem)) > constants.MIN_STEM


def _links_by_word(side: AlignedSide, other: AlignedSide) -> dict[str, Counter[str]]:
    """Count each word's links to the other side's content words. Those are cut to their rough stems."""
    linked, partners = side.best_links(other)
    is_content = np.array([is_word(word) and word not in ENGLISH_FUNCTION_WORDS for word in other.words])
    is_counted = is_content[other.tokens[partners]]
    stems, stem_ids = np.unique([word[: constants.ROUGH_STEM] for word in other.words], return_inverse=True)
    # Each link is packed into one integer, with the word in the high bits and its partner's stem in the low ones.
    links = side.tokens[linked].astype(np.int64) << 32 | stem_ids[other.lemmas[partners]]
    links, counts = np.unique(links[is_counted], return_counts=True)
    words, partner_stems = np.divmod(links, 1 << 32)
    by_word: dict[str, Counter[str]] = defaultdict(Counter)
    for word, stem, count in zip(words.tolist(), stems[partner_stems].tolist(), counts.tolist(), strict=True):
        by_word[side.words[word]][stem] = count
    return dict(by_word)


def _majority(links: Counter[str]) -> str | None:
    [(stem, count)] = links.most_common(1)
    return stem if count > constants.MOSTLY * links.total() else None


def _are_translated_apart(one: Counter[str] | None, other: Counter[str] | None) -> bool:
    """Tell from their links whether two words each have a settled translation, which the other hardly ever has."""
    if not (one and other and _majority(one) and _majority(other)):
        return False
    fewer_links = min(one.total(), other.total())
    shared_links = (one & other).total()
    return fewer_links >= constants.SETTLED_COUNT and shared_links < constants.SOMETIMES * fewer_links
