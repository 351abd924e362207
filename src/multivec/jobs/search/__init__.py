"""Searches texts by their words and by their meaning.

`index.py` has the `Index` that users hold. `ranking.py` scores its texts by the cosine of their vectors and by BM25
(`postings.py`), after `query_expansion.py` has added related words or translations to the query.
"""
