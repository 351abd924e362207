"""The links of some documents, as users get them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, rules_for
from multivec.data.io.documents import Document
from multivec.data.io.parallel_documents import DocumentPairs, warn_of_left_out
from multivec.data.io.parallel_output import FoundPairs, Row
from multivec.data.space import Space
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.bitext.score import PairScorer
from multivec.jobs.pair.band import Steps
from multivec.jobs.pair.bootstrapping import choices
from multivec.jobs.pair.moved import with_moved
from multivec.jobs.pair.tokenized import Side

_FEW_LINKS, _PLAUSIBLE = 20, 0.05  # so few may fit by chance; the scorer's chance for the better ones
_COPIED, _LEAST_COPIED = 0.9, 5  # the share of the characters, and the sentences, of an untranslated document


class Link(NamedTuple):
    """Some sentences and their translation. For a sentence without a partner, one side is empty."""

    document: str  # the first side's file
    first: list[int]  # the sentences' numbers, from 1
    second: list[int]
    score: float  # the probability that just these belong together
    first_text: str
    second_text: str


class Paired(FoundPairs[Link]):
    """In the first side's order. Each sentence is in one link. Only JSON has the links that lack a side."""

    def _rows(self) -> Iterator[Row]:
        return (
            Row(link.first_text, link.second_text, link.score, f"{link.document}:{link.first[0]}")
            for link in self
            if link.first and link.second
        )


def pair_documents(
    given: DocumentPairs,
    documents: Sequence[tuple[Document, Document]],
    langs: Sequence[str],
    space: Space | None,
    threshold: float,
) -> Paired:
    reasons = {pair: _unfit(*pair) for pair in documents}
    links: list[Link] = []
    if fit := [pair for pair in documents if not reasons[pair]]:
        pairing = WordAligner.of(space, *langs) if space else None
        rules = pairing.turned(pairing.rules) if pairing else [rules_for(DEFAULT_TOKENIZER, lang) for lang in langs]
        sides = [Side([pair[n] for pair in fit], rules[n]) for n in (0, 1)]
        judge = PairScorer(pairing, noise=0.5) if pairing else None
        for pair, choice in zip(fit, choices(sides, pairing), strict=True):
            path = with_moved(choice.task, choice.best()) if choice else Steps.none()
            if path.are_links.any() and not (judge and _are_doubted(judge, pair, path.where(path.are_links))):
                links += _links(given.short_name(pair[0]), pair, path, threshold)
            else:
                reasons[pair] = "do not seem to translate each other"
    remedy = "check that they are the right files" + (
        "" if space else ". A short or free translation may need a model, and a list --lines"
    )
    for reason in filter(None, dict.fromkeys(reasons.values())):
        names = [f"{pair[0].name} and {pair[1].name}" for pair in documents if reasons[pair] == reason]
        if len(documents) == 1:
            raise InputError(f"{names[0]} {reason}, so there are no pairs; {remedy}")
        warn_of_left_out(f"they {reason}", names)
    if not links:
        raise InputError(f"no documents of {given.name} translate each other; {remedy}")
    paired = Paired(links, langs)
    alone = [sum(not link[2 - side] for link in links) for side in (0, 1)]
    progress.note(
        f"Found {len(links) - sum(alone):,} pairs. Without a partner: {alone[0]:,} sentences in {langs[0]}, "
        f"{alone[1]:,} in {langs[1]}."
    )
    return paired


def _unfit(first: Document, second: Document) -> str:
    if not (first.sentences and second.sentences):
        return "do not both have text"
    known = set(map(str.strip, first.sentences))
    copied = [len(text) for text in second.sentences if text.strip() in known]
    is_all = len(copied) == len(second.sentences)
    is_copy = len(copied) >= _LEAST_COPIED and sum(copied) > _COPIED * sum(map(len, second.sentences))
    return "have the same text, untranslated" if is_all or is_copy else ""


def _are_doubted(judge: PairScorer, documents: Sequence[Document], links: Steps) -> bool:
    """The search weighs only the words that both documents have. A model also knows which ones are missing."""
    if len(links.chances) > _FEW_LINKS:
        return False
    blocks = [
        "".join(f"{document.text(start, start + count)}\n" for start, count in zip(starts, counts, strict=True))
        for document, starts, counts in zip(documents, links.starts, links.counts, strict=True)
    ]
    good, wrong = judge.findings(*judge.pairing.turned(blocks)).chances[:2]
    return bool(np.quantile(good / (good + wrong + 1e-30), 0.75) < _PLAUSIBLE)


def _links(name: str, documents: Sequence[Document], path: Steps, threshold: float) -> Iterator[Link]:
    """The sentences of a link below the threshold are left without partners."""
    for starts, counts, chance in zip(
        path.starts.T.tolist(), path.counts.T.tolist(), path.chances.tolist(), strict=True
    ):
        spans = [range(start, start + count) for start, count in zip(starts, counts, strict=True)]
        steps, nothing = [spans], range(0)
        if all(counts) and round(chance, 4) < threshold:
            steps = [[range(n, n + 1), nothing] for n in spans[0]] + [[nothing, range(n, n + 1)] for n in spans[1]]
            chance = 0.0
        for step in steps:
            numbers = [one.numbers[span.start : span.stop] for one, span in zip(documents, step, strict=True)]
            texts = [one.text(span.start, span.stop) for one, span in zip(documents, step, strict=True)]
            yield Link(name, numbers[0], numbers[1], round(chance, 4), texts[0], texts[1])
