import numpy as np

from multivec.data.vectors.storage import unit


def test_unit_keeps_zeros_and_survives_huge_numbers():
    np.testing.assert_allclose(unit(np.array([[3, 4], [0, 0], [3e30, 4e30]])), [[0.6, 0.8], [0, 0], [0.6, 0.8]], 1e-6)
