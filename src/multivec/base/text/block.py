"""Hold many lines of a corpus in a `Block`, either as text or as lists of tokens.

Lines travel in blocks of a few megabytes so that compiled code can scan them, and Python need not loop over them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, ClassVar

from multivec.base.text.cues import Subtitles
from multivec.base.text.tokenizers import Rules, tokenize

# A token's assumed length, for estimating the size of a token list.
CHARACTERS_PER_TOKEN = 6


class Block(ABC):
    """Consecutive lines of a corpus. Its length is the number of lines."""

    is_tokenized: ClassVar[bool]  # whether the user split the lines into tokens, which are then taken as they are
    had_strings: bool = True  # whether any line was given as a string
    subtitles: Subtitles | None = None  # the times of the lines, if the block is a whole file of subtitles

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of characters. For token lists it is an estimate."""

    @abstractmethod
    def text(self) -> str:
        """Return the lines as one string, in which each ends in a line feed."""

    @abstractmethod
    def lines(self) -> list[str]:
        """Return each line as a string. Tokens are joined with spaces."""

    def raw_lines(self) -> list[str]:
        """Return the lines as they were written, with any marks of keyboard shortcuts."""
        return self.lines()

    @abstractmethod
    def tokens(self, rules: Rules) -> Iterable[list[str]]:
        """Return the tokens of each line. `scan` is much faster for many lines."""

    def user_tokens(self, rules: Rules) -> Iterable[list[Any]]:
        """Do what `tokens` does, except that tokens that were given as integers stay integers."""
        return self.tokens(rules)

    @abstractmethod
    def first_tokens(self, rules: Rules, *, max_characters: int, max_tokens: int) -> list[str]:
        """Tokenise the first `max_characters` of a text, or take the first `max_tokens` of token lists."""

    @abstractmethod
    def edited(self, edit: Callable[[str], str]) -> "Block":
        """Apply a function to the text. It must keep the line ends. Token lists stay as they are."""

    @abstractmethod
    def split(self, line_count: int) -> tuple["Block", "Block"]:
        """Return the first lines and the rest."""

    @abstractmethod
    def halves(self) -> tuple["Block", "Block"]:
        """Split a block of two or more lines near its middle."""

    @abstractmethod
    def select(self, groups: Iterable[Iterable[int]]) -> Iterator["Block"]:
        """Yield a block for each group of line indices."""


@dataclass
class TextBlock(Block):
    """Lines that are still to be tokenised."""

    content: str  # every line ends in a line feed
    written: str | None = None  # the lines as they were in the file, if shortcut marks have been removed since
    subtitles: Subtitles | None = None

    is_tokenized = False

    @classmethod
    def of(cls, lines: Iterable[str]) -> "TextBlock":
        """Join lines, which must hold no line feed."""
        return cls("\n".join([*lines, ""]))

    def __len__(self) -> int:
        return self.content.count("\n")

    @property
    def size(self) -> int:
        return len(self.content)

    def text(self) -> str:
        return self.content

    def lines(self) -> list[str]:
        return split_lines(self.content)

    def raw_lines(self) -> list[str]:
        return split_lines(self.written or self.content)

    def tokens(self, rules: Rules) -> Iterable[list[str]]:
        return (tokenize(line, rules) for line in self.lines())

    def first_tokens(self, rules: Rules, *, max_characters: int, max_tokens: int) -> list[str]:
        return tokenize(self.content[:max_characters], rules)

    def edited(self, edit: Callable[[str], str]) -> Block:
        return TextBlock(edit(self.content))

    def split(self, line_count: int) -> tuple[Block, Block]:
        head, rest = _split_text(self.content, line_count)
        written_head, written_rest = _split_text(self.written, line_count) if self.written else (None, None)
        return TextBlock(head, written_head), TextBlock(rest, written_rest)

    def halves(self) -> tuple[Block, Block]:
        # Cut at the last line end before the middle, or else after the first line.
        middle = self.content.rfind("\n", 0, self.size // 2) + 1 or self.content.find("\n") + 1
        return TextBlock(self.content[:middle]), TextBlock(self.content[middle:])

    def select(self, groups: Iterable[Iterable[int]]) -> Iterator[Block]:
        lines = self.lines()
        return (TextBlock.of(map(lines.__getitem__, indices)) for indices in groups)


@dataclass
class TokenBlock(Block):
    """Lines that the user gave as lists of tokens."""

    token_lists: Sequence[list[Any]]  # each is all strings or all integers
    had_strings: bool = False

    is_tokenized = True

    def __len__(self) -> int:
        return len(self.token_lists)

    @property
    def size(self) -> int:
        return CHARACTERS_PER_TOKEN * sum(map(len, self.token_lists))

    def text(self) -> str:
        return "\n".join([*self.lines(), ""])

    def lines(self) -> list[str]:
        return [" ".join(as_strings(line)) for line in self.token_lists]

    def tokens(self, rules: Rules) -> Iterable[list[str]]:
        return map(as_strings, self.token_lists)

    def user_tokens(self, rules: Rules) -> Iterable[list[Any]]:
        return self.token_lists

    def first_tokens(self, rules: Rules, *, max_characters: int, max_tokens: int) -> list[str]:
        return list(islice(chain.from_iterable(self.tokens(rules)), max_tokens))

    def edited(self, edit: Callable[[str], str]) -> Block:
        return self

    def split(self, line_count: int) -> tuple[Block, Block]:
        head, rest = self.token_lists[:line_count], self.token_lists[line_count:]
        return TokenBlock(head, self.had_strings), TokenBlock(rest, self.had_strings)

    def halves(self) -> tuple[Block, Block]:
        return self.split(len(self) // 2)

    def select(self, groups: Iterable[Iterable[int]]) -> Iterator[Block]:
        return (TokenBlock([self.token_lists[index] for index in indices]) for indices in groups)


def are_integers(tokens: list[Any]) -> bool:
    return bool(tokens) and isinstance(tokens[0], int)


def as_strings(tokens: list[Any]) -> list[str]:
    """Spell out integer tokens, since every token is a string inside the program."""
    return list(map(str, tokens)) if tokens and isinstance(tokens[0], int) else tokens


def split_lines(text: str) -> list[str]:
    """Split a text in which every line ends in a line feed."""
    return text.split("\n")[:-1]


def _split_text(text: str, line_count: int) -> tuple[str, str]:
    rest = text.split("\n", line_count)[-1]
    return text[: len(text) - len(rest)], rest
