"""`score` and `align` of one pair and of ten, beside their time for a pair in a large batch. `speed.py` prints them.

The pairs are from the news, and no call gets a pair that an earlier one had. The languages are not named.
"""

import random
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median

from common import lines

import multivec

# The most pairs in a large batch.
BATCH_PAIRS = 5000
# The pairs that the small calls of one run get in all.
PAIRS_IN_SMALL_CALLS = 400
# What a small call is given, and how many pairs that is.
SMALL_CALLS = {"one pair": 1, "ten pairs, a pair": 10}

Pair = tuple[str, str]


def rows(data: Path, runs: int, model: multivec.Model) -> Iterator[list[object]]:
    """Yield the median microseconds for a pair, in small calls and in a batch. The two take turns."""
    sides = (lines(data, f"parallel-{'-'.join(model.languages)}/wmt-news.{lang}.xz") for lang in model.languages)
    pairs = list(dict.fromkeys(zip(*sides, strict=True)))
    random.Random(1).shuffle(pairs)
    unseen, calls = iter(pairs), (model.score, model.align)
    pairs_per_run = len(pairs) // (len(calls) * (runs + 1))  # One more run loads the compiled code.
    small_pairs = min(PAIRS_IN_SMALL_CALLS, pairs_per_run // 10)
    batch_pairs = min(BATCH_PAIRS, pairs_per_run - len(SMALL_CALLS) * small_pairs)
    plan = [(batch_pairs, batch_pairs), *((small_pairs, size) for size in SMALL_CALLS.values())]
    for call in calls:
        _, *times = (
            [microseconds_each(call, list(islice(unseen, count)), size) for count, size in plan]
            for _ in range(runs + 1)
        )
        batch, *small = map(median, zip(*times, strict=True))
        for name, own in zip(SMALL_CALLS, small, strict=True):
            yield [f"`{call.__name__}` of {name}", "our batch, a pair", own, batch, f"{batch / own:.2f}×"]


def microseconds_each(call: Callable, pairs: list[Pair], pairs_per_call: int) -> float:
    start = time.perf_counter()
    for first in range(0, len(pairs), pairs_per_call):
        list(call(pairs[first : first + pairs_per_call]))
    return 1e6 * (time.perf_counter() - start) / len(pairs)
