"""The translations between two unaligned texts, by ratio margin (Artetxe and Schwenk, 2019) and by the scorer."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from multivec.base.checks import check_threshold
from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.text.inline import masked
from multivec.base.text.lines import slices
from multivec.base.text.scan import scan
from multivec.base.text.tokenizers import has_letter
from multivec.data.io.parallel_output import FoundPairs, Row
from multivec.data.io.sources import Opened
from multivec.data.space import Space
from multivec.data.vectors.storage import inverse_lengths
from multivec.data.vectors.top_k import Neighbours, top_k_both_ways
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.bitext.score import PairScorer
from multivec.engines.embedding.texts import embed

_LETTER, _NO_WORD = re.compile(r"[^\W\d_]"), re.compile(r"\W+")
_K = 4  # neighbours that a pair's cosine is compared with
_RUNNERS_UP = 8
_CHANCE = np.array([2.75, 2.41, 2.23, 2.1, 2.0, 1.92, 1.85, 1.79, 1.73], np.float32)  # the best of 200 normal draws
_CLOSE = 0.9  # of a line's best margin, for a candidate to be checked
_CHECKED_TOGETHER = 5000
# Log odds: for each unit of margin above the threshold, at the threshold, and for a changed number or placeholder.
_BY_MARGIN, _AT_THRESHOLD, _CHANGED = 1.0, -3.5, -10.0
_SHARED_NAME, _LOST_NAME = 1.0, -3.0  # the second for each side that has a name which the other lacks
_IF_ALL_PAIRED = 8.0  # where every line has a partner, a doubtful pair is mostly a free translation
_MOST_EVIDENCE = 12.0  # log odds from the scorer
_BELOW = 2.5  # units below the threshold, from which it can still lift a pair


class Match(NamedTuple):
    score: float  # the pair's cosine over the mean cosine of both lines' nearest neighbours
    first_line: int  # from 1
    second_line: int
    first_text: str
    second_text: str


class Mined(FoundPairs[Match]):
    """Best first, and no line twice."""

    def _rows(self) -> Iterator[Row]:
        return (Row(one.first_text, one.second_text, one.score, f"{one.first_line}:{one.second_line}") for one in self)

    def _table(self, format: str) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
        return Match._fields, (match._replace(score=round(match.score, 4)) for match in self)


class _Distinct(NamedTuple):
    lines: list[int]
    texts: list[str]
    vectors: np.ndarray
    wordings: np.ndarray  # a hash of the letters and digits


def mine(space: Space, first: Opened, second: Opened, threshold: float | None = None) -> Mined:
    """Of a repeated line only the first is used. The default threshold suits the texts."""
    check_threshold(threshold)
    one, other = _distinct(space, first), _distinct(space, second)
    with progress.task("Mining", len(one.lines), "lines") as task:
        found = top_k_both_ways(one.vectors, other.vectors, _RUNNERS_UP + 2, task.advance)
    forward, backward = _without_copies(found[0], one, other), _without_copies(found[1], other, one)
    pairs, margins = _candidates(forward, backward, space.dim)
    usual, unit, clear = _usual_threshold(margins[_one_to_one(pairs, margins)], forward, backward, space.dim)
    judge = PairScorer(WordAligner.of(space, *first.langs, *second.langs), noise=0.5)
    prior = _BY_MARGIN * (margins - usual) / unit + (_AT_THRESHOLD + _IF_ALL_PAIRED * clear) * judge.has_table
    plausible = margins > usual - _BELOW * unit * judge.has_table if threshold is None else margins >= threshold
    pairs, margins = pairs[plausible], margins[plausible]
    odds = prior[plausible] + _evidence(judge, [(one.texts[i], other.texts[j]) for i, j in pairs.tolist()])
    odds += _by_names(judge.pairing, one, other, pairs)
    kept = np.flatnonzero(odds > (0 if threshold is None else -np.inf))
    kept = kept[_one_to_one(pairs[kept], odds[kept])]
    kept = kept[np.argsort(-margins[kept], kind="stable")]
    progress.note(
        f"Found {len(kept):,} pairs" + (f", with margins down to {margins[kept[-1]]:.3f}." if len(kept) else ".")
    )
    matches = [
        Match(margin, one.lines[i], other.lines[j], one.texts[i], other.texts[j])
        for margin, (i, j) in zip(margins[kept].tolist(), pairs[kept].tolist(), strict=True)
    ]
    return Mined(matches, [*first.langs, *second.langs])


def _evidence(judge: PairScorer, pairs: list[tuple[str, str]]) -> np.ndarray:
    """What each pair's words add to its log odds. A copy, or a side in another language, rules it out."""
    blocks = (
        ["".join(f"{pair[side]}\n" for pair in pairs[run]) for side in (0, 1)]
        for run in slices(len(pairs), _CHECKED_TOGETHER)
    )
    evidence = [np.empty(0)]
    with progress.task("Checking", len(pairs), "pairs") as task:
        for found in judge.pairing.stream(blocks, judge.findings):
            good, wrong, *cut, copied, foreign_first, foreign_second = found.chances + 1e-30
            by_words = np.log(good / (wrong + sum(cut))).clip(-2 * _MOST_EVIDENCE, _MOST_EVIDENCE) * judge.has_table
            by_words += _CHANGED * (found.changed_numbers | found.changed_placeholders)
            evidence.append(np.where(copied + foreign_first + foreign_second > good, -np.inf, by_words))
            task.advance(len(good))
    return np.concatenate(evidence)


