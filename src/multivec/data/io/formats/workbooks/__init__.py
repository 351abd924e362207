"""Reading spreadsheets in Excel's and OpenDocument's formats, and writing and editing xlsx."""

from multivec.data.io.formats.workbooks.reading import read_workbook

__all__ = ["read_workbook"]
