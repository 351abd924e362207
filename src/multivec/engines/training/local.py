"""The team for the threads of one machine."""

import numpy as np

from multivec.engines.training.hogwild import Hogwild
from multivec.engines.training.layout import Job
from multivec.engines.training.lockstep import Lockstep
from multivec.engines.training.schedule import PieceStore
from multivec.engines.training.trainer import Team


def local_team(job: Job, weights: np.ndarray, pieces: PieceStore, workers: int, *, exact_stop: bool = False) -> Team:
    """`exact_stop` is for a run that must be resumed bit for bit: only `Lockstep` can take back half a piece."""
    in_step = job.settings.seed is not None and (workers > 1 or exact_stop)
    return (Lockstep if in_step else Hogwild)(job, weights, pieces, workers)
