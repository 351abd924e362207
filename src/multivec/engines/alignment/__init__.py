"""Word alignment by two hidden Markov models trained to agree (Liang et al., 2006), and a scorer of pairs on top."""
