"""Read and write model and vector files. Each format has one module, which `loading` or `exporting` lists."""

from multivec.data.model_files.exporting import export, export_documents
from multivec.data.model_files.loading import load

__all__ = ["export", "export_documents", "load"]
