"""Vectors for a stream of texts, a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from multivec.base.errors import warn
from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import Block
from multivec.data.io.sources import Opened, Text
from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.lookup import Found, Lookup
from multivec.data.vectors.pooling import pool
from multivec.engines.embedding.methods import choose_method
from multivec.engines.embedding.reading import have_words, join_phrases, read_words

# A thread's share at a time: it bounds the memory beside the result, and the wait for Ctrl-C.
_BLOCK_NUMBERS = 1 << 19
_BAG_CHARACTERS, _INFER_CHARACTERS = 1 << 20, 1 << 15
_TOKEN_CHARACTERS = 6

_inferences: WeakKeyDictionary[Space, dict[str, Any]] = WeakKeyDictionary()


def embed(space: Space, texts: Any, lang: str, method: str | None = None, threads: int | None = None) -> np.ndarray:
    """A float32 row for each text of an iterable, or for each line of a file or `Text`."""
    result = bytearray()  # grows in place, where joining the blocks would need the memory twice
    for vectors in embed_blocks(space, texts, lang, method, threads):
        result += vectors.data
    return np.frombuffer(result, np.float32).reshape(-1, space.dim)


def means(lookup: Lookup, found: Found, lines: Lines, method: str) -> np.ndarray:
    statistics = lookup.language.statistics
    removed = statistics.common if method == "sif" else None
    return pool(found.vectors, statistics.weights(found.rows, method) * found.known, lines, removed)


def embed_blocks(
    space: Space, texts: Any, lang: str, method: str | None = None, threads: int | None = None
) -> Iterator[np.ndarray]:
    """The rows of `embed`, some at a time. Bad arguments are reported at the call, before any text is read."""
    method = choose_method(space, lang, method, ("infer",))
    if threads is not None:
        Settings(threads=threads)
    text = texts if isinstance(texts, Opened) else Text(texts).open(space.tokenizer)
    vectors_of = embedder(space, lang, method)

    def generate() -> Iterator[np.ndarray]:
        blocks = _small_blocks((sides[0] for sides in text.blocks), method, space.dim)
        count = blank = 0
        for vectors in in_order(vectors_of, blocks, threads):
            count += len(vectors)
            blank += count_blank(vectors)
            yield vectors
        warn_of_blank(blank, count)

    return generate()


def embedder(space: Space, lang: str, method: str) -> Callable[[Block], np.ndarray]:
    """A function, safe in any thread, from a block to its vectors."""
    lookup = space.lookup(lang)

    def pooled(block: Block) -> np.ndarray:
        scanned = join_phrases(lookup, read_words(lookup, block))
        found = lookup.find_tokens(scanned.words)
        vectors = means(lookup, found, scanned.lines, method)
        vectors[~have_words(scanned, found.known)] = 0
        return vectors

    if method != "infer":
        return pooled
    from multivec.engines.training.inference import inference_for

    prepared = _inferences.setdefault(space, {})  # kept, since preparing copies the weights
    inference = prepared.get(lang) or prepared.setdefault(lang, inference_for(space, lang))

    def inferred(block: Block) -> np.ndarray:
        scanned = read_words(lookup, block)
        rows = lookup.token_rows(scanned.words)
        vectors = np.ascontiguousarray(inference.vectors(scanned.lines.renumbered(rows)))
        vectors[~have_words(scanned, rows >= 0)] = 0
        return vectors

    return inferred


def count_blank(vectors: np.ndarray) -> int:
    suspects = vectors[vectors[:, 0] == 0]
    return len(suspects) - int(np.count_nonzero(suspects.any(axis=1)))


def warn_of_blank(blank: int, count: int) -> None:
    if blank:
        warn(f"{blank:,} of {count:,} texts had no known word, and got vectors of zeros")


def _small_blocks(blocks: Iterable[Block], method: str, dim: int) -> Iterator[Block]:
    """Halve blocks between lines until they are small enough."""
    most = _INFER_CHARACTERS if method == "infer" else _BAG_CHARACTERS
    for block in filter(None, blocks):
        if isinstance(block, str):
            too_large = len(block) > most or block.count("\n") * dim > _BLOCK_NUMBERS
            middle = block.rfind("\n", 0, len(block) // 2) + 1 or block.find("\n") + 1
        else:
            too_large = len(block) * dim > _BLOCK_NUMBERS or sum(map(len, block)) * _TOKEN_CHARACTERS > most
            middle = len(block) // 2
        if too_large and 0 < middle < len(block):
            yield from _small_blocks([block[:middle], block[middle:]], method, dim)
        else:
            yield block
