"""Run mining on two texts: embed their lines, propose candidates, and keep those that are probably translations.

A candidate's log odds are a prior from its margin, plus the evidence of its words and of its names. By default a
candidate is kept if they are above 0, unless one with higher odds has taken one of its lines.
"""

import math
import re
from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

import numpy as np

from multivec.base.checks import check_threshold
from multivec.base.errors import InputError, MissingExtraError, warn
from multivec.base.system import progress
from multivec.base.system.machine import usable_cores
from multivec.base.text.inline import masked
from multivec.data.io.sources import Opened
from multivec.data.space import Space
from multivec.data.vectors.storage import inverse_lengths
from multivec.data.vectors.top_k import Neighbours, top_k_both_ways
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.bitext.score import PairScorer
from multivec.engines.embedding.texts import embed
from multivec.jobs.mine import constants
from multivec.jobs.mine.evidence import name_evidence, word_evidence
from multivec.jobs.mine.margins import NEIGHBOURS, candidate_pairs, margin_scale, one_to_one
from multivec.jobs.mine.results import Match, Mined

_LETTER = re.compile(r"[^\W\d_]")
_NOT_ALPHANUMERIC = re.compile(r"\W+")

_Search = Callable[[np.ndarray, np.ndarray, int, Callable[[float], object]], tuple[Neighbours, Neighbours]]


class _NumberedLines(NamedTuple):
    line_numbers: list[int]  # from 1
    texts: list[str]


class _EmbeddedLines(NamedTuple):
    """The distinct lines of one text that have a word which the model knows."""

    lines: _NumberedLines
    vectors: np.ndarray  # of unit length
    fingerprints: np.ndarray  # a hash of the letters and digits, which an untranslated copy shares


def mine(space: Space, first_text: Opened, second_text: Opened, threshold: float | None = None) -> Mined:
    """Find the lines that translate each other.

    With a `threshold`, every candidate with at least that margin is kept, unless it is a copy, is in the wrong language
    or loses a line to a better candidate.
    """
    check_threshold(threshold)
    langs = [*first_text.langs, *second_text.langs]
    first, second, forward, backward = _nearest_lines(space, first_text, second_text)
    pairs, margins = candidate_pairs(forward, backward, space.dim)
    scale = margin_scale(pairs, margins, forward, backward, space.dim)

    scorer = PairScorer(WordAligner.of(space, *langs), noise=0.5)  # even prior odds, as the margin gives the prior
    prior = constants.LOG_ODDS_PER_UNIT * (margins - scale.threshold) / scale.unit
    min_margin = scale.threshold
    if scorer.has_table:  # with a learned translation table, the words can overrule the margin
        prior += constants.LOG_ODDS_AT_THRESHOLD + constants.LOG_ODDS_IF_ALL_PAIRED * scale.paired_share
        min_margin -= constants.MAX_BELOW_THRESHOLD * scale.unit
    is_plausible = margins > min_margin if threshold is None else margins >= threshold
    pairs, margins = pairs[is_plausible], margins[is_plausible]
    log_odds = prior[is_plausible] + word_evidence(scorer, first.texts, second.texts, pairs)
    log_odds += name_evidence(scorer.aligner, first.texts, second.texts, pairs)

    kept = np.flatnonzero(log_odds > (0 if threshold is None else -np.inf))
    kept = kept[one_to_one(pairs[kept], log_odds[kept])]
    kept = kept[np.argsort(-margins[kept], kind="stable")]
    matches = [
        Match(margin, first.line_numbers[i], second.line_numbers[j], first.texts[i], second.texts[j])
        for margin, (i, j) in zip(margins[kept].tolist(), pairs[kept].tolist(), strict=True)
    ]
    lowest = f", with margins down to {matches[-1].score:.3f}" if matches else ""
    progress.note(f"Found {len(matches):,} pairs{lowest}.")
    return Mined(matches, langs)


def _nearest_lines(
    space: Space, first_text: Opened, second_text: Opened
) -> tuple[_NumberedLines, _NumberedLines, Neighbours, Neighbours]:
    """Return the lines of both texts that can be compared, and the neighbours of each text's lines in the other."""
    first_lines, second_lines = _distinct_lines(first_text), _distinct_lines(second_text)
    search = _choose_search(len(first_lines.texts), len(second_lines.texts), space.dim)
    first, second = _embed_lines(space, first_lines, first_text), _embed_lines(space, second_lines, second_text)
    with progress.task("Mining", len(first.vectors), "lines") as task:
        # One more neighbour is sought, in case a line's nearest is its untranslated copy.
        forward, backward = search(first.vectors, second.vectors, NEIGHBOURS + 1, task.advance)
    return first.lines, second.lines, _without_copies(forward, first, second), _without_copies(backward, second, first)


def _distinct_lines(text: Opened) -> _NumberedLines:
    """Read the lines that have a letter. Repeats are dropped, since they lower the margin."""
    lines, seen = _NumberedLines([], []), set()
    for number, (line,) in enumerate(text.texts(), 1):
        normalised = " ".join(line.lower().split())
        if normalised not in seen and _LETTER.search(masked(line)):
            seen.add(normalised)
            lines.line_numbers.append(number)
            lines.texts.append(line)
    return lines


def _choose_search(first_count: int, second_count: int, dim: int) -> _Search:
    """Search exactly unless both texts are large. If Faiss is missing then, say how long exact search will take."""
    products = first_count * second_count
    if products <= constants.MAX_EXACT_PRODUCTS_PER_LINE * (first_count + second_count):
        return top_k_both_ways
    sizes = f"{first_count:,} and {second_count:,} lines"
    try:
        from multivec.jobs.mine.approximate import approximate_top_k_both_ways
    except MissingExtraError as error:
        minutes = math.ceil(products * dim / (constants.EXACT_OPERATIONS_PER_SECOND * usable_cores() * 60))
        warn(f"exact search among {sizes} will take roughly {minutes:,} min. Approximate search is faster, but {error}")
        return top_k_both_ways
    progress.note(f"Searching {sizes} with an approximate index.")
    return approximate_top_k_both_ways


def _embed_lines(space: Space, lines: _NumberedLines, text: Opened) -> _EmbeddedLines:
    lang = text.langs[0]
    vectors = embed(space, map(masked, lines.texts), lang)
    vectors *= inverse_lengths(vectors)[:, None]
    has_vector = np.asarray(vectors.any(axis=1))
    if not has_vector.any():
        raise InputError(
            f"{text.name} has no line with a word that the model knows in {lang}; "
            "name the two texts' languages with --lang and --to (in Python, lang= and to=)"
        )
    if not has_vector.all():
        lines = _NumberedLines(list(compress(lines.line_numbers, has_vector)), list(compress(lines.texts, has_vector)))
        vectors = vectors[has_vector]
    fingerprints = np.array([hash(_NOT_ALPHANUMERIC.sub("", line.lower())) for line in lines.texts])
    return _EmbeddedLines(lines, vectors, fingerprints)


def _without_copies(neighbours: Neighbours, queries: _EmbeddedLines, targets: _EmbeddedLines) -> Neighbours:
    is_copy = targets.fingerprints[neighbours.rows] == queries.fingerprints[:, None]
    return neighbours.reranked(np.where(is_copy, np.float32(0), neighbours.scores), NEIGHBOURS)
