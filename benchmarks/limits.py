"""How near a training run came to this machine's limits: its multiply-adds, and the bandwidth to the model's rows."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from common import timed
from threadpoolctl import threadpool_limits

import multivec
from multivec.base.simd.arithmetic import stride_of
from multivec.data.space import Space
from multivec.data.vectors.tree import paths
from multivec.engines.training.kernels.sampling import keep_table
from multivec.engines.training.kernels.step_buffer import WORDS_TOGETHER


def _best_seconds(work, arguments: list) -> float:
    with ThreadPoolExecutor(len(arguments)) as pool, threadpool_limits(1):
        return min(timed(lambda: list(pool.map(work, arguments)))[1] for _ in range(5))


@cache
def multiply_adds_a_second(threads: int) -> float:
    """Of a large matrix product in BLAS."""
    return threads * 2048**3 / _best_seconds(lambda a: a @ a.copy(), [np.ones((2048, 2048), np.float32)] * threads)


def bytes_a_second(size: int, threads: int) -> float:
    """Read and written back, in order, over as much memory as the rows take."""
    parts, passes = np.array_split(np.ones(size // 4, np.float32), threads), 1 + 10**9 // size
    return size * passes / _best_seconds(lambda part: [np.negative(part, out=part) for _ in range(passes)], parts)


def shares(space: Space, corpus: str | Path, seconds: float) -> str:
    """Counts only the update's own arithmetic, and each step's outputs and one input."""
    settings, random = space.settings, np.random.default_rng(0)
    [language] = space.languages.values()
    rows, counts = language.vocabulary.rows, language.vocabulary.counts
    keep = keep_table(counts, settings.sample) / 2**32
    kept = counts * keep
    outputs = settings.negative + bool(settings.negative)
    if settings.hs:
        outputs += np.average(paths(language.weights.tree).lengths, weights=kept)
    inputs = 1.0
    if settings.documents == "dbow":
        outputs -= settings.negative * (1 - 1 / WORDS_TOGETHER)
    if settings.architecture == "skipgram" and not settings.documents:
        lines = ([rows[word] for word in line if word in rows] for line in islice(multivec.Text(corpus), 20_000))
        lengths = np.array([(random.random(len(line)) < keep[line]).sum() for line in lines])
        chances = 1 - np.arange(settings.window) / settings.window  # that the reach is at least 1, 2, ...
        pairs = sum(chance * 2 * (lengths - apart).clip(0).sum() for apart, chance in enumerate(chances, 1))
        inputs = pairs / lengths.sum()
    steps, row_bytes = kept.sum() * settings.epochs / seconds, 4 * stride_of(settings.dim)
    arithmetic = steps * inputs * outputs * 3 * settings.dim / multiply_adds_a_second(settings.threads)
    traffic = steps * (outputs + 1) * row_bytes / bytes_a_second(2 * len(rows) * row_bytes, settings.threads)
    return f"{arithmetic:.0%} of multiply-adds, {traffic:.0%} of bandwidth"
