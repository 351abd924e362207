"""What training learned for the words of one language."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from multivec.base.errors import InputError
from multivec.data.vectors.storage import Quantised, Rows, Storage
from multivec.data.vectors.stored import Arrays, Stored
from multivec.data.vectors.tree import is_tree

WeightKind = Literal["input", "output", "sum", "concat"]


@dataclass(frozen=True, eq=False)
class WordWeights:
    input: Storage  # with subwords, the whole vector, n-grams included
    output: Storage | None = None  # negative sampling
    nodes: Storage | None = None  # hierarchical softmax: a row for each inner node of `tree`
    tree: np.ndarray | None = None
    original_rows: np.ndarray | None = None  # each word's row in a file of the C++ MultiVec, to write that file back

    def matrix(self, kind: WeightKind = "input", rows: Rows = slice(None)) -> np.ndarray:
        if kind not in get_args(WeightKind):
            raise InputError(f"weights must be {', '.join(get_args(WeightKind))}, not {kind!r}")
        if kind == "input":
            return self.input[rows]
        if self.output is None:
            raise InputError(f"weights={kind!r} needs output weights, but {self.why_no_output}, or 'input'")
        if kind == "output":
            return self.output[rows]
        both = self.input[rows], self.output[rows]
        return both[0] + both[1] if kind == "sum" else np.hstack(both)

    @property
    def why_no_output(self) -> str:
        if self.nodes is not None:
            return "only negative sampling makes them; use a model that was trained with it"
        if isinstance(self.input, Quantised):
            return "compact drops them; use the full model"
        return "map drops them, and most vector files have none; use the model that was trained"

    def take(self, rows: Rows) -> "WordWeights":
        """The tree of hierarchical softmax needs all words, so it goes."""
        return WordWeights(self.input.take(rows), None if self.output is None else self.output.take(rows))

    def arrays(self) -> Arrays:
        arrays = {"tree": self.tree, "original_rows": self.original_rows}
        for name, storage in (("input", self.input), ("output", self.output), ("nodes", self.nodes)):
            arrays |= {} if storage is None else storage.arrays(name)
        return arrays

    @classmethod
    def restore(cls, stored: Stored, size: int, dim: int | None) -> "WordWeights":
        inputs = Storage.restore(stored, "input", size, dim)
        output, nodes = (
            Storage.restore(stored, name, rows, inputs.dim) if name in stored else None
            for name, rows in (("output", size), ("nodes", size - 1))
        )
        tree = stored.optional("tree", np.int32, 2 * size - 1)
        if tree is not None and not is_tree(tree):
            raise ValueError("the tree of hierarchical softmax is not a tree")
        return cls(inputs, output, nodes, tree, stored.optional("original_rows", np.int64, size))
