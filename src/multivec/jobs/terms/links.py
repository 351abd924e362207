"""Link the words of each pair of a translation memory, with a model's aligner or with one that is fitted to it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from multivec.base.system import progress
from multivec.base.system.machine import usable_cores
from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines, runs
from multivec.engines.alignment.batch import Batch, BatchVocabulary
from multivec.engines.alignment.em import fit_table
from multivec.engines.alignment.hmm import LexicalModel, decode
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.bitext.align import MIN_LINK_AGREEMENT
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.corpus.encoded import Bitext, Side
from multivec.jobs.terms.sides import TokenizedSide

NO_FIRST_LINK = np.iinfo(np.int32).max  # the neutral value for a minimum of positions
_BATCH_TOKENS = 100_000  # the tokens of one side that are aligned at once


@dataclass(frozen=True, eq=False)
class AlignedSide(TokenizedSide):
    """A side with its links. The arrays have an item for each token."""

    first_link: np.ndarray  # the first position in the other side's line that it is linked to, or NO_FIRST_LINK
    last_link: np.ndarray  # the last such position, or -1
    best_link: np.ndarray  # the position of its most probable link, or -1

    def best_links(self, other: TokenizedSide) -> tuple[np.ndarray, np.ndarray]:
        """Return the tokens that have a link, and the other side's token at the end of each one's best link."""
        linked = np.flatnonzero(self.best_link >= 0)
        return linked, other.lines.starts[self.line_of(linked)] + self.best_link[linked]


def align_by_model(sides: Sequence[TokenizedSide], aligner: WordAligner) -> list[AlignedSide]:
    """Link the words as they are written, since those are what the model knows."""
    ordered = aligner.reordered(sides)
    lines = [Lines(side.tokens, side.lines.starts) for side in ordered]
    return list(aligner.reordered(_aligned(ordered, lines, aligner.lexicon())))


def align_lemmas(sides: Sequence[TokenizedSide]) -> list[AlignedSide]:
    """Fit an aligner to the lemmas and link them, so that the forms of a word share their evidence."""
    progress.note("Learning which words translate each other.")
    lines = [Lines(side.lemmas, side.lines.starts) for side in sides]
    # An aligner that saw a wrong pair twice would take it for a right one.
    distinct = _distinct_pairs(*lines)
    part = tuple(Side("", side_lines.take(distinct)) for side_lines in lines)
    table = fit_table(Bitext([part], [side.words for side in sides]), None, usable_cores())
    return _aligned(sides, lines, TableLexicon(table))


def _distinct_pairs(first: Lines, second: Lines) -> np.ndarray:
    """List the first line of each distinct pair that has words on both sides."""
    hashes = [[hash(line.tobytes()) for line in np.split(side.tokens, side.starts[1:-1])] for side in (first, second)]
    _, lines = np.unique(hashes, axis=1, return_index=True)
    return np.sort(lines[(first.lengths[lines] > 0) & (second.lengths[lines] > 0)])


def _aligned(sides: Sequence[TokenizedSide], lines: list[Lines], lexicon: LexicalModel) -> list[AlignedSide]:
    """`lines` has each side's tokens as the lexicon should read them."""

    def align_batch(line_range: slice) -> list[np.ndarray]:
        numbers = np.arange(line_range.start, line_range.stop)
        first, second = (_batch(sides[side].words, lines[side].take(numbers)) for side in (0, 1))
        candidates = decode(lexicon.emissions(first, second), first.lines, second.lines, MIN_LINK_AGREEMENT)
        best_partners = [
            candidates.partners(side, len(batch.lines.tokens), MIN_LINK_AGREEMENT)
            for side, batch in enumerate((first, second))
        ]
        links = candidates.places  # those on which both directions agree
        task.advance(len(numbers))
        return [
            _link_positions(links, best_partners[0], second.lines),
            _link_positions(links[::-1], best_partners[1], first.lines),
        ]

    with progress.task("Aligning", lines[0].line_count, "pairs") as task:
        batches = list(in_order(align_batch, runs(lines[0].lengths, _BATCH_TOKENS), None))
    return [
        AlignedSide(*(getattr(side, field.name) for field in fields(TokenizedSide)), *np.hstack(positions))
        for side, positions in zip(sides, zip(*batches, strict=True), strict=True)
    ]


def _batch(words: list[str], lines: Lines) -> Batch:
    word_ids, lines = lines.compacted()
    return Batch(BatchVocabulary([words[word] for word in word_ids.tolist()]), lines)


def _link_positions(links: np.ndarray, best_partners: np.ndarray, other_lines: Lines) -> np.ndarray:
    """Return a row for each array of `AlignedSide`. `links` has this side's tokens in its first row."""
    other_positions = np.append(other_lines.positions, -1).astype(np.int32)  # the partner -1 gets the position -1
    first_link, last_link = (np.full(len(best_partners), neutral, np.int32) for neutral in (NO_FIRST_LINK, -1))
    np.minimum.at(first_link, links[0], other_positions[links[1]])
    np.maximum.at(last_link, links[0], other_positions[links[1]])
    return np.stack([first_link, last_link, other_positions[best_partners]])
