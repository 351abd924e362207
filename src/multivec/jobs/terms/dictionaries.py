"""Look up lemmas in Simplemma's dictionaries, and propose lemmas for other words by analogy with those."""

import re
from collections import Counter, defaultdict
from os.path import commonprefix

import numpy as np
from simplemma.strategies import DictionaryLookupStrategy
from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

from multivec.base.text.languages import language_named
from multivec.jobs.terms import constants
from multivec.jobs.terms.sides import TokenizedSide
from multivec.jobs.terms.token_classes import is_english, is_word

# Simplemma's codes for the languages that it does not list under their usual one.
_DICTIONARY_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs", "fil": "tl"}
# Slavic and Baltic dictionaries give "safe" as the lemma of "unsafe". A lemma that lacks this prefix is ignored.
_NEGATING_PREFIX = re.compile("nie|ne|не")
_ENGLISH_PLURAL_ENDINGS = ("s", "men", "children")


def dictionary_lemmas(side: TokenizedSide, lang: str) -> dict[str, str]:
    """Look up the lemma of each word that the language's dictionary has. Without a dictionary the result is empty."""
    code, _, _region = (language_named(lang) or ("en" if is_english(side) else "")).partition("-")
    code = _DICTIONARY_CODES.get(code, code)
    try:
        LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(code)
    except ValueError:
        return {}
    dictionary = DictionaryLookupStrategy(LOW_MEMORY_DICTIONARY_FACTORY)
    # Case can tell two words apart, such as German "Ebenen" and "ebenen". So the commonest spelling is looked up.
    rarest_first = np.argsort(np.bincount(side.lines.tokens), kind="stable").tolist()
    spellings = {side.words[side.spelling_words[spelling]]: side.spellings[spelling] for spelling in rarest_first}
    lemmas = {}
    for word, spelling in spellings.items():
        lemma = dictionary.get_lemma(spelling, code) if is_word(word) else None
        if lemma and is_word(lemma) and not _has_lost_negation(lemma.lower(), word):
            # English participles are translated as adjectives and nouns, so only plurals count.
            keeps_its_form = spelling.isupper() or (code == "en" and not spelling.endswith(_ENGLISH_PLURAL_ENDINGS))
            lemmas[word] = word if keeps_its_form else lemma.lower()
    return lemmas


def _has_lost_negation(lemma: str, word: str) -> bool:
    prefix = _NEGATING_PREFIX.match(word)
    return bool(prefix and not lemma.startswith(prefix[0]) and word.startswith(lemma[:2], prefix.end()))


class Analogies:
    """Changes a word's ending as the dictionary does for others: "relaci" is to "relace" as "akci" is to "akce"."""

    def __init__(self, lemmas: dict[str, str]) -> None:
        # For the last letters of a word: how many listed words lose so many letters, and gain such an ending.
        self._changes: dict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        for word, lemma in lemmas.items():
            kept = len(commonprefix([word, lemma]))  # noqa: RUF071
            self._changes[word[-constants.ANALOGY_LETTERS :]][len(word) - kept, lemma[kept:]] += 1

    def lemmas(self, word: str) -> list[tuple[str, bool]]:
        """List a word's possible lemmas, the likeliest first, and tell whether each is nearly certain."""
        changes = self._changes.get(word[-constants.ANALOGY_LETTERS :], Counter())
        sure_count = max(constants.SETTLED_COUNT, constants.SURE_ANALOGY_SHARE * changes.total())
        return [
            (word[: len(word) - lost] + ending, count >= sure_count)
            for (lost, ending), count in changes.most_common()
            if lost <= constants.ANALOGY_LETTERS < len(word) - 1 and count >= changes[0, ""]
        ]
