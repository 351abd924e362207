"""Reads texts once, and makes a segment of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from multivec.base.errors import InputError
from multivec.base.system import progress
from multivec.base.system.files import is_pipe, with_head
from multivec.base.system.threads import in_order
from multivec.base.text.block import Block, TextBlock
from multivec.base.text.languages import PLACEHOLDERS, match_language
from multivec.data.io.parallel_files import holds_translations
from multivec.data.io.sources import Opened, Parallel, Text, as_text
from multivec.data.io.sources.not_texts import refuse_vector
from multivec.data.space import Space
from multivec.data.vectors.storage import Quantised, Storage, unit
from multivec.engines.embedding.texts import embedder
from multivec.engines.language_choice import choose_language, open_any_text
from multivec.engines.language_choice.guessing import guess_input_language
from multivec.jobs.search.postings import Counts, Postings, count_terms
from multivec.jobs.search.segments import IndexSegment
from multivec.jobs.search.stored_texts import StoredTexts
from multivec.jobs.search.terms import scan_terms, term_rules


class Source(NamedTuple):
    """Texts that are about to be read."""

    corpus: Text | Parallel  # Its ids are known once it has been read.
    opened: Opened  # The first side has the texts, and a second side has their translations.
    rows: list[dict[str, Any]]  # a table's rows, which reading fills if they were asked for
    named_lang: str | None  # the language as the user or the corpus names it, which the model may have no name for

    @property
    def lang(self) -> str:
        return self.opened.langs[0]

    @property
    def has_own_ids(self) -> bool:
        """Whether the texts, which must have been read, came with ids."""
        return self.corpus.has_own_ids if isinstance(self.corpus, Text) else self.corpus.ids is not None


def as_corpus(texts: Any, lang: str | None, ids: Any, *, store: bool, **table_options: Any) -> Text | Parallel:
    """Convert the arguments of `Model.index`. To be stored, files of translations become a parallel corpus."""
    refuse_vector(texts, "give the texts themselves, and the index computes their vectors")
    has_options = ids is not None or any(option is not None for option in table_options.values())
    if isinstance(texts, Parallel):
        if has_options:
            raise InputError("give the ids and the options of a parallel corpus to Parallel itself")
        return texts
    if isinstance(texts, str):
        as_text(texts)  # refuses a single text that was meant as a list
    text = Text(texts, lang, ids=ids, **table_options) if has_options else as_text(texts, lang)
    paths = text.origin.paths
    if not store or isinstance(texts, Text) or not paths or not all(map(_is_translation_memory, paths)):
        return text
    files = texts if isinstance(texts, str) else list(map(Path, paths))
    memory = Parallel(files, encoding=text.encoding, id_column=table_options.get("id_column"), ids=ids)
    try:
        is_bilingual = not lang or bool(match_language(lang, memory.langs))
    except InputError:  # It has more than two languages, so `lang` says which to search but not which to show.
        is_bilingual = False
    return memory if is_bilingual else text


def _is_translation_memory(path: str) -> bool:
    return not is_pipe(path) and holds_translations(path, with_head(path)[0])


def open_source(space: Space, corpus: Text | Parallel, lang: str | None, likely: str | None, keep_rows: bool) -> Source:
    """Open texts in `lang`. Without it, their language is guessed, and is `likely` unless the words contradict that.

    Of a parallel corpus, the side in one of those languages is searched, or else the first side.
    """
    if isinstance(corpus, Text):
        rows = corpus.keep_rows() if keep_rows else []
        return Source(corpus, open_any_text(space, corpus, lang, likely), rows, lang)
    heads, opened = corpus.open("spaces", among=tuple(space.languages)).peek()
    are_named = not PLACEHOLDERS.intersection(opened.langs)
    side_lang = match_language(lang or likely or opened.langs[0], opened.langs)
    if lang and are_named and not side_lang:
        raise InputError(f"{corpus.name} has no side in {lang}, but in {' and '.join(opened.langs)}")
    if side_lang == opened.langs[1]:
        opened = replace(opened, langs=opened.langs[::-1], blocks=(sides[::-1] for sides in opened.blocks))
    if named_lang := opened.langs[0] if are_named else lang:
        model_lang = choose_language(space, named_lang)
    else:
        model_lang = guess_input_language(space, heads[0] if heads else TextBlock(""))
    return Source(corpus, replace(opened, langs=(model_lang, opened.langs[1])), [], named_lang)


def build_segment(space: Space, source: Source, first_id: int, *, store: bool) -> IndexSegment:
    """Index the texts. If they have no ids of their own, they are numbered from `first_id`."""
    embed, rules = embedder(space, source.lang, space.default_method), term_rules(space, source.lang)
    vector_blocks = [Storage(np.empty((0, space.dim), np.float32)).quantised()]
    stored_blocks: dict[str, list[str]] = {"texts": []} if store else {}

    def encode(sides: Sequence[Block]) -> tuple[Sequence[Block], Counts, Quantised]:
        return sides, count_terms(scan_terms(sides[0], rules)), Storage(unit(embed(sides[0]))).quantised()

    def count_blocks() -> Iterator[Counts]:
        """Yield each block's terms. The texts are read only once, so this also fills the two lists above."""
        with progress.task("Indexing", None, "texts") as task:
            for sides, counts, vectors in in_order(encode, source.opened.blocks, None):
                vector_blocks.append(vectors)
                for name, side in zip(("texts", "translations"), sides if store else (), strict=False):
                    stored_blocks.setdefault(name, []).append("\n".join([*side.raw_lines(), ""]))
                task.advance(len(vectors))
                yield counts

    postings = Postings.of(count_blocks())
    text_count = len(postings.text_lengths)
    stored = {name: StoredTexts.of(blocks) for name, blocks in stored_blocks.items()}
    if source.rows and len(source.rows) == text_count:  # A folder may mix tables with plain text.
        stored["rows"] = StoredTexts.of_rows(source.rows)
    ids = range(first_id, first_id + text_count) if source.corpus.ids is None else list(source.corpus.ids)
    return IndexSegment(ids, postings, Quantised.joined(vector_blocks), stored)
