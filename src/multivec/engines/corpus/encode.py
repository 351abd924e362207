"""From sources to a corpus of ids on disk: each source is read once, in memory that does not grow with its length."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.system.threads import in_order
from multivec.base.text.scan import scan_packed
from multivec.base.text.tokenizers import DEFAULT_TOKENIZER, Block, Tokenizer, rules_for
from multivec.data.io.blocks import IntegerTokens, is_word_list
from multivec.data.io.naming import NamedSource
from multivec.data.io.sources import Text
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.engines.corpus.counting import WordCounts, most_frequent, tally
from multivec.engines.corpus.encoded import Corpus, Part
from multivec.engines.corpus.spill import Spill
from multivec.engines.corpus.token_links import WordLinks, links_files, token_links, with_links

_Counted = tuple[WordCounts, np.ndarray, np.ndarray, np.ndarray | None]  # and a block's tokens, starts and links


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
    """The result depends on neither `threads` nor the size of the blocks. It is valid while `folder` exists."""
    files = links_files([source.corpus for source in sources], links)
    sizes = [source.corpus.size for source in sources]
    parts: list[list[Spill]] = []
    forms: dict[str, set[str]] = {lang: set() for source in sources for lang in source.langs}
    with progress.task("Reading", None if None in sizes else sum(filter(None, sizes)), "bytes") as task:
        for source, file in zip(sources, files, strict=True):
            part = [Spill(folder, lang, linked=bool(file)) for lang in source.langs]
            _read(source, file, part, forms, tokenizer or DEFAULT_TOKENIZER, threads, task)
            parts.append(part)
        if needs_contexts:
            _check_forms(forms, sources)
        spills = [spill for part in parts for spill in part]
        vocabularies = {
            lang: _number_words(
                [spill for spill in spills if spill.lang == lang], max_words, threads, "integers" in seen
            )
            for lang, seen in forms.items()
        }
    return Corpus(
        [Part(tuple(map(Spill.finish, part)), source.corpus.ids) for source, part in zip(sources, parts, strict=True)],
        vocabularies,
        tokenizer or (DEFAULT_TOKENIZER if any(seen & {"text", "lone words"} for seen in forms.values()) else "spaces"),
    )


def _read(
    source: NamedSource,
    links_file: str | None,
    part: list[Spill],
    forms: dict[str, set[str]],
    tokenizer: Tokenizer,
    threads: int,
    task: progress.Task,
) -> None:
    """Spill a source, and note in `forms` how each language's lines were given."""
    rules = [rules_for(tokenizer, lang) for lang in source.langs]

    def work(item: tuple[Sequence[Block], WordLinks | None]) -> list[_Counted]:
        blocks, word_links = item
        for lang, block in zip(source.langs, blocks, strict=True):
            forms[lang].update(_forms(block))
        scans = list(map(scan_packed, blocks, rules))
        links = token_links(blocks, rules, word_links) if word_links else [None] * len(blocks)
        return [(tally(*scan), *scan[1:], side_links) for scan, side_links in zip(scans, links, strict=True)]

    corpus = source.corpus
    opened = corpus.open(tokenizer, source.langs[0]) if isinstance(corpus, Text) else corpus.open(tokenizer)
    for sides in in_order(work, with_links(opened.blocks, links_file), threads):
        for spill, counted in zip(part, sides, strict=True):
            spill.append(*counted)
            words, counts = counted[0]
            task.advance(int((words.ends - words.begins + 1) @ counts[:, 0]))  # about the bytes that were read


def _forms(block: Block) -> set[str]:
    if isinstance(block, str):
        return {"lone words" if is_word_list(block) else "text"}
    return {"integers" if kind is IntegerTokens else "tokens" for kind in set(map(type, filter(None, block)))}


def _check_forms(forms: dict[str, set[str]], sources: Sequence[NamedSource]) -> None:
    if any("integers" in seen and len(seen) > 1 for seen in forms.values()):
        raise InputError("some lines are integers and others strings; give all tokens of a language in one form")
    in_memory = all(isinstance(source.corpus, Text) and not source.corpus.origin.paths for source in sources)
    if in_memory and all(seen == {"lone words"} for seen in forms.values()):
        raise InputError(
            "each item is a single word, so no word has a context to learn from; give a list of texts, "
            "or a list of token lists: [words] for one"
        )


def _number_words(spills: list[Spill], max_words: int, threads: int, integers: bool) -> Vocabulary:
    """Count one language's words, and give its tokens their final numbers."""

    def tallies() -> Iterator[WordCounts]:
        return (block.tally for spill in spills for block in spill)

    table, counts, distinct = most_frequent(tallies, max_words)
    if distinct > max_words:
        warn(
            f"the text has {distinct:,} distinct words; only the {max_words:,} most frequent are kept, "
            f"down to a count of {counts[-1, 0]:,} (raise max_words to keep more)"
        )
    for spill in spills:
        for _ in in_order(partial(spill.renumber, table), spill, threads):
            pass
    occurrences, line_counts = np.ascontiguousarray(counts.T)
    return Vocabulary(table.words.strings(), occurrences, line_counts, sum(spill.lines for spill in spills), integers)
