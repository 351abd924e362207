"""Our model file: all of a Space, as docs/model-file.md lays it out."""

import dataclasses
import os
from typing import Any, NamedTuple, get_args

import numpy as np

from multivec.alignment.pair import LanguagePair
from multivec.errors import InputError
from multivec.formats.arrays import read_arrays, reporting_damage, write_arrays
from multivec.formats.migration import migrated
from multivec.settings import MAX_DIM, Settings
from multivec.space import Space
from multivec.system.outputs import check_output
from multivec.text.tokenizers import Tokenizer
from multivec.vectors.documents import Documents
from multivec.vectors.language import Language
from multivec.vectors.stored import Stored, under
from multivec.vectors.subwords import Subwords

VERSION = 4  # it added classifiers
_OF_VECTORS = 3  # the last that changed anything else


class PackedClassifier(NamedTuple):
    """What a classifier's file holds."""

    name: str
    arrays: dict[str, np.ndarray]
    about: Any


def write(space: Space, path: str | os.PathLike[str], *, force: bool = False) -> None:
    check_output(path, "model", force=force)
    write_arrays(path, *pack(space))


def write_classifier(path: str | os.PathLike[str], arrays: dict[str, np.ndarray], about: Any, *, force: bool) -> None:
    check_output(path, "classifier", force=force)
    write_arrays(path, arrays, {"classifier": about, "format": VERSION})  # the first key tells the file's kind


def read(path: str | os.PathLike[str]) -> Space | PackedClassifier:
    return unpack(*read_arrays(path), name=str(path))


def pack(space: Space) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    arrays = under("", space.documents.arrays()) if space.documents else {}
    if space.subwords:
        arrays |= under("subwords/", space.subwords.arrays())
    for lang, language in space.languages.items():
        arrays |= under(f"languages/{lang}/", language.arrays())
    for (source, target), pair in space.pairs.items():
        arrays |= under(f"pairs/{source}/{target}/", pair.arrays())
    index = space.subwords and space.subwords.index
    metadata = {
        "format": _OF_VECTORS,
        "tokenizer": space.tokenizer,
        "settings": space.settings and space.settings.stored(),
        "document_settings": space.documents and space.documents.origin and space.documents.origin.settings.stored(),
        "losses": [float(loss) for loss in space.losses],
        "languages": [{"name": lang, "lines": int(part.vocabulary.lines)} for lang, part in space.languages.items()],
        "pairs": [{"languages": langs} for langs in space.pairs],
        "subwords": index and {name: getattr(index, name) for name in ("shortest", "longest", "han", "codes")},
    }
    return arrays, metadata


def unpack(arrays: dict[str, np.ndarray], metadata: Any, name: str) -> Space | PackedClassifier:
    with reporting_damage(name):
        if "format" not in metadata:
            raise InputError(f"{name} is not a model; if it is a checkpoint, repeat its training command to resume")
        if metadata["format"] > VERSION:
            raise InputError(
                f"{name} has model format {metadata['format']}, and this MultiVec reads up to {VERSION}; "
                "upgrade it: pip install --upgrade multivec-toolkit"
            )
        if "classifier" in metadata:
            return PackedClassifier(name, arrays, metadata["classifier"])
        left, metadata = migrated(arrays, metadata)
        space = _restore(Stored(left), metadata)
        check_all_taken(left)
        return space


def check_all_taken(left: dict[str, np.ndarray]) -> None:
    if left:
        raise ValueError(f"nothing accounts for {min(left)}")


def _restore(stored: Stored, metadata: Any) -> Space:
    languages, dim = {}, None
    for entry in metadata["languages"]:
        language = Language.restore(stored.under(f"languages/{entry['name']}/"), int(entry["lines"]), dim)
        languages[entry["name"]], dim = language, language.vectors.dim
    if not dim or dim > MAX_DIM or metadata["tokenizer"] not in get_args(Tokenizer):
        raise ValueError("it has no language, no dimension or an unknown tokenizer")
    pairs = {}
    for source, target in (entry["languages"] for entry in metadata["pairs"]):
        if not {source, target} <= languages.keys():
            raise ValueError("a pair names a language that is missing")
        pairs[source, target] = LanguagePair.restore(stored.under(f"pairs/{source}/{target}/"))
    earlier = _unpack_settings(found) if (found := metadata.get("document_settings")) else None
    words = {lang: len(language.vocabulary) for lang, language in languages.items()}
    return Space(
        languages,
        tokenizer=metadata["tokenizer"],
        settings=None if metadata["settings"] is None else _unpack_settings(metadata["settings"]),
        subwords=Subwords.restore(stored.under("subwords/"), dim, **sizes) if (sizes := metadata["subwords"]) else None,
        documents=Documents.restore(stored, dim, earlier, words) if "documents" in stored else None,
        losses=tuple(map(float, metadata["losses"])),
        pairs=pairs,
    )


def _unpack_settings(stored: dict[str, Any]) -> Settings:
    # Settings only describe how the model was made, so one that a later release added is no reason to refuse it.
    names = {setting.name for setting in dataclasses.fields(Settings) if setting.metadata["stored"]}
    try:
        return Settings(**{name: value for name, value in stored.items() if name in names})
    except InputError as error:
        raise ValueError(error) from None
