"""Align the documents, learn from the sure links, and align again, until the links settle (after Moore, 2002).

All pairs of documents share the word associations and the length model, so each teaches the others.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from multivec.base.system import progress
from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines
from multivec.engines.bitext.aligner import WordAligner
from multivec.jobs.pair import constants
from multivec.jobs.pair.anchors import anchored_band
from multivec.jobs.pair.band import Beads
from multivec.jobs.pair.crf import Lattice
from multivec.jobs.pair.first_pass import AlignmentProblem, FirstPass, run_first_pass
from multivec.jobs.pair.length_model import LengthModel, LinkedDocuments
from multivec.jobs.pair.lexical_model import DocumentLexicon, learned_exp_pmi, prior_exp_pmi
from multivec.jobs.pair.moved import with_moved_passages
from multivec.jobs.pair.permutations import is_short, permutation_evidence
from multivec.jobs.pair.tokenized import DocumentCollection

_Round = list[tuple[AlignmentProblem, FirstPass]]  # an item for each pair of documents


def bootstrap(sides: Sequence[DocumentCollection], aligner: WordAligner | None) -> Iterator[Lattice | None]:
    """Yield the CRF's lattice for each pair of documents, or None if the two do not translate each other."""
    prior = exp_pmi = prior_exp_pmi(sides, aligner)
    length_models = LengthModel.initial_guesses(sides)
    monotonic_links = sure_links = [Beads.empty()] * len(sides[0].documents)
    for round_number in range(1, constants.MAX_ROUNDS + 1):
        lexicon = DocumentLexicon.from_exp_pmi(exp_pmi, sides)
        results = _run_round(round_number, sides, lexicon, length_models, monotonic_links)
        if round_number == 1:
            unlearned = [problem if is_short(problem) else None for problem, _ in results]
        previous_links = sure_links
        # The monotonic links come from the band's path alone. The sure links also include those of moved passages.
        monotonic_links = [_sure(first_pass.links) for _, first_pass in results]
        sure_links = [_sure(with_moved_passages(problem, first_pass.links)) for problem, first_pass in results]
        linked = [
            LinkedDocuments(problem.first, problem.second, links)
            for (problem, _), links in zip(results, sure_links, strict=True)
            if links.bead_count
        ]
        if not linked or round_number == constants.MAX_ROUNDS or _have_settled(previous_links, sure_links):
            break
        any_problem, _ = results[0]  # they all share the length model that had the most evidence
        length_models = [any_problem.length_model.refitted(linked)]
        exp_pmi = prior + learned_exp_pmi(sides, _linked_texts(linked))
    return (_lattice(*result, before) for result, before in zip(results, unlearned, strict=True))


def _lattice(problem: AlignmentProblem, first_pass: FirstPass, unlearned: AlignmentProblem | None) -> Lattice | None:
    """Build the lattice if there is evidence of a translation. `unlearned` is a short pair's problem of round 1."""
    if unlearned:
        evidence = max(first_pass.evidence, permutation_evidence(unlearned, first_pass.links))
        first_pass = first_pass._replace(evidence=evidence)
    return Lattice.build(problem, first_pass) if first_pass.evidence > 0 else None


def _run_round(
    round_number: int,
    sides: Sequence[DocumentCollection],
    lexicon: DocumentLexicon,
    length_models: list[LengthModel],
    previous_links: list[Beads],
) -> _Round:
    """Run the first pass with each length model, and keep the results with the highest total evidence."""
    affordable_margin = constants.CELL_BUDGET / len(sides[0].lengths)
    margin = int(np.clip(affordable_margin, constants.MIN_ANCHOR_MARGIN, constants.MAX_ANCHOR_MARGIN))
    documents = list(zip(sides[0].documents, sides[1].documents, strict=True))
    bands = [anchored_band(first, second, lexicon.translations, margin) for first, second in documents]

    def run_with(length_model: LengthModel) -> _Round:
        problems = [
            AlignmentProblem(first, second, band, lexicon, length_model, links)
            for (first, second), band, links in zip(documents, bands, previous_links, strict=True)
        ]
        results = []
        with progress.task(f"Pairing, pass {round_number}", len(sides[0].lengths), "sentences") as task:
            for problem, first_pass in zip(problems, in_order(run_first_pass, problems, None), strict=True):
                results.append((problem, first_pass))
                task.advance(problem.first.sentence_count)
        return results

    return max(map(run_with, length_models), key=lambda results: sum(first_pass.evidence for _, first_pass in results))


def _sure(links: Beads) -> Beads:
    return links.select(links.probabilities > constants.SURE_PROBABILITY)


def _linked_texts(linked: Sequence[LinkedDocuments]) -> list[Lines]:
    """Make a parallel corpus with a line for each link."""
    return [
        Lines.joined(first.tokens_between(links.starts[0], links.ends[0]) for first, _, links in linked),
        Lines.joined(second.tokens_between(links.starts[1], links.ends[1]) for _, second, links in linked),
    ]


def _have_settled(previous: Sequence[Beads], current: Sequence[Beads]) -> bool:
    old, new = _as_set(previous), _as_set(current)
    return len(old & new) / len(new) >= constants.CONVERGED_SHARE


def _as_set(links_by_document: Sequence[Beads]) -> set[tuple[int, ...]]:
    return {
        (document, *link)
        for document, links in enumerate(links_by_document)
        for link in np.vstack([links.starts, links.sizes]).T.tolist()
    }
