"""Finds the rows of a table that are nearly the same. Plain texts are a table of one column.

The steps are those of record linkage (Christen, 2012):

1. `features.py` turns each cell into a set of words, character trigrams or numbers. `passages.py` finds footers.
2. `weights.py` weighs the features, the rare ones most.
3. `similarity.py` compares two rows, column by column.
4. `candidates.py` finds the rows that are worth comparing, and `join.py` matches them.

`word_sets.py` does the same for texts of which only the sets of words are known.
"""
