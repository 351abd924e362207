"""Two separately trained spaces into one, by orthogonal mapping with self-learning (Artetxe et al., 2017)."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import get_args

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

_FEWEST_PAIRS = 5
_STAGES = ((1_000, 40), (3_000, 20), (10_000, 5))  # frequent words that self-learning pairs up, and most rounds
_BLOCK = 1 << 14


def map_spaces(
    first: Space, second: Space, names: dict[str, str], dictionary: Iterable[tuple[str, str]] | None
) -> Space:
    """The first space, centred, and one language of the second turned onto it.

    The first guess comes from the dictionary, or else from the words that are spelt alike. Words keep their counts.
    Output weights, trees and paragraph vectors do not fit centred vectors, and are dropped.
    """
    lang, to = names
    tokenizer = min(first.tokenizer, second.tokenizer, key=get_args(Tokenizer).index)  # the one that does more
    kept = [names[lang]] if to in first.languages else list(first.languages)
    renamed = {own: lang if own == names[lang] else own for own in kept}
    sources = {name: (first, own) for own, name in renamed.items()} | {to: (second, names[to])}
    _warn_of_losses(dict.fromkeys([first, second]), list(sources.values()))
    languages = {}
    for name, (space, own) in sources.items():
        language = (
            space.languages[own] if space.tokenizer == tokenizer else _folded(space.languages[own], name, tokenizer)
        )
        languages[name] = replace(language, subwords=space.lookup(own).subwords)
    seeds = _seeds(Space(languages, tokenizer), lang, to, None if dictionary is None else list(dictionary))
    centred = {name: _centred(language, max(first.dim, second.dim)) for name, language in languages.items()}
    vocabularies = [languages[name].vocabulary for name in names]
    rotation = _learn(centred[lang][0], centred[to][0], vocabularies, seeds, keep_seeds=dictionary is not None)
    for matrix in centred[to]:
        for block in slices(len(matrix), _BLOCK):
            matrix[block] = matrix[block] @ rotation
    for name, (words, ngrams) in centred.items():
        old = languages[name]
        subwords = old.subwords and replace(old.subwords, vectors=Storage(ngrams))
        statistics = replace(old.statistics, common=None)
        languages[name] = Language(old.vocabulary, WordWeights(Storage(words)), statistics, subwords=subwords)
    _check_result(languages[lang], languages[to], seeds)
    pairs = first.pairs if kept[1:] and first.tokenizer == tokenizer else {}
    return Space(languages, tokenizer, pairs={(renamed[a], renamed[b]): pair for (a, b), pair in pairs.items()})


def _warn_of_losses(spaces: Collection[Space], kept: list[tuple[Space, str]]) -> None:
    lost = [f"the language {lang}" for space in spaces for lang in space.languages if (space, lang) not in kept]
    if lost := lost + ["paragraph vectors"] * any(space.documents for space in spaces):
        warn(f"the mapped model does not keep {', '.join(lost)}")


def _folded(language: Language, name: str, tokenizer: Tokenizer) -> Language:
    folded = language.folded(rules_for(tokenizer, name))
    if folded is not language:
        before, after = len(language.vocabulary), len(folded.vocabulary)
        warn(f"the words of {name} were lower-cased to suit the other model: {before:,} became {after:,}")
    return folded


def _seeds(space: Space, lang: str, to: str, dictionary: list[tuple[str, str]] | None) -> np.ndarray:
    if dictionary is None:
        targets = space.languages[to].vocabulary.rows
        sources = space.languages[lang].vocabulary.rows
        seeds = np.array([(row, targets[word]) for word, row in sources.items() if word in targets])
        problem = f"the models share {len(seeds)} words; give a dictionary"
    else:
        seeds = known_pairs(space.lookup(lang), space.lookup(to), dictionary)
        swapped = known_pairs(space.lookup(to), space.lookup(lang), dictionary)[:, ::-1]
        if len(swapped) > 1.5 * len(seeds):
            warn(f"the dictionary was read as {to} to {lang}, since the models know more of its words that way")
            seeds = swapped
        problem = f"the models know {len(seeds)} of the dictionary's {len(dictionary):,} pairs; check its languages"
    if len(seeds) < _FEWEST_PAIRS:
        raise InputError(f"mapping needs at least {_FEWEST_PAIRS} word pairs, but {problem}")
    return seeds


def _centred(language: Language, dim: int) -> tuple[np.ndarray, np.ndarray]:
    """Directions are centred. Lengths, which weight words in a text, are kept, in units of their mean.

    The n-grams come second. They move so that a usual word that is made of them is centred too.
    """
    matrix = language.vectors
    centred = np.zeros((len(matrix), dim), np.float32)
    blocks = slices(len(matrix), _BLOCK)
    lengths = np.concatenate([np.linalg.norm(matrix[block], axis=1, keepdims=True) for block in blocks])
    lengths /= (usual := lengths.mean() or 1)
    centre = sum(unit(matrix[block]).sum(axis=0) for block in blocks) / len(matrix)
    for block in blocks:
        centred[block, : matrix.dim] = unit(unit(matrix[block]) - centre) * lengths[block]
    ngrams = np.zeros((len(language.subwords.vectors) if language.subwords else 0, dim), np.float32)
    if subwords := language.subwords:
        spelt = np.linalg.norm(subwords.compose(language.vocabulary.words[-_BLOCK:]), axis=1)
        shift = centre * spelt.sum() / max(np.count_nonzero(spelt), 1)
        for block in slices(len(ngrams), _BLOCK):
            ngrams[block, : matrix.dim] = (subwords.vectors[block] - shift) / usual
    return centred, ngrams


def _products(fixed: np.ndarray, turned: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    blocks = (pairs[run] for run in slices(len(pairs), _BLOCK))
    return np.sum([unit(turned[block[:, 1]]).T @ unit(fixed[block[:, 0]]) for block in blocks], axis=0)


def _procrustes(products: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(products.astype(np.float64))
    return (left @ right).astype(np.float32)


def _learn(
    fixed: np.ndarray, turned: np.ndarray, vocabularies: list[Vocabulary], seeds: np.ndarray, keep_seeds: bool
) -> np.ndarray:
    """Alternate between the best rotation for some word pairs and the best pairs under that rotation."""
    from_seeds = _products(fixed, turned, seeds)
    rotation = _procrustes(from_seeds)
    with progress.task("Mapping", sum(size**2 * rounds for size, rounds in _STAGES)) as task:
        for size, rounds in _STAGES:
            first, second = fixed[vocabularies[0].frequent(size)], turned[vocabularies[1].frequent(size)]
            for done in range(1, rounds + 1):
                pairs = mutual_best(*by_csls_both_ways(first, second @ rotation, NEIGHBOURHOOD))
                before, rotation = rotation, _procrustes(_products(first, second, pairs) + keep_seeds * from_seeds)
                task.advance(size**2)
                if np.allclose(before, rotation, atol=1e-3):
                    task.advance(size**2 * (rounds - done))
                    break
    return rotation


def _check_result(source: Language, target: Language, seeds: np.ndarray) -> None:
    """Self-learning that goes astray loses even the pairs that it started from."""
    counts = np.minimum(source.vocabulary.frequencies[seeds[:, 0]], target.vocabulary.frequencies[seeds[:, 1]])
    frequent = seeds[np.argsort(-counts, kind="stable")[:500]]
    found = (by_cosine(source.vectors[frequent[:, 0]], target.vectors, 10).rows == frequent[:, 1:]).any(axis=1).mean()
    if found < 0.3:
        warn(
            f"the mapping has probably failed: only {found:.0%} of the pairs that it started from are close; "
            "give a larger dictionary, or models trained on more text"
        )
