"""A test in a language that the model lacks is refused: names and loanwords alone would give it a score."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from multivec.base.errors import InputError, warn
from multivec.base.text.guessing import USUAL_WORDS, is_foreign_dictionary, is_foreign_text
from multivec.base.text.languages import PLACEHOLDERS, match_language
from multivec.base.text.lines import Lines
from multivec.data.io.file_names import part_language
from multivec.data.space import Space
from multivec.data.vectors.vocabulary import Vocabulary

_RUNNING_TEXT = 4  # words a line; keywords have no function words to go by


def check_texts(space: Space, name: str, lang: str, words: Lines) -> None:
    """`words` are rows of the language, or -1."""
    vocabulary = space.languages[lang].vocabulary
    ranks = _usual_ranks(vocabulary, words.tokens, len(vocabulary))
    if len(ranks) >= _RUNNING_TEXT * words.line_count and is_foreign_text(ranks):
        _refuse(
            space, name, lang, f"{np.mean(ranks >= 0):.0%} of its words are usual there, and few are function words"
        )


def check_dictionary(space: Space, name: str, langs: Sequence[str], pairs: Sequence[tuple[str, str]]) -> None:
    """In either direction. Words that are spelt alike show no language, and phrases are unknown in any."""
    pairs = [(a, b) for a, b in pairs if isinstance(a, str) and isinstance(b, str) and a.lower() != b.lower()]
    pairs = [pair for pair in pairs if all(len(word.split()) == 1 for word in pair)]
    size = min(len(space.languages[lang].vocabulary) for lang in langs)  # or the smaller would seem foreign

    def usual(side: int, lang: str) -> np.ndarray:
        rows = space.lookup(lang).rows([pair[side] for pair in pairs])
        return _usual_ranks(space.languages[lang].vocabulary, rows, size) >= 0

    ways = [(way, np.column_stack([usual(0, way[0]), usual(1, way[1])])) for way in (langs, langs[::-1])]
    way, known = max(ways, key=lambda found: found[1].sum())
    if is_foreign_dictionary(known):
        side = int(known.sum(axis=0).argmin())
        share = known[known[:, 1 - side], side].mean()
        _refuse(space, name, way[side], f"{share:.0%} of the usual words of {way[1 - side]} have a translation there")


def _usual_ranks(vocabulary: Vocabulary, rows: np.ndarray, size: int) -> np.ndarray:
    """-1 for a rare word too. A vector file has none, since it may be in any order."""
    ranks = vocabulary.ranks(rows)
    return ranks if vocabulary.counts is None else np.where(ranks < min(size, USUAL_WORDS), ranks, -1)


def _refuse(space: Space, name: str, lang: str, evidence: str) -> None:
    """Unless the name says that language: jargon can look foreign too."""
    parts = re.split(r"[\W_]", " ".join(Path(path).name for path in name.split(" and ")))
    if any(match_language(part, [lang]) for part in parts if part_language(part)):
        return
    if lang in PLACEHOLDERS:  # which no file's name can mention
        warn(f"{name} does not seem to be in the model's language: only {evidence}")
        return
    raise InputError(
        f"{name} does not seem to be in {lang}: only {evidence}. The model has {', '.join(space.languages)}; "
        f"check lang and to, or if it is in {lang}, put {lang} in the file's name"
    )
