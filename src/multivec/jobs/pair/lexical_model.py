"""Which words of the two sides belong together. A lift is how much likelier two words meet than by chance."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
from scipy import sparse

from multivec.base.system.machine import usable_cores
from multivec.base.text.lines import Lines, slices
from multivec.data.vectors.top_k import top_k_both_ways
from multivec.engines.alignment.em import fit_table
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.alignment.vector_lexicon import centred_vectors
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.corpus import encoded
from multivec.jobs.pair.kernels import Odds
from multivec.jobs.pair.tokenized import Side

_SAME_SPELLING, _LEAST_ALIKE = 1000, 0.4  # the lift; the share of letter triples
_MOST_ALIKE = 20_000  # pairs of words with one triple; a commoner one finds no candidates
_NEAREST, _NEAR, _SHARPNESS = 10, 1.0, 14.0  # words; the lift at their usual cosine; its log for a cosine of 1 more
_MOST_VECTORS = 30_000  # of a side's most frequent words, since each is compared with all of the other's
_TRANSLATED = 0.5  # the share of known words whose partner is in the translation
_NO_PARTNER, _LEAST_LIFT, _LIKELY = 0.7, 0.5, 0.1
_ALIKE = str.maketrans("kzy“”„«»「」‘’。、", 'cci"""""""\'\'.,')
_ACCENTS = regex.compile("[\u0300-\u036f]")


class WordOdds(NamedTuple):
    """For each side's words, beside the other side."""

    by_own: Sequence[Odds]  # with a row for each of the side's words
    by_given: Sequence[Odds]  # with a row for each of the other's
    partners: sparse.csr_array  # for the first side's words, the chance of each likely translation

    @classmethod
    def of(cls, lifts: sparse.csr_array, sides: Sequence[Side]) -> "WordOdds":
        """A word's lifts are scaled to its candidates in these documents: among few, each counts for more."""
        by_own, by_given, scaled = [], [], []
        for matrix, other in ((lifts, sides[1]), (lifts.T.tocsr(), sides[0])):
            matrix = (sparse.diags_array(_TRANSLATED / (matrix @ other.shares + _NO_PARTNER)) @ matrix).tocsr()
            scaled.append(matrix := _without_below(matrix, _LEAST_LIFT))
            by_own.append(_odds(base := 1 - matrix @ other.shares, matrix))
            by_given.append(_odds(base, matrix.T.tocsr()))
        return cls(by_own, by_given, _without_below(scaled[0] @ sparse.diags_array(sides[1].shares), _LIKELY))


def known_lifts(sides: Sequence[Side], pairing: WordAligner | None) -> sparse.csr_array:
    """From spelling, and from a model's table and vectors."""
    lifts = _by_spelling(*sides)
    if not pairing:
        return lifts
    first, second = pairing.turned(sides)
    known = _by_vectors(pairing, first, second)
    if pairing.pair:
        known += TableLexicon(pairing.pair.table).lifts_between(first.words, second.words)
    return lifts + (known.T.tocsr() if pairing.swapped else known)


def learned_lifts(sides: Sequence[Side], texts: Sequence[Lines]) -> sparse.csr_array:
    """From pairs that were found in the documents. What only one pair shows is forgotten, or it would vouch for it."""
    words = [side.words for side in sides]
    bitext = encoded.Bitext([tuple(encoded.Side("", lines) for lines in texts)], words)
    return TableLexicon(fit_table(bitext, None, usable_cores()), discount=1).lifts_between(*words)


def _by_vectors(pairing: WordAligner, *sides: Side) -> sparse.csr_array:
    chosen, vectors = [], []
    for side, lookup in zip(sides, pairing.lookups, strict=True):
        rows = np.argsort(-side.shares, kind="stable")[:_MOST_VECTORS]
        placed, known = centred_vectors(lookup, [side.words[row] for row in rows.tolist()])
        chosen.append(rows[known])
        vectors.append(placed[known])
    shape = len(sides[0].words), len(sides[1].words)
    if min(map(len, chosen)) < 10 * _NEAREST:  # the nearest of so few say nothing of what is near
        return sparse.csr_array(shape)
    both = top_k_both_ways(vectors[0], vectors[1], _NEAREST)
    hubness = [found.scores.mean(axis=1) for found in both]
    usual, matrices = np.mean([side.mean() for side in hubness]), []
    for found, step in zip(both, (1, -1), strict=True):
        i, j = (np.repeat(np.arange(len(found.rows)), _NEAREST), found.rows.ravel())[::step]
        closeness = found.scores.ravel() - (hubness[0][i] + hubness[1][j]) / 4 - usual / 2
        matrices.append(sparse.csr_array((_NEAR * np.exp(_SHARPNESS * closeness), (chosen[0][i], chosen[1][j])), shape))
    return matrices[0].maximum(matrices[1])


def _by_spelling(first: Side, second: Side) -> sparse.csr_array:
    """Names, numbers, signs and related words, by the letter triples that they share."""
    numbers: dict[str, int] = {}
    found = [[[numbers.setdefault(t, len(numbers)) for t in _triples(w)] for w in s.words] for s in (first, second)]
    one, other = (_having(triples, len(numbers)) for triples in found)
    telling = sparse.diags_array(1.0 * (one.sum(axis=0) * other.sum(axis=0) <= _MOST_ALIKE))
    by_triple, sizes = (other @ telling).T.tocsr(), (one.sum(axis=1), other.sum(axis=1))
    blocks = []
    for run in slices(len(first.words), 5000):
        candidates = (one[run] @ by_triple).tocoo()
        is_near = candidates.data >= np.minimum(sizes[0][run][candidates.row], 2)
        i, j = candidates.row[is_near], candidates.col[is_near]
        alike = one[run][i].multiply(other[j]).sum(axis=1) / np.sqrt(sizes[0][run][i] * sizes[1][j])
        most = np.minimum(_SAME_SPELLING, 1 / np.maximum(first.shares[run][i], second.shares[j]).clip(1e-9))
        lifts = sparse.csr_array((most * alike**4 * (alike >= _LEAST_ALIKE), (i, j)), candidates.shape)
        blocks.append(_without_below(lifts, 1e-9))
    return sparse.vstack(blocks, "csr")


def _triples(word: str) -> list[str]:
    """And the whole word, which is all that counts of a short one or a number."""
    word = _ACCENTS.sub("", unicodedata.normalize("NFKD", word)).lower().translate(_ALIKE)
    if word.isdecimal():
        word = "".join(str(int(digit)) for digit in word)
    is_long = 3 < len(word) < 40 and word.isalpha()
    return [f" {word} ", *dict.fromkeys(f"<{word}>"[at : at + 3] for at in range(len(word) * is_long))]


def _having(triples: list[list[int]], count: int) -> sparse.csr_array:
    lines = Lines.of_lengths(np.array([n for own in triples for n in own], np.int32), list(map(len, triples)))
    return lines.matrix(count)


def _without_below(matrix: sparse.csr_array, least: float) -> sparse.csr_array:
    matrix.data[matrix.data < least] = 0
    matrix.eliminate_zeros()
    return matrix


def _odds(base: np.ndarray, matrix: sparse.csr_array) -> Odds:
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
    return Odds(base.astype(np.float32), starts, columns, matrix.data.astype(np.float32))
