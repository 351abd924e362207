"""Read and write our own format for models, classifiers and indexes. docs/reference/model-file.md lays it out."""

import dataclasses
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, get_args

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.outputs import check_output
from multivec.base.text import segmenter
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.model_files import icu_release
from multivec.data.model_files.arrays import read_arrays, reporting_damage, upgrade_error, write_arrays
from multivec.data.model_files.migration import migrate
from multivec.data.settings import MAX_DIM, Settings
from multivec.data.space import RelatedGain, Space
from multivec.data.vectors.documents import Documents
from multivec.data.vectors.language import Language
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.stored import Stored, under
from multivec.data.vectors.subwords import Subwords
from multivec.data.vectors.word_pieces import WordPieces

VERSION = 5  # This is the format that is written. `migration` converts the earlier ones.
_JOB_KINDS = ("classifier", "index")


class JobFile(NamedTuple):
    """The content of a classifier's or an index's file. The job that wrote it rebuilds the object."""

    kind: str  # "classifier" or "index"
    name: str  # the file's name, for messages
    arrays: dict[str, np.ndarray]
    about: Any  # the job's own metadata

    @contextmanager
    def restoring(self) -> Iterator[Stored]:
        """Yield the arrays. A malformed one is reported as damage, and an unused one as a part from a later release."""
        with reporting_damage(self.name):
            yield Stored(self.arrays)
            _check_all_taken(self.arrays, self.name)


def write(space: Space, path: str | os.PathLike[str], *, force: bool = False) -> None:
    check_output(path, "model", force=force)
    write_arrays(path, *pack(space))


def write_job_file(
    path: str | os.PathLike[str], kind: str, arrays: dict[str, np.ndarray], about: Any, *, force: bool
) -> None:
    """Write a classifier or an index. `about` is anything that JSON can hold."""
    check_output(path, kind, force=force)
    # The kind must be the first key, because `signatures` recognises the file by it.
    write_arrays(path, arrays, {kind: about, "format": VERSION, icu_release.KEY: segmenter.ICU_RELEASE})


def read(path: str | os.PathLike[str], verify: bool = True) -> Space | JobFile:
    return unpack(*read_arrays(path, verify), name=str(path))


def pack(space: Space) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Turn a model into named arrays and metadata. `restore` is the reverse."""
    arrays = under("", space.documents.arrays()) if space.documents else {}
    if space.subwords:
        arrays |= under("subwords/", space.subwords.arrays())
    if space.text_subwords:
        arrays |= under("text_subwords/", space.text_subwords.arrays())
    if space.pieces:
        arrays |= under("pieces/", space.pieces.arrays())
    for lang, language in space.languages.items():
        arrays |= under(f"languages/{lang}/", language.arrays())
    for (source, target), pair in space.pairs.items():
        arrays |= under(f"pairs/{source}/{target}/", pair.arrays())
    earlier_run = space.documents.origin if space.documents else None
    metadata = {
        "format": VERSION,
        "tokenizer": space.tokenizer,
        icu_release.KEY: segmenter.ICU_RELEASE,
        "settings": space.settings.stored() if space.settings else None,
        "document_settings": earlier_run.settings.stored() if earlier_run else None,
        "losses": [float(loss) for loss in space.losses],
        "languages": [
            {"name": lang, "lines": int(language.vocabulary.lines), "subwords": _subword_metadata(language.subwords)}
            for lang, language in space.languages.items()
        ],
        "pairs": [{"languages": langs} for langs in space.pairs],
        "subwords": _subword_metadata(space.subwords),
        "text_subwords": _subword_metadata(space.text_subwords),
        "related": space.related_gain._asdict() if space.related_gain else None,
        "pieces": space.pieces.facts() if space.pieces else None,
    }
    return arrays, metadata


def unpack(arrays: dict[str, np.ndarray], metadata: Any, name: str) -> Space | JobFile:
    """Check that this release can use a file's content, and rebuild the model if it is one."""
    with reporting_damage(name):
        if "format" not in metadata:
            raise InputError(f"{name} is not a model; if it is a checkpoint, repeat its training command to resume")
        if metadata["format"] > VERSION:
            raise upgrade_error(name, f"model format {metadata['format']}")
        for kind in _JOB_KINDS:
            if kind in metadata:
                icu_release.check_job_file(metadata, kind, name)
                return JobFile(kind, name, arrays, metadata[kind])
        if "languages" not in metadata and metadata["format"] == VERSION:
            raise upgrade_error(name, f"a {next(iter(metadata))}")  # The first key names the kind of file.
        if metadata["tokenizer"] not in get_args(Tokenizer):
            raise upgrade_error(name, f"the tokenizer {metadata['tokenizer']}")
        arrays, metadata = migrate(arrays, metadata)
        space = restore(Stored(arrays), metadata)
        _check_all_taken(arrays, name)
        icu_release.check_model(space, metadata, name)
        return space


