"""Reading tables, whether they are CSV, TSV, JSON, spreadsheets, Parquet or data frames.

Every table goes through the same three stages, which docs/reference/input-formats.md describes for users:

1. `files` or `frames` turns the source into a `Table`, which is rows of cells.
2. `header` finds the header row and drops the titles, which are rows of free text above it.
3. `text_columns` or `pair_columns` chooses the columns to read. The result is a `Layout`.

Stages 2 and 3 look only at the first 200 rows, so a table of any length is read in one pass.
"""
