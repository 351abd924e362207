"""Hold what a model learned about two languages from a parallel corpus: the word aligner and the pair scorer."""

from dataclasses import dataclass

from multivec.data.vectors.noise_model import NoiseModel
from multivec.data.vectors.stored import Arrays, Stored
from multivec.data.vectors.translation_table import TranslationTable


@dataclass(frozen=True, eq=False)
class LanguagePair:
    """A translation table and a pair scorer. The scorer's features come from the table, so they are made together."""

    table: TranslationTable
    scorer: NoiseModel | None  # It is None if no pair had text on both sides.

    def arrays(self) -> Arrays:
        return {**self.table.arrays(), **(self.scorer.arrays() if self.scorer else {})}

    @classmethod
    def restore(cls, stored: Stored) -> "LanguagePair":
        return cls(TranslationTable.restore(stored), NoiseModel.restore(stored) if "length_ratio" in stored else None)
