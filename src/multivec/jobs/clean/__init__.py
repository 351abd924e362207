"""Find the faulty units of a translation memory.

A *unit*, or pair, is one source text with its translation. The *memory* is all the units that are being cleaned.

`cleaning` runs each class of `checks` over the pairs, and `result` holds what they found. To add a check, write its
class and list it in `checks.CHECKS`.
"""

from multivec.jobs.clean.result import Cleaned, Doubt, Finding, Reject, Variant

__all__ = ["Cleaned", "Doubt", "Finding", "Reject", "Variant"]
