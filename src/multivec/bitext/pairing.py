"""What align and score share: pairs as batches of tokens, and the lexical model of a language pair."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from multivec.alignment.decoder import Lexical
from multivec.alignment.spelling import spell
from multivec.alignment.tables import Counted, Tables
from multivec.bitext.similar import Similar, VectorLexicon
from multivec.inputs.sources import Opened
from multivec.space import Space
from multivec.system.threads import in_order
from multivec.text.lines import Lines
from multivec.text.scan import scan
from multivec.text.tokenizers import Block, Tokenizer, tokenize

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Wording:
    """The distinct tokens of a batch."""

    words: list[str]

    @cached_property
    def keys(self) -> np.ndarray:
        return spell(self.words)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.fromiter(map(len, self.words), np.int64, len(self.words))

    @cached_property
    def lettered(self) -> np.ndarray:
        return np.array([any(map(str.isalpha, word)) for word in self.words], bool)

    @cached_property
    def meaningful(self) -> np.ndarray:
        """All but punctuation and symbols."""
        return np.array([any(map(str.isalnum, word)) for word in self.words], bool)


@dataclass(frozen=True, eq=False)
class Batch:
    """One side of some pairs."""

    wording: Wording
    lines: Lines


def read_batch(block: Block, tokenizer: Tokenizer) -> tuple[Batch, np.ndarray]:
    """The tokens of a block and, for each, the position in its line of the white-space-separated word around it."""
    words, *arrays = scan(block, "spaces")
    spaced = Lines(*arrays)
    if tokenizer == "spaces":
        return Batch(Wording(words), spaced), spaced.positions
    tokens, *arrays = scan([tokenize(word, tokenizer) for word in words], tokenizer)
    split = Lines(*arrays).take(spaced.tokens)
    return Batch(Wording(tokens), Lines(split.tokens, split.starts[spaced.starts])), spaced.positions[split.owners]


class Pairing:
    """Two languages of a model, in the order in which it stores them: `swapped` if that is not the order asked for."""

    def __init__(self, space: Space, lang: str, to: str, discount: float = 0) -> None:
        self.space = space
        self.swapped = (lang, to) not in space.pairs and ((to, lang) in space.pairs or to < lang)
        self.langs = (to, lang) if self.swapped else (lang, to)
        self.arrays = space.pairs.get(self.langs, {})
        self.lexicon = Tables(self.arrays, discount) if self.arrays else VectorLexicon(space, self.langs)

    def lexical(self, first: Batch, second: Batch) -> Lexical:
        if isinstance(self.lexicon, Tables):
            words = self.lexicon.words(0, first.wording.keys), self.lexicon.words(1, second.wording.keys)
            return Counted(self.lexicon, words, first.lines, second.lines)
        one, other = (
            self.lexicon.words(side, batch.wording.words, batch.wording.keys)
            for side, batch in enumerate((first, second))
        )
        return Similar(one, other, first.lines, second.lines)

    def stream(self, pairs: Opened, work: Callable[[Block, Block], list[Result]]) -> Iterator[Result]:
        """What `work` gives for each pair. It gets blocks in the order of `langs`."""
        results = in_order(lambda pair: work(pair[self.swapped], pair[not self.swapped]), pairs.blocks, None)
        return (result for block in results for result in block)
