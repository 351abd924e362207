"""Trains our classifier, from labelled texts to the finished result. The package's docstring lists the steps."""

from collections.abc import Mapping, Sequence

import numpy as np

from multivec.base.system import progress
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.io.labelled import Labelled
from multivec.data.io.sources import Text
from multivec.data.space import Space
from multivec.jobs.classify import constants, one_vs_rest
from multivec.jobs.classify.calibration import Calibration, to_probabilities
from multivec.jobs.classify.cross_lingual import CrossLingualFeatures
from multivec.jobs.classify.linear_classifier import LinearClassifier
from multivec.jobs.classify.model_selection import CrossValidation
from multivec.jobs.classify.one_vs_rest import TextLabels
from multivec.jobs.classify.report import ClassifierReport
from multivec.jobs.classify.self_training import adapted
from multivec.jobs.classify.training_set import FeatureMatrix, ShuffledTexts


def train_classifier(
    labelled: Labelled, lang: str, space: Space | None, unlabelled: Mapping[str, Text]
) -> LinearClassifier:
    """Train on labelled texts in `lang`.

    With a model's `space`, the texts' vectors count too, and the classifier works in all the model's languages.
    `unlabelled` maps any of those languages to texts that the classifier is adapted to.
    """
    tokenizer: Tokenizer = "words" if space and space.tokenizer == "words" else "unicode"
    texts = ShuffledTexts(labelled.texts(), lang, tokenizer)
    label_names, labels_of_texts = labelled.labels()
    usable_texts = texts.group_repeats(len(label_names))
    labels = TextLabels(labels_of_texts.take(texts.order), len(label_names))
    is_multilabel = bool((labels_of_texts.lengths > 1).any())

    features = FeatureMatrix.of_texts(texts)
    validation = CrossValidation(features, labels, usable_texts)
    trial = validation.best_trial(features, constants.TEXT_SEARCH_STEPS)
    svms = one_vs_rest.fit(features, labels, trial.hyperparameters)
    score_sets = [trial.scores]

    cross_lingual, vector_weights = {}, None
    if space:
        cross_lingual = {name: CrossLingualFeatures.of(space, name, lang) for name in space.languages}
        vectors = np.vstack([cross_lingual[lang].embed(block)[0] for block in texts.blocks()])
        vector_weights, vector_scores = _fit_on_vectors(FeatureMatrix.of_vectors(vectors), labels, validation)
        score_sets.append(vector_scores)

    other_langs = [name for name in cross_lingual if name != lang]
    calibrations = _calibrate(score_sets, validation.is_true_label, lang, other_langs, is_multilabel)
    probabilities = to_probabilities(calibrations[lang].logits(score_sets), is_multilabel)
    classifier = LinearClassifier(
        labels=label_names,
        label_priors=(np.bincount(labels_of_texts.tokens) / labels_of_texts.line_count).astype(np.float32),
        training_report=validation.report(probabilities, label_names, trial.hyperparameters, svms.epochs),
        tokenizer=tokenizer,
        feature_weights=svms.feature_weights,
        calibrations=calibrations,
        vector_weights=vector_weights,
        cross_lingual=cross_lingual,
        columns=labelled.headings,
    )
    for unlabelled_lang, unlabelled_texts in unlabelled.items():
        classifier = adapted(classifier, ShuffledTexts(unlabelled_texts, unlabelled_lang, tokenizer), unlabelled_lang)
    _show_report(classifier.report, labels_of_texts.line_count, len(label_names))
    return classifier


def _fit_on_vectors(
    vectors: FeatureMatrix, labels: TextLabels, validation: CrossValidation
) -> tuple[np.ndarray, np.ndarray]:
    """Train on the texts' vectors alone.

    Returns:
        The weights, with the intercept's in the last row, and the scores of the held-out texts.
    """
    trial = validation.best_trial(vectors, constants.VECTOR_SEARCH_STEPS)
    svms = one_vs_rest.fit(vectors, labels, trial.hyperparameters)
    intercept_weights = svms.feature_weights.bias / vectors.intercept_value
    return np.vstack([svms.dense_weights, intercept_weights]), trial.scores


def _calibrate(
    score_sets: Sequence[np.ndarray],
    is_true_label: np.ndarray,
    lang: str,
    other_langs: Sequence[str],
    is_multilabel: bool,
) -> dict[str, Calibration]:
    """Fit a calibration for each language, from held-out texts that are all in `lang`."""
    calibrations = {lang: Calibration.fit(score_sets, is_true_label)[0]}
    # Words lose more in translation than vectors do, so the held-out texts cannot say how to weigh the two in another
    # language. There each set of scores is calibrated alone, and the log odds are averaged.
    separate_weights = [Calibration.fit([scores], is_true_label)[0].weights[0] for scores in score_sets]
    averaged = Calibration(tuple(constants.CROSS_LINGUAL_WEIGHT * weight for weight in separate_weights))
    calibrations |= dict.fromkeys(other_langs, averaged)
    if is_multilabel:
        return {name: fitted.for_multilabel(score_sets, is_true_label) for name, fitted in calibrations.items()}
    return calibrations


def _show_report(report: ClassifierReport, text_count: int, label_count: int) -> None:
    progress.note(f"Learned {label_count:,} labels from {text_count:,} texts, by their {', '.join(report.features)}.")
    progress.note(
        f"On {report.held_out:,} held-out texts: accuracy {report.accuracy:.1f}%, "
        f"calibration error {report.calibration_error:.1f}%." + (" Most often confused:" if report.confused else "")
    )
    for label, predicted, count in report.confused:
        progress.note(f"{count:>9,}  {label} taken for {predicted}")
