"""Logistic regression with an L2 penalty.

The loss is `-sum(weight * log p(class)) + sum(ridge * coefficient ** 2) / 2`, where `p` is the softmax of the logits.
"""

import numpy as np

_TYPICAL_VARIANCE = 0.05  # This stands in for p * (1 - p) in the estimate of the Hessian.
_MAX_NEWTON_STEPS = 100
_NEWTON_TOLERANCE = 1e-7  # Newton's method stops when a step would lower the loss by about this little.


def fit_logistic(features: np.ndarray, classes: np.ndarray, ridge: np.ndarray | float) -> np.ndarray:
    """Fit the coefficients of two or more classes by L-BFGS. There is no intercept, so add a constant feature for one.

    Args:
        features: A row for each example.
        classes: Each example's class, counted from 0.
        ridge: The L2 penalty, for all features or for each.

    Returns:
        A row of coefficients for each class. With two classes there is only one row, for the second.
    """
    from scipy.optimize import minimize  # It is slow to import.

    class_count = int(classes.max()) + 1
    learned_rows = 1 if class_count == 2 else class_count
    targets = np.eye(class_count)[classes].T  # one-hot, with a column for each example
    columns = np.ascontiguousarray(features.T, np.float64)

    # Correlated features would cost L-BFGS hundreds of steps, so it works in whitened coordinates.
    penalty_hessian = np.diag(np.broadcast_to(ridge, len(columns)) + 1e-9)  # Cholesky needs it above 0.
    cholesky = np.linalg.cholesky(_TYPICAL_VARIANCE * columns @ columns.T + penalty_hessian)
    whitening = np.linalg.inv(cholesky)

    def loss_and_gradient(whitened: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = whitened.reshape(learned_rows, -1) @ whitening
        logits = np.zeros(targets.shape)
        logits[-learned_rows:] = coefficients @ columns  # With two classes, the first one's logit stays 0.
        logits -= logits.max(axis=0)
        exp_logits = np.exp(logits)
        totals = exp_logits.sum(axis=0)
        loss = (ridge * coefficients**2).sum() / 2 + np.log(totals).sum() - (logits * targets).sum()
        errors = exp_logits / totals - targets
        gradient = errors[-learned_rows:] @ columns.T + ridge * coefficients
        return loss, (gradient @ whitening.T).ravel()

    initial = np.zeros(learned_rows * len(columns))
    solution = minimize(loss_and_gradient, initial, jac=True, method="L-BFGS-B", options={"gtol": 1e-4})
    return solution.x.reshape(learned_rows, -1) @ whitening


def fit_binary_logistic(
    features: np.ndarray, is_second: np.ndarray, ridge: float, weights: np.ndarray, start: np.ndarray | None
) -> np.ndarray:
    """Fit the coefficients of the second of two classes by Newton's method, which suits a few features.

    It takes a few steps where L-BFGS takes dozens, and spares the import of SciPy. `weights` has each example's
    weight, and `start` is a first guess.
    """
    signed = np.ascontiguousarray(features.T * np.where(is_second, 1.0, -1.0))  # a column for each example

    def loss_and_errors(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        margins = coefficients @ signed
        losses = np.maximum(-margins, 0) + np.log1p(np.exp(-np.abs(margins)))
        return weights @ losses + ridge * coefficients @ coefficients / 2, -np.expm1(-losses)

    coefficients = np.zeros(len(signed)) if start is None else start
    loss, errors = loss_and_errors(coefficients)
    for _ in range(_MAX_NEWTON_STEPS):
        descent = signed @ (weights * errors) - ridge * coefficients
        hessian = (signed * (weights * errors * (1 - errors))) @ signed.T + ridge * np.eye(len(signed))
        step = np.linalg.solve(hessian, descent)
        if step @ descent < _NEWTON_TOLERANCE:
            break
        # Far from the optimum, a whole step may overshoot.
        while (trial := loss_and_errors(coefficients + step))[0] > loss + _NEWTON_TOLERANCE:
            step /= 2
        coefficients, (loss, errors) = coefficients + step, trial
    return coefficients
