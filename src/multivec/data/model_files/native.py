"""Our model file: all of a Space, as docs/model-file.md lays it out."""

import dataclasses
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, get_args

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.outputs import check_output
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.model_files.arrays import newer, read_arrays, reporting_damage, write_arrays
from multivec.data.model_files.migration import migrated
from multivec.data.settings import MAX_DIM, Settings
from multivec.data.space import Space
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.language import Language
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.stored import Stored, under
from multivec.data.vectors.subwords import Subwords

VERSION = 4
_PACKED = ("classifier", "index")


class Packed(NamedTuple):
    """A file that holds something other than a model, for that thing to restore itself from."""

    kind: str
    name: str
    arrays: dict[str, np.ndarray]
    about: Any

    @contextmanager
    def restoring(self) -> Iterator[Stored]:
        """Its arrays, which must all be taken."""
        with reporting_damage(self.name):
            yield Stored(self.arrays)
            _check_all_taken(self.arrays, self.name)


def write(space: Space, path: str | os.PathLike[str], *, force: bool = False) -> None:
    check_output(path, "model", force=force)
    write_arrays(path, *pack(space))


def write_packed(
    path: str | os.PathLike[str], kind: str, arrays: dict[str, np.ndarray], about: Any, *, force: bool
) -> None:
    check_output(path, kind, force=force)
    write_arrays(path, arrays, {kind: about, "format": VERSION})  # the first key tells the file's kind


def read(path: str | os.PathLike[str], verify: bool = True) -> Space | Packed:
    return unpack(*read_arrays(path, verify), name=str(path))


def pack(space: Space) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    arrays = under("", space.documents.arrays()) if space.documents else {}
    if space.subwords:
        arrays |= under("subwords/", space.subwords.arrays())
    for lang, language in space.languages.items():
        arrays |= under(f"languages/{lang}/", language.arrays())
    for (source, target), pair in space.pairs.items():
        arrays |= under(f"pairs/{source}/{target}/", pair.arrays())
    metadata = {
        "format": VERSION,
        "tokenizer": space.tokenizer,
        "settings": space.settings and space.settings.stored(),
        "document_settings": space.documents and space.documents.origin and space.documents.origin.settings.stored(),
        "losses": [float(loss) for loss in space.losses],
        "languages": [
            {"name": lang, "lines": int(part.vocabulary.lines), "subwords": part.subwords and part.subwords.facts()}
            for lang, part in space.languages.items()
        ],
        "pairs": [{"languages": langs} for langs in space.pairs],
        "subwords": space.subwords and space.subwords.facts(),
    }
    return arrays, metadata


def unpack(arrays: dict[str, np.ndarray], metadata: Any, name: str) -> Space | Packed:
    with reporting_damage(name):
        if "format" not in metadata:
            raise InputError(f"{name} is not a model; if it is a checkpoint, repeat its training command to resume")
        if metadata["format"] > VERSION:
            raise newer(name, f"model format {metadata['format']}")
        if kind := next((kind for kind in _PACKED if kind in metadata), None):
            return Packed(kind, name, arrays, metadata[kind])
        if "languages" not in metadata and metadata["format"] == VERSION:
            raise newer(name, f"a {next(iter(metadata))}")
        if metadata["tokenizer"] not in get_args(Tokenizer):
            raise newer(name, f"the tokenizer {metadata['tokenizer']}")
        left, metadata = migrated(arrays, metadata)
        space = restore(Stored(left), metadata)
        _check_all_taken(left, name)
        return space


def _check_all_taken(left: dict[str, np.ndarray], name: str) -> None:
    if left:
        raise newer(name, f"the part {min(left)}")


def restore(stored: Stored, metadata: Any) -> Space:
    languages, dim = {}, None
    for entry in metadata["languages"]:
        language = Language.restore(stored.under(f"languages/{entry['name']}/"), int(entry["lines"]), dim)
        if sizes := entry.get("subwords"):
            own = Subwords.restore(stored.under(f"languages/{entry['name']}/subwords/"), language.vectors.dim, **sizes)
            language = dataclasses.replace(language, subwords=own)
        languages[entry["name"]], dim = language, language.vectors.dim
    if not dim or dim > MAX_DIM:
        raise ValueError("it has no language or no dimension")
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
