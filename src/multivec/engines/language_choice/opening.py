"""Open an input for a model. The result's `langs` are the model's names for the input's languages."""

import os
from dataclasses import replace
from itertools import chain
from typing import Any

from multivec.base.errors import InputError
from multivec.base.text.block import TextBlock
from multivec.base.text.languages import UNNAMED_PAIR, match_language
from multivec.data.io.blocks import pair_blocks
from multivec.data.io.shortcuts import without_shortcuts
from multivec.data.io.sources import Opened, Parallel, Text, as_text
from multivec.data.space import Space
from multivec.engines.language_choice.guessing import check_languages, guess_input_language, infer_direction
from multivec.engines.language_choice.names import choose_direction, choose_language, choose_languages


def open_text(space: Space, texts: Any, lang: str | None) -> Opened:
    """Open texts whose ids are not needed. In a model of several languages, `lang` or a file name must say which."""
    if lang is not None:
        choose_language(space, lang)  # refuses a wrong language before the texts are looked at
    return _open_named_text(space, as_text(texts, lang).without_table_ids(), lang)


def open_any_text(space: Space, text: Text, lang: str | None, likely: str | None = None) -> Opened:
    """Open texts, and guess their language from the first words if nothing names it.

    `likely` is the language to assume unless the words contradict it.
    """
    if lang or len(space.languages) == 1 or match_language(text.lang, space.languages):
        return _open_named_text(space, text, lang)
    heads, opened = text.open(space.tokenizer).peek()
    expected = choose_language(space, likely) if likely else None
    return replace(opened, langs=(guess_input_language(space, heads[0] if heads else TextBlock(""), expected),))


def open_pairs(space: Space, pairs: Any, lang: str | None, to: str | None, records: bool = False) -> Opened:
    """Open a parallel corpus in two of the model's languages.

    `lang` and `to` also pick and order the sides of a table or a translation memory. With `records`, the result keeps
    what the file says of each pair besides its texts.
    """
    # A caller who passes two files as two arguments puts the second one in `lang`.
    is_second_file = isinstance(pairs, str | os.PathLike) and lang and not _is_language(space, lang)
    if is_second_file or not isinstance(lang, str | None):
        raise InputError(
            f"give the pairs as one argument, Parallel(first, second) for two files or lists, or [(a, b)] for two "
            f"texts; the next is lang, one of {', '.join(space.languages)}"
        )
    sides_to_read = None
    if (lang and to) or ((lang or to) and len(space.languages) <= 2):
        implied = choose_direction(space, lang, to)
        sides_to_read = lang or implied.lang, to or implied.to  # as the user spelt them, since a file may have en-GB
    if type(pairs) is list and pairs and type(pairs[0]) is tuple and not records:
        # These pairs need only be packed. Setting up a `Parallel` would take a third of the time of aligning one.
        blocks = without_shortcuts(pair_blocks(pairs, "spaces"))
        heads = next(blocks)
        labels = sides_to_read or (() if space.languages.keys().isdisjoint(UNNAMED_PAIR) else UNNAMED_PAIR)
        return Opened("the given pairs", infer_direction(space, lang, to, labels, (), heads), chain([heads], blocks))
    corpus = pairs if isinstance(pairs, Parallel) else Parallel(pairs)
    heads, opened = corpus.open("spaces", sides_to_read, tuple(space.languages), records).peek()
    return replace(opened, langs=infer_direction(space, lang, to, opened.langs, corpus.name_langs, heads))


def open_compared(space: Space, pairs: Parallel, lang: str | None, to: str | None) -> Opened:
    """Open pairs of texts to compare. Both sides are in one language, unless `to` names another."""
    direction = choose_languages(space, lang, to)
    if direction.lang != direction.to:
        return open_pairs(space, pairs, lang, to)
    return replace(pairs.open("spaces"), langs=direction)


def open_unaligned(space: Space, first: Any, second: Any, lang: str | None, to: str | None) -> tuple[Opened, Opened]:
    """Open two corpora in different languages whose lines do not correspond."""
    texts = [(side if isinstance(side, Text) else Text(side)).without_table_ids() for side in (first, second)]
    labels = [text.lang for text in texts]
    choose_direction(space, lang, to, labels)  # refuses a wrong language before anything is read
    first_heads, first_opened = texts[0].open("spaces", lang).peek()
    second_heads, second_opened = texts[1].open("spaces", to).peek()
    heads = [*first_heads, *second_heads] if first_heads else []  # The second's block must not pass for the first's.
    direction = infer_direction(space, lang, to, labels, [text.name_lang for text in texts], heads)
    return replace(first_opened, langs=(direction.lang,)), replace(second_opened, langs=(direction.to,))


def _open_named_text(space: Space, text: Text, lang: str | None) -> Opened:
    language = choose_language(space, match_language(text.lang, space.languages) if lang is None else lang)
    opened = text.open(space.tokenizer, lang)
    if len(space.languages) > 1:
        heads, opened = opened.peek()
        check_languages(space, [text.name_lang], heads, [language])
    return replace(opened, langs=(language,))


def _is_language(space: Space, lang: object) -> bool:
    return isinstance(lang, str) and bool(match_language(lang, space.languages))
