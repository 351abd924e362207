import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from multivec.data.vectors.storage import Storage
from multivec.data.vectors.subwords import NgramIndex, Subwords, hash_ngrams


@given(
    st.lists(st.text("abAé1中", max_size=9), min_size=1, max_size=4), st.integers(1, 4), st.booleans(), st.booleans()
)
@settings(derandomize=True, deadline=None)
def test_a_word_alone_gets_the_bits_that_it_gets_among_many(words, shortest, listed, codes):
    hashes = np.unique(hash_ngrams([*words, "some"], shortest, 5)[1])[::2] if listed else None
    index = NgramIndex(50 if hashes is None else len(hashes), shortest, 5, hashes, han=True, codes=codes)
    subwords = Subwords(index, Storage(np.random.default_rng(0).standard_normal((index.size, 7), np.float32)))
    np.testing.assert_array_equal(subwords.compose(words), subwords.compose(words * 5)[: len(words)])
