"""Find the pairs whose words do not translate each other.

`WordScores` decides which pairs are doubted and what is likeliest to be wrong with each. Each check here reports the
pairs with its own kinds of noise.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from multivec.data.vectors.noise_model import NOISE_KINDS
from multivec.jobs.clean.checks.check import Check, Fault, Tier


class _WordCheck(Check):
    tier = Tier.REJECT
    noise_kinds: ClassVar[tuple[str, ...]]

    def conclude(self, is_rejected: np.ndarray) -> Iterator[Fault]:
        word_scores = self.memory.word_scores
        is_own_kind = np.isin(word_scores.likeliest_noise, [NOISE_KINDS.index(kind) for kind in self.noise_kinds])
        for row in np.flatnonzero((word_scores.is_doubted | word_scores.is_surely_wrong) & is_own_kind).tolist():
            yield Fault(row, is_certain=bool(word_scores.is_surely_wrong[row]))


class NotATranslation(_WordCheck):
    """Words that the aligner knows have no translation on the other side."""

    name, noise_kinds = "not a translation", ("shifted",)


class CutOff(_WordCheck):
    """One side is much shorter, and nothing in it accounts for the start or the end of the other."""

    name, noise_kinds = "cut off", ("cut_first", "cut_second")

    def conclude(self, is_rejected: np.ndarray) -> Iterator[Fault]:
        # A translation that says more than its source is only listed, since translators add notes on purpose.
        source_cut_kind, _ = self.memory.scorer.aligner.reordered(self.noise_kinds)
        word_scores = self.memory.word_scores
        is_source_cut = word_scores.likeliest_noise == NOISE_KINDS.index(source_cut_kind)
        has_addition = is_source_cut & ~word_scores.is_in_misaligned_stretch
        for fault in super().conclude(is_rejected):
            yield fault._replace(is_certain=False) if has_addition[fault.row] else fault


class WrongLanguage(_WordCheck):
    """A side's words are not those of its language, as when the sides are swapped."""

    name, noise_kinds = "wrong language", ("foreign_first", "foreign_second")
