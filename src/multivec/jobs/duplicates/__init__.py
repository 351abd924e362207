"""Finds the duplicates in a table, or the rows that another table has too.

`columns.py` chooses what to compare, `engines/near_duplicates/` compares it, and `result.py` is what users hold.
"""

from typing import Any

from multivec.data.io.tables.layout import Request
from multivec.data.io.whole_table import read_whole_table
from multivec.engines.near_duplicates.features import column_features
from multivec.engines.near_duplicates.join import Matches, check_similarity_threshold, find_matches
from multivec.engines.near_duplicates.weights import weigh
from multivec.jobs.duplicates.columns import compared_columns, stacked_columns, with_own_ids, without_constant
from multivec.jobs.duplicates.result import Duplicates

__all__ = ["Duplicates", "find_duplicates"]


def find_duplicates(texts: Any, against: Any, threshold: float, request: Request) -> Duplicates:
    """Match each row with an earlier row of its table, or with a row of `against` if that is given."""
    check_similarity_threshold(threshold)
    table = with_own_ids(read_whole_table(texts, request), request)
    compared = compared_columns(table, request)
    if against is None:
        matches = _match(without_constant(list(compared.values())), threshold)
        return Duplicates(table, None, matches)

    other_request = Request(request.encoding, lang=request.lang)
    other = with_own_ids(read_whole_table(against, other_request), other_request)
    other_count = len(other.ids)
    originals, similarities = _match(stacked_columns(other, compared, request), threshold, other_count)
    matches = Matches(originals[other_count:], similarities[other_count:])
    return Duplicates(table, other, matches)


def _match(columns: list[list[str]], threshold: float, other_count: int = 0) -> Matches:
    return find_matches(*weigh([column_features(column) for column in columns]), threshold, other_count)
