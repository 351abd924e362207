"""The tuned constants of the text-level objective.

They were chosen on the mean nDCG@10 of the development queries in `benchmarks/text_vectors.py`, and on the
development pairs of the STS benchmark.
"""

from multivec.engines.training.kernels.contrast import ContrastLoss
from multivec.engines.training.objectives.subwords import SubwordTuning

# The loss is softer than that for translations, because other texts of a batch may well be about the same thing.
LOSS = ContrastLoss(logit_scale=9.0, margin=0.0)
# The initial learning rate. It falls linearly.
LEARNING_RATE = 0.06
# With fewer passes over the documents than this, the rate is multiplied by the square root of their share of it.
FULL_RATE_PASSES = 8
# How a word's change is divided between its own row and its character n-grams.
SUBWORD_TUNING = SubwordTuning(residual_share=0.3, damping=0.0, span=2**13, recompositions=1, max_uses=256)
# The length of the random vector that is added to each n-gram's start, where a word starts at length 1.
NGRAM_NOISE = 2.0
# This share of the vocabulary counts as the rare words, whose mean is the origin of the finished vectors.
RARE_SHARE = 0.2
# The finished vectors are no longer than this quantile of their lengths.
LENGTH_QUANTILE = 0.8
# A word vector gains its text-level vector at this share of its own centred length. Set on word similarity.
WORD_BLEND = 0.25

# A longer line is cut into documents of at most this many tokens.
MAX_DOCUMENT_TOKENS = 128
# A shorter line gives no span.
MIN_DOCUMENT_TOKENS = 4
# A span has at least this many tokens, or a quarter of its document if that is fewer,
MIN_SPAN_TOKENS = 4
# and at most this many. But it never takes more than half of its document.
MAX_SPAN_TOKENS = 16
# The probability that a token of the span also stays in the document, which teaches that shared words matter.
SPAN_KEPT = 0.3
# In a document of n tokens that probability is 1 - n / this, if that is more. Otherwise the two halves of a short line
# would be learned by heart, which cost 4 points in finding a question with the same intent on banking77.
SHORT_DOCUMENT_TOKENS = 50

# Only this many tokens of a text count for its pair.
MAX_PAIRED_TOKENS = 512
# With related pairs, at least this share of the steps comes first, and trains on spans alone.
SPANS_FIRST = 0.5
# This share of the remaining steps trains on the pairs.
PAIR_SHARE = 0.5
# There are so few of those steps that no pair is used more than about this many times.
MAX_PAIR_USES = 15
