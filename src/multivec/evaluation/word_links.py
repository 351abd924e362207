"""The word alignment test: the alignment error rate against links that people made (Och and Ney, 2003).

With the proposed links A, the sure links S, and the possible links P, which include the sure ones:

    precision = |A ∩ P| / |A|
    recall = |A ∩ S| / |S|
    AER = 1 - (|A ∩ S| + |A ∩ P|) / (|A| + |S|)
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.data.io.formats.links import read_gold_links
from multivec.data.io.sources import Parallel
from multivec.engines.bitext.align import align
from multivec.engines.language_choice import open_pairs
from multivec.evaluation.coverage import measure_coverage
from multivec.evaluation.inputs import read_test_set
from multivec.evaluation.scores import Scores
from multivec.model import Model
from multivec.model.types import Pairs

Links = Collection[tuple[int, int]]  # the links of one pair of sentences, between words that are counted from 0


@dataclass(frozen=True, repr=False)
class AlignmentScores(Scores):
    """The result of `alignment` and of `alignment_error`.

    Attributes:
        aer: The alignment error rate, in percent. Lower is better.
        precision: The percentage of the proposed links that are possible.
        recall: The percentage of the sure links that were proposed.
        pairs: The number of pairs of sentences.
        token_coverage: For each side, the percentage of its tokens that are in the vocabulary. It is None for
            `alignment_error`, which has no model.
    """

    aer: float
    precision: float
    recall: float
    pairs: int
    token_coverage: tuple[float, float] | None = None


def alignment(
    model: Model,
    pairs: Pairs,
    gold: PathLike | Iterable[tuple[Links, Links]],
    lang: str | None = None,
    to: str | None = None,
    *,
    first: int | None = None,
) -> AlignmentScores:
    """Align the words of a parallel corpus with a model, and compare the links with the right ones.

    Args:
        model: A model of two languages or more.
        pairs: A `Parallel`, or an iterable of (text, translation). Words are separated by white space.
        gold: A file with a line of links for each pair, as `i-j` if sure and `ipj` or `i?j` if possible. Or each
            pair's (sure, possible) links, counted from 0.
        lang: The language of the first side, as in `Model.align`.
        to: The language of the second side, as in `Model.align`.
        first: The number of a line's first word in the file, 0 or 1. By default it is guessed.

    Returns:
        The alignment error rate, precision, recall and coverage.
    """
    corpus = open_pairs(model.space, pairs, lang, to)
    lang, to = corpus.langs
    gold_name, gold_links = read_test_set(gold, lambda path: read_gold_links(path, first), "sure", "possible")
    texts = list(corpus.texts())
    _check_links_fit(texts, gold_links, corpus.name, gold_name)
    firsts, seconds = zip(*texts, strict=True)
    first_coverage = measure_coverage(model.space, corpus.name, lang, firsts)
    second_coverage = measure_coverage(model.space, corpus.name, to, seconds)
    reopened = replace(corpus, blocks=Parallel(texts).blocks("spaces"))  # A pipe cannot be read a second time.
    scores = alignment_error(align(model.space, reopened), gold_links)
    return replace(scores, token_coverage=(first_coverage.percent_of_tokens, second_coverage.percent_of_tokens))


def alignment_error(links: Iterable[Links], gold: Iterable[tuple[Links, Links]]) -> AlignmentScores:
    """Compare any aligner's links with the right ones.

    Args:
        links: The proposed links `(i, j)` of each pair of sentences.
        gold: The (sure, possible) links of each pair. A sure link counts as possible too.

    Returns:
        The alignment error rate, precision and recall.

    Example:
        >>> from multivec import evaluation
        >>> evaluation.alignment_error([[(0, 0), (1, 2)]], [({(0, 0), (1, 1)}, {(1, 2)})])
        AlignmentScores(aer=25.0, precision=100.0, recall=50.0, pairs=1, token_coverage=None)
    """
    proposals, gold_links = [set(line) for line in links], list(gold)
    if len(proposals) != len(gold_links):
        raise InputError(f"there are links for {len(proposals):,} pairs, but gold links for {len(gold_links):,}")
    proposed = sure = proposed_and_sure = proposed_and_possible = 0
    for proposal, (sure_links, possible_links) in zip(proposals, gold_links, strict=True):
        proposed += len(proposal)
        sure += len(set(sure_links))
        proposed_and_sure += len(proposal.intersection(sure_links))
        proposed_and_possible += len(proposal & {*sure_links, *possible_links})
    if not sure:
        raise InputError("the gold links have no sure link, such as 1-2, so recall cannot be measured")
    return AlignmentScores(
        aer=100 * (1 - (proposed_and_sure + proposed_and_possible) / (proposed + sure)),
        precision=100 * proposed_and_possible / max(proposed, 1),
        recall=100 * proposed_and_sure / sure,
        pairs=len(proposals),
    )


def _check_links_fit(
    texts: Sequence[tuple[str, str]], gold: Sequence[tuple[Links, Links]], name: str, gold_name: str
) -> None:
    if len(texts) != len(gold):
        raise InputError(f"{name} has {len(texts):,} pairs, but {gold_name} has links for {len(gold):,}")
    for number, (pair, (sure, possible)) in enumerate(zip(texts, gold, strict=True), 1):
        first_length, second_length = (len(text.split()) for text in pair)
        if not all(0 <= i < first_length and 0 <= j < second_length for i, j in (*sure, *possible)):
            raise InputError(
                f"{gold_name}, line {number}: a link lies outside the pair's {first_length} and {second_length} words; "
                "give the texts in the links' order, and set first to the number of a line's first word, 0 or 1"
            )
