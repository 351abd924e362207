"""Align passages that stand elsewhere in the translation, as the entries of an alphabetical list do.

A path through the band is monotonic, so it leaves a moved passage without links on both sides. Such passages are
matched by the rare words that they share, and each match is aligned like two documents of its own. That is repeated
with what remains. Where a new link and an old one claim the same sentence, the one with the higher score keeps it.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from multivec.base.text.lines import ranges
from multivec.jobs.pair import constants
from multivec.jobs.pair.anchors import anchored_band, shared_rare_words
from multivec.jobs.pair.band import Beads
from multivec.jobs.pair.crf import Lattice, standalone_scores
from multivec.jobs.pair.first_pass import AlignmentProblem, run_first_pass

_UNLINKED = -1
_Match = tuple[tuple[int, int], tuple[int, int]]  # the start and the end of a passage on each side


def with_moved_passages(problem: AlignmentProblem, path: Beads) -> Beads:
    """Add the links of moved passages to a monotonic path. The result is in the first document's order."""
    assignment = _LinkOfSentence(problem, path)
    if not all(map(len, assignment.open_passages(None))):  # a move leaves an unlinked passage on both sides
        return path
    points = shared_rare_words(problem.first, problem.second, problem.lexicon.translations)
    tried: set[_Match] = set()
    _align_open_passages(problem, assignment, points, tried, doubt_links=False)
    # Once the order is known to differ, the path may also have linked passages that only look alike, as tables do.
    if not assignment.is_monotonic:
        _align_open_passages(problem, assignment, points, tried, doubt_links=True)
    return assignment.beads()


class _LinkOfSentence:
    """Records the link that each sentence belongs to. Links get their ids in the order in which they are offered."""

    def __init__(self, problem: AlignmentProblem, path: Beads) -> None:
        links = path.without_gaps()
        self._problem = problem
        self._path = path
        self._offered = [links]
        self._sentences = _sentence_slices(links)  # for each link
        self._scores: list[float] = []  # for each link; most documents never need them
        # For each side, this has the id of each sentence's link, or _UNLINKED.
        self._link_ids = [np.full(document.sentence_count, _UNLINKED) for document in problem.documents]
        for link_ids, starts, sizes in zip(self._link_ids, links.starts, links.sizes, strict=True):
            link_ids[ranges(starts, sizes)] = np.repeat(np.arange(links.bead_count), sizes)

    @property
    def is_monotonic(self) -> bool:
        first, second = (_without_repeats(link_ids[link_ids != _UNLINKED]) for link_ids in self._link_ids)
        return np.array_equal(first, second)

    def open_passages(self, points: sparse.coo_array | None) -> list[np.ndarray]:
        """Find each side's passages that may belong elsewhere, as rows of (start, end).

        A sentence is suspect if it has no link. If `points` (see anchors.py) are given, it is also suspect if a point
        outside its link is much stronger than any inside. A passage may then also include linked sentences that have
        no point inside their link.
        """
        passages = []
        for side, link_ids in enumerate(self._link_ids):
            is_suspect = is_open = link_ids == _UNLINKED
            if points is not None:
                outside, inside = self._strongest_points(points, side)
                is_suspect = is_suspect | (outside > constants.OUTSIDE_WEIGHT_RATIO * inside)
                is_open = is_suspect | (inside == 0)
            # The places where `is_open` changes are the starts and ends of its runs, in turn.
            runs = np.flatnonzero(np.diff(is_open, prepend=False, append=False)).reshape(-1, 2)
            suspects_before = np.append(0, is_suspect.cumsum())
            suspects = suspects_before[runs[:, 1]] - suspects_before[runs[:, 0]]
            passages.append(runs[suspects >= constants.MIN_MOVED_SENTENCES])
        return passages

    def widened(self, match: _Match) -> np.ndarray:
        """Extend two passages over their edges, which a neighbouring link may have taken by mistake.

        Two passages that follow the same link have not moved, so the path has judged their edges well.
        """
        first_before, second_before = (
            link_ids[start - 1] if start else _UNLINKED
            for link_ids, (start, _) in zip(self._link_ids, match, strict=True)
        )
        reach = 0 if first_before == second_before else constants.PASSAGE_OVERLAP
        sentence_counts = [[len(link_ids)] for link_ids in self._link_ids]
        return np.clip(np.add(match, [-reach, reach]), 0, sentence_counts)

    def offer(self, links: Beads) -> int:
        """Let each link take its sentences if it outscores every link that holds one. Return how many did."""
        if not links.bead_count:
            return 0
        if not self._scores:
            self._scores = standalone_scores(self._problem, self._offered[0]).tolist()
        self._offered.append(links)
        accepted = 0
        scores = standalone_scores(self._problem, links).tolist()
        for (first, second), score in zip(_sentence_slices(links), scores, strict=True):
            self._sentences.append((first, second))
            self._scores.append(score)
            rivals = {*self._link_ids[0][first].tolist(), *self._link_ids[1][second].tolist()} - {_UNLINKED}
            if all(self._scores[rival] < score for rival in rivals):
                accepted += 1
                for rival in rivals:
                    self._assign(self._sentences[rival], _UNLINKED)
                self._assign((first, second), len(self._sentences) - 1)
        return accepted

    def beads(self) -> Beads:
        """List the links that hold their sentences, and a gap for every other sentence."""
        if len(self._offered) == 1:
            return self._path
        offered = Beads.concatenate(self._offered)
        links = offered.select(np.unique(self._link_ids[0][self._link_ids[0] != _UNLINKED]))
        beads = Beads.concatenate([links, self._gaps(0, offered), self._gaps(1, offered)])
        # At one place in the first document, the second document's gaps come first.
        return beads.select(np.lexsort([beads.starts[1], beads.sizes[0] > 0, beads.starts[0]]))

    def _assign(self, sentences: tuple[slice, ...], link: int) -> None:
        for link_ids, span in zip(self._link_ids, sentences, strict=True):
            link_ids[span] = link

    def _strongest_points(self, points: sparse.coo_array, side: int) -> np.ndarray:
        """Return two rows: the weight of each sentence's strongest point outside its link, and of that inside it."""
        is_inside = self._link_ids[0][points.row] == self._link_ids[1][points.col]
        strongest = np.zeros((2, len(self._link_ids[side])))
        np.maximum.at(strongest, (is_inside.astype(int), points.coords[side]), points.data)
        return strongest

    def _gaps(self, side: int, offered: Beads) -> Beads:
        """Make a gap of each unlinked sentence. It keeps its probability if the path had it as a gap too."""
        link_ids, other = self._link_ids[side], 1 - side
        unlinked = np.flatnonzero(link_ids == _UNLINKED)
        gaps_of_path = self._path.select(self._path.sizes[other] == 0)
        probabilities = np.zeros(len(link_ids))
        probabilities[gaps_of_path.starts[side]] = gaps_of_path.probabilities

        # On the other side, a gap stands where the link before it ends, or at 0 if there is none.
        last_linked = np.maximum.accumulate(np.where(link_ids != _UNLINKED, np.arange(len(link_ids)), 0))
        link_before = link_ids[last_linked[unlinked]]
        starts, sizes = np.zeros((2, 2, len(unlinked)), int)
        starts[side], sizes[side] = unlinked, 1
        starts[other] = np.append(offered.ends[other], 0)[link_before]  # _UNLINKED indexes the appended 0
        return Beads(starts, sizes, probabilities[unlinked])


