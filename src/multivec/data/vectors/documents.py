"""The paragraph vectors of a model's training texts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.data.settings import Settings
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.stored import Arrays, Name, Stored, pack_names, under


class EarlierRun(NamedTuple):
    """The run that made some paragraph vectors, where the model was trained further since. Inference follows it."""

    settings: Settings
    counts: dict[str, np.ndarray]  # of the words that each language had, which are its first


@dataclass(frozen=True, eq=False)
class Documents:
    vectors: Storage  # a row for each input line or pair
    ids: list[Name] | None = None
    origin: EarlierRun | None = None
    means: Storage | None = None  # each text as `embed` gives it, which finds it better from a short query

    def row(self, document: Name) -> int:
        """Where there are ids a document goes by its id, even one that is a number; otherwise by its row."""
        if self.ids is not None:
            name = document if document in self.ids else str(document)  # a command has only strings
            ids: list[Name] = self.ids if document in self.ids else [*map(str, self.ids)]
            if not (count := ids.count(name)):
                raise InputError(f"no document has the id {document!r}; the first one's is {self.ids[0]!r}")
            if count > 1:
                raise InputError(f"{count:,} documents have the id {document!r}; give each its own, or ask by text")
            return ids.index(name)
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
        """`settings` are those of the origin, and `sizes` the languages' numbers of words."""
        ids = stored.names("document_ids") if "document_ids" in stored else None
        vectors = Storage.restore(stored, "documents", None if ids is None else len(ids), dim)
        old = stored.under("document_counts/")
        counts = {lang: old.take(lang, np.int64, None) for lang in sizes if lang in old}
        if not all(0 < len(found) <= sizes[lang] for lang, found in counts.items()):
            raise ValueError("the documents count words that are missing")
        means = Storage.restore(stored, "document_means", len(vectors), dim) if "document_means" in stored else None
        return cls(vectors, ids, EarlierRun(settings, counts) if settings else None, means)
