"""Runs the epochs: progress, loss, divergence, and when to save a checkpoint."""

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
from multivec.engines.training.checkpoint import Checkpoint, Position
from multivec.engines.training.objectives.anchor import Anchor
from multivec.engines.training.schedule import Schedule
from multivec.engines.training.trainer import Team
from multivec.engines.training.worker import Outcome

Callback = Callable[[int, float], object]


def first_position(settings: Settings, checkpoint: Checkpoint | None) -> Position:
    if checkpoint and (position := checkpoint.position):
        done = f"{len(position.losses) + position.share:.2f} of {settings.epochs} epochs"
        progress.note(f"Resuming from {checkpoint.path}, after {done}.")
        return position
    return Position(secrets.randbits(63) if settings.seed is None else settings.seed)


class Epochs:
    def __init__(self, team: Team, schedule: Schedule, position: Position, checkpoint: Checkpoint | None) -> None:
        self._schedule = schedule
        self._team, self._position, self._checkpoint = team, position, checkpoint
        self._lock = threading.Lock()
        settings = team.job.settings
        self._guessing_loss = math.log(2) * (settings.negative + 1 + team.job.longest_path)
        self._anchor = Anchor(team.weights, team.job.plasticity, team.job.uses()) if settings.anchor else None
        if checkpoint and checkpoint.position:
            checkpoint.restore(team.weights)

    def run(self, callback: Callback | None) -> None:
        team, position, schedule = self._team, self._position, self._schedule
        team.done = int(position.share * schedule.rounds + 1e-6)
        left = schedule.epochs - len(position.losses) - position.share
        with progress.task("Training", schedule.words * left, "words") as self._task:
            try:
                for epoch in range(len(position.losses), schedule.epochs):
                    self._finish(epoch)
                    if callback:
                        callback(epoch + 1, position.losses[-1])
            except (KeyboardInterrupt, SystemExit, ConnectionError):
                if self._checkpoint:
                    self._save()
                    progress.note(f"Progress is saved in {self._checkpoint.path}; the same command carries on.")
                raise
        self._check_finite()
        if not any(position.losses) and not team.job.settings.contrast:
            warn(
                "nothing was learned, since no word had another beside it: give a sentence or more in each line or "
                "token list, and do not set sample too low"
            )

    def _finish(self, epoch: int) -> None:
        team, position = self._team, self._position
        rounds = self._schedule.of_epoch(epoch)
        while team.done < self._schedule.rounds:
            team.run(rounds[team.done :], self._count, lambda: bool(self._checkpoint and self._checkpoint.due()))
            if team.done < self._schedule.rounds:
                self._save()
        loss = position.loss / max(position.predictions, 1)
        if loss > 3 * self._guessing_loss:
            raise self._diverged()
        uninterrupted(partial(self._close, epoch, loss))
        self._save()

    def _close(self, epoch: int, loss: float) -> None:
        team, position = self._team, self._position
        if self._anchor:
            self._anchor.pull(team.weights, 1 - (epoch + 0.5) / self._schedule.epochs)
            team.changed(self._anchor.rows)
        position.losses, position.loss, position.predictions, team.done = [*position.losses, loss], 0.0, 0, 0

    def _count(self, outcome: Outcome) -> None:
        if not math.isfinite(outcome.loss):
            raise self._diverged()
        position = self._position
        with self._lock:
            position.loss += float(outcome.loss)
            position.predictions += int(outcome.predictions)
        self._task.advance(outcome.words, loss=position.loss / max(position.predictions, 1))

    def _save(self) -> None:
        if self._checkpoint:
            self._check_finite()
            self._position.share = self._team.done / self._schedule.rounds
            self._checkpoint.save(self._team.weights, self._position)

    def _check_finite(self) -> None:
        weights = self._team.weights
        if not np.maximum(weights.max(), -weights.min()) < 1e6:
            raise self._diverged()

    def _diverged(self) -> InputError:
        settings = self._team.job.settings
        others = "".join(f", or {name}" for name in ("beta", "contrast") if getattr(settings, name) > 1)
        epoch = min(len(self._position.losses) + 1, settings.epochs)
        return InputError(
            f"training diverged in epoch {epoch}, and no model was made; "
            f"lower the rate (it was {settings.rate:g}){others}"
        )
