"""Run the loop over epochs: show progress, track the loss, detect divergence and save checkpoints.

An epoch is a list of *rounds*. In each round, every worker trains on one chunk of the corpus (see `schedule.py`).
"""

import math
import secrets
import threading
from collections.abc import Callable
from functools import partial

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.system.signals import uninterrupted
from multivec.data.settings import Settings
from multivec.engines.training.checkpoint import Checkpoint, TrainingState
from multivec.engines.training.objectives.anchor import Anchor
from multivec.engines.training.schedule import Schedule
from multivec.engines.training.trainer import Trainer
from multivec.engines.training.worker import PieceTotals

# The user's function, which gets the number of each finished epoch, counted from 1, and its mean loss.
Callback = Callable[[int, float], object]

# Training has diverged if an epoch's loss is this many times that of an untrained model,
_MAX_LOSS_RATIO = 3
# or if any weight is this large.
_MAX_WEIGHT = 1e6


def initial_state(settings: Settings, checkpoint: Checkpoint | None) -> TrainingState:
    """Return the state that the checkpoint holds, or else that of a new run."""
    if checkpoint and (state := checkpoint.state):
        epochs_done = len(state.losses) + state.epoch_fraction
        progress.note(f"Resuming from {checkpoint.path}, after {epochs_done:.2f} of {settings.epochs} epochs.")
        return state
    return TrainingState(seed=secrets.randbits(63) if settings.seed is None else settings.seed)


class Epochs:
    """Drives a trainer through the rest of a run, and keeps `state` up to date."""

    def __init__(
        self, trainer: Trainer, schedule: Schedule, state: TrainingState, checkpoint: Checkpoint | None
    ) -> None:
        self._trainer, self._schedule, self._state, self._checkpoint = trainer, schedule, state, checkpoint
        self._lock = threading.Lock()
        layout = trainer.layout
        self._settings = layout.settings
        # An untrained model gives every binary decision a probability of 1/2, which is a loss of log(2). A prediction
        # has one decision for the true word, one for each negative sample, and one for each node of its Huffman path.
        self._untrained_loss = math.log(2) * (layout.settings.negative + 1 + layout.longest_path)
        # The anchor pulls a continued model back towards its original weights, the more so where plasticity is low.
        # It copies those weights here, before the checkpoint's weights overwrite them.
        self._anchor = None
        if layout.settings.anchor:
            self._anchor = Anchor(trainer.weights, layout.plasticity, layout.expected_uses())
        if checkpoint and checkpoint.state:
            checkpoint.restore(trainer.weights)

    def run(self, callback: Callback | None) -> None:
        """Train the remaining epochs. If the run is interrupted or loses its cluster, save a checkpoint first."""
        state, schedule = self._state, self._schedule
        # The 1e-6 keeps a rounding error, such as 2.9999999 for 3, from losing a finished round.
        self._trainer.rounds_done = int(state.epoch_fraction * schedule.rounds + 1e-6)
        epochs_left = schedule.epochs - len(state.losses) - state.epoch_fraction
        with progress.task("Training", schedule.words * epochs_left, "words") as self._task:
            try:
                for epoch in range(len(state.losses), schedule.epochs):
                    self._train_epoch(epoch)
                    if callback:
                        callback(epoch + 1, state.losses[-1])
            except (KeyboardInterrupt, SystemExit, ConnectionError):
                if self._checkpoint:
                    self._save_checkpoint()
                    progress.note(f"Progress is saved in {self._checkpoint.path}; the same command carries on.")
                raise
        self._check_weights()
        if not any(state.losses) and not self._settings.contrast:
            warn(
                "nothing was learned, since no word had another beside it: give a sentence or more in each line or "
                "token list, and do not set sample too low"
            )

    def _train_epoch(self, epoch: int) -> None:
        """Train the rounds that the epoch has left, and pause whenever a checkpoint is due."""
        trainer, rounds = self._trainer, self._schedule.of_epoch(epoch)
        while trainer.rounds_done < len(rounds):
            trainer.run(rounds[trainer.rounds_done :], self._add_totals, self._checkpoint_is_due)
            if trainer.rounds_done < len(rounds):
                self._save_checkpoint()
        if self._state.mean_loss > _MAX_LOSS_RATIO * self._untrained_loss:
            raise self._divergence_error()
        uninterrupted(partial(self._end_epoch, epoch))  # Ctrl-C must not leave the weights and the state out of step.
        self._save_checkpoint()

    def _end_epoch(self, epoch: int) -> None:
        if self._anchor:
            # The learning rate falls linearly, so its mean over the epoch is its value at the epoch's midpoint.
            mean_learning_rate_scale = 1 - (epoch + 0.5) / self._schedule.epochs
            self._anchor.pull(self._trainer, mean_learning_rate_scale)
        self._state.losses.append(self._state.mean_loss)
        self._state.loss = 0.0
        self._state.predictions = 0
        self._trainer.rounds_done = 0

    def _add_totals(self, totals: PieceTotals) -> None:
        if not math.isfinite(totals.loss):
            raise self._divergence_error()
        with self._lock:
            self._state.loss += float(totals.loss)
            self._state.predictions += int(totals.predictions)
        self._task.advance(totals.words, loss=self._state.mean_loss)

    def _checkpoint_is_due(self) -> bool:
        return self._checkpoint is not None and self._checkpoint.is_due()

    def _save_checkpoint(self) -> None:
        if self._checkpoint:
            self._check_weights()
            self._state.epoch_fraction = self._trainer.rounds_done / self._schedule.rounds
            self._checkpoint.save(self._trainer.weights, self._state)

    def _check_weights(self) -> None:
        weights = self._trainer.weights
        largest = np.maximum(weights.max(), -weights.min())
        if not largest < _MAX_WEIGHT:  # This form also catches NaN.
            raise self._divergence_error()

    def _divergence_error(self) -> InputError:
        settings = self._settings
        other_remedies = "".join(f", or {name}" for name in ("beta", "contrast") if getattr(settings, name) > 1)
        epoch = min(len(self._state.losses) + 1, settings.epochs)
        return InputError(
            f"training diverged in epoch {epoch}, and no model was made; "
            f"lower the learning rate (rate was {settings.rate:g}){other_remedies}"
        )
