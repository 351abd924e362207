"""Define `Cleaned`, which `clean` returns, and the rows of its lists."""

from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.data.io.records import Place, Record
from multivec.data.io.rewrite.files import Rewriter
from multivec.data.io.sources import Parallel
from multivec.engines.bitext.spool import SpooledPairs
from multivec.jobs.clean.checks.check import Tier
from multivec.jobs.clean.verdicts import Verdicts


class KeptPair(NamedTuple):
    """The two texts of a unit that is kept."""

    first_text: str
    second_text: str


class Reject(NamedTuple):
    """A unit with a near-certain fault.

    Attributes:
        id: The unit's own id. Failing that, it is the unit's line in a table or in two files, or the pair's number.
            In a translation memory whose other units have ids, it is a phrase such as "unit 7".
        reason: The name of the check that found the fault.
        score: The probability that the pair is a translation, lowered by any fault that was found.
        first_text: The source.
        second_text: The translation.
    """

    id: str | int
    reason: str
    score: float
    first_text: str
    second_text: str


class Doubt(NamedTuple):
    """A unit that is kept, but that a person should look at.

    Attributes:
        id: The unit's id, as in `Reject`.
        reason: The name of the check that doubts it.
        score: The probability that the pair is a translation, by its words.
        first_text: The source.
        second_text: The translation.
        detail: The words that raised the doubt, where the check can name them.
    """

    id: str | int
    reason: str
    score: float
    first_text: str
    second_text: str
    detail: str


class Finding(NamedTuple):
    """A rejected or doubtful unit with its place in the file, as `clean --check` reports it.

    Attributes:
        line: The line or row where the unit starts, or 0 if the pairs come from no file.
        id: The unit's id, as in `Reject`.
        is_rejected: Whether the unit is rejected, and not only listed for review.
        reason: The name of the check.
        detail: What is wrong, where the check can say.
        first_text: The source.
        second_text: The translation.
    """

    line: int
    id: str | int
    is_rejected: bool
    reason: str
    detail: str
    first_text: str
    second_text: str


class Variant(NamedTuple):
    """A kept unit whose source is translated differently in another unit.

    Attributes:
        group: A number that the units with the same source share.
        id: The unit's id, as in `Reject`.
        first_text: The source.
        second_text: The translation.
    """

    group: int
    id: str | int
    first_text: str
    second_text: str


class Cleaned:
    """The outcome of `multivec.clean` for each pair. Iterating over it gives the pairs that are kept.

    Attributes:
        kept: A boolean array that is true for each pair that is not rejected.
        review: A boolean array that is true for each pair that is kept but doubtful.
        scores: An array with the probability that each pair is a translation.
    """

    def __init__(
        self,
        corpus: Parallel,
        records: SpooledPairs | list[Record],
        scores: np.ndarray,
        verdicts: Verdicts,
        variant_groups: np.ndarray,
        refusal: str = "",
    ) -> None:
        self.scores = scores
        self.kept: np.ndarray = verdicts.tiers != Tier.REJECT
        self.review: np.ndarray = verdicts.tiers == Tier.REVIEW
        self._corpus: Parallel | None = corpus
        self._records, self._verdicts, self._variant_groups, self._refusal = records, verdicts, variant_groups, refusal

    @property
    def counts(self) -> dict[str, int]:
        """The number of rejected pairs for each reason, with the commonest reason first."""
        return self._verdicts.count_reasons(Tier.REJECT)

    @property
    def review_counts(self) -> dict[str, int]:
        """The number of doubtful pairs for each reason, with the commonest reason first."""
        return self._verdicts.count_reasons(Tier.REVIEW)

    @property
    def sources_with_variants(self) -> int:
        """The number of sources that have several translations."""
        return int(self._variant_groups.max())

    @property
    def first_id(self) -> str | int:
        """The id of the first pair. It is an integer if the pairs go by their lines."""
        return next(self._rows(np.ones(1, bool)))[1].id

    def __iter__(self) -> Iterator[KeptPair]:
        return (KeptPair(*record.texts) for _, record in self._rows(self.kept))

    def __repr__(self) -> str:
        return f"<multivec.Cleaned: {self.kept.sum():,} of {len(self.kept):,} kept, {self.review.sum():,} for review>"

    def __getstate__(self) -> dict[str, Any]:
        """Read the records out of the scratch file, and drop a corpus without files, which may be a generator."""
        corpus = self._corpus if self._corpus and self._corpus.files() else None
        records = [record for _, record in self._rows(np.ones_like(self.kept))]
        return self.__dict__ | {"_records": records, "_corpus": corpus}

    def rejects(self) -> Iterator[Reject]:
        """List the rejected pairs.

        Returns:
            A `Reject` for each, in the order of the file.
        """
        for row, record in self._rows(~self.kept):
            yield Reject(record.id, self._verdicts.reason(row), float(self.scores[row]), *record.texts)

    def doubts(self) -> Iterator[Doubt]:
        """List the pairs that are kept for review.

        Returns:
            A `Doubt` for each, in the order of the file.
        """
        for row, record in self._rows(self.review):
            reason, detail = self._verdicts.reason(row), self._verdicts.detail(row)
            yield Doubt(record.id, reason, float(self.scores[row]), record.texts[0], record.texts[1], detail)

    def findings(self) -> Iterator[Finding]:
        """List the rejected and the doubtful pairs together, with their lines.

        Returns:
            A `Finding` for each, in the order of the file.
        """
        for row, record in self._rows(~self.kept | self.review):
            reason, detail = self._verdicts.reason(row), self._verdicts.detail(row)
            yield Finding(record.line, record.id, not self.kept[row], reason, detail, *record.texts)

    def variants(self) -> list[Variant]:
        """List the kept pairs whose source has several translations.

        Returns:
            A `Variant` for each. Those with the same source stand together.
        """
        groups = self._variant_groups
        variants = [Variant(int(groups[row]), record.id, *record.texts) for row, record in self._rows(groups > 0)]
        return sorted(variants, key=lambda variant: variant.group)

    def save(self, *paths: PathLike, force: bool = False) -> None:
        """Write the file that the pairs came from again, in its own format.

        In PO and XLIFF, the rejected units stay and are marked for review. In other formats they are removed.

        Args:
            *paths: The file to write, or one for each side if the pairs came from two files.
            force: Whether a path may replace an existing file of another kind.
        """
        if self._corpus is None:
            raise InputError(
                "these pairs came from no file, so there is none to write; iterate over the result instead"
            )
        rewriter = Rewriter(self._corpus, paths, force)
        if self._refusal:
            raise InputError(self._refusal)
        rewriter.write(dict(self._notes()))

    def _notes(self) -> Iterator[tuple[Place, str]]:
        for row, record in self._rows(~self.kept):
            reason, detail = self._verdicts.reason(row), self._verdicts.detail(row)
            # A duplicate is removed with its whole row or unit, including any other languages there.
            place = record.place._replace(row_stays=False) if reason == "duplicate" else record.place
            yield place, f"{reason} ({detail})" if detail else reason

    def _rows(self, is_wanted: np.ndarray) -> Iterator[tuple[int, Record]]:
        source = self._records
        records = compress(source, is_wanted) if isinstance(source, list) else source.records(is_wanted)
        return zip(np.flatnonzero(is_wanted).tolist(), records, strict=False)
