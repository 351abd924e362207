"""The tuned constants of `pair`.

They were chosen with `benchmarks/pairing.py`, on the development files of Text+Berg and MAC (`--dev`). Its shuffled
news sections measure the constants for moved passages. The CRF's weights are fitted by `--refit` and stored in
weights.json. Unless a comment says otherwise, a score is a natural logarithm of odds.
"""

# Reading (tokenized.py)
MAX_BEAD_SIZE = 4  # sentences of one side in a bead
MAX_SENTENCE_TOKENS = 500  # a longer sentence loses its middle, so that this many tokens remain

# Word associations (lexical_model.py)
SAME_SPELLING_EXP_PMI = 1000  # the association of two rare words with the same spelling
MIN_TRIGRAM_COSINE = 0.4  # below it, two spellings count as unrelated
MAX_PAIRS_PER_TRIGRAM = 20_000  # a trigram that more pairs of words share is too common to propose candidates
NEAREST_WORDS = 10  # the neighbours, by the model's vectors, that may translate a word
VECTOR_LOGIT_SCALE = 14.0  # the PMI that a word pair gains for a cosine that is higher by 1
MAX_VECTOR_WORDS = 30_000  # only a side's most frequent words are compared by their vectors
TRANSLATED_SHARE = 0.5  # the share of the known words whose counterpart is in the translation
NO_COUNTERPART_MASS = 0.7  # smooths the normalisation, so that a word with only weak candidates keeps them weak
MIN_EXP_PMI = 0.5  # weaker associations are dropped
MIN_TRANSLATION_PROBABILITY = 0.1  # a less likely translation cannot make an anchor

# Anchors and the band (anchors.py, bootstrapping.py)
FULL_SEARCH_SENTENCES = 100  # a document this short is searched without a band
MAX_POINTS_PER_SENTENCE = 15  # bounds the number of candidate anchors
WRONG_ANCHORS_IN_A_ROW = 3  # the band still covers the right path despite this many wrong anchors
MIN_CHAIN_ADVANTAGE = 1.5  # the chain must be this many times heavier than the best one through a reversed document
MAX_BAND_MARGIN = 100  # sentences that the band may reach from the straight line between two anchors
CELL_BUDGET = 300_000  # divided by the number of sentences, it gives the band's margin around the anchors
MIN_ANCHOR_MARGIN = 8  # the smallest such margin, in sentences
MAX_ANCHOR_MARGIN = 60  # the largest

# Lengths, shapes, paragraphs and times (length_model.py). The benchmark has no paragraphs and no subtitles.
PRIOR_SPREAD = 1.3  # scales the width of the distribution of log length ratios
MIN_SPREAD = 0.4  # the lowest estimate of that scale
MEDIAN_DEVIATION = 0.66  # that distribution's median deviation, less a margin for the links that were not found
PRIOR_PARAGRAPH_AGREEMENT = 0.7  # from 0 for independent paragraph breaks to 1 for breaks that always agree
MAX_PARAGRAPH_AGREEMENT = 0.97  # the highest estimate of it
PRIOR_LINKS = 20  # the prior weighs as much as this many observed links
SHAPE_TILT = 2.5  # tilts the prior over shapes, so that the beads have about the text's ratio of sentences
SYNCHRONOUS_SHARE = 0.8  # the share of the links between subtitles whose sides begin together
TIME_TOLERANCE = 0.4  # the seconds within which they do so
MAX_DELAY_SENTENCES = 40  # the sentences by which one file of subtitles may run ahead
DELAY_WINDOW = 25  # the number of links whose median gives the delay at one place

# The first pass (first_pass.py)
WORD_SCORE_WEIGHT = 0.5  # the two directions of IBM Model 1 give the same evidence twice
GAP_SCORE = -0.55  # for a sentence without a partner; in unrelated text, gaps must beat chance links
GAP_OPENING_SCORE = -4.5  # paid once for a run of gaps
MIN_CANDIDATE_PROBABILITY = 1e-6  # less likely links do not reach the CRF
UNPAIRED_PASSAGE = 8  # this many sentences in a row get no candidates, if each is probably unpaired
UNPAIRED_PROBABILITY = 0.9  # a sentence is probably unpaired above this probability
# This maps the shorter document's number of sentences to the evidence that unrelated documents can reach by chance.
# The values between the entries are interpolated.
CHANCE_EVIDENCE = {1: -1, 2: 1, 4: 2.7, 6: 4, 10: 8, 40: 20, 1e9: 1e8}

# The CRF and its decoding (crf.py, band.py)
DIAGONAL_TENSION = 4.0  # the log odds that a word loses for standing at the other end from its counterpart
END_REACH = 5.0  # in the feature "words_at_ends", a token weighs exp(-distance from the link's end / this)
GAP_CONTEXT = 15  # a sentence is unusual if it differs from the mean of this many around it
MIN_BEAD_PROBABILITY = 0.3  # a bead is worth taking above this
GAP_GAIN = 0.6  # a right gap is worth this much of a right link

# Bootstrapping (bootstrapping.py)
SURE_PROBABILITY = 0.5  # the next round learns from the links above this
CONVERGED_SHARE = 0.95  # the rounds stop once this share of the sure links was also sure in the round before
MAX_ROUNDS = 6  # of aligning and learning

# The permutation test (permutations.py). These were set on excerpts of 8 to 30 sentences, as in `--dev`.
MAX_TESTED_SENTENCES = 60  # longer documents have enough evidence without the test
MIN_LINKED_SHARE = 0.7  # of the sentences; among fewer links, the aligner could pick those that fit by chance
CHANCE_Z_SCORE = 3.4  # unrelated documents stay below this

# Moved passages (moved.py)
MIN_MOVED_SENTENCES = 3  # a shorter passage is not looked for elsewhere
PASSAGE_OVERLAP = 4  # a moved passage is widened by this many sentences, which its neighbours may have taken
OUTSIDE_WEIGHT_RATIO = 2  # a link is doubted if a sentence's rare words point this much more strongly elsewhere
MAX_MOVE_ROUNDS = 12  # of matching the passages that are still unlinked
PASSAGE_ANCHOR_MARGIN = 12  # the band's margin within a moved passage, in sentences
PASSAGE_PENALTY = 3.0  # two passages need this much more evidence than two documents that the user put side by side

# Skipping documents (pairing.py)
FEW_LINKS = 20  # an alignment with at most this many links may be chance, so a model checks it
PLAUSIBILITY_QUANTILE = 0.75  # this quantile of the links' probabilities is checked, so a quarter of them must pass
MIN_PLAUSIBILITY = 0.05  # the probability that it must reach
COPIED_SHARE = 0.9  # a document with a larger share of copied characters is untranslated
MIN_COPIED_SENTENCES = 5  # unless fewer sentences than this are copies
