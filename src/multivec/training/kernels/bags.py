"""Weighted sums of rows, and their gradients: a word from its n-grams, a sentence from its words."""

from typing import NamedTuple

import numpy as np

from multivec.system.compiler import integer, kernel
from multivec.text.lines import Lines
from multivec.training.kernels.arithmetic import combine, prefetch
from multivec.training.kernels.copies import Copies, fill, locate


class Bags(NamedTuple):
    """Each line is a bag of items. An item without a weight is left out."""

    lines: Lines
    weights: np.ndarray  # float32, by item
    first_row: int  # the row of item 0


@kernel
def locate_items(copies: Copies, bags: Bags) -> None:
    for item in bags.lines.tokens:
        if 0 <= item < len(bags.weights):
            locate(copies, bags.first_row + item)


@kernel
def add_bags(copies: Copies, bags: Bags, chosen: np.ndarray, sums: np.ndarray, backward: bool) -> None:
    """Add each chosen bag's weighted rows to its row of `sums` or, backward, that row to each of them."""
    size, items, starts = copies.size, bags.lines.tokens, bags.lines.starts
    for index in range(-1, len(chosen)):
        if index + 1 < len(chosen):
            for item in items[starts[chosen[index + 1]] : starts[chosen[index + 1] + 1]]:
                if 0 <= item < len(bags.weights):
                    prefetch(locate(copies, bags.first_row + item), size)
        if index >= 0:
            fill(copies)
            total = integer(sums.ctypes.data) + index * size
            for item in items[starts[chosen[index]] : starts[chosen[index] + 1]]:
                if 0 <= item < len(bags.weights):
                    row = locate(copies, bags.first_row + item)
                    target, source = (row, total) if backward else (total, row)
                    combine(target, bags.weights[item], source, 1, target, size)
