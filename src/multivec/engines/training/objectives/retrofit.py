"""Retrofitting (Faruqui et al., 2015) to the word links: each word is drawn to those it was most often linked to.

Other objectives leave a word among all its translations and their inflections. This makes the usual one the nearest.
"""

from collections.abc import Iterator

import numpy as np

from multivec.base.text.lines import slices
from multivec.data.vectors.storage import unit
from multivec.engines.alignment.tally import Tally
from multivec.engines.corpus.encoded import Bitext, Corpus, Side
from multivec.engines.training.layout import Job

_DOUBT = 2.0  # a pair linked this often gets half of the pull
_LEAST = 0.02
_MOST_PAIRS = 4_000_000
_LINES, _BLOCK = 20_000, 16_384


def _linked_words(side: Side, other: Side) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    if side.links is None:
        return
    for run in slices(side.lines.line_count, _LINES):
        starts = side.lines.starts[run.start : run.stop + 1]
        links = side.links[starts[0] : starts[-1]]
        places = np.repeat(other.lines.starts[run], np.diff(starts)) + links
        yield side.lines.tokens[starts[0] : starts[-1]][links >= 0], other.lines.tokens[places[links >= 0]]


def _pulls(job: Job, bitext: Bitext, lang: str, to: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of words, and how nearly each is the other's most frequent partner."""
    tally, sizes = Tally(_MOST_PAIRS), (job.languages[lang].size, job.languages[to].size)
    for sides in bitext.parts:
        for side, other in (sides, sides[::-1]):
            for words in _linked_words(side, other):
                first, second = (ids.astype(np.uint32) for ids in (words if side.lang == lang else words[::-1]))
                known = (first < sizes[0]) & (second < sizes[1])
                tally.add(first[known], second[known], np.full(known.sum(), 0.5, np.float32))  # half each way
    *pairs, counts = tally.largest(_MOST_PAIRS)
    pulls = job.settings.retrofit * counts / (counts + _DOUBT)
    for ids, size in zip(pairs, sizes, strict=True):
        most = np.zeros(size, counts.dtype)
        np.maximum.at(most, ids, counts)
        pulls *= counts / most[ids]
    strong = pulls > _LEAST
    return pairs[0][strong], pairs[1][strong], pulls[strong].astype(np.float32)


def retrofit(job: Job, weights: np.ndarray, corpus: Corpus) -> None:
    """Only directions change: a vector's length is its word's weight in a text."""
    moves = []
    for (lang, to), bitext in corpus.bitexts().items():
        first, second, pulls = _pulls(job, bitext, lang, to)
        first, second = first + job.languages[lang].inputs.start, second + job.languages[to].inputs.start
        moves += [(first, second, pulls), (second, first, pulls)]
    if not moves:
        return
    rows, partners, pulls = map(np.concatenate, zip(*moves, strict=True))
    pulls *= job.plasticity[rows]
    moved, places = np.unique(rows, return_inverse=True)
    directions = unit(weights[moved])
    for block in slices(len(rows), _BLOCK):
        np.add.at(directions, places[block], pulls[block, None] * unit(weights[partners[block]]))
    free = ~job.frozen[moved]
    weights[moved[free]] = (unit(directions) * np.linalg.norm(weights[moved], axis=1, keepdims=True))[free]
