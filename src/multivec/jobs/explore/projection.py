"""Straight projections of vectors onto a plane."""

import numpy as np

from multivec.data.vectors.storage import unit


def centred(vectors: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Unit vectors less the mean of a sample of their language, which would otherwise lie apart from the others."""
    if len(sample) < 10:  # the mean of so few words is those words, not their language
        return unit(vectors)
    return unit(unit(vectors) - unit(sample).mean(axis=0))


def principal_plane(points: np.ndarray) -> np.ndarray:
    """The points on their two directions of most variance, by subspace iteration: no dim-by-dim matrix is made."""
    points = points - points.mean(axis=0)
    basis = np.random.default_rng(0).standard_normal((points.shape[1], 12), np.float32)
    for _ in range(12):
        basis = np.linalg.qr(points.T @ (points @ basis)).Q
    left, lengths, _ = np.linalg.svd(points @ basis, full_matrices=False)
    plane = (left * lengths)[:, :2]
    return np.pad(plane, ((0, 0), (0, 2 - plane.shape[1])))
