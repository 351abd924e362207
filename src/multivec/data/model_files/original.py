"""Read and write the model files of the original C++ MultiVec (Bérard et al., 2016), for one language or two.

A monolingual file holds the settings, the vocabulary and four matrices: input vectors, output vectors of negative
sampling, inner nodes of hierarchical softmax, and sentence vectors. Each word of the vocabulary has its row, its count,
and its path in the Huffman tree. A bilingual file holds the settings, `beta`, and then two monolingual files.
"""

import struct
from typing import IO

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.base.system.signatures import ORIGINAL_SETTINGS
from multivec.base.system.writing import atomic_write
from multivec.base.text.languages import UNNAMED
from multivec.data.model_files.arrays import row_blocks, write_values
from multivec.data.model_files.vector_file import MAX_KEY_BYTES, GrowingMatrix, VectorFile, WordDecoder
from multivec.data.settings import MAX_WINDOW, Settings
from multivec.data.space import Space
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.language import Language
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.tree import huffman, is_tree, paths
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WordWeights

SIDES = ("src", "trg")  # The files name no languages, so a bilingual model gets these names.
_BETA_END = ORIGINAL_SETTINGS.size + 4  # In a bilingual file, the float32 `beta` follows the first settings.
_MAX_DEPTH = 1 << 16  # A longer path in the tree is taken to be damage.


def read(source: VectorFile) -> Space:
    # In a bilingual file, the same settings come again after `beta`.
    is_bilingual = source.head[_BETA_END:].startswith(source.head[: ORIGINAL_SETTINGS.size])
    beta = Settings.beta
    if is_bilingual:
        source.read(ORIGINAL_SETTINGS.size)
        beta = _shortest_decimal(source.unpack("<f")[0])
    languages, documents = {}, []
    for lang in SIDES if is_bilingual else [UNNAMED]:
        settings = _read_settings(source, beta)
        words, counts, file_rows, tree = _read_vocabulary(source)
        inputs, output, nodes, sentences = (_read_matrix(source, settings.dim) for _ in range(4))
        if not len(words) == len(inputs) == len(output) == len(nodes):
            raise source.damaged("its vectors do not fit its vocabulary")
        weights = WordWeights(
            Storage(inputs[file_rows]),
            Storage(output[file_rows]) if settings.negative or output.any() else None,
            Storage(nodes[:-1]) if settings.hs or nodes.any() else None,  # A tree has one inner node fewer than words.
            tree,
            file_rows,
        )
        vocabulary = Vocabulary(words, counts)
        languages[lang] = Language(vocabulary, weights, TextStatistics.count(vocabulary))
        documents.append(Documents(Storage(sentences)) if len(sentences) else None)
    if source.peek():
        raise source.damaged("bytes follow its last vector")
    return Space(languages, settings=settings, documents=documents[0])


def _shortest_decimal(value: float) -> float:
    """Return the number that the user typed, such as 0.05, where its float32 holds 0.05000000074505806."""
    return float(str(np.float32(value)))


def _read_settings(source: VectorFile, beta: float) -> Settings:
    rate, dim, min_count, epochs, window, threads, sample, hs, _, skipgram, negative, sentences = source.unpack(
        ORIGINAL_SETTINGS.format
    )
    source.check_shape(0, dim)
    try:
        return Settings(
            architecture="skipgram" if skipgram else "cbow",
            dim=dim,
            window=window,
            epochs=max(epochs, 1),
            rate=_shortest_decimal(rate),
            min_count=max(min_count, 1),
            sample=min(max(_shortest_decimal(sample), 0), 1),
            negative=negative,
            hs=bool(hs),
            documents=None if not sentences else "dbow" if skipgram else "dm",
            beta=beta,
            preset="paper",
            skip_linked=True,
            tokenizer="spaces",
            threads=threads,
        )
    except InputError as error:
        raise source.damaged(str(error)) from None


def _read_list(source: VectorFile, width: int, longest: int) -> bytes:
    """Read a length, and then that many items of `width` bytes."""
    (length,) = source.unpack("<Q")
    if length > longest:
        raise source.damaged(f"a word or its code is {length:,} long, past the limit of {longest:,}")
    return source.read(length * width)


