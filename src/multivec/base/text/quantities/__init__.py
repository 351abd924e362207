"""Compare the quantities of a text and its translation: numbers with their scale words, units, currencies and dates.

`notation` takes each language's words and symbols from CLDR, `reading` finds the quantities of one text, and
`comparison` matches those of two texts, by the tests in `equality`.
"""

from multivec.base.text.quantities.comparison import Mismatch, MismatchKind, compare_quantities

__all__ = ["Mismatch", "MismatchKind", "compare_quantities"]
