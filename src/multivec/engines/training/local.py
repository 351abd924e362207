"""Choose a trainer for the threads of one machine."""

import numpy as np

from multivec.engines.training.hogwild import Hogwild
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.lockstep import Lockstep
from multivec.engines.training.schedule import PieceStore
from multivec.engines.training.trainer import Trainer


def local_trainer(
    layout: ModelLayout, weights: np.ndarray, pieces: PieceStore, workers: int, *, resumable: bool = False
) -> Trainer:
    """Return `Lockstep` where a seed needs it, and otherwise the faster `Hogwild`.

    A single Hogwild thread is deterministic too. But only `Lockstep` can discard a half-trained piece, which a
    `resumable` run needs in order to end with the same bits after an interruption.
    """
    if layout.settings.seed is not None and (workers > 1 or resumable):
        return Lockstep(layout, weights, pieces, workers)
    return Hogwild(layout, weights, pieces, workers)
