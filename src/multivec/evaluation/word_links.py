"""Word alignments against links made by hand (Och and Ney, 2003)."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.data.io.formats.links import read_gold_links
from multivec.data.io.sources import Parallel
from multivec.engines.bitext.align import align
from multivec.engines.language_choice import open_pairs
from multivec.evaluation.coverage import coverage
from multivec.evaluation.inputs import rows_of
from multivec.model import Model

Links = Collection[tuple[int, int]]


@dataclass(frozen=True)
class Alignment:
    """In percent. Precision is against the possible links, recall against the sure ones."""

    aer: float
    precision: float
    recall: float
    pairs: int
    token_coverage: tuple[float, float] | None = None


def alignment(
    model: Model,
    pairs: Parallel | Iterable[tuple[str, str]],
    gold: PathLike | Iterable[tuple[Links, Links]],
    lang: str | None = None,
    to: str | None = None,
    *,
    first: int | None = None,
) -> Alignment:
    """`gold` is a file whose links count from `first`, 0 or 1, or each pair's sure and possible links from 0."""
    parallel = open_pairs(model.space, pairs, lang, to)
    lang, to = parallel.langs
    name, wanted = rows_of(gold, lambda path: read_gold_links(path, first), "sure", "possible")
    texts = list(parallel.texts())
    _check_fit(texts, wanted, parallel.name, name)
    firsts, seconds = zip(*texts, strict=True)
    known = [coverage(model.space, parallel.name, *side) for side in ((lang, firsts), (to, seconds))]
    result = alignment_error(align(model.space, replace(parallel, blocks=Parallel(texts).blocks("spaces"))), wanted)
    return replace(result, token_coverage=(known[0].tokens, known[1].tokens))


def alignment_error(links: Iterable[Links], gold: Iterable[tuple[Links, Links]]) -> Alignment:
    """Score any aligner's links. A sure link is also a possible one."""
    found, wanted = [set(line) for line in links], list(gold)
    if len(found) != len(wanted):
        raise InputError(f"there are links for {len(found):,} pairs, but gold links for {len(wanted):,}")
    proposed = sure = found_sure = found_possible = 0
    for line, (sure_links, possible_links) in zip(found, wanted, strict=True):
        proposed += len(line)
        sure += len(set(sure_links))
        found_sure += len(line.intersection(sure_links))
        found_possible += len(line & {*sure_links, *possible_links})
    if not sure:
        raise InputError("the gold links have no sure link, such as 1-2, so recall cannot be measured")
    aer = 1 - (found_sure + found_possible) / (proposed + sure)
    return Alignment(100 * aer, 100 * found_possible / max(proposed, 1), 100 * found_sure / sure, len(found))


def _check_fit(texts: list[tuple[str, str]], gold: Sequence[tuple[Links, Links]], name: str, gold_name: str) -> None:
    if len(texts) != len(gold):
        raise InputError(f"{name} has {len(texts):,} pairs, but {gold_name} has links for {len(gold):,}")
    for number, (pair, (sure, possible)) in enumerate(zip(texts, gold, strict=True), 1):
        height, width = (len(text.split()) for text in pair)
        if any(not (0 <= i < height and 0 <= j < width) for i, j in (*sure, *possible)):
            raise InputError(
                f"{gold_name}, line {number}: a link lies outside the pair's {height} and {width} words; "
                "give the texts in the links' order, and set first to the number of a line's first word, 0 or 1"
            )
