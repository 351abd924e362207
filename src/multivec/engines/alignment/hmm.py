"""Compute the posterior probabilities of word links, with a hidden Markov model in each direction (Vogel et al., 1996).

In one direction, each token of one side chooses a position on the other side, or none. An alignment's weight is

    the product over linked tokens of p(jump from the last linked position) * exp_pmi(token, chosen token)
    times the product over unlinked tokens of null_odds(token)

Jumps of up to MAX_JUMP positions have their own weights. One more weight is spread evenly over all positions. A link's
agreement is the product of its posteriors in the two directions (Liang et al., 2006).

Long pairs are decoded in pieces. A piece is a row of (first start, first length, second start, second length).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from multivec.base.text.lines import Lines, ranges, runs
from multivec.data.vectors.translation_table import JUMP_COUNT, MAX_JUMP
from multivec.engines.alignment import kernels
from multivec.engines.alignment.batch import Batch
from multivec.engines.alignment.forward_backward import WORK_MARGIN, WORK_ROWS

_MAX_PIECE = 512  # tokens of a side; cutting longer pairs keeps the time linear in their length
_CELLS_PER_CALL = 1 << 21  # a cell is one token of a piece's first side with one of its second
_MIN_AGREEMENT = 0.003  # weaker links are dropped
# `decode_drifting` cuts a long pair at a firm link that has enough others near it.
_FIRM_AGREEMENT = 0.5  # a link above this is firm
_CUT_RADIUS = 15  # another link is near if it is within this many tokens on both sides
_MIN_LINKS_AT_CUT = 6  # this many near links are enough, counting the link itself


def _prior_jumps() -> np.ndarray:
    """Make one direction's prior jump weights, which add up to 1.

    They peak at the jump +1, and fall geometrically on both sides of it. The jumps 0 and +1 get a little extra, and
    what remains goes to the jump to anywhere.
    """
    weights = 0.24 * 0.45 ** np.abs(np.arange(-MAX_JUMP, MAX_JUMP + 1) - 1.0)
    weights[MAX_JUMP : MAX_JUMP + 2] += 0.055
    return np.append(weights, 1 - weights.sum())


# Jump weights have a row for each direction: the jumps from -MAX_JUMP to MAX_JUMP, and then a jump to anywhere.
UNIFORM_JUMPS = np.array([[0] * JUMP_COUNT + [1]] * 2, np.float32)  # with these, the model is IBM Model 1
PRIOR_JUMPS = np.array([_prior_jumps()] * 2, np.float32)


class Emissions(Protocol):
    """The HMM's parameters for one batch. A tuple has a float32 array for each side, with a value for each token."""

    jumps: np.ndarray  # the jump weights
    null_odds: tuple[np.ndarray, np.ndarray]  # the odds that the token has no link
    novelty: tuple[np.ndarray, np.ndarray]  # 1 if nothing is known of the token, and nearer 0 the better it is known

    def exp_pmi(self, pieces: np.ndarray) -> np.ndarray:
        """Return float32 values for each first token with each second token: piece by piece, and row by row."""


class LexicalModel(Protocol):
    """A model of which words of two languages translate each other. It gives the HMM's parameters for any batch."""

    def emissions(self, first: Batch, second: Batch) -> Emissions: ...


@dataclass(frozen=True, eq=False)
class Candidates:
    """The possible links of a batch, in the order of their first tokens."""

    places: np.ndarray  # of the shape (2, links): each link's index into each side's `Lines.tokens`
    agreement: np.ndarray  # the product of the two directions' posteriors
    exp_pmi: np.ndarray  # the exp_pmi of the two tokens

    def partners(self, side: int, token_count: int, min_agreement: float) -> np.ndarray:
        """Give each token of a side the other end of its best link, or -1 if no link exceeds `min_agreement`."""
        links = np.flatnonzero(self.agreement > min_agreement)
        tokens, agreement = self.places[side, links], self.agreement[links]
        best_agreement = np.zeros(token_count, np.float32)
        np.maximum.at(best_agreement, tokens, agreement)
        is_best = agreement == best_agreement[tokens]
        partners = np.full(token_count, -1)
        np.maximum.at(partners, tokens[is_best], self.places[1 - side, links[is_best]])  # a tie goes to the later one
        return partners


def decode(
    emissions: Emissions,
    first: Lines,
    second: Lines,
    min_agreement: float = _MIN_AGREEMENT,
    max_piece: int = _MAX_PIECE,
) -> Candidates:
    """Find the links whose agreement exceeds `min_agreement`. A long pair is cut along its diagonal."""
    if _are_few_tokens(first, second, max_piece):
        return _decode_whole(emissions, first, second, min_agreement)
    return _decode_pieces(emissions, _diagonal_pieces(first, second, max_piece), min_agreement)


def decode_drifting(emissions: Emissions, first: Lines, second: Lines, min_agreement: float) -> Candidates:
    """Decode as `decode` does, but cut a long pair where its links lead. That reads such a pair about three times."""
    if _are_few_tokens(first, second, _MAX_PIECE):
        return _decode_whole(emissions, first, second, min_agreement)
    pairs = _whole_pairs(first, second)
    is_long = np.maximum(first.lengths, second.lengths) > _MAX_PIECE
    cut_pairs = [
        piece
        for pair in pairs[is_long]
        for piece in _pieces_along_links(emissions, starts=pair[::2], remaining=pair[1::2])
    ]
    pieces = _without_empty(np.vstack([pairs[~is_long], *cut_pairs]))
    return _decode_pieces(emissions, pieces[pieces[:, 0].argsort()], min_agreement)


