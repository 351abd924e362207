"""This program trains on two words, only so that Numba compiles and caches training's kernels.

On a first run, `pipeline.py` starts it as a second process, so that compiling overlaps with reading the corpus.
"""

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.settings import Settings
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encoded import Corpus, Part, Side
from multivec.engines.training.pipeline import train_corpus
from multivec.engines.training.recipe import Recipe

if __name__ == "__main__":
    counts = np.ones(2, np.int64)
    vocabulary = Vocabulary(["one", "none"], counts, counts, 1)  # They share n-grams, so the subword kernels run too.
    side = Side("und", Lines.of_lengths(np.arange(2, dtype=np.int32), [2]))
    corpus = Corpus([Part((side,))], {"und": vocabulary}, "spaces")
    # The update is compiled again for each shape, so these settings choose the one that compiles fastest.
    settings = Settings(architecture="cbow", dim=1, negative=1, epochs=1, subwords=True)
    recipe = Recipe(settings, min_counts={"und": 1}, samples={}, repeats=(1,))
    train_corpus(corpus, recipe, start=None, threads=1, callback=None)
