"""Scores texts with our own classifier, and stores it. `pipeline.py` trains it.

A text's log odds come from up to three parts. Its features are always scored. If the classifier was trained with a
model, the text's vector is scored too, and a calibration joins the two. If it was adapted to unlabelled texts, the
adaptation's scores are added to the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from multivec.base.system.files import PathLike
from multivec.base.text.block import Block
from multivec.base.text.language_guesser import LanguageGuesser
from multivec.base.text.scan import Scanned, scan
from multivec.base.text.tokenizers import Tokenizer, rules_for
from multivec.data.io.datasets import FASTTEXT_LABEL
from multivec.data.model_files import native
from multivec.data.vectors.stored import Name, Stored, pack_names, under
from multivec.jobs.classify.calibration import MULTILABEL_INPUTS, Calibration, to_probabilities
from multivec.jobs.classify.classifier import Classifier
from multivec.jobs.classify.cross_lingual import CrossLingualFeatures
from multivec.jobs.classify.feature_weights import FeatureWeights
from multivec.jobs.classify.report import ClassifierReport, report_as_dict, report_from_dict
from multivec.jobs.classify.training_set import with_intercept


@dataclass(eq=False, repr=False)
class LinearClassifier(Classifier):
    """A calibrated linear support vector machine for each label. `Classifier` documents the public methods."""

    labels: list[Name]
    label_priors: np.ndarray
    training_report: ClassifierReport
    tokenizer: Tokenizer
    feature_weights: FeatureWeights
    calibrations: dict[str, Calibration]  # by language; that of the labelled texts comes first
    vector_weights: np.ndarray | None = None  # (dim + 1) × labels: the weights of a text's vector and the intercept
    cross_lingual: dict[str, CrossLingualFeatures] = field(default_factory=dict)  # by language; empty without a model
    adaptations: dict[str, FeatureWeights] = field(default_factory=dict)  # by language: what self-training learned
    columns: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.languages = list(self.calibrations)
        self.is_multilabel = bool(self.calibrations[self.languages[0]].multilabel_coefficients)

    @property
    def report(self) -> ClassifierReport:
        return self.training_report

    def info(self) -> dict[str, Any]:
        return super().info() | report_as_dict(self.report)

    def compacted(self) -> "LinearClassifier":
        return replace(self, feature_weights=self.feature_weights.pruned())

    def _block_probabilities(self, block: Block, lang: str | None) -> tuple[np.ndarray, np.ndarray]:
        block = block.edited(_without_labels)
        default_lang = lang or self.languages[0]
        texts = scan(block, rules_for(self.tokenizer, default_lang))
        if lang or len(self.languages) == 1:
            logits, is_known = self.logits(texts, default_lang)
        else:
            logits, is_known = self._logits_in_any_language(texts)
        return to_probabilities(logits, self.is_multilabel), is_known

    def logits(self, texts: Scanned, lang: str) -> tuple[np.ndarray, np.ndarray]:
        """Give the log odds of each text and label, and mark the texts in which any part found something it knows."""
        language = self.cross_lingual.get(lang)
        feature_scores, is_known = self.feature_weights.scores(language.translated(texts) if language else texts)
        score_sets = [feature_scores]
        if language and self.vector_weights is not None:
            vectors, has_vector = language.embed(texts)
            # Unlike a BLAS product, einsum rounds a text's scores alike in a batch of any size.
            score_sets.append(np.einsum("td,dl->tl", with_intercept(vectors), self.vector_weights))
            is_known = is_known | has_vector
        logits = self.calibrations[lang].logits(score_sets)
        if adaptation := self.adaptations.get(lang):
            added_logits, has_adapted_word = adaptation.scores(texts)
            logits += added_logits
            is_known = is_known | has_adapted_word
        return logits, is_known

    def _logits_in_any_language(self, texts: Scanned) -> tuple[np.ndarray, np.ndarray]:
        """Score each text in the language in which its words are most frequent."""
        lang_ids = self._language_guesser.of_lines(texts.words, texts.lines)
        logits = np.empty((len(lang_ids), len(self.labels)), np.float32)
        is_known = np.empty(len(lang_ids), bool)
        for lang_id in np.unique(lang_ids).tolist():
            rows = np.flatnonzero(lang_ids == lang_id)
            texts_in_lang = texts._replace(lines=texts.lines.take(rows))
            logits[rows], is_known[rows] = self.logits(texts_in_lang, self.languages[lang_id])
        return logits, is_known

    @cached_property
    def _language_guesser(self) -> LanguageGuesser:
        return LanguageGuesser({lang: self.cross_lingual[lang].words for lang in self.languages})

    def save(self, path: PathLike, *, force: bool = False) -> None:
        arrays = {"labels": pack_names(self.labels), "shares": self.label_priors, "by_vectors": self.vector_weights}
        arrays |= under("features/", self.feature_weights.arrays())
        for lang, language in self.cross_lingual.items():
            arrays |= under(f"languages/{lang}/", language.arrays())
        for lang, adaptation in self.adaptations.items():
            arrays |= under(f"languages/{lang}/adapted/", adaptation.arrays())
        metadata = {
            "tokenizer": self.tokenizer,
            "languages": [
                {"name": lang, "weights": calibration.weights, "further": calibration.multilabel_coefficients}
                for lang, calibration in self.calibrations.items()
            ],
            "columns": self.columns,
            "report": report_as_dict(self.report),
        }
        native.write_job_file(path, "classifier", under("", arrays), metadata, force=force)

    @classmethod
    def restore(cls, packed: native.JobFile) -> "LinearClassifier":
        with packed.restoring() as stored:
            return cls._restore(stored, packed.about)

    @classmethod
    def _restore(cls, stored: Stored, metadata: Any) -> "LinearClassifier":
        if metadata["tokenizer"] not in ("unicode", "words"):
            raise ValueError("it has an unknown tokenizer")
        labels = stored.names("labels")
        vector_weights = stored.optional("by_vectors", np.float32, None, len(labels))
        calibrations, cross_lingual, adaptations = {}, {}, {}
        for entry in metadata["languages"]:
            lang = entry["name"]
            calibrations[lang] = _restore_calibration(entry, score_set_count=1 if vector_weights is None else 2)
            if vector_weights is not None:
                dim = len(vector_weights) - 1
                cross_lingual[lang] = CrossLingualFeatures.restore(stored.under(f"languages/{lang}/"), dim)
            stored_adaptation = stored.under(f"languages/{lang}/adapted/")
            if "keys" in stored_adaptation:
                adaptations[lang] = FeatureWeights.restore(stored_adaptation, len(labels))
        return cls(
            labels=labels,
            label_priors=stored.take("shares", np.float32, len(labels)),
            training_report=report_from_dict(metadata["report"]),
            tokenizer=metadata["tokenizer"],
            feature_weights=FeatureWeights.restore(stored.under("features/"), len(labels)),
            calibrations=calibrations,
            vector_weights=vector_weights,
            cross_lingual=cross_lingual,
            adaptations=adaptations,
            columns=list(map(str, metadata["columns"])),
        )


def _restore_calibration(entry: Any, score_set_count: int) -> Calibration:
    weights = tuple(map(float, entry["weights"]))
    multilabel_coefficients = tuple(map(float, entry["further"]))
    if len(weights) != score_set_count or len(multilabel_coefficients) not in (0, MULTILABEL_INPUTS):
        raise ValueError("its calibration does not fit its parts")
    return Calibration(weights, multilabel_coefficients)


def _without_labels(text: str) -> str:
    """Remove the labels of fastText's format, since a test file in that format holds the answers."""
    return FASTTEXT_LABEL.sub("", text) if "__label__" in text else text
