"""Which ways of making a text's vector a model can serve."""

from multivec.base.errors import InputError
from multivec.data.space import Space
from multivec.data.vectors.statistics import BAG_METHODS


def default_method(space: Space) -> str:
    """The best method that all languages of the model can serve, so that their vectors compare."""
    able = [language.statistics.methods for language in space.languages.values()]
    return next(method for method in BAG_METHODS if all(method in methods for methods in able))


def choose_method(space: Space, lang: str, method: str | None, others: tuple[str, ...]) -> str:
    """A bag-of-words method that the language can serve, or one of `others`."""
    if method is None:
        return default_method(space)
    name = method.lower() if isinstance(method, str) else method
    able = [*space.languages[lang].statistics.methods, *others]
    if name in able:
        return name
    if name in BAG_METHODS:
        raise InputError(
            f"the method {name!r} needs statistics of the training text, which vector files and mapped models lack; "
            f"use {able[0]!r}, or train a model on your own text"
        )
    raise InputError(f"method must be one of {', '.join([*BAG_METHODS, *others])}, not {method!r}")