def restore(stored: Stored, metadata: Any) -> Space:
    """Rebuild a model from the arrays and metadata of the current format."""
    languages, dim = {}, None
    for entry in metadata["languages"]:
        language = _restore_language(stored.under(f"languages/{entry['name']}/"), entry, dim)
        languages[entry["name"]], dim = language, language.vectors.dim
    if not dim or dim > MAX_DIM:
        raise ValueError("it has no language or no dimension")
    pairs = {}
    for source, target in (entry["languages"] for entry in metadata["pairs"]):
        if not {source, target} <= languages.keys():
            raise ValueError("a pair names a language that is missing")
        pairs[source, target] = LanguagePair.restore(stored.under(f"pairs/{source}/{target}/"))
    documents = None
    if "documents" in stored:
        vocabulary_sizes = {lang: len(language.vocabulary) for lang, language in languages.items()}
        earlier_settings = _restore_settings(metadata.get("document_settings"))
        documents = Documents.restore(stored, dim, earlier_settings, vocabulary_sizes)
    pieces = WordPieces.restore(stored.under("pieces/"), dim, **metadata["pieces"]) if metadata.get("pieces") else None
    return Space(
        languages,
        tokenizer=metadata["tokenizer"],
        settings=_restore_settings(metadata["settings"]),
        subwords=_restore_subwords(stored, dim, metadata["subwords"]),
        documents=documents,
        losses=tuple(map(float, metadata["losses"])),
        pairs=pairs,
        pieces=pieces,
        text_subwords=_restore_subwords(stored, dim, metadata.get("text_subwords"), "text_subwords/"),
        related_gain=RelatedGain(**metadata["related"]) if metadata.get("related") else None,
    )


def _check_all_taken(remaining: dict[str, np.ndarray], name: str) -> None:
    if remaining:
        raise upgrade_error(name, f"the part {min(remaining)}")


def _subword_metadata(subwords: Subwords | None) -> dict[str, int | bool] | None:
    return subwords.facts() if subwords else None


def _restore_language(stored: Stored, entry: dict[str, Any], dim: int | None) -> Language:
    language = Language.restore(stored, int(entry["lines"]), dim)
    subwords = _restore_subwords(stored, language.vectors.dim, entry.get("subwords"))
    return dataclasses.replace(language, subwords=subwords)


def _restore_subwords(
    stored: Stored, dim: int, metadata: dict[str, Any] | None, prefix: str = "subwords/"
) -> Subwords | None:
    return Subwords.restore(stored.under(prefix), dim, **metadata) if metadata else None


def _restore_settings(values: dict[str, Any] | None) -> Settings | None:
    if values is None:
        return None
    # Settings only describe how the model was made, so one that a later release added is no reason to refuse it.
    known = {setting.name for setting in dataclasses.fields(Settings) if setting.metadata["stored"]}
    try:
        return Settings(**{name: value for name, value in values.items() if name in known})
    except InputError as error:
        raise ValueError(error) from None
