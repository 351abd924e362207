"""Train a model's text-level vectors, once its word vectors are finished."""

from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import TypeVar

import numpy as np

from multivec.base.errors import warn
from multivec.base.system import progress
from multivec.data.space import RelatedGain, Space
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.cuda.trainer import DevicePlacement, DeviceTrainer
from multivec.engines.training.hogwild import Hogwild
from multivec.engines.training.kernels.contrast import BATCH_SIZE
from multivec.engines.training.schedule import Schedule
from multivec.engines.training.text_level import constants
from multivec.engines.training.text_level.adjusting import (
    level_out,
    limited_change,
    pull_back,
    with_blended_word_vectors,
)
from multivec.engines.training.text_level.batches import Batches, PairSource, SpanSource, most_steps_with
from multivec.engines.training.text_level.held_out import hold_out
from multivec.engines.training.text_level.rows import TextLayout, plan_text_layout, with_text_vectors
from multivec.engines.training.text_level.starting import initial_text_weights
from multivec.engines.training.trainer import Trainer

# The most batches that are trained at once. Each moves the frequent words from the same old values.
_MAX_WORKERS = 4

_Source = TypeVar("_Source", SpanSource, PairSource)


def train_text_level(
    space: Space,
    corpus: Corpus,
    start: Space | None,
    seed: int,
    threads: int,
    device: Device | None,
    max_changes: Sequence[np.ndarray | float] | None = None,
) -> Space:
    """Return the model with text-level vectors. Its `settings.text_steps` say how many batches to train.

    Args:
        space: The model with its word vectors.
        corpus: The corpus that it was trained on.
        start: The model that it continues, if any.
        seed: The seed of the run.
        threads: The number of threads.
        device: The GPU, or None to train on this machine's processor. The work is too short for a cluster.
        max_changes: How far a vector may move in the steps without related pairs and in those with them, as a share
            of its length. An array has a share for each word. It is only for one language without subwords.
    """
    assert space.settings
    is_continued = start is not None
    start = start if start and start.has_text_vectors else None
    random, steps = np.random.default_rng(seed), space.settings.text_steps
    monolingual_sides = [part.sides[0] for part in corpus.parts if not part.is_parallel]
    spans = _usable([SpanSource.of(side, random) for side in monolingual_sides])
    related = _usable([PairSource.of(sides) for sides in corpus.related_sides])
    if len(related) < len(corpus.related_sides):
        warn("a source of related pairs teaches nothing, since fewer than two of its pairs have words on both sides")
    translations = _usable([PairSource.of(part.sides) for part in corpus.parts if part.is_parallel])
    if not (spans or related or translations or start):
        return space  # There is nothing to learn from, so texts go on using the word vectors.

    layout = plan_text_layout(space, corpus, start, threads)
    weights = initial_text_weights(layout, space, start, random)
    initial_weights = weights.copy() if start and space.settings.anchor and not related else None

    held_out = None
    if related:
        largest = max(range(len(related)), key=lambda index: len(related[index]))
        related[largest], held_out = hold_out(related[largest], random)

    first_steps, related_steps = _divided_steps(steps, related, is_fine_tuning=bool(start and start.settings))
    with progress.task("Training text vectors", first_steps + related_steps, "batches") as task:

        def run(count: int, pairs: Sequence[PairSource], phase: int) -> None:
            if count and (spans or pairs):
                batches = Batches(count, spans, pairs, int(random.integers(2**63)))
                run_layout = layout if pairs else _slowed_for_a_large_corpus(layout, count, spans)
                with limited_change(weights, max_changes[phase]) if max_changes else nullcontext():
                    _train_batches(run_layout, weights, batches, threads, device, task)
                if not start:
                    level_out(layout, weights)

        # The steps without related pairs come first, so that the held-out pairs can show what the pairs add.
        run(first_steps, translations, phase=0)
        before = held_out.reciprocal_ranks(layout, weights) if held_out else np.empty(0)
        run(related_steps, [*translations, *related], phase=1)

    if start and initial_weights is not None:
        pull_back(layout, weights, initial_weights, start)
    space = with_text_vectors(space, layout, weights)
    if not is_continued:
        space = with_blended_word_vectors(layout, space)
    if not held_out:
        if related:
            progress.note("There are too few related pairs to hold some out, so their gain was not measured.")
        return space
    gain = held_out.gain(before, held_out.reciprocal_ranks(layout, weights))
    _report(gain)
    return replace(space, related_gain=gain)


def _usable(sources: list[_Source]) -> list[_Source]:
    """Keep the sources that can fill a batch with at least two pairs."""
    return [source for source in sources if len(source) > 1]


def _divided_steps(steps: int, related: Sequence[PairSource], *, is_fine_tuning: bool) -> tuple[int, int]:
    """Return the number of steps before the related pairs, and with them. A fine-tuned model has had the former."""
    if not related:
        return steps, 0
    if is_fine_tuning:
        return 0, min(steps, most_steps_with(related))
    related_steps = min(steps - int(steps * constants.SPANS_FIRST), most_steps_with(related))
    return steps - related_steps, related_steps


def _slowed_for_a_large_corpus(layout: TextLayout, steps: int, spans: Sequence[SpanSource]) -> TextLayout:
    """Lower the learning rate if the steps see each document only a few times.

    Most rare words then stay as they are, and the frequent ones must not move far away from them.
    """
    passes = steps * BATCH_SIZE / sum(map(len, spans))
    learning_rate = constants.LEARNING_RATE * min(passes / constants.FULL_RATE_PASSES, 1) ** 0.5
    return replace(layout, settings=replace(layout.settings, contrast=learning_rate))


def _train_batches(
    layout: TextLayout, weights: np.ndarray, batches: Batches, threads: int, device: Device | None, task: progress.Task
) -> None:
    """Train `weights` in place, at a learning rate that falls linearly to 0."""
    # With a seed, one worker repeats its result. Merging copies after every batch would cost more than it saves.
    workers = 1 if device or layout.settings.seed is not None else min(threads, _MAX_WORKERS, len(batches))
    trainer: Trainer
    if device:
        trainer = DeviceTrainer(layout, weights, batches, DevicePlacement(device, threads))
    else:
        trainer = Hogwild(layout, weights, batches, workers)
    schedule = Schedule(workers, rounds=len(batches) // workers, words=0, epochs=1, seed=batches.seed)
    with closing(trainer):
        trainer.run(schedule.of_epoch(0), lambda totals: task.advance(totals.pieces), should_pause=lambda: False)
        trained = trainer.weights  # On a GPU, this copies the result back into `weights`.
    layout.finish_words(trained)


def _report(gain: RelatedGain) -> None:
    progress.note(
        f"{gain.queries:,} held-out texts looked for their partners among {gain.candidates:,}. Their mean reciprocal "
        f"rank was {gain.before:.3f} before the related pairs and {gain.after:.3f} after them "
        f"(standard error of the change: {gain.standard_error:.3f})."
    )
    if gain.after < gain.before - 2 * gain.standard_error:
        warn(
            f"the related pairs lowered the held-out mean reciprocal rank from {gain.before:.3f} to {gain.after:.3f}; "
            "check that each row holds two texts that belong together"
        )
