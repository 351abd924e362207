"""`multivec.classifier` trains a text classifier."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from multivec.api.arguments import space_of
from multivec.base.errors import InputError
from multivec.base.system import progress as reporting
from multivec.base.system.files import PathLike
from multivec.base.text.languages import UNNAMED, checked_tag
from multivec.data.io.sources import Text, as_text
from multivec.data.space import Space
from multivec.engines.language_choice import choose_language, marked_language
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.jobs.classify.classifier import Classifier
    from multivec.model.types import Column, Texts


def classifier(
    texts: Texts,
    labels: Iterable[object] | None = None,
    model: Model | PathLike | None = None,
    *,
    lang: str | None = None,
    unlabelled: Mapping[str, Texts] | None = None,
    balanced: bool = False,
    sample_weight: Iterable[float] | None = None,
    suspects: bool = False,
    column: Column | Sequence[Column] | None = None,
    label_column: Column | Sequence[Column] | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    progress: bool = True,
) -> Classifier:
    """Train a classifier on labelled texts.

    Args:
        texts: The texts, as `Text` takes them. Without `labels`, a file or a data frame of texts and labels.
        labels: A label for each text, or a list of labels for each, or a matrix of 0 and 1 with a column for each
            label. An empty list means that the text has none of the labels.
        model: A model, or its path. Its vectors help if there are few labelled texts, and they let the classifier
            label texts in all the model's languages.
        lang: The language of the labelled texts. It is needed if the model has several languages and the file's
            name does not say which.
        unlabelled: Unlabelled texts to adapt to, by their language, such as `{"de": texts}`. This needs a model.
        balanced: Whether every label counts equally, however few texts it has. Rare labels are then predicted more
            often, and the probabilities are those of a world in which all labels are equally common.
        sample_weight: How much each text counts, as numbers of 0 or more. Only their ratios matter.
        suspects: Whether to find the texts whose labels are probably wrong. The result's `suspects` lists them.
        column: The table's column of texts, by its heading or its number from 1. The cells of a list of columns
            are joined. By default the headings decide.
        label_column: The table's column of labels, or a list of such columns. By default the headings decide.
        encoding: The encoding of the file. The default is UTF-8.
        header: Whether the table's first row is a header. By default its content decides.
        progress: Whether to show progress bars and notes on standard error.

    Returns:
        A `Classifier`. Its `report` says how well it labels held-out texts.

    Example:
        >>> texts = ["The dog sleeps.", "The cat eats.", "I drink water.", "We eat bread."]
        >>> classifier = multivec.classifier(texts, ["pets", "pets", "food", "food"], progress=False)
        >>> classifier.predict(["My dog", "Some water"])
        ['pets', 'food']
    """
    from multivec.data.io.labelled import Labelled, LabelledTableOptions
    from multivec.data.io.tables.columns import listed
    from multivec.jobs.classify.pipeline import TrainingOptions, train_classifier

    if unlabelled and (model is None or not isinstance(unlabelled, Mapping)):
        raise InputError('unlabelled texts need a model, and their language: --text de FILE (in Python, {"de": texts})')
    with reporting.shown(progress):
        reading = LabelledTableOptions(encoding, header, listed(label_column), listed(column))
        labelled = Labelled(texts, labels, reading, keeps_ids=suspects)
        space = None if model is None else space_of(model)
        language = _labelled_language(space, lang, labelled.file_lang)
        adapt_to: dict[str, Text] = {}
        if space and unlabelled:
            adapt_to = {choose_language(space, name): as_text(source, name) for name, source in unlabelled.items()}
        return train_classifier(labelled, language, space, adapt_to, TrainingOptions(balanced, sample_weight, suspects))


def _labelled_language(space: Space | None, lang: str | None, file_lang: str | None) -> str:
    """Choose the language of the labelled texts. Without a model they may be in any, so only `lang` names one."""
    if space is None:
        return UNNAMED if lang is None else checked_tag(lang)
    if not lang and len(space.languages) > 1:
        lang = marked_language(space, file_lang)
    return choose_language(space, lang or None)
