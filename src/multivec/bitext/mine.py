"""The translations between two unaligned texts, by ratio margin (Artetxe and Schwenk, 2019)."""

import math
from typing import NamedTuple

import numpy as np

from multivec.checks import check_threshold
from multivec.embedding.texts import embed
from multivec.errors import InputError
from multivec.inputs.sources import Opened
from multivec.space import Space
from multivec.system import progress
from multivec.vectors.storage import inverse_lengths
from multivec.vectors.top_k import Neighbours, top_k_both_ways

_K = 4  # neighbours that a pair's cosine is compared with
_RUNNERS_UP = 8
_CHANCE = np.array([2.75, 2.41, 2.23, 2.1, 2.0, 1.92, 1.85, 1.79, 1.73], np.float32)  # the best of 200 normal draws


class Match(NamedTuple):
    score: float  # the pair's cosine over the mean cosine of both lines' nearest neighbours
    first_line: int  # from 1
    second_line: int
    first_text: str
    second_text: str


class _Distinct(NamedTuple):
    lines: list[int]
    texts: list[str]
    vectors: np.ndarray


def mine(space: Space, first: Opened, second: Opened, threshold: float | None = None) -> list[Match]:
    """Best first, no line twice. Of a repeated line only the first is used. The default threshold suits the texts."""
    check_threshold(threshold)
    one, other = (_distinct(space, text, text.langs[0]) for text in (first, second))
    with progress.task("Mining", len(one.lines), "lines") as task:
        forward, backward = top_k_both_ways(one.vectors, other.vectors, _RUNNERS_UP + 1, task.advance)
    pairs, margins = best_pairs(forward, backward, space.dim)
    if threshold is None:
        threshold = choose_threshold(margins, forward, backward, space.dim)
    kept = margins >= threshold
    progress.note(f"Found {kept.sum():,} pairs with a margin of at least {threshold:.3f}.")
    return [
        Match(margin, one.lines[i], other.lines[j], one.texts[i], other.texts[j])
        for margin, (i, j) in zip(margins[kept].tolist(), pairs[kept].tolist(), strict=True)
    ]


def _distinct(space: Space, text: Opened, lang: str) -> _Distinct:
    """The distinct lines that have a known word. Copies would be each other's neighbours and leave no margin."""
    distinct: dict[str, tuple[int, str]] = {}
    for number, (line,) in enumerate(text.texts(), 1):
        if key := " ".join(line.lower().split()):
            distinct.setdefault(key, (number, line))
    found = list(distinct.values())
    del distinct
    vectors = embed(space, (line for _, line in found), lang)
    vectors *= inverse_lengths(vectors)[:, None]
    known = vectors.any(axis=1)
    if not known.any():
        raise InputError(f"{text.name} has no line with a word that the model knows in {lang}; check the languages")
    if not known.all():
        found, vectors = [found[row] for row in np.flatnonzero(known)], vectors[known]
    return _Distinct([number for number, _ in found], [line for _, line in found], vectors)


def _neighbourhood(found: Neighbours, dim: int) -> np.ndarray:
    """Imaginary unrelated lines join the neighbours, so that a ratio means something in a text of a few lines too."""
    chance = np.broadcast_to(_CHANCE * min(0.2, dim**-0.5), (len(found.scores), len(_CHANCE)))
    return np.sort(np.hstack([found.scores, chance]))[:, ::-1][:, : _RUNNERS_UP + 1]


def best_pairs(forward: Neighbours, backward: Neighbours, dim: int) -> tuple[np.ndarray, np.ndarray]:
    """Each line of either side proposes its best partner; a line goes to the proposal with the highest margin."""
    ahead, behind = (_neighbourhood(found, dim)[:, :_K].mean(axis=1) for found in (forward, backward))
    proposals, scores = [], []
    for found, own, other, step in ((forward, ahead, behind, 1), (backward, behind, ahead, -1)):
        ratios = 2 * found.scores[:, :_K] / (own[:, None] + other[found.rows[:, :_K]])
        lines, best = np.arange(len(own)), ratios.argmax(axis=1)
        proposals.append(np.column_stack([lines, found.rows[lines, best]][::step]))
        scores.append(ratios[lines, best])
    pairs, margins = np.concatenate(proposals), np.concatenate(scores)
    order = np.argsort(-margins, kind="stable")
    firsts, seconds, kept = set(), set(), []
    for index, i, j in zip(order.tolist(), *pairs[order].T.tolist(), strict=True):
        if i not in firsts and j not in seconds:
            firsts.add(i)
            seconds.add(j)
            kept.append(index)
    return pairs[kept], margins[kept]


def choose_threshold(margins: np.ndarray, forward: Neighbours, backward: Neighbours, dim: int) -> float:
    """Strict where few lines have a partner, lenient where most do.

    Margins shrink as texts grow and differ between models, but so does the margin of a line's second-best neighbour
    over those after it. In that unit, pairs that only happen to be each other's best are spread alike everywhere,
    and a margin above 2 is mostly a translation. The factors were fitted for F1 on pairs held out of training.
    """
    runners_up = [_neighbourhood(found, dim)[:, 1:] for found in (forward, backward)]
    unit = np.mean([np.median(cosines[:, 0] / cosines.mean(axis=1) - 1) for cosines in runners_up])
    shorter, longer = sorted((len(forward.rows), len(backward.rows)))
    clear = (np.count_nonzero(margins > 1 + 2 * unit) + 0.1) / shorter
    return float(1 + unit * (0.4 * math.log(longer / shorter) - 1.1 * math.log(clear)))
