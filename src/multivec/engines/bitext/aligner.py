"""What the jobs on sentence pairs share: the aligner of two languages, and pairs as batches of its tokens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from multivec.base.system.threads import in_order
from multivec.base.text.lines import Lines
from multivec.base.text.scan import scan
from multivec.base.text.tokenizers import Block, Rules, locate
from multivec.data.space import Space
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.lookup import Lookup
from multivec.engines.alignment.batch import Batch, Wording
from multivec.engines.alignment.hmm import LexicalModel
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.alignment.vector_lexicon import VectorLexicon

Result = TypeVar("Result")


class Read(NamedTuple):
    """A block as tokens, and as the white-space-separated words that they came from."""

    batch: Batch
    words: list[str]  # distinct
    spaced: Lines  # the lines, as words
    pieces: Lines  # each distinct word, as tokens
    rules: Rules

    @classmethod
    def of(cls, block: Block, rules: Rules) -> "Read":
        words, spaced = scan(block, "spaces")
        if rules == "spaces":
            tokens, pieces = words, Lines(np.arange(len(words), dtype=np.int32), np.arange(len(words) + 1))
        else:
            tokens, pieces = scan("".join(word.replace("\n", " ") + "\n" for word in words), rules)
        split = pieces.take(spaced.tokens)
        return cls(
            Batch(Wording(tokens), Lines(split.tokens, split.starts[spaced.starts])), words, spaced, pieces, rules
        )

    def word_positions(self) -> np.ndarray:
        """For each token, the position in its line of the word around it."""
        return np.repeat(self.spaced.positions, self.pieces.lengths[self.spaced.tokens])

    def spans(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Where each token starts and ends in the block's text."""
        pieces, sizes = self.pieces, self.batch.wording.sizes[self.pieces.tokens]
        ends = np.cumsum(sizes) - np.append(0, np.cumsum(sizes))[pieces.starts[pieces.owners]]
        starts, lengths = ends - sizes, np.fromiter(map(len, self.words), np.int64, len(self.words))
        for word in np.flatnonzero(pieces.sums(sizes) != lengths).tolist():  # the tokenizer respelt it
            own, found = slice(*pieces.starts[word : word + 2]), locate(self.words[word], self.rules)
            fits = len(found) == pieces.lengths[word]
            starts[own], ends[own] = ([t.start for t in found], [t.end for t in found]) if fits else (0, lengths[word])
        is_space = np.strings.isspace(np.frombuffer(f" {text}".encode("utf-32-le", "surrogatepass"), "<U1"))
        begins = np.repeat(np.flatnonzero(is_space[:-1] & ~is_space[1:]), pieces.lengths[self.spaced.tokens])
        starts, ends = (Lines(within, pieces.starts).take(self.spaced.tokens).tokens for within in (starts, ends))
        return begins + starts, begins + ends


@dataclass(frozen=True)
class WordAligner:
    """Two languages in the order in which the aligner has them: `swapped` if that is not the order asked for."""

    pair: LanguagePair | None
    rules: Sequence[Rules]
    swapped: bool = False
    lookups: Sequence[Lookup] = ()  # if it comes from a model

    @classmethod
    def of(cls, space: Space, lang: str, to: str) -> "WordAligner":
        swapped = (lang, to) not in space.pairs and ((to, lang) in space.pairs or to < lang)
        langs = (to, lang) if swapped else (lang, to)
        lookups = [space.lookup(name) for name in langs]
        return cls(space.pairs.get(langs), [lookup.rules for lookup in lookups], swapped, lookups)

    def lexicon(self) -> LexicalModel:
        return TableLexicon(self.pair.table) if self.pair else VectorLexicon(self.lookups)

    def turned(self, sides: Sequence[Result]) -> tuple[Result, Result]:
        """From the order asked for to the aligner's, or back."""
        return sides[self.swapped], sides[not self.swapped]

    def read(self, first: Block, second: Block) -> tuple[Read, Read]:
        return Read.of(first, self.rules[0]), Read.of(second, self.rules[1])

    def stream(self, blocks: Iterable[Sequence[Block]], work: Callable[..., Result]) -> Iterator[Result]:
        """What `work` gives for each two blocks, on all cores. It gets them in the aligner's order."""
        return in_order(lambda sides: work(*self.turned(sides)), blocks, None)
