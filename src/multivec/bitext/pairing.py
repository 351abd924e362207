"""What align and score share: pairs as batches of tokens, and the lexicon of a language pair."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from multivec.alignment.batch import Batch, Wording
from multivec.inputs.sources import Opened
from multivec.space import Space
from multivec.system.threads import in_order
from multivec.text.lines import Lines
from multivec.text.scan import scan
from multivec.text.tokenizers import Block, Rules

Result = TypeVar("Result")


def read_batch(block: Block, rules: Rules) -> tuple[Batch, np.ndarray]:
    """The tokens of a block and, for each, the position in its line of the white-space-separated word around it."""
    words, spaced = scan(block, "spaces")
    if rules == "spaces":
        return Batch(Wording(words), spaced), spaced.positions
    tokens, pieces = scan("".join(word.replace("\n", " ") + "\n" for word in words), rules)
    split = pieces.take(spaced.tokens)
    return Batch(Wording(tokens), Lines(split.tokens, split.starts[spaced.starts])), spaced.positions[split.owners]


class Pairing:
    """Two languages of a model, in the order in which it stores them: `swapped` if that is not the order asked for."""

    def __init__(self, space: Space, lang: str, to: str) -> None:
        self.swapped = (lang, to) not in space.pairs and ((to, lang) in space.pairs or to < lang)
        langs = (to, lang) if self.swapped else (lang, to)
        self.pair, self.lookups = space.pairs.get(langs), [space.lookup(name) for name in langs]

    def read(self, first: Block, second: Block) -> list[tuple[Batch, np.ndarray]]:
        return [read_batch(first, self.lookups[0].rules), read_batch(second, self.lookups[1].rules)]

    def stream(self, pairs: Opened, work: Callable[[Block, Block], list[Result]]) -> Iterator[Result]:
        """What `work` gives for each pair. It gets blocks in the stored order."""
        results = in_order(lambda pair: work(pair[self.swapped], pair[not self.swapped]), pairs.blocks, None)
        return (result for block in results for result in block)
