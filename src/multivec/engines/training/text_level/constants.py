"""The tuned constants of the text-level objective.

They were chosen on the mean nDCG@10 of the development queries in `benchmarks/text_vectors.py`.
"""

from multivec.engines.training.kernels.contrast import ContrastLoss
from multivec.engines.training.objectives.subwords import SubwordTuning

# The loss is softer than that for translations, because other texts of a batch may well be about the same thing.
LOSS = ContrastLoss(logit_scale=8.0, margin=0.0)
# The initial learning rate. It falls linearly.
LEARNING_RATE = 0.08
# How a word's change is divided between its own row and its character n-grams.
SUBWORD_TUNING = SubwordTuning(residual_share=0.3, damping=0.0, span=2**13, recompositions=1, max_uses=256)

# A longer line is cut into documents of at most this many tokens.
MAX_DOCUMENT_TOKENS = 256
# A shorter line gives no span.
MIN_DOCUMENT_TOKENS = 4
# A span has at least this many tokens,
MIN_SPAN_TOKENS = 4
# and at most this many. But it never takes more than half of its document.
MAX_SPAN_TOKENS = 16
# The probability that a token of the span also stays in the document, which teaches that shared words matter.
SPAN_KEPT = 0.3

# With related pairs, this share of the steps comes first, and trains on spans alone.
SPANS_FIRST = 0.5
# This share of the remaining steps trains on the pairs.
PAIR_SHARE = 0.5
# But no pair is used more than about this many times, since a few pairs would be learned by heart.
MAX_PAIR_USES = 40
