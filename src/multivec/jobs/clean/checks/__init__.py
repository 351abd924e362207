"""The checks of `clean`, and the choice among them."""

import re
from collections.abc import Collection

from multivec.base.errors import InputError
from multivec.jobs.clean.checks.check import Check
from multivec.jobs.clean.checks.counterparts import NoCounterpart
from multivec.jobs.clean.checks.duplicates import Duplicate
from multivec.jobs.clean.checks.encoding import GarbledEncoding
from multivec.jobs.clean.checks.glossary import GlossaryTerm
from multivec.jobs.clean.checks.names import ChangedName
from multivec.jobs.clean.checks.negation import Negation
from multivec.jobs.clean.checks.omission import OmittedClause
from multivec.jobs.clean.checks.opposites import Opposite
from multivec.jobs.clean.checks.placeholders import PlaceholderOrTag
from multivec.jobs.clean.checks.quantities import ChangedDate, ChangedNumber, ChangedUnit, MissingNumber
from multivec.jobs.clean.checks.translation import CutOff, NotATranslation, WrongLanguage
from multivec.jobs.clean.checks.untranslated import Untranslated

# A unit with several faults is reported under the most severe, and of equally severe ones under the first listed here.
CHECKS: tuple[type[Check], ...] = (
    GarbledEncoding,
    Untranslated,
    GlossaryTerm,
    NotATranslation,
    CutOff,
    WrongLanguage,
    PlaceholderOrTag,
    ChangedNumber,
    ChangedUnit,
    ChangedDate,
    MissingNumber,
    Negation,
    Opposite,
    ChangedName,
    OmittedClause,
    NoCounterpart,
    Duplicate,
)


def checks_without(keep: Collection[str]) -> list[type[Check]]:
    """List the checks that are left on. A name in `keep` turns off each check whose name has all its words.

    For example, "number" turns off both "changed number" and "missing number".
    """
    checks = list(CHECKS)
    for name in [keep] if isinstance(keep, str) else keep:
        words = set(re.findall(r"\w+", str(name).lower()))
        named = [check for check in CHECKS if words and words <= set(check.name.split())]
        if not named:
            reasons = ", ".join(check.name for check in CHECKS)
            raise InputError(f"{name!r} is not a check that keep can turn off; the checks are {reasons}")
        checks = [check for check in checks if check not in named]
    return checks
