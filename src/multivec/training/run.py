"""A whole training run, from ids on disk to a model."""

import dataclasses
import secrets
from contextlib import ExitStack, closing

import numpy as np
from threadpoolctl import threadpool_limits

from multivec.corpus.encoded import Corpus
from multivec.errors import InputError, warn
from multivec.settings import Settings
from multivec.space import Arrays, Space
from multivec.system import machine, progress
from multivec.training import continuing
from multivec.training.checkpoint import Checkpoint, Position, describe
from multivec.training.epochs import Callback, Epochs
from multivec.training.job import plan_job
from multivec.training.schedule import Pieces, Schedule, piece_size
from multivec.training.teams import Lockstep, Team, Unlocked
from multivec.training.weights import check_memory, finished_space, first_weights

WORDS_PER_WORKER = 50_000  # with less text than this, one more worker costs accuracy and saves no time


def vocabulary_sizes(corpus: Corpus, settings: Settings) -> dict[str, int]:
    sizes = {}
    for lang, vocabulary in corpus.vocabularies.items():
        assert vocabulary.counts is not None
        sizes[lang] = min(int(np.count_nonzero(vocabulary.counts >= settings.min_count)), settings.max_words)
        which = f" in {lang}" if len(corpus.vocabularies) > 1 else ""
        if not len(vocabulary):
            raise InputError(f"the vocabulary is empty: the corpus has no text{which}; check the files")
        if not sizes[lang] and not settings.init:
            raise InputError(
                f"the vocabulary is empty: no word{which} occurs {settings.min_count} times (the most frequent occurs "
                f"{vocabulary.counts[0]}); lower min_count or add text"
            )
    return sizes


def warn_of_unconnected(corpus: Corpus, start: Space | None) -> None:
    groups = [{side.lang for side in part.sides} for part in corpus.parts] + ([set(start.languages)] if start else [])
    reached = groups[0]
    for _ in groups:
        reached = reached.union(*(group for group in groups if group & reached))
    if apart := set().union(*groups) - reached:
        warn(
            f"no parallel corpus connects {', '.join(sorted(apart))} with {', '.join(sorted(reached))}, so their "
            "vectors cannot be compared; add one, or join the two spaces with `multivec map`"
        )


def train_space(
    corpus: Corpus, settings: Settings, start: Space | None, callback: Callback | None
) -> tuple[Space, Corpus]:
    """The model, and the corpus with its ids."""
    sizes = vocabulary_sizes(corpus, settings)
    warn_of_unconnected(corpus, start)
    if start:
        corpus, sizes = continuing.renumbered(corpus, sizes, start)
    words = corpus.words
    with ExitStack() as stack:
        threads = settings.threads or machine.usable_cores()
        if settings.cluster:
            from multivec.training import cluster

            client = stack.enter_context(cluster.connect(settings.cluster))
            offered = cluster.threads_of(client)
            threads = settings.threads or offered
        workers = min(threads, 1 + words // WORDS_PER_WORKER)
        checkpoint = None
        if settings.checkpoint:
            checkpoint = Checkpoint(settings.checkpoint, describe(corpus, settings, start, workers))
        in_step = bool(settings.cluster) or (settings.seed is not None and workers > 1)
        piece_words = piece_size(words, workers, len(sizes), in_step, settings)
        job = plan_job(corpus, sizes, settings, start, piece_words)
        check_memory(job, workers)

        pairs: dict[tuple[str, str], Arrays] = {}
        # Beside links from a file the aligner still learns its tables, for `align` and `score`.
        if settings.links == "learned" or (settings.links != "diagonal" and settings.preset != "paper"):
            from multivec.alignment import learn

            corpus, pairs = learn(corpus, min(threads, machine.usable_cores()))

        position = Position(secrets.randbits(63) if settings.seed is None else settings.seed)
        weights = first_weights(job, position.seed)
        if start:
            continuing.take_weights(job, weights, start)
        if checkpoint and checkpoint.position:
            checkpoint.restore(weights)
            position = checkpoint.position
            done = f"{len(position.losses) + position.share:.2f} of {settings.epochs} epochs"
            progress.note(f"Resuming from {checkpoint.path}, after {done}.")

        pieces = Pieces(corpus, piece_words, workers)
        plans = (job, weights, pieces, Schedule(workers, len(pieces) // workers, settings.epochs, position.seed))
        team: Team
        if settings.cluster:
            team = cluster.Cluster(*plans, client)
        elif in_step or (settings.seed is not None and checkpoint):  # only lockstep can take back half a piece
            team = Lockstep(*plans)
        else:
            team = Unlocked(*plans)
        stack.enter_context(closing(team))
        if settings.contrast:
            stack.enter_context(threadpool_limits(1, "blas"))  # the workers are the threads
        Epochs(team, position, checkpoint).run(words, callback)
    space = dataclasses.replace(finished_space(job, weights, corpus, position.losses), pairs=pairs)
    if start and settings.preset != "paper":
        continuing.hold_back(space, start)
    return continuing.with_old_statistics(space, start) if start else space, corpus
