"""Answer a query about one word or one pair by a short path, if the words are keys of the vocabulary.

One word's neighbours take one pass over the matrix, whose speed is that of the memory. The pass also empties the
processor's fastest caches, so each further NumPy call costs about twice its usual time. This path makes few of them.
"""

from multivec.base.checks import check_count
from multivec.data.space import Space
from multivec.data.vectors.storage import cosine
from multivec.data.vectors.top_k import nearest_to_one
from multivec.engines.neighbours.words import Scored


def nearest_to_key(space: Space, word: str, lang: str, k: int) -> Scored | None:
    """Do what `nearest` does by default for one word within its language, or give None unless the word is a key."""
    check_count("k", k)
    language = space.languages[lang]
    if (query_row := language.vocabulary.rows.get(word)) is None:
        return None
    vectors, words = language.vectors, language.vocabulary.user_words
    query = vectors[query_row] * vectors.scales[query_row]
    rows, scores = nearest_to_one(query, vectors, k + 1, slice(None), space.rare_word_factors(lang))
    return [
        (words[row], 1.0 if score > 1 else -1.0 if score < -1 else score)
        for row, score in zip(rows.tolist(), scores.tolist(), strict=True)
        if row != query_row
    ][:k]


def key_cosine(space: Space, first: str, second: str, lang: str, to: str) -> float | None:
    """Do what `word_cosines` does for one pair of words, or give None unless both are keys."""
    source, target = space.languages[lang], space.languages[to]
    first_row, second_row = source.vocabulary.rows.get(first), target.vocabulary.rows.get(second)
    if first_row is None or second_row is None:
        return None
    return cosine(source.vectors[first_row], target.vectors[second_row])
