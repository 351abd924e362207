"""The weight matrices that training learned for the words of one language."""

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
    """The input vectors, which are the word vectors, and the output layer that predicted words during training."""

    input: Storage  # With subwords, each word's n-grams are already added in.
    output: Storage | None = None  # the output vectors of negative sampling
    nodes: Storage | None = None  # for hierarchical softmax, a row for each inner node of `tree`
    tree: np.ndarray | None = None
    original_rows: np.ndarray | None = None  # each word's row in a file of the C++ MultiVec, to write that file back
    text: Storage | None = None  # the text-level vectors, which `embed` averages in place of the input vectors

    def matrix(self, kind: WeightKind = "input", rows: Rows = slice(None)) -> np.ndarray:
        """Return the input vectors, the output vectors, their sum, or the two side by side."""
        if kind not in get_args(WeightKind):
            raise InputError(f"weights must be {', '.join(get_args(WeightKind))}, not {kind!r}")
        if kind == "input":
            return self.input[rows]
        if self.output is None:
            raise InputError(f"weights={kind!r} needs output weights, but {self.why_no_output}, or 'input'")
        if kind == "output":
            return self.output[rows]
        inputs, outputs = self.input[rows], self.output[rows]
        return inputs + outputs if kind == "sum" else np.hstack([inputs, outputs])

    @property
    def why_no_output(self) -> str:
        """The end of an error message, which says why there are no output vectors and what to do."""
        if self.nodes is not None:
            return "only negative sampling makes them; use a model that was trained with it"
        if isinstance(self.input, Quantised):
            return "compact drops them; use the full model"
        return "map drops them, and most other tools store none; use the model that was trained"

    def take(self, rows: Rows) -> "WordWeights":
        """Keep only these words. Hierarchical softmax is dropped, because its tree needs every word."""
        output, text = (None if storage is None else storage.take(rows) for storage in (self.output, self.text))
        return WordWeights(self.input.take(rows), output, text=text)

    def arrays(self) -> Arrays:
        arrays = {"tree": self.tree, "original_rows": self.original_rows}
        for name in ("input", "output", "nodes", "text"):
            if (storage := getattr(self, name)) is not None:
                arrays |= storage.arrays(name)
        return arrays

    @classmethod
    def restore(cls, stored: Stored, size: int, dim: int | None) -> "WordWeights":
        inputs = Storage.restore(stored, "input", size, dim)
        output = Storage.restore(stored, "output", size, inputs.dim) if "output" in stored else None
        nodes = Storage.restore(stored, "nodes", size - 1, inputs.dim) if "nodes" in stored else None
        text = Storage.restore(stored, "text", size, inputs.dim) if "text" in stored else None
        tree = stored.optional("tree", np.int32, 2 * size - 1)
        if tree is not None and not is_tree(tree):
            raise ValueError("the tree of hierarchical softmax is not a tree")
        return cls(inputs, output, nodes, tree, stored.optional("original_rows", np.int64, size), text)
