"""The sentence alignment test, by the strict measure of Vecalign (Thompson and Koehn, 2019).

A link joins some sentences of a document to some of its translation, and either side may be empty. A proposed link is
right only if a gold link has exactly the same sentences.

    precision = right links / proposed links
    recall = right links with two sides / gold links with two sides
    F1 = 2 · precision · recall / (precision + recall)
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from multivec.base.errors import InputError
from multivec.base.system.decoding import read_text
from multivec.base.system.files import PathLike, display_name, extension
from multivec.data.io.formats.jsonl import read_records
from multivec.data.io.formats.links import read_sentence_links
from multivec.data.io.origin import Origin
from multivec.data.io.tables.table import cell_text
from multivec.evaluation.scores import Scores

Links = Iterable[tuple[Sequence[int], Sequence[int]]]  # the sentence numbers, from 1, of each link's two sides
# A document's name and the sentence numbers of the two sides, and then perhaps more, as in the links of `pair`.
DocumentLink = tuple[str, Sequence[int], Sequence[int], *tuple[object, ...]]


@dataclass(frozen=True, repr=False)
class PairingScores(Scores):
    """The result of `pairing`.

    Attributes:
        f1: The harmonic mean of precision and recall, in percent.
        precision: The percentage of the proposed links that are exactly right.
        recall: The percentage of the gold links with two sides that were proposed.
        links: The number of gold links that have two sides.
        documents: The number of documents that have gold links.
    """

    f1: float
    precision: float
    recall: float
    links: int
    documents: int


def pairing(
    found: PathLike | Iterable[DocumentLink], gold: PathLike | Mapping[str, Links], *, encoding: str | None = None
) -> PairingScores:
    """Compare the links between sentences that `multivec.pair` found with the right ones. This needs no model.

    Args:
        found: The result of `multivec.pair` with `lines=True`, or the JSON file that it was saved to.
        gold: For one document, a file with lines such as `[0, 1]:[0]`, which count sentences from 0. For several, a
            folder with such a file `NAME.gold` for each document `NAME.*`. Or a dict from each document's name to
            its links, which count sentences from 1.
        encoding: The encoding of the files. The default is UTF-8.

    Returns:
        The strict F1, precision and recall.
    """
    proposed = defaultdict(set)
    found_links = _read_links(found, encoding) if isinstance(found, str | os.PathLike) else found
    for document, first, second, *_ in found_links:
        proposed[document].add(_as_sets((first, second)))
    gold_by_document = _gold_by_document(gold, list(proposed), encoding)
    gold_links = {name: set(map(_as_sets, links)) for name, links in gold_by_document.items()}
    gold_pairs = sum(1 for links in gold_links.values() for first, second in links if first and second)
    if not gold_pairs:
        raise InputError("the gold links have none with two sides, so recall cannot be measured")
    right_links = [link for name, links in gold_links.items() for link in links & proposed[name]]
    precision = len(right_links) / max(sum(map(len, proposed.values())), 1)
    recall = sum(1 for first, second in right_links if first and second) / gold_pairs
    f1 = 2 * precision * recall / (precision + recall) if right_links else 0.0
    return PairingScores(100 * f1, 100 * precision, 100 * recall, links=gold_pairs, documents=len(gold_links))


def _as_sets(sides: tuple[Sequence[int], Sequence[int]]) -> tuple[frozenset[int], frozenset[int]]:
    first, second = sides
    return frozenset(first), frozenset(second)


def _read_links(path: PathLike, encoding: str | None) -> Iterator[Any]:
    """Yield (document, first, second) from the JSON of `multivec pair`."""
    if extension(path) in ("tsv", "csv", "xlsx", "tmx"):
        raise InputError(f"{display_name(path)} lacks the sentences' numbers; write the links with `pair --json`")
    for line, record in read_records(read_text(path, encoding), display_name(path)):
        try:
            first, second = (list(map(int, cell_text(record[side]).split())) for side in ("first", "second"))
            yield cell_text(record["document"]), first, second
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{display_name(path)}, line {line}: not a link from `multivec pair --json`") from None


def _gold_by_document(
    gold: PathLike | Mapping[str, Links], documents: list[str], encoding: str | None
) -> Mapping[str, Links]:
    """Return each document's gold links. Every one of `documents`, which have proposed links, must have some."""
    if isinstance(gold, str | os.PathLike):
        if Origin(gold).is_listing:
            gold = _read_gold_folder(gold, documents, encoding)
        elif len(documents) == 1:
            return {documents[0]: read_sentence_links(gold, encoding)}
        else:
            raise InputError(f"there are links of {len(documents)} documents; give a folder with NAME.gold for each")
    if missing := [name for name in documents if name not in gold]:
        raise InputError(f"there are no gold links for {missing[0]}; in a folder, they are in its NAME.gold")
    return gold


def _read_gold_folder(folder: PathLike, documents: list[str], encoding: str | None) -> dict[str, Links]:
    """Read every NAME.gold in a folder. One that matches no document still counts, and so lowers the recall."""
    paths = (path for path in Origin(folder).paths if extension(path) == "gold")
    path_by_stem = {Path(path).relative_to(folder).as_posix().rsplit(".gold", 1)[0]: path for path in paths}
    document_by_stem = {}
    for document in documents:
        # The document book.1.de belongs to book.1.gold, even if there is also a book.gold.
        stems = [stem for stem in path_by_stem if f"{document}.".startswith(f"{stem}.")]
        if stems:
            document_by_stem[max(stems, key=len)] = document
    return {
        document_by_stem.get(stem, stem): read_sentence_links(path, encoding) for stem, path in path_by_stem.items()
    }
