"""Read sources into a corpus of word ids on disk, in memory that does not grow with the length of the text.

1. Each source is read once. Threads tokenise and count its blocks, which are written to scratch files (`spill.py`).
2. Each language's counts are added up, which gives its vocabulary (`counting.py`).
3. The tokens in the scratch files are rewritten as rows of that vocabulary.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.system.threads import for_each, in_order
from multivec.base.text.block import Block, are_integers
from multivec.base.text.scan import scan_packed
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Tokenizer, rules_for
from multivec.data.io.blocks import is_word_list
from multivec.data.io.naming import NamedSource
from multivec.data.io.sources import Related, Text
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.counting import WordCounts, count_block, most_frequent
from multivec.engines.corpus.encoded import Corpus, Part
from multivec.engines.corpus.spill import Spill
from multivec.engines.corpus.token_links import WordLinks, links_files, token_links, with_links

# The forms in which lines can be given: as strings, as strings of one word each, or as lists of strings or integers.
_LineForm = Literal["text", "single words", "tokens", "integers"]


class _CountedBlock(NamedTuple):
    """One side of a block, tokenised and counted. The fields are the arguments of `Spill.append`."""

    counts: WordCounts
    tokens: np.ndarray
    starts: np.ndarray
    links: np.ndarray | None


def encode(
    sources: Sequence[NamedSource],
    folder: Path,
    *,
    tokenizer: Tokenizer | None,
    threads: int,
    max_words: int,
    links: str | None = None,
    needs_contexts: bool = True,
) -> Corpus:
    """Read the sources. The result depends on neither the number of threads nor the size of the blocks.

    Args:
        sources: The texts and parallel corpora, with the names of their languages.
        folder: The folder for scratch files.
        tokenizer: The tokenizer. None means the default, or "spaces" if all lines are already lists of tokens.
        threads: The number of threads.
        max_words: The most words to keep in each language.
        links: A file of word links for the only parallel corpus.
        needs_contexts: Whether to refuse input that word vectors cannot be trained on, such as a list of single words.
    """
    files = links_files([source.corpus for source in sources], links)
    sizes = [source.corpus.size for source in sources]
    total_bytes = None if None in sizes else sum(filter(None, sizes))
    forms: dict[str, set[_LineForm]] = {lang: set() for source in sources for lang in source.langs}

    with progress.task("Reading", total_bytes, "bytes") as task:
        spills_by_source = [
            _spill_source(source, file, folder, forms, tokenizer or DEFAULT_TOKENIZER, threads, task)
            for source, file in zip(sources, files, strict=True)
        ]
        if needs_contexts:
            _check_forms(forms, sources)
        vocabularies = {}
        for lang in forms:
            spills = [spill for source_spills in spills_by_source for spill in source_spills if spill.lang == lang]
            vocabularies[lang] = _count_and_renumber(spills, max_words, threads, integers="integers" in forms[lang])

    parts = []
    for source, spills in zip(sources, spills_by_source, strict=True):
        sides = tuple(spill.finish() for spill in spills)
        if isinstance(source.corpus, Related):
            parts += [Part(sides[:1], is_related_to_next=True), Part(sides[1:])]
        else:
            parts.append(Part(sides, source.corpus.ids))
    has_strings = any(lang_forms & {"text", "single words"} for lang_forms in forms.values())
    return Corpus(parts, vocabularies, tokenizer or (DEFAULT_TOKENIZER if has_strings else "spaces"))


def _spill_source(
    source: NamedSource,
    links_file: str | None,
    folder: Path,
    forms: dict[str, set[_LineForm]],
    tokenizer: Tokenizer,
    threads: int,
    task: progress.Task,
) -> list[Spill]:
    """Write each side of a source to a new spill, and record in `forms` how each language's lines were given."""
    spills = [Spill(folder, lang, linked=bool(links_file)) for lang in source.langs]
    rules = [rules_for(tokenizer, lang) for lang in source.langs]

    def tokenise_and_count(item: tuple[Sequence[Block], WordLinks | None]) -> list[_CountedBlock]:
        blocks, word_links = item
        for lang, block in zip(source.langs, blocks, strict=True):
            forms[lang].update(_forms_of(block))
        scans = list(map(scan_packed, blocks, rules))
        links = token_links(blocks, rules, word_links) if word_links else [None] * len(blocks)
        return [
            _CountedBlock(count_block(words, tokens, starts), tokens, starts, side_links)
            for (words, tokens, starts), side_links in zip(scans, links, strict=True)
        ]

    corpus = source.corpus
    opened = corpus.open(tokenizer, source.langs[0]) if isinstance(corpus, Text) else corpus.open(tokenizer)
    for sides in in_order(tokenise_and_count, with_links(opened.blocks, links_file), threads):
        for spill, block in zip(spills, sides, strict=True):
            spill.append(*block)
            task.advance(_approximate_bytes(block.counts))
    return spills


def _approximate_bytes(word_counts: WordCounts) -> int:
    """Estimate the size of a block's text as that of its tokens, each followed by a space."""
    words, counts = word_counts
    return int((words.ends - words.begins + 1) @ counts[:, 0])


def _forms_of(block: Block) -> set[_LineForm]:
    if not block.is_tokenized:
        return {"single words" if is_word_list(block) else "text"}
    forms: set[_LineForm] = {"text"} if block.had_strings else set()
    return forms | {"integers" if are_integers(line) else "tokens" for line in block.user_tokens("spaces") if line}


def _check_forms(forms: dict[str, set[_LineForm]], sources: Sequence[NamedSource]) -> None:
    if any("integers" in lang_forms and len(lang_forms) > 1 for lang_forms in forms.values()):
        raise InputError("some lines are integers and others strings; give all tokens of a language in one form")
    in_memory = all(isinstance(source.corpus, Text) and not source.corpus.origin.paths for source in sources)
    if in_memory and all(lang_forms == {"single words"} for lang_forms in forms.values()):
        raise InputError(
            "each item is a single word, so no word has a context to learn from; give a list of texts, "
            "or a list of token lists: [words] for one"
        )


def _count_and_renumber(spills: list[Spill], max_words: int, threads: int, *, integers: bool) -> Vocabulary:
    """Build one language's vocabulary from its spills, and rewrite their tokens as its rows."""

    def block_counts() -> Iterator[WordCounts]:
        return (block.counts for spill in spills for block in spill)

    table, counts, distinct = most_frequent(block_counts, max_words)
    if distinct > max_words:
        warn(
            f"the text has {distinct:,} distinct words; only the {max_words:,} most frequent are kept, "
            f"down to a count of {counts[-1, 0]:,} (`train` keeps more with a higher max_words)"
        )
    for spill in spills:
        for_each(partial(spill.renumber, table), spill, threads)
    occurrences, document_frequency = np.ascontiguousarray(counts.T)
    lines = sum(spill.line_count for spill in spills)
    return Vocabulary(table.words.strings(), occurrences, document_frequency, lines, integers)
