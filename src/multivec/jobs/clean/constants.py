"""The tuned constants of `clean`. All were set on the development data of benchmarks/cleaning.py."""

# What is learned from the memory
ENOUGH_PAIRS = 500  # With fewer, the aligner cannot tell which pairs are not translations.
SAMPLE_SIZE = 20_000  # Negations and names are learned from at most this many pairs.

# How far the scorer is trusted (word_scores.py)
FEW_UNFAMILIAR = 0.11  # If no more than this share of a file's words is unfamiliar, even single words are judged.
LONGEST_UI_STRING = 3  # A text of at most this many words is taken for a UI string, such as "Save as".
USUAL_AFTER = 3  # A UI string's translation is the usual one if it occurs this many times.
CLEARLY_WRONG_ODDS = 10  # A sentence with higher odds of being misaligned counts towards the share of wrong ones.
REJECTING_ODDS = 1000  # A sentence is rejected on its words alone only above these odds of being wrong.
SHORTEST_REJECTED = 7  # It must also have at least this many words.

# Misaligned stretches (word_scores.py). Evidence is a log-likelihood ratio of misaligned against aligned.
BENEFIT_OF_DOUBT = 1.0  # This is taken off each pair's evidence, so that many slight doubts do not add up.
MOST_EVIDENCE = 3.0  # One pair's evidence is clipped to plus or minus this.
STRETCH_COST = 8.0  # the evidence that it takes to enter a stretch, and to leave it
CLEARING_EVIDENCE = -1.0  # A pair within a stretch is kept if its own evidence is below this.

# Untranslated text
COPIED_SHARE = 0.8  # A pair is a copy if its sides share this much of their words.
LEAST_PROSE = 2  # A copy is untranslated from this many words. One alone may be a loanword or the name of a key.
FAR_MORE_OFTEN = 4  # A word belongs to a language if that side uses it this many times as often as the other.

# Negation
MARKER_PRECISION = 0.55  # A marker of negation comes with an English negation at least this often,
MARKER_COUNT = 3  # and in at least this many pairs.
SURE_MARKER_PRECISION = 0.97  # Only a marker this reliable shows that a negation was added.
LEAST_COVERAGE = 0.8  # The markers are used only if they account for this share of the English negations.

# Names, opposites and words without a counterpart
NAME_SHARE = 0.8  # A word is a name if this share of its uses within sentences is capitalised.
# These three are thresholds on p(translation | word). A word's probabilities add up to less than 1.
POSSIBLE_TRANSLATION = 0.03
COMMON_TRANSLATION = 0.12
DOMINANT_TRANSLATION = 0.35
RARE_MEANING = 0.3  # A translation may be a mistake if it has less than this share of the likeliest one's probability.
SIMILAR_SPELLING = 0.5  # Names that are more alike than this, as Munich and München are, are the same.
RELIABLE_LINK_RATE = 0.99  # A word needs a counterpart if the file gives it one this often.
COMMONEST_WORDS = 50  # These are taken to be function words.

# Omissions
LEAST_MISS_RATE = 0.1  # Even a well-known word goes unlinked this often in right translations.
CHANCE_LINK_RATE = 0.15  # This share of an omitted clause's words find some link all the same.
LEAST_GAP = 1.5  # The log-likelihood ratio that a stretch of the source was omitted must reach this.
LENGTH_WEIGHT = 2.0  # This is added to that ratio for each standard deviation by which the translation is short.
OMISSION_EVIDENCE = 7.0  # Their sum must reach this,
OMISSION_MARGIN = 1.7  # and this many times the file's 90th percentile, which is higher for freer translations.
