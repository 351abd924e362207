"""The tuned constants of search.

The weights were chosen on the mean nDCG@10 of the development queries of 11 collections, which
`benchmarks/searching.py --dev` prints. Its part `across` set those of translations, and `speed` the limits on time.
"""

# BM25 (Robertson and Zaragoza, 2009)

# The higher this is, the more a term's repeats in a text add to the score.
K1 = 0.9
# How fully a text's length is normalised away, from 0 to 1.
B = 0.8
# A term weighs its idf to this power. Above 1, it makes up for the lack of a list of stop words.
IDF_EXPONENT = 1.3
# A term that the query repeats weighs its count to this power.
QUERY_COUNT_EXPONENT = 0.5
# A text's first terms count twice. They are this share of it, but at most this many.
LEAD_SHARE = 1 / 8
MAX_LEAD_TERMS = 16
# A text with fewer terms has no such lead. It is then a sentence or a name, which has no title.
MIN_LENGTH_FOR_LEAD = 32

# The score

# The weight of the cosine between the query's vector and the text's, as a multiple of the best text's BM25.
COSINE_WEIGHT = 0.8
# The same weight for a model that was trained on related pairs, such as queries and their answers.
RELATED_COSINE_WEIGHT = 1.3
# If the best BM25 is lower than this, it counts as this much, so that the cosine decides when the words match poorly.
MIN_BEST_BM25 = 0.05
# The weight of the cosine when the query is in another language than the texts. It is not scaled.
CROSS_LINGUAL_COSINE_WEIGHT = 1.0

# Limits that save time

# This many texts with the best BM25 get a cosine, or twice the number of hits if that is more.
CANDIDATES = 64
# The same number for a query in another language, whose words match less reliably.
CROSS_LINGUAL_CANDIDATES = 2000
# Every text gets a cosine if one that has this cosine and none of the query's words would be among the hits.
PLAUSIBLE_COSINE = 0.4
# The same cosine when the vectors of all texts have at most `FEW_NUMBERS` numbers, and so are quick to compare.
PLAUSIBLE_COSINE_AMONG_FEW = 1.0
FEW_NUMBERS = 500_000
# A term is skipped if its share of the query's weight is less than this for each of its postings.
MIN_SHARE_PER_POSTING = 2e-6
# A term whose share reaches this is never skipped.
MAX_SKIPPED_SHARE = 0.05
# A variant that weighs less than this is weak.
STRONG_VARIANT_WEIGHT = 0.25
# The most postings of a term's weak variants that are read. The weakest are left out.
WEAK_POSTINGS = 2000
# The most bytes of query terms and their impacts that are remembered, for each language of queries.
CACHE_BYTES = 128 << 20
# A segment is merged with the later ones unless it is more than this many times as large as they are together.
MERGE_FACTOR = 4

# Variants of a query's term

# A variant's weight is an integer, in which the term itself weighs this much. Sums then do not depend on their order.
WEIGHT_STEPS = 64
# Two spellings must be more similar than this.
MIN_SIMILARITY = 0.3
# Above 0.5, it counts for more that a term has all the query's trigrams than that it has no others.
QUERY_SHARE_EXPONENT = 0.7
# A spelling with a lower weight is dropped.
MIN_VARIANT_WEIGHT = 0.02
# The most that another spelling can weigh, such as the same word with other accents.
MAX_VARIANT_WEIGHT = 0.6

# Translations of a query's term

# A term is translated to at most this many of the index's terms.
MAX_TRANSLATIONS = 12
# They are chosen from this many of a segment's most frequent terms, which bounds the memory for their vectors.
TRANSLATION_VOCABULARY = 200_000
# A translation with a lower weight is dropped. The best one weighs 1.
MIN_TRANSLATION_WEIGHT = 0.05
# A translation's cosine must exceed this.
TRANSLATION_MIN_COSINE = 0.35
# The weight of the word aligner's evidence for a translation, beside its cosine.
ALIGNMENT_WEIGHT = 0.3
# The inverse temperature that turns the scores of a word's translations into weights.
TRANSLATION_LOGIT_SCALE = 12

# Hits

# In a translation memory, this many of the best texts are compared with the query word by word.
MEMORY_CANDIDATES = 30
# The most characters in a snippet.
SNIPPET_CHARACTERS = 160
