"""Turns an index into named arrays and metadata, and back. docs/reference/model-file.md lays them out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from multivec.data.model_files import native
from multivec.data.space import Space
from multivec.data.vectors.storage import Quantised, Storage
from multivec.data.vectors.stored import Stored, pack_names, under
from multivec.jobs.search.postings import Postings
from multivec.jobs.search.segments import IndexSegment, LiveSegment, merged
from multivec.jobs.search.stored_texts import StoredTexts

_STORED_NAMES = ("texts", "rows", "translations")


@dataclass(frozen=True, eq=False, repr=False)
class IndexContent:
    """What an index consists of."""

    space: Space
    lang: str
    parts: tuple[LiveSegment, ...]  # There is always one, which may be empty.
    next_id: int | None  # the number that the next text gets, or None if the texts have ids of their own
    ids_are_lines: bool = False
    named_lang: str | None = None  # the name of the texts' language, if `lang` is only a placeholder


def pack_index(index: IndexContent) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    segment = merged(index.parts)
    model_arrays, model_metadata = native.pack(replace(index.space, documents=None).without_training())
    arrays = under("model/", model_arrays) | under(
        "", {**segment.postings.arrays(), **segment.vectors.arrays("vectors")}
    )
    for name, lines in segment.stored.items():
        arrays |= under(f"stored/{name}/", lines.arrays())
    first_id = segment.ids.start if isinstance(segment.ids, range) else None
    if first_id is None:
        arrays["ids"] = pack_names(segment.ids)
    metadata = {
        "lang": index.lang,
        "first_id": first_id,
        "next_id": index.next_id,
        "ids_are_lines": index.ids_are_lines,
        "named_lang": index.named_lang,
        "has_parts_of_codes": True,
        "model": model_metadata,
    }
    return arrays, metadata


def restore_index(packed: native.JobFile) -> IndexContent:
    with packed.restoring() as stored:
        metadata = packed.about
        space = native.restore(stored.under("model/"), metadata["model"])
        segment = _restore_segment(stored, metadata, space.dim)
        # Files of format 4 may lack these two keys. There, ids that count from 1 are line numbers.
        ids_are_lines = bool(metadata.get("ids_are_lines", metadata["first_id"] == 1))
        is_numbered = "next_id" not in metadata and (ids_are_lines or isinstance(segment.ids, range))
        next_id = int(segment.ids[-1]) + 1 if is_numbered else metadata.get("next_id")
        lang, named_lang = metadata["lang"], metadata.get("named_lang")
        if lang not in space.languages or not isinstance(named_lang, str | None) or not isinstance(next_id, int | None):
            raise ValueError("its language or its next id does not fit it")
        return IndexContent(space, lang, (LiveSegment.whole(segment),), next_id, ids_are_lines, named_lang)


def _restore_segment(stored: Stored, metadata: dict[str, Any], dim: int) -> IndexSegment:
    postings = Postings.restore(stored)
    text_count, first_id = len(postings.text_lengths), metadata["first_id"]
    ids = stored.names("ids") if first_id is None else range(first_id, first_id + text_count)
    vectors = Storage.restore(stored, "vectors", text_count, dim)
    if len(ids) != text_count or not isinstance(vectors, Quantised):
        raise ValueError("its ids or its vectors do not fit it")
    names = [name for name in _STORED_NAMES if f"stored/{name}/data" in stored]
    lines = {name: StoredTexts.restore(stored.under(f"stored/{name}/"), text_count) for name in names}
    segment = IndexSegment(ids, postings, vectors, lines)
    if segment.codes_and_steps[0].shape[1] != dim or (lines and "texts" not in lines):
        raise ValueError("its vectors are not of 8 bits, or it lacks its stored texts")
    return segment if metadata.get("has_parts_of_codes") else replace(segment, postings=postings.with_parts_of_codes())
