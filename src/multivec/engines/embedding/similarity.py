"""Compare texts pair by pair: by the cosine of their vectors, or with one of the measures in `word_order`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.threads import in_order
from multivec.base.text.block import Block, TextBlock, TokenBlock
from multivec.base.text.tokenizers import tokenize
from multivec.data.space import Space
from multivec.data.vectors.storage import row_cosines, unit
from multivec.engines.embedding.methods import choose_method
from multivec.engines.embedding.reading import read_words
from multivec.engines.embedding.texts import count_zero_vectors, embedder, warn_of_zero_vectors
from multivec.engines.embedding.word_order import WordSequence, positional_similarity, soft_word_error_rate

TextList = Sequence[str | Sequence[str]]  # each text is a string or a list of tokens
# A function of a batch's two sides and the index of its first pair. It returns the batch's similarities, and the
# number of its texts that got a vector of zeros.
_BatchComparer = Callable[[Block, Block, int], tuple[np.ndarray, int]]

# The pairs that a thread compares at a time.
_BATCH_PAIRS = 2048
# The same for `infer`, which is far slower.
_INFER_BATCH_PAIRS = 64


def similarities(
    space: Space, firsts: TextList, seconds: TextList, lang: str, to: str, method: str | None = None
) -> np.ndarray:
    """Return a float32 similarity for each pair of texts. With `wer`, the first text is the reference."""
    other_methods = ("infer", "ngram", "wer")
    method = choose_method(space, lang, method, other_methods)
    choose_method(space, to, method, other_methods)  # The second language must support it too.
    make_comparer = _word_order_comparer if method in ("ngram", "wer") else _cosine_comparer
    compare = make_comparer(space, lang, to, method)
    batch_size = _INFER_BATCH_PAIRS if method == "infer" else _BATCH_PAIRS

    def compare_batch(start: int) -> tuple[np.ndarray, int]:
        batch = slice(start, start + batch_size)
        return compare(as_block(space, lang, firsts[batch]), as_block(space, to, seconds[batch]), start)

    results = list(in_order(compare_batch, range(0, len(firsts), batch_size), None))
    warn_of_zero_vectors(sum(zero_count for _, zero_count in results), 2 * len(firsts))
    return np.concatenate([[], *(values for values, _ in results)], dtype=np.float32)  # There may be no results.


def as_block(space: Space, lang: str, texts: TextList) -> Block:
    """Make a block of strings. If some texts are token lists, tokenise the others too."""
    lines = [text.replace("\n", " ") for text in texts if isinstance(text, str)]
    if len(lines) == len(texts):
        return TextBlock.of(lines)
    for text in texts:
        if not isinstance(text, str | list | tuple | np.ndarray) or not all(isinstance(token, str) for token in text):
            raise InputError(f"a text must be a string or a list of strings, not {text!r:.60}")
    rules = space.lookup(lang).rules
    return TokenBlock([tokenize(text, rules) if isinstance(text, str) else list(text) for text in texts])


def _cosine_comparer(space: Space, lang: str, to: str, method: str) -> _BatchComparer:
    embed_first, embed_second = embedder(space, lang, method), embedder(space, to, method)

    def compare(firsts: Block, seconds: Block, _start: int) -> tuple[np.ndarray, int]:
        first_vectors, second_vectors = embed_first(firsts), embed_second(seconds)
        zero_count = count_zero_vectors(first_vectors) + count_zero_vectors(second_vectors)
        return row_cosines(first_vectors, second_vectors), zero_count

    return compare


def _word_order_comparer(space: Space, lang: str, to: str, method: str) -> _BatchComparer:
    def compare(firsts: Block, seconds: Block, start: int) -> tuple[np.ndarray, int]:
        keys: dict[tuple[str, str | None], int] = {}
        pairs = zip(_word_sequences(space, lang, firsts, keys), _word_sequences(space, to, seconds, keys), strict=True)
        values = []
        for number, (first, second) in enumerate(pairs, start + 1):
            if method == "wer":
                values.append(1 - soft_word_error_rate(first, second))
            elif len(first.keys) == len(second.keys):
                values.append(positional_similarity(first, second))
            else:
                raise InputError(
                    f"ngram compares texts of equal length, but those of pair {number} have {len(first.keys)} and "
                    f"{len(second.keys)} tokens; the method wer takes any lengths"
                )
        return np.array(values), 0

    return compare


def _word_sequences(
    space: Space, lang: str, block: Block, keys: dict[tuple[str, str | None], int]
) -> Iterator[WordSequence]:
    """Yield each text's word vectors and keys. `keys` maps the words of both sides to ids, and gains any new ones.

    A known word's key includes its language. An unknown word, such as a name, has the same key in every language.
    """
    lookup = space.lookup(lang)
    words, lines = read_words(lookup, block)
    entries = lookup.find_tokens(words)
    unit_vectors = unit(entries.vectors)
    languages = [lang if row >= 0 else None for row in entries.rows.tolist()]
    word_keys = np.array([keys.setdefault(key, len(keys)) for key in zip(words, languages, strict=True)], np.int64)
    for start, end in pairwise(lines.starts.tolist()):
        tokens = lines.tokens[start:end]
        yield WordSequence(unit_vectors[tokens], word_keys[tokens])
