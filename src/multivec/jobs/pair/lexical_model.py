"""Estimate how strongly each word of one language is associated with each word of the other.

An association is the exponential of the pointwise mutual information, exp_pmi(a, b) = p(a, b) / (p(a) * p(b)): how many
times more often two words meet in translations than by chance. The associations are a sparse matrix with a row for
each word of the first side. It is a sum of up to four estimates: from spelling, from a model's vectors, from the
model's translation table, and from a table that is learned from the links found so far.
"""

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
from multivec.jobs.pair import constants
from multivec.jobs.pair.kernels import WordAssociations
from multivec.jobs.pair.tokenized import DocumentCollection

_WORDS_PER_BLOCK = 5000
_ACCENTS = regex.compile("[\u0300-\u036f]")
# This unifies the letters that cognates often swap, and the punctuation that languages write differently.
_VARIANTS = str.maketrans("kzy“”„«»「」‘’。、", 'cci"""""""\'\'.,')


class DocumentLexicon(NamedTuple):
    """The associations, normalised for these documents. Each list has an item for each side whose words are scored."""

    by_scored_word: Sequence[WordAssociations]  # the rows are the scored side's words
    by_context_word: Sequence[WordAssociations]  # the transpose: the rows are the other side's words
    translations: sparse.csr_array  # for each word of the first side, the probabilities of its likely translations

    @classmethod
    def from_exp_pmi(cls, exp_pmi: sparse.csr_array, sides: Sequence[DocumentCollection]) -> "DocumentLexicon":
        """Normalise each word's associations over its candidate translations in these documents.

        The fewer candidates a word has, the more each counts. Its baseline, which is the odds that it gets without any
        counterpart, is set so that its expected odds beside an unrelated sentence are 1.
        """
        by_scored_word, by_context_word, normalised = [], [], []
        for matrix, context in ((exp_pmi, sides[1]), (exp_pmi.T.tocsr(), sides[0])):
            scales = constants.TRANSLATED_SHARE / (matrix @ context.unigram + constants.NO_COUNTERPART_MASS)
            scaled = _pruned((sparse.diags_array(scales) @ matrix).tocsr(), constants.MIN_EXP_PMI)
            baseline = 1 - scaled @ context.unigram
            normalised.append(scaled)
            by_scored_word.append(_for_kernels(baseline, scaled))
            by_context_word.append(_for_kernels(baseline, scaled.T.tocsr()))
        translations = normalised[0] @ sparse.diags_array(sides[1].unigram)  # p(b | a) = exp_pmi(a, b) * p(b)
        return cls(by_scored_word, by_context_word, _pruned(translations, constants.MIN_TRANSLATION_PROBABILITY))


def prior_exp_pmi(sides: Sequence[DocumentCollection], aligner: WordAligner | None) -> sparse.csr_array:
    """Estimate the associations before any link is known: from spelling, and from a model's vectors and table."""
    from_spelling = _spelling_exp_pmi(*sides)
    if not aligner:
        return from_spelling
    first, second = aligner.reordered(sides)
    from_model = _vector_exp_pmi(aligner, first, second)
    if aligner.pair:
        from_model += TableLexicon(aligner.pair.table).exp_pmi_between(first.words, second.words)
    return from_spelling + (from_model.T.tocsr() if aligner.swapped else from_model)


def learned_exp_pmi(sides: Sequence[DocumentCollection], linked_texts: Sequence[Lines]) -> sparse.csr_array:
    """Train the word aligner on the links found so far. `linked_texts` has, for each side, a line for each link."""
    words = [side.words for side in sides]
    bitext = encoded.Bitext([tuple(encoded.Side("", lines) for lines in linked_texts)], words)
    table = fit_table(bitext, None, usable_cores())
    # Taking 1 off each count approximates leave-one-out. A wrong link would otherwise be evidence for itself.
    return TableLexicon(table, discount=1).exp_pmi_between(*words)


