import numpy as np
import pytest

from multivec.data.model_files.number_text import format_rows


def float32_cases():
    random = np.random.default_rng(1)
    powers = np.float32(10) ** np.arange(-6, 3, dtype=np.float32)
    edges = [powers, np.nextafter(powers, 0), np.nextafter(powers, np.inf), [0, -0.0, np.inf, np.nan]]
    ties = np.arange(-2000, 2000) / 2.0 ** random.integers(0, 20, 4000)  # They have few digits, which may end in 5.
    any_size = random.standard_normal(20_001) * 10.0 ** random.integers(-6, 3, 20_001)
    return np.concatenate([*edges, ties, any_size, [-1.1754942e-38, -3.4e38, 1e-45, 1]]).astype(np.float32)


@pytest.mark.parametrize(
    ("numbers", "number_format"),
    [(float32_cases(), "%.9g"), (np.arange(1 << 16).astype(np.uint16).view(np.float16), "%.5g")],
)
def test_numbers_are_written_as_printf_writes_them(numbers, number_format):
    matrix = numbers.reshape(4, -1).T
    expected = ["\t".join(number_format % number for number in row).encode() for row in matrix.tolist()]
    with np.errstate(invalid="ignore"):  # Some of the bit patterns are signalling NaNs.
        assert format_rows(matrix, "\t") == expected
    assert format_rows(matrix[:0], "\t") == []
