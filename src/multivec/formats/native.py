"""Our model file: all of a Space, as docs/model-file.md lays it out."""

import dataclasses
import json
import os
from typing import Any, get_args

import numpy as np

from multivec.errors import InputError
from multivec.formats.arrays import read_arrays, reporting_damage, write_arrays
from multivec.settings import MAX_DIM, Settings
from multivec.space import Arrays, Language, Space
from multivec.system.outputs import check_output
from multivec.text.tokenizers import Tokenizer
from multivec.vectors.subwords import Subwords
from multivec.vectors.vocabulary import Vocabulary

VERSION = 1


def write(space: Space, path: str | os.PathLike[str], *, force: bool = False) -> None:
    check_output(path, "model", force=force)
    write_arrays(path, *pack(space))


def read(path: str | os.PathLike[str]) -> Space:
    return unpack(*read_arrays(path), name=str(path))


def pack(space: Space) -> tuple[Arrays, dict[str, Any]]:
    subwords = space.subwords
    arrays: dict[str, np.ndarray | None] = {
        "documents": space.documents,
        "document_ids": None if space.document_ids is None else _pack_strings(space.document_ids),
    }
    if subwords is not None:
        arrays |= {"subwords/vectors": subwords.vectors, "subwords/hashes": subwords.hashes}
    for lang, language in space.languages.items():
        parts = {
            "words": _pack_strings(language.vocabulary.words),
            "counts": language.vocabulary.counts,
            "line_counts": language.vocabulary.line_counts,
            "input": language.input,
            "output": language.output,
            "nodes": language.nodes,
            "tree": language.tree,
        } | {f"statistics/{key}": array for key, array in language.statistics.items()}
        arrays |= {f"languages/{lang}/{key}": array for key, array in parts.items()}
    for (source, target), tables in space.pairs.items():
        arrays |= {f"pairs/{source}/{target}/{key}": array for key, array in tables.items()}
    metadata = {
        "format": VERSION,
        "tokenizer": space.tokenizer,
        "settings": None if space.settings is None else space.settings.stored(),
        "losses": [float(loss) for loss in space.losses],
        "languages": [
            {"name": lang, "lines": int(language.vocabulary.lines), "statistics": list(language.statistics)}
            for lang, language in space.languages.items()
        ],
        "pairs": [{"languages": pair, "arrays": list(tables)} for pair, tables in space.pairs.items()],
        "subwords": None if subwords is None else {"shortest": subwords.shortest, "longest": subwords.longest},
    }
    return {key: array for key, array in arrays.items() if array is not None}, metadata


def unpack(arrays: Arrays, metadata: Any, name: str) -> Space:
    left = dict(arrays)
    with reporting_damage(name):
        if "format" not in metadata:
            raise InputError(f"{name} is not a model; if it is a checkpoint, repeat its training command to resume")
        if metadata["format"] > VERSION:
            raise InputError(
                f"{name} has model format {metadata['format']}, and this MultiVec reads up to {VERSION}; "
                "upgrade it: pip install --upgrade multivec-toolkit"
            )
        languages = {entry["name"]: _unpack_language(left, entry) for entry in metadata["languages"]}
        pairs = {}
        for entry in metadata["pairs"]:
            source, target = entry["languages"]
            pairs[source, target] = {key: left.pop(f"pairs/{source}/{target}/{key}") for key in entry["arrays"]}
        subwords = None
        if sizes := metadata["subwords"]:
            vectors, hashes = left.pop("subwords/vectors"), left.pop("subwords/hashes", None)
            subwords = Subwords(vectors, int(sizes["shortest"]), int(sizes["longest"]), hashes)
        space = Space(
            languages,
            tokenizer=metadata["tokenizer"],
            settings=None if metadata["settings"] is None else _unpack_settings(metadata["settings"]),
            subwords=subwords,
            documents=left.pop("documents", None),
            document_ids=_unpack_strings(left.pop("document_ids")) if "document_ids" in left else None,
            losses=tuple(map(float, metadata["losses"])),
            pairs=pairs,
        )
        if left:
            raise ValueError(f"nothing accounts for {min(left)}")
        _check(space)
        return space


