"""The tuned constants of `terms`.

They are set by hand, and `benchmarks/glossary.py` measures their joint effect. It compares the terms of
`parallel-en-de` with a dictionary's noun phrases, and with `--sample` it prints entries of the German and Japanese
software memories for judging. No constant has a benchmark of its own.
"""

# Word links (aligned_corpus.py)
ONE_WAY_POSTERIOR = 0.5  # at this posterior an unlinked word joins another's link, as the parts of a compound do
MIN_AGREEMENT = 3e-4  # the lowest product of both directions' posteriors; it is low to let one-way links in

# Function words and negations (token_classes.py)
ENGLISH_FUNCTION_SHARE = 0.12  # the listed function words are more than this share of English text, even of software
MIN_FUNCTION_COUNT = 10  # a function word of another language occurs at least this often
# Such a word is recognised by its positions if it meets all of these three limits.
MIN_FUNCTION_FREQUENCY = 0.0005  # its share of the tokens
MAX_FUNCTION_LENGTH = 5  # its number of letters
MAX_FUNCTION_AT_BREAK = 0.06  # the share of its occurrences that end a phrase
# It is recognised by its links if it meets both of these.
MAX_FUNCTION_RANK = 500  # its rank by frequency
MAX_FUNCTION_LINKED_TO_CONTENT = 0.4  # the share of its occurrences that are linked to a content word
# A word of another language is a negation if it meets all of these three.
MIN_NEGATION_LINKS = 3  # its number of links to an English negation
MIN_NEGATION_LINK_SHARE = 0.2  # the share of its occurrences that have such a link
MIN_NEGATED_PAIR_SHARE = 0.6  # the share of its occurrences in pairs whose English side has a negation
# Two tokens with no space between them are one word if they meet both of these.
SPLIT_WORD_SHARE = 0.95  # the share of the rarer one's occurrences in which they stand together
MIN_SPLIT_WORD_COUNT = 8  # the number of times that they do

# Spans (spans.py)
MAX_TERM_TOKENS = 5
MAX_TRANSLATION_TOKENS = 7

# The boundaries of translations (boundaries.py). The shares are of the occurrences of a term or of one translation.
OFTEN = 0.3
MOSTLY = 0.5
NEARLY_ALWAYS = 0.75
MIN_COOCCURRENCES = 3  # a neighbour that recurs less often may be chance
MIN_NEIGHBOUR_SPECIFICITY = 0.03  # the share of a neighbour's occurrences beside this term; an article's is lower
EXTENSION_DISTANCES = (1, 2, 1)  # in tokens, tried in turn; 2 reaches past the function word in "pris en charge"
MAX_NEGATION_DISTANCE = 3  # tokens from a negation to the word that it negates

# Inflected forms (entries.py)
MAX_ENDING = 2  # letters in which two forms of a word may differ
MIN_STEM = 3  # letters that they must share
MAX_FORMS = 20  # the most frequent forms of a term's translations that are considered
MIN_FORM_SHARE = 0.05  # a form must be this share as frequent as the commonest one
MIN_SHARE_TO_CHANGE_LAST_WORD = 0.25  # it needs this share to be the citation form if its last word differs

# Which entries are terms (selection.py). The first three are shares of a term's occurrences with one translation.
MIN_TRANSLATION_SHARE = 0.15  # every term's best translation needs this
CONSISTENT_SHARE = 0.45  # most terms need this, unless they make up a whole line somewhere
VERY_CONSISTENT_SHARE = 0.6  # this makes up for other signs that an entry is not a term
MIN_CONSISTENT_COUNT = 5  # with fewer occurrences, a high share does not show that a translation is complete
PART_TRANSLATION_RATIO = 3  # a translation is dropped if a part of the term has it this many times as often
FRAGMENT_SHARE = 0.95  # a span is a fragment if this share of its occurrences have the same content word beside them
MIN_DELIMITED_SHARE = 0.15  # the share of a term's occurrences without a content word before, and without one after

# Spelling (spelling.py)
MAX_SPELLING_SAMPLES = 30  # occurrences of a term that vote on its spelling
INFORMATIVE_CASE_WEIGHT = 1000  # the vote of an occurrence whose case is not due to a title or a sentence's start
ALL_CAPS_CORPUS_WEIGHT = 0.2  # scales the votes for a spelling in capitals in the whole corpus
ALL_CAPS_TERM_WEIGHT = 0.5  # scales those votes among the occurrences of one term
SELDOM_PHRASE_FINAL = 0.15  # a word that ends a phrase no more often than this may have an attributive ending
OFTEN_PHRASE_FINAL = 0.3  # a stem that ends one more often than this is a word of its own

# The glossary (glossary.py)
MIN_ALTERNATIVE_SCORE = 0.2  # the `Term.score` that a translation after the best one needs
MIN_ALTERNATIVE_COUNT = 3  # the occurrences that it needs
MIN_LOOKUP_SHARE = 0.05  # the share of its occurrences that have the best translation, for a term that was asked for
EXAMPLE_TOKENS = 10  # the preferred length of an example
