"""Read the folder of a pretrained static embedding model, as model2vec or sentence-transformers saved it.

Such a model has a tokenizer and a vector for each of its pieces. A text's vector is the mean of its pieces' vectors.
The two libraries differ in details, and the folder's layout says whose to follow:

- model2vec leaves unknown pieces out, and takes `max_length` and `normalize` from config.json.
- sentence-transformers counts unknown pieces, truncates as tokenizer.json says, and normalises if modules.json says so.
"""

import json
import os
import re
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.base.text.languages import UNNAMED
from multivec.base.text.pretrained_tokenizer import PretrainedTokenizer, pieces_by_id, spellings, unknown_id
from multivec.data.model_files.arrays import read_foreign_arrays, reporting_damage, row_blocks
from multivec.data.settings import MAX_DIM
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.word_pieces import WordPieces

_DEFAULT_MAX_LENGTH = 512  # model2vec's limit on a text's pieces, if config.json names none
_MATRIX_NAMES = ("embeddings", "embedding.weight")  # model2vec's name, and that of sentence-transformers
_HUB_NAME = re.compile(r"\w[\w.-]*/(?!.*\.[A-Za-z]\w*$)\w[\w.-]*")  # owner/name, without a file's extension
_GIT_LFS = b"version https://git-lfs."


def read(path: files.PathLike) -> Space:
    """Read a folder as a model whose words are the pieces that can stand alone."""
    root = Path(path)
    modules = _read_modules(root)
    nested = root / "0_StaticEmbedding"
    folder = root / modules.get("StaticEmbedding", nested.name if nested.is_dir() else "")
    weights_file, tokenizer_file = folder / "model.safetensors", folder / "tokenizer.json"
    for file in (weights_file, tokenizer_file):
        if not file.is_file():
            raise InputError(
                f"{path} is a folder, but not a static model of model2vec or sentence-transformers: it has no "
                f"{file.relative_to(root)}; give such a folder, or a model's file"
            )

    _refuse_git_lfs(weights_file)
    arrays = read_foreign_arrays(weights_file)
    vectors = _piece_vectors(arrays, weights_file)
    config_file = folder / "config.json"
    is_model2vec = "embeddings" in arrays and (config_file.is_file() or not modules)
    with reporting_damage(str(config_file)):
        config = dict(json.loads(_read_text(config_file))) if is_model2vec and config_file.is_file() else {}
        max_length = config.get("max_length", _DEFAULT_MAX_LENGTH)
        if max_length is not None and (type(max_length) is not int or max_length < 1):
            raise ValueError("max_length is not a positive integer")
    with reporting_damage(str(tokenizer_file)):
        tokenizer, spelled = _read_tokenizer(tokenizer_file, is_model2vec, max_length)
    if len(spelled) > len(vectors):
        raise InputError(
            f"{tokenizer_file} has {len(spelled):,} tokens, but {weights_file.name} has only {len(vectors):,} vectors; "
            "download the folder again"
        )

    normalize = bool(config.get("normalize")) if is_model2vec else "Normalize" in modules
    pieces = WordPieces(spelled, Storage(vectors[: len(spelled)]), tokenizer, normalize)
    if not (words := pieces.whole_words()):
        raise InputError(f"{tokenizer_file} has no token that is a word; give another model")
    language = Language.of(Vocabulary(list(words)), vectors[list(words.values())])
    return Space({UNNAMED: language}, pieces=pieces)


def refuse_hub_name(path: files.PathLike) -> None:
    """Say how to fetch a model if a path that does not exist looks like a name on the Hugging Face Hub."""
    name = os.fspath(path).removeprefix("https://huggingface.co/").rstrip("/")
    if _HUB_NAME.fullmatch(name) and not os.path.exists(name.split("/")[0]):  # noqa: PTH110 (it never raises)
        raise InputError(
            f"cannot read {path}: no such file or directory. MultiVec downloads nothing; if this is a model on the "
            f"Hugging Face Hub, fetch it with `hf download {name}`, and give the folder that this prints"
        )


def _read_modules(root: Path) -> dict[str, str]:
    """Return the folder of each module in sentence-transformers' list, by its class. Refuse all but static ones."""
    file = root / "modules.json"
    if not file.is_file():
        return {}
    with reporting_damage(str(file)):
        listed = json.loads(_read_text(file))
        modules = {module["type"].rpartition(".")[2]: os.fspath(module["path"]) for module in listed}
        if any(Path(folder).is_absolute() or ".." in Path(folder).parts for folder in modules.values()):
            raise ValueError("a module lies outside the folder")
    if others := [name for name in modules if name not in ("StaticEmbedding", "Normalize")]:
        raise _not_static(root, f"has a {others[0]} module")
    return modules


def _piece_vectors(arrays: dict[str, np.ndarray], file: Path) -> np.ndarray:
    """Return a float32 row for each piece. In a quantised vocabulary, pieces share rows and have their own weights."""
    name = next((name for name in _MATRIX_NAMES if name in arrays), None)
    if name is None or arrays.keys() - {name, "mapping", "weights"}:
        raise _not_static(file.parent, "has other weights than one vector for each token")
    with reporting_damage(str(file)):
        vectors = arrays[name].astype(np.float32, copy=False)
        if vectors.ndim != 2 or not 0 < vectors.shape[1] <= MAX_DIM:
            raise ValueError(f"its vectors have the shape {vectors.shape}")
        if "mapping" in arrays:
            vectors = vectors[arrays["mapping"].reshape(-1)]
        if "weights" in arrays:
            vectors = vectors * arrays["weights"].astype(np.float32).reshape(len(vectors), 1)
        if not all(np.isfinite(vectors[rows]).all() for rows in row_blocks(vectors)):
            raise ValueError("it holds NaN or infinity")
    return vectors


def _read_tokenizer(file: Path, is_model2vec: bool, max_length: int | None) -> tuple[PretrainedTokenizer, list[str]]:
    """Return the tokenizer with its library's rules, and the spelling of each piece."""
    text = _read_text(file)
    definition: dict[str, Any] = json.loads(text)
    pieces = pieces_by_id(definition)
    if is_model2vec:
        max_characters = max_length and max_length * int(median(map(len, pieces)))
        tokenizer = PretrainedTokenizer(text, max_characters, max_length, unknown_id(definition, pieces))
    else:
        tokenizer = PretrainedTokenizer(text, max_pieces=(definition.get("truncation") or {}).get("max_length"))
    tokenizer.encode([])  # A missing package or a bad definition is reported before any long work.
    return tokenizer, spellings(definition, pieces)


def _read_text(file: Path) -> str:
    _refuse_git_lfs(file)
    with files.open_bytes(file) as stream:
        return stream.read().decode("utf-8-sig")


def _refuse_git_lfs(file: Path) -> None:
    with files.open_bytes(file) as stream:
        if stream.read(len(_GIT_LFS)) == _GIT_LFS:
            raise InputError(f"{file} is a Git LFS pointer, not the file itself; fetch it with `git lfs pull`")


def _not_static(folder: Path, reason: str) -> InputError:
    return InputError(
        f"{folder} is not a static embedding model, since it {reason}; give a model with one vector for each token, "
        "such as minishlab/potion-base-8M, or distil one with model2vec"
    )
