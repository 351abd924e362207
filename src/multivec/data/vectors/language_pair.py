"""What a model knows of two languages that met in a parallel corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from multivec.data.vectors.noise_model import Scorer
from multivec.data.vectors.stored import Arrays, Stored
from multivec.data.vectors.translation_table import TranslationTable
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encoded import Bitext

_SHORTEST_SENTENCE, _TOKENS_FOR_HALF, _MOST_FOR_A_DOMAIN = 4, 5000, 0.85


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
        from multivec.engines.alignment.calibration import fit_scorer
        from multivec.engines.alignment.em import fit_table

        table = fit_table(bitext, earlier.table if earlier else None, threads)
        old = earlier.scorer if earlier else None
        new = fit_scorer(bitext, table, vocabularies, old)
        if earlier and old and new:
            return cls(table, old.continued(new, _share_of_new(bitext, earlier.table)))
        return cls(table, new or old)

    def arrays(self) -> Arrays:
        return {**self.table.arrays(), **(self.scorer.arrays() if self.scorer else {})}

    @classmethod
    def restore(cls, stored: Stored) -> "LanguagePair":
        return cls(TranslationTable.restore(stored), Scorer.restore(stored) if "length_ratio" in stored else None)


def _share_of_new(bitext: Bitext, earlier: TranslationTable) -> float:
    """Enough sentences fit a scorer for their domain, however long the earlier text. A glossary's entries do not."""
    lengths = (sides[0].lines.lengths for sides in bitext.parts)
    in_sentences = sum(int(counts[counts >= _SHORTEST_SENTENCE].sum()) for counts in lengths)
    by_size = bitext.tokens / (bitext.tokens + earlier.tokens)
    return max(by_size, _MOST_FOR_A_DOMAIN * in_sentences / (in_sentences + _TOKENS_FOR_HALF))
