"""What to tell a user who asks for a word that the model lacks."""

import difflib

from multivec.base.errors import UnknownWordError
from multivec.base.text.tokenizers import tokenize
from multivec.data.space import Space
from multivec.data.vectors.vocabulary import Vocabulary

_FREQUENT = 10_000  # words that are compared one by one with a misspelling
_LONGEST_MISSPELLING = 60


def close_spellings(vocabulary: Vocabulary, word: str, count: int = 3) -> list[str]:
    """Other letter cases, then words one slip away, or else frequent words that look alike. Never a full scan."""
    if not 1 < len(word) <= _LONGEST_MISSPELLING:
        return []
    rows, frequent = vocabulary.rows, vocabulary.frequent_words(_FREQUENT)
    cases = [word.lower(), word.capitalize(), word.upper(), "_".join(word.split())]

    def rarity(known: str) -> tuple[float, int]:
        return -vocabulary.frequencies[rows[known]], rows[known]

    letters = {"", *"".join(frequent)}
    slips = set()
    for form in {word, word.lower()}:
        for head, tail in ((form[:cut], form[cut:]) for cut in range(len(form) + 1)):
            slips |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
            slips.add(head + tail[1:2] + tail[:1] + tail[2:])
    close = [case for case in cases if case in rows] + sorted(filter(rows.__contains__, slips), key=rarity)
    if not close:
        alike = [known for known in frequent if known[:1].lower() == word[0].lower()]
        close = difflib.get_close_matches(word, alike, count, cutoff=0.7)
    return list(dict.fromkeys(close))[:count]


def unknown_word(space: Space, lang: str, word: str) -> UnknownWordError:
    message = f"the model has no word {word!r}" + (f" in {lang}" if len(space.languages) > 1 else "")
    if len(tokens := tokenize(word, space.lookup(lang).rules)) > 1:
        message += f": it reads that as {len(tokens)} words (embed and similarity take whole texts)"
    elif holders := [name for name in space.languages if space.lookup(name).rows([word])[0] >= 0]:
        return UnknownWordError(f"{message}, but has it in {', '.join(holders)}; set lang to {holders[0]}")
    if close := close_spellings(space.languages[lang].vocabulary, word):
        return UnknownWordError(f"{message}; did you mean {' or '.join(map(repr, close))}?")
    if len(tokens) == 1 and space.settings is not None:
        message += "; to cover rare words, train with a lower min_count"
        message += " or with subwords" if space.lookup(lang).subwords is None else ""
    return UnknownWordError(message)