def _pack_strings(strings: list[str]) -> np.ndarray:
    # A lone surrogate comes out as \udXXX, which is also how JSON spells it.
    text = json.dumps(strings, ensure_ascii=False, separators=(",", ":"))
    return np.frombuffer(text.encode(errors="backslashreplace"), np.uint8)


def _unpack_strings(array: np.ndarray) -> list[str]:
    strings = json.loads(str(array.data, "utf-8"))
    if not isinstance(strings, list) or not set(map(type, strings)) <= {str}:
        raise ValueError("a list of words holds something else")
    return strings


def _unpack_settings(stored: dict[str, Any]) -> Settings:
    # Settings only describe how the model was made, so one that a later release added is no reason to refuse it.
    names = {setting.name for setting in dataclasses.fields(Settings) if setting.metadata["stored"]}
    try:
        return Settings(**{name: value for name, value in stored.items() if name in names})
    except InputError as error:
        raise ValueError(error) from None


def _unpack_language(left: Arrays, entry: dict[str, Any]) -> Language:
    prefix = f"languages/{entry['name']}/"
    counts, line_counts, output, nodes, tree = (
        left.pop(prefix + key, None) for key in ("counts", "line_counts", "output", "nodes", "tree")
    )
    vocabulary = Vocabulary(_unpack_strings(left.pop(prefix + "words")), counts, line_counts, int(entry["lines"]))
    statistics = {key: left.pop(f"{prefix}statistics/{key}") for key in entry["statistics"]}
    return Language(vocabulary, left.pop(prefix + "input"), output, nodes, tree, statistics)


def _expect(what: str, array: np.ndarray | None, dtype: type, *shape: int) -> None:
    if array is not None and (array.dtype != dtype or array.shape != shape):
        raise ValueError(f"{what} should be {np.dtype(dtype)} {shape}, not {array.dtype} {array.shape}")


def _check(space: Space) -> None:
    """Compiled code checks no index, so the parts must fit each other."""
    if not space.languages or not 1 <= space.dim <= MAX_DIM or space.tokenizer not in get_args(Tokenizer):
        raise ValueError("it has no language, no dimension or an unknown tokenizer")
    if not all(lang in space.languages for pair in space.pairs for lang in pair):
        raise ValueError("a pair names a language that is missing")
    for lang, language in space.languages.items():
        size = len(language.vocabulary)
        _expect(f"{lang} input", language.input, np.float32, size, space.dim)
        _expect(f"{lang} output", language.output, np.float32, size, space.dim)
        _expect(f"{lang} counts", language.vocabulary.counts, np.int64, size)
        _expect(f"{lang} line counts", language.vocabulary.line_counts, np.int64, size)
        if language.tree is not None:
            _expect(f"{lang} tree", language.tree, np.int32, 2 * size - 1)
            if not is_tree(language.tree):
                raise ValueError(f"the tree of {lang} is not a tree")
        if language.nodes is not None:
            _expect(f"{lang} nodes", language.nodes, np.float32, max(len(language.nodes), size - 1), space.dim)
    if space.subwords is not None:
        _expect("subword vectors", space.subwords.vectors, np.float32, len(space.subwords.vectors), space.dim)
        _expect("subword hashes", space.subwords.hashes, np.uint32, len(space.subwords.vectors))
    if space.documents is not None:
        rows = space.documents if space.document_ids is None else space.document_ids
        _expect("documents", space.documents, np.float32, len(rows), space.dim)


def is_tree(tree: np.ndarray) -> bool:
    """Every branch has one child, and every node comes before its parent, so that every path ends at the root."""
    size = (len(tree) + 1) // 2
    return bool(
        tree[-1] == -1
        and np.array_equal(np.sort(tree[:-1]), np.arange(len(tree) - 1))
        and (tree[size:-1] // 2 > np.arange(size - 2)).all()
    )
