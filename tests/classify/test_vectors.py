"""Learning from a model's vectors."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge

import multivec
from multivec.data.vectors.storage import unit
from multivec.jobs.classify import constants
from multivec.jobs.classify.svm import INTERCEPT_VALUE
from multivec.jobs.classify.vector_classifier import RidgeProblem


@pytest.mark.parametrize("is_linear", [False, True])
def test_it_solves_what_kernel_ridge_solves(is_linear):
    random = np.random.default_rng(0)
    vectors = unit(random.standard_normal((50, 8), np.float32) + 0.5)
    vectors[1] = vectors[0]
    has_label, weights = np.eye(3)[random.integers(3, size=50)], random.uniform(0.5, 2, 50)
    problem = RidgeProblem(vectors, sparse.csr_array(has_label), weights, is_linear)
    fitted = problem.fit()

    kernel = vectors @ vectors.T if is_linear else np.exp(fitted.gamma * (vectors @ vectors.T - 1))
    kernel, y = kernel + INTERCEPT_VALUE**2, 2 * has_label - 1
    mean = np.average(y, axis=0, weights=weights)
    for first, scores in ((0, fitted.scores(vectors[:10])), (10, problem.held_out_scores(range(10)))):
        peer = KernelRidge(alpha=constants.RIDGE_PENALTY, kernel="precomputed")
        peer.fit(kernel[first:, first:], y[first:] - mean, weights[first:])
        assert scores == pytest.approx(peer.predict(kernel[:10, first:]) + mean, abs=0.01)


def test_a_static_model_brings_its_synonyms_and_the_labels_names(static_folder, tmp_path):
    texts = [f"{word} {other}" for word in ("sofa", "dog") for other in ("the", "man", "king", "house", "sleep")]
    classifier = multivec.classifier(texts, ["water"] * 5 + ["garden"] * 5, static_folder, progress=False)
    new = ["couch", "couch sleep", "garden", "water"]
    assert classifier.predict(new) == ["water", "water", "garden", "water"]
    classifier.save(tmp_path / "a")
    loaded = multivec.load(tmp_path / "a")
    assert np.vstack([loaded.probabilities([text]) for text in new]) == pytest.approx(classifier.probabilities(new))
    with pytest.warns(UserWarning, match="1 of 1 texts had nothing"):
        loaded.predict([", ."])
    adapted = multivec.classifier(texts, [0] * 5 + [1] * 5, static_folder, unlabelled={"en": texts}, progress=False)
    assert adapted.predict(["couch"]) == [0] and adapted.adaptations
