"""Builds the nearest-neighbour graph that the page's map is drawn from.

Within a language, the edge to a word's neighbour of rank `r` weighs `1 / sqrt(r)`. Across languages the neighbours are
ranked by CSLS, and the edge weighs `1 / r`. Two words that are each other's best match get a much heavier edge too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from multivec.data.vectors.csls import by_csls_both_ways, mutual_best
from multivec.data.vectors.top_k import top_k
from multivec.jobs.explore.constants import NEIGHBOURS, TRANSLATION_WEIGHT


@dataclass(frozen=True, eq=False)
class NeighbourGraph:
    """Weighted edges between words, whose ids run through all the languages, one after another."""

    edges: np.ndarray  # a row of two words for each edge
    weights: np.ndarray  # one for each edge
    translations: np.ndarray  # rows of two words that are each other's best match in their two languages


def neighbour_graph(languages: Sequence[np.ndarray]) -> NeighbourGraph:
    """Join each word to its neighbours in every language. `languages` has a matrix of unit vectors for each."""
    offsets = np.cumsum([0, *map(len, languages)])  # the id of each language's first word
    edges = []
    weights = []
    translations = [np.empty((0, 2), np.int64)]

    def add_edges(source: int, target: int, neighbours: np.ndarray, weight_by_rank: np.ndarray) -> None:
        """Join each word of the language `source` to its row of `neighbours` in the language `target`."""
        word_count, neighbour_count = neighbours.shape
        words = np.repeat(np.arange(word_count), neighbour_count)
        edges.append(np.column_stack([words + offsets[source], neighbours.ravel() + offsets[target]]))
        weights.append(np.tile(weight_by_rank[:neighbour_count], word_count))

    ranks = np.arange(1, NEIGHBOURS + 1)
    for language, vectors in enumerate(languages):
        neighbours = top_k(vectors, vectors, NEIGHBOURS + 1).rows[:, 1:]  # the first is the word itself
        add_edges(language, language, neighbours, 1 / ranks**0.5)

    foreign_share = 1 / max(len(languages) - 1, 1)  # all other languages together pull as hard as a single one would
    for first, second in combinations(range(len(languages)), 2):
        forward, backward = by_csls_both_ways(languages[first], languages[second], NEIGHBOURS)
        add_edges(first, second, forward, foreign_share / ranks)
        add_edges(second, first, backward, foreign_share / ranks)
        mutual_pairs = mutual_best(forward, backward) + offsets[[first, second]]
        translations.append(mutual_pairs)
        edges.append(mutual_pairs)
        weights.append(np.full(len(mutual_pairs), foreign_share * TRANSLATION_WEIGHT))
    return NeighbourGraph(np.concatenate(edges), np.concatenate(weights), np.concatenate(translations))
