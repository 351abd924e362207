"""The binary tree of hierarchical softmax.

A tree over V words is an int32 array of 2V - 1 entries: the words, then the inner nodes with the root last.
An entry is 2 * (its parent's index among the inner nodes) + its branch, or -1 for the root.
At an inner node, sigmoid(hidden . node) is trained towards the branch.
"""

import numpy as np

from multivec.base.text.lines import Lines


def huffman(counts: np.ndarray) -> np.ndarray:
    size = len(counts)
    order = np.argsort(counts, kind="stable").tolist()
    weights = [*np.asarray(counts)[order].tolist(), float("inf")]
    merged: list[float] = []
    tree = [-1] * (2 * size - 1)
    word = node = 0
    for parent in range(size - 1):
        total = 0.0
        for branch in (0, 1):
            if node < len(merged) and merged[node] < weights[word]:
                child, weight, node = size + node, merged[node], node + 1
            else:
                child, weight, word = order[word], weights[word], word + 1
            tree[child] = 2 * parent + branch
            total += weight
        merged.append(total)
    return np.array(tree, np.int32)


def paths(tree: np.ndarray) -> Lines:
    """The entries (2 * node + branch) from the root down to each word."""
    size = (len(tree) + 1) // 2
    words, entries = np.arange(size), tree[:size]
    levels, depths = [], np.zeros(size, np.int64)
    while (below_root := entries >= 0).any():
        words, entries = words[below_root], entries[below_root]
        levels.append((words, entries))
        depths[words] += 1
        entries = tree[size + entries // 2]
    starts = np.concatenate([[0], np.cumsum(depths)])
    steps = np.empty(starts[-1], np.int32)
    for height, (words, entries) in enumerate(levels):
        steps[starts[words + 1] - 1 - height] = entries
    return Lines(steps, starts)


def is_tree(tree: np.ndarray) -> bool:
    """Every branch has one child, and every node comes before its parent, so that every path ends at the root."""
    size = (len(tree) + 1) // 2
    return bool(
        tree[-1] == -1
        and np.array_equal(np.sort(tree[:-1]), np.arange(len(tree) - 1))
        and (tree[size:-1] // 2 > np.arange(size - 2)).all()
    )
