"""The one choice of which of a model's languages an input is in, for Python and the command alike.

What the user says wins. Then come the names of files and columns, then the model's order, then the first words.
"""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from multivec.base.errors import InputError, warn
from multivec.base.system.files import display_name
from multivec.base.text.languages import (
    PLACEHOLDERS,
    UNNAMED,
    checked_pair,
    checked_tag,
    language_named,
    match_language,
)
from multivec.base.text.tokenizers import Block, has_letter, tokenize
from multivec.data.io.file_names import file_language, language_in_name, warn_of_other_marks
from multivec.data.io.sources import Opened, Parallel, Text, as_text
from multivec.data.space import Space
from multivec.data.vectors.lookup import known_pairs

if TYPE_CHECKING:
    from multivec.data.io.documents import Document
    from multivec.data.io.parallel_documents import DocumentPairs

_CHARACTERS, _WORDS = 20_000, 3000  # of a block that are looked at
_LEAD, _LEAST_LEAD = 0.3, 3  # what "far better" is: a share of the words, and a number


class Direction(NamedTuple):
    """Two languages, as the model spells them."""

    lang: str
    to: str


def choose_language(space: Space, lang: str | None) -> str:
    return choose_among(space.languages, lang, "model")


def choose_among(available: Collection[str], lang: str | None, owner: str) -> str:
    """The owner's name for a language. One whose only language has no name answers to any."""
    names = list(available)
    if not isinstance(lang, str | None):
        raise InputError(f'a language is a tag such as "en", not {lang!r:.80}; give other arguments by name, as k=5')
    if names == [UNNAMED] or (lang is None and len(names) == 1):
        return names[0]
    if lang is None:
        raise InputError(f"the {owner} has several languages; set lang to one of {', '.join(names)}")
    if not (found := match_language(lang, names)):
        raise InputError(f"the {owner} has no language {lang!r}; it has {', '.join(names)}")
    return found


def choose_languages(space: Space, lang: str | None, to: str | None) -> Direction:
    """The two sides of a query, where `to` defaults to `lang`."""
    chosen = Direction(choose_language(space, lang), choose_language(space, lang if to is None else to))
    if list(space.languages) == [UNNAMED] and to is not None and not match_language(to, [lang or UNNAMED]):
        raise InputError(f"the model has one language only, so it cannot answer in {to!r}; leave `to` out")
    return chosen


def choose_direction(space: Space, lang: str | None, to: str | None, labels: Sequence[str] | None = None) -> Direction:
    """Two different languages. `labels`, the inputs' own, fill in for `lang` and `to`.

    Of a model's two languages, one implies the other, and their order is the default.
    """
    names = list(space.languages)
    if len(names) == 1:
        raise InputError("this needs a model of two languages or more; train one on a parallel corpus, or map two")
    lang, to = (
        _labelled(space, label) if name is None else choose_language(space, name)
        for name, label in zip((lang, to), labels or (None, None), strict=True)
    )
    if len(names) > 2 and (lang is None or to is None):
        raise InputError(f"the model has {', '.join(names)}; choose two of them with lang and to")
    others = (name for name in names if name not in (lang, to))
    chosen = Direction(lang or next(others), to or next(others))
    if chosen.lang == chosen.to:
        raise InputError(f"both sides are {chosen.lang!r}; set lang and to to two of {', '.join(names)}")
    return chosen


def _labelled(space: Space, label: str | None) -> str | None:
    found = label and match_language(label, space.languages)
    if label and not found and language_named(label) and all(map(language_named, space.languages)):
        names = ", ".join(space.languages)
        raise InputError(
            f"an input is marked as {label!r}, but the model has {names}; to go on, set lang and to (in pair, langs)"
        )
    return found


def open_text(space: Space, texts: Any, lang: str | None) -> Opened:
    """Texts in one language."""
    chosen = None if lang is None else choose_language(space, lang)
    text = as_text(texts, lang)
    chosen = chosen or choose_language(space, match_language(text.lang, space.languages))
    opened = text.open(space.tokenizer, lang)
    if len(space.languages) > 1:
        head, opened = opened.peek()
        _checked(space, [text.mark], head, [chosen])
    return replace(opened, langs=(chosen,))


