import numpy as np

from multivec.data.vectors.logistic import fit_binary_logistic, fit_logistic


def test_newtons_method_agrees_with_lbfgs_from_any_start_and_counts_a_weight_as_copies():
    random = np.random.default_rng(0)
    features, copies = random.standard_normal((200, 4)), random.integers(0, 4, 200)
    classes = (features[:, 0] + random.standard_normal(200) > 0).astype(int)
    expected = fit_logistic(features.repeat(copies, axis=0), classes.repeat(copies), 0.3)[0]
    for start in (None, np.full(4, 5.0), np.full(4, -500.0)):
        np.testing.assert_allclose(fit_binary_logistic(features, classes, 0.3, copies, start), expected, atol=1e-3)
