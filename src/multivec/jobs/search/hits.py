"""The results of a search, with the snippet of a stored text and the match percentage of a translation memory."""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from multivec.base.printing import rounded_repr
from multivec.base.text.tokenizers import tokenize
from multivec.data.vectors.stored import Name
from multivec.engines.embedding.word_order import WordSequence, soft_word_error_rate
from multivec.jobs.search.constants import SNIPPET_CHARACTERS
from multivec.jobs.search.segments import IndexSegment
from multivec.jobs.search.terms import query_terms

# A snippet takes a word for one of the query's if their first letters agree, up to this many.
_STEM_LETTERS = 5


class _IdAndScore(NamedTuple):
    id: Name
    score: float


class Hit(_IdAndScore):
    """A text that matches a query. It unpacks as `(id, score)`, and `pandas.DataFrame(hits)` has those two columns.

    Attributes:
        id: The text's id. If the texts have no ids, it is the text's row, from 0.
        score: How well the text matches. It is above 0 and may exceed 1. `Index.search` gives the formula.
        text: The text, if the index was built with `store=True`. Otherwise this and the following are None.
        row: The text's row as a dict from headings to cells, if it came from a table.
        translation: The text's translation, if it came from a translation memory or another parallel corpus.
        match: With a translation, the percentage to which the text is the same as the query, word by word. It is 100
            only if the two are identical, and None if the query is in another language.

    Example:
        >>> from multivec import sample
        >>> model = multivec.train(sample.ENGLISH, seed=1, threads=1, progress=False)
        >>> index = model.index(["The dog sleeps.", "I drink water."], ids=["a", "b"], store=True)
        >>> index.search("water", k=1)
        [Hit(id='b', score=0..., text='I drink water.')]
    """

    text: str | None = None
    row: dict[str, Any] | None = None
    translation: str | None = None
    match: int | None = None
    _query = ""

    @property
    def snippet(self) -> str | None:
        """The short part of `text` that has the most of the query's words."""
        return self.text and snippet(self.text, self._query)

    def __repr__(self) -> str:
        shown = {"text": self.snippet, "translation": self.translation, "match": self.match}
        fields = self._asdict() | {name: value for name, value in shown.items() if value is not None}
        return rounded_repr(self, fields)


def stored_hit(segment: IndexSegment, row: int, score: float, query: str, *, is_matched: bool) -> Hit:
    """Make the hit of a stored text. With `is_matched`, its match as a share of 1 is added to its score."""
    cells = {name: lines[row] for name, lines in segment.stored.items()}
    match = match_percentage(query, cells["texts"]) if is_matched else None
    hit = Hit(segment.ids[row], score + (match or 0) / 100)
    hit.text, hit.row, hit.translation = (
        cells["texts"],
        json.loads(cells.get("rows") or "null"),
        cells.get("translations"),
    )
    hit.match, hit._query = match, query
    return hit


def match_percentage(query: str, text: str) -> int:
    """Give the fuzzy match of translation tools, which is `100 * (1 - edit distance / length of the longer text)`.

    The distance and the length count words and punctuation marks. A difference in letter case alone gives 99.
    """
    if query.split() == text.split():
        return 100
    ids: dict[str, int] = {}
    keys = [np.array([ids.setdefault(token, len(ids)) for token in tokenize(side)]) for side in (query, text)]
    shorter, longer = (WordSequence(np.zeros((len(side), 1)), side) for side in sorted(keys, key=len))
    distance = round(soft_word_error_rate(shorter, longer) * max(len(shorter.keys), 1))
    return min(100 * (len(longer.keys) - distance) // max(len(longer.keys), 1), 99)


def snippet(text: str, query: str) -> str:
    """Cut a long text down to the stretch with the most of the query's words, and mark each cut with an ellipsis."""
    if len(text) <= SNIPPET_CHARACTERS:
        return text
    places = _places(text, {term[:_STEM_LETTERS] for term in query_terms(query, "unicode")})
    counts = {stem: sum(stem == other for _, other in places) for stem in {stem for _, stem in places}}
    lead = SNIPPET_CHARACTERS // 5  # the context before the first of those words
    start, best_value = 0, 0.0
    for number, (place, _) in enumerate(places):
        following = places[number : number + SNIPPET_CHARACTERS]
        stems = {stem for other, stem in following if other + len(stem) - place <= SNIPPET_CHARACTERS - 2 * lead}
        # A short word, or one that the text has everywhere, says little about where the answer is.
        if (value := sum(len(stem) / counts[stem] ** 0.5 for stem in sorted(stems))) > best_value:
            start, best_value = max(min(place - lead, len(text) - SNIPPET_CHARACTERS), 0), value
    end = start + SNIPPET_CHARACTERS
    if start:
        start = text.find(" ", start, start + lead) + 1 or start
    if end < len(text) and (space := text.rfind(" ", end - lead, end + 1)) > 0:
        end = space
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def _places(text: str, stems: Collection[str]) -> list[tuple[int, str]]:
    """List where the text has each of the stems. A stem in ASCII must begin a word, and a short one must end it."""
    patterns = [
        (r"(?<![a-z])" if stem.isascii() else "")
        + re.escape(stem)
        + (r"(?![a-z]{2})" if stem.isascii() and len(stem) < _STEM_LETTERS - 1 else "")
        for stem in sorted(stems, key=lambda stem: (-len(stem), stem))
    ]
    return [(found.start(), found[0].lower()) for found in re.finditer("|".join(patterns), text, re.I) if found[0]]
