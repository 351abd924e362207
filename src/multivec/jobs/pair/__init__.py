"""Sentence alignment: find which sentences of two translated documents belong together.

An alignment is a path of beads, as in Brown, Lai and Mercer (1991) and Gale and Church (1993). A bead is either a link
between up to four consecutive sentences of each side, or a gap: one sentence without a partner. Its shape is its number
of sentences on each side, such as 2-1. As in Moore (2002), the words' translations are learned from the documents
themselves.

1. `tokenized` reads the documents, and `lexical_model` associates their words by spelling and by a model, if any.
2. `anchors` finds sentences that share rare words, and limits the search to a `band` around them.
3. `first_pass` gives every bead in the band a probability, from its words and from the `length_model`.
4. `bootstrapping` learns from the sure links (those more likely right than wrong), and repeats steps 2 and 3.
5. `permutations` recognises a short translation, for which the first pass has too little evidence.
6. `crf` chooses among the likely links, with more features.
7. `moved` aligns the passages that stand elsewhere in the translation.

`pairing` runs these steps, and `constants` holds what was tuned.
"""

from multivec.jobs.pair.pairing import pair_documents
from multivec.jobs.pair.results import Paired, SentenceLink

__all__ = ["Paired", "SentenceLink", "pair_documents"]