def _align_open_passages(
    problem: AlignmentProblem,
    assignment: _LinkOfSentence,
    points: sparse.coo_array,
    tried: set[_Match],
    doubt_links: bool,
) -> None:
    """Match and align open passages until no link is accepted. With `doubt_links`, linked sentences may move too."""
    for _ in range(constants.MAX_MOVE_ROUNDS):
        passages = assignment.open_passages(points if doubt_links else None)
        if not all(map(len, passages)):
            return
        matches = list(_match_passages(points, passages, tried))
        tried.update(matches)
        # The more passages there were to choose from, the likelier one of them fits by chance.
        penalty = constants.PASSAGE_PENALTY + np.log(max(map(len, passages)))
        accepted = 0
        for match in matches:
            accepted += assignment.offer(_align_passages(problem, assignment.widened(match), penalty))
        if not accepted:
            return


def _match_passages(points: sparse.coo_array, passages: list[np.ndarray], tried: set[_Match]) -> Iterator[_Match]:
    """Match passages greedily, each at most once, by the weight of the points between them."""
    first, second = map(_membership_matrix, passages, points.shape)
    similarity = (first @ points @ second.T).tocoo()
    order = np.argsort(-similarity.data, kind="stable")
    first_taken, second_taken = set(), set()
    for i, j in zip(similarity.row[order].tolist(), similarity.col[order].tolist(), strict=True):
        match = tuple(passages[0][i].tolist()), tuple(passages[1][j].tolist())
        if i not in first_taken and j not in second_taken and match not in tried:
            first_taken.add(i)
            second_taken.add(j)
            yield match


def _membership_matrix(passages: np.ndarray, sentence_count: int) -> sparse.csr_array:
    """Make a matrix of passages by sentences. Its rows have unit length, so that long passages are not favoured."""
    starts, ends = passages.T
    sizes = ends - starts
    weights, row_starts = np.repeat(sizes**-0.5, sizes), np.append(0, sizes.cumsum())
    return sparse.csr_array((weights, ranges(starts, sizes), row_starts), (len(sizes), sentence_count))


def _align_passages(problem: AlignmentProblem, bounds: np.ndarray, penalty: float) -> Beads:
    """Link two passages, if their evidence exceeds `penalty`. `bounds` has a row of (start, end) for each side."""
    first, second = problem.first.passage(*bounds[0]), problem.second.passage(*bounds[1])
    band = anchored_band(first, second, problem.lexicon.translations, constants.PASSAGE_ANCHOR_MARGIN)
    subproblem = replace(problem, first=first, second=second, band=band, previous_links=Beads.empty())
    first_pass = run_first_pass(subproblem)
    if first_pass.evidence <= penalty:
        return Beads.empty()
    path = Lattice.build(subproblem, first_pass._replace(evidence=first_pass.evidence - penalty)).decode()
    return path._replace(starts=path.starts + bounds[:, :1]).without_gaps()


def _sentence_slices(links: Beads) -> list[tuple[slice, ...]]:
    bounds = zip(links.starts.T.tolist(), links.ends.T.tolist(), strict=True)
    return [tuple(map(slice, starts, ends)) for starts, ends in bounds]


def _without_repeats(links: np.ndarray) -> np.ndarray:
    return links[np.diff(links, prepend=_UNLINKED) != 0]
