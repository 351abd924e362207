"""`Rewriter`: writing a parallel corpus's own files again after cleaning, changed as little as possible.

Translators go on working in PO and XLIFF files, so a rejected unit stays in them and is marked for review. From any
other format it is removed.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import IO

from multivec.base.errors import InputError
from multivec.base.system.files import COLUMNAR, OFFICE_DOCUMENT, PathLike, extension, is_pipe, read_chunks, with_head
from multivec.base.system.outputs import check_copy
from multivec.base.system.writing import atomic_write, replaced_together
from multivec.data.io.file_names import file_language
from multivec.data.io.formats import subtitles, tmx, xliff
from multivec.data.io.formats.gettext import mo, po
from multivec.data.io.formats.units import stream_units
from multivec.data.io.formats.verbatim import preview
from multivec.data.io.formats.workbooks import removal as workbook_removal
from multivec.data.io.formats.xml_parsing import local_name
from multivec.data.io.parallel_files import is_xml
from multivec.data.io.records import Place
from multivec.data.io.rewrite import columnar, lines
from multivec.data.io.sources import Parallel
from multivec.data.io.tables.layout import Request
from multivec.data.io.tables.table import JSON_EXTENSIONS
from multivec.data.io.texts import is_table

# A JSON array that has each object on a line of its own.
_ARRAY_OF_LINES = re.compile(r"\s*\[\s*\n\s*\{[^\n]*},?\s*\n")
# Any other JSON that is not JSON Lines: an array of rows, or a first line that is not a whole value.
_NOT_JSON_LINES = re.compile(r"\s*(\[\s*[\[{]|[\[{][^\n]*[^]}\s]\s*\n|[\[{]\s*\n)")

# Copies a file. It takes the file's path and encoding, the output, and the reason for each rejected place.
_Copier = Callable[[str, str | None, IO[bytes], Mapping[Place, str]], None]


class Rewriter:
    """Writes a corpus's file, or each side's file, to a new path.

    The constructor checks that this can be done, so that a command can fail before it does its work.
    """

    def __init__(self, corpus: Parallel, outputs: Sequence[PathLike], force: bool = False) -> None:
        self._sources, self._outputs = corpus.files(), outputs
        inputs = [path for path, _ in self._sources]
        if not inputs or any(map(is_pipe, inputs)):
            raise InputError(
                f"{corpus.name} cannot be written again; give one file that holds the pairs, or one for each side. "
                "To clean many files alike, train a model on all of them and clean each with it"
            )
        if len(outputs) != len(inputs):
            wanted = "one output" if len(inputs) == 1 else "an output for each side, as in -o clean.en -o clean.de"
            raise InputError(f"cleaning {corpus.name} needs {wanted}")
        if len(inputs) == 1:
            self._copier = copier_for(*self._sources[0])
        else:
            self._copier = lines.remove_rejected
            _check_sides(inputs, outputs)
        for number, (output, source) in enumerate(zip(outputs, inputs, strict=True)):
            check_copy(output, source, *inputs, *outputs[:number], force=force)

    @property
    def keeps_rejected(self) -> bool:
        """Whether rejected units stay in the file and are marked, as they are in PO and XLIFF."""
        return self._copier in (po.mark_rejected, xliff.mark_rejected)

    def write(self, rejected: Mapping[Place, str]) -> None:
        """Write the outputs, all or none. `rejected` gives the reason, in words, for each rejected pair's place."""
        with replaced_together():
            for (path, encoding), output in zip(self._sources, self._outputs, strict=True):
                with atomic_write(output) as stream:
                    self._copier(path, encoding, stream, rejected)


def _check_sides(inputs: Sequence[str], outputs: Sequence[PathLike]) -> None:
    for path in inputs:
        head = with_head(path)[0]
        is_subtitles = extension(path) in subtitles.EXTENSIONS or subtitles.are_subtitles(preview(head))
        if is_subtitles or is_table(path, head, Request()):
            raise InputError(f"{path} is a table or subtitles, but of two files each must be plain lines to be cleaned")
    input_langs, output_langs = list(map(file_language, inputs)), list(map(file_language, outputs))
    if input_langs != output_langs and input_langs == output_langs[::-1]:
        raise InputError("the outputs' languages are in another order than the inputs'; swap them")


def copier_for(path: str, encoding: str | None) -> _Copier:
    """Choose how to copy a file that holds both sides. Its content decides, as it does in reading."""
    head = with_head(path)[0]
    if OFFICE_DOCUMENT.match(head):
        if b"xl/" not in head or b"xl/workbook.bin" in head:  # .xls and .ods lack the first, and .xlsb has the second
            raise InputError(f"{path} is a spreadsheet of a kind that cannot be written; save it as .xlsx")
        return workbook_removal.remove_rejected
    if COLUMNAR.match(head):
        return columnar.remove_rejected
    if mo.is_mo(head):
        raise InputError(f"{path} is compiled; clean the PO file that it was made from")
    if po.is_po(head) or extension(path) in ("po", "pot"):
        return po.mark_rejected
    if is_xml(head):
        return xliff.mark_rejected if _is_xliff(path, encoding) else tmx.remove_rejected
    if extension(path) in JSON_EXTENSIONS:
        if _ARRAY_OF_LINES.match(preview(head)):
            return lines.remove_rejected_from_array
        if _NOT_JSON_LINES.match(preview(head)):
            raise InputError(f"{path} is JSON whose values do not each have a line; write it as JSON Lines")
    return lines.remove_rejected


def _is_xliff(path: str, encoding: str | None) -> bool:
    """Tell XLIFF from TMX by the name of the first unit, which in TMX is `tu`. A header has the number 0."""
    unit_names = (local_name(unit) for unit, number, _ in stream_units(read_chunks(path), path, encoding) if number)
    return next(unit_names, "tu") != "tu"
