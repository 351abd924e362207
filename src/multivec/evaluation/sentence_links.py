"""Links between sentences against right ones, by Vecalign's strict measure (Thompson and Koehn, 2019)."""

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

Links = Iterable[tuple[Sequence[int], Sequence[int]]]


@dataclass(frozen=True)
class SentenceLinks:
    """In percent. A link counts only if it is exact; recall leaves out the sentences without a partner."""

    f1: float
    precision: float
    recall: float
    links: int  # the right ones that have two sides
    documents: int


def pairing(found: PathLike | Iterable[Any], gold: PathLike | Mapping[str, Links]) -> SentenceLinks:
    """`found` is what `pair` gives, or its JSON.

    `gold` is a file of lines such as `[0, 1]:[0]`, from 0; or a folder with a NAME.gold for each document NAME.*; or
    for each document's name, its links as sentence numbers from 1.
    """
    made = defaultdict(set)
    rows: Iterable[Any] = _read(found) if isinstance(found, str | os.PathLike) else found
    for link in rows:
        made[link[0]].add(_key(link[1:3]))
    right = _by_document(gold, list(made))
    wanted = {name: set(map(_key, links)) for name, links in right.items()}
    hits = [link for name, links in wanted.items() for link in links & made[name]]
    if not (paired := sum(all(link) for links in wanted.values() for link in links)):
        raise InputError("the gold links have none with two sides, so recall cannot be measured")
    precision, recall = len(hits) / max(sum(map(len, made.values())), 1), sum(map(all, hits)) / paired
    f1 = 2 * precision * recall / (precision + recall or 1)
    return SentenceLinks(100 * f1, 100 * precision, 100 * recall, paired, len(wanted))


def _key(sides: Sequence[Sequence[int]]) -> tuple[frozenset[int], ...]:
    return tuple(map(frozenset, sides))


def _read(path: PathLike) -> Iterator[Any]:
    if extension(path) in ("tsv", "csv", "xlsx", "tmx"):
        raise InputError(f"{display_name(path)} lacks the sentences' numbers; write the links with `pair --json`")
    for line, record in read_records(read_text(path), display_name(path)):
        try:
            yield record["document"], *(list(map(int, record[side].split())) for side in ("first", "second"))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{display_name(path)}, line {line}: not a link from `multivec pair --json`") from None


def _by_document(gold: PathLike | Mapping[str, Links], names: list[str]) -> Mapping[str, Links]:
    """A document that has right links but none that were found still counts."""
    if isinstance(gold, str | os.PathLike):
        if not (origin := Origin(gold)).is_listing:
            if len(names) != 1:
                raise InputError(f"there are links of {len(names)} documents; give a folder with NAME.gold for each")
            return {names[0]: read_sentence_links(gold)}
        files = (path for path in origin.paths if extension(path) == "gold")
        stems = {Path(path).relative_to(gold).as_posix().rsplit(".gold", 1)[0]: path for path in files}
        by_stem = {
            max((s for s in stems if f"{name}.".startswith(f"{s}.")), key=len, default=""): name for name in names
        }
        gold = {by_stem.get(stem, stem): read_sentence_links(path) for stem, path in stems.items()}
    if missing := [name for name in names if name not in gold]:
        raise InputError(f"there are no gold links for {missing[0]}; in a folder, they are in its NAME.gold")
    return gold
