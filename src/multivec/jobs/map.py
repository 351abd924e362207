"""Bring two separately trained spaces into one, by an orthogonal mapping with self-learning (Artetxe et al., 2017).

Both languages' vectors are centred. For some word pairs with the unit vectors X (fixed) and Y (to be rotated), the
rotation W that minimises ||X - Y W|| solves the orthogonal Procrustes problem:

    W = U V^T, where U S V^T is the singular value decomposition of Y^T X

The first pairs are a seed dictionary. Self-learning then alternates between that solution and new pairs: the frequent
words that are each other's nearest neighbours by CSLS (Conneau et al., 2018).
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.text.lines import slices
from multivec.base.text.tokenizers import Tokenizer, rules_for
from multivec.data.space import Space
from multivec.data.vectors.csls import NEIGHBOURHOOD, by_csls_both_ways, mutual_best
from multivec.data.vectors.language import Language
from multivec.data.vectors.lookup import known_pairs
from multivec.data.vectors.storage import Storage, unit
from multivec.data.vectors.top_k import by_cosine
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WordWeights

# The tuned constants. The gensim row of `benchmarks/bilingual.py` measures the resulting mapping.
# Each stage of self-learning is (the number of frequent words that it pairs up, the maximum number of rounds).
_STAGES = ((1_000, 40), (3_000, 20), (10_000, 5))
_CONVERGED = 1e-3  # a stage ends once no entry of the rotation changes by more
_MIN_SEEDS = 5  # the fewest word pairs to start from
_REVERSED_RATIO = 1.5  # a dictionary is read backwards if that gives this many times as many known pairs
_CHECKED_SEEDS = 500  # the most frequent seeds, by which the result is checked
_CHECKED_NEIGHBOURS = 10  # a seed has survived if its translation is among this many nearest words
_MIN_SURVIVING_SHARE = 0.3  # if a smaller share of them has survived, the mapping has probably failed

_BLOCK = 1 << 14  # rows that are processed at a time


class _CentredVectors(NamedTuple):
    """One language's vectors, centred and padded to the dimensions of the result."""

    words: np.ndarray
    ngrams: np.ndarray  # has no rows if the language has no subwords


def map_spaces(
    first: Space, second: Space, names: dict[str, str], dictionary: Iterable[tuple[str, str]] | None
) -> Space:
    """Rotate one language of `second` onto `first`, and return a space with both. All vectors are centred.

    `names` has two entries: first for the fixed language, then for the one to rotate. Each maps the language's name in
    the result to its name in its own space. The seeds are the `dictionary`, or else the words that are spelt alike.
    Words keep their counts. Output weights, Huffman trees and paragraph vectors do not fit centred vectors, and are
    dropped.
    """
    fixed, rotated = names
    # Take the tokenizer that normalises more. `Tokenizer` lists that one first.
    tokenizer = min(first.tokenizer, second.tokenizer, key=get_args(Tokenizer).index)
    # The first space keeps all its languages, unless one of them has the name that the new language gets.
    kept = [names[fixed]] if rotated in first.languages else list(first.languages)
    new_names = {old: fixed if old == names[fixed] else old for old in kept}
    origins = {new: (first, old) for old, new in new_names.items()} | {rotated: (second, names[rotated])}
    _warn_of_losses(dict.fromkeys([first, second]), list(origins.values()))
    languages = {name: _retokenized(space, old, name, tokenizer) for name, (space, old) in origins.items()}

    seeds = _seeds(Space(languages, tokenizer), fixed, rotated, None if dictionary is None else list(dictionary))
    centred = {name: _centred(language, max(first.dim, second.dim)) for name, language in languages.items()}
    vocabularies = [languages[name].vocabulary for name in names]
    rotation = _self_learn(centred[fixed].words, centred[rotated].words, vocabularies, seeds, dictionary is not None)
    for matrix in centred[rotated]:
        for block in slices(len(matrix), _BLOCK):
            matrix[block] = matrix[block] @ rotation
    mapped = {name: _with_vectors(language, centred[name]) for name, language in languages.items()}
    _warn_if_failed(mapped[fixed], mapped[rotated], seeds)

    # The first space's word aligners stay valid only if its languages and its tokenizer do.
    aligners = first.pairs if len(kept) > 1 and first.tokenizer == tokenizer else {}
    return Space(mapped, tokenizer, pairs={(new_names[a], new_names[b]): pair for (a, b), pair in aligners.items()})


def _warn_of_losses(spaces: Collection[Space], kept: list[tuple[Space, str]]) -> None:
    lost = [f"the language {lang}" for space in spaces for lang in space.languages if (space, lang) not in kept]
    if any(space.documents for space in spaces):
        lost.append("paragraph vectors")
    if any(space.pieces for space in spaces):
        lost.append("the word pieces of a pretrained model")
    if lost:
        warn(f"the mapped model does not keep {', '.join(lost)}")


def _retokenized(space: Space, old_name: str, new_name: str, tokenizer: Tokenizer) -> Language:
    """Take a language from its space, with its words as the result's tokenizer writes them."""
    language = space.languages[old_name]
    if space.tokenizer != tokenizer:
        language = _lower_cased(language, new_name, tokenizer)
    return replace(language, subwords=space.lookup(old_name).subwords)


def _lower_cased(language: Language, name: str, tokenizer: Tokenizer) -> Language:
    folded = language.folded(rules_for(tokenizer, name))
    if folded is not language:
        before, after = len(language.vocabulary), len(folded.vocabulary)
        warn(f"the words of {name} were lower-cased to suit the other model: {before:,} became {after:,}")
    return folded


