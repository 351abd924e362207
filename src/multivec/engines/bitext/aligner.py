"""Set up the word aligner of two languages, and tokenise sentence pairs into the batches that it reads."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from multivec.base.system.threads import in_order
from multivec.base.text.block import Block, TextBlock
from multivec.base.text.lines import Lines, starts_of
from multivec.base.text.scan import expanded, scan
from multivec.base.text.short_text import tokenize_short
from multivec.base.text.tokenizers import Rules, locate, tokenize
from multivec.data.space import Space
from multivec.data.vectors.language_pair import LanguagePair
from multivec.data.vectors.lookup import Lookup
from multivec.engines.alignment.batch import Batch, BatchVocabulary
from multivec.engines.alignment.hmm import LexicalModel
from multivec.engines.alignment.table_lexicon import TableLexicon
from multivec.engines.alignment.vector_lexicon import VectorLexicon

Result = TypeVar("Result")

_SHORT_BLOCK = 4000  # characters; a smaller block is tokenised faster in lists (benchmarks/single_pairs.py)
_MARKER = "¶"  # This rare sign is a token by itself.
# Each model's aligners, by the caller's two languages. They are kept for as long as the model.
_aligners: WeakKeyDictionary[Space, dict[tuple[str, str], "WordAligner"]] = WeakKeyDictionary()


class TokenizedBlock(NamedTuple):
    """A tokenised block of lines, which can trace each token back to the text.

    A word here is what white space separates, such as "dog,". It holds one or more tokens, such as "dog" and ",".
    """

    batch: Batch  # the lines, as tokens
    words: list[str]  # the words, each only once unless the block is short
    word_lines: Lines  # the lines, as indices into `words`
    word_tokens: Lines  # a line for each of `words`, with its tokens
    token_counts: np.ndarray  # for each word in the lines, its number of tokens
    entries: np.ndarray  # for each token in the lines, its index in `word_tokens.tokens`
    rules: Rules

    @classmethod
    def of(cls, block: Block, rules: Rules) -> "TokenizedBlock":
        """Split the block at white space, and tokenise each distinct word once."""
        if block.size < _SHORT_BLOCK:
            return cls._of_short(block, rules)
        words, word_lines = scan(block, "spaces")
        if rules == "spaces":
            vocabulary, word_tokens = words, Lines(np.arange(len(words), dtype=np.int32), np.arange(len(words) + 1))
        else:
            vocabulary, word_tokens = scan(TextBlock.of(word.replace("\n", " ") for word in words), rules)
        sizes, all_entries = word_tokens.lengths, np.arange(len(word_tokens.tokens), dtype=np.int32)
        entries, starts = expanded(word_lines, word_tokens.starts, sizes, all_entries)
        batch = Batch(BatchVocabulary(vocabulary), Lines(word_tokens.tokens.take(entries), starts))
        return cls(batch, words, word_lines, word_tokens, sizes.take(word_lines.tokens), entries, rules)

    @classmethod
    def _of_short(cls, block: Block, rules: Rules) -> "TokenizedBlock":
        """Work with lists, since each call of NumPy costs as much as a few words. A repeated word is listed again."""
        lines = list(block.tokens("spaces"))
        words = list(chain.from_iterable(lines))
        by_word = _tokens_by_word(words, rules)
        ids: dict[str, int] = {}
        tokens = np.array([ids.setdefault(token, len(ids)) for word in by_word for token in word], np.int32)
        token_starts, word_starts = starts_of(by_word), starts_of(lines)
        word_lines, word_tokens = Lines(np.arange(len(words)), word_starts), Lines(tokens, token_starts)
        batch = Batch(BatchVocabulary(list(ids)), Lines(tokens, token_starts[word_starts]))
        token_counts = token_starts[1:] - token_starts[:-1]
        return cls(batch, words, word_lines, word_tokens, token_counts, np.arange(len(tokens)), rules)

    def spans(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Find the character offsets at which each token starts and ends in the block's text."""
        # UTF-32 gives an array item for each character. The added space lets the first word start like any other.
        is_space = np.strings.isspace(np.frombuffer(f" {text}".encode("utf-32-le", "surrogatepass"), "<U1"))
        word_starts = np.flatnonzero(is_space[:-1] & ~is_space[1:]).repeat(self.token_counts)
        starts, ends = self._offsets_in_words()
        return word_starts + starts[self.entries], word_starts + ends[self.entries]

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


def _tokens_by_word(words: list[str], rules: Rules) -> list[list[str]]:
    """Tokenise each word. If possible that is done in one call, with a marker between the words."""
    if rules == "spaces":
        return [[word] for word in words]
    by_word = " ".join(tokenize_short(f" {_MARKER} ".join(words), rules)).split(_MARKER)
    return list(map(str.split, by_word)) if len(by_word) == len(words) else [tokenize(word, rules) for word in words]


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
    _lexicons: dict[float | None, Any] = field(default_factory=dict, repr=False)  # by discount, and None for vectors

    @classmethod
    def of(cls, space: Space, lang: str, to: str) -> "WordAligner":
        """Take a model's aligner. Without a stored pair the order is alphabetical, so both directions agree."""
        aligners = _aligners.setdefault(space, {})
        if (lang, to) not in aligners:
            if (lang, to) not in space.pairs and ((to, lang) in space.pairs or to < lang):
                aligner = replace(cls.of(space, to, lang), swapped=True)  # The two share their lexicons.
            else:
                lookups = [space.lookup(lang), space.lookup(to)]
                aligner = cls(space.pairs.get((lang, to)), [lookup.rules for lookup in lookups], False, lookups)
            aligners[lang, to] = aligner
        return aligners[lang, to]

    def lexicon(self, discount: float = 0) -> LexicalModel:
        """Return the translation table's lexicon, or else that of the vectors. Each is built only once."""
        if not self.pair:
            return self.vector_lexicon()
        if discount not in self._lexicons:
            self._lexicons[discount] = TableLexicon(self.pair.table, discount)
        return self._lexicons[discount]

    def vector_lexicon(self) -> VectorLexicon:
        if None not in self._lexicons:
            self._lexicons[None] = VectorLexicon(self.lookups)
        return self._lexicons[None]

    def reordered(self, sides: Sequence[Result]) -> tuple[Result, Result]:
        """Put two values from the caller's order into the aligner's, or back."""
        return (sides[1], sides[0]) if self.swapped else (sides[0], sides[1])

    def read(self, first: Block, second: Block) -> tuple[TokenizedBlock, TokenizedBlock]:
        """Tokenise two blocks that are in the aligner's order."""
        return TokenizedBlock.of(first, self.rules[0]), TokenizedBlock.of(second, self.rules[1])

    def stream(self, blocks: Iterable[Sequence[Block]], work: Callable[..., Result]) -> Iterator[Result]:
        """Yield `work(first, second)` for each two blocks, on all cores. `work` gets them in the aligner's order."""
        return in_order(lambda sides: work(*self.reordered(sides)), blocks, None)
