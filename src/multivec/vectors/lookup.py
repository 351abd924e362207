"""From the names and words that users type to languages, rows and vectors."""

import difflib
from collections.abc import Sequence

import numpy as np

from multivec.errors import InputError, UnknownWordError
from multivec.space import Language, Space, Weights
from multivec.text.tokenizers import tokenize
from multivec.vectors.vocabulary import Vocabulary

_FREQUENT = 10_000  # words that are compared one by one with a misspelling
_LONGEST_MISSPELLING = 60


def find_row(space: Space, lang: str, word: str) -> int | None:
    """An exact key wins; only otherwise is the word tokenised."""
    if not isinstance(word, str):
        raise InputError(f"a word must be a string, not {word!r}")
    rows = space.languages[lang].vocabulary.rows
    if word in rows:
        return rows[word]
    tokens = tokenize(word, space.tokenizer)
    return rows.get(tokens[0]) if len(tokens) == 1 else None


def word_vectors(space: Space, lang: str, words: Sequence[str], weights: Weights = "input") -> np.ndarray:
    """A new float32 row for each word. An unseen word is made of its character n-grams, if the model has them."""
    language = space.languages[lang]
    found = [find_row(space, lang, word) for word in words]
    unseen = [index for index, row in enumerate(found) if row is None]
    spellings = [tokenize(words[index], space.tokenizer) for index in unseen]
    for index, tokens in zip(unseen, spellings, strict=True):
        if space.subwords is None or weights != "input" or len(tokens) != 1:
            raise _unknown(space, lang, words[index])
    rows = np.array([row or 0 for row in found], np.int64)
    output = None if language.output is None or weights == "input" else language.output[rows]
    vectors = np.asarray(Language(language.vocabulary, language.input[rows], output).matrix(weights))
    if unseen and space.subwords is not None:
        vectors[unseen] = space.subwords.compose([tokens[0] for tokens in spellings])
        for index in unseen:
            if not vectors[index].any():
                raise _unknown(space, lang, words[index])
    return vectors


def close_spellings(vocabulary: Vocabulary, word: str, count: int = 3) -> list[str]:
    """Other letter cases, then words one slip away, or else frequent words that look alike. Never a full scan."""
    if not 1 < len(word) <= _LONGEST_MISSPELLING:
        return []
    rows, frequent = vocabulary.rows, vocabulary.words[:_FREQUENT]
    cases = [word.lower(), word.capitalize(), word.upper(), "_".join(word.split())]
    letters = {"", *"".join(frequent)}
    slips = set()
    for form in {word, word.lower()}:
        for head, tail in ((form[:cut], form[cut:]) for cut in range(len(form) + 1)):
            slips |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
            slips.add(head + tail[1:2] + tail[:1] + tail[2:])
    close = [case for case in cases if case in rows] + sorted(filter(rows.__contains__, slips), key=rows.__getitem__)
    if not close:
        alike = [known for known in frequent if known[:1].lower() == word[0].lower()]
        close = difflib.get_close_matches(word, alike, count, cutoff=0.7)
    return list(dict.fromkeys(close))[:count]


def _unknown(space: Space, lang: str, word: str) -> UnknownWordError:
    message = f"the model has no word {word!r}" + (f" in {lang}" if len(space.languages) > 1 else "")
    if len(tokens := tokenize(word, space.tokenizer)) > 1:
        message += f": it reads that as {len(tokens)} words (embed and similarity take whole texts)"
    elif holders := [name for name in space.languages if find_row(space, name, word) is not None]:
        return UnknownWordError(f"{message}, but has it in {', '.join(holders)}; set lang to {holders[0]}")
    if close := close_spellings(space.languages[lang].vocabulary, word):
        return UnknownWordError(f"{message}; did you mean {' or '.join(map(repr, close))}?")
    if len(tokens) == 1 and space.settings is not None:
        message += "; to cover rare words, train with a lower min_count"
        message += " or with subwords" if space.subwords is None else ""
    return UnknownWordError(message)
