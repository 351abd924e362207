"""Model and vector files, in and out. A format is one module, and one row in `loading` or `exporting`."""

from multivec.data.io.results import write_table
from multivec.data.model_files.exporting import export, export_documents
from multivec.data.model_files.loading import load

__all__ = ["export", "export_documents", "load", "write_table"]
