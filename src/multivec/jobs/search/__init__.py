"""Searches texts by their words and by their meaning.

`index.py` has the `Index` that users hold, and `index_file.py` stores it.

- To build one, `building.py` reads the texts, `terms.py` splits them, and `postings.py` inverts them. `segments.py`
  lets texts be added and removed, and `stored_texts.py` keeps the texts themselves.
- To answer a query, `searcher.py` chooses its language. `query_expansion.py` finds the variants of its terms, with
  `spelling.py`. `ranking.py` scores the texts, with the loops in `kernels.py`, and `hits.py` makes the results.
"""
