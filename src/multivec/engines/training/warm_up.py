"""Run as a program, it trains on two words, so that training's kernels are compiled while another process reads."""

import numpy as np

from multivec.base.text.lines import Lines
from multivec.data.settings import Settings
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.encoded import Corpus, Part, Side
from multivec.engines.training.pipeline import train_corpus
from multivec.engines.training.recipe import Recipe

if __name__ == "__main__":
    once = np.ones(2, np.int64)
    text = Side("und", Lines.of_lengths(np.arange(2, dtype=np.int32), [2]))
    corpus = Corpus([Part((text,))], {"und": Vocabulary(["one", "none"], once, once, 1)}, "spaces")
    settings = Settings(architecture="cbow", dim=1, negative=1, epochs=1, subwords=True)  # the smallest update
    train_corpus(corpus, Recipe(settings, {"und": 1}, {}, (1,)), None, 1, None)
