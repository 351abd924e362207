"""Find the pieces of text that are exactly one token, and lower-case them without the Python tokenizer.

A piece is *plain* if all its characters are (see `character_table`). Most words of the scripts with spaces are plain.
"""

import numpy as np

from multivec.base.text.character_table import NOT_PLAIN, table_for
from multivec.base.text.interning import LINE_FEED, Words
from multivec.base.text.tokenizers import Rules


def find_plain(pieces: Words, rules: Rules) -> tuple[np.ndarray, Words]:
    """Return a mask of the plain pieces, and all pieces with their plain characters in lower case.

    The pieces must be packed. If nothing changes, the result is `pieces` itself.
    """
    code_points = np.frombuffer(pieces.text().encode("utf-32-le", "surrogatepass"), "<u4")
    table = table_for(rules)
    if not (lowered := table.plain.take(code_points, mode="clip")).all():
        table.classify(list(map(chr, np.unique(code_points[lowered == 0]).tolist())))
        lowered = table.plain.take(code_points, mode="clip")
    is_other, is_line_feed = lowered == NOT_PLAIN, code_points == LINE_FEED
    lowered = np.where(is_other, code_points, lowered).astype("<u4", copy=False)
    is_plain = np.ones(pieces.size, bool)
    is_plain[np.searchsorted(np.flatnonzero(is_line_feed), np.flatnonzero(is_other & ~is_line_feed))] = False
    is_plain |= pieces.ends - pieces.begins == 1  # A single byte is always one token.
    if np.array_equal(lowered, code_points):
        return is_plain, pieces
    data = pieces.data.copy()
    encoded = str(lowered.data, "utf-32-le", "surrogatepass").encode(errors="surrogatepass")
    data[: len(encoded)] = np.frombuffer(encoded, np.uint8)
    return is_plain, pieces._replace(data=data)
