"""Fit a pair of languages' translation table and noise model to a parallel corpus."""

from collections.abc import Sequence

from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.translation_table import TranslationTable
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.alignment.calibration import fit_scorer
from multivec.engines.alignment.em import fit_table
from multivec.engines.corpus.encoded import Bitext

_SHORTEST_SENTENCE, _TOKENS_FOR_HALF, _MOST_FOR_A_DOMAIN = 4, 5000, 0.85


def fit_language_pair(
    bitext: Bitext, vocabularies: Sequence[Vocabulary], earlier: LanguagePair | None, threads: int
) -> LanguagePair:
    """Learn from a bitext, on top of `earlier`, and write the links that it lacks. `vocabularies` are the model's.

    The result is the same, bit for bit, for any number of threads.
    """
    table = fit_table(bitext, earlier.table if earlier else None, threads)
    old = earlier.scorer if earlier else None
    new = fit_scorer(bitext, table, vocabularies, old)
    if earlier and old and new:
        return LanguagePair(table, old.continued(new, _share_of_new(bitext, earlier.table)))
    return LanguagePair(table, new or old)


def _share_of_new(bitext: Bitext, earlier: TranslationTable) -> float:
    """Enough sentences fit a scorer for their domain, however long the earlier text. A glossary's entries do not."""
    lengths = (sides[0].lines.lengths for sides in bitext.parts)
    in_sentences = sum(int(counts[counts >= _SHORTEST_SENTENCE].sum()) for counts in lengths)
    by_size = bitext.tokens / (bitext.tokens + earlier.tokens)
    return max(by_size, _MOST_FOR_A_DOMAIN * in_sentences / (in_sentences + _TOKENS_FOR_HALF))
