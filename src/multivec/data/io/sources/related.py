"""`Related`: pairs of texts in one language that belong together, such as questions and their answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from multivec.base.errors import InputError
from multivec.base.text.languages import UNNAMED, UNNAMED_PAIR, checked_tag
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Tokenizer
from multivec.data.io.blocks import token_lists
from multivec.data.io.sources.opened import Opened
from multivec.data.io.sources.parallel import Parallel
from multivec.data.io.sources.text import CorpusLike
from multivec.data.io.tables.frames import as_frame


class Related:
    """Pairs of texts in one language that should get similar vectors. Iterating gives the two token lists of each pair.

    The pairs can be queries and the documents that were clicked, questions and answers, titles and bodies, or known
    duplicates. `train` holds some of them out, and reports how much better the others made it at finding the second
    text of a pair from the first.

    Args:
        source: With `target`, the first texts: anything that `Text` takes. Without `target`, both sides: a table, a
            file of `a ||| b` lines, or an iterable of pairs.
        target: The second texts, whose line n belongs to line n of `source`.
        lang: The language of both sides. By default it is that of the other sources.
        encoding: The encoding of the files if it is not UTF-8, or a pair of encodings for two sides.
        columns: The two columns of a table, as headings or as numbers counted from 1. By default they are detected.
        header: Whether a table has a header. By default it is detected.

    Attributes:
        name: What messages call the pairs.
        lang: The language, or "und" if none was given.

    Example:
        >>> pairs = multivec.Related([("Opening hours?", "We open at nine.")], lang="en")
        >>> list(pairs)
        [(['opening', 'hours', '?'], ['we', 'open', 'at', 'nine', '.'])]
    """

    def __init__(
        self,
        source: CorpusLike,
        target: CorpusLike | None = None,
        lang: str | None = None,
        encoding: str | Sequence[str | None] | None = None,
        columns: Sequence[str | int] | None = None,
        header: bool | None = None,
    ) -> None:
        if columns is not None and (isinstance(columns, str) or len(columns) != 2 or target is not None):
            raise InputError(f"columns must be two columns of one table, such as ('query', 'answer'), not {columns!r}")
        self.lang = UNNAMED if lang is None else checked_tag(lang)
        self.lang_given = lang is not None
        if target is None:
            source = as_frame(source, any_headings=True)
        self._pairs = Parallel(source, target, UNNAMED_PAIR, encoding, header=header).in_one_language(columns or ())
        self.name: str = self._pairs.name

    @property
    def size(self) -> int | None:
        """The number of bytes to read, or None if that is unknown, as for a pipe or a compressed file."""
        return self._pairs.size

    def __repr__(self) -> str:
        return f"<Related: {self.name}>"

    def __iter__(self) -> Iterator[tuple[list[Any], list[Any]]]:
        for first, second in self.open(DEFAULT_TOKENIZER).blocks:
            yield from zip(token_lists(first, self.lang), token_lists(second, self.lang), strict=True)

    def open(self, tokenizer: Tokenizer) -> Opened:
        """Start a pass over the pairs.

        Args:
            tokenizer: How to split the strings that are mixed in among token lists.
        """
        return replace(self._pairs.open(tokenizer), langs=(self.lang, self.lang))
