"""The tuned constants. `benchmarks/duplicates.py` measures their effect on quality, missed pairs and time."""

# The lowest threshold that users may ask for. Two shops' names for one product are often no more similar than this.
MIN_THRESHOLD = 0.1

# Features

# A column whose cells have more words than this on average is running text, and is compared by words. Shorter cells
# are compared by character trigrams, which survive a typo. Set on the products, whose names have 8 or 9 words.
MAX_WORDS_FOR_TRIGRAMS = 10
# A column whose cells have at most this many words on average holds names, of people, firms, places or the like.
MAX_WORDS_IN_NAMES = 3.5
# The number of consecutive words that make a passage. Unrelated texts seldom share so many by chance.
PASSAGE_WORDS = 8
# A passage that occurs n times is discounted by (n - 1) ** -1.5. That keeps four short letters with one footer apart.
PASSAGE_EXPONENT = 1.5
# The least that a word of a repeated passage weighs, as a share of the weight of the rarest word.
MIN_PASSAGE_DISCOUNT = 0.1

# Similarity

# If each of two cells has a number that the other lacks, that difference counts this many more times. Set on the
# bibliographies and the products.
NUMBER_CONFLICT = 10.0
# In a table, the similarity of two short cells is multiplied by this if a word was replaced, as "pink" by "purple".
REPLACED_WORD_FACTOR = 0.5
# The same for a column of names. It keeps the members of a household apart.
REPLACED_NAME_FACTOR = 0.05
# Differences are forgiven more if the columns' weights add up to more than this. Set on the products.
FORGIVING_WEIGHT = 2.0
# The most that is forgiven. However many columns agree, two that share nothing keep rows apart by default.
MAX_DIVISOR = 25.0
# The similarity of two cells that share nothing. It is low enough that one such column in five keeps rows apart.
MIN_CELL_SIMILARITY = 0.01
# The similarity of a filled cell to an empty one.
EMPTY_CELL_SIMILARITY = 0.3
# The weight of that comparison, where two filled cells have at most 1.
EMPTY_CELL_WEIGHT = 0.3

# Limits on the work for each row, which keep the time linear in the number of rows

# The most entries of the inverted index that are read for one row.
MAX_POSTINGS = 4000
# The most rows that one row is compared with.
MAX_CANDIDATES = 16

# The texts of a search index

# The most that a word weighs if every text has it, as a share of the weight of the rarest word.
SHARED_BY_ALL = 0.3
# Two texts have a common origin if they share this many words that no third text has.
MIN_EXCLUSIVE_WORDS = 2
# Among fewer texts than this, even common words are often in only two.
MIN_TEXTS_FOR_EXCLUSIVE = 100
