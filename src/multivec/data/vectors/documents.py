"""The paragraph vectors (Le and Mikolov, 2014) of a model's training texts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.data.settings import Settings
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.stored import Arrays, Name, Stored, pack_names, under


class EarlierRun(NamedTuple):
    """The run that made the paragraph vectors, if the model has been trained further since.

    Inference uses these settings and counts, so that an inferred vector is comparable with the stored ones.
    """

    settings: Settings
    counts: dict[str, np.ndarray]  # each language's word counts in that run; words added since have later rows


@dataclass(frozen=True, eq=False)
class Documents:
    """The vectors of the training texts, and the ids that the user gave them."""

    vectors: Storage  # a row for each input line or pair
    ids: list[Name] | None = None
    origin: EarlierRun | None = None
    means: Storage | None = None  # each text's vector from `embed`, which matches a short query better

    def row(self, document: Name) -> int:
        """Find a document's row. `document` is an id if the documents have ids, and otherwise a row number."""
        if self.ids is not None:
            return _row_of_id(self.ids, document)
        if not (str(document).isdecimal() and int(document) < len(self.vectors)):
            last = len(self.vectors) - 1
            raise InputError(f"the documents have no ids, so give a row from 0 to {last}, not {document!r}")
        return int(document)

    def arrays(self) -> Arrays:
        return {
            **self.vectors.arrays("documents"),
            **(self.means.arrays("document_means") if self.means else {}),
            "document_ids": None if self.ids is None else pack_names(self.ids),
            **under("document_counts/", self.origin.counts if self.origin else {}),
        }

    @classmethod
    def restore(cls, stored: Stored, dim: int, settings: Settings | None, sizes: dict[str, int]) -> "Documents":
        """Rebuild the documents. `settings` belong to the `EarlierRun`, and `sizes` are the vocabularies' sizes."""
        ids = stored.names("document_ids") if "document_ids" in stored else None
        vectors = Storage.restore(stored, "documents", None if ids is None else len(ids), dim)
        stored_counts = stored.under("document_counts/")
        counts = {lang: stored_counts.take(lang, np.int64, None) for lang in sizes if lang in stored_counts}
        if not all(0 < len(counts[lang]) <= sizes[lang] for lang in counts):
            raise ValueError("the documents count words that are missing")
        means = Storage.restore(stored, "document_means", len(vectors), dim) if "document_means" in stored else None
        return cls(vectors, ids, EarlierRun(settings, counts) if settings else None, means)


def _row_of_id(ids: list[Name], document: Name) -> int:
    # The command line has only strings, so an id that does not match as it is gets compared as text.
    candidates, wanted = ids, document
    if document not in ids:
        candidates, wanted = [*map(str, ids)], str(document)
    count = candidates.count(wanted)
    if count == 0:
        raise InputError(f"no document has the id {document!r}; the first one's is {ids[0]!r}")
    if count > 1:
        raise InputError(f"{count:,} documents have the id {document!r}; give each its own, or ask by text")
    return candidates.index(wanted)
