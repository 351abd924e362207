"""Logistic regression with an L2 penalty, for two or more classes, fitted by L-BFGS.

The loss is `-sum(weight * log p(class)) + sum(ridge * coefficient ** 2) / 2`, where `p` is the softmax of the logits.
"""

import numpy as np

_TYPICAL_VARIANCE = 0.05  # This stands in for p * (1 - p) in the estimate of the Hessian.


def fit_logistic(
    features: np.ndarray,
    classes: np.ndarray,
    ridge: np.ndarray | float,
    weights: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Fit the coefficients. There is no intercept, so add a constant feature for one.

    Args:
        features: A row for each example.
        classes: Each example's class, counted from 0.
        ridge: The L2 penalty, for all features or for each.
        weights: Each example's weight. The default is 1.
        start: A first guess at the result.

    Returns:
        A row of coefficients for each class. With two classes there is only one row, for the second.
    """
    from scipy.optimize import minimize  # It is slow to import.

    class_count = int(classes.max()) + 1
    learned_rows = 1 if class_count == 2 else class_count
    weights = np.ones(len(classes)) if weights is None else weights
    targets = np.eye(class_count)[classes].T * weights  # one-hot and weighted, with a column for each example
    columns = np.ascontiguousarray(features.T, np.float64)

    # Correlated features would cost L-BFGS hundreds of steps, so it works in whitened coordinates.
    penalty_hessian = np.diag(np.broadcast_to(ridge, len(columns)) + 1e-9)  # Cholesky needs it above 0.
    cholesky = np.linalg.cholesky(_TYPICAL_VARIANCE * (columns * weights) @ columns.T + penalty_hessian)
    whitening = np.linalg.inv(cholesky)

    def loss_and_gradient(whitened: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = whitened.reshape(learned_rows, -1) @ whitening
        logits = np.zeros(targets.shape)
        logits[-learned_rows:] = coefficients @ columns  # With two classes, the first one's logit stays 0.
        logits -= logits.max(axis=0)
        exp_logits = np.exp(logits)
        totals = exp_logits.sum(axis=0)
        loss = (ridge * coefficients**2).sum() / 2 + weights @ np.log(totals) - (logits * targets).sum()
        errors = exp_logits * (weights / totals) - targets
        gradient = errors[-learned_rows:] @ columns.T + ridge * coefficients
        return loss, (gradient @ whitening.T).ravel()

    initial = np.zeros((learned_rows, len(columns))) if start is None else start @ cholesky
    solution = minimize(loss_and_gradient, initial.ravel(), jac=True, method="L-BFGS-B", options={"gtol": 1e-4})
    return solution.x.reshape(learned_rows, -1) @ whitening
