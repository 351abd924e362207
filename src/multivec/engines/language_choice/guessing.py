"""Guess an input's language from its first words, and warn if they contradict the language that was chosen."""

from collections.abc import Iterable, Sequence
from itertools import chain
from weakref import WeakKeyDictionary

from multivec.base.errors import warn
from multivec.base.text.block import Block
from multivec.base.text.language_guesser import PROFILE_WORDS, LanguageGuesser
from multivec.base.text.languages import PLACEHOLDERS, match_language
from multivec.data.io.file_names import warn_of_other_marks
from multivec.data.space import Space
from multivec.engines.language_choice.names import PAIR_OPTIONS, Direction, choose_direction

Mark = tuple[str, str | None]  # an input's name, and the language that its file name claims

# How much of an input is looked at: the characters of a string, or the tokens of token lists.
_HEAD_CHARACTERS = 20_000
_HEAD_TOKENS = 3000
# An input of up to this many characters is probably one of many small calls, and so repays a quicker check's tables.
_SHORT_CHARACTERS = 4000

_guessers: WeakKeyDictionary[Space, LanguageGuesser] = WeakKeyDictionary()


def guesser_for(space: Space) -> LanguageGuesser:
    """Return the guesser of a model's languages. It is built on first use, and kept for as long as the model."""
    if (guesser := _guessers.get(space)) is None:
        words = {name: language.vocabulary.frequent_words(PROFILE_WORDS) for name, language in space.languages.items()}
        guesser = _guessers[space] = LanguageGuesser(words)
    return guesser


def guess_language(space: Space, texts: Iterable[Sequence[str]], expected: str | None = None) -> str:
    """Return the likeliest language of some token lists, or `expected` unless the words contradict that."""
    return guesser_for(space).of_text(chain.from_iterable(texts), expected)


def guess_input_language(space: Space, head: Block, expected: str | None = None) -> str:
    """Do what `guess_language` does for the start of an input's first block."""
    if expected and not head.is_tokenized and not may_contradict(space, head.text(), expected):
        return expected
    tokens = head.first_tokens(space.tokenizer, max_characters=_HEAD_CHARACTERS, max_tokens=_HEAD_TOKENS)
    return guess_language(space, [tokens], expected)


def may_contradict(space: Space, text: str, expected: str) -> bool:
    """Tell quickly whether a text's words could contradict a language. Those of a long text always could."""
    if len(text) > _SHORT_CHARACTERS:
        return True
    from multivec.base.text.short_text import tokenize_short  # It needs Numba.

    return guesser_for(space).may_contradict(tokenize_short(text, space.tokenizer), expected)


def infer_direction(
    space: Space, lang: str | None, to: str | None, labels: Sequence[str], marks: Sequence[Mark], heads: Sequence[Block]
) -> Direction:
    """Choose the languages of two inputs as `choose_direction` does, and check them against their first blocks.

    The words may reverse the direction, but only if neither the user nor `labels` gave one. The labels are the
    languages that the inputs claim for themselves, for example in their file names or column headings.
    """
    direction = choose_direction(space, lang, to, labels)
    is_labelled = any(match_language(label, space.languages) for label in set(labels) - PLACEHOLDERS)
    return Direction(*check_languages(space, marks, heads, direction, may_swap=not (lang or to or is_labelled)))


def check_languages(
    space: Space, marks: Sequence[Mark], heads: Sequence[Block], chosen: Sequence[str], may_swap: bool = False
) -> Sequence[str]:
    """Give one warning if the file names or the first words of one or two inputs contradict their chosen languages.

    Args:
        space: The model.
        marks: Each input's name and the language that its file name claims.
        heads: Each input's first block. Empty inputs have none.
        chosen: Each input's chosen language.
        may_swap: Whether to exchange the two languages if each input looks like the other's.

    Returns:
        The languages in which to read the inputs.
    """
    if len(space.languages) < 2 or warn_of_other_marks(marks, chosen, space.languages):
        return chosen
    guesses = [guess_input_language(space, head, lang) for head, lang in zip(heads, chosen, strict=False)]
    if len(set(guesses)) == 2 and guesses == list(chosen[::-1]):
        evidence = f"the first side looks like {guesses[0]} and the second like {guesses[1]}"
        is_single_pair = max(map(len, heads)) == 1  # It must get the score that it would get among other pairs.
        if may_swap and not is_single_pair:
            warn(f"{evidence}, so they are read that way; to choose yourself, set {PAIR_OPTIONS}")
            return guesses
        warn(f"the sides seem swapped: {evidence}; check their order, or {PAIR_OPTIONS}")
        return chosen
    if len(chosen) == 1:
        inputs, remedy = ["the text"], "the language that you named for it"
    else:
        inputs, remedy = ["the first side", "the second side"], PAIR_OPTIONS
    contradictions = [
        f"{name} is read as {lang} but looks like {guess}"
        for name, lang, guess in zip(inputs, chosen, guesses, strict=False)
        if guess != lang
    ]
    if contradictions:
        warn(f"the language seems wrong: {', and '.join(contradictions)}; check {remedy}")
    return chosen
