"""Our own classifier, and its place in a model file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from multivec.base.system.files import PathLike
from multivec.base.text.guessing import likeliest_languages
from multivec.base.text.scan import Scanned, scan
from multivec.base.text.tokenizers import Block, Tokenizer, rules_for
from multivec.data.io.datasets import MARKED
from multivec.data.model_files import native
from multivec.data.vectors.stored import Name, Stored, pack_names, under
from multivec.jobs.classify.calibration import Calibration, probabilities
from multivec.jobs.classify.classifier import Classifier
from multivec.jobs.classify.cross_lingual import CrossLingualFeatures
from multivec.jobs.classify.feature_weights import Linear
from multivec.jobs.classify.report import ClassifierReport, report_as_dict, report_from_dict
from multivec.jobs.classify.training_set import with_constant


@dataclass(eq=False, repr=False)
class LinearClassifier(Classifier):
    labels: list[Name]
    shares: np.ndarray
    training_report: ClassifierReport
    tokenizer: Tokenizer
    linear: Linear
    calibrations: dict[str, Calibration]  # for each language; that of the labelled texts comes first
    by_vectors: np.ndarray | None = None  # with a model: the weights of a text's vector and a constant
    bridges: dict[str, CrossLingualFeatures] = field(default_factory=dict)
    adaptations: dict[str, Linear] = field(default_factory=dict)  # what unlabelled texts add to the log odds
    columns: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.languages = list(self.calibrations)
        self.several = bool(self.calibrations[self.languages[0]].further)

    @property
    def report(self) -> ClassifierReport:
        return self.training_report

    def info(self) -> dict[str, Any]:
        return super().info() | report_as_dict(self.report)

    def block_probabilities(self, block: Block, lang: str | None) -> tuple[np.ndarray, np.ndarray]:
        if isinstance(block, str) and "__label__" in block:  # a file of fastText's would give its answers away
            block = MARKED.sub("", block)
        texts = scan(block, rules_for(self.tokenizer, lang or self.languages[0]))
        if lang or len(self.languages) == 1:
            logits, known = self.logits(texts, lang or self.languages[0])
            return probabilities(logits, self.several), known
        ranks = [self.bridges[name].ranks(texts) for name in self.languages]
        likeliest = likeliest_languages(texts.lines, ranks, np.array([word.isalpha() for word in texts.words], bool))
        logits, known = np.empty((len(likeliest), len(self.labels)), np.float32), np.empty(len(likeliest), bool)
        for number in np.unique(likeliest).tolist():
            own = np.flatnonzero(likeliest == number)
            logits[own], known[own] = self.logits(texts._replace(lines=texts.lines.take(own)), self.languages[number])
        return probabilities(logits, self.several), known

    def logits(self, texts: Scanned, lang: str) -> tuple[np.ndarray, np.ndarray]:
        """And whether anything is known of each text."""
        bridge = self.bridges.get(lang)
        parts = [self.linear.scores(bridge.translated(texts) if bridge else texts)]
        if bridge and self.by_vectors is not None:
            vectors, known = bridge.embed(texts)
            parts.append(
                (np.einsum("td,dl->tl", with_constant(vectors), self.by_vectors), known)
            )  # rounds alike in any batch
        logits = self.calibrations[lang].logits([scores for scores, _ in parts])
        if adaptation := self.adaptations.get(lang):
            parts.append(adaptation.scores(texts))
            logits += parts[-1][0]
        return logits, np.any([known for _, known in parts], axis=0)

    def compacted(self) -> "LinearClassifier":
        return replace(self, linear=self.linear.pruned())

    def save(self, path: PathLike, *, force: bool = False) -> None:
        arrays = {"labels": pack_names(self.labels), "shares": self.shares, "by_vectors": self.by_vectors}
        arrays |= under("features/", self.linear.arrays())
        for lang, bridge in self.bridges.items():
            arrays |= under(f"languages/{lang}/", bridge.arrays())
        for lang, adaptation in self.adaptations.items():
            arrays |= under(f"languages/{lang}/adapted/", adaptation.arrays())
        about = {
            "tokenizer": self.tokenizer,
            "languages": [{"name": lang, **own._asdict()} for lang, own in self.calibrations.items()],
            "columns": self.columns,
            "report": report_as_dict(self.report),
        }
        native.write_packed(path, "classifier", under("", arrays), about, force=force)

    @classmethod
    def restore(cls, packed: native.Packed) -> "LinearClassifier":
        with packed.restoring() as stored:
            return cls._restore(stored, packed.about)

    @classmethod
    def _restore(cls, stored: Stored, about: Any) -> "LinearClassifier":
        count = len(labels := stored.names("labels"))
        by_vectors = stored.optional("by_vectors", np.float32, None, count)
        calibrations, bridges, adaptations = {}, {}, {}
        for entry in about["languages"]:
            lang, own = entry["name"], stored.under(f"languages/{entry['name']}/")
            calibrations[lang] = Calibration(*(tuple(map(float, entry[name])) for name in Calibration._fields))
            if len(entry["weights"]) != 1 + (by_vectors is not None) or len(entry["further"]) not in (0, 5):
                raise ValueError("its calibration does not fit its parts")
            if by_vectors is not None:
                bridges[lang] = CrossLingualFeatures.restore(own, len(by_vectors) - 1)
            if "keys" in (adapted := own.under("adapted/")):
                adaptations[lang] = Linear.restore(adapted, count)
        if about["tokenizer"] not in ("unicode", "words"):
            raise ValueError("it has an unknown tokenizer")
        report = report_from_dict(about["report"])
        shares, linear = stored.take("shares", np.float32, count), Linear.restore(stored.under("features/"), count)
        parts = linear, calibrations, by_vectors, bridges, adaptations
        return cls(labels, shares, report, about["tokenizer"], *parts, list(map(str, about["columns"])))
