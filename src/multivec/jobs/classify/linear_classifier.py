"""Scores texts with our own classifier, and stores it. `pipeline.py` trains it.

A text's log odds come from up to three parts. Its features are always scored. If the classifier was trained with a
model, the text's vector is scored too, and a calibration joins the two. If it was adapted to unlabelled texts, the
adaptation's scores are added to the result.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from multivec.base.checks import is_one_string
from multivec.base.system.files import PathLike
from multivec.base.text.block import Block
from multivec.base.text.language_guesser import LanguageGuesser
from multivec.base.text.scan import Scanned, scan
from multivec.base.text.short_text import one_line
from multivec.base.text.tokenizers import Rules, Tokenizer, rules_for
from multivec.data.io.datasets import FASTTEXT_LABEL
from multivec.data.model_files import native
from multivec.data.vectors.stored import Name, Stored, pack_names, under
from multivec.jobs.classify.calibration import MULTILABEL_INPUTS, Calibration, to_probabilities
from multivec.jobs.classify.classifier import Classifier
from multivec.jobs.classify.feature_weights import FeatureWeights
from multivec.jobs.classify.one_text import OneTextScorer
from multivec.jobs.classify.report import SHOWN_ROWS, ClassifierReport, report_as_dict, report_from_dict
from multivec.jobs.classify.suspects import Suspect
from multivec.jobs.classify.text_embedder import TextEmbedder
from multivec.jobs.classify.top_labels import DecisionRule
from multivec.jobs.classify.vector_classifier import VectorWeights


@dataclass(eq=False, repr=False)
class LinearClassifier(Classifier):
    """A calibrated linear support vector machine for each label. `Classifier` documents the public methods."""

    labels: list[Name]
    label_priors: np.ndarray
    rule: DecisionRule
    training_report: ClassifierReport
    tokenizer: Tokenizer
    feature_weights: FeatureWeights
    calibrations: dict[str, Calibration]  # by language; that of the labelled texts comes first
    vector_weights: VectorWeights | None = None  # This and `embedder` come from a model.
    embedder: TextEmbedder | None = None
    adaptations: dict[str, FeatureWeights] = field(default_factory=dict)  # by language: what self-training learned
    columns: Sequence[str] = ()
    found_suspects: list[Suspect] | None = None

    def __post_init__(self) -> None:
        self.languages = list(self.calibrations)

    @property
    def report(self) -> ClassifierReport:
        return self.training_report

    def info(self) -> dict[str, Any]:
        summary = report_as_dict(replace(self.report, confused=self.report.confused[:SHOWN_ROWS], by_label=[]))
        return super().info() | {name: value for name, value in summary.items() if name != "by_label"}

    def compacted(self) -> "LinearClassifier":
        return replace(self, feature_weights=self.feature_weights.pruned())

    def __getstate__(self) -> dict[str, Any]:
        """Leave the threads' work space out of a pickle."""
        return {name: value for name, value in vars(self).items() if name != "_one_text_scorer"}

    @cached_property
    def _one_text_scorer(self) -> OneTextScorer:
        return OneTextScorer(self.feature_weights, self._rules(self.languages[0]))

    def _rules(self, lang: str) -> Rules:
        return rules_for(self.tokenizer, lang)

    def _read_one(self, texts: Any, lang: str | None) -> OneTextScorer | None:
        """Tokenise a list of one short string. None means that the input must go the way of a batch."""
        if not is_one_string(texts):
            return None
        if lang is not None and (lang not in self.languages or self._rules(lang) != self._rules(self.languages[0])):
            return None
        scorer = self._one_text_scorer
        return scorer if scorer.text.read(_without_labels(texts[0])) else None

    def _logits_of_one(self, texts: Any, lang: str | None) -> np.ndarray | None:
        """Do what `logits` does by the short path. None means that it does not apply, or that nothing was known."""
        if not (scorer := self._read_one(texts, lang)):
            return None
        if not self.embedder:
            return self.calibrations[self.languages[0]].logits([scorer.scores]) if scorer.score() else None
        words = scorer.text.words()
        text = Scanned(words, one_line(len(words)))
        lang = lang or self._language_of_one(words)
        translated = self.embedder.translated(text, lang)
        if translated is not text and not scorer.text.replace(translated.words):
            return None
        is_known = np.array([scorer.score()])
        strings = [_without_labels(texts[0].replace("\n", " "))]
        logits, is_known = self._with_other_parts(scorer.scores, is_known, text, lang, strings)
        return logits if is_known[0] else None

    def _language_of_one(self, words: list[str]) -> str:
        return self.languages[self._language_guesser.of_line(words) if len(self.languages) > 1 else 0]

    def predict(self, texts: Any, lang: str | None = None, *, min_probability: float | None = None) -> list[Any]:
        # The softmax keeps the order of the scores, so one set of scores needs no probabilities.
        needs_probabilities = min_probability is not None or self.rule.is_multilabel or self.embedder
        if not needs_probabilities and (scorer := self._read_one(texts, lang)) and scorer.score():
            return [self.labels[scorer.scores.argmax()]]
        return super().predict(texts, lang, min_probability=min_probability)

    def probability_batches(self, texts: Any, lang: str | None) -> Iterator[np.ndarray]:
        if (logits := self._logits_of_one(texts, lang)) is None:
            return super().probability_batches(texts, lang)
        return iter([to_probabilities(logits, self.rule.is_multilabel)])

    def _block_probabilities(self, block: Block, lang: str | None) -> tuple[np.ndarray, np.ndarray]:
        block = block.edited(_without_labels)
        default_lang = lang or self.languages[0]
        texts = scan(block, self._rules(default_lang))
        if lang or len(self.languages) == 1:
            strings = block.lines() if self.embedder and self.embedder.pieces else []
            logits, is_known = self.logits(texts, default_lang, strings)
        else:
            logits, is_known = self._logits_in_any_language(texts)
        return to_probabilities(logits, self.is_multilabel), is_known

    def logits(self, texts: Scanned, lang: str, strings: Sequence[str] = ()) -> tuple[np.ndarray, np.ndarray]:
        """Give the log odds of each text and label, and mark the texts in which any part found something it knows.

        `strings` are the texts as they were written, which only a static model needs.
        """
        translated = self.embedder.translated(texts, lang) if self.embedder else texts
        return self._with_other_parts(*self.feature_weights.scores(translated), texts, lang, strings)

    def _with_other_parts(
        self, feature_scores: np.ndarray, is_known: np.ndarray, texts: Scanned, lang: str, strings: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Finish the work of `logits`, given the scores of the features and the texts that had a known one."""
        score_sets = [feature_scores]
        if self.embedder and self.vector_weights:
            vectors, has_vector = self.embedder.embed(texts, strings, lang)
            score_sets.append(self.vector_weights.scores(vectors))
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
        assert self.embedder  # Only a model brings several languages.
        return LanguageGuesser({lang: self.embedder.languages[lang].words for lang in self.languages})

    def save(self, path: PathLike, *, force: bool = False) -> None:
        arrays = {"labels": pack_names(self.labels), "shares": self.label_priors}
        arrays |= under("features/", self.feature_weights.arrays())
        if self.embedder and self.vector_weights:
            arrays |= under("", {**self.embedder.arrays(), **self.vector_weights.arrays()})
        for lang, adaptation in self.adaptations.items():
            arrays |= under(f"languages/{lang}/adapted/", adaptation.arrays())
        metadata = {
            "tokenizer": self.tokenizer,
            "languages": [
                {"name": lang, "weights": calibration.weights, "further": calibration.multilabel_coefficients}
                for lang, calibration in self.calibrations.items()
            ],
            "columns": self.columns,
            "no_label_share": self.rule.no_label_prior,
            "pieces": self.embedder.pieces.facts() if self.embedder and self.embedder.pieces else None,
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
        vector_weights = VectorWeights.restore(stored, len(labels))
        calibrations, adaptations = {}, {}
        for entry in metadata["languages"]:
            lang = entry["name"]
            calibrations[lang] = _restore_calibration(entry, score_set_count=1 if vector_weights is None else 2)
            stored_adaptation = stored.under(f"languages/{lang}/adapted/")
            if "keys" in stored_adaptation:
                adaptations[lang] = FeatureWeights.restore(stored_adaptation, len(labels))
        embedder = None
        if vector_weights:
            embedder = TextEmbedder.restore(stored, list(calibrations), vector_weights.dim, metadata.get("pieces"))
        label_priors = stored.take("shares", np.float32, len(labels))
        is_multilabel = bool(metadata["languages"][0]["further"])
        return cls(
            labels=labels,
            label_priors=label_priors,
            rule=DecisionRule(is_multilabel, float(metadata.get("no_label_share", 0))),
            training_report=report_from_dict(metadata["report"], label_priors),
            tokenizer=metadata["tokenizer"],
            feature_weights=FeatureWeights.restore(stored.under("features/"), len(labels)),
            calibrations=calibrations,
            vector_weights=vector_weights,
            embedder=embedder,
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
