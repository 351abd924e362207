"""`multivec.map` brings two separately trained models into one vector space."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from multivec.api.arguments import space_of
from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.base.text.languages import UNNAMED, checked_pair, match_language
from multivec.data.io.tables.frames import is_frame
from multivec.data.space import Space
from multivec.engines.language_choice import choose_language
from multivec.model import Model

if TYPE_CHECKING:
    from multivec.model.types import DataFrame


def map(
    first: Model | PathLike,
    second: Model | PathLike,
    *,
    langs: Sequence[str] | None = None,
    dictionary: PathLike | Iterable[tuple[str, str]] | DataFrame | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> Model:
    """Rotate the vectors of one model into the space of another, so that translations are close to each other.

    Args:
        first: The model whose space is kept, or its path. It keeps all its languages, so a third language can be
            mapped onto the result of two.
        second: The model to rotate, or its path.
        langs: The languages of the two models, such as `("en", "de")`. They may be left out if each model names
            its language.
        dictionary: Pairs of a word of `first` and its translation in `second`, to which the rotation is fitted: a
            file, a data frame or an iterable. A few hundred pairs are enough. By default the words that are spelt
            alike in both models are used.
        encoding: The encoding of the dictionary's file. The default is UTF-8.
        header: Whether the first row of the dictionary's file is a header. By default its content decides.

    Returns:
        A `Model` with the languages of both.
    """
    from multivec.data.io.datasets import read_dictionary
    from multivec.jobs.map import map_spaces

    first_space, second_space = space_of(first), space_of(second)
    names = _language_names(first_space, second_space, langs)
    word_pairs: Any = dictionary
    if isinstance(dictionary, str | os.PathLike) or is_frame(dictionary):
        lang, to = names  # its two keys
        word_pairs = read_dictionary(dictionary, (lang, to), encoding, header)
    return Model(map_spaces(first_space, second_space, names, word_pairs))


def _language_names(first: Space, second: Space, langs: Sequence[str] | None) -> dict[str, str]:
    """Map the two languages' names in the result to their names in their own models.

    The only language of a model may be given any name.
    """
    names = checked_pair(_default_langs(first, second) if langs is None else langs)
    if names[0].lower() == names[1].lower():
        raise InputError(f"langs must be two different names, such as en,de, not {langs!r}")
    original_names = {}
    for space, name, other in zip((first, second), names, names[::-1], strict=True):
        if match_language(other, space.languages) and not match_language(name, space.languages):
            raise InputError(f"the model given for {name} is in {other}; give langs in the order of the models")
        original_names[name] = choose_language(space, name if len(space.languages) > 1 else None)
    return original_names


def _default_langs(first: Space, second: Space) -> tuple[str, str]:
    """Return the first model's first language and the second model's only one, if they are named and differ."""
    lang = next(iter(first.languages))
    to, *further_langs = second.languages
    if further_langs or UNNAMED in (lang, to) or to in first.languages:
        raise InputError("name the two models' languages with langs, such as en,de")
    return lang, to
