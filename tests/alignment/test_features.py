import numpy as np

from multivec.base.text.block import TextBlock
from multivec.engines.alignment.features import align_for_scoring, all_features
from multivec.engines.bitext.aligner import WordAligner


def test_a_given_alignment_yields_the_same_features_and_supports_only_translations(cipher, cipher_model):
    aligner = WordAligner.of(cipher_model.space, "xx", "aa")
    right, other = cipher.pairs(2, seed=7, lengths=(10, 12))
    blocks = TextBlock.of([right[0], right[0]]), TextBlock.of([right[1], other[1]])
    first, second = (read.batch for read in aligner.read(*aligner.reordered(blocks)))
    lexicon, noise_model = aligner.lexicon(), aligner.pair.scorer
    alignment = align_for_scoring(lexicon, first, second)
    reused = all_features(None, noise_model, first, second, alignment=alignment)
    np.testing.assert_equal(reused, all_features(lexicon, noise_model, first, second))
    translated, unrelated = first.lines.sums(alignment.support[0]) / first.lines.lengths
    assert translated > 0.6 > 0.3 > unrelated