def open_any_text(space: Space, text: Text, lang: str | None, likely: str | None = None) -> Opened:
    """As `open_text`, but if nothing names the language, the first words do. It is `likely` unless they deny that."""
    if lang or len(space.languages) == 1 or match_language(text.lang, space.languages):
        return open_text(space, text, lang)
    head, opened = text.open(space.tokenizer).peek()
    block = head[0] if head else ""
    if likely:
        return replace(opened, langs=(better_language(space, block, choose_language(space, likely)),))
    known = _typical_words(space, block)[0]
    return replace(opened, langs=(max(known, key=known.__getitem__),))


def choose_for_text(space: Space, text: str, lang: str | None) -> str:
    """As `open_text` chooses for [text]."""
    chosen = choose_language(space, lang)
    return chosen if len(space.languages) == 1 else _checked(space, [], [text], [chosen])[0]


def open_pairs(space: Space, pairs: Any, lang: str | None, to: str | None, records: bool = False) -> Opened:
    """Pairs in two languages. Those that are given also pick and order the sides of a table or translation memory."""
    is_path = isinstance(pairs, str | os.PathLike)
    if not isinstance(lang, str | None) or (is_path and lang and not match_language(lang, space.languages)):
        raise InputError(
            f"give the pairs as one argument, Parallel(first, second) for two files or lists, or [(a, b)] for two "
            f"texts; the next is lang, one of {', '.join(space.languages)}"
        )
    corpus, asked = pairs if isinstance(pairs, Parallel) else Parallel(pairs), None
    if (lang and to) or ((lang or to) and len(space.languages) <= 2):
        implied = choose_direction(space, lang, to)
        asked = lang or implied.lang, to or implied.to
    head, opened = corpus.open("spaces", asked, tuple(space.languages), records).peek()
    return replace(opened, langs=_directed(space, lang, to, opened.langs, corpus.marks, head))


def open_compared(space: Space, pairs: Parallel, lang: str | None, to: str | None) -> Opened:
    """Pairs whose sides are in one language, unless `to` names another."""
    chosen = choose_languages(space, lang, to)
    if chosen.lang != chosen.to:
        return open_pairs(space, pairs, lang, to)
    return replace(pairs.open("spaces"), langs=chosen)


def open_unaligned(space: Space, first: Any, second: Any, lang: str | None, to: str | None) -> tuple[Opened, Opened]:
    """Two texts, each in a language of its own."""
    texts = [side if isinstance(side, Text) else Text(side) for side in (first, second)]
    labels = [text.lang for text in texts]
    choose_direction(space, lang, to, labels)  # refuses a wrong language before anything is read
    (head, one), (other_head, other) = texts[0].open("spaces", lang).peek(), texts[1].open("spaces", to).peek()
    chosen = _directed(space, lang, to, labels, [text.mark for text in texts], [*head, *other_head] if head else [])
    return replace(one, langs=(chosen.lang,)), replace(other, langs=(chosen.to,))


def choose_for_documents(space: Space, given: "DocumentPairs", first_two: Sequence["Document"]) -> Direction:
    heads = [document.text(0, _WORDS) for document in first_two]
    lang, to = given.langs if given.langs_given else (None, None)
    return _directed(space, lang, to, given.langs, [], heads)


def choose_for_labelled(space: Space | None, lang: str | None, marked: str | None) -> str:
    """Without a model, a classifier has no language unless the user names one: its texts may be in any."""
    if not space:
        return UNNAMED if lang is None else checked_tag(lang)
    return choose_language(space, lang or (_labelled(space, marked) if len(space.languages) > 1 else None))


def choose_for_files(
    space: Space, inputs: Sequence[Any], heads: Sequence[Block], lang: str | None, to: str | None
) -> Direction:
    """For two sets of texts, perhaps in one language, whose files may mention it anywhere in their names."""
    paths = [data if isinstance(data, str | os.PathLike) else "" for data in inputs]
    named = [language_in_name(path, space.languages) for path in paths]
    chosen = choose_languages(space, named[0] if lang is None else lang, named[1] if to is None else to)
    return Direction(*_checked(space, [(display_name(path), file_language(path)) for path in paths], heads, chosen))


