"""A new parallel corpus: as TMX, as a table, or as a file for each side."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from lxml import etree
from lxml.builder import E

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, extension
from multivec.base.system.outputs import FORMATS, check_output
from multivec.base.system.writing import atomic_write, replaced_together
from multivec.base.text.languages import PLACEHOLDERS, match_language
from multivec.data.io.file_names import file_language
from multivec.data.io.formats.xml_parsing import XML_LANG
from multivec.data.io.formats.xml_text import language_tags, xml_text
from multivec.data.io.results import results_format, write_results
from multivec.data.io.sources import Parallel

Found = TypeVar("Found", bound=NamedTuple)


class Row(NamedTuple):
    first: str
    second: str
    score: float
    id: str


class FoundPairs(list[Found]):
    """What a job found, in two languages."""

    def __init__(self, found: Iterable[Found], langs: Sequence[str]) -> None:
        super().__init__(found)
        self.langs = tuple(langs)

    def pairs(self) -> Parallel:
        """The pairs of texts, for `train`, `terms` and `clean`."""
        rows = list(self._rows())
        return Parallel([row[:2] for row in rows], langs=self.langs, ids=[row.id for row in rows])

    def save(self, *paths: PathLike, json: bool = False, force: bool = False) -> None:
        """To TMX, xlsx, CSV, TSV or JSON, by the extension; or to a text file for each side."""
        format = check_pair_outputs(paths, self.langs, json=json, force=force)
        if format == "tmx":
            _write_tmx(paths[0], self._rows(), language_tags(self.langs, "TMX"))
        elif format in ("json", "jsonl"):
            write_results(paths[0], self[0]._fields if self else (), self, json=True)
        elif format == "lines":
            _write_sides(paths, self._rows())
        else:
            write_results(paths[0], *self._table(format), decimals=None)

    def _rows(self) -> Iterator[Row]:
        raise NotImplementedError

    def _table(self, format: str) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
        """The header and the rows."""
        header = [*(("source", "target") if {*self.langs} & PLACEHOLDERS else self.langs), "score", "id"]
        return header, chain([header] * (format == "tsv"), self._rows())


def check_pair_outputs(
    paths: Sequence[PathLike], langs: Sequence[str] | None, *inputs: PathLike | None, json: bool, force: bool
) -> str:
    """Gives the format. `langs` is None while they are not known."""
    if len(paths) not in (1, 2):
        raise InputError("give one output, such as book.tmx, or one for each side, such as pairs.en and pairs.de")
    named = extension(paths[0])
    is_tmx = named in FORMATS["tmx"].extensions and not json
    chosen = "lines" if paths[1:] else "tmx" if is_tmx else results_format(paths[0], json)
    marks = [match_language(file_language(path) or "", langs or ()) for path in paths]
    if langs and marks == [*langs][::-1]:
        raise InputError("the outputs' languages are in another order than the inputs'; swap them")
    if chosen == "tsv" and marks[0] and named != "tsv":
        raise InputError(f"{paths[0]} is named like one side; give an output for the other side too, or name it .tsv")
    if langs and chosen == "tmx":
        language_tags(langs, "TMX")
    for number, path in enumerate(paths):
        check_output(path, chosen, *inputs, *paths[:number], force=force)
    return chosen


def _write_sides(paths: Sequence[PathLike], rows: Iterable[Row]) -> None:
    with replaced_together(), ExitStack() as stack:
        streams = [stack.enter_context(atomic_write(path)) for path in paths]
        for row in rows:
            for stream, text in zip(streams, row, strict=False):
                stream.write(f"{text}\n".encode(errors="backslashreplace"))


def _write_tmx(path: PathLike, rows: Iterable[Row], tags: Sequence[str]) -> None:
    from importlib.metadata import version

    header = {"creationtool": "MultiVec", "creationtoolversion": version("multivec-toolkit"), "o-tmf": "MultiVec"}
    header |= {"segtype": "sentence", "adminlang": "en", "srclang": tags[0], "datatype": "plaintext"}
    with atomic_write(path) as stream:
        stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
        stream.write(etree.tostring(E.header(header)) + b"\n<body>\n")
        for row in rows:
            sides = (E.tuv({XML_LANG: tag}, E.seg(xml_text(text))) for tag, text in zip(tags, row[:2], strict=True))
            unit = E.tu(E.prop(f"{row.score:.4f}", type="x-score"), *sides, tuid=xml_text("_".join(row.id.split())))
            stream.write(etree.tostring(unit, encoding="UTF-8", pretty_print=True))
        stream.write(b"</body>\n</tmx>\n")
