"""Expectation maximisation on growing samples, then one pass that links the whole corpus."""

import math
from dataclasses import replace

import numpy as np

from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines
from multivec.data.vectors.translation_table import TranslationTable
from multivec.engines.alignment.counts import Counts, Expected
from multivec.engines.alignment.hmm import NO_ORDER, USUAL_ORDER, Candidates, count_jumps, decode
from multivec.engines.alignment.keys import spell, stem_for
from multivec.engines.alignment.sampling import Sample, read, samples
from multivec.engines.alignment.table_lexicon import TableEmissions, TableLexicon
from multivec.engines.corpus.encoded import Bitext, Side

# Each pass: about how many tokens of a side it reads, and its word order, or None for the one learned so far.
# Without order the model is IBM 1, which has no bad optimum to start in.
_PASSES = (
    *((tokens, NO_ORDER) for tokens in (5e4, 5e4, 1e5)),
    (1e5, (NO_ORDER + USUAL_ORDER) / 2),
    *((tokens, None) for tokens in (2e5, 4e5, 1e6, 2e6, math.inf)),
)
_SHORT = 80  # tokens of a piece in the passes with a fixed order: among more, no link would stand out
_CONFIDENT, _LIKELY = 0.3, 0.1  # agreement on a link that training gets, and on one that shows the word order


def fit_table(bitext: Bitext, earlier: TranslationTable | None, threads: int) -> TranslationTable:
    """Every pass builds on the `earlier` counts. The last one fills in those links of the bitext that are writable."""
    stem = earlier.stem if earlier else stem_for(bitext.tokens)
    keys = [spell(words, stem) for words in bitext.words]
    table = earlier or Counts(keys, stem).table()
    for tokens, order in _PASSES[:2] * (stem == 3) + _PASSES:  # a small text needs more, and they are quick
        table = _improved(table, order, bitext, keys, tokens, threads)
        table = earlier.continued(table) if earlier else table
    return table


def _improved(
    table: TranslationTable,
    order: np.ndarray | None,
    bitext: Bitext,
    keys: list[np.ndarray],
    tokens: float,
    threads: int,
) -> TranslationTable:
    lexicon = TableLexicon(table if order is None else replace(table, jumps=order))
    first_words, second_words = in_order(lambda side: lexicon.words(side, keys[side]), (0, 1), threads)
    # Pieces of a long pair match best at its start, so the first passes read no further than they need to.
    lines = sum(sides[0].lines.line_count for sides in bitext.parts)
    longest = None if order is None else max(_SHORT, int(tokens) // max(lines, 1))

    def expect(sample: Sample) -> Expected:
        sides = bitext.parts[sample.part]
        first, second = batch = read(sides, sample.lines, longest)
        emissions = TableEmissions(lexicon, (first_words, second_words), first, second)
        if order is None:
            found = decode(emissions, first, second)
            amounts = found.agreement
            jumps = [count_jumps(found.partners(s, len(batch[s].tokens), _LIKELY), batch[s]) for s in (0, 1)]
        else:  # posteriors are still flat, and their product would leave next to nothing
            found = decode(emissions, first, second, least=1e-4, longest=_SHORT)
            amounts, jumps = np.sqrt(found.agreement), [np.zeros(1)]
        if tokens == math.inf:
            _write_links(sides, sample.lines[0], batch, found)
        linked = [lines.tokens[places] for lines, places in zip(batch, found.places, strict=True)]
        return Expected([first.tokens, second.tokens], linked, amounts, np.array(jumps))

    counts = Counts(keys, table.stem)
    for expected in in_order(expect, samples(bitext.parts, tokens, longest), threads):
        counts.add(expected)
    return counts.table()


def _write_links(sides: tuple[Side, ...], line: int, batch: list[Lines], found: Candidates) -> None:
    for number, side in enumerate(sides):
        if side.links is not None and side.links.flags.writeable:
            partners = found.partners(number, len(batch[number].tokens), _CONFIDENT)
            begin = side.lines.starts[line]
            side.links[begin : begin + len(partners)] = np.append(batch[1 - number].positions, -1)[partners]
