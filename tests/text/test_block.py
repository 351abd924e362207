"""Both kinds of block answer the same questions alike."""

import pytest

from multivec.base.text.block import TextBlock, TokenBlock

LINES = ["1 2", "", "3 4 5"]
BLOCKS = pytest.mark.parametrize(
    "block",
    [TextBlock.of(LINES), TokenBlock([line.split() for line in LINES]), TokenBlock([[1, 2], [], [3, 4, 5]])],
    ids=["text", "tokens", "integers"],
)


@BLOCKS
def test_lines_and_tokens(block):
    assert (len(block), block.text()) == (3, "1 2\n\n3 4 5\n")
    assert block.lines() == block.raw_lines() == LINES
    assert list(block.tokens("spaces")) == [line.split() for line in LINES]


@BLOCKS
def test_parts(block):
    assert [part.lines() for part in block.split(2)] == [LINES[:2], LINES[2:]]
    assert [part.lines() for part in block.select([[2, 0], [1]])] == [["3 4 5", "1 2"], [""]]
    first, second = block.halves()
    assert first and second and first.lines() + second.lines() == LINES


def test_splitting_keeps_the_lines_as_they_were_written():
    parts = TextBlock("Open\nSave\n", written="_Open\n_Save\n").split(1)
    assert [(part.lines(), part.raw_lines()) for part in parts] == [(["Open"], ["_Open"]), (["Save"], ["_Save"])]
