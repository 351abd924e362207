"""Expectation maximisation on growing samples, then one pass that links the whole corpus."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from multivec.alignment.counts import Counts, Expected
from multivec.alignment.decoder import NO_ORDER, USUAL_ORDER, Candidates, count_jumps, decode
from multivec.alignment.sampling import Sample, read, samples
from multivec.alignment.spelling import spell
from multivec.alignment.tables import Counted, Tables
from multivec.corpus.encoded import Corpus, Side
from multivec.space import Arrays
from multivec.system.scratch import derived_ids
from multivec.system.threads import in_order
from multivec.text.lines import Lines

# Each pass: about how many tokens of a side it reads, and its word order, or None for the one learned so far.
# Without order the model is IBM 1, which has no bad optimum to start in.
_PASSES = (
    *((tokens, NO_ORDER) for tokens in (5e4, 5e4, 1e5)),
    (1e5, (NO_ORDER + USUAL_ORDER) / 2),
    *((tokens, None) for tokens in (2e5, 4e5, 1e6, 4e6, math.inf)),
)
_SHORT = 80  # tokens of a piece in the passes with a fixed order: among more, no link would stand out
_CONFIDENT, _LIKELY = 0.3, 0.1  # agreement on a link that training gets, and on one that shows the word order


class _Bitext(NamedTuple):
    sides: tuple[Side, ...]
    to_link: bool


def learn(corpus: Corpus, threads: int) -> tuple[Corpus, dict[tuple[str, str], Arrays]]:
    """The corpus with links for every parallel part that had none, and the tables of each language pair.

    A pair that occurs in both orders has one entry. The result is the same, bit for bit, for any number of threads.
    """
    parts = list(corpus.parts)
    groups: dict[tuple[str, str], list[_Bitext]] = {}
    for number, part in enumerate(parts):
        if len(part.sides) == 2:
            if to_link := part.sides[0].links is None:
                parts[number] = replace(
                    part, sides=tuple(replace(s, links=derived_ids(s.tokens, np.zeros_like)) for s in part.sides)
                )
            first, second = parts[number].sides
            if (second.lang, first.lang) in groups:
                first, second = second, first
            groups.setdefault((first.lang, second.lang), []).append(_Bitext((first, second), to_link))
    keys = {lang: spell(corpus.vocabularies[lang].words) for lang in set().union(*groups)}
    tables = {pair: _train(bitexts, [keys[lang] for lang in pair], threads) for pair, bitexts in groups.items()}
    for side in (side for part in parts for side in part.sides):
        if side.links is not None:
            side.links.flags.writeable = False
    return replace(corpus, parts=parts), tables


def _train(bitexts: list[_Bitext], keys: list[np.ndarray], threads: int) -> Arrays:
    arrays = Counts(keys).arrays()
    for tokens, order in _PASSES:
        arrays = _improved(arrays, order, bitexts, keys, tokens, threads)
    return arrays


def _improved(
    arrays: Arrays,
    order: np.ndarray | None,
    bitexts: list[_Bitext],
    keys: list[np.ndarray],
    tokens: float,
    threads: int,
) -> Arrays:
    tables = Tables(arrays if order is None else arrays | {"jumps": order})
    words = tables.words(0, keys[0]), tables.words(1, keys[1])
    # Pieces of a long pair match best at its start, so the first passes read no further than they need to.
    lines = sum(bitext.sides[0].lines for bitext in bitexts)
    longest = None if order is None else max(_SHORT, int(tokens) // max(lines, 1))

    def expect(sample: Sample) -> Expected:
        bitext = bitexts[sample.part]
        first, second = batch = read(bitext.sides, sample.lines, longest)
        lexical = Counted(tables, words, first, second)
        if order is None:
            found = decode(lexical, first, second)
            amounts = found.agreement
            jumps = [count_jumps(found.partners(s, len(batch[s].tokens), _LIKELY), batch[s]) for s in (0, 1)]
        else:  # posteriors are still flat, and their product would leave next to nothing
            found = decode(lexical, first, second, least=1e-4, longest=_SHORT)
            amounts, jumps = np.sqrt(found.agreement), [np.zeros(1)]
        if bitext.to_link and tokens == math.inf:
            _write_links(bitext.sides, sample.lines[0], batch, found)
        linked = [lines.tokens[places] for lines, places in zip(batch, found.places, strict=True)]
        return Expected([first.tokens, second.tokens], linked, amounts, np.array(jumps))

    counts = Counts(keys)
    for expected in in_order(expect, samples([bitext.sides for bitext in bitexts], tokens, longest), threads):
        counts.add(expected)
    return counts.arrays()


def _write_links(sides: tuple[Side, ...], line: int, batch: list[Lines], found: Candidates) -> None:
    for number, side in enumerate(sides):
        assert side.links is not None
        partners = found.partners(number, len(batch[number].tokens), _CONFIDENT)
        begin = side.starts[line]
        side.links[begin : begin + len(partners)] = np.append(batch[1 - number].positions, -1)[partners]
