"""The tuned constants of `mine`.

`benchmarks/mining.py` measures them, by the F1 of newstest2013 pairs that are hidden among other lines. The factors of
the default threshold were fitted for F1 on pairs that were held out of training.
"""

# The choice between exact and approximate search (mining.py)
MAX_EXACT_PRODUCTS_PER_LINE = 100_000  # first * second / (first + second); two texts of 200,000 lines reach it
EXACT_OPERATIONS_PER_SECOND = 3e10  # multiply-adds on one core, for the estimate of how long exact search takes

# Approximate search (approximate.py). On 150,000 lines, probing 5% of the lists cost at most 0.3 points of F1.
LISTS_PER_ROOT = 2  # the number of lists, divided by the square root of the number of lines
PROBED_LISTS = 96  # for each query, which is 5% of the lists of a million lines
SHORTLIST = 40  # the best estimates, whose true cosines are computed
TRAINING_LINES_PER_LIST = 40  # for k-means; Faiss warns of fewer than 39
K_MEANS_ROUNDS = 8

# Margins (margins.py)
K = 4  # the nearest neighbours whose mean cosine divides a pair's, as in the paper
RUNNERS_UP = 8  # the neighbours after the nearest that show how far margins spread by chance
# The expected values of the nine largest among 200 draws from a standard normal distribution. They stand in for the
# cosines of unrelated lines when a text is short.
NORMAL_ORDER_STATISTICS = (2.75, 2.41, 2.23, 2.1, 2.0, 1.92, 1.85, 1.79, 1.73)
MAX_CHANCE_DEVIATION = 0.2  # caps the standard deviation of unrelated lines' cosines, which is 1 / sqrt(dim)
CLOSE_TO_BEST = 0.9  # a neighbour is a candidate if it has this share of the line's best margin

# The default threshold (margins.py), in units of `MarginScale.unit`, which is how far margins spread by chance
CLEAR_MARGIN = 2  # a margin this far above 1 is mostly a translation
THRESHOLD_PER_LOG_SIZE_RATIO = 0.4  # the factor of log(lines of the longer text / lines of the shorter)
THRESHOLD_PER_LOG_PAIRED_SHARE = -1.1  # the factor of the log of the share of lines that have a clear partner
MAX_BELOW_THRESHOLD = 2.5  # a pair this far below the threshold is still checked by its words

# The log odds of a candidate (mining.py, evidence.py)
LOG_ODDS_AT_THRESHOLD = -3.5  # the prior of a pair whose margin equals the threshold
LOG_ODDS_PER_UNIT = 1.0  # for each unit of margin above the threshold
LOG_ODDS_IF_ALL_PAIRED = 8.0  # times the share of paired lines; among many, a doubtful pair is mostly right
MAX_WORD_LOG_ODDS = 12.0  # the most that the pair scorer can add
MIN_WORD_LOG_ODDS = -24.0  # the most that it can take away
CHANGED_LOG_ODDS = -10.0  # for a changed number or placeholder
SHARED_NAME_LOG_ODDS = 1.0  # if both lines have the same name
LOST_NAME_LOG_ODDS = -3.0  # for each line that has a name which the other lacks
