"""Lays a graph out in the plane, in the manner of LargeVis (Tang et al., 2016) and UMAP (McInnes et al., 2018).

Two points at the distance `d` have the affinity `q = 1 / (1 + d²)`. Stochastic gradient ascent maximises `log(q)` over
edges that are sampled by their weight, plus `repulsion * log(1 - q)` over negative samples. So edges pull their words
together, and random pairs push each other apart.
"""

import numpy as np

from multivec.base.system.compiler import kernel
from multivec.jobs.explore import constants
from multivec.jobs.explore.graph import NeighbourGraph


def lay_out(graph: NeighbourGraph, start: np.ndarray) -> np.ndarray:
    """Move points from `start` until neighbours lie together. The result is repeatable, and lies within -1 and 1."""
    random = np.random.default_rng(0)
    jitter = random.normal(0, 0.01, start.shape)  # points in the very same place could not push each other apart
    points = (_fit_into_square(start) * constants.START_RADIUS + jitter).astype(np.float32)
    if not len(graph.edges):
        return _fit_into_square(points)

    edges = graph.edges.astype(np.int32)
    expected_draws = graph.weights * (len(points) * constants.EDGES_PER_WORD / graph.weights.sum())
    for epoch in range(constants.EPOCHS):
        draws = (expected_draws + random.random(len(edges))).astype(np.int64)  # rounded up or down at random
        sampled = np.repeat(np.arange(len(edges)), draws)
        negatives = random.integers(len(points), size=(len(sampled), constants.NEGATIVE_SAMPLES), dtype=np.int32)
        learning_rate = constants.LEARNING_RATE * (1 - epoch / constants.EPOCHS)
        # The repulsion is weak in the first third of the epochs, so that clusters can gather.
        repulsion = constants.REPULSION * min(1, 0.1 + 3 * epoch / constants.EPOCHS)
        _ascend(points, edges[random.permutation(sampled)], negatives, learning_rate, repulsion)
    return _fit_into_square(points)


def _fit_into_square(points: np.ndarray) -> np.ndarray:
    """Shift and scale points into the square from -1 to 1, keeping their shape."""
    points = points - (points.max(axis=0) + points.min(axis=0)) / 2
    return points / (np.abs(points).max() or 1)


@kernel
def _ascend(
    points: np.ndarray, edges: np.ndarray, negatives: np.ndarray, learning_rate: float, repulsion: float
) -> None:
    """For each edge, pull its two points together, and then push the first away from the edge's negative samples.

    `negatives` has a row of random points for each edge.
    """
    for step in range(len(edges)):
        head, tail = edges[step, 0], edges[step, 1]
        dx, dy = points[head, 0] - points[tail, 0], points[head, 1] - points[tail, 1]
        pull = learning_rate / (1 + dx * dx + dy * dy)
        x, y = points[head, 0] - pull * dx, points[head, 1] - pull * dy
        points[tail, 0] += pull * dx
        points[tail, 1] += pull * dy
        push_x = push_y = 0.0
        for sample in range(negatives.shape[1]):
            other = negatives[step, sample]
            dx, dy = x - points[other, 0], y - points[other, 1]
            squared_distance = dx * dx + dy * dy
            # The 0.1 keeps the push finite when two points nearly meet.
            push = (other != head) * learning_rate * repulsion / ((0.1 + squared_distance) * (1 + squared_distance))
            push_x += push * dx
            push_y += push * dy
        points[head, 0], points[head, 1] = x + push_x, y + push_y
