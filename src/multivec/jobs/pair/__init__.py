"""From two translated documents to pairs of sentences."""

from multivec.jobs.pair.pairing import Link, Paired, pair_documents

__all__ = ["Link", "Paired", "pair_documents"]
