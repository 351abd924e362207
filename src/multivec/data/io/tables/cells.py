"""What a cell holds: a number, a code, a short name or a sentence."""

import re

# A number with a decimal point or a decimal comma, such as -7.5, 7,5 or 1e-3.
NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
# A cell that is not running text.
CODE = re.compile(
    r"[-\w.,:/+]*?\d[-\d.,:/+ TZ]*"  # a number, a date, a time, or a code that ends in a digit
    r"|[-\da-f]{16,}"  # a hash or a UUID
    r"|https?://\S+"
    r"|CC-BY .*",  # the attribution column of Tatoeba's files
    re.ASCII,
)
# A cell that ends as a sentence does, perhaps before a closing quote or bracket.
SENTENCE = re.compile(r"(?s).*[.!?。！？]\W*")
# Longer cells are text, and matching them against the patterns would be slow.
_MAX_MATCHED_LENGTH = 500


def mostly(pattern: re.Pattern[str], cells: list[str], share: float = 0.8) -> bool:
    """Tell whether there are cells, and at least `share` of them match the pattern."""
    matching = [cell for cell in cells if len(cell) < _MAX_MATCHED_LENGTH and pattern.fullmatch(cell)]
    return bool(cells) and len(matching) >= share * len(cells)


def parse_number(cell: str) -> float:
    """Convert a cell that matches `NUMBER`."""
    return float(cell.replace(",", ".").replace("−", "-"))
