"""Projects vectors onto a plane by principal component analysis."""

import numpy as np

from multivec.data.vectors.storage import unit
from multivec.jobs.explore.constants import MIN_CENTRING_WORDS

# The dimensions of the subspace that is iterated. More than the two that are needed make it converge faster.
_SUBSPACE_DIM = 12
# The number of times that the subspace is multiplied by the covariance.
_ITERATIONS = 12


def centred(vectors: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Subtract the mean of a sample of the vectors' language, and scale them to length 1.

    Without this, each language would lie apart from the others.
    """
    if len(sample) < MIN_CENTRING_WORDS:  # the mean of so few words describes those words, not their language
        return unit(vectors)
    return unit(unit(vectors) - unit(sample).mean(axis=0))


def principal_plane(points: np.ndarray) -> np.ndarray:
    """Give the points' first two principal components. Subspace iteration finds them without a covariance matrix."""
    points = points - points.mean(axis=0)
    basis = np.random.default_rng(0).standard_normal((points.shape[1], _SUBSPACE_DIM), np.float32)
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(points.T @ (points @ basis)).Q
    left_vectors, singular_values, _ = np.linalg.svd(points @ basis, full_matrices=False)
    components = (left_vectors * singular_values)[:, :2]
    return np.pad(components, ((0, 0), (0, 2 - components.shape[1])))  # a single point has only one component
