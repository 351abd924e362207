import numpy as np
import pytest

from multivec.evaluation.linear import averaged_perceptron, logistic_regression, predict


def blobs(count):
    random = np.random.default_rng(count)
    classes = np.sort(random.integers(0, count, 300))
    return random.standard_normal((count, 8))[classes] + 2 * random.standard_normal((300, 8)) + 1, classes


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize("c", [0.01, 10])
def test_logistic_regression_agrees_with_scikit_learn(count, c):
    features, classes = blobs(count)
    peer = pytest.importorskip("sklearn.linear_model").LogisticRegression(C=c, tol=1e-9, max_iter=5000)
    weights = logistic_regression(features, classes, c)
    ours = weights[:-1, 1:] - weights[:-1, :1] if count == 2 else weights[:-1]
    np.testing.assert_allclose(ours.T, peer.fit(features, classes).coef_, atol=1e-3)
    np.testing.assert_array_equal(predict(weights, features), peer.predict(features))


def test_the_perceptron_is_the_mean_of_all_its_steps():
    features, classes = blobs(3)
    random, weights, steps = np.random.default_rng(0), np.zeros((8, 3)), []
    for row in np.concatenate([random.permutation(300) for _ in range(10)]):
        guess = (features[row] @ weights).argmax()
        weights = weights + np.outer(features[row], np.eye(3)[classes[row]] - np.eye(3)[guess])
        steps.append(weights)
    np.testing.assert_allclose(averaged_perceptron(features, classes)[:-1], np.mean(steps, axis=0), atol=1e-9)
