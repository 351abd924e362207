"""Adapts a classifier to unlabelled texts, by expectation maximisation with naive Bayes (Nigam et al., 2000).

The classifier's own probabilities are each text's prior. Each round counts the words of every label, with the texts'
current probabilities as weights, and then scores the texts again:

    logits = original_logits + weight * sum(tfidf * log(p(word | label) / p(word)))

The result is linear in the words, so it is stored as one more set of feature weights.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from multivec.base.errors import warn
from multivec.base.text.lines import Lines, slices
from multivec.jobs.classify import constants
from multivec.jobs.classify.calibration import softmax
from multivec.jobs.classify.feature_weights import FeatureWeights
from multivec.jobs.classify.features import MAX_FEATURES, FeatureIndex, FeatureKind
from multivec.jobs.classify.linear_classifier import LinearClassifier
from multivec.jobs.classify.training_set import ShuffledTexts

_EPSILON = 1e-9  # prevents a division by zero


def adapted(classifier: LinearClassifier, texts: ShuffledTexts, lang: str) -> LinearClassifier:
    """Give a copy of the classifier that is adapted to unlabelled texts in one of its languages."""
    word_keys, has_word, original_logits = _read(classifier, texts, lang)
    document_frequency = has_word.sum(axis=0)
    idf = np.log((len(original_logits) + 1) / (document_frequency + 1))
    # A word that occurs in only one text says nothing about the others.
    words = np.flatnonzero((document_frequency > 1) & (idf > 0))
    if not len(words):
        warn(
            f"the classifier was not adapted to the unlabelled texts in {lang}, because it knows too few of them; "
            f"check that they are in {lang}, with one text on each line"
        )
        return classifier
    most_frequent_first = np.argsort(-document_frequency[words], kind="stable")
    words = words[most_frequent_first[: constants.MAX_ADAPTED_WEIGHTS // len(classifier.labels)]]
    tfidf = _unit_rows(has_word[:, words] @ sparse.diags_array(idf[words]))

    word_weights, logits = _expectation_maximisation(tfidf, original_logits)

    # The texts bring no labels, so they give no reason to be more confident than before. `scale` acts as a softmax
    # temperature. A multilabel classifier has sigmoids, which scaling would move towards 0.5, so it is left out.
    scale = 1.0 if classifier.is_multilabel else min(_spread(original_logits) / (_spread(logits) + _EPSILON), 1.0)
    adaptation = FeatureWeights.of(
        word_keys[words],
        document_frequency[words],
        squared_values=np.square(idf[words], dtype=np.float32),
        weights=sparse.csr_array(scale * idf[words, None] * word_weights, dtype=np.float32),
        bias=np.zeros(len(classifier.labels), np.float32),
    )
    return replace(
        classifier,
        calibrations=classifier.calibrations | {lang: classifier.calibrations[lang].scaled(scale)},
        adaptations=classifier.adaptations | {lang: adaptation},
    )


def _expectation_maximisation(tfidf: sparse.csr_array, original_logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the words × labels matrix of weights, and the texts' new log odds."""
    word_shares = (tfidf.sum(axis=0) / tfidf.sum())[:, None]
    pseudo_counts = constants.NAIVE_BAYES_SMOOTHING * len(word_shares) * word_shares

    def word_weights(counts: np.ndarray) -> np.ndarray:
        smoothed = counts + pseudo_counts
        return constants.NAIVE_BAYES_WEIGHT * np.log(smoothed / smoothed.sum(axis=0) / word_shares)

    folds = [(rows, tfidf[rows]) for rows in slices(len(original_logits), math.ceil(tfidf.shape[0] / constants.FOLDS))]
    logits = original_logits.copy()
    for _ in range(constants.EM_ROUNDS):
        probabilities = softmax(logits)
        counts = tfidf.T @ probabilities
        # A fold is scored with the counts of the other folds, or a text would confirm its own label.
        for rows, fold in folds:
            logits[rows] = original_logits[rows] + fold @ word_weights(counts - fold.T @ probabilities[rows])
    return word_weights(counts), logits


def _spread(logits: np.ndarray) -> float:
    """Give the standard deviation of a label's log odds over the texts, averaged over the labels."""
    return float((logits - logits.mean(axis=1, keepdims=True)).std(axis=0).mean())


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array((matrix.power(2).sum(axis=1) + _EPSILON) ** -0.5) @ matrix


def _read(
    classifier: LinearClassifier, texts: ShuffledTexts, lang: str
) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
    """Read a sample of the texts, leaving out those of which the classifier knows nothing.

    Returns:
        The feature key of each word, a texts × words matrix of 0 and 1, and the classifier's log odds for each text.
    """
    label_count = len(classifier.labels)
    index = FeatureIndex(min(texts.token_count + 1, MAX_FEATURES), [FeatureKind.WORDS])
    word_sets = []
    logits = [np.empty((0, label_count))]
    limit = min(constants.MAX_UNLABELLED_TEXTS, constants.MAX_UNLABELLED_SCORES // label_count)
    for block, strings in texts.blocks(limit):
        block_logits, is_known = classifier.logits(block, lang, strings)
        block_words, _ = index.text_features(*block)
        word_sets.append(block_words.take(np.flatnonzero(is_known)))
        logits.append(block_logits[is_known])
    return index.keys(), Lines.joined(word_sets).matrix(index.size), np.vstack(logits)
