"""The tuned constants of search.

The weights were chosen on SciFact's development queries. `benchmarks/searching.py --dev` measures them there and on
news across languages, and its `million` benchmark measures the limits that save time.
"""

# BM25. These are the usual values of Robertson and Zaragoza (2009).

# The higher this is, the more a word's repeats in a text add to the score.
K1 = 1.2
# How fully a text's length is normalised away, from 0 to 1.
B = 0.75

# The score

# The weight of the cosine between the query's vector and the text's, beside the normalised BM25.
COSINE_WEIGHT = 0.5
# The same weight when the query is in another language than the texts.
CROSS_LINGUAL_COSINE_WEIGHT = 1.0

# Limits that save time in a large index

# A query term is skipped if it occurs in more than this share of the texts, and in more than this number of them.
# The query's rarest term is never skipped.
STOP_WORD_SHARE = 0.2
STOP_WORD_TEXTS = 100_000
# Up to this many texts, every text gets a cosine. Above it, only the candidates with the best BM25 do.
MAX_TEXTS_FOR_ALL_COSINES = 20_000
# The number of those candidates.
CANDIDATES = 5000
# A candidate's BM25 must exceed this share of the best one.
MIN_CANDIDATE_SHARE = 0.25

# Query expansion

# A query word is expanded only to words among this many of the index's most frequent ones.
EXPANSION_VOCABULARY = 50_000
# The number of nearest words that are considered for each query word.
EXPANSION_NEIGHBOURS = 12
# An expansion with a lower weight is dropped. The query word itself weighs 1.
MIN_EXPANSION_WEIGHT = 0.05
# The weight of an inflected form of the query word.
INFLECTION_WEIGHT = 0.7
# A neighbour counts as an inflected form if its cosine exceeds this, and if the two words are spelt alike.
INFLECTION_MIN_COSINE = 0.5
# Two words are spelt alike if their common prefix has at least this many letters.
MIN_STEM_LETTERS = 4
# Neither of them may have more than this many letters after that prefix.
MAX_SUFFIX_LETTERS = 4
# Any other neighbour counts as a synonym. Its weight is 0 at this cosine.
SYNONYM_MIN_COSINE = 0.55
# From there it rises linearly, to this weight at a cosine of 1.
SYNONYM_MAX_WEIGHT = 0.3
# A translation's cosine must exceed this.
TRANSLATION_MIN_COSINE = 0.35
# The weight of the word aligner's evidence for a translation, beside its cosine.
ALIGNMENT_WEIGHT = 0.3
# The inverse temperature that turns the scores of a word's translations into weights.
TRANSLATION_LOGIT_SCALE = 12
