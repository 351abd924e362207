"""Find the content words of a source that nothing in its translation corresponds to."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from multivec.jobs.clean.checks.check import Check, Fault, Tier
from multivec.jobs.clean.constants import COMMONEST_WORDS, RELIABLE_LINK_RATE
from multivec.jobs.clean.memory import Memory, ScoredBlock


class NoCounterpart(Check):
    """A word that the aligner links nearly everywhere else in the memory has no link here."""

    name, tier = "no counterpart", Tier.REVIEW

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self._rows_read = 0
        self._counts = Counter[str]()  # how often each content word occurs in the pairs that count
        self._unlinked_in: dict[str, list[np.ndarray]] = defaultdict(list)  # the rows where each word has no link

    def read(self, block: ScoredBlock) -> list[Fault]:
        source = block.tokens[0]
        ranks = self.memory.ranks(0, source.words)
        is_content_word = source.is_word & (np.isfinite(ranks) & (ranks >= COMMONEST_WORDS))[source.lines.tokens]
        translation_probabilities = block.findings.probabilities[0]
        is_bad_pair = block.is_copy | (translation_probabilities < 0.5)
        is_counted = is_content_word & ~is_bad_pair[source.lines.line_ids]
        counts = np.bincount(source.lines.tokens[is_counted], minlength=len(source.words))
        self._counts.update(dict(zip(source.words, counts.tolist(), strict=True)))
        # Each column of this matrix lists the pairs in which one word has no link.
        unlinked = source.lines.where(is_counted & source.is_unlinked).matrix(len(source.words)).tocsc()
        for word in np.flatnonzero(np.diff(unlinked.indptr)).tolist():
            rows = unlinked.indices[unlinked.indptr[word] : unlinked.indptr[word + 1]]
            self._unlinked_in[source.words[word]].append(self._rows_read + rows)
        self._rows_read += len(block)
        return []

    def conclude(self, is_rejected: np.ndarray) -> Iterator[Fault]:
        for word, blocks in self._unlinked_in.items():
            rows = np.concatenate(blocks)
            link_rate = 1 - len(rows) / self._counts[word]
            if link_rate >= RELIABLE_LINK_RATE:
                yield from (Fault(row, f'nothing seems to translate "{word}"') for row in rows.tolist())
