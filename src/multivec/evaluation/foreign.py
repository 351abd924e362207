"""Refuse a test set in a language that the model lacks, since names and loanwords alone would give it a score.

`LanguageGuesser` cannot tell this: it compares the model's languages with each other, and one of them always wins.

- Running text is foreign if many of its words are unknown and the language's function words hardly occur. A small
  model lacks many words of its own language too, but it does have the function words.
- A dictionary is foreign if the known words of one column hardly ever have a known translation.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.text.languages import PLACEHOLDERS, match_language
from multivec.base.text.lines import Lines
from multivec.data.io.file_names import part_language
from multivec.data.space import Space
from multivec.data.vectors.vocabulary import Vocabulary

# Only this many frequent words count as a language's own. A large vocabulary's rare words come from many languages.
_COMMON_WORDS = 50_000
# This many of the most frequent words are taken for function words.
_FUNCTION_WORDS = 100
# Texts are checked only if they have this many words, in all and on average for each line. A list of keywords has no
# function words in any language.
_MIN_WORDS = 100
_MIN_WORDS_PER_LINE = 4
# The most that one function word counts for, as a share of the text. Related languages share a few: de, la, en.
_MAX_SHARE_OF_ONE_WORD = 0.01
# Texts are foreign if their shares of function words and of common words are both below these.
_MIN_FUNCTION_WORD_SHARE = 0.1
_MIN_COMMON_WORD_SHARE = 2 / 3
# A dictionary is checked only if one of its columns has this many known words.
_MIN_KNOWN_ENTRIES = 20
# A dictionary is foreign if less than this share of those words have a known translation.
_MIN_TRANSLATED_SHARE = 0.1


def refuse_foreign_texts(space: Space, name: str, lang: str, words: Lines) -> None:
    """Refuse the test set `name` unless it may be in `lang`. `words` holds rows of the vocabulary, or -1."""
    vocabulary = space.languages[lang].vocabulary
    ranks = _ranks_of_common_words(vocabulary, words.tokens, _COMMON_WORDS)
    if len(ranks) < max(_MIN_WORDS, _MIN_WORDS_PER_LINE * words.line_count):
        return
    is_common = ranks >= 0
    function_word_shares = np.bincount(ranks[is_common & (ranks < _FUNCTION_WORDS)]) / len(ranks)
    has_function_words = function_word_shares.clip(max=_MAX_SHARE_OF_ONE_WORD).sum() >= _MIN_FUNCTION_WORD_SHARE
    if not has_function_words and is_common.mean() < _MIN_COMMON_WORD_SHARE:
        _refuse(space, name, lang, f"{is_common.mean():.0%} of its words are usual there, and few are function words")


def refuse_foreign_dictionary(space: Space, name: str, langs: Sequence[str], pairs: Sequence[tuple[str, str]]) -> None:
    """Refuse the dictionary `name` unless its two columns may be in `langs`."""
    pairs = [pair for pair in pairs if _is_evidence_of_language(*pair)]
    # Both vocabularies are cut to one size, or the smaller would seem foreign.
    size = min(_COMMON_WORDS, *(len(space.languages[lang].vocabulary) for lang in langs))
    is_known = np.empty((len(pairs), 2), bool)
    for column, lang in enumerate(langs):
        rows = space.lookup(lang).rows([pair[column] for pair in pairs])
        is_known[:, column] = _ranks_of_common_words(space.languages[lang].vocabulary, rows, size) >= 0
    known_counts = is_known.sum(axis=0)
    if known_counts.max() < _MIN_KNOWN_ENTRIES:
        return
    translated_share = is_known.all(axis=1).sum() / known_counts.max()
    if translated_share < _MIN_TRANSLATED_SHARE:
        foreign_column = int(known_counts.argmin())
        evidence = f"{translated_share:.0%} of the usual words of {langs[1 - foreign_column]} have a translation there"
        _refuse(space, name, langs[foreign_column], evidence)


def _is_evidence_of_language(word: object, translation: object) -> bool:
    """Tell whether an entry is two different single words.

    Other entries are no evidence: words that are spelt alike are known in any language, and phrases are known in none.
    """
    if not (isinstance(word, str) and isinstance(translation, str)):
        return False
    return word.lower() != translation.lower() and len(word.split()) == len(translation.split()) == 1


def _ranks_of_common_words(vocabulary: Vocabulary, rows: np.ndarray, size: int) -> np.ndarray:
    """Return each row's rank by frequency, or -1 if it is not among the `size` most frequent.

    A vector file has no counts and may be in any order, so all its words count as common.
    """
    ranks = vocabulary.ranks(rows)
    return ranks if vocabulary.counts is None else np.where(ranks < size, ranks, -1)


def _refuse(space: Space, name: str, lang: str, evidence: str) -> None:
    """Raise an error, unless the file's name mentions the language.

    Jargon can look foreign too, so naming the file is how a user overrides the check. For two files, `name` is
    "FIRST and SECOND".
    """
    name_parts = re.split(r"[\W_]", " ".join(Path(path).name for path in name.split(" and ")))
    if any(match_language(part, [lang]) for part in name_parts if part_language(part)):
        return
    if lang in PLACEHOLDERS:  # No file's name can mention such a language, so the user could not get past an error.
        warn(f"{name} does not seem to be in the model's language: only {evidence}")
        return
    raise InputError(
        f"{name} does not seem to be in {lang}: only {evidence}. The model has {', '.join(space.languages)}; "
        f"check lang and to, or if it is in {lang}, put {lang} in the file's name"
    )
