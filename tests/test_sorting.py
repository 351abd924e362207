import numpy as np
import pytest

from multivec.base.sorting import quick_argsort


@pytest.mark.parametrize("count", [0, 1, 2, 255, 256, 5000])
def test_the_order_is_that_of_a_stable_argsort(count):
    random = np.random.default_rng(count)
    keys = random.choice(random.integers(2**32, size=100, dtype=np.uint32), count)
    np.testing.assert_array_equal(quick_argsort(keys), np.argsort(keys, kind="stable"))
