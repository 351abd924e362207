"""Trains our classifier, from labelled texts to the finished result. The package's docstring lists the steps."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from multivec.base.system import progress
from multivec.base.text.block import TextBlock
from multivec.base.text.scan import scan
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.io.labelled import Labelled
from multivec.data.io.sources import Text
from multivec.data.space import Space
from multivec.data.vectors.stored import Name
from multivec.jobs.classify import constants, one_vs_rest
from multivec.jobs.classify.calibration import Calibration, calibrate_languages, to_probabilities
from multivec.jobs.classify.constants import Hyperparameters
from multivec.jobs.classify.linear_classifier import LinearClassifier
from multivec.jobs.classify.metrics import LabelPredictions, measure
from multivec.jobs.classify.model_selection import CrossValidation, max_fold_texts, scores_of_all_texts
from multivec.jobs.classify.one_vs_rest import TextLabels
from multivec.jobs.classify.report import ClassifierReport, show_report, warn_unless_better_than_baseline
from multivec.jobs.classify.self_training import adapted
from multivec.jobs.classify.suspects import Suspect, find_suspects
from multivec.jobs.classify.text_embedder import TextEmbedder
from multivec.jobs.classify.top_labels import DecisionRule, commonest_answer
from multivec.jobs.classify.training_set import FeatureMatrix, ShuffledTexts
from multivec.jobs.classify.vector_classifier import RidgeProblem, VectorWeights
from multivec.jobs.classify.weighting import checked_weights, prior_offsets, text_weights


class TrainingOptions(NamedTuple):
    """The arguments of `multivec.classifier` that say how to learn."""

    balanced: bool = False
    sample_weight: Iterable[float] | None = None
    suspects: bool = False


def train_classifier(
    labelled: Labelled, lang: str, space: Space | None, unlabelled: Mapping[str, Text], options: TrainingOptions
) -> LinearClassifier:
    """Train on labelled texts in `lang`.

    With a model's `space`, the texts' vectors count too, and the classifier works in all the model's languages.
    `unlabelled` maps any of those languages to texts that the classifier is adapted to.
    """
    tokenizer: Tokenizer = "words" if space and space.tokenizer == "words" else "unicode"
    is_static = bool(space and space.is_static)  # Such a model splits the texts itself, so it needs their strings.
    texts = ShuffledTexts(labelled.texts(), lang, tokenizer, keeps_strings=is_static or options.suspects)
    names, labels, usable_texts = _shuffled_labels(labelled, texts, options)
    label_counts = labels.of_texts.lengths
    label_priors = (np.bincount(labels.of_texts.tokens, minlength=len(names)) / len(label_counts)).astype(np.float32)
    rule = DecisionRule(is_multilabel=bool((label_counts != 1).any()), no_label_prior=float(np.mean(label_counts == 0)))

    features = FeatureMatrix.of_texts(texts)
    validation = CrossValidation(features, labels, usable_texts)
    trial = validation.best_trial()
    feature_weights, epochs = one_vs_rest.fit(features, labels, trial.hyperparameters)
    score_sets = [trial.scores]

    embedder = TextEmbedder.of(space, lang) if space else None
    vector_weights = None
    if embedder:
        vector_weights, vector_scores = _fit_on_vectors(embedder, texts, lang, labels, names, validation)
        score_sets.append(vector_scores)

    if np.ptp(labels.weights) and not rule.is_multilabel:
        offsets = prior_offsets(score_sets, validation.targets, labels.of_texts, labels.weights)
        score_sets[0] = score_sets[0] + offsets
        feature_weights = replace(feature_weights, bias=feature_weights.bias + offsets)

    languages = [lang, *(name for name in (space.languages if space else ()) if name != lang)]
    calibrations = calibrate_languages(score_sets, validation.targets, languages, rule.is_multilabel)
    probabilities = to_probabilities(calibrations[lang].logits(score_sets), rule.is_multilabel)
    predictions = LabelPredictions.of([probabilities], rule)
    has_label = labels.matrix(range(len(probabilities)))
    report = ClassifierReport(
        **measure(predictions, has_label, names, commonest_answer(label_priors, rule))._asdict(),
        held_out=len(probabilities),
        features=trial.hyperparameters.feature_names(),
        cost=trial.hyperparameters.cost,
        epochs=epochs,
    )
    classifier = LinearClassifier(
        labels=names,
        label_priors=label_priors,
        rule=rule,
        training_report=report,
        tokenizer=tokenizer,
        feature_weights=feature_weights,
        calibrations=calibrations,
        vector_weights=vector_weights,
        embedder=embedder,
        columns=labelled.headings,
    )
    for name, source in unlabelled.items():
        classifier = adapted(classifier, ShuffledTexts(source, name, tokenizer, keeps_strings=is_static), name)
    if options.suspects:
        if len(probabilities) < len(label_counts):
            probabilities = _all_held_out(features, labels, trial.hyperparameters, rule)
        classifier.found_suspects = _suspects(probabilities, labels, rule, names, labelled.ids, texts)

    sources = ", ".join([*report.features, *["vectors"] * bool(embedder)])
    progress.note(f"Learned {len(names):,} labels from {len(label_counts):,} texts, by their {sources}.")
    show_report(report)
    warn_unless_better_than_baseline(predictions.best, has_label, validation.targets.weights)
    return classifier


def _shuffled_labels(
    labelled: Labelled, texts: ShuffledTexts, options: TrainingOptions
) -> tuple[list[Name], TextLabels, int]:
    """Leave out the texts that have a missing label or no weight, and put the others in their final order.

    Returns:
        The labels' names, the texts' labels in that order, and the number of texts that model selection may use.
    """
    names, labels_of_texts, is_labelled = labelled.labels()
    sample_weights = checked_weights(options.sample_weight, is_labelled)
    texts.keep(sample_weights > 0)
    usable_texts = texts.group_repeats(len(names))
    shuffled = labels_of_texts.take(texts.order)
    weights = text_weights(shuffled, sample_weights[texts.order], options.balanced)
    return names, TextLabels(shuffled, len(names), weights), usable_texts


def _fit_on_vectors(
    embedder: TextEmbedder,
    texts: ShuffledTexts,
    lang: str,
    labels: TextLabels,
    names: Sequence[Name],
    validation: CrossValidation,
) -> tuple[VectorWeights, np.ndarray]:
    """Train on the texts' vectors alone, and also give the scores of the held-out texts.

    A name such as `card_arrival` says what its label means, so it serves as one more example of that label.
    """
    vectors = np.vstack([embedder.embed(*block, lang)[0] for block in texts.blocks(constants.MAX_VECTOR_TEXTS)])
    has_label, weights = labels.matrix(range(len(vectors))), labels.weights[: len(vectors)]

    phrases = [" ".join(re.findall(r"[^\W\d_]{2,}", str(name))) for name in names]
    name_vectors, is_known = embedder.embed(scan(TextBlock.of(phrases), "unicode"), phrases, lang)
    mean_weights = has_label.T @ weights / np.maximum(has_label.sum(axis=0), 1)
    problem = RidgeProblem(
        np.vstack([vectors, name_vectors[is_known]]),
        sparse.vstack([has_label, sparse.eye_array(len(names), format="csr")[is_known]], "csr"),
        np.concatenate([weights, constants.LABEL_NAME_WEIGHT * mean_weights[is_known]]),
        is_linear=len(embedder.languages) > 1,
    )
    return problem.fit(), np.vstack([problem.held_out_scores(rows) for rows in validation.held_out_ranges])


def _all_held_out(
    features: FeatureMatrix, labels: TextLabels, hyperparameters: Hyperparameters, rule: DecisionRule
) -> np.ndarray:
    """Give every text probabilities from cross-validation. Model selection holds out only part of a large set."""
    scores = scores_of_all_texts(features, labels, hyperparameters)
    sample = range(min(len(scores), max_fold_texts(labels.label_count)))
    sample_scores, targets = [scores[sample]], labels.targets(sample)
    calibration, _ = Calibration.fit(sample_scores, targets)
    if rule.is_multilabel:
        calibration = calibration.for_multilabel(sample_scores, targets)
    return to_probabilities(calibration.logits([scores]), rule.is_multilabel)


def _suspects(
    probabilities: np.ndarray,
    labels: TextLabels,
    rule: DecisionRule,
    names: Sequence[Name],
    ids: Sequence[Name],
    texts: ShuffledTexts,
) -> list[Suspect]:
    rows = texts.order.tolist()
    has_label = labels.targets(range(len(rows))).has_label
    shuffled_ids, shuffled_strings = [ids[row] for row in rows], [texts.strings[row] for row in rows]
    return find_suspects(probabilities, has_label, rule, names, shuffled_ids, shuffled_strings)
