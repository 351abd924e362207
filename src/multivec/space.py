"""Everything that a model holds, as plain data. Training and the readers make it; all else only reads it."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from multivec.errors import InputError
from multivec.settings import Settings
from multivec.text.tokenizers import Tokenizer
from multivec.vectors.subwords import Subwords
from multivec.vectors.vocabulary import Vocabulary

Weights = Literal["input", "output", "sum", "concat"]
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Language:
    """Matrices are float32 with a row for each word. They may be read-only, mapped from a file, or strided."""

    vocabulary: Vocabulary
    input: np.ndarray  # with subwords, the whole vector, n-grams included
    output: np.ndarray | None = None  # negative sampling
    nodes: np.ndarray | None = None  # hierarchical softmax: a row for each inner node of `tree`
    tree: np.ndarray | None = None
    statistics: Arrays = field(default_factory=dict)  # what text vectors need, such as the common component

    def matrix(self, weights: Weights = "input") -> np.ndarray:
        if weights not in get_args(Weights):
            raise InputError(f"weights must be {', '.join(get_args(Weights))}, not {weights!r}")
        if weights == "input":
            return self.input
        if self.output is None:
            raise InputError(f"weights={weights!r} needs a model trained with negative sampling; use 'input'")
        if weights == "output":
            return self.output
        return self.input + self.output if weights == "sum" else np.hstack([self.input, self.output])


@dataclass(frozen=True, eq=False)
class Space:
    languages: dict[str, Language]
    tokenizer: Tokenizer = "spaces"
    settings: Settings | None = None  # vector files have none
    subwords: Subwords | None = None
    documents: np.ndarray | None = None  # float32, a row for each input line or pair
    document_ids: list[str] | None = None
    losses: tuple[float, ...] = ()  # one for each epoch
    # For each (source, target) that met in a parallel corpus: the aligner's tables and the scorer's coefficients.
    pairs: dict[tuple[str, str], Arrays] = field(default_factory=dict)

    @property
    def dim(self) -> int:
        return int(next(iter(self.languages.values())).input.shape[1])