def count_jumps(partners: np.ndarray, lines: Lines) -> np.ndarray:
    """Count the jumps between the partners of successive linked tokens, laid out like one row of jump weights."""
    linked = np.flatnonzero(partners >= 0)
    is_within_line = np.diff(lines.line_ids[linked]) == 0
    jumps = np.diff(partners[linked])[is_within_line]
    return np.bincount(np.where(np.abs(jumps) <= MAX_JUMP, jumps + MAX_JUMP, JUMP_COUNT), minlength=JUMP_COUNT + 1)


def _are_few_tokens(first: Lines, second: Lines, max_piece: int) -> bool:
    """Tell whether a whole batch is no longer than one piece may be, so that it needs no cutting at all."""
    return 0 < max(len(first.tokens), len(second.tokens)) <= max_piece


def _whole_pairs(first: Lines, second: Lines) -> np.ndarray:
    """Make one piece of each pair."""
    return np.array([first.starts[:-1], first.lengths, second.starts[:-1], second.lengths], np.int64).T.copy()


def _diagonal_pieces(first: Lines, second: Lines, max_piece: int) -> np.ndarray:
    """Cut both sides of each pair into the same number of equal parts, of at most `max_piece` tokens."""
    piece_counts = (np.maximum(first.lengths, second.lengths) + max_piece - 1) // max_piece
    lines = np.repeat(np.arange(len(piece_counts)), piece_counts)
    numbers = ranges(np.zeros_like(piece_counts), piece_counts)  # of each piece within its pair
    columns = []
    for side in (first, second):
        begins = side.lengths[lines] * numbers // piece_counts[lines]
        ends = side.lengths[lines] * (numbers + 1) // piece_counts[lines]
        columns += [side.starts[lines] + begins, ends - begins]
    return _without_empty(np.column_stack(columns).astype(np.int64))


def _pieces_along_links(emissions: Emissions, starts: np.ndarray, remaining: np.ndarray) -> Iterator[np.ndarray]:
    """Cut one long pair. `starts` and `remaining` have each side's first token and number of tokens.

    A window of the next tokens is decoded. The piece ends where firm links are densest in the window's far half, or on
    the diagonal if there are too few.
    """
    half_window = _MAX_PIECE // 2
    while remaining.max() > _MAX_PIECE and remaining.min():
        window = np.column_stack([starts, remaining.clip(max=_MAX_PIECE)]).reshape(1, 4)
        links = _decode_pieces(emissions, window, _FIRM_AGREEMENT).places.T - starts
        far_links = links[links.max(axis=1) >= half_window]
        links_nearby = (np.abs(far_links[:, None] - links).max(axis=2) <= _CUT_RADIUS).sum(axis=1)
        if links_nearby.max(initial=0) >= _MIN_LINKS_AT_CUT:
            lengths = far_links[links_nearby.argmax()]
        else:
            lengths = remaining * half_window // remaining.max()
        yield np.column_stack([starts, lengths]).ravel()
        starts, remaining = starts + lengths, remaining - lengths
    yield np.column_stack([starts, remaining]).ravel()


def _cell_counts(pieces: np.ndarray) -> np.ndarray:
    return pieces[:, 1] * pieces[:, 3]  # the two sides' lengths


def _without_empty(pieces: np.ndarray) -> np.ndarray:
    return pieces[_cell_counts(pieces) > 0]


def _decode_whole(emissions: Emissions, first: Lines, second: Lines, min_agreement: float) -> Candidates:
    longest_side = max(len(first.tokens), len(second.tokens))
    places, values = _agreed_links(emissions, _whole_pairs(first, second), longest_side, min_agreement)
    return Candidates(places, values[0], values[1])


def _decode_pieces(emissions: Emissions, pieces: np.ndarray, min_agreement: float) -> Candidates:
    longest_side = int(pieces[:, 1::2].max(initial=0))
    links = [(np.empty((2, 0), np.int64), np.empty((2, 0), np.float32))]
    for run in runs(_cell_counts(pieces), _CELLS_PER_CALL):
        links.append(_agreed_links(emissions, pieces[run], longest_side, min_agreement))
    places, values = map(np.hstack, zip(*links, strict=True))
    return Candidates(places, *values)


def _agreed_links(
    emissions: Emissions, pieces: np.ndarray, longest_side: int, min_agreement: float
) -> tuple[np.ndarray, np.ndarray]:
    """Run the kernel once. Return the links' places, and a row each of their agreement and their exp_pmi."""
    width = kernels.row_width.py_func(longest_side)  # type: ignore[attr-defined]
    # The kernel needs each direction's emissions and posteriors, and some rows for the forward-backward algorithm.
    work = np.empty((4, width * width), np.float32), np.empty((WORK_ROWS, width + WORK_MARGIN), np.float32)
    jumps = np.array(emissions.jumps, np.float32)
    exp_pmi = emissions.exp_pmi(pieces)
    places, values = np.empty((2, len(exp_pmi)), np.int64), np.empty((2, len(exp_pmi)), np.float32)
    count = kernels.agreed_links(
        pieces, exp_pmi, *emissions.null_odds, jumps, np.float32(min_agreement), *work, places, values
    )
    return places[:, :count].copy(), values[:, :count].copy()  # A copy frees the rest of the array.
