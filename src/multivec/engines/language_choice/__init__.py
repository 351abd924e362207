"""Decide which of a model's languages an input is in, for the Python API and the commands alike.

The evidence counts in this order: what the user says, the names of files and columns, the order of the model's
languages, and the first words of the input.

- `names` matches the languages that a user or a file names against those of the model.
- `guessing` guesses a language from the words, and warns if they contradict the one that was chosen.
- `opening` does both for an input, and starts reading it.
"""

from multivec.engines.language_choice.guessing import (
    check_languages,
    guess_language,
    guesser_for,
    infer_direction,
    may_contradict,
)
from multivec.engines.language_choice.names import (
    Direction,
    choose_among,
    choose_direction,
    choose_language,
    choose_languages,
    marked_language,
)
from multivec.engines.language_choice.opening import open_any_text, open_compared, open_pairs, open_text, open_unaligned

__all__ = [
    "Direction",
    "check_languages",
    "choose_among",
    "choose_direction",
    "choose_language",
    "choose_languages",
    "guess_language",
    "guesser_for",
    "infer_direction",
    "marked_language",
    "may_contradict",
    "open_any_text",
    "open_compared",
    "open_pairs",
    "open_text",
    "open_unaligned",
]
