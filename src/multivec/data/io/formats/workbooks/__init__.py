"""Spreadsheets. Excel's and OpenDocument's formats are read, and xlsx is written and edited."""

from multivec.data.io.formats.workbooks.reading import read_workbook

__all__ = ["read_workbook"]
