"""Write the error for a word that the model lacks, with the likeliest cause and similar spellings."""

import difflib

from multivec.base.errors import UnknownWordError
from multivec.base.text.tokenizers import tokenize
from multivec.data.space import Space
from multivec.data.vectors.vocabulary import Vocabulary

# The number of frequent words that a misspelling is compared with one by one. They also supply the alphabet.
_FREQUENT_WORDS = 10_000
# A longer string gets no suggestions, since it has too many possible edits.
_MAX_MISSPELLING_LENGTH = 60
# The least similarity, by difflib's ratio, of a suggestion that is more than one edit away.
_MIN_SIMILARITY = 0.7


def unknown_word(space: Space, lang: str, word: str) -> UnknownWordError:
    """Explain why the model has no vector for a word, and say what to do."""
    message = f"the model has no word {word!r}"
    if len(space.languages) > 1:
        message += f" in {lang}"
    tokens = tokenize(word, space.lookup(lang).rules)
    if len(tokens) > 1:
        message += f": it reads that as {len(tokens)} words (embed and similarity take whole texts)"
    elif other_langs := [name for name in space.languages if space.lookup(name).rows([word])[0] >= 0]:
        return UnknownWordError(f"{message}, but has it in {', '.join(other_langs)}; set lang to {other_langs[0]}")
    if suggestions := close_spellings(space.languages[lang].vocabulary, word):
        return UnknownWordError(f"{message}; did you mean {' or '.join(map(repr, suggestions))}?")
    if len(tokens) == 1 and space.settings is not None:  # a vector file has no settings, and cannot be trained again
        message += "; to cover rare words, train with a lower min_count"
        if space.lookup(lang).subwords is None:
            message += " or with subwords"
    return UnknownWordError(message)


def close_spellings(vocabulary: Vocabulary, word: str, count: int = 3) -> list[str]:
    """Suggest up to `count` known words, without a scan of the whole vocabulary.

    The word in another letter case comes first, and then the words that are one edit away, the most frequent first.
    If there are none, frequent words that look alike are suggested.
    """
    if not 1 < len(word) <= _MAX_MISSPELLING_LENGTH:
        return []
    rows = vocabulary.rows
    frequent_words = vocabulary.frequent_words(_FREQUENT_WORDS)
    alphabet = set("".join(frequent_words))

    variants = [word.lower(), word.capitalize(), word.upper(), "_".join(word.split())]
    edits = _single_edits(word, alphabet) | _single_edits(word.lower(), alphabet)
    known_edits = [edit for edit in edits if edit in rows]
    known_edits.sort(key=lambda edit: (-vocabulary.frequencies[rows[edit]], rows[edit]))
    suggestions = [variant for variant in variants if variant in rows] + known_edits
    if not suggestions:
        same_initial = [known for known in frequent_words if known[:1].lower() == word[0].lower()]
        suggestions = difflib.get_close_matches(word, same_initial, count, cutoff=_MIN_SIMILARITY)
    return list(dict.fromkeys(suggestions))[:count]


def _single_edits(word: str, alphabet: set[str]) -> set[str]:
    """Give the word and every string that is one deletion, swap, insertion or replacement away from it."""
    edits = set()
    for position in range(len(word) + 1):
        head, tail = word[:position], word[position:]
        edits.add(head + tail[1:])  # a deletion
        edits.add(head + tail[1:2] + tail[:1] + tail[2:])  # a swap of two neighbours
        edits.update(head + letter + tail for letter in alphabet)
        edits.update(head + letter + tail[1:] for letter in alphabet)
    return edits
