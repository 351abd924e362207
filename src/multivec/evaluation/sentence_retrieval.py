"""The sentence translation retrieval test (Conneau et al., 2018).

Each line of a parallel corpus is embedded, and looks for its translation among all lines of the other side. They are
ranked by CSLS, whose formula is in `word_translation`. The score is the precision at 1.
"""

from dataclasses import dataclass

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.data.vectors.csls import by_csls_both_ways
from multivec.engines.embedding.texts import embed
from multivec.engines.language_choice import open_pairs
from multivec.evaluation.coverage import measure_coverage
from multivec.evaluation.scores import Scores, percent
from multivec.model import Model
from multivec.model.texts import Method
from multivec.model.types import Pairs


@dataclass(frozen=True, repr=False)
class RetrievalScores(Scores):
    """The result of `retrieval`.

    Attributes:
        lang: The language of the first side.
        to: The language of the second side.
        method: How the lines got their vectors.
        forward: The percentage of all lines of the first side whose nearest line on the second is their translation.
        backward: The same, from the second side to the first.
        mean: The mean of `forward` and `backward`.
        covered: The number of pairs that have a known word on each side.
        total: The number of pairs.
        token_coverage: For each side, the percentage of its tokens that are in the vocabulary.
    """

    lang: str
    to: str
    method: str
    forward: float
    backward: float
    mean: float
    covered: int
    total: int
    token_coverage: tuple[float, float]


def retrieval(
    model: Model, pairs: Pairs, lang: str | None = None, to: str | None = None, *, method: Method | None = None
) -> RetrievalScores:
    """Measure how often a line's nearest line on the other side of a parallel corpus is its translation.

    A larger corpus is a harder test. Use pairs that the model was not trained on.

    Args:
        model: A model of two languages or more.
        pairs: A `Parallel`, or an iterable of (text, translation). Pairs with an empty side are left out.
        lang: The language of the first side, as in `Model.align`.
        to: The language of the second side, as in `Model.align`.
        method: How a line gets its vector, as in `Model.embed`.

    Returns:
        The precision at 1 in each direction, and the coverage.
    """
    space = model.space
    corpus = open_pairs(space, pairs, lang, to)
    lang, to = corpus.langs
    rows = [pair for pair in corpus.texts() if pair[0].strip() and pair[1].strip()]
    if len(rows) < 2:
        raise InputError(f"retrieval needs at least two pairs, but {corpus.name} has {len(rows)}")
    firsts, seconds = zip(*rows, strict=True)
    repeats = len(rows) - min(len(set(firsts)), len(set(seconds)))
    if repeats > len(rows) / 100:
        warn(f"{repeats:,} of the {len(rows):,} lines repeat another; only one of each can be found")
    first_coverage = measure_coverage(space, corpus.name, lang, firsts)
    second_coverage = measure_coverage(space, corpus.name, to, seconds)

    first_vectors, second_vectors = embed(space, firsts, lang, method), embed(space, seconds, to, method)
    has_vectors = first_vectors.any(axis=1) & second_vectors.any(axis=1)  # a vector of zeros could match by chance
    rankings = by_csls_both_ways(first_vectors, second_vectors)
    right_answers = np.arange(len(rows))  # Line i translates line i.
    forward, backward = (percent(has_vectors & (ranking[:, 0] == right_answers)) for ranking in rankings)
    return RetrievalScores(
        lang=lang,
        to=to,
        method=method or space.default_method,
        forward=forward,
        backward=backward,
        mean=(forward + backward) / 2,
        covered=int((first_coverage.has_known_word & second_coverage.has_known_word).sum()),
        total=len(rows),
        token_coverage=(first_coverage.percent_of_tokens, second_coverage.percent_of_tokens),
    )
