"""The tuned constants of `terms`.

They are set by hand, and `benchmarks/glossary.py` measures their joint effect. Each rule was also removed in turn on
Czech, German, Japanese and Korean memories, as docs/benchmarks.md describes.
"""

# Shares that several steps use
OFTEN = 0.3
MOSTLY = 0.5
NEARLY_ALWAYS = 0.75
SURE_COUNT = 10  # a translation that occurs this often is no accident, whatever its share

# The pairs that are read (sampling.py). These two bound the memory use.
MAX_PAIRS = 1_000_000
PAIRS_PER_REQUESTED_TERM = 100

# Lemmas (dictionaries.py and lemmas.py)
ANALOGY_LETTERS = 3  # the last letters by which an unlisted word is compared with the listed ones
MIN_SURE_ANALOGIES = 5  # listed words that must change in the same way before a lemma is made up
SURE_ANALOGY_SHARE = 0.8  # the share that they must be of the listed words with those last letters
MAX_LEARNED_ENDING = 4  # characters
MIN_STEM = 3  # letters that two forms of a word must share
ROUGH_STEM = 4  # the first letters by which the translations of two forms are compared
MIN_ENDING_STEMS = 3  # words that must occur both with and without an ending
MIN_ENDING_AGREEMENT = 0.3  # the share of those words that must have the same translation in both forms
MIN_SEPARABLE_SHARE = 0.4  # of the inflected words whose stems occur; Korean has 0.5 to 0.7, and Czech 0.2
MIN_STRIPPING_SHARE = 0.6  # with this share, an ending is removed even from a word whose stem does not occur
MIN_INFLECTED_SHARE = 0.1  # with a lower share of inflected words, endings that seem separable are chance
MIN_SETTLED_LINKS = 5  # links that a word and its lemma each need before their translations are compared
MAX_SHARED_LINKS = 0.2  # below this share of links in common, they are different words

# Word links (links.py)
ONE_WAY_POSTERIOR = 0.5  # at this posterior an unlinked word joins another's link, as the parts of a compound do
MIN_AGREEMENT = 3e-4  # the lowest product of both directions' posteriors; it is low to let one-way links in

# Function words and negations (token_classes.py)
ENGLISH_FUNCTION_SHARE = 0.1  # the listed function words are more than this share of English text, even of software
MIN_FUNCTION_COUNT = 10  # a function word of another language that is not linked to one occurs at least this often
MAX_FUNCTION_LINKED_TO_CONTENT = 0.4  # the share of its occurrences that are linked to a content word
# Without English, such a word is recognised by its positions if it meets all of these three limits.
MIN_FUNCTION_FREQUENCY = 0.0005  # its share of the tokens
MAX_FUNCTION_LENGTH = 5  # its number of letters
MAX_FUNCTION_AT_BREAK = 0.06  # the share of its occurrences that end a phrase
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

# The boundaries of translations (boundaries.py)
MIN_COOCCURRENCES = 3  # a neighbour that recurs less often may be chance
MIN_NEIGHBOUR_SPECIFICITY = 0.03  # the share of a neighbour's occurrences beside this term; an article's is lower
MAX_NEGATION_DISTANCE = 3  # tokens from a negation to the word that it negates

# Translations whose lemmas differ only in their endings (entries.py)
MAX_ENDING = 2  # letters in which they may differ
MAX_FORMS = 20  # the most frequent translations of a term that are considered
MIN_FORM_SHARE = 0.05  # a translation must be this share as frequent as the commonest one

# Which entries are terms (selection.py). The first three are shares of a term's occurrences with one translation.
MIN_COMPOUND_SHARE = 0.15  # a phrase that is translated by one word needs this
CONSISTENT_SHARE = 0.45  # other terms need this, unless they make up a whole line somewhere
VERY_CONSISTENT_SHARE = 0.6  # this makes up for other signs that an entry is not a term
MIN_CONSISTENT_COUNT = 5  # with fewer occurrences, a high share does not show that a translation is complete
PART_TRANSLATION_RATIO = 3  # a translation is dropped if a part of the term has it this many times as often
FRAGMENT_SHARE = 0.95  # a span is a fragment if this share of its occurrences have the same content word beside them
MIN_COMPOUND_LENGTH_RATIO = 0.7  # a compound has at least this share of the letters of the phrase that it translates
MIN_COMPOUNDING_SHARE = 0.15  # if this share of common phrases have such a compound, shorter words count as well
MIN_PLURAL_COUNT = 5  # occurrences from which a phrase's plural is listed too

# Citation forms (citation.py) and their spelling (spelling.py)
MIN_CITED_SHARE = 0.25  # a shorter form is preferred if it is this share as frequent as the commonest one
MIN_INVARIANT_COUNT = 20  # a noun that has one form this often, and never its lemma, is cited in that form
MAX_FORM_SAMPLES = 500  # occurrences of a term among which its form is chosen
MAX_SPELLING_SAMPLES = 30  # occurrences of a term that vote on its spelling
INFORMATIVE_CASE_WEIGHT = 1000  # the vote of an occurrence whose case is not due to a title or a sentence's start

# Scores (scores.py) and rows (rows.py)
SCORE_PRIOR = 2  # occurrences without the translation that are added, so that little evidence gives a low score
MIN_SCORE = 0.2  # the score that a noun needs
MIN_FREQUENT_SCORE = 0.1  # the score that it needs if it has `SURE_COUNT` translations, or makes up a whole line
MIN_SYNONYM_SCORE = 0.03  # the score that is enough where the translation may also belong to a synonym
MIN_NOUN_SHARE = 0.15  # a term that stands as a noun less often than this is taken for a verb or an adjective
MIN_VERB_SCORE = 0.45  # the score that those need
MIN_ALTERNATIVE_SHARE = 0.2  # the share of a term's occurrences that a translation after the best one needs
MIN_ALTERNATIVE_COUNT = 3  # the occurrences that it needs
MIN_LOOKUP_SHARE = 0.05  # the share of its occurrences that have the best translation, for a term that was asked for
EXAMPLE_TOKENS = 10  # the preferred length of an example
