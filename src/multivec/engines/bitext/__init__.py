"""Work on translations with a model: link their words, score pairs, and induce a bilingual lexicon."""
