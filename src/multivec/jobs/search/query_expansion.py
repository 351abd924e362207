"""Expands each term of a query to its *variants*, which are the index's terms that can stand for it.

In the texts' own language, the variants are the terms that are spelt alike (`spelling.py`). From another language they
are translations: the term's nearest neighbours by the model's vectors, weighted by `exp(logit_scale * (score - best))`.
"""

from collections.abc import Sequence

import numpy as np

from multivec.data.space import Space
from multivec.data.vectors.storage import unit
from multivec.data.vectors.top_k import best_of
from multivec.engines.alignment.keys import WORD, word_keys
from multivec.jobs.search import constants
from multivec.jobs.search.segments import IndexSegment, LiveSegment

# This many times as many neighbours are looked at in a segment with removed texts, since some may be gone.
_SPARE_NEIGHBOURS = 8


class QueryExpander:
    """Finds the variants of the terms of queries in `query_lang`, among texts in `lang`."""

    def __init__(self, space: Space, lang: str, query_lang: str, parts: Sequence[LiveSegment]) -> None:
        self._space, self._lang, self._query_lang, self._parts = space, lang, query_lang, parts
        self.translates = query_lang != lang

    def variants(self, term: str) -> list[np.ndarray]:
        """Give each segment's variants, as rows of an id and a weight of up to `WEIGHT_STEPS`."""
        if self.translates:
            return self._translated(term)
        segments = [part.segment for part in self._parts]
        return [segment.trigrams.similar(term, segment.postings.term_ids.get(term, -1)) for segment in segments]

    def _translated(self, term: str) -> list[np.ndarray]:
        weights = self._translations(term) if term.isalpha() else {}  # A code or a number stands only for itself.
        # A name is the same in any language, but the German article "die" is not the English verb.
        is_everyday_word = term.isalpha() and term in self._space.languages[self._query_lang].vocabulary.typical
        if term in weights or not is_everyday_word:
            weights[term] = 1
        kept = {word: weight for word, weight in weights.items() if weight >= constants.MIN_TRANSLATION_WEIGHT}
        tables = []
        for part in self._parts:
            ids = part.segment.postings.term_ids
            rows = [(ids[word], round(weight * constants.WEIGHT_STEPS)) for word, weight in kept.items() if word in ids]
            tables.append(np.array(rows, np.int32).reshape(-1, 2))
        return tables

    def _translations(self, term: str) -> dict[str, float]:
        """Weigh a term's nearest neighbours by their cosine, and by how often the word aligner linked them with it."""
        if not (neighbours := self._neighbours(term)):
            return {}
        cosines = np.array(list(neighbours.values()))
        scores = cosines.copy()
        pairs, forward = self._space.pairs, (self._query_lang, self._lang)
        if pair := pairs.get(forward) or pairs.get(forward[::-1]):
            # `word_keys` appends a row for the unknown token, which is dropped here.
            term_key, neighbour_keys = word_keys([term])[:-1, WORD], word_keys(list(neighbours))[:-1, WORD]
            link_shares = pair.table.link_shares(0 if forward in pairs else 1, term_key, neighbour_keys)
            scores += constants.ALIGNMENT_WEIGHT * np.sqrt(link_shares)
        weights = np.exp(constants.TRANSLATION_LOGIT_SCALE * (scores - scores.max()))
        weights[cosines <= constants.TRANSLATION_MIN_COSINE] = 0
        return dict(zip(neighbours, weights.tolist(), strict=True))

    def _neighbours(self, term: str) -> dict[str, float]:
        """Find the index's nearest terms, with their cosines. A term that only removed texts have does not count."""
        [vector] = _unit_vectors(self._space, [term], self._query_lang)
        if not vector.any():
            return {}
        neighbours: dict[str, float] = {}
        for part in self._parts:
            terms, vectors = self._translation_candidates(part.segment)
            cosines = vectors @ vector
            wanted = constants.MAX_TRANSLATIONS * (1 if part.is_whole else _SPARE_NEIGHBOURS)
            for row in best_of(cosines, wanted).tolist():
                if part.is_whole or part.document_frequency(terms[row]):
                    neighbours[terms[row]] = float(cosines[row])
        return dict(sorted(neighbours.items(), key=lambda item: (-item[1], item[0]))[: constants.MAX_TRANSLATIONS])

    def _translation_candidates(self, segment: IndexSegment) -> tuple[list[str], np.ndarray]:
        """Give a segment's terms that can be translations, and their unit vectors."""
        if "translations" not in segment.cache:
            frequent = np.argsort(-segment.postings.texts.lengths, kind="stable")[: constants.TRANSLATION_VOCABULARY]
            terms = [segment.postings.terms[term_id] for term_id in frequent.tolist()]
            terms = [term for term in terms if not any(map(str.isdigit, term))]
            segment.cache["translations"] = terms, _unit_vectors(self._space, terms, self._lang)
        return segment.cache["translations"]


def _unit_vectors(space: Space, terms: Sequence[str], lang: str) -> np.ndarray:
    lookup = space.lookup(lang)
    # The words of a vector file may be in another letter case than our tokens. `find` tries the other cases too.
    needs_other_cases = lookup.rules == "spaces" and (lookup.token_rows(terms) < 0).any()
    return unit((lookup.find(terms) if needs_other_cases else lookup.find_tokens(terms)).vectors)
