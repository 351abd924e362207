"""What a table's headings say, and whether a row is a header at all."""

import re

from multivec.inputs.tables import JSON, Row, Table
from multivec.text.languages import is_widespread, language_named

_ROLES = {
    "source": "source|src|original|quelle|quelltext|ausgangstext|input",
    "target": "target|tgt|trg|translation|translated|ziel|zieltext|übersetzung|traduction|output",
    "text": "texts?|texte|sentences?|sent|content|body|document|segment|review|tweet|words?|wort|term|[sw](?=[12])",
    "id": "id|uid|key|index|idx|nr|#",
    "label": "labels?|class|category|topic|sentiment|tag|klasse|kategorie",
    "score": "score|similarity|sim|simlex|relatedness|rating|gold|human|mean|average",
}
NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")


def heading_words(heading: str) -> list[str]:
    """source_text and sourceText have two words; SimLex has one."""
    return re.findall(r"[^\W_]+|^#$", re.sub(r"(?<=[a-z])(?<!Sim)(?=[A-Z])", " ", heading[:100]).lower())


def role(heading: str) -> str | None:
    """What a heading such as "Source text", doc_id or word1 says that its column holds."""
    words = [word for word in heading_words(heading) if not re.fullmatch(r"\d+|[ab]|doc", word)]
    found = [
        next((name for name, known in _ROLES.items() if re.fullmatch(rf"({known})\d*", word)), None) for word in words
    ]
    if None in found or heading.endswith((".", "!", "?")):
        return None
    return next((name for name in ("id", "score", "label", "source", "target", "text") if name in found), None)


def heading_language(heading: str) -> str | None:
    """From en, EN-us, English (US), text_en or translation.en."""
    if len(heading) > 60 or role(heading) or heading.endswith((".", "!", "?")):
        return None
    others = [word for word in heading_words(heading) if role(word) not in ("source", "target", "text")]
    return language_named("-".join(others)) or language_named(re.sub(r"\s*\(.*\)$", "", heading))


def has_known_headings(cells: list[str]) -> bool:
    """Two headings that differ, as word1 and word2 do, but not a dictionary's "word" and "Wort"."""
    kinds = [(heading_language(cell) or role(cell), re.sub(r"\D", "", cell)) for cell in cells[:100] if len(cell) <= 60]
    is_sure = any(role(cell) or is_widespread(heading_language(cell) or "") for cell in cells[:100] if cell != "#")
    return is_sure and len({kind for kind in kinds if kind[0]}) >= 2 and not any(map(NUMBER.fullmatch, cells))


def mostly(pattern: re.Pattern[str], cells: list[str], share: float = 0.8) -> bool:
    return bool(cells) and sum(len(cell) < 500 and bool(pattern.fullmatch(cell)) for cell in cells) >= share * len(
        cells
    )


def is_numeric(cells: list[str], share: float = 0.8) -> bool:
    return mostly(NUMBER, cells, share)


def heads_numbers(table: Table, row: Row) -> bool:
    """Whether a row has only names, one of them above a column of numbers."""
    if any(
        len(cell) > 60 or re.fullmatch(rf"(?i){NUMBER.pattern}|.*[.!?]|nan|n/a|-?inf", cell) for cell in row.stripped
    ):
        return False
    below = [other.cells for other in table.sample if other.line > row.line and len(other.cells) >= table.width]
    return table.width > 2 and any(
        is_numeric([cells[index].strip() for cells in below if cells[index]]) for index in range(table.width)
    )


def heads_data(table: Table, row: Row) -> bool:
    return heads_numbers(table, row) or _heads_prose(table, row)


def _heads_prose(table: Table, row: Row) -> bool:
    """Whether a row of several single words, none of which comes again, stands above a column of sentences."""
    if table.width < 2 or not all(re.fullmatch(r"[^\W\d][\w-]{0,40}|", cell.strip()) for cell in row.cells):
        return False
    columns = [table.column(index) for index in range(table.width)]
    return all(cells.count(cell.strip()) < 2 for cell, cells in zip(row.cells, columns, strict=False)) and any(
        sum(" " in cell for cell in cells) >= 0.9 * (len(cells) - 1) > 0 for cells in columns
    )


def opening_label(table: Table) -> Row | None:
    """The first row of a lone column, if it could be a heading: up to three words that do not end like a sentence."""
    row = next((row for row in table.sample if row.filled), None)
    if row is None or table.width > 1 or table.separator == JSON or table.header:
        return None
    return row if re.fullmatch(r"\w[\w()/-]{0,40}( [\w()/-]{1,20}){0,2}:?", row.stripped[0]) else None


def heads_lone_column(table: Table, row: Row) -> bool:
    """Whether a label stands above sentences: hardly any row below it is about as short."""
    if row != opening_label(table):
        return False
    below, words = table.column(0)[1:], len(row.cells[0].split())
    alike = sum(len(cell.split()) < 2 * words and cell[-1] not in ".!?。！？" for cell in below)
    return bool(below) and alike <= len(below) / 10 and row.stripped[0] not in below
