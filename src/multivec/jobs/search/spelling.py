"""Finds the terms that are spelt like a query's term, by the character trigrams that they share.

This one method relates the forms of a word (crash, crashing), a compound and its parts (Verteidigung,
Verteidigungslinie), a Korean noun and the noun with its particle, model numbers with a suffix, and typing errors.
Accents and vowel marks are ignored, and Hangul is compared letter by letter. With `shared` trigrams in common,

    similarity = (shared / query's trigrams) ** QUERY_SHARE_EXPONENT * (shared / term's trigrams) ** (1 - that exponent)
    weight     = ((similarity - MIN_SIMILARITY) / (1 - MIN_SIMILARITY)) ** 2,  but at most MAX_VARIANT_WEIGHT

A weight depends only on the two spellings, so it stays the same when texts are added to an index or removed from it.
"""

import unicodedata
from functools import cache

import numpy as np

from multivec.base.system.compiler import inlined, kernel
from multivec.base.text.lines import read_only
from multivec.jobs.search.constants import (
    MAX_VARIANT_WEIGHT,
    MIN_SIMILARITY,
    MIN_VARIANT_WEIGHT,
    QUERY_SHARE_EXPONENT,
    WEIGHT_STEPS,
)

# Only this many characters of a term are compared, so that a count of trigrams fits in a byte.
_MAX_CHARACTERS = 60
_CHARACTER_BITS = 21  # enough for any code point, so that three make one int64
_u = np.uint64  # With an unsigned index, Numba need not test for a negative one.


class TrigramIndex:
    """An inverted index from trigrams to the terms that have them."""

    def __init__(self, terms: list[str]) -> None:
        spellings = list(map(_spelling, terms))
        characters = _code_points("".join(spellings)).astype(np.int64)
        owners = np.repeat(np.arange(len(terms), dtype=np.int32), list(map(len, spellings)))
        trigrams = characters[:-2] << 2 * _CHARACTER_BITS | characters[1:-1] << _CHARACTER_BITS | characters[2:]
        is_within_term = owners[:-2] == owners[2:]
        trigrams, owners = trigrams[is_within_term], owners[:-2][is_within_term]
        order = np.argsort(trigrams, kind="stable")
        trigrams, owners = trigrams[order], owners[order]
        starts_trigram = np.diff(trigrams, prepend=-1) != 0
        is_distinct = starts_trigram | (np.diff(owners, prepend=-1) != 0)
        self._trigrams = trigrams[starts_trigram]
        self._terms = owners[is_distinct]
        self._starts = np.append(np.flatnonzero(starts_trigram[is_distinct]), len(self._terms))
        self._sizes = np.bincount(self._terms, minlength=len(terms)).astype(np.uint8)

    def similar(self, term: str, own_id: int) -> np.ndarray:
        """Give a row of id and weight for each term that is spelt alike. `own_id` is the term's id, or -1.

        The weights are integers, and the term itself weighs `WEIGHT_STEPS`.
        """
        shared = np.zeros(len(self._sizes), np.uint8)
        found = np.empty((len(self._sizes), 2), np.int32)
        tables = self._trigrams, self._starts, self._terms, self._sizes
        return found[: _find_similar(_code_points(_spelling(term)), own_id, *tables, _weights(), shared, found)].copy()


def _spelling(term: str) -> str:
    """Remove a term's marks, and put a space at each end so that its first and last letters count too."""
    if not term.isascii():
        term = "".join(char for char in unicodedata.normalize("NFD", term) if not unicodedata.combining(char)) or term
    return f" {term[:_MAX_CHARACTERS]} "


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


@cache
def _weights() -> np.ndarray:
    """Tabulate the weight for each number of trigrams of the query's term, of the other term, and of both."""
    counts = np.arange(_MAX_CHARACTERS + 1, dtype=np.float32)
    query_size, term_size, shared = np.ix_(counts.clip(min=1), counts.clip(min=1), counts)
    similarity = shared / (query_size**QUERY_SHARE_EXPONENT * term_size ** (1 - QUERY_SHARE_EXPONENT))
    weights = ((similarity - MIN_SIMILARITY).clip(min=0) / (1 - MIN_SIMILARITY)) ** 2
    weights[weights < MIN_VARIANT_WEIGHT] = 0
    return read_only(WEIGHT_STEPS * weights.clip(max=MAX_VARIANT_WEIGHT), np.uint8)


@inlined
def _trigram_at(characters: np.ndarray, at: int) -> int:
    first, second, third = np.int64(characters[at]), np.int64(characters[at + 1]), np.int64(characters[at + 2])
    return first << 2 * _CHARACTER_BITS | second << _CHARACTER_BITS | third  # type: ignore[return-value]


@inlined
def _is_repeat(characters: np.ndarray, at: int) -> bool:
    for earlier in range(at):  # noqa: SIM110 (Numba compiles no generator here)
        if _trigram_at(characters, earlier) == _trigram_at(characters, at):
            return True
    return False


@inlined
def _position(ordered: np.ndarray, value: int) -> int:
    """Find a value by binary search, or give -1."""
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        if ordered[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low if low < len(ordered) and ordered[low] == value else -1


@kernel
def _find_similar(
    characters: np.ndarray,
    own_id: int,
    trigrams: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    sizes: np.ndarray,
    weights: np.ndarray,
    shared: np.ndarray,
    found: np.ndarray,
) -> int:
    """Fill the first rows of `found`, and return their number. `shared` is scratch space, which starts as zeros."""
    query_size = 0
    for at in range(len(characters) - 2):
        query_size += not _is_repeat(characters, at)
    needed = 1  # the fewest shared trigrams with which any term has a weight
    while weights[query_size, needed, needed] == 0:
        needed += 1

    candidate_count = 0
    for at in range(len(characters) - 2):
        trigram = _position(trigrams, _trigram_at(characters, at))
        if trigram >= 0 and not _is_repeat(characters, at):
            for entry in range(starts[trigram], starts[trigram + 1]):
                term = _u(terms[_u(entry)])
                shared[term] += 1
                if shared[term] == needed:
                    found[candidate_count, 0] = term
                    candidate_count += 1

    count = 0
    for candidate in range(candidate_count):
        other = found[candidate, 0]
        weight = WEIGHT_STEPS if other == own_id else weights[query_size, sizes[other], shared[other]]
        if weight > 0:
            found[count, 0], found[count, 1] = other, weight
            count += 1
    return count
