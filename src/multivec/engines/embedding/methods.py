"""Define the methods that give a text its vector, and choose one that a model supports.

Three methods take a weighted mean of the vectors of a text's words, `Σ weight(w) · vector(w) / Σ weight(w)`:

- `mean` gives every word the weight 1.
- `idf` gives it `log((training texts + 1) / training texts that have w)`.
- `sif` (Arora et al., 2017) gives it `a / (a + p(w))`, where `a` is 0.003 and `p(w)` is the word's share of the
  training text. It then removes the common component, which is the first singular vector of the training texts' means.

The weights and the common component are computed in training and stored with the model (`data/vectors/statistics.py`),
so a text's vector does not depend on the texts that come with it.

`learned` has the weights of `idf`, and averages the words' text-level vectors (`engines/training/text_level/`).

The last method, `infer`, learns a paragraph vector by gradient descent with all word weights frozen (Le and Mikolov,
2014). It is in `engines/training/inference.py`.
"""

from multivec.base.errors import InputError
from multivec.data.space import Space
from multivec.data.vectors.statistics import BAG_METHODS, LEARNED


def choose_method(space: Space, lang: str, method: str | None, others: tuple[str, ...]) -> str:
    """Return the method's name, if it is a weighted mean that the language supports or one of `others`.

    None gives the model's default method.
    """
    if method is None:
        return space.default_method
    name = method.lower() if isinstance(method, str) else method
    available = [*space.languages[lang].statistics.methods, *others]
    if name in available or (name == LEARNED and space.has_text_vectors):
        return name
    if name == LEARNED:
        raise InputError(
            f"the method {LEARNED!r} needs text-level vectors, which this model lacks; use {available[0]!r}, or train "
            "with text_steps above 0"
        )
    if name in BAG_METHODS:
        raise InputError(
            f"the method {name!r} needs statistics of the training text, which vector files and mapped models lack; "
            f"use {available[0]!r}, or train a model on your own text"
        )
    raise InputError(f"method must be one of {', '.join([LEARNED, *BAG_METHODS, *others])}, not {method!r}")
