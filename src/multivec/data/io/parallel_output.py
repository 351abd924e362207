"""Write the sentence pairs that `pair` or `mine` found: as TMX, as a table, or as a text file for each side."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike, extension
from multivec.base.system.outputs import FORMATS, check_output
from multivec.base.system.writing import atomic_write, replaced_together
from multivec.base.text.languages import PLACEHOLDERS, match_language
from multivec.data.io.file_names import file_language
from multivec.data.io.formats import tmx
from multivec.data.io.formats.xml_text import language_tags
from multivec.data.io.results import results_format, write_results
from multivec.data.io.sources import Parallel

# The type of one result of `pair` or `mine`.
Found = TypeVar("Found", bound=NamedTuple)


class Row(NamedTuple):
    """A sentence pair as it is written to a parallel corpus."""

    first: str
    second: str
    score: float
    id: str


class FoundPairs(list[Found]):
    """The base of `Paired` and `Mined`: a list of results that can also be used and saved as a parallel corpus.

    Attributes:
        langs: The languages of the two sides.
    """

    def __init__(self, results: Iterable[Found], langs: Sequence[str]) -> None:
        super().__init__(results)
        self.langs = tuple(langs)

    def pairs(self) -> Parallel:
        """Turn the results into a parallel corpus.

        Returns:
            A `Parallel` with the languages and an id for each pair, which `train`, `terms` and `clean` accept.
        """
        rows = list(self._rows())
        return Parallel([(row.first, row.second) for row in rows], langs=self.langs, ids=[row.id for row in rows])

    def save(self, *paths: PathLike, json: bool = False, force: bool = False) -> None:
        """Write the pairs to one file, or to a text file for each side.

        Args:
            *paths: One path, whose extension chooses the format: .tmx, .tsv, .csv, .xlsx, .json or .jsonl. Or two
                paths, which get the two sides line by line.
            json: Whether to write JSON even though the extension does not say so, as for `-` (standard output).
            force: Whether an output may replace an existing file of another kind.
        """
        format = check_pair_outputs(paths, self.langs, json=json, force=force)
        if format == "tmx":
            tmx.write(paths[0], self._rows(), self.langs)
        elif format == "lines":
            _write_sides(paths, self._rows())
        elif format in ("json", "jsonl"):
            write_results(paths[0], self[0]._fields if self else (), self, json=True)
        else:
            write_results(paths[0], *self._table(format))

    def _rows(self) -> Iterator[Row]:
        """Yield the results that have both sides. Each subclass defines this."""
        raise NotImplementedError

    def _table(self, format: str) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
        """Return the header and the rows for `tsv`, `csv` or `xlsx`."""
        has_languages = PLACEHOLDERS.isdisjoint(self.langs)
        header = [*(self.langs if has_languages else ("source", "target")), "score", "id"]
        if format == "tsv":  # other TSV results have no header, but this one tells the corpus's readers its languages
            return header, chain([header], self._rows())
        return header, self._rows()


def check_pair_outputs(
    paths: Sequence[PathLike], langs: Sequence[str] | None, *inputs: PathLike | None, json: bool, force: bool
) -> str:
    """Check that pairs may be written to these paths, and return the format. `langs` is None if it is not known yet."""
    if len(paths) not in (1, 2):
        raise InputError("give one output, such as book.tmx, or one for each side, such as pairs.en and pairs.de")
    format = _format_of(paths, json)
    langs_in_names = [match_language(file_language(path) or "", langs or ()) for path in paths]
    if langs and langs_in_names == list(reversed(langs)):
        raise InputError("the outputs' languages are in another order than the inputs'; swap them")
    if format == "tsv" and langs_in_names[0] and extension(paths[0]) != "tsv":
        raise InputError(f"{paths[0]} is named like one side; give an output for the other side too, or name it .tsv")
    if langs and format == "tmx":
        language_tags(langs, "TMX")  # this raises if the sides have no real languages
    for number, path in enumerate(paths):
        check_output(path, format, *inputs, *paths[:number], force=force)
    return format


def _format_of(paths: Sequence[PathLike], json: bool) -> str:
    if len(paths) == 2:
        if json:
            raise InputError("JSON is written to a single file, so give only one output")
        return "lines"
    if extension(paths[0]) in FORMATS["tmx"].extensions and not json:
        return "tmx"
    return results_format(paths[0], json)


def _write_sides(paths: Sequence[PathLike], rows: Iterable[Row]) -> None:
    with replaced_together(), ExitStack() as stack:
        streams = [stack.enter_context(atomic_write(path)) for path in paths]
        for row in rows:
            for stream, text in zip(streams, (row.first, row.second), strict=True):
                stream.write(f"{text}\n".encode(errors="backslashreplace"))
