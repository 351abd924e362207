"""What the results of all tests share."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from multivec.model.results import rounded_repr


@dataclass(frozen=True, repr=False)
class Scores:
    """The result of a test. It prints with rounded numbers, and `pandas.DataFrame` takes it as a table."""

    def __repr__(self) -> str:
        return rounded_repr(self, vars(self))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Yield the rows of the table, each as a dict. Most results have one row."""
        yield asdict(self)


def percent(is_true: np.ndarray | np.bool_) -> float:
    """Return the percentage of an array's booleans that are true."""
    return 100 * float(np.mean(is_true))
