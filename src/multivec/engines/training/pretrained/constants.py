"""The tuned constants of adapting a static model.

They were chosen on the development queries in `benchmarks/text_vectors.py`, and on the development pairs of the STS
benchmark, which shows how much general knowledge is kept.
"""

# The default number of dimensions that are added for the spelling vectors.
SPELLING_DIM = 256
# The length of a word's spelling vector, as a share of the length that its vector had before training.
SPELLING_WEIGHT = 0.7
# This is added to each idf, so that a word in nearly all of the corpus's texts still counts in other texts.
IDF_OFFSET = 0.5
# Training on spans moves the vector of a word that the static model knows whole by at most this share of its length.
MAX_WHOLE_WORD_CHANGE = 0.25
# The same for any other word, such as jargon, whose pieces say less about it.
MAX_SPLIT_WORD_CHANGE = 0.6
# The same for any word in the training on related pairs, which follows.
MAX_CHANGE_BY_PAIRS = 0.45

# The text-level objective gets a step for this many tokens,
TOKENS_PER_STEP = 30
# but at most this many steps.
MAX_STEPS = 1200

# At most this many of the static model's words join the vocabulary. Its pieces cover the others.
MAX_STATIC_WORDS = 50_000
# The default `min_count` is the lowest that keeps at most this many of the corpus's words.
MAX_CORPUS_WORDS = 100_000
