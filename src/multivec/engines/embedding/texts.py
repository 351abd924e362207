"""Embed a stream of texts, a block at a time and on several threads. `methods` gives the formulas."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from multivec.base.errors import warn
from multivec.base.system.threads import in_order
from multivec.base.text.block import Block, TokenBlock
from multivec.base.text.lines import Lines, slices
from multivec.data.io.sources import Opened, Text
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.lookup import Lookup, LookupResult
from multivec.data.vectors.pooling import pool
from multivec.engines.embedding.methods import choose_method
from multivec.engines.embedding.reading import have_words, join_phrases, read_words
from multivec.engines.embedding.static import embed_pieces

# The next three limit the block that a thread works on. That bounds the extra memory, and the wait for Ctrl-C.
# The most floats in all the vectors of a block.
_BLOCK_NUMBERS = 1 << 19
# The most characters in a block for a weighted mean.
_MEAN_BLOCK_CHARACTERS = 1 << 20
# The most characters in a block for `infer`, which is far slower.
_INFER_BLOCK_CHARACTERS = 1 << 15
# The strings of a list are handed over this many at a time.
_BLOCK_STRINGS = 512

# Each model's prepared inference, by language. It is kept because preparing it copies the weights.
_inferences: WeakKeyDictionary[Space, dict[str, Any]] = WeakKeyDictionary()


def embed(space: Space, texts: Any, lang: str, method: str | None = None, threads: int | None = None) -> np.ndarray:
    """Return a float32 row for each text. `texts` is an `Opened` corpus, or anything that `Text` takes."""
    result = bytearray()  # It grows in place, where joining the blocks would need the memory twice.
    for vectors in embed_blocks(space, texts, lang, method, threads):
        result += vectors.data
    return np.frombuffer(result, np.float32).reshape(-1, space.dim)


def embed_strings(space: Space, texts: Sequence[str], lang: str, method: str | None, threads: int | None) -> np.ndarray:
    """Do what `embed` does, but keep the line breaks within each text. A static model may have pieces for them."""
    blocks = ([TokenBlock([[text] for text in texts[rows]])] for rows in slices(len(texts), _BLOCK_STRINGS))
    return embed(space, Opened("the texts", (lang,), blocks), lang, method, threads)


def embed_blocks(
    space: Space, texts: Any, lang: str, method: str | None = None, threads: int | None = None
) -> Iterator[np.ndarray]:
    """Return an iterator over blocks of the rows of `embed`. A wrong argument is reported before any text is read."""
    method = choose_method(space, lang, method, ("infer",))
    if threads is not None:
        Settings(threads=threads)  # checks the number as training does
    opened = texts if isinstance(texts, Opened) else Text(texts).open(space.tokenizer)
    embed_block = embedder(space, lang, method)
    max_characters = _INFER_BLOCK_CHARACTERS if method == "infer" else _MEAN_BLOCK_CHARACTERS

    def generate() -> Iterator[np.ndarray]:
        blocks = _split_blocks((sides[0] for sides in opened.blocks), max_characters, space.dim)
        text_count = zero_count = 0
        for vectors in in_order(embed_block, blocks, threads):
            text_count += len(vectors)
            zero_count += count_zero_vectors(vectors)
            yield vectors
        warn_of_zero_vectors(zero_count, text_count)

    return generate()


def embedder(space: Space, lang: str, method: str) -> Callable[[Block], np.ndarray]:
    """Return a function from a block of texts to their vectors, which any thread may call."""
    lookup = space.text_lookup(lang, method)
    if space.is_static and (pieces := space.pieces) and method != "infer":
        return lambda block: embed_pieces(pieces, block.lines())
    if method != "infer":
        return partial(_embed_by_mean, lookup, method)
    from multivec.engines.training.inference import inference_for

    by_language = _inferences.setdefault(space, {})
    inference = by_language.get(lang) or by_language.setdefault(lang, inference_for(space, lang))

    def embed_by_inference(block: Block) -> np.ndarray:
        scanned = read_words(lookup, block)
        rows = lookup.token_rows(scanned.words)
        vectors = np.ascontiguousarray(inference.vectors(scanned.lines.renumbered(rows)))
        vectors[~have_words(scanned, rows >= 0)] = 0
        return vectors

    return embed_by_inference


def weighted_means(lookup: Lookup, words: LookupResult, lines: Lines, method: str) -> np.ndarray:
    """Return the weighted mean of each line, whose tokens are indices into `words`. Unknown words have no weight."""
    statistics = lookup.language.statistics
    common_component = statistics.common if method == "sif" else None
    return pool(words.vectors, statistics.weights(words.rows, method) * words.known, lines, common_component)


def count_zero_vectors(vectors: np.ndarray) -> int:
    candidates = vectors[vectors[:, 0] == 0]  # Looking at one column first is much faster.
    return len(candidates) - int(np.count_nonzero(candidates.any(axis=1)))


def warn_of_zero_vectors(zero_count: int, text_count: int) -> None:
    if zero_count:
        warn(f"{zero_count:,} of {text_count:,} texts had no known word, and got vectors of zeros")


def _embed_by_mean(lookup: Lookup, method: str, block: Block) -> np.ndarray:
    scanned = join_phrases(lookup, read_words(lookup, block))
    words = lookup.find_tokens(scanned.words)
    vectors = weighted_means(lookup, words, scanned.lines, method)
    vectors[~have_words(scanned, words.known)] = 0
    return vectors


def _split_blocks(blocks: Iterable[Block], max_characters: int, dim: int) -> Iterator[Block]:
    """Halve blocks between lines until they are small enough, or are a single line."""
    for block in blocks:
        line_count = len(block)
        is_too_large = block.size > max_characters or line_count * dim > _BLOCK_NUMBERS
        if is_too_large and line_count > 1:
            yield from _split_blocks(block.halves(), max_characters, dim)
        elif line_count:
            yield block
