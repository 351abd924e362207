"""The tuned constants of `terms`.

They are set by hand, and `benchmarks/glossary.py` measures their joint effect. Each rule was also removed in turn on
Czech, German, Japanese and Korean memories, as docs/benchmarks.md describes.
"""

# Shares that several steps use
SOMETIMES = 0.2
OFTEN = 0.3
MOSTLY = 0.5
NEARLY_ALWAYS = 0.75
ALL_BUT_ALWAYS = 0.95

# Counts that several steps use
MIN_RECURRENCES = 3  # what recurs less often may be chance
SETTLED_COUNT = 5  # from this count on, a share or a comparison can be trusted
SURE_COUNT = 10  # what occurs this often is no accident, whatever its share
MAX_SAMPLES = 500  # the occurrences of a term among which its form, its spelling and its example are chosen

# The pairs that are read (sampling.py). These bound the memory use.
MAX_PAIRS = 1_000_000
MAX_CHARACTERS = 200_000_000  # of both sides; a million pairs of short sentences have fewer
PAIRS_PER_REQUESTED_TERM = 100

# Lemmas (dictionaries.py and lemmas.py)
ANALOGY_LETTERS = 3  # the last letters by which an unlisted word is compared with the listed ones
SURE_ANALOGY_SHARE = 0.8  # the share of those that must change in the same way before a lemma is made up
MAX_LEARNED_ENDING = 4  # characters
MIN_STEM = 3  # letters that two forms of a word must share
ROUGH_STEM = 4  # the first letters by which the translations of two forms are compared
MIN_SEPARABLE_SHARE = 0.4  # of the words with an ending, those whose stems occur; Korean has 0.5 to 0.7, and Czech 0.2

# Function words (token_classes.py)
ENGLISH_FUNCTION_SHARE = 0.1  # the listed function words are more than this share of English text, even of software
MAX_FUNCTION_LINKED_TO_CONTENT = 0.4  # outside English, the share of its occurrences that link to a content word
# Without English, such a word is recognised by its positions if it meets all of these three limits.
MIN_FUNCTION_FREQUENCY = 0.0005  # its share of the tokens
MAX_FUNCTION_LENGTH = 5  # its number of letters
MAX_FUNCTION_AT_BREAK = 0.06  # the share of its occurrences that end a phrase

# Spans (spans.py)
MAX_TERM_TOKENS = 5
MAX_TRANSLATION_TOKENS = 7

# The boundaries of translations (boundaries.py)
MIN_NEIGHBOUR_SPECIFICITY = 0.03  # the share of a neighbour's occurrences beside this term; an article's is lower
MAX_NEGATION_DISTANCE = 3  # tokens from a negation to the word that it negates

# Translations whose lemmas differ only in their endings (entries.py)
MAX_ENDING = 2  # letters in which they may differ
MAX_FORMS = 20  # the most frequent translations of a term that are considered

# Which entries are terms (selection.py)
CONSISTENT_SHARE = 0.45  # the share of a term's occurrences that have its best translation
PART_TRANSLATION_RATIO = 3  # a translation is dropped if a part of the term has it this many times as often
MIN_COMPOUND_LENGTH_RATIO = 0.7  # a compound has at least this share of the letters of the phrase that it translates
MIN_COMPOUNDING_SHARE = 0.15  # if this share of common phrases have such a compound, shorter words count as well

# Citation forms (citation.py) and their spelling (spelling.py)
MIN_INVARIANT_COUNT = 20  # a noun that has one form this often, and never its lemma, is cited in that form
INFORMATIVE_CASE_WEIGHT = 1000  # the vote of an occurrence whose case is not due to a title or a sentence's start

# Scores (scores.py) and rows (rows.py)
SCORE_PRIOR = 2  # occurrences without the translation that are added, so that little evidence gives a low score
MIN_SCORE = 0.2  # the score that a noun needs
MIN_SYNONYM_SCORE = 0.03  # enough for a translation that is frequent, a compound or a whole line
MIN_NOUN_SHARE = 0.15  # a term that stands as a noun less often than this is taken for a verb or an adjective
MIN_VERB_SCORE = 0.45  # the score that those need
MIN_LOOKUP_SHARE = 0.05  # the share of its occurrences that have the best translation, for a term that was asked for
EXAMPLE_TOKENS = 10  # the preferred length of an example
