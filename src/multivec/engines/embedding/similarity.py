"""Similarity between texts, pair by pair."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.threads import in_order
from multivec.base.text.tokenizers import Block, tokenize
from multivec.data.space import Space
from multivec.data.vectors.storage import row_cosines, unit
from multivec.engines.embedding.methods import choose_method
from multivec.engines.embedding.reading import read_words
from multivec.engines.embedding.texts import count_blank, embedder, warn_of_blank
from multivec.engines.embedding.word_order import WordSequence, positional_similarity, soft_word_error_rate

Texts = Sequence[str | Sequence[str]]  # each a text, or its tokens
_Measure = Callable[[Block, Block, int], tuple[np.ndarray, int]]  # to similarities, and how many texts were blank
_PAIRS, _INFERRED_PAIRS = 2048, 64  # in a thread's share


def similarities(
    space: Space, firsts: Texts, seconds: Texts, lang: str, to: str, method: str | None = None
) -> np.ndarray:
    """A float32 for each pair of texts. With `wer`, the first text is the reference."""
    method, _ = (choose_method(space, side, method, ("infer", "ngram", "wer")) for side in (lang, to))
    measure = (_by_position if method in ("ngram", "wer") else _by_vector)(space, lang, to, method)
    size = _INFERRED_PAIRS if method == "infer" else _PAIRS

    def work(first: int) -> tuple[np.ndarray, int]:
        chosen = slice(first, first + size)
        return measure(as_block(space, lang, firsts[chosen]), as_block(space, to, seconds[chosen]), first)

    results = list(in_order(work, range(0, len(firsts), size), None))
    warn_of_blank(sum(blank for _, blank in results), 2 * len(firsts))
    return np.concatenate([[], *(values for values, _ in results)], dtype=np.float32)


def as_block(space: Space, lang: str, texts: Texts) -> Block:
    """Strings among token lists are tokenised."""
    if len(lines := [text.replace("\n", " ") for text in texts if isinstance(text, str)]) == len(texts):
        return "\n".join([*lines, ""])
    for text in texts:
        if not isinstance(text, str | list | tuple | np.ndarray) or not all(isinstance(token, str) for token in text):
            raise InputError(f"a text must be a string or a list of strings, not {text!r:.60}")
    return [tokenize(text, space.lookup(lang).rules) if isinstance(text, str) else list(text) for text in texts]


def _by_vector(space: Space, lang: str, to: str, method: str) -> _Measure:
    embedders = {side: embedder(space, side, method) for side in {lang, to}}

    def measure(firsts: Block, seconds: Block, _first: int) -> tuple[np.ndarray, int]:
        one, other = embedders[lang](firsts), embedders[to](seconds)
        return row_cosines(one, other), count_blank(one) + count_blank(other)

    return measure


def _by_position(space: Space, lang: str, to: str, method: str) -> _Measure:
    def measure(firsts: Block, seconds: Block, first: int) -> tuple[np.ndarray, int]:
        keys: dict[tuple[str, str | None], int] = {}
        pairs = zip(_sequences(space, lang, firsts, keys), _sequences(space, to, seconds, keys), strict=True)
        values = []
        for number, (one, other) in enumerate(pairs, first + 1):
            if method == "ngram" and len(one.keys) != len(other.keys):
                raise InputError(
                    f"ngram compares texts of equal length, but those of pair {number} have {len(one.keys)} and "
                    f"{len(other.keys)} tokens; the method wer takes any lengths"
                )
            values.append(
                positional_similarity(one, other) if method == "ngram" else 1 - soft_word_error_rate(one, other)
            )
        return np.array(values), 0

    return measure


def _sequences(
    space: Space, lang: str, block: Block, keys: dict[tuple[str, str | None], int]
) -> Iterator[WordSequence]:
    """`keys` numbers the words of both sides: an unknown one, such as a name, is the same in every language."""
    words, (tokens, starts) = read_words(space.lookup(lang), block)
    rows, vectors, _ = space.lookup(lang).find_tokens(words)
    vectors = unit(vectors)
    owners = [lang if row >= 0 else None for row in rows.tolist()]
    numbers = np.array([keys.setdefault(key, len(keys)) for key in zip(words, owners, strict=True)], np.int64)
    for begin, end in pairwise(starts.tolist()):
        yield WordSequence(vectors[tokens[begin:end]], numbers[tokens[begin:end]])
