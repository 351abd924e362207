"""A glossary from a translation memory: the spans of words that the aligner links with each other again and again."""

from multivec.jobs.terms.glossary import Glossary, Term, find_terms

__all__ = ["Glossary", "Term", "find_terms"]
