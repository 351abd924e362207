"""Searches texts by their words and by their meaning.

`index.py` has the `Index` that users hold. It scores texts with BM25 (`postings.py`) after it has told a query's
language (`query_language.py`) and added related words or translations to the query (`query_expansion.py`).
"""