def _seeds(space: Space, lang: str, to: str, dictionary: list[tuple[str, str]] | None) -> np.ndarray:
    """Return the seed pairs, as rows of (word of `lang`, word of `to`)."""
    if dictionary is None:
        sources, targets = space.languages[lang].vocabulary.rows, space.languages[to].vocabulary.rows
        seeds = np.array([(row, targets[word]) for word, row in sources.items() if word in targets])
        problem = f"the models share {len(seeds)} words; give a dictionary with --dictionary (in Python, dictionary=)"
    else:
        seeds = known_pairs(space.lookup(lang), space.lookup(to), dictionary)
        reversed_seeds = known_pairs(space.lookup(to), space.lookup(lang), dictionary)[:, ::-1]
        if len(reversed_seeds) > _REVERSED_RATIO * len(seeds):
            warn(f"the dictionary was read as {to} to {lang}, since the models know more of its words that way")
            seeds = reversed_seeds
        problem = (
            f"the models know {len(seeds)} of the dictionary's {len(dictionary):,} pairs; "
            f"give one that pairs common words of {lang} and {to}"
        )
    if len(seeds) < _MIN_SEEDS:
        raise InputError(f"mapping needs at least {_MIN_SEEDS} word pairs, but {problem}")
    return seeds


def _centred(language: Language, dim: int) -> _CentredVectors:
    """Subtract the mean unit vector from each word's unit vector, and pad the result with zeros to `dim`.

    A vector's length is its word's weight in a text. So each keeps its length, divided by the mean length.
    """
    vectors = language.vectors
    blocks = slices(len(vectors), _BLOCK)
    lengths = np.concatenate([np.linalg.norm(vectors[block], axis=1, keepdims=True) for block in blocks])
    mean_length = lengths.mean() or 1
    lengths /= mean_length
    centre = sum(unit(vectors[block]).sum(axis=0) for block in blocks) / len(vectors)
    words = np.zeros((len(vectors), dim), np.float32)
    for block in blocks:
        words[block, : vectors.dim] = unit(unit(vectors[block]) - centre) * lengths[block]

    subwords = language.subwords
    ngrams = np.zeros((len(subwords.vectors) if subwords else 0, dim), np.float32)
    if subwords:
        # Shift the n-grams so that an out-of-vocabulary word, which is composed of them, is centred too. The usual
        # length of such a word's vector is estimated from the last words of the vocabulary.
        composed_lengths = np.linalg.norm(subwords.compose(language.vocabulary.words[-_BLOCK:]), axis=1)
        shift = centre * composed_lengths.sum() / max(np.count_nonzero(composed_lengths), 1)
        for block in slices(len(ngrams), _BLOCK):
            ngrams[block, : vectors.dim] = (subwords.vectors[block] - shift) / mean_length
    return _CentredVectors(words, ngrams)


def _with_vectors(language: Language, vectors: _CentredVectors) -> Language:
    subwords = language.subwords and replace(language.subwords, vectors=Storage(vectors.ngrams))
    statistics = replace(language.statistics, common=None)  # the common component belongs to the old vectors
    return Language(language.vocabulary, WordWeights(Storage(vectors.words)), statistics, subwords=subwords)


def _self_learn(
    fixed: np.ndarray, to_rotate: np.ndarray, vocabularies: list[Vocabulary], seeds: np.ndarray, trust_seeds: bool
) -> np.ndarray:
    """Return the rotation. With `trust_seeds`, the seeds count in every round, and not only at the start."""
    seed_covariance = _cross_covariance(fixed, to_rotate, seeds)
    rotation = _procrustes(seed_covariance)
    with progress.task("Mapping", sum(size**2 * rounds for size, rounds in _STAGES)) as task:
        for size, rounds in _STAGES:
            first, second = fixed[vocabularies[0].frequent(size)], to_rotate[vocabularies[1].frequent(size)]
            for done in range(1, rounds + 1):
                pairs = mutual_best(*by_csls_both_ways(first, second @ rotation, NEIGHBOURHOOD))
                covariance = _cross_covariance(first, second, pairs)
                if trust_seeds:
                    covariance = covariance + seed_covariance
                previous, rotation = rotation, _procrustes(covariance)
                task.advance(size**2)
                if np.allclose(previous, rotation, atol=_CONVERGED):
                    task.advance(size**2 * (rounds - done))
                    break
    return rotation


def _cross_covariance(fixed: np.ndarray, to_rotate: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Compute Y^T X for the unit vectors of some word pairs."""
    blocks = (pairs[run] for run in slices(len(pairs), _BLOCK))
    products = (unit(to_rotate[block[:, 1]]).T @ unit(fixed[block[:, 0]]) for block in blocks)
    return sum(products, np.zeros((fixed.shape[1],) * 2, np.float32))


def _procrustes(cross_covariance: np.ndarray) -> np.ndarray:
    u, _, v_transposed = np.linalg.svd(cross_covariance.astype(np.float64))
    return (u @ v_transposed).astype(np.float32)


def _warn_if_failed(source: Language, target: Language, seeds: np.ndarray) -> None:
    """Warn if few seeds are still near their translations, which shows that self-learning has diverged."""
    counts = np.minimum(source.vocabulary.frequencies[seeds[:, 0]], target.vocabulary.frequencies[seeds[:, 1]])
    words, translations = seeds[np.argsort(-counts, kind="stable")[:_CHECKED_SEEDS]].T
    neighbours = by_cosine(source.vectors[words], target.vectors, _CHECKED_NEIGHBOURS).rows
    surviving_share = (neighbours == translations[:, None]).any(axis=1).mean()
    if surviving_share < _MIN_SURVIVING_SHARE:
        warn(
            f"the mapping has probably failed: only {surviving_share:.0%} of the pairs that it started from are close; "
            "give a larger dictionary, or models trained on more text"
        )
