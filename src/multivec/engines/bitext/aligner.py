"""Set up the word aligner of two languages, and tokenise sentence pairs into the batches that it reads."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from multivec.base.system.threads import in_order
from multivec.base.text.block import Block, TextBlock
from multivec.base.text.lines import Lines
from multivec.base.text.scan import scan
from multivec.base.text.tokenizers import Rules, locate
from multivec.data.space import Space
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.lookup import Lookup
from multivec.engines.alignment.batch import Batch, BatchVocabulary
from multivec.engines.alignment.hmm import LexicalModel
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.alignment.vector_lexicon import VectorLexicon

Result = TypeVar("Result")


class TokenizedBlock(NamedTuple):
    """A tokenised block of lines, which can trace each token back to the text.

    A word here is what white space separates, such as "dog,". It holds one or more tokens, such as "dog" and ",".
    """

    batch: Batch  # the lines, as tokens
    words: list[str]  # the distinct words
    word_lines: Lines  # the lines, as indices into `words`
    word_tokens: Lines  # a line for each distinct word, with its tokens
    rules: Rules

    @classmethod
    def of(cls, block: Block, rules: Rules) -> "TokenizedBlock":
        """Split the block at white space, and tokenise each distinct word once."""
        words, word_lines = scan(block, "spaces")
        if rules == "spaces":
            vocabulary, word_tokens = words, Lines(np.arange(len(words), dtype=np.int32), np.arange(len(words) + 1))
        else:
            vocabulary, word_tokens = scan(TextBlock.of(word.replace("\n", " ") for word in words), rules)
        by_word = word_tokens.take(word_lines.tokens)
        lines = Lines(by_word.tokens, by_word.starts[word_lines.starts])
        return cls(Batch(BatchVocabulary(vocabulary), lines), words, word_lines, word_tokens, rules)

    def word_positions(self) -> np.ndarray:
        """Give each token the position of its word within the line."""
        return self._for_each_token(self.word_lines.positions)

    def spans(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Find the character offsets at which each token starts and ends in the block's text."""
        # UTF-32 gives an array item for each character. The added space lets the first word start like any other.
        is_space = np.strings.isspace(np.frombuffer(f" {text}".encode("utf-32-le", "surrogatepass"), "<U1"))
        word_starts = self._for_each_token(np.flatnonzero(is_space[:-1] & ~is_space[1:]))
        starts, ends = (
            Lines(offsets, self.word_tokens.starts).take(self.word_lines.tokens).tokens
            for offsets in self._offsets_in_words()
        )
        return word_starts + starts, word_starts + ends

    def _for_each_token(self, for_each_word: np.ndarray) -> np.ndarray:
        """Repeat the value of each word in the lines once for each of its tokens."""
        return np.repeat(for_each_word, self.word_tokens.lengths[self.word_lines.tokens])

    def _offsets_in_words(self) -> tuple[np.ndarray, np.ndarray]:
        """Find where each token of `word_tokens` starts and ends within its word."""
        # Usually a word's tokens keep their lengths and follow each other directly.
        word_tokens, sizes = self.word_tokens, self.batch.vocabulary.sizes[self.word_tokens.tokens]
        running_total = np.append(0, np.cumsum(sizes))
        ends = running_total[1:] - running_total[word_tokens.starts[word_tokens.line_ids]]
        starts = ends - sizes
        # Where the tokenizer changed a word's length, it is asked for the offsets.
        word_sizes = np.fromiter(map(len, self.words), np.int64, len(self.words))
        # One character may also grow while another shrinks, as in a word with both a ligature and a separate accent.
        is_normalized = np.array([unicodedata.is_normalized("NFKC", word) for word in self.words], bool)
        for word in np.flatnonzero((word_tokens.sums(sizes) != word_sizes) | ~is_normalized).tolist():
            its_tokens = slice(word_tokens.starts[word], word_tokens.starts[word + 1])
            located = locate(self.words[word], self.rules)
            if len(located) == word_tokens.lengths[word]:
                starts[its_tokens] = [token.start for token in located]
                ends[its_tokens] = [token.end for token in located]
            else:  # The tokens cannot be matched up, so each gets the span of the whole word.
                starts[its_tokens], ends[its_tokens] = 0, word_sizes[word]
        return starts, ends


@dataclass(frozen=True)
class WordAligner:
    """What is needed to align two languages.

    A model stores each pair of languages in one order, and all fields here have that order: the aligner's order. It may
    be the reverse of the caller's, and `reordered` converts between the two.
    """

    pair: LanguagePair | None  # without one, words are aligned by their vectors
    rules: Sequence[Rules]  # each language's tokenizer
    swapped: bool = False  # whether the caller's order is the reverse
    lookups: Sequence[Lookup] = ()  # empty unless the aligner comes from a model

    @classmethod
    def of(cls, space: Space, lang: str, to: str) -> "WordAligner":
        """Take a model's aligner. Without a stored pair the order is alphabetical, so both directions agree."""
        swapped = (lang, to) not in space.pairs and ((to, lang) in space.pairs or to < lang)
        langs = (to, lang) if swapped else (lang, to)
        lookups = [space.lookup(name) for name in langs]
        return cls(space.pairs.get(langs), [lookup.rules for lookup in lookups], swapped, lookups)

    def lexicon(self) -> LexicalModel:
        return TableLexicon(self.pair.table) if self.pair else VectorLexicon(self.lookups)

    def reordered(self, sides: Sequence[Result]) -> tuple[Result, Result]:
        """Put two values from the caller's order into the aligner's, or back."""
        return (sides[1], sides[0]) if self.swapped else (sides[0], sides[1])

    def read(self, first: Block, second: Block) -> tuple[TokenizedBlock, TokenizedBlock]:
        """Tokenise two blocks that are in the aligner's order."""
        return TokenizedBlock.of(first, self.rules[0]), TokenizedBlock.of(second, self.rules[1])

    def stream(self, blocks: Iterable[Sequence[Block]], work: Callable[..., Result]) -> Iterator[Result]:
        """Yield `work(first, second)` for each two blocks, on all cores. `work` gets them in the aligner's order."""
        return in_order(lambda sides: work(*self.reordered(sides)), blocks, None)
