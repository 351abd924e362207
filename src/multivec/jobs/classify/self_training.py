"""Adapts a classifier to unlabelled texts by self-training with a nearest-centroid classifier.

Each round gives the texts soft pseudo-labels, and averages each label's texts into a centroid of tf-idf vectors. The
texts are then scored again:

    logits = scale * (original_logits + weight * cosine(text, centroid) + bias)

A centroid is a mean and not a sum, so a label gains nothing by being common among the unlabelled texts. The label
distribution is estimated afresh in each round, since it need not be that of the training texts. The last round's
centroids are linear in the words, so they are stored as one more set of feature weights.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from multivec.base.errors import warn
from multivec.base.text.lines import Lines
from multivec.jobs.classify import constants
from multivec.jobs.classify.calibration import softmax
from multivec.jobs.classify.feature_weights import FeatureWeights
from multivec.jobs.classify.features import MAX_FEATURES, FeatureIndex, FeatureKind
from multivec.jobs.classify.linear_classifier import LinearClassifier
from multivec.jobs.classify.training_set import ShuffledTexts

_EPSILON = 1e-9  # prevents a division by zero


class _Centroids(NamedTuple):
    """The centroids that a round learns, and the log odds that follow from them."""

    sums: sparse.csr_array  # words × labels: the sum of each label's tf-idf vectors
    sizes: np.ndarray  # for each label, the expected number of its texts
    weight: float  # of the cosine, in the module's formula
    bias: np.ndarray  # one for each label
    logits: np.ndarray  # texts × labels


def adapted(classifier: LinearClassifier, texts: ShuffledTexts, lang: str) -> LinearClassifier:
    """Give a copy of the classifier that is adapted to unlabelled texts in one of its languages."""
    word_keys, has_word, original_logits = _read(classifier, texts, lang)
    document_frequency = has_word.sum(axis=0)
    idf = np.log((len(original_logits) + 1) / (document_frequency + 1))
    idf[document_frequency < 2] = 0  # a word that occurs in only one text says nothing about the others
    if not idf.any():
        warn(
            f"the classifier was not adapted to the unlabelled texts in {lang}, because it knows too few of them; "
            f"check that they are in {lang}, with one text on each line"
        )
        return classifier

    original_logits = _centred(original_logits)
    tfidf = _unit_rows(has_word @ sparse.diags_array(idf))
    centroids = _self_train(tfidf, original_logits, classifier.label_priors / classifier.label_priors.sum())

    # The texts bring no labels, so they give no reason to be more confident than before. `scale` acts as a softmax
    # temperature. A multilabel classifier has sigmoids, which scaling would move towards 0.5, so it is left out.
    scale = 1.0
    if not classifier.is_multilabel:
        scale = min(_spread(original_logits) / (_spread(_centred(centroids.logits)) + _EPSILON), 1.0)

    # Fold the idf, the centroids' sizes and their weight into one weight for each word and label.
    label_factors = scale * centroids.weight / (centroids.sizes + constants.CENTROID_SHRINKAGE)
    weights = sparse.diags_array(idf) @ centroids.sums @ sparse.diags_array(label_factors)
    adaptation = FeatureWeights.of(
        word_keys,
        document_frequency,
        squared_values=np.square(idf, dtype=np.float32),
        weights=weights.tocsr().astype(np.float32),
        bias=(scale * centroids.bias).astype(np.float32),
    )
    return replace(
        classifier,
        calibrations=classifier.calibrations | {lang: classifier.calibrations[lang].scaled(float(scale))},
        adaptations=classifier.adaptations | {lang: adaptation},
    )


def _self_train(tfidf: sparse.csr_array, original_logits: np.ndarray, training_distribution: np.ndarray) -> _Centroids:
    logits = original_logits
    label_distribution = np.ones(len(training_distribution))
    for _ in range(constants.SELF_TRAINING_ROUNDS):
        pseudo_labels = softmax(logits / constants.PSEUDO_LABEL_TEMPERATURE + np.log(label_distribution))
        pseudo_labels[pseudo_labels < constants.MIN_PSEUDO_LABEL] = 0
        sizes = pseudo_labels.sum(axis=0) + _EPSILON
        label_distribution = (sizes + 1) / (sizes + 1).sum()
        match = _distribution_match(label_distribution, training_distribution)
        centroids = _fit_centroids(tfidf, pseudo_labels, sizes, original_logits, match)
        logits = centroids.logits
    return centroids


def _distribution_match(first: np.ndarray, second: np.ndarray) -> float:
    """Give 1 for two label distributions that are about the same, falling to 0 as they move apart."""
    total_variation = np.abs(first - second).sum() / 2
    return np.clip(2 - total_variation / constants.SAME_DISTRIBUTION_DISTANCE, 0, 1)


def _fit_centroids(
    tfidf: sparse.csr_array,
    pseudo_labels: np.ndarray,
    sizes: np.ndarray,
    original_logits: np.ndarray,
    distribution_match: float,
) -> _Centroids:
    """Average each label's texts, and choose the weight and bias with which the centroids join the log odds."""

    def label_means(values: np.ndarray) -> np.ndarray:
        """Average the rows of a texts × labels matrix over each label's texts."""
        return pseudo_labels.T @ values / sizes[:, None]

    # The cosines are leave-one-out, or a text would confirm its own pseudo-label. Its cosine with itself is 1, so
    # subtracting its pseudo-label removes it from the centroid's sum.
    sums = tfidf.T @ sparse.csr_array(pseudo_labels)
    sizes_without_text = sizes + constants.CENTROID_SHRINKAGE - pseudo_labels
    cosines = ((tfidf @ sums).toarray() - pseudo_labels) / sizes_without_text

    # The nearest centroid c is the one with the highest x·c - |c|²/2. A label's own texts' mean cosine estimates |c|².
    half_squared_norms = (pseudo_labels * cosines).sum(axis=0) / sizes / 2
    scores = cosines - half_squared_norms
    centred_scores = _centred(scores)
    mean_scores = label_means(centred_scores)

    # The centroids count more if they rest on many texts, and if the texts of one label score alike.
    trust = np.mean(sizes / (sizes + constants.HALF_TRUST_TEXTS)) ** 2
    within_label_spread = np.sqrt(np.square(centred_scores - pseudo_labels @ mean_scores).mean())
    weight = constants.CENTROID_WEIGHT * (1 + constants.SAME_DISTRIBUTION_BONUS * distribution_match) * trust
    weight *= _spread(original_logits) / (within_label_spread + 1e-4)

    # A label may score high on the texts of all labels. If the distribution has not shifted, that is a bias.
    mean_logits = label_means(original_logits) + weight * mean_scores
    label_biases = np.average(mean_logits, axis=0, weights=sizes / (sizes + constants.HALF_WEIGHT_TEXTS))
    centroid_bias = -weight * (half_squared_norms + scores.mean())  # -|c|²/2, shifted so that the scores average 0
    bias = centroid_bias - distribution_match * constants.BIAS_CORRECTION * label_biases
    return _Centroids(sums, sizes, weight, bias, original_logits + weight * cosines + bias)


def _centred(scores: np.ndarray) -> np.ndarray:
    """Subtract each text's mean over the labels, which a softmax ignores."""
    return scores - scores.mean(axis=1, keepdims=True)


def _spread(logits: np.ndarray) -> float:
    """Give the standard deviation of a label's log odds over the texts, averaged over the labels."""
    return logits.std(axis=0).mean()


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
    remaining = min(constants.MAX_UNLABELLED_TEXTS, constants.MAX_UNLABELLED_SCORES // label_count)
    for block in texts.blocks():
        block = block._replace(lines=block.lines.take(np.arange(min(remaining, block.lines.line_count))))
        block_logits, is_known = classifier.logits(block, lang)
        block_words, _ = index.text_features(*block)
        word_sets.append(block_words.take(np.flatnonzero(is_known)))
        logits.append(block_logits[is_known])
        remaining -= block.lines.line_count
        if not remaining:
            break
    return index.keys(), Lines.joined(word_sets).matrix(index.size), np.vstack(logits)
