"""Sort integer keys quickly, for code that only runs faster if equal or near keys follow each other."""

import numpy as np


def quick_argsort(keys: np.ndarray) -> np.ndarray:
    """Return the order of unsigned keys. It is exact if a key and an index fit in 64 bits together.

    NumPy sorts numbers several times faster than it finds their order, so each index rides in its key's lowest bits.
    """
    index_bits = np.uint64(len(keys).bit_length())
    packed = keys.astype(np.uint64) << index_bits | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    return (packed & (np.uint64(1) << index_bits) - np.uint64(1)).view(np.int64)
