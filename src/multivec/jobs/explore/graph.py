"""The neighbour graph that the map is drawn from. Words are numbered through all languages, one after another."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from multivec.data.vectors.csls import by_csls_both_ways, mutual_best
from multivec.data.vectors.top_k import top_k

NEIGHBOURS = 10
_TRANSLATION_WEIGHT = 16.0  # a nearest neighbour has 1


@dataclass(frozen=True, eq=False)
class Graph:
    edges: np.ndarray  # a row of two words for each edge
    weights: np.ndarray
    translations: np.ndarray  # rows of two words that are each other's best match in their two languages


def neighbour_graph(languages: Sequence[np.ndarray]) -> Graph:
    """Join each word to its neighbours in every language, and most firmly to its translations."""
    starts = np.cumsum([0, *map(len, languages)])
    edges, weights, translations = [], [], [np.empty((0, 2), np.int64)]

    def join(source: int, target: int, rows: np.ndarray, by_rank: np.ndarray) -> None:
        heads = np.repeat(np.arange(len(rows)), rows.shape[1])
        edges.append(np.column_stack([heads + starts[source], rows.ravel() + starts[target]]))
        weights.append(np.tile(by_rank[: rows.shape[1]], len(rows)))

    ranks = np.arange(1, NEIGHBOURS + 1)
    for index, points in enumerate(languages):
        join(index, index, top_k(points, points, NEIGHBOURS + 1).rows[:, 1:], 1 / ranks**0.5)
    share = 1 / max(len(languages) - 1, 1)  # all other languages together pull as hard as a single one would
    for first, second in combinations(range(len(languages)), 2):
        forth, back = by_csls_both_ways(languages[first], languages[second], NEIGHBOURS)
        join(first, second, forth, share / ranks)
        join(second, first, back, share / ranks)
        mutual = mutual_best(forth, back)
        translations.append(mutual + starts[[first, second]])
        edges.append(translations[-1])
        weights.append(np.full(len(mutual), share * _TRANSLATION_WEIGHT))
    return Graph(np.concatenate(edges), np.concatenate(weights), np.concatenate(translations))