def choose_for_dictionary(space: Space, pairs: Sequence[Any], name: str, chosen: Direction, is_said: bool) -> Direction:
    """`chosen`, or its reverse if the model knows more of the word pairs that way and the caller has not said which."""
    known, swapped = (
        len(known_pairs(space.lookup(one), space.lookup(other), pairs)) for one, other in (chosen, chosen[::-1])
    )
    if not is_said and swapped > known:
        return Direction(chosen.to, chosen.lang)
    if swapped > 1.5 * known:
        raise InputError(
            f"{name} seems to translate {chosen.to} to {chosen.lang}, not the reverse; swap lang and to, "
            "or the languages in its name or header"
        )
    return chosen


def choose_for_mapping(first: Space, second: Space, langs: Sequence[str] | None) -> dict[str, str]:
    """Each language's name in the mapped model, with its name in its own. A model's only language takes any name."""
    own = [*first.languages, *second.languages]
    if langs is None and len(own) > 2 and len(second.languages) == 1 and own[-1] not in (UNNAMED, *own[:-1]):
        own = [own[0], own[-1]]
    if langs is None and (len(own) > 2 or UNNAMED in own or own[0] == own[1]):
        raise InputError("name the two models' languages with langs, such as en,de")
    names, chosen = checked_pair(own if langs is None else langs), {}
    if names[0].lower() == names[1].lower():
        raise InputError(f"langs must be two different names, such as en,de, not {langs!r}")
    for space, name, other in zip((first, second), names, names[::-1], strict=True):
        if match_language(other, space.languages) and not match_language(name, space.languages):
            raise InputError(f"the model given for {name} is in {other}; give langs in the order of the models")
        chosen[name] = choose_language(space, name if len(space.languages) > 1 else None)
    return chosen


def _directed(
    space: Space, lang: str | None, to: str | None, labels: Sequence[str], marks: Sequence[Any], blocks: Sequence[Block]
) -> Direction:
    """The first words may turn the sides round only if neither the caller nor the inputs' names give a direction."""
    chosen = choose_direction(space, lang, to, labels)
    is_said = lang or to or any(match_language(label, space.languages) for label in {*labels} - PLACEHOLDERS)
    return Direction(*_checked(space, marks, blocks, chosen, may_swap=not is_said))


def _checked(
    space: Space, marks: Sequence[Any], blocks: Sequence[Block], chosen: Sequence[str], may_swap: bool = False
) -> Sequence[str]:
    """The languages to read the inputs as, given their first blocks. Warns once if the chosen ones seem wrong."""
    if len(space.languages) < 2 or warn_of_other_marks(marks, chosen, space.languages):
        return chosen
    better = [better_language(space, block, lang) for block, lang in zip(blocks, chosen, strict=False)]
    flags = "--lang and --to (in Python, lang= and to=)" if len(chosen) > 1 else "--lang (in Python, lang=)"
    if len(set(better)) == 2 and better == list(chosen[::-1]):
        found = f"the first side looks like {better[0]} and the second like {better[1]}"
        if may_swap:
            warn(f"{found}, so they are read that way; to choose yourself, set {flags}")
            return better
        warn(f"the sides seem swapped: {found}; check their order, or {flags}")
        return chosen
    names = ["the first side", "the second side"] if len(chosen) > 1 else ["the text"]
    sides = zip(names, chosen, better, strict=False)
    if wrong := [f"{name} is read as {lang} but looks like {other}" for name, lang, other in sides if other != lang]:
        warn(f"the language seems wrong: {', and '.join(wrong)}; check {flags}")
    return chosen


def better_language(space: Space, block: Block, lang: str) -> str:
    """The language whose frequent words cover the block far better than those of `lang`, or else `lang`."""
    known, words = _typical_words(space, block)
    best = max(known, key=known.__getitem__)
    return best if known[best] - known[lang] >= max(_LEAST_LEAD, _LEAD * words) else lang


def _typical_words(space: Space, block: Block) -> tuple[dict[str, int], int]:
    """How many of the block's first words are frequent in each language, and of how many."""
    if isinstance(block, str):
        tokens = tokenize(block[:_CHARACTERS], space.tokenizer)
    else:
        tokens = list(islice((token for line in block for token in line), _WORDS))
    words = [token for token in tokens if has_letter(token)]
    typical = {name: language.vocabulary.typical for name, language in space.languages.items()}
    return {name: sum(map(own.__contains__, words)) for name, own in typical.items()}, len(words)
