"""Train the linear classifiers of the classification task: logistic regression and the averaged perceptron.

Each takes a row of features and a class number, from 0, for each example. It returns a matrix with a column for each
class, whose last row is the bias.
"""

import numpy as np

from multivec.data.vectors.logistic import fit_logistic


def predict(weights: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Return the class with the highest score for each row of features."""
    return (features @ weights[:-1] + weights[-1]).argmax(axis=1)


def logistic_regression(features: np.ndarray, classes: np.ndarray, c: float = 1.0) -> np.ndarray:
    """Minimise `c * cross_entropy + |weights|² / 2`, with no penalty on the bias, as scikit-learn does."""
    with_constant = np.hstack([features, np.ones((len(features), 1))])
    penalties = np.append(np.full(features.shape[1], 1 / c), 0)  # The last is that of the bias.
    weights = fit_logistic(with_constant, classes, penalties)
    if len(weights) == 1:  # With two classes, only the second has weights.
        weights = np.vstack([np.zeros_like(weights), weights])
    return weights.T


def averaged_perceptron(features: np.ndarray, classes: np.ndarray, epochs: int = 10) -> np.ndarray:
    """Return the mean of a multiclass perceptron's weights over all its steps (Collins, 2002). The bias is 0.

    The examples come in a fixed random order, since files are often sorted by label.
    """
    weights = np.zeros((classes.max() + 1, features.shape[1]))
    mean_weights = np.zeros_like(weights)
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(features)) for _ in range(epochs)])
    for step, row in enumerate(order.tolist()):
        vector, true_class = features[row], classes[row]
        predicted_class = (weights @ vector).argmax()
        if predicted_class != true_class:
            weights[true_class] += vector
            weights[predicted_class] -= vector
            # An update counts towards the mean for the share of the steps that are still to come.
            lasting_update = vector * (1 - step / len(order))
            mean_weights[true_class] += lasting_update
            mean_weights[predicted_class] -= lasting_update
    return np.vstack([mean_weights.T, np.zeros(len(mean_weights))])
