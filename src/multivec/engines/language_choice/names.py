"""Match the languages that a user or a file names against those of a model: `EN` and `en-US` both match `en`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from multivec.base.errors import InputError
from multivec.base.text.languages import UNNAMED, language_named, match_language
from multivec.data.space import Space

# The options that name two languages. Messages spell out no flag, since the commands that print them differ.
PAIR_OPTIONS = "lang and to (in pair, clean and terms, langs)"


class Direction(NamedTuple):
    """A source language and a target language, as the model spells them."""

    lang: str
    to: str


def choose_language(space: Space, lang: str | None) -> str:
    """Return the model's name for a language. `lang` may be None if the model has only one."""
    return choose_among(space.languages, lang, "model")


def choose_among(available: Collection[str], lang: str | None, owner: str) -> str:
    """Return the available language that matches `lang`. If the only language has no name, it matches any.

    `owner` is what messages call the thing that has the languages, such as "model" or "classifier".
    """
    names = list(available)
    if lang is None and len(names) == 1:
        return names[0]
    if not isinstance(lang, str | None):
        raise InputError(f'a language is a tag such as "en", not {lang!r:.80}; give other arguments by name, as k=5')
    if lang in names:
        return lang
    if names == [UNNAMED]:
        return UNNAMED
    if lang is None:
        raise InputError(f"the {owner} has several languages; set lang to one of {', '.join(names)}")
    if not (match := match_language(lang, names)):
        raise InputError(f"the {owner} has no language {lang!r}; it has {', '.join(names)}")
    return match


def choose_languages(space: Space, lang: str | None, to: str | None) -> Direction:
    """Return the languages of a query and of its answer, which are the same unless `to` is given."""
    chosen = choose_language(space, lang)
    direction = Direction(chosen, chosen if to is None else choose_language(space, to))
    if to is not None and list(space.languages) == [UNNAMED] and not match_language(to, [lang or UNNAMED]):
        raise InputError(f"the model has one language only, so it cannot answer in {to!r}; leave `to` out")
    return direction


def choose_direction(space: Space, lang: str | None, to: str | None, labels: Sequence[str] | None = None) -> Direction:
    """Return two different languages of the model, for a job that goes from one to the other.

    `labels` are the languages that the two inputs claim for themselves, for example by their file names. They stand
    in for a missing `lang` or `to`. If the model has exactly two languages, naming one implies the other, and naming
    neither takes them in the model's order.
    """
    names = list(space.languages)
    if len(names) == 1:
        raise InputError("this needs a model of two languages or more; train one on a parallel corpus, or map two")
    first_label, second_label = labels or (None, None)
    lang = marked_language(space, first_label) if lang is None else choose_language(space, lang)
    to = marked_language(space, second_label) if to is None else choose_language(space, to)
    if len(names) > 2 and (lang is None or to is None):
        raise InputError(f"the model has {', '.join(names)}; choose two of them with {PAIR_OPTIONS}")
    remaining = (name for name in names if name not in (lang, to))
    direction = Direction(lang or next(remaining), to or next(remaining))
    if direction.lang == direction.to:
        raise InputError(f"both sides are {direction.lang!r}; choose two of {', '.join(names)} with {PAIR_OPTIONS}")
    return direction


def marked_language(space: Space, label: str | None) -> str | None:
    """Return the model's language that an input's label names, or None if the label says nothing, as `src` does.

    A real language that the model lacks is refused, unless the model's own names are not all real languages.
    """
    if not label:
        return None
    match = match_language(label, space.languages)
    if not match and language_named(label) and all(map(language_named, space.languages)):
        names = ", ".join(space.languages)
        raise InputError(f"an input is marked as {label!r}, but the model has {names}; to go on, set {PAIR_OPTIONS}")
    return match
