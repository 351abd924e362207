import numpy as np

from multivec.data.vectors.logistic import fit_logistic


def test_a_weight_counts_as_so_many_copies_from_any_start():
    random = np.random.default_rng(0)
    features, copies = random.standard_normal((200, 4)), random.integers(0, 4, 200)
    classes = (features[:, 0] + random.standard_normal(200) > 0).astype(int)
    expected = fit_logistic(features.repeat(copies, axis=0), classes.repeat(copies), 0.3)
    for start in (None, np.full((1, 4), 5.0)):
        np.testing.assert_allclose(fit_logistic(features, classes, 0.3, copies, start), expected, atol=1e-3)
