"""Learn a translation table by expectation maximisation, with the two directions trained to agree (Liang et al., 2006).

The expected count of a link is the product of its two posteriors. The passes read growing samples, and only the last
one reads the whole corpus. The first passes ignore word order: that is IBM Model 1 (Brown et al., 1993), which has no
bad local optimum to start in.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines
from multivec.data.vectors.translation_table import TranslationTable
from multivec.engines.alignment.counts import BatchCounts, ExpectedCounts
from multivec.engines.alignment.hmm import PRIOR_JUMPS, UNIFORM_JUMPS, Candidates, count_jumps, decode
from multivec.engines.alignment.keys import SHORTEST_STEM, choose_stem_length, word_keys
from multivec.engines.alignment.sampling import SampledLines, read_lines, sample_lines
from multivec.engines.alignment.table_lexicon import TableEmissions, TableLexicon
from multivec.engines.corpus.encoded import Bitext, Side


class _Iteration(NamedTuple):
    tokens: float  # about how many it reads of each side
    fixed_jumps: np.ndarray | None = None  # by default it uses the jump weights learned so far, and learns them anew


_SCHEDULE = (
    _Iteration(5e4, UNIFORM_JUMPS),
    _Iteration(5e4, UNIFORM_JUMPS),
    _Iteration(1e5, UNIFORM_JUMPS),
    _Iteration(1e5, (UNIFORM_JUMPS + PRIOR_JUMPS) / 2),
    *map(_Iteration, (2e5, 4e5, 1e6, 2e6, math.inf)),
)
# The passes with fixed jumps are the warm-up. A link's agreement is the product of its two posteriors.
_WARM_UP_PIECE = 80  # the warm-up cuts pairs into pieces of this many tokens; among more, no link would stand out
_WARM_UP_AGREEMENT = 1e-4  # the warm-up counts the links above this
_JUMP_AGREEMENT = 0.1  # the jump weights are learned from the links above this
_TRAINING_AGREEMENT = 0.3  # the links above this are given to the training of vectors


def fit_table(bitext: Bitext, earlier: TranslationTable | None, threads: int) -> TranslationTable:
    """Learn a table, on top of the counts of an `earlier` one. The last pass fills in the bitext's writable links."""
    stem_length = earlier.stem_length if earlier else choose_stem_length(bitext.tokens)
    keys = [word_keys(words, stem_length) for words in bitext.words]
    table = earlier or ExpectedCounts(keys, stem_length).table()
    is_small_corpus = stem_length == SHORTEST_STEM
    # A small corpus needs more passes, which are quick, so it runs the first two twice.
    schedule = _SCHEDULE[:2] + _SCHEDULE if is_small_corpus else _SCHEDULE
    for iteration in schedule:
        table = _iterate(table, iteration, bitext, keys, threads)
        if earlier:
            table = earlier.continued(table)
    return table


def _iterate(
    table: TranslationTable, iteration: _Iteration, bitext: Bitext, keys: list[np.ndarray], threads: int
) -> TranslationTable:
    """Run one E-step and one M-step."""
    max_length = None
    if iteration.fixed_jumps is not None:
        table = replace(table, jumps=iteration.fixed_jumps)
        # The pieces of a long pair match best at its start, so these passes read no more of each than they need.
        pair_count = sum(sides[0].lines.line_count for sides in bitext.parts)
        max_length = max(_WARM_UP_PIECE, int(iteration.tokens) // max(pair_count, 1))
    lexicon = TableLexicon(table)
    first_words, second_words = in_order(lambda side: lexicon.parameters(side, keys[side]), (0, 1), threads)

    def e_step(sample: SampledLines) -> BatchCounts:
        sides = bitext.parts[sample.part]
        first, second = batch = read_lines(sides, sample.lines, max_length)
        emissions = TableEmissions(lexicon, (first_words, second_words), first, second)
        if iteration.fixed_jumps is None:
            links = decode(emissions, first, second)
            link_counts, jumps = links.agreement, _jump_counts(links, batch)
        else:
            links = decode(emissions, first, second, _WARM_UP_AGREEMENT, _WARM_UP_PIECE)
            # The posteriors are still flat, and their product would leave next to nothing. So take its root.
            link_counts, jumps = np.sqrt(links.agreement), np.zeros(1)
        if iteration.tokens == math.inf:
            _write_links(sides, sample.lines[0], batch, links)
        linked_words = [first.tokens[links.places[0]], second.tokens[links.places[1]]]
        return BatchCounts([first.tokens, second.tokens], linked_words, link_counts, jumps)

    counts = ExpectedCounts(keys, table.stem_length)
    for batch_counts in in_order(e_step, sample_lines(bitext.parts, iteration.tokens, max_length), threads):
        counts.add(batch_counts)
    return counts.table()


def _jump_counts(links: Candidates, batch: list[Lines]) -> np.ndarray:
    partners = (links.partners(side, len(lines.tokens), _JUMP_AGREEMENT) for side, lines in enumerate(batch))
    return np.array(list(map(count_jumps, partners, batch)))


def _write_links(sides: tuple[Side, ...], first_line: int, batch: list[Lines], links: Candidates) -> None:
    """Store, for each token of some consecutive lines, its partner's position in the other line, or -1."""
    for number, side in enumerate(sides):
        if side.links is not None and side.links.flags.writeable:
            partners = links.partners(number, len(batch[number].tokens), _TRAINING_AGREEMENT)
            begin = side.lines.starts[first_line]
            other_positions = np.append(batch[1 - number].positions, -1)  # so that the partner -1 gives -1
            side.links[begin : begin + len(partners)] = other_positions[partners]