def _by_names(pairing: WordAligner, one: _Distinct, other: _Distinct, pairs: np.ndarray) -> np.ndarray:
    """More log odds. A word that both texts have and the model lacks is a name, which a translation carries over."""
    blocks = ("".join(f"{masked(line)}\n" for line in side.texts) for side in (one, other))
    sides = list(map(scan, blocks, pairing.turned(pairing.rules)))
    names = set(filter(has_letter, {*sides[0].words} & {*sides[1].words}))
    names = {name for name in names if not any(name in lookup.language.vocabulary.rows for lookup in pairing.lookups)}
    held = [defaultdict[int, set[str]](set) for _ in sides]
    for (words, lines), of_line in zip(sides, held, strict=True):
        named = lines.where(np.array([word in names for word in words], bool)[lines.tokens])
        for line, token in zip(named.owners.tolist(), named.tokens.tolist(), strict=True):
            of_line[line].add(words[token].lower())

    def odds(i: int, j: int) -> float:
        first, second = held[0][i], held[1][j]
        lone = ((first - second, other.texts[j]), (second - first, one.texts[i]))
        lost = sum(any(name not in text.lower() for name in own) for own, text in lone)  # it may have an ending there
        return _SHARED_NAME * bool(first & second) + _LOST_NAME * lost

    return np.array([odds(i, j) for i, j in pairs.tolist()])


def _without_copies(found: Neighbours, own: _Distinct, other: _Distinct) -> Neighbours:
    """A line's untranslated copy would be its nearest neighbour. It goes last, as if nothing were alike in it."""
    scores = np.where(other.wordings[found.rows] == own.wordings[:, None], np.float32(0), found.scores)
    return found.reranked(scores, _RUNNERS_UP + 1)


def _distinct(space: Space, text: Opened) -> _Distinct:
    """The distinct lines that have a known word. Copies would be each other's neighbours and leave no margin."""
    lang, distinct = text.langs[0], dict[str, tuple[int, str]]()
    for number, (line,) in enumerate(text.texts(), 1):
        if _LETTER.search(masked(line)):
            distinct.setdefault(" ".join(line.lower().split()), (number, line))
    found = list(distinct.values())
    del distinct
    vectors = embed(space, (masked(line) for _, line in found), lang)
    vectors *= inverse_lengths(vectors)[:, None]
    known = vectors.any(axis=1)
    if not known.any():
        raise InputError(f"{text.name} has no line with a word that the model knows in {lang}; check the languages")
    if not known.all():
        found, vectors = [found[row] for row in np.flatnonzero(known)], vectors[known]
    wordings = np.array([hash(_NO_WORD.sub("", line.lower())) for _, line in found])
    return _Distinct([number for number, _ in found], [line for _, line in found], vectors, wordings)


def _neighbourhood(found: Neighbours, dim: int) -> np.ndarray:
    """Imaginary unrelated lines join the neighbours, so that a ratio means something in a text of a few lines too."""
    chance = np.broadcast_to(_CHANCE * min(0.2, dim**-0.5), (len(found.scores), len(_CHANCE)))
    return np.sort(np.hstack([found.scores, chance]))[:, ::-1][:, : _RUNNERS_UP + 1]


def _candidates(forward: Neighbours, backward: Neighbours, dim: int) -> tuple[np.ndarray, np.ndarray]:
    """Each line of either side proposes its best partner, and any that are nearly as good. With their margins."""
    ahead, behind = (_neighbourhood(found, dim)[:, :_K].mean(axis=1) for found in (forward, backward))
    proposals, scores = [], []
    for found, own, other, step in ((forward, ahead, behind, 1), (backward, behind, ahead, -1)):
        ratios = 2 * found.scores / (own[:, None] + other[found.rows])
        lines, ranks = np.nonzero((ratios >= _CLOSE * ratios.max(axis=1, keepdims=True)) & (ratios > 0))
        proposals.append(np.column_stack([lines, found.rows[lines, ranks]][::step]))
        scores.append(ratios[lines, ranks])
    pairs = np.concatenate(proposals).astype(np.int64)
    distinct = np.unique(pairs[:, 0] << 32 | pairs[:, 1], return_index=True)[1]
    return pairs[distinct], np.concatenate(scores)[distinct]


def _one_to_one(pairs: np.ndarray, merits: np.ndarray) -> list[int]:
    """Which pairs are left if each line goes to its best."""
    order = np.argsort(-merits, kind="stable")
    firsts, seconds, kept = set(), set(), []
    for index, i, j in zip(order.tolist(), *pairs[order].T.tolist(), strict=True):
        if i not in firsts and j not in seconds:
            firsts.add(i)
            seconds.add(j)
            kept.append(index)
    return kept


def _usual_threshold(margins: np.ndarray, forward: Neighbours, backward: Neighbours, dim: int) -> tuple[float, ...]:
    """Strict where few lines have a partner, lenient where most do; the unit that it is in; and that share of lines.

    Margins shrink as texts grow and differ between models, but so does the margin of a line's second-best neighbour
    over those after it. In that unit, pairs that only happen to be each other's best are spread alike everywhere,
    and a margin above 2 is mostly a translation. The factors were fitted for F1 on pairs held out of training.
    """
    runners_up = [_neighbourhood(found, dim)[:, 1:] for found in (forward, backward)]
    unit = np.mean([np.median(cosines[:, 0] / cosines.mean(axis=1) - 1) for cosines in runners_up])
    shorter, longer = sorted((len(forward.rows), len(backward.rows)))
    clear = (np.count_nonzero(margins > 1 + 2 * unit) + 0.1) / shorter
    threshold = 1 + unit * (0.4 * math.log(longer / shorter) - 1.1 * math.log(clear))
    return float(threshold), max(float(unit), 1e-3), float(clear)
