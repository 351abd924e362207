"""The base class of the evaluations' results, and the percentage in which most scores are given."""

from dataclasses import dataclass

import numpy as np

from multivec.base.printing import rounded_repr


@dataclass(frozen=True, repr=False)
class Scores:
    """The result of an evaluation. It prints with rounded numbers, and a list of results makes a data frame."""

    def __repr__(self) -> str:
        return rounded_repr(self, vars(self))


def percent(is_true: np.ndarray | np.bool_) -> float:
    """Return the percentage of an array's booleans that are true."""
    return 100 * float(np.mean(is_true))
