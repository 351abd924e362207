"""Defines the `Classifier` that users hold. A subclass, ours or fastText's, computes the probabilities of a block."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from multivec.base.checks import check_count
from multivec.base.errors import InputError, warn
from multivec.base.system.files import PathLike
from multivec.base.system.machine import usable_cores
from multivec.base.system.threads import in_order
from multivec.base.text.block import Block
from multivec.base.text.languages import UNNAMED, match_language
from multivec.base.text.lines import slices
from multivec.data.io.blocks import item_blocks
from multivec.data.io.labelled import one_column
from multivec.data.io.sources import as_text
from multivec.data.io.sources.not_texts import refuse_vector
from multivec.data.io.tables.frames import is_frame, joined_cells
from multivec.data.model_files.fasttext import FastTextSupervised
from multivec.data.model_files.job_files import read_classifier_file
from multivec.data.model_files.native import JobFile
from multivec.data.vectors.stored import Name
from multivec.engines.language_choice import choose_among
from multivec.jobs.classify.explaining import WordEffect, word_effects
from multivec.jobs.classify.report import ClassifierReport
from multivec.jobs.classify.suspects import Suspect
from multivec.jobs.classify.top_labels import DecisionRule, top_labels

# The most probabilities, texts times labels, that a thread computes at a time.
_MAX_BATCH_PROBABILITIES = 1 << 20
# A block with more characters than this is shared among the cores.
_MIN_PARALLEL_CHARACTERS = 50_000


class Classifier(ABC):
    """Gives labels to texts. `multivec.classifier` trains one, and `Classifier.load` opens a saved one.

    Its methods take `texts` in any form that `Text` takes: a list of strings, a data frame, or the path of a file. A
    text's result never depends on the other texts. A text with no known word gets the `label_priors` as its
    probabilities, and a warning counts such texts. A classifier never changes, so threads may share it.

    Attributes:
        labels: The labels, in the order of the columns of `probabilities`.
        label_priors: For each label, the share of the training texts that had it.
        languages: The languages that it can label. That of the training texts comes first.
        columns: If it was trained on a table, the heading of the label column, then those of the text columns.

    Example:
        >>> texts = ["The dog sleeps.", "The cat eats.", "I drink water.", "We eat bread."]
        >>> classifier = multivec.classifier(texts, ["pets", "pets", "food", "food"], progress=False)
        >>> classifier
        <multivec.Classifier of 2 labels: 'food', 'pets'>
        >>> classifier.predict(["My dog", "Cold water"])
        ['pets', 'food']
        >>> classifier.explain("My dog")
        [WordEffect(word='dog', log_odds=...)]
        >>> classifier.save("topics.multivec")
        >>> multivec.Classifier.load("topics.multivec").labels
        ['food', 'pets']
    """

    labels: list[Name]
    label_priors: np.ndarray
    rule: DecisionRule
    languages: Sequence[str] = (UNNAMED,)
    columns: Sequence[str] = ()
    found_suspects: list[Suspect] | None = None

    @staticmethod
    def load(path: PathLike, *, verify: bool = True) -> "Classifier":
        """Open a saved classifier of ours, or a supervised model of fastText's.

        Args:
            path: A file that `save` wrote, or fastText's `.bin` or `.ftz`.
            verify: Whether to check a file of ours against its checksum. Skipping the check opens a large file faster.

        Returns:
            The classifier.

        Raises:
            InputError: The file is damaged, or it holds something else, such as a model or a search index.
        """
        return Classifier.from_stored(read_classifier_file(path, verify))

    @staticmethod
    def from_stored(stored: JobFile | FastTextSupervised) -> "Classifier":
        """Build the right subclass from a file that has been read already; users call `load`."""
        from multivec.jobs.classify.fasttext_classifier import FastTextClassifier
        from multivec.jobs.classify.linear_classifier import LinearClassifier

        if isinstance(stored, FastTextSupervised):
            return FastTextClassifier(stored)
        return FastTextClassifier.restore(stored) if "fasttext" in stored.about else LinearClassifier.restore(stored)

    @property
    def is_multilabel(self) -> bool:
        """Whether a text can have several labels, or none. If so, its probabilities need not add up to 1."""
        return self.rule.is_multilabel

    @property
    def suspects(self) -> list[Suspect]:
        """The training texts whose labels are probably wrong, the most doubtful first. They are never saved."""
        if self.found_suspects is None:
            raise InputError("this classifier has no suspects; train it with multivec.classifier(..., suspects=True)")
        return self.found_suspects

    @property
    @abstractmethod
    def report(self) -> ClassifierReport:
        """What training chose, and the accuracy on held-out texts. A fastText classifier raises `InputError`."""

    @abstractmethod
    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the classifier to a file.

        The file holds no texts, but it shows whether a guessed word or short phrase occurred in the training texts.
        With a model of one language, it also holds the vectors of some of those texts.

        Args:
            path: The file to write.
            force: Whether to replace an existing file that is not a classifier.
        """

    @abstractmethod
    def compacted(self) -> "Classifier":
        """Drop the weights that matter least, which may cost up to a point of accuracy.

        Returns:
            A classifier that gives nearly the same answers from a smaller file.
        """

    @abstractmethod
    def _block_probabilities(self, block: Block, lang: str | None) -> tuple[np.ndarray, np.ndarray]:
        """Give a row of probabilities for each line, and mark the lines that have a known word or n-gram."""

    def __repr__(self) -> str:
        # A label's repr escapes any control characters, so that it cannot send commands to a terminal.
        shown = [f"{label!r:.40}" for label in self.labels[:5]]
        if len(self.labels) > len(shown):
            shown.append("...")
        return f"<multivec.Classifier of {len(self.labels):,} labels: {', '.join(shown)}>"

    def info(self) -> dict[str, Any]:
        """Describe the classifier.

        Returns:
            Its `labels`, `languages` and `columns`. A classifier of ours adds a summary of its `report`.
        """
        languages = [lang for lang in self.languages if lang != UNNAMED]
        return {"labels": self.labels, "languages": languages, "columns": [*self.columns]}

    def probabilities(self, texts: Any, lang: str | None = None) -> np.ndarray:
        """Give the probability of every label for each text.

        Args:
            texts: The texts to label.
            lang: Their language. By default a file's name tells it, or else each text's words do.

        Returns:
            A float32 matrix with a row for each text, and a column for each of `labels`.
        """
        return np.concatenate([np.empty((0, len(self.labels)), np.float32), *self.probability_batches(texts, lang)])

    def predict(self, texts: Any, lang: str | None = None, *, min_probability: float | None = None) -> list[Any]:
        """Give each text its label.

        Args:
            texts: The texts to label.
            lang: Their language. By default a file's name tells it, or else each text's words do.
            min_probability: If given, a label is only given if its probability reaches this.

        Returns:
            The likeliest label of each text, or None if it is below `min_probability`. If texts can have several
            labels, each text gets a list instead, with the likeliest first. By default the list has every label with a
            probability of at least 0.5. It also has the likeliest label, unless some training texts had none.
        """
        check_min_probability(min_probability)
        labels = []
        for batch in self.probability_batches(texts, lang):
            labels += self.rule.answers(self.rule.given_labels(batch, min_probability), batch, self.labels)
        return labels

    def top(
        self, texts: Any, k: int = 1, lang: str | None = None, *, down_to: float | None = None
    ) -> Iterator[list[tuple[Name, float]]]:
        """Give each text its likeliest labels. The texts are read as the results are used, so they may be many.

        Args:
            texts: The texts to label.
            k: The number of labels for each text.
            lang: The texts' language. By default a file's name tells it, or else each text's words do.
            down_to: If given, any further labels with at least this probability are added.

        Returns:
            An iterator with a list of `(label, probability)` for each text, the likeliest first.
        """
        check_count("k", k)
        batches = self.probability_batches(texts, lang)
        return (ranked for batch in batches for ranked in top_labels(batch, self.labels, k, down_to))

    def explain(self, text: str, k: int = 5, lang: str | None = None) -> list[WordEffect]:
        """Find the words that are the strongest evidence for a text's likeliest label.

        Args:
            text: One text.
            k: The most words to return.
            lang: The text's language. By default its words tell it.

        Returns:
            A list of `(word, log_odds)`, the strongest first. `log_odds` is how far the label's log odds fall when the
            word is removed.
        """
        check_count("k", k)
        if not isinstance(text, str):
            raise InputError(f"explain takes one text, as a string, not {text!r:.80}")
        chosen_lang = self.language(lang)

        def probabilities_of(texts: Iterable[str]) -> np.ndarray:
            blocks = item_blocks(texts, "unicode")
            return np.vstack([self._probabilities_or_priors(block, chosen_lang)[0] for block in blocks])

        return word_effects(text, probabilities_of, self.is_multilabel)[:k]

    def language(self, lang: str | None, marked: str | None = None) -> str | None:
        """Choose one of `languages`, from the user's `lang` or else from the language `marked` in a file's name.

        None means that the language is to be detected for each text.
        """
        requested = lang or match_language(marked or UNNAMED, self.languages)
        return requested and choose_among(self.languages, requested, "classifier")

    def probability_batches(self, texts: Any, lang: str | None) -> Iterator[np.ndarray]:
        """Give the rows of `probabilities` a batch at a time, so that the texts may be many."""
        refuse_vector(texts, "a classifier reads words, so give the texts themselves as strings")
        text_headings = self.columns[1:]  # the first is the heading of the labels
        if is_frame(texts) and self.columns and {*text_headings} <= {*texts.columns}:
            texts = joined_cells([texts[heading] for heading in text_headings])
        text = as_text(one_column(texts), lang).without_table_ids()
        chosen_lang = self.language(lang, text.lang)
        batches = (batch for (block,) in text.open("unicode", lang).blocks for batch in self._batches(block))
        results = in_order(lambda batch: self._probabilities_or_priors(batch, chosen_lang), batches, None)
        unknown_count = text_count = 0
        for probabilities, is_known in results:
            unknown_count += int((~is_known).sum())
            text_count += len(is_known)
            yield probabilities
        if unknown_count:
            warn(
                f"{unknown_count:,} of {text_count:,} texts had nothing that the classifier knows; their "
                "probabilities are the labels' shares of the training texts"
            )

    def _probabilities_or_priors(self, block: Block, lang: str | None) -> tuple[np.ndarray, np.ndarray]:
        probabilities, is_known = self._block_probabilities(block, lang)
        probabilities[~is_known] = self.label_priors
        return probabilities, is_known

    def _batches(self, block: Block) -> Iterator[Block]:
        """Cut a block so that the cores can share it, and so that thousands of labels take little memory."""
        indices = range(len(block))
        cores = usable_cores() if block.size > _MIN_PARALLEL_CHARACTERS else 1
        batch_size = min(_MAX_BATCH_PROBABILITIES // len(self.labels), math.ceil(len(indices) / cores))
        return block.select(indices[run] for run in slices(len(indices), max(batch_size, 1)))


def check_min_probability(value: object) -> None:
    if value is not None and not (isinstance(value, numbers.Real) and 0 <= float(value) <= 1):
        raise InputError(f"the minimum probability must be a number from 0 to 1, such as 0.8, not {value!r:.40}")
