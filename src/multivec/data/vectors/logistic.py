"""Logistic regression."""

import numpy as np


def fit_logistic(
    features: np.ndarray,
    classes: np.ndarray,
    ridge: np.ndarray | float,
    weights: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """A row of coefficients for each class, which count from 0; of two classes, only the second has one.

    `ridge` is the L2 penalty, for all features or for each, `weights` weighs the examples, `start` is a first guess.
    """
    from scipy.optimize import minimize

    count = int(classes.max()) + 1
    learned = 1 if count == 2 else count
    weights = np.ones(len(classes)) if weights is None else weights
    targets, columns = np.eye(count)[classes].T * weights, np.ascontiguousarray(features.T, np.float64)
    # Features that go together would take L-BFGS hundreds of steps, so it works on uncorrelated ones.
    curvature = 0.05 * (columns * weights) @ columns.T + np.diag(np.broadcast_to(ridge, len(columns)) + 1e-9)
    factor = np.linalg.cholesky(curvature)
    whitening = np.linalg.inv(factor)

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = flat.reshape(learned, -1) @ whitening
        logits = np.zeros(targets.shape)
        logits[-learned:] = coefficients @ columns
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        totals = odds.sum(axis=0)
        loss = (ridge * coefficients**2).sum() / 2 + weights @ np.log(totals) - (logits * targets).sum()
        gradient = (odds * (weights / totals) - targets)[-learned:] @ columns.T + ridge * coefficients
        return loss, (gradient @ whitening.T).ravel()

    first = np.zeros((learned, len(columns))) if start is None else start @ factor
    best = minimize(loss_and_gradient, first.ravel(), jac=True, method="L-BFGS-B", options={"gtol": 1e-4})
    return best.x.reshape(learned, -1) @ whitening
