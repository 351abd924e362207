"""One language of a model."""

from dataclasses import dataclass, replace

import numpy as np

from multivec.base.text.tokenizers import Rules, tokenize
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.storage import Rows, Storage
from multivec.data.vectors.stored import Arrays, Stored, under
from multivec.data.vectors.subwords import Subwords
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.data.vectors.weights import WordWeights
from multivec.data.vectors.word_ngrams import WordNgrams


@dataclass(frozen=True, eq=False)
class Language:
    vocabulary: Vocabulary
    weights: WordWeights
    statistics: TextStatistics
    word_ngrams: WordNgrams | None = None
    subwords: Subwords | None = None  # of a mapped language, which cannot share those of its model

    @classmethod
    def of(cls, vocabulary: Vocabulary, vectors: np.ndarray, output: np.ndarray | None = None) -> "Language":
        """From vectors that were made elsewhere."""
        weights = WordWeights(Storage(vectors), None if output is None else Storage(output))
        return cls(vocabulary, weights, TextStatistics.count(vocabulary))

    @property
    def vectors(self) -> Storage:
        return self.weights.input

    def frequent_vectors(self, size: int | None) -> np.ndarray:
        return self.vectors[self.vocabulary.frequent(size)]

    def most_frequent(self, size: int | None) -> "Language":
        """Cut to that many words, if it has more."""
        if size is None or size >= len(self.vocabulary):
            return self
        return self.take(self.vocabulary.frequent(size))

    def by_frequency(self) -> "Language":
        return self.take(self.vocabulary.frequent(None))

    def take(self, rows: Rows) -> "Language":
        """Word n-grams need all words, so they go."""
        return Language(
            self.vocabulary.take(rows), self.weights.take(rows), self.statistics.take(rows), None, self.subwords
        )

    def folded(self, rules: Rules) -> "Language":
        """With its words spelt as those rules will ask for them. Of those that fall together, the commonest stays."""
        language = self.by_frequency()
        old = language.vocabulary
        spellings = (tokens[0] if len(tokens := tokenize(word, rules)) == 1 else word for word in old.words)
        new_rows: dict[str, int] = {}
        rows = np.array([new_rows.setdefault(word, len(new_rows)) for word in spellings])
        if list(new_rows) == old.words:
            return self
        counts = None if old.counts is None else np.bincount(rows, old.counts).astype(np.int64)
        lines = (
            None if old.line_counts is None else np.bincount(rows, old.line_counts).clip(max=old.lines).astype(np.int64)
        )
        kept = language.take(np.unique(rows, return_index=True)[1])
        vocabulary = replace(kept.vocabulary, words=list(new_rows), counts=counts, line_counts=lines)
        return replace(kept, vocabulary=vocabulary, statistics=TextStatistics.count(vocabulary))

    def arrays(self) -> Arrays:
        arrays = {**self.vocabulary.arrays(), **self.weights.arrays(), **under("statistics/", self.statistics.arrays())}
        arrays |= under("subwords/", self.subwords.arrays()) if self.subwords else {}
        return arrays | (under("word_ngrams/", self.word_ngrams.arrays()) if self.word_ngrams else {})

    @classmethod
    def restore(cls, stored: Stored, lines: int, dim: int | None) -> "Language":
        vocabulary = Vocabulary.restore(stored, lines)
        weights = WordWeights.restore(stored, len(vocabulary), dim)
        statistics = TextStatistics.restore(stored.under("statistics/"), len(vocabulary), weights.input.dim)
        if "members" not in (ngrams := stored.under("word_ngrams/")):
            return cls(vocabulary, weights, statistics)
        return cls(vocabulary, weights, statistics, WordNgrams.restore(ngrams, len(vocabulary), weights.input.dim))
