"""What a model knows of two languages that met in a parallel corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from multivec.alignment.scorer import Scorer
from multivec.alignment.table import TranslationTable
from multivec.corpus.encoded import Bitext
from multivec.vectors.stored import Arrays, Stored
from multivec.vectors.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class LanguagePair:
    """The scorer's features come from the table, so the two are only ever made together."""

    table: TranslationTable
    scorer: Scorer | None  # None if no pair had text on both sides

    @classmethod
    def fit(
        cls, bitext: Bitext, vocabularies: Sequence[Vocabulary], earlier: "LanguagePair | None", threads: int
    ) -> "LanguagePair":
        """Learn from a bitext, on top of `earlier`, and write the links that it lacks. `vocabularies` are the model's.

        The result is the same, bit for bit, for any number of threads.
        """
        from multivec.alignment.calibration import fit_scorer
        from multivec.alignment.em import fit_table

        table = fit_table(bitext, earlier.table if earlier else None, threads)
        old = earlier.scorer if earlier else None
        new = fit_scorer(bitext, table, vocabularies, old)
        if earlier and old and new:
            return cls(table, old.continued(new, bitext.tokens / (bitext.tokens + earlier.table.tokens)))
        return cls(table, new or old)

    def arrays(self) -> Arrays:
        return {**self.table.arrays(), **(self.scorer.arrays() if self.scorer else {})}

    @classmethod
    def restore(cls, stored: Stored) -> "LanguagePair":
        return cls(TranslationTable.restore(stored), Scorer.restore(stored) if "length_ratio" in stored else None)
