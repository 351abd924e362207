"""Build and check the Huffman tree of hierarchical softmax (Mikolov et al., 2013).

Each word is a leaf, and its probability is the product of the choices on its path from the root. An inner node takes
branch 1 with the probability `sigmoid(hidden . node vector)`, and otherwise branch 0.

A tree over V words is an int32 array of 2V - 1 entries: first the words, then the inner nodes with the root last.
An entry is `2 * parent + branch`, where `parent` is an index among the inner nodes. The root's entry is -1.
"""

import numpy as np

from multivec.base.text.lines import Lines


def huffman(counts: np.ndarray) -> np.ndarray:
    """Build the tree by joining the two lightest subtrees, again and again.

    Inner nodes are made in order of rising weight. So the lightest subtree is always either the next word in order of
    count or the next inner node, and no heap is needed.
    """
    size = len(counts)
    order = np.argsort(counts, kind="stable").tolist()
    word_weights = [*np.asarray(counts)[order].tolist(), float("inf")]  # Infinity marks the end of the words.
    node_weights: list[float] = []
    tree = [-1] * (2 * size - 1)
    next_word = next_node = 0
    for parent in range(size - 1):
        total = 0.0
        for branch in (0, 1):
            if next_node < len(node_weights) and node_weights[next_node] < word_weights[next_word]:
                child, weight = size + next_node, node_weights[next_node]
                next_node += 1
            else:
                child, weight = order[next_word], word_weights[next_word]
                next_word += 1
            tree[child] = 2 * parent + branch
            total += weight
        node_weights.append(total)
    return np.array(tree, np.int32)


def paths(tree: np.ndarray) -> Lines:
    """Return a line for each word, with the steps (`2 * node + branch`) from the root down to it."""
    size = (len(tree) + 1) // 2
    words, entries = np.arange(size), tree[:size]
    levels, depths = [], np.zeros(size, np.int64)
    # All the words climb together, one level at a time, and each stops at the root.
    while (below_root := entries >= 0).any():
        words, entries = words[below_root], entries[below_root]
        levels.append((words, entries))
        depths[words] += 1
        entries = tree[size + entries // 2]
    starts = np.concatenate([[0], np.cumsum(depths)])
    steps = np.empty(starts[-1], np.int32)
    for height, (words, entries) in enumerate(levels):
        steps[starts[words + 1] - 1 - height] = entries  # Each path is filled from its end, where the word is.
    return Lines(steps, starts)


def is_tree(tree: np.ndarray) -> bool:
    """Check that each branch has one child and each node comes before its parent, so all paths end at the root."""
    size = (len(tree) + 1) // 2
    return bool(
        tree[-1] == -1
        and np.array_equal(np.sort(tree[:-1]), np.arange(len(tree) - 1))
        and (tree[size:-1] // 2 > np.arange(size - 2)).all()
    )
