"""A graph laid out in the plane, in the manner of LargeVis and UMAP: edges pull, and random pairs push."""

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.jobs.explore.graph import Graph

_ROUNDS = 100
_PULLS = 10  # for each word in a round
_PUSHES = 5  # for each pull
_REPULSION = 3.0  # keeps more neighbours near than 1 does; from about 8, clusters dissolve
_RATE = 0.5


def lay_out(graph: Graph, start: np.ndarray) -> np.ndarray:
    """Move points from `start` until neighbours lie together. The result lies within -1 and 1, and is repeatable."""
    random = np.random.default_rng(0)
    count = len(start)
    points = (_fitted(start) * 10 + random.normal(0, 0.01, start.shape)).astype(np.float32)
    if len(graph.edges):
        edges = graph.edges.astype(np.int32)
        shares = graph.weights * (count * _PULLS / graph.weights.sum())
        for done in range(_ROUNDS):
            drawn = np.repeat(np.arange(len(edges)), (shares + random.random(len(edges))).astype(np.int64))
            strangers = random.integers(count, size=(len(drawn), _PUSHES), dtype=np.int32)
            repulsion = _REPULSION * min(1, 0.1 + 3 * done / _ROUNDS)  # weak at first, so that clusters can gather
            _relax(points, edges[random.permutation(drawn)], strangers, _RATE * (1 - done / _ROUNDS), repulsion)
    return _fitted(points)


def _fitted(points: np.ndarray) -> np.ndarray:
    points = points - (points.max(axis=0) + points.min(axis=0)) / 2
    return points / (np.abs(points).max() or 1)


@kernel
def _relax(points: np.ndarray, edges: np.ndarray, strangers: np.ndarray, rate: float, repulsion: float) -> None:
    """Climb log q for each edge and repulsion * log(1 - q) for its strangers, where q = 1 / (1 + distance ** 2)."""
    for step in range(len(edges)):
        head, tail = edges[step, 0], edges[step, 1]
        dx, dy = points[head, 0] - points[tail, 0], points[head, 1] - points[tail, 1]
        pull = rate / (1 + dx * dx + dy * dy)
        x, y = points[head, 0] - pull * dx, points[head, 1] - pull * dy
        points[tail, 0] += pull * dx
        points[tail, 1] += pull * dy
        push_x = push_y = 0.0
        for draw in range(strangers.shape[1]):
            other = strangers[step, draw]
            dx, dy = x - points[other, 0], y - points[other, 1]
            square = dx * dx + dy * dy
            push = (other != head) * rate * repulsion / ((0.1 + square) * (1 + square))
            push_x += push * dx
            push_y += push * dy
        points[head, 0], points[head, 1] = x + push_x, y + push_y
