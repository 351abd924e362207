"""Run sentence alignment on some pairs of documents, and leave out those that are not translations."""

from collections.abc import Iterator, Sequence

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.text.block import TextBlock
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, rules_for
from multivec.data.io.documents import Document
from multivec.data.io.parallel_documents import DocumentPairs, warn_of_left_out
from multivec.data.space import Space
from multivec.engines.bitext.aligner import WordAligner
from multivec.engines.bitext.score import PairScorer
from multivec.jobs.pair import constants
from multivec.jobs.pair.band import Beads
from multivec.jobs.pair.bootstrapping import bootstrap
from multivec.jobs.pair.moved import with_moved_passages
from multivec.jobs.pair.results import Paired, SentenceLink
from multivec.jobs.pair.tokenized import DocumentCollection

_DocumentPair = tuple[Document, Document]

# The reasons to leave out two documents. Each follows their names in a message.
_EMPTY = "do not both have text"
_UNTRANSLATED = "have the same text, untranslated"
_UNRELATED = "do not seem to translate each other"


def pair_documents(
    sources: DocumentPairs,
    documents: Sequence[_DocumentPair],
    langs: Sequence[str],
    space: Space | None,
    threshold: float,
) -> Paired:
    """Align the `documents` that were read from `sources`.

    If a link's probability is below `threshold`, each of its sentences is listed as having no partner.
    """
    skip_reasons = {pair: _reason_to_skip(*pair) for pair in documents}
    usable = [pair for pair in documents if not skip_reasons[pair]]
    links_by_files: list[tuple[tuple[str, str], list[SentenceLink]]] = []
    for pair, path in zip(usable, _align(usable, langs, space), strict=True):
        if path is None:
            skip_reasons[pair] = _UNRELATED
        else:
            document_links = list(_sentence_links(sources.short_name(pair[0]), pair, path, threshold))
            links_by_files.append(((pair[0].name, pair[1].name), document_links))
    _report_skipped(sources.name, skip_reasons, has_model=space is not None)

    if sources.were_matched:
        for (first, second), document_links in links_by_files:
            pair_count, *unpaired = _counts(document_links)
            progress.note(f"{first} and {second}: {pair_count:,} pairs, {sum(unpaired):,} without a partner")
    links = [link for _, document_links in links_by_files for link in document_links]
    pair_count, first_unpaired, second_unpaired = _counts(links)
    progress.note(
        f"Found {pair_count:,} pairs. "
        f"Sentences without a partner: {first_unpaired:,} in {langs[0]}, {second_unpaired:,} in {langs[1]}."
    )
    return Paired(links, langs, [files for files, _ in links_by_files] if all(sources.paths) else [])


def _counts(links: Sequence[SentenceLink]) -> tuple[int, int, int]:
    """Count the pairs, and each side's sentences without a partner."""
    first_unpaired = sum(not link.second for link in links)
    second_unpaired = sum(not link.first for link in links)
    return len(links) - first_unpaired - second_unpaired, first_unpaired, second_unpaired


def _align(documents: Sequence[_DocumentPair], langs: Sequence[str], space: Space | None) -> Iterator[Beads | None]:
    """Yield each pair's alignment, or None if the two documents do not translate each other.

    An alignment is a path of beads (Gale and Church, 1993). A bead is a group of sentences with its translation, or a
    single sentence without a partner.
    """
    if not documents:
        return
    aligner = WordAligner.of(space, *langs) if space else None
    scorer = PairScorer(aligner, noise=0.5) if aligner else None  # even prior odds, so that only the words count
    rules = aligner.reordered(aligner.rules) if aligner else [rules_for(DEFAULT_TOKENIZER, lang) for lang in langs]
    sides = [DocumentCollection([pair[side] for pair in documents], rules[side]) for side in (0, 1)]
    for pair, lattice in zip(documents, bootstrap(sides, aligner), strict=True):
        if lattice is None:  # the first pass found no evidence of a translation
            yield None
            continue
        path = with_moved_passages(lattice.problem, lattice.decode())
        links = path.without_gaps()
        if not links.bead_count or (scorer and _are_chance_links(scorer, pair, links)):
            yield None
        else:
            yield path


def _reason_to_skip(first: Document, second: Document) -> str | None:
    if not (first.sentences and second.sentences):
        return _EMPTY
    originals = set(map(str.strip, first.sentences))
    copies = [text for text in second.sentences if text.strip() in originals]
    is_mostly_copied = sum(map(len, copies)) > constants.COPIED_SHARE * sum(map(len, second.sentences))
    if len(copies) == len(second.sentences) or (is_mostly_copied and len(copies) >= constants.MIN_COPIED_SENTENCES):
        return _UNTRANSLATED
    return None


def _are_chance_links(scorer: PairScorer, documents: _DocumentPair, links: Beads) -> bool:
    """Tell whether an alignment with only a few links is probably due to chance, according to a model.

    The alignment counts only the words that have a counterpart. A model's pair scorer also notices the words whose
    translation is missing. The links are taken for chance if even the better ones are implausible.
    """
    if links.bead_count > constants.FEW_LINKS:
        return False
    blocks = [
        TextBlock.of(document.text(start, end) for start, end in zip(starts, ends, strict=True))
        for document, starts, ends in zip(documents, links.starts, links.ends, strict=True)
    ]
    findings = scorer.findings(*scorer.aligner.reordered(blocks))
    translated, misaligned, *_other_kinds_of_noise = findings.probabilities
    plausibility = translated / (translated + misaligned + 1e-30)
    return bool(np.quantile(plausibility, constants.PLAUSIBILITY_QUANTILE) < constants.MIN_PLAUSIBILITY)


def _report_skipped(name: str, skip_reasons: dict[_DocumentPair, str | None], has_model: bool) -> None:
    """Warn of the documents that were left out, and raise an error if no others remain."""
    advice = "check that they are the right files"
    if _UNRELATED in skip_reasons.values():
        advice += ". If each line is a sentence or an item of a list, add --lines (in Python, lines=True)"
        if not has_model:
            advice += ". A short or free translation may need a bilingual model, given with --model"
    for reason in filter(None, dict.fromkeys(skip_reasons.values())):
        names = [f"{first.name} and {second.name}" for (first, second), why in skip_reasons.items() if why == reason]
        if len(skip_reasons) == 1:
            raise InputError(f"{names[0]} {reason}, so there are no pairs; {advice}")
        warn_of_left_out(f"they {reason}", names)
    if all(skip_reasons.values()):
        raise InputError(f"no documents of {name} translate each other; {advice}")


def _sentence_links(name: str, documents: _DocumentPair, path: Beads, threshold: float) -> Iterator[SentenceLink]:
    first, second = documents

    def link(first_start: int, first_end: int, second_start: int, second_end: int, score: float) -> SentenceLink:
        numbers = first.numbers[first_start:first_end], second.numbers[second_start:second_end]
        texts = first.text(first_start, first_end), second.text(second_start, second_end)
        return SentenceLink(name, *numbers, score, *texts)

    beads = zip(path.starts.T.tolist(), path.ends.T.tolist(), path.probabilities.tolist(), strict=True)
    for (first_start, second_start), (first_end, second_end), probability in beads:
        score = round(probability, 4)
        is_gap = first_start == first_end or second_start == second_end
        if is_gap or score >= threshold:
            yield link(first_start, first_end, second_start, second_end, score)
        else:
            yield from (link(i, i + 1, 0, 0, 0.0) for i in range(first_start, first_end))
            yield from (link(0, 0, j, j + 1, 0.0) for j in range(second_start, second_end))
