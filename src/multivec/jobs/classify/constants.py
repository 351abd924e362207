"""The tuned constants of our classifier.

`benchmarks/classifying.py` measures their effect on accuracy, calibration, time and size. Constants that stored
classifiers depend on, such as the lengths of the character n-grams, are beside the code that uses them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Hyperparameters(NamedTuple):
    """The settings that are chosen on held-out texts. The search starts from these defaults."""

    # The weight of each kind of feature, in the order of `FeatureKind`. A weight of 0 drops the kind.
    words: float = 1.0
    pairs: float = 1.0
    triples: float = 0.0
    characters: float = 0.5
    # Whether a feature's value is its log-count ratio, as in NB-SVM. Otherwise it is the square root of its idf.
    use_log_count_ratio: bool = False
    # The support vector machine's `C`: the cost of an error against the size of the weights.
    cost: float = 1.0

    def feature_names(self) -> list[str]:
        """Name the kinds of features that are in use."""
        names = ("words", "word pairs", "word triples", "character n-grams")
        return [name for name, weight in zip(names, self, strict=False) if weight]


# Model selection

# The greedy search over the hyperparameters. Each step tries its changes in turn, and keeps the first that is better.
SEARCH_STEPS: Sequence[Sequence[dict[str, Any]]] = (
    [{"use_log_count_ratio": True}],
    [{"characters": 0.0}, {"characters": 0.25}],
    [{"pairs": 0.0}, {"triples": 0.7}],
    [{"cost": 3.0}, {"cost": 0.3}],
)
# A change must lower the held-out loss by this share. A change that drops features may raise it by as much.
MIN_RELATIVE_GAIN = 0.005
# The number of folds of the cross-validation. A large training set uses only the first.
FOLDS = 5
# A trial is one training run of the search. Its work is the number of all texts' features times the number of label
# blocks (see one_vs_rest.py). If that would exceed this, the trials use a sample of the texts.
MAX_TRIAL_WORK = 20_000_000
# Such a sample has at least this many texts for each label.
MIN_SAMPLE_PER_LABEL = 5
# The most texts in a fold.
MAX_FOLD_TEXTS = 10_000
# The most scores in a fold, which are its texts times the labels.
MAX_FOLD_SCORES = 2_000_000
# However many labels there are, a fold may have this many texts.
MIN_FOLD_LIMIT = 500

# Repeats, which are texts that nearly duplicate each other

# Texts are compared by this many of their rarest words, so that shared boilerplate does not make them repeats.
FINGERPRINT_WORDS = 10
# Two texts are repeats if those words have this Jaccard similarity.
REPEAT_THRESHOLD = 0.8
# Repeats are held out together only if there are at least this many different texts for each label on average.
MIN_DISTINCT_PER_LABEL = 2
# At most this many repeats of a text take part in the trials, so that one text cannot fill a fold.
MAX_REPEATS = 20

# Features

# If there are more features than this, those that occur in only one text are dropped.
MAX_FEATURES_WITH_SINGLETONS = 300_000
# The most features that are kept. They are the most frequent ones.
MAX_KEPT_FEATURES = 1_200_000
# A word counts as known if the classifier has this share of its n-grams. Any string of letters has a few known ones.
MIN_KNOWN_NGRAM_SHARE = 1 / 3
# The pseudo-count that smooths both sides of a log-count ratio.
LOG_COUNT_RATIO_SMOOTHING = 2.0
# This is added to every log-count ratio, so that no feature has the value 0.
LOG_COUNT_RATIO_OFFSET = 0.02

# Training the support vector machines

# The most passes over the texts.
MAX_EPOCHS = 30
# Training stops when an epoch's sum of squared steps falls to this share of the first epoch's.
TOLERANCE = 0.003
# The same for a trial, which needs less precision.
TRIAL_TOLERANCE = 0.03
# A weight is dropped if it is so small that a typical text would score less than this with it on every feature.
MIN_SCORE_EFFECT = 0.3
# The most weights that a classifier keeps. They are the largest ones.
MAX_WEIGHTS = 8_000_000

# Compacting

# A compacted classifier keeps one weight in this many.
COMPACTING_FACTOR = 4
# It keeps at least this many weights.
MIN_COMPACT_WEIGHTS = 20_000
# This many of the most frequent features stay even without a weight, since they count in every text's norm.
ALWAYS_KEPT_FEATURES = 5000

# Calibration

# The prior mean of the factor that turns a score into log odds. A few held-out texts cannot move the factor far.
PRIOR_LOGIT_SCALE = 4.0
# The variance of that prior.
PRIOR_VARIANCE = 4
# The fitted log odds rise at least this fast with the score, so that a higher score is never less likely.
MIN_SLOPE = 0.2
# Fewer held-out texts than this can all be right by luck, so their log odds are shrunk in proportion.
TRUSTED_HELD_OUT_TEXTS = 12
# With several labels for a text, a wrong label is an easy negative if it scores this far below the text's best.
EASY_NEGATIVE_MARGIN = 0.6
# The calibration is fitted on a sample of at most about this many easy negatives.
MAX_EASY_NEGATIVES = 70_000
# The L2 penalty of that fit.
MULTILABEL_PENALTY = 0.01

# Learning from a model's vectors. `benchmarks/few_labels.py --dev` gives the development figures.

# The Gaussian kernel's `gamma`, times the variance of the texts' vectors.
KERNEL_GAMMA = 1.8
# The penalty of the ridge regression. Choosing it on held-out texts was no better.
RIDGE_PENALTY = 0.4
# A label's name counts as this many of the label's texts.
LABEL_NAME_WEIGHT = 2.0
# The most landmarks. The time to train grows with their square.
MAX_LANDMARKS = 2000
# The most texts whose vectors are learned from. It must be no less than the number of held-out texts.
MAX_VECTOR_TEXTS = 2 * MAX_FOLD_TEXTS
# If the vectors alone do worse than the words alone, they get this share of their fitted weight.
WEAK_VECTOR_WEIGHT = 0.5
# To balance the labels, `-log(prior)` times this is calibrated as one more set of scores.
LOGIT_ADJUSTMENT_SCALE = 0.25

# Other languages

# The most words that a classifier keeps for each language of a model.
MAX_WORDS_PER_LANGUAGE = 100_000
# The highest idf by which a word's vector is weighted.
MAX_VECTOR_IDF = 8
# In another language, the log odds from the translated words and those from the vectors each count this much.
CROSS_LINGUAL_WEIGHT = 0.5

# Self-training on unlabelled texts. `benchmarks/classifying.py --dev` gives its development figures.

# The number of times that the texts are labelled again.
EM_ROUNDS = 8
# The weight of the naive Bayes scores, which are added to the classifier's own log odds.
NAIVE_BAYES_WEIGHT = 1.5
# The pseudo-count that an average word gets for each label. A frequent word gets more, in proportion.
NAIVE_BAYES_SMOOTHING = 0.5
# The most weights that are learned, which are the most frequent words times the labels.
MAX_ADAPTED_WEIGHTS = 2_000_000
# The most unlabelled texts that are read.
MAX_UNLABELLED_TEXTS = 100_000
# The most scores that are held in memory, which are those texts times the labels.
MAX_UNLABELLED_SCORES = 10_000_000
