"""Find the rows that the new weight matrix takes from a continued model, and how freely each of them may move."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from multivec.data.space import Space
from multivec.data.vectors.storage import Rows, Storage
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.training.layout import ModelLayout
from multivec.engines.training.objectives.anchor import word_plasticity

# A vector file has no counts, so they are estimated by Zipf's law, from 100 for its last word. That suits published
# vectors of at least this many words. A smaller file's estimates are scaled down in proportion.
_PUBLISHED_WORDS = 400_000
# The lowest such scale. It gives the last word a count of 5, which is the usual min_count.
_MIN_COUNT_SCALE = 0.05


class InheritedRows(NamedTuple):
    """Rows of the new weight matrix, and the continued model's values for them."""

    rows: Rows
    values: Storage
    plasticity: np.ndarray | float  # from 0 (frozen) to 1 (free to move); see `objectives/anchor.py`


def inherit_rows(
    layout: ModelLayout, vocabularies: dict[str, Vocabulary], start: Space
) -> tuple[ModelLayout, list[InheritedRows]]:
    """Return the layout with each row's plasticity set, and the rows that start from the continued model's values."""
    inherited = list(_inherited_rows(layout, vocabularies, start))
    plasticity = layout.plasticity.copy()
    for old in inherited:
        plasticity[old.rows] = old.plasticity
    return layout.with_plasticity(plasticity), inherited


def _old_counts(vocabulary: Vocabulary) -> np.ndarray:
    """Return each word's count in the continued model's text, or an estimate if the model is a vector file."""
    # A file with a round number of words was probably cut from a larger one, so its text was not small.
    was_cut = len(vocabulary) % 1000 == 0
    if vocabulary.counts is not None or was_cut:
        return vocabulary.frequencies
    return vocabulary.frequencies * np.clip(len(vocabulary) / _PUBLISHED_WORDS, _MIN_COUNT_SCALE, 1)


def _inherited_rows(layout: ModelLayout, vocabularies: dict[str, Vocabulary], start: Space) -> Iterator[InheritedRows]:
    """Yield each range of inherited rows. Tree nodes and n-grams serve many words, and take their mean plasticity."""
    settings, mean_plasticities = layout.settings, []
    for lang, old in start.languages.items():
        language, weights, old_size = layout.languages[lang], old.weights, len(old.vocabulary)
        if settings.freeze:
            plasticity = np.zeros(old_size)
        else:
            plasticity = word_plasticity(language.counts, _old_counts(old.vocabulary), settings.anchor)
        mean_plasticities.append(float(plasticity.mean()))

        first_input, first_output = language.inputs.start, language.outputs.start
        yield InheritedRows(slice(first_input, first_input + old_size), weights.input, plasticity)
        if settings.negative and weights.output:
            yield InheritedRows(slice(first_output, first_output + old_size), weights.output, plasticity)
        if weights.nodes and language.tree is weights.tree:
            yield InheritedRows(language.nodes, weights.nodes, mean_plasticities[-1])
        if old.subwords and settings.subwords:
            # A language from `map` has its own n-grams. A new word starts from its out-of-vocabulary vector.
            vectors = old.subwords.compose(vocabularies[lang].words[old_size:])
            nonzero = np.flatnonzero(vectors.any(axis=1))
            yield InheritedRows(first_input + old_size + nonzero, Storage(vectors[nonzero]), 1.0)

    if layout.subwords and start.subwords:
        old_hashes, hashes = start.subwords.index.hashes, layout.subwords.index.hashes
        rows: Rows = layout.subwords.rows
        if hashes is not None and old_hashes is not None:  # New n-grams were sorted in among the old ones.
            rows = layout.subwords.rows.start + hashes.searchsorted(old_hashes)
        yield InheritedRows(rows, start.subwords.vectors, min(mean_plasticities))
