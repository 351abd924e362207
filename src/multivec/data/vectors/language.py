"""One language of a model: its words, their vectors, and their weights in a text."""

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
    """The parts of a model that belong to one language. Row i of each part belongs to word i of the vocabulary."""

    vocabulary: Vocabulary
    weights: WordWeights
    statistics: TextStatistics
    word_ngrams: WordNgrams | None = None
    subwords: Subwords | None = None  # A language that `map` added has its own. The others share the model's.

    @classmethod
    def of(cls, vocabulary: Vocabulary, vectors: np.ndarray, output: np.ndarray | None = None) -> "Language":
        """Make a language from vectors that were trained elsewhere."""
        weights = WordWeights(Storage(vectors), None if output is None else Storage(output))
        return cls(vocabulary, weights, TextStatistics.count(vocabulary))

    @property
    def vectors(self) -> Storage:
        return self.weights.input

    def frequent_vectors(self, size: int | None) -> np.ndarray:
        return self.vectors[self.vocabulary.frequent(size)]

    def most_frequent(self, size: int | None) -> "Language":
        """Keep only that many of the most frequent words. None keeps all."""
        if size is None or size >= len(self.vocabulary):
            return self
        return self.take(self.vocabulary.frequent(size))

    def by_frequency(self) -> "Language":
        return self.take(self.vocabulary.frequent(None))

    def take(self, rows: Rows) -> "Language":
        """Keep only these words. The word n-grams are dropped, because they refer to the old rows."""
        return Language(
            self.vocabulary.take(rows), self.weights.take(rows), self.statistics.take(rows), None, self.subwords
        )

    def folded(self, rules: Rules) -> "Language":
        """Respell the words as another tokenizer gives them, for example in lower case.

        Words that become equal are merged. They add up their counts, and keep the vector of the most frequent one.
        """
        language = self.by_frequency()
        old = language.vocabulary
        new_rows: dict[str, int] = {}
        merged_into = np.empty(len(old), np.int64)  # each old word's new row
        for row, word in enumerate(old.words):
            merged_into[row] = new_rows.setdefault(_respell(word, rules), len(new_rows))
        if list(new_rows) == old.words:
            return self
        counts = document_frequency = None
        if old.counts is not None:
            counts = np.bincount(merged_into, old.counts).astype(np.int64)
        if old.document_frequency is not None:  # A line may hold two spellings, so the sum is only an upper bound.
            document_frequency = np.bincount(merged_into, old.document_frequency).clip(max=old.lines).astype(np.int64)
        _, most_frequent_rows = np.unique(merged_into, return_index=True)
        kept = language.take(most_frequent_rows)
        vocabulary = replace(
            kept.vocabulary, words=list(new_rows), counts=counts, document_frequency=document_frequency
        )
        return replace(kept, vocabulary=vocabulary, statistics=TextStatistics.count(vocabulary))

    def arrays(self) -> Arrays:
        arrays = {**self.vocabulary.arrays(), **self.weights.arrays(), **under("statistics/", self.statistics.arrays())}
        if self.subwords:
            arrays |= under("subwords/", self.subwords.arrays())
        if self.word_ngrams:
            arrays |= under("word_ngrams/", self.word_ngrams.arrays())
        return arrays

    @classmethod
    def restore(cls, stored: Stored, lines: int, dim: int | None) -> "Language":
        vocabulary = Vocabulary.restore(stored, lines)
        weights = WordWeights.restore(stored, len(vocabulary), dim)
        statistics = TextStatistics.restore(stored.under("statistics/"), len(vocabulary), weights.input.dim)
        if "members" not in (ngrams := stored.under("word_ngrams/")):
            return cls(vocabulary, weights, statistics)
        return cls(vocabulary, weights, statistics, WordNgrams.restore(ngrams, len(vocabulary), weights.input.dim))


def _respell(word: str, rules: Rules) -> str:
    tokens = tokenize(word, rules)
    return tokens[0] if len(tokens) == 1 else word