def _vector_exp_pmi(aligner: WordAligner, *sides: DocumentCollection) -> sparse.csr_array:
    """Associate each word with its nearest neighbours in the other language, correcting for hubs much as CSLS does.

    With r(w) the mean cosine of w to those neighbours, and R the mean of r over both languages:

        pmi(a, b) = VECTOR_LOGIT_SCALE * (cos(a, b) - (r(a) + r(b)) / 4 - R / 2)
    """
    word_ids, vectors = [], []
    for side, lookup in zip(sides, aligner.lookups, strict=True):
        frequent = np.argsort(-side.unigram, kind="stable")[: constants.MAX_VECTOR_WORDS]
        centred, has_vector = centred_vectors(lookup, [side.words[word] for word in frequent.tolist()])
        word_ids.append(frequent[has_vector])
        vectors.append(centred[has_vector])
    shape, k = (len(sides[0].words), len(sides[1].words)), constants.NEAREST_WORDS
    if min(map(len, word_ids)) < 10 * k:  # among so few words, even the nearest need not be near
        return sparse.csr_array(shape)
    forward, backward = top_k_both_ways(vectors[0], vectors[1], k)
    first_hubness, second_hubness = forward.scores.mean(axis=1), backward.scores.mean(axis=1)
    mean_hubness = np.mean([first_hubness.mean(), second_hubness.mean()])

    def matrix(i: np.ndarray, j: np.ndarray, cosines: np.ndarray) -> sparse.csr_array:
        closeness = cosines.ravel() - (first_hubness[i] + second_hubness[j]) / 4 - mean_hubness / 2
        exp_pmi = np.exp(constants.VECTOR_LOGIT_SCALE * closeness)
        return sparse.csr_array((exp_pmi, (word_ids[0][i], word_ids[1][j])), shape)

    from_first = matrix(np.arange(len(forward.rows)).repeat(k), forward.rows.ravel(), forward.scores)
    from_second = matrix(backward.rows.ravel(), np.arange(len(backward.rows)).repeat(k), backward.scores)
    return from_first.maximum(from_second)


def _spelling_exp_pmi(first: DocumentCollection, second: DocumentCollection) -> sparse.csr_array:
    """Associate names, numbers, punctuation and cognates by the cosine of their sets of character trigrams.

    Two words that always occur together have an exp_pmi of 1 / max(p(a), p(b)), and no pair can have more. So:

        exp_pmi(a, b) = min(SAME_SPELLING_EXP_PMI, 1 / max(p(a), p(b))) * cosine ** 4
    """
    first_trigrams, second_trigrams = _trigram_matrices(first.words, second.words)
    first_sizes, second_sizes = first_trigrams.sum(axis=1), second_trigrams.sum(axis=1)
    # A trigram is selective if few pairs of words share it. Only those trigrams propose candidates.
    is_selective = first_trigrams.sum(axis=0) * second_trigrams.sum(axis=0) <= constants.MAX_PAIRS_PER_TRIGRAM
    inverted_index = (second_trigrams @ sparse.diags_array(is_selective.astype(float))).T.tocsr()
    blocks = []
    for block in slices(len(first.words), _WORDS_PER_BLOCK):
        trigrams, sizes = first_trigrams[block], first_sizes[block]
        # A candidate shares two selective trigrams, or the only one that a short word has.
        shared = (trigrams @ inverted_index).tocoo()
        is_candidate = shared.data >= np.minimum(sizes[shared.row], 2)
        i, j = shared.row[is_candidate], shared.col[is_candidate]
        cosines = trigrams[i].multiply(second_trigrams[j]).sum(axis=1) / np.sqrt(sizes[i] * second_sizes[j])
        larger_unigram = np.maximum(first.unigram[block][i], second.unigram[j]).clip(1e-9)
        ceiling = np.minimum(constants.SAME_SPELLING_EXP_PMI, 1 / larger_unigram)
        exp_pmi = np.where(cosines >= constants.MIN_TRIGRAM_COSINE, ceiling * cosines**4, 0)
        blocks.append(_pruned(sparse.csr_array((exp_pmi, (i, j)), shared.shape), 1e-9))
    return sparse.vstack(blocks, "csr")


def _trigram_matrices(*vocabularies: list[str]) -> list[sparse.csr_array]:
    """Make a binary matrix of words by trigrams for each vocabulary. The matrices share their columns."""
    columns: dict[str, int] = {}
    sides = []
    for words in vocabularies:
        rows = [[columns.setdefault(trigram, len(columns)) for trigram in _trigrams(word)] for word in words]
        flat = np.array([column for row in rows for column in row], np.int32)
        sides.append(Lines.of_lengths(flat, [len(row) for row in rows]))
    return [lines.matrix(len(columns)) for lines in sides]


def _trigrams(word: str) -> list[str]:
    """List the whole normalised word, then its distinct trigrams. Very short or long words and numbers get none."""
    word = _ACCENTS.sub("", unicodedata.normalize("NFKD", word)).lower().translate(_VARIANTS)
    if word.isdecimal():
        word = "".join(str(int(digit)) for digit in word)  # the digits of any script
    if not (3 < len(word) < 40 and word.isalpha()):
        return [f" {word} "]
    return [f" {word} ", *dict.fromkeys(f"<{word}>"[start : start + 3] for start in range(len(word)))]


def _pruned(matrix: sparse.csr_array, minimum: float) -> sparse.csr_array:
    """Drop the entries below `minimum`, in place."""
    matrix.data[matrix.data < minimum] = 0
    matrix.eliminate_zeros()
    return matrix


def _for_kernels(baseline: np.ndarray, matrix: sparse.csr_array) -> WordAssociations:
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
    return WordAssociations(baseline.astype(np.float32), starts, columns, matrix.data.astype(np.float32))
