"""The tuned constants of adapting a static model.

They were chosen on the development queries in `benchmarks/text_vectors.py`, and on the development pairs of the STS
benchmark, which shows how much general knowledge is kept.
"""

# The default number of dimensions that are added for the spelling vectors.
SPELLING_DIM = 256
# The length of a word's spelling vector, as a share of the length that its vector had before training.
SPELLING_WEIGHT = 0.8
# Training on spans moves a vector by at most this share of its length. That keeps the general knowledge.
MAX_CHANGE = 0.6
# The same for the training on related pairs, which follows it.
MAX_CHANGE_BY_PAIRS = 1.0

# The text-level objective gets a step for this many tokens,
TOKENS_PER_STEP = 30
# but at most this many steps.
MAX_STEPS = 1200

# At most this many of the static model's words join the vocabulary. Its pieces cover the others.
MAX_STATIC_WORDS = 50_000
# The default `min_count` is the lowest that keeps at most this many of the corpus's words.
MAX_CORPUS_WORDS = 100_000
