"""The `Classifier` that users hold, whether it is ours or fastText's."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from multivec.base.checks import check_count
from multivec.base.errors import InputError, warn
from multivec.base.system.files import PathLike
from multivec.base.system.machine import usable_cores
from multivec.base.system.threads import in_order
from multivec.base.text.languages import UNNAMED, match_language
from multivec.base.text.lines import slices
from multivec.base.text.tokenizers import Block, locate
from multivec.data.io.blocks import item_blocks
from multivec.data.io.datasets import MARKED
from multivec.data.io.labelled import one_column
from multivec.data.io.sources import as_text
from multivec.data.io.tables.frames import is_frame, joined_cells
from multivec.data.model_files.fasttext import Supervised
from multivec.data.model_files.job_files import read_classifier_file
from multivec.data.model_files.native import Packed
from multivec.data.vectors.stored import Name
from multivec.engines.language_choice import choose_among
from multivec.jobs.classify.report import ClassifierReport

LIKELY = 0.5  # from this probability, a text has a label beside its likeliest
_CELLS = 1 << 20  # probabilities at a time
_SHARED = 50_000  # characters that are worth sharing among the cores
_MOST_EXPLAINED = 2000  # tokens


class Classifier(ABC):
    """`texts` are what `Text` takes. A text's result never depends on those that come with it."""

    labels: list[Name]
    shares: np.ndarray  # of the training texts that have each label
    several: bool  # whether a text can have several labels, so that its probabilities need not add up to 1
    languages: Sequence[str] = (UNNAMED,)
    columns: Sequence[str] = ()  # the headings of the labels and the text that it learned from

    @staticmethod
    def load(path: PathLike, *, verify: bool = True) -> "Classifier":
        """Open a saved classifier of ours, or a supervised model of fastText's (`.bin` or `.ftz`)."""
        return Classifier.from_stored(read_classifier_file(path, verify))

    @staticmethod
    def from_stored(stored: Packed | Supervised) -> "Classifier":
        """Build the right subclass from a file that has been read already. Users call `load`."""
        from multivec.jobs.classify.fasttext_classifier import FastText
        from multivec.jobs.classify.linear_classifier import LinearClassifier

        if isinstance(stored, Supervised):
            return FastText(stored)
        return FastText.restore(stored) if "fasttext" in stored.about else LinearClassifier.restore(stored)

    @property
    @abstractmethod
    def report(self) -> ClassifierReport:
        """What training chose, and the accuracy on held-out texts. A fastText classifier raises `InputError`."""

    @abstractmethod
    def block_probabilities(self, block: Block, lang: str | None) -> tuple[np.ndarray, np.ndarray]:
        """A row for each line, and whether anything in it is known."""

    @abstractmethod
    def save(self, path: PathLike, *, force: bool = False) -> None: ...

    @abstractmethod
    def compacted(self) -> "Classifier":
        """Nearly the same, in fewer bytes."""

    def __repr__(self) -> str:
        return f"<multivec.Classifier of {len(self.labels):,} labels>"

    def info(self) -> dict[str, Any]:
        return {
            "labels": self.labels,
            "languages": [lang for lang in self.languages if lang != UNNAMED],
            "columns": [*self.columns],
        }

    def probabilities(self, texts: Any, lang: str | None = None) -> np.ndarray:
        """A row for each text, and a column for each of `labels`."""
        return np.vstack([np.empty((0, len(self.labels)), np.float32), *self.probability_blocks(texts, lang)])

    def predict(self, texts: Any, lang: str | None = None) -> list[Any]:
        """Each text's label. With several labels, a list of them: the likeliest, and any others from 0.5."""
        if not self.several:
            return [
                self.labels[n] for block in self.probability_blocks(texts, lang) for n in block.argmax(axis=1).tolist()
            ]
        return [[label for label, _ in row] for row in self.top(texts, 1, lang, down_to=LIKELY)]

    def top(
        self, texts: Any, k: int = 1, lang: str | None = None, *, down_to: float | None = None
    ) -> Iterator[list[tuple[Name, float]]]:
        """For each text, as it is read, its k likeliest labels with their probabilities, and more `down_to` one."""
        check_count("k", k)
        blocks = self.probability_blocks(texts, lang)
        if down_to is None:
            return (row for block in blocks for row in self._ranked(block, k))
        rows = (row for block in blocks for row in self._ranked(block, max((block >= down_to).sum(axis=1).max(), k)))
        return (row[:k] + [pair for pair in row[k:] if pair[1] >= down_to] for row in rows)

    def explain(self, text: str, k: int = 5, lang: str | None = None) -> list[tuple[str, float]]:
        """The words that speak most for a text's likeliest label: how far its log odds fall without each."""
        check_count("k", k)
        if not isinstance(text, str):
            raise InputError(f"explain takes one text, as a string, not {text!r:.80}")
        places: dict[str, list[Any]] = {}
        for token in locate(text := MARKED.sub("", text))[:_MOST_EXPLAINED]:
            places.setdefault(token.word, []).append(token)
        variants = (_without(text, tokens) for tokens in ([], *places.values()))
        chosen = self.language(lang)
        chances = np.vstack([self._known_or_shares(block, chosen)[0] for block in item_blocks(variants, "unicode")])
        own = chances[:, label := chances[0].argmax()]
        others = 1 - own if self.several else np.delete(chances, label, axis=1).sum(axis=1)
        odds = np.log(own + 1e-30) - np.log(others + (1e-7 if self.several else 1e-30))
        found = zip((tokens[0].spelling for tokens in places.values()), (odds[0] - odds[1:]).tolist(), strict=True)
        return sorted((pair for pair in found if pair[1] > 0), key=lambda pair: -pair[1])[:k]

    def language(self, lang: str | None, marked: str | None = None) -> str | None:
        """What the user says, else what a file's name says, else None: each text's own words then decide."""
        said = lang or match_language(marked or UNNAMED, self.languages)
        return said and choose_among(self.languages, said, "classifier")

    def probability_blocks(self, texts: Any, lang: str | None = None) -> Iterator[np.ndarray]:
        if is_frame(texts) and self.columns and {*self.columns[1:]} <= {*texts.columns}:
            texts = joined_cells([texts[name] for name in self.columns[1:]])
        text = as_text(one_column(texts), lang)
        chosen, unknown, count = self.language(lang, text.lang), 0, 0
        blocks = (part for (block,) in text.open("unicode", lang).blocks for part in self._parts(block))
        for chances, known in in_order(lambda block: self._known_or_shares(block, chosen), blocks, None):
            unknown, count = unknown + int((~known).sum()), count + len(known)
            yield chances
        if unknown:
            warn(f"{unknown:,} of {count:,} texts had nothing that the classifier knows, and got the labels' shares")

    def _known_or_shares(self, block: Block, lang: str | None) -> tuple[np.ndarray, np.ndarray]:
        chances, known = self.block_probabilities(block, lang)
        chances[~known] = self.shares
        return chances, known

    def _parts(self, block: Block) -> Iterator[Block]:
        """Small enough for the cores to share a file, and for thousands of labels."""
        lines: Any = block.split("\n")[:-1] if isinstance(block, str) else block
        cores = usable_cores() if len(block) > _SHARED else 1
        size = max(min(_CELLS // len(self.labels), -(-len(lines) // cores)), 1)
        parts = (lines[run] for run in slices(len(lines), size))
        return ("\n".join([*part, ""]) for part in parts) if isinstance(block, str) else parts

    def _ranked(self, chances: np.ndarray, k: int) -> Iterator[list[tuple[Name, float]]]:
        if k == 1:
            best = chances.argmax(axis=1)[:, None]
        else:
            best = np.sort(np.argpartition(-chances, min(k, len(self.labels)) - 1)[:, :k])
            best = np.take_along_axis(best, np.argsort(-np.take_along_axis(chances, best, 1), kind="stable"), 1)
        values = np.take_along_axis(chances, best, 1).ravel().tolist()
        pairs = zip(map(self.labels.__getitem__, best.ravel().tolist()), values, strict=True)
        return map(list, zip(*[pairs] * best.shape[1], strict=True))


def _without(text: str, tokens: Sequence[Any]) -> str:
    edges = [0, *(edge for token in tokens for edge in (token.start, token.end)), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
