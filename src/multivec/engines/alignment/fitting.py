"""Fit the translation table and the noise model of a pair of languages to a parallel corpus."""

from collections.abc import Sequence

from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.translation_table import TranslationTable
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.alignment.calibration import fit_noise_model
from multivec.engines.alignment.em import fit_table
from multivec.engines.corpus.encoded import Bitext

_MIN_SENTENCE_TOKENS = 4  # a shorter line is more likely an entry of a glossary
_MAX_DOMAIN_SHARE = 0.85  # with many new sentences, the new model's weight nears this, however long the old text was
_TOKENS_FOR_HALF = 5000  # with this many tokens in new sentences, its weight is half of that


def fit_language_pair(
    bitext: Bitext, vocabularies: Sequence[Vocabulary], earlier: LanguagePair | None, threads: int
) -> LanguagePair:
    """Learn from a bitext, on top of `earlier`, and write the links that it lacks. `vocabularies` are the model's.

    The result is the same, bit for bit, for any number of threads.
    """
    table = fit_table(bitext, earlier.table if earlier else None, threads)
    old = earlier.scorer if earlier else None
    new = fit_noise_model(bitext, table, vocabularies, old, threads)
    if earlier and old and new:
        return LanguagePair(table, old.continued(new, _share_of_new(bitext, earlier.table)))
    return LanguagePair(table, new or old)


def _share_of_new(bitext: Bitext, earlier: TranslationTable) -> float:
    """Return the new noise model's weight in its blend with the old one, from 0 to 1.

    It is the new text's share of all tokens, or more if the new text has enough sentences to fit a model by itself.
    A few thousand sentences can do that, but a glossary cannot.
    """
    lengths_by_part = (sides[0].lines.lengths for sides in bitext.parts)
    sentence_tokens = sum(int(lengths[lengths >= _MIN_SENTENCE_TOKENS].sum()) for lengths in lengths_by_part)
    by_size = bitext.tokens / (bitext.tokens + earlier.tokens)
    by_domain = _MAX_DOMAIN_SHARE * sentence_tokens / (sentence_tokens + _TOKENS_FOR_HALF)
    return max(by_size, by_domain)