def _read_vocabulary(source: VectorFile) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """Return the words with the most frequent first, their counts, their rows in the file, and the Huffman tree."""
    (size,) = source.unpack("<Q")
    source.check_shape(size, 1)
    rows_and_counts, keys, depths, codes, parents = [], [], [], bytearray(), bytearray()
    for _ in range(size):
        rows_and_counts.append(source.unpack("<2i"))
        keys.append(_read_list(source, 1, MAX_KEY_BYTES))
        code, path = _read_list(source, 4, _MAX_DEPTH), _read_list(source, 4, _MAX_DEPTH)
        if len(code) != len(path) or (size > 1 and not code):
            raise source.damaged("a word's code does not fit its path")
        depths.append(len(code) // 4)
        codes += code
        parents += path
    file_rows, counts = np.array(rows_and_counts, np.int64).reshape(-1, 2).T
    if not size or not np.array_equal(np.sort(file_rows), np.arange(size)) or counts.min() < 0:
        raise source.damaged("its words have no proper rows or counts")
    tree = _tree_from_paths(np.frombuffer(codes, "<i4"), np.frombuffer(parents, "<i4"), np.cumsum(depths))
    if tree is None:
        raise source.damaged("its words' codes form no tree")
    decoder = WordDecoder(source, source.encoding)
    decoder.add(keys)
    words = _made_distinct(decoder.finish())
    order = np.argsort(-counts, kind="stable")
    tree[:size] = tree[order]
    return [words[entry] for entry in order], counts[order], file_rows[order], tree


def _made_distinct(words: list[str]) -> list[str]:
    """Append its index to any repeated word. Repairing bad bytes can make two words equal, and the tree needs both."""
    taken: set[str] = set()
    for entry, word in enumerate(words):
        words[entry] = f"{word}{entry}" if word in taken else word
        taken.add(words[entry])
    return words


def _tree_from_paths(codes: np.ndarray, parents: np.ndarray, path_ends: np.ndarray) -> np.ndarray | None:
    """Build our form of the tree, or return None if the paths form none.

    The words' paths from the root follow each other, and end at `path_ends`. Each step has an inner node in `parents`,
    and the branch that is taken from it in `codes`.
    """
    size = len(path_ends)
    if not ((codes >= 0) & (codes <= 1) & (parents >= 0) & (parents < size - 1)).all():
        return None
    tree = np.full(2 * size - 1, -1, np.int32)
    if size > 1:
        children = np.roll(size + parents, -1)  # A step leads to the next step's node, and the last one to the word.
        children[path_ends - 1] = np.arange(size)
        tree[children] = 2 * parents + codes
    return tree if is_tree(tree) else None


def _read_matrix(source: VectorFile, dim: int) -> np.ndarray:
    (count,) = source.unpack("<Q")
    source.check_shape(count, dim)
    rows = GrowingMatrix(dim)
    for block in source.records(count, np.dtype([("length", "<u8"), ("values", "<f4", (dim,))])):
        if (block["length"] != dim).any():
            raise source.damaged(f"a vector is not {dim} numbers long")
        rows.add(block["values"])
    return source.check_finite(rows.matrix())


def write(space: Space, path: files.PathLike) -> None:
    """Write a trained model of one language, or of two with the source language first."""
    settings = space.settings
    has_counts = all(language.vocabulary.counts is not None for language in space.languages.values())
    if settings is None or not has_counts or len(space.languages) > 2:
        raise InputError("the original's format holds only a trained model of one or two languages")
    threads = settings.threads or 4  # The format needs a number.
    window = MAX_WINDOW if settings.window == "line" else settings.window
    packed_settings = ORIGINAL_SETTINGS.pack(
        *(settings.rate, space.dim, settings.min_count, settings.epochs, window, threads, settings.sample),
        *(settings.hs, threads, settings.architecture == "skipgram", settings.negative, bool(settings.documents)),
    )
    with atomic_write(path) as stream:
        if len(space.languages) == 2:
            stream.write(packed_settings + struct.pack("<f", settings.beta))
        for language in space.languages.values():
            stream.write(packed_settings)
            _write_language(stream, language)
            _write_matrix(stream, space.documents.vectors[:] if space.documents else language.vectors[:0])


def _write_language(stream: IO[bytes], language: Language) -> None:
    size, counts = len(language.vocabulary), np.asarray(language.vocabulary.counts)
    weights = language.weights
    file_rows = np.arange(size) if weights.original_rows is None else weights.original_rows
    steps, starts = paths(huffman(counts) if weights.tree is None else weights.tree)
    keys = [word.encode(errors="surrogatepass") for word in language.vocabulary.words]
    stream.write(struct.pack("<Q", size))
    for row in sorted(range(size), key=keys.__getitem__):
        stream.write(struct.pack("<2iQ", file_rows[row], min(counts[row], 2**31 - 1), len(keys[row])) + keys[row])
        path = steps[starts[row] : starts[row + 1]].astype("<i4")
        parents, codes = np.divmod(path, 2)
        for numbers in (codes, parents):
            stream.write(struct.pack("<Q", len(path)) + numbers.tobytes())
    # The format always has all three matrices, each with a row for every word.
    zeros = np.broadcast_to(np.float32(0), (size, weights.input.dim))
    order = np.argsort(file_rows)
    _write_matrix(stream, weights.input[order])
    _write_matrix(stream, zeros if weights.output is None else weights.output[order])
    _write_matrix(stream, zeros if weights.nodes is None else np.vstack([weights.nodes[: size - 1], zeros[:1]]))


def _write_matrix(stream: IO[bytes], matrix: np.ndarray) -> None:
    stream.write(struct.pack("<Q", len(matrix)))
    # Each row's length goes in front of it, as the two float32 that have the same eight bytes.
    length = np.array([matrix.shape[1]], "<u8").view("<f4")
    for rows in row_blocks(matrix):
        write_values(stream, np.hstack([np.tile(length, (len(matrix[rows]), 1)), matrix[rows]]), "the model")
