"""From labelled texts to a classifier."""

from collections.abc import Mapping

import numpy as np

from multivec.base.system import progress
from multivec.base.text.tokenizers import Tokenizer
from multivec.data.io.labelled import Labelled
from multivec.data.io.sources import Text
from multivec.data.space import Space
from multivec.jobs.classify.calibration import Calibration, probabilities
from multivec.jobs.classify.cross_lingual import CrossLingualFeatures
from multivec.jobs.classify.linear_classifier import LinearClassifier
from multivec.jobs.classify.model_selection import HeldOut
from multivec.jobs.classify.one_vs_rest import Labels, fit
from multivec.jobs.classify.report import ClassifierReport
from multivec.jobs.classify.self_training import adapted
from multivec.jobs.classify.training_set import Examples, Tokens

_VECTOR_STEPS = ([{"cost": 5.0}, {"cost": 0.2}],)
_CARRIED = 0.5  # of the log odds by translated words, and of those by vectors, count in another language


def train_classifier(
    given: Labelled, lang: str, space: Space | None, unlabelled: Mapping[str, Text]
) -> LinearClassifier:
    tokenizer: Tokenizer = "words" if space and space.tokenizer == "words" else "unicode"
    tokens = Tokens(given.texts(), lang, tokenizer)
    names, of_texts = given.labels()
    count = tokens.group_repeats(len(names))
    labels, examples = Labels(of_texts.take(tokens.order), len(names)), Examples.of(tokens)
    held = HeldOut(examples, labels, count)
    trials = [held.choose(examples)]
    linear, _, epochs = fit(examples, labels, trials[0].recipe)
    by_vectors, bridges = None, {}
    if space:
        bridges = {name: CrossLingualFeatures.of(space, name, lang) for name in space.languages}
        vectors = Examples.of_vectors(np.vstack([bridges[lang].embed(block)[0] for block in tokens.blocks()]))
        trials.append(held.choose(vectors, _VECTOR_STEPS))
        constant, weights, _ = fit(vectors, labels, trials[1].recipe)
        by_vectors = np.vstack([weights, constant.bias / vectors.dense[0, -1]])
    scores = [trial.scores for trial in trials]
    calibrations = {lang: Calibration.fit(scores, held.right)[0]}
    # Words lose more in translation than vectors do, so the held-out texts cannot say how to weigh the two there.
    carried = Calibration(tuple(_CARRIED * Calibration.fit([own], held.right)[0].weights[0] for own in scores))
    calibrations |= {name: carried for name in bridges if name != lang}
    if held.several:
        calibrations = {name: own.for_several(scores, held.right) for name, own in calibrations.items()}
    report = held.report(
        probabilities(calibrations[lang].logits(scores), held.several), names, trials[0].recipe, epochs
    )
    shares = (np.bincount(of_texts.tokens) / of_texts.line_count).astype(np.float32)
    trained = LinearClassifier(
        names, shares, report, tokenizer, linear, calibrations, by_vectors, bridges, columns=given.headings
    )
    for name, texts in unlabelled.items():
        trained = adapted(trained, Tokens(texts, name, tokenizer), name)
    _tell(report, of_texts.line_count, len(names))
    return trained


def _tell(report: ClassifierReport, texts: int, labels: int) -> None:
    progress.note(f"Learned {labels:,} labels from {texts:,} texts, by their {', '.join(report.features)}.")
    progress.note(
        f"On {report.held_out:,} held-out texts: accuracy {report.accuracy:.1f}%, "
        f"calibration error {report.calibration_error:.1f}%." + (" Most often confused:" if report.confused else "")
    )
    for label, guess, count in report.confused:
        progress.note(f"{count:>9,}  {label} taken for {guess}")
