"""Word alignment, and the classifier of sentence pairs that is built on it.

The aligner is the hidden Markov model of Vogel et al. (1996). One model runs in each direction, and the two are trained
to agree (Liang et al., 2006): a link's expected count is the product of its two posteriors.

Words enter as exp_pmi(a, b) = p(a, b) / (p(a) * p(b)), the exponential of their pointwise mutual information. It is
proportional to p(a | b) and to p(b | a), so one table serves both directions.

- `hmm`, `kernels` and `forward_backward` compute the posteriors of links.
- `table_lexicon` gives exp_pmi from a translation table, and `vector_lexicon` from word vectors.
- `em` and `counts` learn the table.
- `features`, `corruptions` and `calibration` fit the classifier that tells translations from noise.
- `fitting` does both kinds of learning for one pair of languages.

`benchmarks/alignment.py` measures the aligner's constants, and `benchmarks/noise.py` those of the classifier.
"""
