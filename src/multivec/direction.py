"""Whether inputs are in the languages that they are read as, going by their names and their first words."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from multivec.errors import InputError, warn
from multivec.inputs.paths import warn_of_other_languages
from multivec.space import Space
from multivec.text.languages import UNNAMED, language_named, match_language
from multivec.text.tokenizers import Block, tokenize

_FREQUENT = 3000  # a vocabulary's rare words include many foreign ones
_CHARACTERS, _WORDS = 20_000, 3000  # of a block that are looked at
_LEAD, _LEAST_LEAD = 0.3, 3  # what "far better" is: a share of the words, and a number


def choose_language(space: Space, lang: str | None) -> str:
    """The model's name for a language. A model whose only language has no name answers to any."""
    names = list(space.languages)
    if names == [UNNAMED] or (lang is None and len(names) == 1):
        return names[0]
    if lang is None:
        raise InputError(f"the model has several languages; set lang to one of {', '.join(names)}")
    found = match_language(lang, names) if isinstance(lang, str) else None
    if found is None:
        raise InputError(f"the model has no language {lang!r}; it has {', '.join(names)}")
    return found


def choose_languages(space: Space, lang: str | None, to: str | None) -> tuple[str, str]:
    """The two sides of a query, where `to` defaults to `lang`."""
    if list(space.languages) == [UNNAMED] and to is not None and not match_language(to, [lang or UNNAMED]):
        raise InputError(f"the model has one language only, so it cannot answer in {to!r}; leave `to` out")
    source = choose_language(space, lang)
    return source, source if to is None else choose_language(space, to)


def choose_direction(
    space: Space, lang: str | None, to: str | None, labels: Sequence[str] | None = None
) -> tuple[str, str]:
    """Two different languages. `labels`, the inputs' own, fill in for `lang` and `to`.

    Of a model's two languages, one implies the other, and their order is the default.
    """
    names = list(space.languages)
    if len(names) == 1:
        raise InputError("this needs a model of two languages or more; train one on a parallel corpus, or map two")
    if labels:
        lang, to = lang or _labelled(space, labels[0]), to or _labelled(space, labels[1])
    if len(names) > 2 and (lang is None or to is None):
        raise InputError(f"the model has {', '.join(names)}; choose two of them with lang and to")
    given = [choose_language(space, name) for name in (lang, to) if name is not None]
    others = (name for name in names if name not in given)
    source = next(others) if lang is None else given[0]
    target = next(others) if to is None else given[-1]
    if source == target:
        raise InputError(f"both sides are {source!r}; set lang and to to two of {', '.join(names)}")
    return source, target


def _labelled(space: Space, label: str) -> str | None:
    found = match_language(label, space.languages)
    if found is None and language_named(label) and all(map(language_named, space.languages)):
        names = ", ".join(space.languages)
        raise InputError(f"an input is marked as {label!r}, but the model has {names}; to go on, set lang and to")
    return found


def checked_languages(
    space: Space, inputs: Sequence[Any], blocks: Sequence[Block], chosen: Sequence[str], may_swap: bool = False
) -> Sequence[str]:
    """The languages to read the inputs as, given their first blocks. Warns once if the chosen ones seem wrong."""
    if len(space.languages) < 2 or warn_of_other_languages(inputs, chosen, space.languages):
        return chosen
    better = [_better_language(space, block, lang) for block, lang in zip(blocks, chosen, strict=False)]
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


def _better_language(space: Space, block: Block, lang: str) -> str:
    """The language whose frequent words cover the block far better than those of `lang`, or else `lang`."""
    if isinstance(block, str):
        tokens = tokenize(block[:_CHARACTERS], space.tokenizer)
    else:
        tokens = list(islice((token for line in block for token in line), _WORDS))
    words = [token for token in tokens if any(map(str.isalpha, token))]
    known = {
        name: sum(map(set(language.vocabulary.frequent_words(_FREQUENT)).__contains__, words))
        for name, language in space.languages.items()
    }
    best = max(known, key=known.__getitem__)
    return best if known[best] - known[lang] >= max(_LEAST_LEAD, _LEAD * len(words)) else lang
