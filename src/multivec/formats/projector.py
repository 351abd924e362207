"""TensorBoard's embedding projector: a TSV file of vectors, and one of labels beside it."""

from multivec.formats.target import Vectors, with_list, write_numbers
from multivec.system import files

FAULTS = r"[\t\n\r]|^[\s\ufeff]*$"  # the projector skips a blank label, which shifts all that follow


def write(vectors: Vectors, path: files.PathLike) -> None:
    with with_list(path, ".metadata.tsv", vectors.words) as stream:
        write_numbers(stream, vectors.matrix, "\t")
