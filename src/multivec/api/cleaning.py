"""`multivec.clean`: finding the bad units of a translation memory."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from multivec.api.arguments import check_probability, spool_pairs
from multivec.base.system import progress as reporting
from multivec.base.system.files import PathLike
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.jobs.clean.cleaning import Cleaned
    from multivec.model.types import Pairs


def clean(
    pairs: Pairs,
    model: Model | PathLike | None = None,
    *,
    threshold: float = 0.5,
    noise: float | None = None,
    keep: Collection[str] = (),
    progress: bool = True,
) -> Cleaned:
    """Find the bad units of a translation memory. `keep` names reasons that are not to count.

    Without a model, the pairs are judged by what is learned from them.
    """
    from multivec.engines.bitext.score import check_noise
    from multivec.jobs.clean import cleaning

    check_probability(threshold)
    check_noise(noise)
    reasons = cleaning.checked_reasons(keep)
    with reporting.shown(progress):
        return cleaning.clean(*spool_pairs(pairs, model), threshold, noise, reasons)
