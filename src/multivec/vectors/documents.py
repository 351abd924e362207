"""The paragraph vectors of a model's training texts."""

from dataclasses import dataclass

from multivec.errors import InputError
from multivec.vectors.storage import Storage
from multivec.vectors.stored import Arrays, Name, Stored, pack_names


@dataclass(frozen=True, eq=False)
class Documents:
    vectors: Storage  # a row for each input line or pair
    ids: list[Name] | None = None

    def row(self, document: Name) -> int:
        """Where there are ids a document goes by its id, even one that is a number; otherwise by its row."""
        if self.ids is not None:
            if document in self.ids:
                return self.ids.index(document)
            if str(document) not in (ids := list(map(str, self.ids))):  # a command has only strings
                raise InputError(f"no document has the id {document!r}; the first one's is {self.ids[0]!r}")
            return ids.index(str(document))
        if not (str(document).isdecimal() and int(document) < len(self.vectors)):
            last = len(self.vectors) - 1
            raise InputError(f"the documents have no ids, so give a row from 0 to {last}, not {document!r}")
        return int(document)

    def arrays(self) -> Arrays:
        return {
            **self.vectors.arrays("documents"),
            "document_ids": None if self.ids is None else pack_names(self.ids),
        }

    @classmethod
    def restore(cls, stored: Stored, dim: int) -> "Documents":
        ids = stored.names("document_ids") if "document_ids" in stored else None
        return cls(Storage.restore(stored, "documents", None if ids is None else len(ids), dim), ids)
