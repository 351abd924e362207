"""Two linear classifiers. Each takes class numbers from 0 and returns a column of weights for each class."""

import numpy as np

from multivec.data.vectors.logistic import fit_logistic


def predict(weights: np.ndarray, features: np.ndarray) -> np.ndarray:
    return (features @ weights[:-1] + weights[-1]).argmax(axis=1)


def logistic_regression(features: np.ndarray, classes: np.ndarray, c: float = 1.0) -> np.ndarray:
    """The model that scikit-learn's LogisticRegression(C=c) fits: L2 penalty, none on the bias."""
    inputs = np.hstack([features, np.ones((len(features), 1))])
    weights = fit_logistic(inputs, classes, np.append(np.full(features.shape[1], 1 / c), 0))
    return (np.vstack([np.zeros_like(weights), weights]) if len(weights) == 1 else weights).T


def averaged_perceptron(features: np.ndarray, classes: np.ndarray, epochs: int = 10) -> np.ndarray:
    """The mean of a multiclass perceptron's weights over all its steps. It has no bias.

    The examples come in a fixed random order, since files are often sorted by label.
    """
    weights = np.zeros((classes.max() + 1, features.shape[1]))
    total = np.zeros_like(weights)
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(features)) for _ in range(epochs)])
    for step, row in enumerate(order.tolist()):
        vector, right = features[row], classes[row]
        guess = (weights @ vector).argmax()
        if guess != right:
            lasting = vector * (1 - step / len(order))
            weights[right] += vector
            weights[guess] -= vector
            total[right] += lasting
            total[guess] -= lasting
    return np.vstack([total.T, np.zeros(len(total))])
